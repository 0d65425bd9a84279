"""What all commands share: help, exit statuses and the care for existing files."""

import re
from pathlib import Path

import pytest

COMMANDS = ("demo import simulate info cast sight overlap sweep nearest pick render viewshed diff "
            "verify export").split()
DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_whose_examples_use_its_own_options(stillframe, name):
    options, examples = stillframe.run(f"{name} --help").stdout.decode().split("Examples:\n")
    assert f"stillframe {name}" in examples
    known = set(re.findall(r"--[a-z-]+", options))
    assert set(re.findall(r"--[a-z-]+", examples)) <= known
    assert known <= set(re.findall(r"--[a-z-]+", (DOCS / "command.md").read_text()))


def test_the_overview_and_the_manual_list_every_command(stillframe):
    assert re.findall(r"^  (\w+)  ", stillframe.run("--help").stdout.decode(), re.M) == COMMANDS
    assert re.findall(r"^\.SS (\w+)", stillframe.run("--manual").stdout.decode(), re.M) == COMMANDS
    assert re.match(rb"stillframe \d+\.\d+\.\d+", stillframe.run("--version").stdout)
    assert stillframe.run("", status=2).stderr.startswith(b"Usage:")


@pytest.mark.parametrize("line, cause", [
    ("frobnicate", "is no command"),
    ("info", "needs FILE"),
    ("info yard.obj yard.obj", "one too many"),
    ("info yard.obj --colour", "--colour: unknown option"),
    ("info yard.obj -j 0", "from 1 to"),
    ("info yard.obj --frame 0 --tick 0", "not both"),
    ("info yard.obj --frame 0:3", "one whole number"),
    ("import yard.obj", "needs -o"),
    ("cast yard.obj --origin 0,1,0", "needs --direction"),
    ("cast yard.obj --origin 0,1 --direction 0,1,0", "needs 3 numbers"),
    ("cast yard.obj --origin 0,1,0 --direction 0,0,0", "direction"),
    ("cast - --rays -", "cannot hold both"),
    ("nearest yard.obj --at 0,0,0 --frame 5:2", "rising range"),
    ("overlap yard.obj --at 0,0,0 --shape blob", "such as sphere:0.5"),
    ("overlap yard.obj --at 0,0,0 --shape sphere:-1", "--shape sphere:-1: "),
    ("render yard.obj -o a.png --mode pretty", "shaded, depth"),
    ("render yard.obj -o a.png --size 99999x5", "from 1 to 16384"),
    ("render yard.obj -o a.png --eye 1,1,1 --target 1,1,1", "must differ"),
    ("viewshed yard.obj -o a.png", "needs --eye or --body"),
    ("diff yard.obj --frame 0", "twice"),
])
def test_bad_usage_has_status_2_and_names_its_cause(stillframe, yard, line, cause):
    assert cause in stillframe.refusal(line, status=2)
    assert list(Path().iterdir()) == [yard]


@pytest.mark.parametrize("line", [
    "import yard.obj", "simulate yard.obj --bodies 1 --seconds 0", "export yard.obj",
    "render yard.obj --size 4x4", "viewshed yard.obj --eye 5,1,5 --pixels 4", "diff yard.obj",
    "nearest yard.obj --at 1,1,1", "demo --bodies 1 --ticks 1 --size 4x4"])
def test_a_file_is_replaced_only_when_asked(stillframe, yard, line):
    Path("old").write_text("precious")
    assert "add --force" in stillframe.refusal(line, "-o", "old")
    assert Path("old").read_text() == "precious"
    stillframe.run(line, "-o", "old", "--force")
    assert Path("old").read_bytes() != b"precious"


def test_a_failure_leaves_whole_the_file_that_it_would_have_replaced(stillframe, yard):
    Path("old").write_text("precious")
    stillframe.refusal("import yard.obj lost.obj -o old --force")
    assert Path("old").read_text() == "precious"
    assert sorted(path.name for path in Path().iterdir()) == ["old", "yard.obj"]


def test_a_file_may_replace_its_own_source_through_a_link(stillframe, yard):
    stillframe.run("import yard.obj -o yard.still")
    Path("link").symlink_to("yard.still")
    stillframe.run("simulate link --bodies 2 --seconds 0.1 -o link --force")
    assert Path("link").is_symlink() and stillframe.json("info yard.still")["frames"] == 7
