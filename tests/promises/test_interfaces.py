"""Whatever the manual offered goes on working. Additions are free."""

import re
from pathlib import Path

import rules
from tests.promises.interfaces import offered, promised


def test_nothing_promised_was_removed_or_changed():
    assert promised()
    assert promised() - offered() == set()


def test_a_removed_name_would_be_noticed(monkeypatch):
    monkeypatch.setattr(rules, "__all__", [name for name in rules.__all__ if name != "step"])
    assert promised() - offered() == {"rules.step"}


def test_only_python_names_that_a_page_shows_are_public():
    page = (Path(__file__).parents[2] / "docs/architecture.md").read_text("utf-8")
    section = page.split("## The Python API")[1].split("\n## ")[0]
    assert set(rules.__all__) <= set(re.findall(r"\w+", section))
