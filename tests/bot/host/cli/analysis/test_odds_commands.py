"""`fracas odds`, `fracas simulate` and `fracas table`."""

import csv
import json
import shlex
import signal

import pytest
from typer.testing import CliRunner

from bot.host.cli import app
from bot.host.cli.analysis.lineup import read_side
from rules.analysis import simulation
from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from tests.rules.play import PUBLISHED, WITH_ATTACKS, published


def run(line):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_odds_as_json_are_fractions():
    assert json.loads(run("odds delta weapon=2x7 'hp=10 armor=medium' --json")) == {
        "hit": "5/8",
        "mean": "35/6",
        "drop": "13/24",
        "damage": {"0": "3/8", "5": "1/12", "10": "13/24"},
        "hp": 10,
        "weapons": {},
    }


def test_odds_take_options_circumstances_and_a_weapon():
    given = "weapon=1x9 mod=1 armor_set=3"
    result = json.loads(run(f"odds delta weapon=2x7,1x9 armor=heavy --with '{given}' --json"))
    assert result["damage"] == {"0": "1/8", "7": "7/8"}
    assert list(result["weapons"]) == ["2x7", "1x9"]


@pytest.mark.parametrize("system", WITH_ATTACKS.values(), ids=WITH_ATTACKS)
def test_every_system_has_odds_and_simulations(system):
    hero, foe = next(iter(system.catalog.characters)), next(iter(system.catalog.enemies))
    assert "Chance to drop" in run(f"odds {system.id} '{hero}' '{foe}'")
    result = json.loads(run(f"simulate {system.id} '{hero}' '2 {foe}' --runs 5 --json"))
    assert (result["runs"], result["partial"]) == (5, False)
    assert set(result["down"]) == {hero, f"{foe} 1", f"{foe} 2"}


def test_a_simulation_follows_its_seed_and_field():
    line = "simulate delta Vex Raider --runs 30"
    assert run(line) == run(f"{line} --seed 0") != run(f"{line} --seed 1")
    far = run(f"{line} --field range=long")
    assert far != run(line)
    assert "Stalemates: 0%" in far


def test_ctrl_c_keeps_the_finished_fights(monkeypatch):
    simulate = simulation.simulate

    def interrupted(fight, runs, seed, go_on):
        def press_ctrl_c(played):
            if played == 3:
                signal.raise_signal(signal.SIGINT)
            return go_on(played)

        return simulate(fight, runs, seed, press_ctrl_c)

    monkeypatch.setattr(simulation, "simulate", interrupted)
    assert run("simulate delta Vex Raider").startswith("Stopped early: 3 of 1,000 fights")


@pytest.mark.parametrize(
    ("typed", "members"),
    [
        ("3 Raider", [("Raider", 3, None)]),
        ("3× raiders", [("Raider", 3, None)]),
        ("RAIDER x3", [("Raider", 3, None)]),
        ("vex + 2x war mech,", [("Vex", 1, None), ("War Mech", 2, None)]),
        ("10x shield=1, armor=light", [("Foe", 10, "1")]),
        ("2 weapon.Old Betsy=5x7+ion shield: 1", [("Foe", 2, "1")]),
        (
            "Vex, Raider shield=5 | shield=2",
            [("Vex", 1, None), ("Raider", 1, "5"), ("Foe", 1, "2")],
        ),
    ],
)
def test_sides_as_people_type_them(typed, members):
    orders = read_side(SYSTEMS["delta"], typed, "Enemies", "Foe")
    own = SYSTEMS["delta"].catalog.ready_made
    assert [(order.name, order.count) for order in orders] == [member[:2] for member in members]
    for order, (name, _, shield) in zip(orders, members, strict=True):
        assert not shield or order.stats["shield"] == shield
        assert not own(name) or f"attack={order.stats['attack']}" in own(name)


def test_a_table_sets_weapons_against_armor():
    line = "table delta --weapons '1x9, 5×4' --armor d12/0,medium"
    assert run(line).splitlines() == [
        "Mean damage",
        "weapon  d12/0  medium",
        "1x9       4.1     4.4",
        "5x4       6.4     4.6",
    ]
    assert run(f"{line} --show hit --attacker Vex --defender evasion=99 --csv").splitlines() == [
        "weapon,d12/0,medium",
        "1x9,6.9,10.4",
        "5x4,6.9,10.4",
    ]


@pytest.mark.parametrize("system", [s for s in SYSTEMS.values() if s.catalog.weapons])
def test_the_default_table_is_the_whole_catalog(system):
    headings, *rows = csv.reader(run(f"table {system.id} --csv").splitlines())
    assert headings[1:] == (list(system.catalog.armor) or ["defender"])
    assert [row[0] for row in rows] == list(system.catalog.weapons)


def test_every_published_table_has_a_name():
    names = {f"{system.id}-{name}" for system in SYSTEMS.values() for name in system.tables}
    assert names == {path.stem for path in PUBLISHED.glob("*.csv")}


@pytest.mark.parametrize("path", sorted(PUBLISHED.glob("delta-*.csv")), ids=lambda path: path.stem)
def test_deltas_tables_come_out_exactly_as_published(path):
    assert run(f"table delta {path.stem.removeprefix('delta-')} --csv") == path.read_text()


def test_matched_dice_come_within_a_point_of_the_authors_simulation():
    printed = csv.DictReader(run("table matched penetration --csv").splitlines())
    ours = {row["weapon"]: row for row in printed}
    for cell in published("matched-penetration.csv"):
        fit = cell["armor_dice_that_fit"]
        column = cell["armor"] + (" +1" if fit.endswith("+1") else "")
        # No vest fits the author's 100% for the 20mm cannon on ceramic.
        expected = pytest.approx(int(cell["published_percent"]), abs=1) if fit else 98.1
        assert float(ours[cell["weapon"]][column]) == expected, cell


@pytest.mark.parametrize(
    "line", ["odds delta Vex Raider", "simulate delta Vex Raider --runs 3", "table hack100"]
)
def test_charts(line, tmp_path):
    assert run(f"{line} --chart {tmp_path}/chart.png") == run(line)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("odds delta Vex Raider --chart odds.txt", "End “odds.txt” with .png"),
        ("odds delta Vex Raider --chart {tmp}/missing/odds.png", "Cannot write"),
        ("simulate delta Vex Raidr", "Did you mean “Raider”"),
        ("simulate delta Vex 3", "no ready-made combatant “3”"),
        ("simulate delta ' | ' Raider", "Nobody is on the side of the Players"),
        ("simulate delta Vex '100 Raiders'", "room for 99 more"),
        ("simulate delta Vex '0 Raiders'", "Add at least one"),
        ("simulate delta Vex Raider --runs 0", "from 1 to"),
        ("table corleo", "no weapons and armor"),
        ("table delta mean-damag", "Did you mean “mean-damage”"),
        ("table delta mean-damage --show hit", "is fixed"),
        ("table delta --armor heavvy", "Did you mean “heavy”"),
        ("table delta --weapons " + "1x1," * 31, "Name fewer"),
    ],
)
def test_refusals(line, message, tmp_path):
    with pytest.raises(RuleError, match=message):
        run(line.format(tmp=tmp_path))
