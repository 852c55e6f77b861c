"""A log entry as one viewer may know it. Cards, the log and exports are all made from this."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain

from bot import numbering
from bot.entries import Automatic, Ended, Note, Played, PrivateRoll, Shared, Story
from bot.game.fight import pictures
from bot.game.fight.loaded import NARRATOR, LoadedFight
from bot.store.errors import DamagedRowError
from bot.store.formats import checking
from bot.store.queries.events import AllEvents, FirstEvents
from bot.store.queries.log import Entry, stand_in
from bot.store.unit import UnitOfWork
from bot.views import EntryView
from rules.codec import load_event
from rules.engine.changes import Change, Move, Spend
from rules.model.actions import Act, Add, Assign, Several
from rules.model.events import Aside, Event, Who
from rules.text.stats import format_stats
from rules.view import PUBLIC, Viewer, view_events

MOST_SHOWN = 1000
"""The events of one entry that Discord's messages are made from."""

logger = logging.getLogger(__name__)


def view_entry(
    loaded: LoadedFight, entry: Entry, user_id: int | None = None, most: int | None = MOST_SHOWN
) -> EntryView:
    """Return an entry as a member may know it, or with no member as everyone may."""
    try:
        with checking("JSON"):
            return _view(loaded, entry, user_id, most)
    except DamagedRowError:
        logger.warning("Entry %s of fight %s cannot be read", entry.number, entry.fight_id)
        return _view(loaded, stand_in(entry), user_id, most)


def _view(loaded: LoadedFight, entry: Entry, user_id: int | None, most: int | None) -> EntryView:
    viewer = loaded.viewer(user_id) if user_id else PUBLIC
    known = [event for event in entry.events if viewer.is_gm or event["kind"] != Aside.kind]
    logged, actors, events = entry.action, entry.action.actors, known[:most]
    own = user_id is not None and loaded.user_in(entry.seat) == user_id
    withheld = isinstance(logged, PrivateRoll) and not (viewer.is_gm or own)
    lone_actor = loaded.fight.combatants.get(actors[0]) if len(set(actors)) == 1 else None
    about, circumstances = None, ""
    match logged:
        case Played(action=Add(controller=seat) | Assign(controller=seat)):
            about = seat
        case Played(action=Several(actions=[*_, Assign(controller=seat)])):
            about = seat
        case Shared(member=seat) | PrivateRoll(member=seat):
            about = seat
        case Story(claimed=True) | Note(kind="annulled"):
            about = entry.seat
        case Played(action=Act(extra=extra)):
            circumstances = format_stats(extra)
    pings = {} if entry.undone_by else logged.pings
    has_speaker = entry.narration and not isinstance(logged, PrivateRoll)
    speaker = (entry.speaker or "") if has_speaker else ""
    portrait = ""
    if lone_actor and lone_actor.sheet.portrait:
        portrait = pictures.if_allowed(loaded, lone_actor.sheet.portrait, lone_actor.controller)
    return EntryView(
        fight_id=entry.fight_id,
        number=entry.number,
        at=entry.at,
        kind=logged.kind,
        why=logged.why if isinstance(logged, Played | Automatic) else "",
        events=view_events(map(load_event, events), viewer),
        cut_short=len(events) < len(known) or isinstance(entry.events, FirstEvents),
        has_note=any(event.get("urgent") for event in entry.events),
        circumstances=circumstances,
        narration="" if withheld else entry.narration,
        undone_by=entry.undone_by,
        actors=actors,
        portrait=portrait,
        speaker=speaker,
        speaker_portrait="" if speaker == NARRATOR else portrait,
        writer=loaded.user_in(entry.narrator),
        post_link=_link(loaded, entry.message_id),
        link=_link(loaded, entry.message_id or entry.card_id),
        buries_a_prompt=entry.number == loaded.row.last_entry
        and any(turn.token < entry.number for turn in loaded.meta.turns.values()),
        has_gm=not loaded.meta.duel,
        fine_print=logged.fine_print if isinstance(logged, Ended) else (),
        member=loaded.user_in(about),
        pings={user: words for seat, words in pings.items() if (user := loaded.user_in(seat))},
    )


def _link(loaded: LoadedFight, message_id: int | None) -> str:
    place = f"{loaded.row.guild_id}/{loaded.row.channel_id}/{message_id}"
    return f"https://discord.com/channels/{place}" if message_id else ""


async def view_whole_entry(
    store: UnitOfWork, loaded: LoadedFight, entry: Entry, user_id: int | None = None
) -> EntryView:
    """Return an entry's view with every event. That can take seconds, so it is for the worker."""
    if not isinstance(entry.events, FirstEvents):
        return view_entry(loaded, entry, user_id, most=None)
    viewer = loaded.viewer(user_id) if user_id else PUBLIC
    events = _ViewedEvents(await store.log.all_events(entry), viewer)
    return replace(view_entry(loaded, entry, user_id, most=0), events=events, cut_short=False)


@dataclass(frozen=True)
class _ViewedEvents:
    stored: AllEvents
    viewer: Viewer

    def __iter__(self) -> Iterator[Event]:
        return (
            seen for event in self.stored for seen in view_events([load_event(event)], self.viewer)
        )


def has_asides(entry: Entry) -> bool:
    return any(event["kind"] == Aside.kind for event in entry.events)


def is_gm_only(entry: Entry) -> bool:
    """Return whether an entry is only about reserves or cues, and so is for the GM alone."""
    return bool(entry.events) and all(event["kind"] == Aside.kind for event in entry.events)


def headline(loaded: LoadedFight, entry: Entry, user_id: int | None = None) -> str:
    lines = view_entry(loaded, entry, user_id, most=1).lines()
    others = len(set(entry.action.actors)) - 1
    more = f", and {others} more {'turns' if others > 1 else 'turn'}" if others > 0 else ""
    return f"{numbering.label(entry.number)} {lines[0] if lines else 'Standing orders'}{more}"


def headline_author(entry: Entry) -> int | None:
    """Return whose own words an entry's headline repeats, if anyone's."""
    public = (event for event in entry.events if event["kind"] != Aside.kind)
    return next(chain(public, entry.events, [{}])).get("author")


def happened_to(loaded: LoadedFight, entries: Mapping[int, Entry], combatant_id: int) -> list[str]:
    """Return a line for each recent thing done to a combatant since its player last acted."""
    numbers = loaded.meta.touched.get(combatant_id, [])
    live = (entries[n] for n in numbers if n in entries and not entries[n].undone_by)
    lines: list[str] = []
    for entry in live:
        with suppress(DamagedRowError), checking("events"):  # The call to the turn must still go.
            for event in view_events(map(load_event, entry.events), PUBLIC):
                target = getattr(event, "target", None)
                is_own_doing = isinstance(event, Move | Spend)
                is_stated = isinstance(event, Change) and event.stated
                is_its = isinstance(target, Who) and target.id == combatant_id
                if is_its and not (is_own_doing or is_stated):
                    lines.append(f"{event.lines()[0]} (#{entry.number})")
    return lines
