"""A turn that release 2.0 stored half played reads as it did, and can be finished.

The file holds that release's states and events, with the lines and notes that it showed for them.
"""

import json
from pathlib import Path
from random import Random

import pytest

from bot.store.game_upgrades import events_from_1, state_from_1
from rules import GM, PUBLIC, RandomDice, codec, get_system, step
from rules.engine.acts.automatic import plan
from rules.model.events import load_event
from rules.view import view_fight
from tests.rules.play import told

STORED = json.loads(Path(__file__).with_name("turns-of-release-2.json").read_text("utf-8"))


@pytest.fixture(params=STORED)
def stored(request):
    return STORED[request.param]


def test_its_events_keep_their_words(stored):
    events = [load_event(event) for event in events_from_1(stored["events"])]
    assert told(events, GM) == "\n".join(stored["gm"])
    assert told(events, PUBLIC) == "\n".join(stored["public"])


def test_its_tracker_is_the_same_and_play_goes_on(stored):
    fight = codec.load_fight(get_system(stored["system"]), state_from_1(stored["state"]))
    seen = view_fight(fight, GM)
    assert {one.name: list(one.notes) for one in seen.combatants} == stored["notes"]
    assert list(seen.drawing) == stored["drawing"]
    began_in, dice = fight.round, RandomDice(Random(0))
    for _ in range(40):
        if not fight.decided and fight.round == began_in:
            fight, _ = step(fight, plan(fight, fight.up[0]), dice)
    assert fight.decided or fight.round > began_in
