"""Random play with the rules that no ready-made fight uses: ranges, Powers and corpses."""

from dataclasses import replace
from random import Random

import pytest

from rules import codec
from rules.systems.corleo import Corleo
from rules.systems.delta import Delta
from rules.systems.hack100 import Hack100
from tests.rules.contract import random_play, through_json
from tests.rules.secrecy import assert_secrets_kept


def on_a_field(system, **settings):
    plain = system.new_fight
    board = system.board_model.parse(settings)
    system.new_fight = lambda *given, **more: replace(plain(*given, **more), board=board)
    return system


def with_powers(system):
    groups = {"characters": system.catalog.characters, "enemies": system.catalog.enemies}
    system.catalog = replace(
        system.catalog,
        **{
            kind: {name: f"{stats} power=60" for name, stats in group.items()}
            for kind, group in groups.items()
        },
    )
    return system


@pytest.mark.parametrize(
    ("system", "verbs"),
    [
        (on_a_field(Delta(), range="long"), {"advance", "retreat"}),
        (with_powers(Hack100()), {"blast", "empower", "ward", "influence"}),
        (on_a_field(Corleo(), corpses="6 heat at a2, 4 heat at a5"), {"raise"}),
    ],
    ids=["delta", "hack100", "corleo"],
)
def test_all_is_legal_is_saved_and_keeps_secrets(system, verbs):
    played = set()
    for seed in range(4):
        random = Random(seed)
        for before, action, after, events in random_play(system, seed):
            played.add(getattr(action, "verb", ""))
            assert codec.load_fight(system, through_json(codec.dump_fight(after))) == after
            assert [codec.load_event(through_json(codec.dump_event(e))) for e in events] == events
            assert_secrets_kept(before, action, random)
    assert verbs <= played
