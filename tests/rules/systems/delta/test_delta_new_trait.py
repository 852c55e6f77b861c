"""A trait is added to D12 delta by editing `traits.py` alone."""

import shutil
import subprocess
import sys
from pathlib import Path

import rules

LAST_TRAIT = '        Trait("scaling"'
NEW_TRAIT = """\
        Trait(
            "acid",
            ("corrosive",),
            extra_damage=lambda delta: 1,
            reduction=lambda armor: armor // 2,
            skips_shield=True,
            inflicts=Effect("corroded", turns=2, defense=-1),
        ),
"""
PLAY = """
from rules.systems.delta import __file__ as source
from tests.rules.play import ScriptedFight, told

game = ScriptedFight()
game.player("Vex", "weapon=2x7+corrosive")
game.enemy("Raider", "hp=99 armor=medium shield=10")
game.begin_in_order()
print(source)
print(told(game.attack("Vex", "Raider", faces=[3, 1])))
print(game["Raider"].hp, [effect.name for effect in game["Raider"].effects])
"""


def test_a_new_trait_is_read_played_and_shown_with_no_other_edit(tmp_path):
    package = Path(rules.__file__).parent
    shutil.copytree(package, tmp_path / "rules")
    traits = tmp_path / "rules/systems/delta/traits.py"
    traits.write_text(
        traits.read_text("utf-8").replace(LAST_TRAIT, NEW_TRAIT + LAST_TRAIT), "utf-8"
    )

    script = f"import sys; sys.path[:0] = {[str(tmp_path), str(package.parent)]}\n{PLAY}"
    played = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", script],
        capture_output=True,
        encoding="utf-8",
        check=True,
    )

    source, *card, raider = played.stdout.splitlines()
    assert Path(source).parent == traits.parent
    assert {
        "Acid: 7 damage becomes 8",
        "Acid: no shield applies",
        "Acid: 2 armor counts as 1",
        "2 of 2 shots hit × (8 damage − 1 armor) = 14",
    } <= set(card)
    assert raider == "85 ['corroded']"
