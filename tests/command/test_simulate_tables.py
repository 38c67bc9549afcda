"""The CSV tables of `berth simulate`, as people and spreadsheets save them."""

import pytest
from simulations import ONE_NODE, jobs_of, play, simulate, spans, tables, warnings_of

PLAIN = """name,queue,submit,duration,pods,gpus,cpu,memory,priority
café,a,0,1200.5,2,0.5,1.5,16Gi,0
"b, c",b,30,5400,1,8,12,1.5Gi,-1
"""
SEMICOLONS = """name;queue;submit;duration;pods;gpus;cpu;memory;priority
café;a;0;1.200,5;2;0,5;1,5;16Gi;0
b, c;b;30;5.400;1;8;12;1,5Gi;-1
"""
HEADER, FIRST, SECOND = PLAIN.splitlines()

FORMS = {
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "no last newline": PLAIN.rstrip(),
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16 with tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons and decimal commas": SEMICOLONS,
    "a hint of the delimiter": "sep=;\n" + SEMICOLONS,
    "a title": "Jobs of May, by queue\n\n" + PLAIN,
    "empty rows": f",,,\n{HEADER}\n\n{FIRST}\n,,,,,,,,\n{SECOND}\n \n",
    "empty columns": "".join(f",{line},,\n" for line in PLAIN.splitlines()),
    "two files joined": f"{HEADER}\n{FIRST}\n{HEADER}\n{SECOND}\n",
    "other letter case": PLAIN.replace(HEADER, HEADER.upper()),
    "other headings": PLAIN.replace("name", "Job Name").replace("submit", "Submit_Time"),
    "blanks": f"{HEADER}\n{FIRST}\n".replace(",", " , ") + SECOND,
    "all in quotes": "".join(
        '"' + line.replace(";", '","') + '"\n' for line in SEMICOLONS.splitlines()
    ),
    "thousands": PLAIN.replace("1200.5", '"1,200.5"').replace("5400", '"5,400"'),
    "thousands by blanks": PLAIN.replace("1200.5", "1\u202f200.5").replace("5400", "5 400"),
    "exponents": PLAIN.replace("5400", "5.4E+03"),
    "whole numbers with decimals": PLAIN.replace(",2,", ",2.00,"),
    "durations with units": PLAIN.replace("1200.5", "20m0.5s").replace("5400", "90m"),
    "durations by the clock": PLAIN.replace("5400", "0-01:30:00").replace(",30,", ",0:00:30,"),
    "dates": PLAIN.replace("a,0,", "a,2026-05-01,").replace(",30,", ",2026-05-01 00:00:30,"),
    "zones": PLAIN.replace("a,0,", "a,2026-05-01T02:00:00+02:00,"),
    "units": PLAIN.replace("16Gi", "16 GiB").replace(",12,", ",12000m,"),
}


def test_the_plain_form(berth):
    run = play(berth, "kai", *tables(berth, PLAIN))

    assert spans(run) == {"café": (0, 1200.5), "b, c": (1200.5, 6600.5)}
    assert [(job["queue"], job["size"]) for job in run["jobs"]] == [("a", 1), ("b", 8)]


@pytest.mark.parametrize("form", FORMS)
def test_other_forms_read_the_same(berth, form):
    expected = simulate(berth, "kai", *tables(berth, PLAIN))

    assert simulate(berth, "kai", *tables(berth, FORMS[form])) == expected


def test_columns_that_are_not_used_are_named(berth):
    jobs = b'submit,duration,gpus,prority,note\n0,1,1,5,"caf\xe9 ""x""\nand more"\n'
    result = simulate(berth, "kai", *tables(berth, jobs, "node,gpus,rack\nn,1,7\n"))

    assert warnings_of(result) == {
        "ColumnsIgnored": 'nodes.csv: columns that are not used: "rack"; '
        'jobs.csv: columns that are not used: "prority", "note"'
    }


def test_a_row_of_totals_is_left_out(berth):
    result = simulate(berth, "kai", *tables(berth, PLAIN, "node,gpus\nm,8\nn,4\nTotal,12\n"))

    assert result["capacity"] == 12
    assert warnings_of(result) == {"TotalsIgnored": "nodes.csv:4: a row of totals is left out"}


def test_the_columns_of_alibabas_gpu_trace(berth):
    nodes = "sn,cpu_milli,memory_mib,gpu,model\nn,4000,8192,1,T4\nm,1000,8192,0,\n"
    jobs = """name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,qos,\
creation_time,deletion_time,scheduled_time
a,2000,1024,1,600,T4|A10,LS,1000,1500,1400
b,2000,1024,1,400,,BE,1020,1100,
c,1500,1024,0,0,,BE,1040,1050,1040
"""
    run = play(berth, "kai", *tables(berth, jobs, nodes))

    assert spans(run) == {"a": (0, 100), "b": (20, 100), "c": (100, 110)}
    assert [job.get("size") for job in run["jobs"]] == [0.6, 0.4, None]


