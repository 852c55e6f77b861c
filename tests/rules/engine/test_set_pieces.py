import pytest

from rules import codec
from rules.analysis.simulation import simulate
from rules.engine.cues.text import read_cue, write_cue
from rules.engine.effects import BURNING, STUNNED
from rules.model.actions import (
    Add,
    AddCue,
    AdjustHp,
    Afflict,
    Begin,
    DeleteCue,
    Modify,
    Remove,
    SetHp,
    SetOut,
)
from rules.model.cues import CueText
from rules.text.errors import RuleError
from rules.view import GM, PUBLIC, named, several_named, view_events, view_fight
from tests.rules.play import ScriptedFight, told


def lineup(names, turns="initiative", boss="hp=40 actions=2"):
    """B is the boss and R its helper. The rest are players."""
    game = ScriptedFight(turns=turns)
    for name in names:
        if name in "BR":
            game.enemy({"B": "Boss", "R": "Rat"}[name], boss if name == "B" else "")
        else:
            game.player(name)
    return game


def a_round(game):
    order, number = "", game.fight.round
    while game.fight.round == number:
        order += game.up[0][0]
        game.passes(game.up[0])
    return order


def cue(game, when, **parts):
    return game.do(AddCue(CueText(when, **parts)))


@pytest.mark.parametrize(
    ("names", "actions", "turns", "order"),
    [
        ("Bwxyz", 2, "initiative", "BwxByz"),
        ("wxyzB", 2, "initiative", "wxByzB"),
        ("wBxy", 3, "initiative", "wBxByB"),
        ("Bw", 2, "initiative", "BwB"),
        ("BRwxy", 2, "sides", "BRwxyB"),
        ("Bwx", 2, "open", "BwxB"),
    ],
)
def test_further_turns_are_spread_and_effects_tick_once(names, actions, turns, order):
    game = lineup(names, turns, f"hp=40 actions={actions}")
    game.do(Afflict(game["Boss"].id, BURNING))
    game.begin_in_order()
    assert a_round(game) == a_round(game) == order
    assert (game["Boss"].hp, game["Boss"].effects) == (36, ())


def test_a_stun_costs_a_boss_one_round():
    game = lineup("Bwx")
    game.begin_in_order()
    game.passes("Boss")
    game.do(Afflict(1, STUNNED))
    assert [a_round(game) for _ in range(3)] == ["wBx", "wx", "BwBx"]


@pytest.mark.parametrize("turns", ["initiative", "sides", "open"])
def test_the_surprised_lose_their_first_round(turns):
    game = lineup("wxBR", turns, boss="")
    with pytest.raises(RuleError, match="Not everyone"):
        game.do(Begin((1, 2, 3, 4)))
    assert "no turn in this round: w and x" in told(game.do(Begin((1, 2))))
    with pytest.raises(RuleError, match="w is surprised"):
        game.passes("w")
    assert (sorted(a_round(game)), len(a_round(game))) == (["B", "R"], 4)


def test_nothing_that_a_player_sees_differs_for_reserves_and_cues():
    plain, prepared = lineup("wB"), lineup("wB")
    secret = prepared.do(Add("Raider", count=3, side="Pirates", reserve=True))
    secret += cue(prepared, "round 9", bring="Raiders", say="Horns!")
    secret += prepared.do(Modify(-1, name="Captain", edits={"hp": "50"}))
    secret += prepared.do(AdjustHp((-1, -2), "-1"))
    secret += prepared.do(Remove(-3))
    assert view_events(secret, PUBLIC) == []
    assert "Captain's sheet changed: hp=50" in told(secret, GM)
    for action in (Add("Raider", count=2), Add("Captain"), Begin()):
        assert view_events(prepared.do(action), PUBLIC) == view_events(plain.do(action), PUBLIC)
    assert view_fight(prepared.fight, PUBLIC) == view_fight(plain.fight, PUBLIC)
    assert view_fight(prepared.fight, GM).cues == {
        1: "Cue 1, round 9: bring Captain 2, Raider 3 · say “Horns!”"
    }
    assert named(prepared.fight, "Raider 3", GM).in_reserve
    for look_up in (named, several_named):
        refusals = set()
        for game in (plain, prepared):
            for typed in ("Raider 3", "Pirates"):
                with pytest.raises(RuleError) as refusal:
                    look_up(game.fight, typed, PUBLIC)
                refusals.add(str(refusal.value))
        assert len(refusals) == 2


