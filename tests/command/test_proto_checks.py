"""scripts/lint-protos, on a copy of the proto files that each test spoils."""

import shutil
import subprocess

import pytest
from program import ROOT

FIELD = "uint32 limit = 3;"


@pytest.fixture
def protos(tmp_path):
    return shutil.copytree(ROOT / "proto", tmp_path / "proto")


def edit(protos, old, new):
    file = protos / "berth/v1/service.proto"
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def lint(protos, *flags):
    command = [ROOT / "scripts/lint-protos", *flags, protos]
    return subprocess.run(command, capture_output=True, text=True, timeout=300)


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (FIELD + " bool newField = 99;", "should be lower_snake_case"),
        ("uint32 most = 3;", 'changed name from "limit" to "most"'),
    ],
)
def test_a_bad_change_is_refused_even_at_a_release(protos, change, complaint):
    baseline = (protos / "baseline.binpb").read_bytes()
    edit(protos, FIELD, change)

    result = lint(protos, "--release")

    assert result.returncode != 0
    assert complaint in result.stdout
    assert (protos / "baseline.binpb").read_bytes() == baseline


def test_a_field_may_be_added_and_once_released_must_stay(protos):
    added = " bool added = 99;"
    edit(protos, FIELD, FIELD + added)
    assert lint(protos, "--release").returncode == 0

    edit(protos, added, "")
    result = lint(protos)

    assert result.returncode != 0
    assert 'name "added" on message "ReadDecisionsRequest" was deleted' in result.stdout
