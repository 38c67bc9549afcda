"""Tests of the commands that need no server. $BERTH names the program."""

import pytest
from program import Program

pytest.register_assert_rewrite("volcano_cases", "joint")


@pytest.fixture
def berth(tmp_path):
    return Program(tmp_path)
