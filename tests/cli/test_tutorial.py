"""The tutorial's code runs as it stands, and its assertions hold."""

import re
import shlex
from pathlib import Path

import pytest

from boltzscape.cli import main

PAGE = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial(tmp_path, monkeypatch):
    pytest.importorskip("sklearn")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            assert all(main(shlex.split(line)[1:]) == 0 for line in code.splitlines())
    assert "search" in names
    assert Path("survey/report.html").is_file()
