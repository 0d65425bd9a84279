"""Runs the built command in an empty folder. Meson says where the programs are."""

import csv
import io
import json
import os
import subprocess
from pathlib import Path

import pytest


class Command:
    path = os.environ["STILLFRAME"]

    def run(self, line, *more, stdin=b"", status=0, **options):
        words = [self.path, *line.split(), *more]
        result = subprocess.run(words, input=stdin, capture_output=True, timeout=200, **options)
        assert result.returncode == status, result.stderr.decode()
        return result

    def json(self, line, *more, **options):
        return json.loads(self.run(line, *more, "--json", **options).stdout)

    def rows(self, line, *more, **options):
        return list(csv.DictReader(io.StringIO(self.run(line, *more, **options).stdout.decode())))

    def refusal(self, line, *more, status=1, **options):
        """The one line that a failure prints."""
        message = self.run(line, *more, status=status, **options).stderr.decode()
        assert message.startswith("stillframe: ") and message.count("\n") == 1, message
        return message


@pytest.fixture
def stillframe(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Command()


@pytest.fixture
def match(stillframe):
    """match.still, as write_match.c describes it."""
    subprocess.run([os.environ["WRITE_MATCH"], "match.still"], check=True)
    return Path("match.still")


@pytest.fixture
def yard(stillframe):
    """yard.obj: a floor 20 m square at y = 0, crossed at x = 0 by a wall 4 m high."""
    Path("yard.obj").write_text(
        "o floor\nv -10 0 -10\nv -10 0 10\nv 10 0 10\nv 10 0 -10\nf 1 2 3 4\n"
        "o wall\nv 0 0 -10\nv 0 4 -10\nv 0 4 10\nv 0 0 10\nf 5 6 7 8\n")
    return Path("yard.obj")
