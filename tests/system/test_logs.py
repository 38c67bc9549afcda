import json
from datetime import datetime

import pytest
from processes import berth

AWKWARD = 'a "quoted" \\ é\n{"level":"info"}\x1b[2J'
AS_LOGGED = r'a "quoted" \ é\x0a{"level":"info"}\x1b[2J'


def records_of(log):
    records = [json.loads(line) for line in log.splitlines()]
    for record in records:
        assert list(record) == ["time", "level", "component", "message"]
        assert datetime.fromisoformat(record["time"]).tzinfo
    return records


def test_up_and_its_children_log_json(site):
    up = site.start_up("--workers=1", "--log-format=json")
    up.stop()
    speakers = {record["component"].split("-")[0] for record in records_of(up.log())}
    assert speakers == {"up", "broker", "worker"}


@pytest.mark.parametrize("command", ["up", "broker", "worker"])
def test_the_last_error_is_one_object_whatever_it_holds(command):
    (record,) = records_of(berth(command, f"--{AWKWARD}", "--log-format=json", expect=2).stderr)
    assert record["level"] == "error"
    assert AS_LOGGED in record["message"]


def test_a_long_message_is_cut_to_a_line_that_a_pipe_keeps_whole():
    log = berth("worker", "é\x01\x01\x01" * 400, expect=2, env={"BERTH_LOG_FORMAT": "json"}).stderr
    (record,) = records_of(log)
    assert record["message"].startswith('unexpected argument "é\\x01')
    assert len(log.encode()) <= 4096


def test_an_unknown_format_is_refused():
    assert "neither text nor json" in berth("worker", "--log-format=xml", expect=2).stderr
