"""Plays a fight's log again through the rules, so that HP, items and all else follow from it."""

from bot.game.fight.participants import Participants
from bot.model import numbering
from rules.codec import dump_event, dump_fight, load_fight, restore
from rules.engine.dice import DerivedDice
from rules.engine.step import step


class Replay:
    def __init__(self, loaded, log):
        """It starts from what undoing the whole log leaves, which must be an empty fight."""
        self.state, self.played = loaded.row.state | {"next_id": 1}, 0
        for entry in reversed(log):
            self.state = restore(self.state, entry.before)
        self._secret, self._fight = loaded.row.secret, load_fight(loaded.fight.system, self.state)
        assert not self._fight.combatants, "a log does not lead back to an empty fight"

    def play(self, entry):
        where = f"#{entry.number} of fight {entry.fight_id}"
        before = {name: self.state.get(name) for name in entry.before}
        assert before == entry.before, f"{where} does not start where the last entry ended"
        fight, stored = self._fight, restore(self.state, entry.after)
        if entry.action.actions:
            number = numbering.preceding(entry.number) + (entry.number < 0)
            dice, events = DerivedDice(self._secret, number, entry.cause), []
            for action in entry.action.actions:
                fight, more = step(fight, action, dice)
                events += map(dump_event, more)
            stored["next_id"] = fight.next_id
            assert dice.rolled == entry.dice, f"{where} has other dice than its secret gives"
            assert _damage(events) == _damage(entry.events), f"{where} tells of other damage"
            played = dump_fight(fight, (self._fight, self.state)) | Participants(stored).parts
            assert played == stored, f"{where} changed more or less than its action does"
        elif entry.after:
            fight = load_fight(fight.system, stored)
        self._fight, self.state, self.played = fight, stored, self.played + 1


def _damage(events):
    return [event["damage"] for event in events if "damage" in event]
