"""Automatic turns in every system: what they learn from cards, and whom they leave alone."""

import pytest

from rules.analysis.simulation import simulate
from rules.engine.step import plan
from rules.model.actions import ATTACK, Afflict, Change, SetHp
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


def automatic_attacks(table, name, count):
    """The first attacks that one makes by itself, while all others wait."""
    acts = []
    while len(acts) < count:
        act = plan(table.fight, table[name].id)
        table.do(act)
        acts += [act] * (act.verb == ATTACK)
    return acts


def facing(system, own, *foes, hidden=True):
    table = ScriptedFight(system, turns="open")
    table.player("Ann", own)
    for name, stats in zip(("Ned", "Oz"), foes, strict=False):
        table.enemy(name, f"hp=9999 {stats}", hidden)
    table.begin()
    return table


@pytest.mark.parametrize("hidden", [False, True])
@pytest.mark.parametrize(("system", "stats"), INVULNERABLE)
def test_an_invulnerable_foe_is_soon_left_alone_however_hurt(system, stats, hidden):
    table = facing(system, "weapon=longsword" * (system == "hourglass"), stats, "", hidden=hidden)
    table.do(SetHp(table["Ned"].id, 1))
    wasted = [act.targets for act in automatic_attacks(table, "Ann", 12)].count((table["Ned"].id,))
    by_trial_alone = stats in ("shield=9999", "cover=99")
    assert wasted <= (6 if by_trial_alone else 3 if hidden else 0)


@pytest.mark.parametrize("system", WITH_ATTACKS)
def test_so_is_one_whom_an_effect_makes_untouchable(system):
    table = facing(system, "weapon=longsword" * (system == "hourglass"), "", "")
    table.do(SetHp(table["Ned"].id, 1))
    table.do(Afflict(table["Ned"].id, Effect("phased", defense=999)))
    assert automatic_attacks(table, "Ann", 1)[0].targets == (table["Oz"].id,)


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
            "weapon=Assault Rifle, Needle Gun, Shotgun",
            "armor=d12/0",
            "Needle Gun",
            "Shotgun",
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
    table = facing(system, own, foe)
    weapons = [act.weapon for act in automatic_attacks(table, "Ann", 6)]
    assert (weapons[0], weapons[-1]) == (first, later)
    assert plan(facing(system, own, foe, hidden=False).fight, 1).weapon == later
    table.do(Change(table["Ned"].id, stats={"hp": "9999"}))
    assert plan(table.fight, 1).weapon == first


def test_a_mage_does_about_as_well_against_a_hidden_salamander_as_an_open_one():
    shares = []
    for hidden in (True, False):
        table, catalog = ScriptedFight("hourglass"), SYSTEMS["hourglass"].catalog
        table.player("Mage", catalog.ready_made("Mage"))
        table.enemy("Salamander", catalog.ready_made("Salamander"), hidden)
        shares.append(simulate(table.fight, 600).wins["Players"].share)
    assert shares[1] > 0.5
    assert abs(shares[0] - shares[1]) <= 0.05
