"""What `meson install` gives besides the library: manual pages, units and their settings."""

import re

from installation import output_of
from program import ROOT


def flags_of(berth, command):
    table = berth.run(*command.split(), "--help").stdout.partition("\nFlags:\n")[2]
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", table, re.MULTILINE)


def shown(page):
    """Without the overstrikes that make bold and underlined text."""
    return re.sub(".\b", "", output_of("mandoc", "-Tascii", page))


def test_every_command_has_a_page_with_its_flags_and_example(installed, berth):
    pages = installed.prefix / "share/man/man1"
    overview = shown(pages / "berth.1")

    assert "--profile" in flags_of(berth, "schedule")
    for command in berth.commands():
        name = f"berth {command}".replace(" ", "-")
        options, _, examples = shown(pages / f"{name}.1").partition("\nEXAMPLES\n")

        assert f"{name}(1)" in overview
        assert set(flags_of(berth, command)) <= set(options.split())
        assert f"berth {command}" in examples


def test_the_pages_are_well_formed(installed):
    pages = sorted(installed.prefix.glob("share/man/man1/*.1"))

    assert pages
    assert output_of("mandoc", "-Tlint", *pages) == ""


def test_each_unit_runs_the_program_with_settings_that_its_command_knows(installed, berth):
    program = "/" / installed.prefix.relative_to(installed.folder) / "bin/berth"
    commands = []

    for path in installed.folder.rglob("*.service"):
        unit = path.read_text()
        command = re.search(rf"^ExecStart={program} (\w+)$", unit, re.MULTILINE)[1]
        name = re.search(r"^EnvironmentFile=-?/etc/berth/(.*)$", unit, re.MULTILINE)[1]
        sample = installed.prefix / "share/berth/etc" / name.replace("%i", "example")
        variables = set(re.findall(r"\b(BERTH_\w+)=", unit + sample.read_text()))
        known = {f"BERTH{flag[1:]}".upper().replace("-", "_") for flag in flags_of(berth, command)}

        assert variables
        assert variables <= known
        assert "\nUser=berth\n" in unit
        commands.append(command)
    assert sorted(commands) == ["bridge", "broker", "up", "worker"]


def test_the_alerts_and_the_dashboard_are_installed(installed):
    for name in ["deploy/alerts.yml", "deploy/dashboard.json"]:
        assert (installed.prefix / "share/berth" / name).read_bytes() == (ROOT / name).read_bytes()


def test_the_proto_files_are_complete(installed, tmp_path):
    root = installed.prefix / "share/berth/proto"
    descriptors = tmp_path / "descriptors"

    output_of("protoc", f"-I{root}", f"-o{descriptors}", "berth/v1/service.proto")

    assert b"PublishSnapshot" in descriptors.read_bytes()


def test_the_examples_that_the_manual_names_come_without_build_products(installed):
    manual = "".join(page.read_text() for page in installed.prefix.glob("share/doc/berth/**/*.md"))
    named = set(re.findall(r"\bexamples/[\w/.-]*\w", manual))
    shared = installed.prefix / "share/berth"

    assert "examples/kubernetes/shadow-rbac.yaml" in named
    assert [name for name in named if not (shared / name).exists()] == []
    for product in ["python/.venv", "python/berth", "typescript/dist", "typescript/node_modules"]:
        assert not (shared / "examples" / product).exists()


def test_the_links_of_the_manual_lead_to_installed_files(installed):
    manual = installed.prefix / "share/doc/berth"
    targets = [
        page.parent / link
        for page in [manual / "README.md", *manual.glob("docs/*.md")]
        for link in re.findall(r"\]\((?!https?://)([^)#]+)", page.read_text())
    ]

    assert manual / "docs/../examples/python" in targets
    assert [target for target in targets if not target.exists()] == []
