import pytest

from rules.engine.step import SLICE
from rules.model.actions import Add, Afflict, Continue, Several
from rules.model.state import Effect
from rules.text.errors import RuleError
from tests.rules.play import ScriptedFight


def all_stunned(system, turns, a_side, rounds):
    game = ScriptedFight(system, turns=turns)
    for side in ("Players", "Enemies"):
        game.do(Add(side, {"hp": "9999"}, a_side, side))
    effects = [Effect("stunned", rounds, stun=True)]
    effects += [Effect(f"curse {n}", damage="1d2", heal=1) for n in range(6)]
    game.do(Several(tuple(Afflict(id_, one) for id_ in game.fight.combatants for one in effects)))
    game.begin()
    return game


@pytest.mark.parametrize("turns", ["initiative", "sides", "open"])
def test_a_step_of_the_largest_stalled_fight_is_bounded(turns):
    game = all_stunned("delta", turns, 50, 99)
    assert (game.fight.round, game.fight.pending, game.up) == (1, True, [])
    assert 0 < len(game.do(Continue())) < 2 * SLICE


@pytest.mark.parametrize(("system", "turns"), [("hack100", "initiative"), ("delta", "sides")])
def test_slices_lose_and_repeat_no_turn(system, turns):
    game = all_stunned(system, turns, 8, 2)
    events = list(game.events)
    while game.fight.pending:
        events += game.do(Continue())
    lines = [line for event in events for line in event.lines()]
    for one in game.fight.combatants.values():
        assert lines.count(f"{one.name} loses a turn: stunned") == 2
    assert (game.fight.round, len(game.up) == 8) == (3, turns == "sides")
    with pytest.raises(RuleError, match="No lost turns"):
        game.do(Continue())
