"""Runs each `$` line of the walk-through, and expects the lines that follow it."""

import os
import re
import subprocess
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_the_walkthrough_prints_and_draws_what_it_shows(stillframe):
    page = (DOCS / "walkthrough.md").read_text()
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ |```).*\n)*)", page, re.M)
    assert len(steps) == page.count("\n$ ") > 5
    path = f"{Path(stillframe.path).parent}{os.pathsep}{os.environ['PATH']}"
    for line, shown in steps:
        printed = subprocess.run(line, shell=True, check=True, text=True, stdout=subprocess.PIPE,
                                 env={**os.environ, "PATH": path}).stdout
        assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.S), printed
    for picture in re.findall(r"\]\(pictures/(.*?)\)", page):
        assert Path(picture).exists() and (DOCS / "pictures" / picture).exists()