def test_run_times_fall_back_and_end_at_the_limit(berth):
    jobs = "name,duration,time_limit,gpus\nown,10,20,1\ncut,30,20,1\nlimit,,40,1\nnone,,,1\n"
    result = simulate(berth, "kai", "--run-time", "50s", *tables(berth, jobs))

    ends = {name: end for name, (_, end) in spans(result["runs"][0]).items()}
    assert ends == {"own": 10, "cut": 20, "limit": 40, "none": 50}
    assert warnings_of(result).keys() == {"ArrivalAssumed", "RunTimeAssumed"}


def test_jobs_with_one_name_or_none_are_kept_apart(berth):
    run = play(berth, "kai", *tables(berth, "name,gpus\nx,1\nx,1\n,1\n"))

    assert jobs_of(run).keys() == {"x", "x (2)", "job-3"}


def test_queues_with_no_quota_divide_the_rest_by_weight(berth):
    """b gets 2 and c gets 4, so c reclaims only two of b's four."""
    queues = "queue,gpus,weight\na,2,\nb,,1\nc,,2\n"
    jobs = "queue,submit,duration,gpus\na,0,999,2\n" + "b,0,999,1\n" * 4 + "c,50,999,1\n" * 6
    run = play(berth, "kueue", *tables(berth, jobs, queues=queues))

    assert [queue.get("evictions", 0) for queue in run["queues"]] == [0, 2, 0]


BAD_JOBS = [
    ("", "jobs.csv: has no header"),
    ("a,b\n1,2\n", "jobs.csv: has no header"),
    ("name,gpus\n", "jobs.csv: has no rows"),
    ("name,duration\na,1\n", "jobs.csv:1: has no column gpus, cpu or memory"),
    ("gpus,cpu,GPUs\n1,1,1\n", 'jobs.csv:1: columns 1 and 3 both have the heading "GPUs"'),
    ('name,gpus\na,1\n"b,1\n', "jobs.csv:3: column 1: a quote is never closed"),
    ("name,gpus\na,0,5\n", "jobs.csv:2: column 3 has no heading"),
    ('name,gpus\n"a\nb",1\n\nc,two\n', 'jobs.csv:5: column 2 (gpus): "two" is not a number'),
    ("gpus\n-1\n", '"-1" is not a number of 0 or more'),
    ("gpus\n1.5\n", '"1.5" is neither a part of one GPU nor a whole number'),
    ("gpus;duration\n1;1.200\n", 'column 2 (duration): "1.200" may have thousands or decimals'),
    ('gpus,duration\n1,"1,200"\n', '"1,200" may have thousands or decimals'),
    ("gpus,duration\n1,1:30\n", '"1:30" is not a duration'),
    ("gpus,duration\n1,1 5\n", '"1 5" is not a duration'),
    ("gpus,submit\n1,01/02/2026\n", '"01/02/2026" is not a time'),
    ("gpus,submit\n1,1767225600000\n", "is more than 100 years; a plain number means seconds"),
    ("gpus,submit\n1,\n", 'column 2 (submit): "" is no time'),
    ("gpus,submit,end\n1,5,4\n", '(end): "4" is before the job\'s start'),
    ("memory\n16\n", '"16" would be bytes'),
    ("gpus,pods\n1,100001\n", "is not a whole number from 1 to 100000"),
    ("gpus,pods,min_pods\n1,2,3\n", '(min_pods): "3" is not a whole number from 1 to 2'),
    ("name,gpus\ncafé,1\n".encode("cp1252"), 'column 1 (name): "caf\\xe9" is not UTF-8'),
    ("name,gpus\na,1\n".encode("utf-16-le"), "jobs.csv: not text in UTF-8"),
]


@pytest.mark.parametrize(("jobs", "message"), BAD_JOBS)
def test_a_bad_table_of_jobs_is_refused_with_its_place(berth, jobs, message):
    assert message in berth.run("simulate", *tables(berth, jobs), status=2).stderr


BAD_CLUSTERS = [
    (None, None, "the input has neither nodes nor queues"),
    ("gpus\n8\n", None, "nodes.csv:1: has no column node"),
    ("node,gpus\nn,8\nn,8\n", None, 'nodes.csv:3: column 1 (node): "n" names a node that is there'),
    ("node,gpus\nn,0.5\n", None, '"0.5" is not a whole number of GPUs'),
    (ONE_NODE, "queue\nb\n", 'jobs.csv:2: column 1 (queue): "a" is not one of the queues'),
    (ONE_NODE, "queue\na\na\n", '"a" names a queue that is there already'),
    (ONE_NODE, "queue,gpus,max_gpus\na,4,2\n", "has a maximum of nvidia.com/gpu below its quota"),
]


@pytest.mark.parametrize(("nodes", "queues", "message"), BAD_CLUSTERS)
def test_a_bad_cluster_is_refused(berth, nodes, queues, message):
    arguments = tables(berth, "queue,gpus\na,1\n", nodes, queues)

    assert message in berth.run("simulate", *arguments, status=2).stderr
