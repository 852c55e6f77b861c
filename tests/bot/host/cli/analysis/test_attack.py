import json
import shlex
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from bot.host.cli.analysis.attack import attack
from rules.systems import SYSTEMS
from rules.text.errors import RuleError
from tests.rules.play import WITH_ATTACKS

app = typer.Typer()
app.command()(attack)


def run(line):
    return CliRunner().invoke(app, shlex.split(line), catch_exceptions=False).output


def result(line):
    return json.loads(run(f"{line} --json"))


def test_it_prints_the_card_with_all_its_working():
    line = "delta 'attack=12 weapon=7x4' 'evasion=9 armor=medium' --dice 10,7"
    assert run(line).splitlines() == [
        "Attacker hits Defender: 10 damage",
        "🎲 Attack 12 vs evasion 7 (d8) → Δ5",
        "Attack 10 (d12) + 2 bonus = 12",
        "Rating 12 vs 9 gives attack +2",
        "5 of 7 shots hit × (4 damage − 2 armor) = 10",
        "Defender is Hurt: 20/30 HP",
    ]


def test_json_has_the_damage_the_working_and_the_lines():
    line = "delta weapon=5x4 armor=d12/1 --dice 9,3"
    found = result(line)
    assert (found["hit"], found["damage"], found["delta"], found["hits"]) == (True, 15, 6, 5)
    assert found["lines"] == run(line).splitlines()


def test_a_miss_is_a_result_too():
    found = result("delta '' '' --dice 3,9")
    assert (found["hit"], found["damage"]) == (False, 0)


@pytest.mark.parametrize("dice", ["9,3", "9, 3", "9 3", " 9;3, "])
def test_input_as_people_type_it(dice):
    assert result(f"DELTA 'Weapon: 5×4' 'Armour=D12/1' --dice '{dice}'")["damage"] == 15


def test_with_takes_options_circumstances_and_a_weapon():
    given = "--with 'damage=difference mod=1 weapon=dagger'"
    assert result(f"matched knight armor=1d4 {given} --dice 4,2")["damage"] == 3


@pytest.mark.parametrize("system", WITH_ATTACKS)
def test_ready_mades_fight_by_name_in_every_system(system):
    catalog = SYSTEMS[system].catalog
    names = next(iter(catalog.characters)), next(iter(catalog.enemies))
    found = result(shlex.join([system, *names]))
    assert (found["attacker"]["name"], found["target"]["name"]) == ("Attacker", "Defender")
    assert found["damage"] >= 0


def test_without_given_dice_the_rolls_vary():
    assert len({run("matched weapon=10d20 armor=10d20") for _ in range(2)}) == 2


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("detla '' ''", "Did you mean “delta”"),
        ("delta atack=3 ''", "Did you mean “attack”"),
        ("delta '' armor=power", "armor_set=8"),
        ("delta '' '' --with armorset=3", "Did you mean “armor_set”"),
        ("delta '' '' --with range=long", "not at long"),
        ("delta '' '' --dice 9", "Too few dice"),
        ("delta '' '' --dice 9,3,4", "Too many dice.*: 4"),
        ("delta '' '' --dice 13,3", "cannot show 13"),
        ("delta '' '' --dice 9,x", "“x” is not a die's face"),
        ("delta '' '' --dice 9,-3", "“-3” is not a die's face"),
    ],
)
def test_refusals(line, message):
    with pytest.raises(RuleError, match=message):
        run(line)


def test_a_refusal_is_one_line_and_exit_code_1():
    command = [sys.executable, "-m", "bot", "attack", "delta", "hp=lots", ""]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "hp must be a whole number, not “lots”.\n"
