"""What `berth simulate` prints, and its flags."""

import csv
import io
import json
import re
from html.parser import HTMLParser

import pytest
from simulations import simulate, tables

JOBS = """name,queue,submit,duration,gpus
borrower,a,0,3600,8
owner,b,900,600,4
huge,b,0,60,9
"""
AWKWARD = ["</script><img src=x>", "=1+1", 'a,"b"', "<!--", "\x1b[2J"]


def awkward_jobs():
    text = io.StringIO()
    csv.writer(text).writerows([["name", "queue", "gpus"], *([name, name, 1] for name in AWKWARD)])
    return text.getvalue()


def output(berth, jobs, *flags):
    return berth.run("simulate", "--profile", "kueue,godel", *tables(berth, jobs), *flags).stdout


def test_the_tables(berth):
    sections = [part.splitlines() for part in output(berth, JOBS).split("\n\n")]

    assert sections[0] == [
        "PROFILE  USED    FAIRNESS  MEDIAN WAIT  P99 WAIT  "
        "EVICTIONS  LOST  STRANDED  FINISHED  MAKESPAN",
        "kueue    65.8%   0.631     10m30s       1h25m     "
        "1          2.0   0.0       2/3       1h25m",
        "godel    100.0%  0.640     45m00s       1h10m     "
        "0          0.0   0.0       2/3       1h10m",
        "USED is of 8 GPUs over 1h00m. LOST and STRANDED are in GPU-hours.",
    ]
    assert [part[0] for part in sections[1:]] == ["By queue", "By size, in GPUs", "Never started"]


def test_csv_has_a_row_for_each_group_or_for_each_job(berth):
    groups = output(berth, JOBS, "-o", "csv").splitlines()
    jobs = output(berth, JOBS, "-o", "csv", "--jobs").splitlines()

    assert groups[0].startswith("profile,group,name,jobs,finished,never_started,median_wait_s,")
    assert groups[1:3] == [
        "kueue,all,,3,2,1,630,5130,1,2,0,,0.6583,0.631,5130",
        "kueue,queue,a,1,1,0,630,630,1,2,0,0.8772,,,",
    ]
    assert len(groups) == 1 + 2 * (1 + 2 + 2)
    assert jobs[:2] == [
        "profile,job,queue,size,arrived_s,started_s,finished_s,wait_s,evictions,lost_hours,reason",
        "kueue,default/borrower,a,8,0,0,5130,630,1,2,",
    ]
    assert "godel,default/huge,b,9,0,,,4200,0,0,NoNodeFits" in jobs


def test_names_stay_text_in_csv_and_on_a_terminal(berth):
    rows = csv.DictReader(io.StringIO(output(berth, awkward_jobs(), "-o", "csv", "--jobs")))

    assert {row["queue"] for row in rows} == set(AWKWARD) - {"=1+1"} | {"'=1+1"}
    assert "\x1b" not in output(berth, awkward_jobs(), "--jobs")


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.scripts = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem == "script":
            self.scripts.append(data)


def test_the_page_needs_no_other_file_and_has_names_only_as_data(berth):
    page = Page(output(berth, awkward_jobs(), "-o", "html", "--jobs"))
    library, result, _ = page.scripts

    assert not [tag for tag, attributes in page.tags if {"src", "href"} & attributes.keys()]
    assert re.search(r"Chart\.js v\d", library)
    assert "<" not in result
    assert json.loads(result) == simulate(berth, "kueue,godel", *tables(berth, awkward_jobs()))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--profile", "kai,slurm"], '"slurm"'),
        (["--profile", "kai,"], "--profile: a name is empty"),
        (["--profile", "kai=absent.yaml"], "absent.yaml: No such file"),
        (["--period", "0s"], "--period: it is at least 1ms"),
        (["--binding", "tight"], '--binding: "tight" is not spread or pack'),
        (["-o", "pdf"], '--output: "pdf" is not table, csv, html'),
    ],
)
def test_bad_flags_are_refused(berth, flags, message):
    assert message in berth.run("simulate", *tables(berth, JOBS), *flags, status=2).stderr
