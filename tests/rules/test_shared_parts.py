"""Sheets that differ still keep one copy of the skills and supplies that they have in common."""

from rules.campaign.character import CharacterState, Ruleset
from rules.codec import dump_fight, load_fight
from rules.systems import SYSTEMS

SYSTEM = SYSTEMS["delta"]


def test_loaded_sheets_share_their_equal_skills_and_supplies():
    alike = {"skill.Stealth": "4", "item.Medkit": "2 heal 5"}
    party = {f"Guard {hp}": CharacterState({"hp": str(hp), **alike}) for hp in (11, 12)}
    fight = load_fight(SYSTEM, dump_fight(Ruleset(SYSTEM).stage_fight(party)))
    one, other = (each.sheet for each in fight.combatants.values())
    assert one.skills[0] is other.skills[0]
    assert one.supplies[0] is other.supplies[0]
