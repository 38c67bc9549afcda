"""Tests of the commands that need no server. $BERTH names the program."""

import pytest
from installation import Installation
from program import Program

pytest.register_assert_rewrite("volcano_cases", "joint")


@pytest.fixture
def berth(tmp_path):
    return Program(tmp_path)


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    return Installation(tmp_path_factory.mktemp("installed"))
