"""What an actor may not decide alone, and who may agree to a character's death."""

import pytest

from rules.engine.consent import without_old_consent
from rules.model.actions import Act, Assign, Remove, SetField
from rules.text.errors import RuleError
from rules.text.stats import format_stats, parse_stats
from tests.rules.play import ScriptedFight
from tests.rules.systems.corleo.arena import Arena


def asked(system, extra, field="", **more):
    game = ScriptedFight(system)
    game.player("Ann")
    game.enemy("Ned", hidden=True)
    if field:
        game.do(SetField(parse_stats(field)))
    act = Act(1, "attack", (2,), extra=parse_stats(extra))
    return format_stats(game.fight.system.needs_consent(game.fight, act, **more))


@pytest.mark.parametrize(
    ("system", "extra", "usually", "strictly"),
    [
        ("hack100", "defense=Dodge mod=10", "defense=dodge", "defense=dodge mod=10"),
        ("hack100", "defense_mod=-20 mod=-5", "defense_mod=-20", "defense_mod=-20 mod=-5"),
        ("matched", "mod=-99", "", "mod=-99"),
        ("hack100", "defense_mod=0 health=4", "", ""),
        ("hourglass", "unaware=yes cover=10", "unaware=yes", "unaware=yes"),
        ("hourglass", "threats=3 unaware=no", "threats=3", "threats=3"),
        ("matched", "mod=2", "", "mod=2"),
        ("corleo", "action=psionic free=no mod=99", "", "mod=99"),
        ("delta", "range=close mod=0", "", ""),
    ],
)
def test_what_needs_consent(system, extra, usually, strictly):
    assert asked(system, extra) == usually
    assert parse_stats(asked(system, extra, strict=True)) == parse_stats(strictly)


def test_a_delta_range_needs_consent_only_against_the_fights_own():
    assert asked("delta", "range=close", "range=long") == "range=close"
    assert asked("delta", "range=Long", "range=long") == ""
    assert asked("delta", "range=close", "range=long between=Ann and Ned close") == ""
    assert asked("delta", "range=medium", "between=Ann and Ned long") == "range=medium"


def fate(arena, name):
    arena.set_hp(name, 0)
    return arena.fight.system.health(arena[name])


@pytest.mark.parametrize("takers", [(None,), (7,), (None, 7), (7, None), (7, 8)])
def test_nobody_else_can_agree_to_a_players_death(takers):
    arena = Arena(Ann="", Bo="", Ned="")
    own = arena["Ann"].controller
    arena.orders("Ann", "death=yes")
    for seat in takers:
        arena.do(Assign(arena["Ann"].id, seat))
    with pytest.raises(RuleError, match="own player"):
        arena.orders("Ann", "death=yes")
    arena.orders("Ann", "missed=pass death=no")
    assert fate(arena, "Ann") == "Defeated"
    arena.set_hp("Ann", 5)
    arena.do(Assign(arena["Ann"].id, own))
    arena.orders("Ann", "death=yes")
    assert fate(arena, "Ann") == "Dead"


def test_the_gm_decides_for_an_npc_until_it_is_a_players():
    arena = Arena(Ann="", Ned="", Oz="", Pip="")
    for name in ("Ned", "Oz"):
        arena.orders(name, "death=yes")
    arena.do(Assign(arena["Oz"].id, 7))
    assert (fate(arena, "Ned"), fate(arena, "Oz")) == ("Dead", "Defeated")


def test_an_undo_brings_back_no_consent_that_does_not_stand():
    arena = Arena(Ann="", Bo="", Cy="", Ned="")
    for name in arena.names:
        arena.orders(name, "death=yes")
    earlier = arena.fight
    arena.orders("Ann", "death=no")
    for name in ("Bo", "Ned"):
        arena.do(Remove(arena[name].id))
    restored = without_old_consent(earlier, arena.fight)
    assert [one.name for one in restored.combatants.values() if one.orders.death] == ["Cy", "Ned"]
