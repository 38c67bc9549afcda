import subprocess

from program import ROOT


def test_the_demo_tells_its_story_and_ends():
    result = subprocess.run(
        [ROOT / "scripts" / "demo"], capture_output=True, text=True, timeout=120, check=False
    )

    assert result.returncode == 0, result.stderr
    rest = result.stdout
    for words in [
        "WithinQuota",
        "Borrowing",
        "InCohortReclamation",
        "kill -9",
        "ADMIT",
        "verified",
    ]:
        assert words in rest
        rest = rest.partition(words)[2]
