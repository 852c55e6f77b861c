"""A log entry as one viewer may know it. Cards, the log and exports are all made from this."""

from dataclasses import dataclass

from bot.game.fight.loaded import LoadedFight
from bot.game.log.narration import actors_of
from bot.store.log import Entry
from rules.codec import load_event
from rules.model.events import Decided, Event, Health, RoundStarted, Strike, Who
from rules.text.stats import format_stats
from rules.view import PUBLIC, view_event

PRIVATE_ROLL = "roll"


@dataclass(frozen=True)
class EntryView:
    number: int
    at: int
    kind: str
    why: str
    """Why nobody typed it just then: npcs, away, late, orders or queued."""
    events: list[Event]
    circumstances: str
    narration: str
    undone_by: int | None
    actors: list[int]
    portrait: str
    member: int | None
    """The user whom it is about, if it is about one."""

    def lines(self) -> list[str]:
        return [line for line, _ in self.marked()]

    def drawing(self) -> list[str]:
        """The field as the entry left it, if it drew one."""
        return next((rows for event in reversed(self.events) if (rows := event.drawing())), [])

    def marked(self, working: int | None = None) -> list[tuple[str, bool]]:
        """Each line, and whether it is a headline. `working` limits each event's arithmetic."""
        lines = []
        for place, event in enumerate(self.events):
            result, *rest = event.lines()
            lines.append((result, not place or isinstance(event, Strike | RoundStarted | Decided)))
            lines += ((line, False) for line in rest[:working])
        return lines + [(f"With {self.circumstances}", False)] * bool(self.circumstances)


def tell(loaded: LoadedFight, entry: Entry, user_id: int | None = None) -> EntryView:
    """Without a user, what everyone may know."""
    viewer = loaded.viewer(user_id) if user_id else PUBLIC
    kind, actors = entry.action["kind"], actors_of(entry)
    own = user_id is not None and loaded.user_in(entry.seat) == user_id
    withheld = kind == PRIVATE_ROLL and not (viewer.is_gm or own)
    lone_actor = loaded.fight.combatants.get(actors[0]) if len(set(actors)) == 1 else None
    return EntryView(
        number=entry.number,
        at=entry.at,
        kind=kind,
        why=entry.action.get("why", ""),
        events=[view_event(load_event(event), viewer) for event in entry.events],
        circumstances=format_stats(entry.action.get("extra", {})),
        narration="" if withheld else entry.narration,
        undone_by=entry.undone_by,
        actors=actors,
        portrait=lone_actor.sheet.portrait if lone_actor else "",
        member=loaded.user_in(entry.action.get("member", entry.action.get("controller"))),
    )


def headline(loaded: LoadedFight, entry: Entry) -> str:
    lines, others = tell(loaded, entry).lines(), len(set(actors_of(entry))) - 1
    more = f", and {others} more turn{'s' * (others > 1)}" if others > 0 else ""
    return f"#{entry.number} {lines[0] if lines else 'Standing orders'}{more}"


def recap(loaded: LoadedFight, entries: dict[int, Entry], combatant_id: int) -> list[str]:
    """What has happened to a combatant since its player last acted."""
    numbers = loaded.meta.touched.get(combatant_id, [])
    live = (entries[n] for n in numbers if n in entries and not entries[n].undone_by)
    return [
        f"{event.lines()[0]} (#{entry.number})"
        for entry in live
        for event in tell(loaded, entry).events
        if _happened_to(event, combatant_id)
    ]


def _happened_to(event: Event, combatant_id: int) -> bool:
    target = getattr(event, "target", None)
    return isinstance(target, Who) and target.id == combatant_id and not isinstance(event, Health)
