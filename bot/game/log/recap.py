"""What has happened since a member last acted. It reads only the end of the log."""

from bot.entries import Automatic, Played
from bot.game.call import Call
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import LastAct
from bot.game.log import history
from bot.game.log.story import view_entry
from bot.views import CatchUp, EntryView, Happening
from rules.model.events import Strike
from rules.view import view_fight

LATEST = 40
"""How many entries are read. What lies before them shows only in how things stand."""
EVENTS_AN_ENTRY = 60
LONG_GAP = 2 * 86_400, 10
"""After so many seconds, or so many entries, a ping offers a recap."""


def is_behind(loaded: LoadedFight, user_id: int) -> bool:
    """Return whether a member has been gone for long enough to be offered a recap."""
    mark = _mark(loaded, user_id)
    return bool(mark.entry) and (
        loaded.now - mark.at >= LONG_GAP[0] or loaded.row.last_entry - mark.entry >= LONG_GAP[1]
    )


async def catch_up(call: Call, loaded: LoadedFight) -> CatchUp:
    mark, row = _mark(loaded, call.user_id), loaded.row
    first = max(mark.entry + 1, row.last_entry - LATEST + 1)
    async with call.read() as store:
        entries = await store.log.between(row.id, first, row.last_entry)
    game = view_fight(loaded.fight, loaded.viewer(call.user_id))
    own = {one.id for one in loaded.characters_of(call.user_id)}
    deeds, words, dealt = [], [], 0
    for entry in entries:
        if entry.undone_by or not history.is_shown(loaded, entry, call.user_id):
            continue
        shown = view_entry(loaded, entry, call.user_id, EVENTS_AN_ENTRY)
        strikes = [event for event in shown.events if isinstance(event, Strike)]
        dealt += sum(strike.damage for strike in strikes if strike.attacker.id in own)
        if isinstance(entry.action, Played | Automatic) and shown.events:
            deeds += _deeds(shown, strikes, own)
        if shown.speaker and shown.writer != call.user_id:
            words.append(_words(shown))
    return CatchUp(
        fight_id=row.id,
        name=row.name,
        since=mark.entry,
        rounds=(max(1, mark.round), game.round),
        cut_short=first > mark.entry + 1,
        dealt=dealt,
        own=[(one, mark.hp.get(one.id)) for one in game.combatants if one.id in own],
        deeds=deeds,
        words=words,
        fallen=[c.name for c in game.combatants if not c.standing and c.id not in mark.out],
        arrived=[c.name for c in game.combatants if mark.entry and c.id >= mark.next_id],
        up=[one.name for one in game.combatants if one.up and not row.ended_at],
        your_turn=bool(loaded.waiting_on(call.user_id)),
        due=loaded.due(loaded.up),
    )


def _mark(loaded: LoadedFight, user_id: int) -> LastAct:
    seat = loaded.seat_of(user_id)
    return (seat is not None and loaded.meta.last_acts.get(seat)) or LastAct()


def _deeds(shown: EntryView, strikes: list[Strike], own: set[int]) -> list[Happening]:
    """Return a line for each attack in an entry, or one for the entry if it has no attack."""
    if not strikes:
        yours = bool(shown.why and own.intersection(shown.actors))
        return [Happening(number=shown.number, text=shown.lines()[0], yours=yours)]
    return [
        Happening(
            number=shown.number,
            text=strike.lines()[0],
            yours=bool(shown.why and strike.attacker.id in own),
        )
        for strike in strikes
    ]


def _words(shown: EntryView) -> Happening:
    text = f"{shown.speaker}: {' '.join(shown.narration.split())}"
    return Happening(number=shown.number, text=text, link=shown.link)
