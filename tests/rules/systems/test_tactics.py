"""Automatic turns in every system: what they learn from cards, and whom they leave alone."""

import pytest

from rules.analysis.simulation import simulate
from rules.engine.acts.automatic import plan
from rules.model.actions import ATTACK, Afflict, Modify, SetHp
from rules.model.state import Effect
from rules.systems import SYSTEMS
from tests.rules.play import WITH_ATTACKS, ScriptedFight
from tests.rules.showdown import Showdown

INVULNERABLE = [
    ("delta", "armor=d8/99"),
    ("delta", "shield=9999"),
    ("matched", "armor=3d6+100"),
    ("hourglass", "armor=999"),
    ("hourglass", "dodge=999"),
    ("hack100", "armor=99"),
    (Showdown(), "cover=99"),
]


def automatic_attacks(game, name, count):
    """The first attacks that one makes by itself, while all others wait."""
    acts = []
    while len(acts) < count:
        act = plan(game.fight, game[name].id)
        game.do(act)
        acts += [act] * (act.verb == ATTACK)
    return acts


def facing(system, own, *foes, hidden=True):
    game = ScriptedFight(system, turns="open")
    game.player("Ann", own)
    for name, stats in zip(("Ned", "Oz"), foes, strict=False):
        game.enemy(name, f"hp=9999 {stats}", hidden)
    game.begin()
    return game


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize(("system", "stats"), INVULNERABLE)
def test_an_invulnerable_foe_is_soon_left_alone_however_hurt(system, stats, hidden):
    game = facing(system, "weapon=longsword" * (system == "hourglass"), stats, "", hidden=hidden)
    game.do(SetHp(game["Ned"].id, 1))
    wasted = [act.targets for act in automatic_attacks(game, "Ann", 12)].count((game["Ned"].id,))
    by_trial_alone = stats in ("shield=9999", "cover=99")
    assert wasted <= (6 if by_trial_alone else 3 if hidden else 0)


# No penalty does that in Hack100, where a failed attack can still hit.
@pytest.mark.parametrize("system", [id_ for id_ in WITH_ATTACKS if id_ != "hack100"])
@pytest.mark.parametrize("hidden", [False, True])
def test_so_is_one_whom_an_effect_makes_untouchable(system, hidden):
    """A hidden foe's effect is secret, so that has to be found out by trial."""
    own = "weapon=longsword" if system == "hourglass" else ""
    game = facing(system, own, "", "", hidden=hidden)
    game.do(SetHp(game["Ned"].id, 1))
    game.do(Afflict(game["Ned"].id, Effect("phased", defense=999)))
    targets = [act.targets for act in automatic_attacks(game, "Ann", 8 if hidden else 1)]
    assert targets[0] == (game["Ned" if hidden else "Oz"].id,)
    assert game["Oz"].id in {id_ for ids in targets for id_ in ids} or game["Ned"].down


@pytest.mark.parametrize(
    ("system", "own", "foe", "first", "later"),
    [
        (
            "hourglass",
            "precision=50 weapon=fire bolt, air blast",
            "protection_fire=20",
            "fire bolt",
            "air blast",
        ),
        (
            "delta",
            "weapon=Assault Rifle, Needle Gun",
            "armor=d12/0",
            "Needle Gun",
            "Assault Rifle",
        ),
        ("matched", "weapon=napalm, 1d12", "armor=blast vest", "napalm", "1d12"),
        (
            "hack100",
            "melee=30 ranged=90 weapon=sling, two-handed",
            "armor=9",
            "sling",
            "two-handed",
        ),
    ],
)
def test_the_weapon_suits_what_cards_have_shown_until_the_sheet_changes(
    system, own, foe, first, later
):
    game = facing(system, own, foe)
    weapons = [act.weapon for act in automatic_attacks(game, "Ann", 6)]
    assert (weapons[0], weapons[-1]) == (first, later)
    assert plan(facing(system, own, foe, hidden=False).fight, 1).weapon == later
    game.do(Modify(game["Ned"].id, stats={"hp": "9999"}))
    assert automatic_attacks(game, "Ann", 1)[0].weapon == first


@pytest.mark.parametrize(
    ("system", "own", "foe"),
    [("hourglass", "Mage", "Salamander"), ("delta", "Okoro", "Sentry Drone")],
)
def test_a_character_does_about_as_well_against_a_hidden_foe_as_an_open_one(system, own, foe):
    shares = []
    for hidden in (True, False):
        game, catalog = ScriptedFight(system), SYSTEMS[system].catalog
        game.player(own, catalog.ready_made(own))
        game.enemy(foe, catalog.ready_made(foe), hidden)
        shares.append(simulate(game.fight, 200).wins["Players"].share)
    assert shares[1] > 0.5
    assert abs(shares[0] - shares[1]) <= 0.05
