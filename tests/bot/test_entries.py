"""The typed log."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from bot.model.entries import TYPES, Played, load_logged
from rules.codec import load_action

RELEASES = sorted((Path(__file__).parents[1] / "promises").glob("release-*/fracas.sqlite"))


@pytest.mark.parametrize("file", RELEASES, ids=lambda file: file.parent.name)
def test_every_stored_entry_has_a_type_from_which_undoing_it_follows(file):
    with closing(sqlite3.connect(f"file:{file}?immutable=1", uri=True)) as database:
        rows = database.execute('SELECT action, "after", undoable FROM entries').fetchall()
    assert rows
    for action, after, undoable in rows:
        logged = load_logged(json.loads(action))
        assert logged.kind == json.loads(action)["kind"]
        assert logged.undoable(json.loads(after)) == bool(undoable)
        assert load_logged(logged.model_dump(mode="json")) == logged


def test_no_action_of_the_rules_shares_its_stored_name_with_another_type():
    assert isinstance(load_logged({"kind": "begin"}), Played)
    for kind in TYPES:
        with pytest.raises(KeyError):
            load_action({"kind": kind})
