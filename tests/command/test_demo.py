from installation import check_demo, check_installed_demo
from program import ROOT


def test_the_demo_tells_its_story_and_ends():
    check_demo(ROOT / "scripts" / "demo")


def test_the_installed_demo_needs_no_checkout(installed):
    check_installed_demo(installed.prefix)
