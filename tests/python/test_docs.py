"""The manual's examples run as they stand."""

import re
from pathlib import Path

MANUAL = Path(__file__).parents[2] / "docs/python.md"


def test_the_examples_run_in_order(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", MANUAL.read_text(), re.S)
    assert len(examples) == 3
    exec("\n".join(examples), {})
    assert "{1: 'floor'}" in capsys.readouterr().out