def test_reserves_act_in_the_round_that_brings_them_and_later_cues_follow_them():
    game = lineup("wB", boss="")
    game.do(Add("Archer", {"initiative": "90"}, 2, reserve=True))
    cue(game, "round 2", bring="Archer", note="Describe the roof")
    cue(game, "Archer 2 down", say="A scream")
    cue(game, "enemies lose 2", say="They waver")
    for one in game.fight.cues:
        assert read_cue(game.fight, write_cue(game.fight, one), one.number) == one
    game.begin_in_order()
    assert a_round(game) == "wB"
    assert "Describe the roof" in told(game.events, GM)
    assert "Describe" not in told(game.events)
    assert a_round(game) == "AAwB"
    assert "📜 A scream" in told(game.do(SetHp(game["Archer 2"].id, 0)))
    assert "They waver" in told(game.do(SetOut(game["Archer 1"].id, "fled")))
    assert not game.fight.cues


@pytest.mark.parametrize(
    ("when", "parts", "name", "hp"),
    [
        ("Boss below 50%", {"name": "Hydra", "hp": "50%"}, "Hydra", 20),
        ("boss under half", {"stats": "attack=4"}, "Boss", 1),
        ("Boss down", {"stats": "hp=60", "rename": "Lich"}, "Lich", 60),
        ("Boss below 10 HP", {"stats": "hp=+15"}, "Boss", 15),
        ("Enemies down", {"name": "Boss", "hp": "max"}, "Boss", 40),
    ],
)
def test_one_big_hit_cannot_skip_a_second_phase_and_undo_arms_it_again(when, parts, name, hp):
    game = lineup("wB")
    cue(game, when, **parts)
    game.begin_in_order()
    game.do(SetHp(2, 20))
    before = codec.dump_fight(game.fight)
    game.do(SetHp(2, 0))
    assert (game.fight.get(2).name, game.fight.get(2).hp, game.fight.decided) == (name, hp, False)
    after = codec.dump_fight(game.fight)
    undone = codec.restore(after, codec.images(before, after)[0])
    assert len(codec.load_fight(game.fight.system, undone).cues) == 1
    game.do(SetHp(2, 0))
    assert game.fight.decided


@pytest.mark.parametrize(
    ("when", "parts", "cause"),
    [
        ("someday", {"say": "x"}, "does not say when"),
        ("Bos below 50%", {"say": "x"}, "Did you mean “Boss”"),
        ("Boss below 150%", {"say": "x"}, "cannot come about"),
        ("Pirates lose 2", {"say": "x"}, "no side “Pirates”"),
        ("round 3", {"bring": "Boss"}, "Nobody is in reserve"),
        ("round 3", {}, "would do nothing"),
        ("round 3", {"stats": "hp=3"}, "who changes"),
        ("round 3", {"name": "Nobody", "hp": "3"}, "no combatant “Nobody”"),
        ("round 1", {"say": "x"}, "come about already"),
        ("Boss down", {"stats": "atack=1"}, "Did you mean “attack”"),
        ("Boss down", {"hp": "lots"}, "is not HP"),
    ],
)
def test_a_faulty_cue_is_refused_when_it_is_added(when, parts, cause):
    game = lineup("wB")
    game.begin_in_order()
    with pytest.raises(RuleError, match=cause):
        cue(game, when, **parts)


def test_a_cue_that_no_longer_fits_tells_the_gm_and_stops_nothing():
    game = lineup("wBR")
    cue(game, "Boss below 50%", rename="Hydra", say="Roar")
    cue(game, "Rat down", say="Squeak")
    cue(game, "round 5", say="Dawn")
    game.player("Hydra")
    game.begin_in_order()
    assert "already called “Hydra”" in told(game.do(SetHp(2, 1)), GM)
    assert "Roar" in told(game.events)
    assert "Deleted: Cue 2" in told(game.do(Remove(3)), GM)
    with pytest.raises(RuleError, match="Choose 3"):
        game.do(DeleteCue(1))
    game.do(DeleteCue(3))
    assert not game.fight.cues


def test_a_simulation_plays_the_cues():
    game = lineup("wR")
    game.do(Modify(1, edits={"hp": "300", "attack": "9"}))
    game.do(Add("Dragon", {"hp": "9999", "attack": "99"}, side="Dragons", reserve=True))
    assert simulate(game.fight, 20).wins["Players"].count == 20
    cue(game, "Rat down", bring="all")
    assert simulate(game.fight, 20).wins["Dragons"].count == 20
