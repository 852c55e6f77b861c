"""What each owed message says. It is made from the fight as it is now, or dropped if obsolete."""

from collections.abc import Collection, Sequence

from bot.game.fight.loaded import LoadedFight
from bot.game.log.story import tell
from bot.render import cards, prompts, text
from bot.render.post import Post, notice
from bot.render.tracker import tracker
from bot.store.log import Entry
from bot.store.outbox import Owed

MAX_MENTIONS = 50
"""As many as leave room for words."""


def entries_needed(loaded: LoadedFight, owed: Owed) -> set[int]:
    if owed.kind == "prompt":
        return {n for id_ in loaded.meta.turns for n in loaded.meta.touched.get(id_, ())}
    return {owed.entry} if owed.kind in ("card", "recard") else set()


def posts(
    loaded: LoadedFight, owed: Owed, entries: dict[int, Entry], departed: Collection[int]
) -> list[Post]:
    """A fight's message, in as many parts as it takes. An edit has exactly one."""
    match owed.kind:
        case "card" | "recard":
            return [cards.card(loaded, tell(loaded, entries[owed.entry]))]
        case "tracker":
            return [tracker(loaded)]
        case "prompt":
            return prompts.prompt(loaded, owed, entries)
        case "late":
            return prompts.late(loaded, owed, departed)
        case "request":
            return prompts.request(loaded, owed.entry)
        case "decided":
            return prompts.decided(loaded)
        case "stalled":
            return prompts.stalled(loaded)
    return prompts.reminder(loaded, owed)


def overdue_players(loaded: LoadedFight, owed: Owed) -> set[int]:
    """Those of whom the message would say that they have left the server, if they have."""
    late = (one for one in loaded.up if owed.kind == "late" and one.id in owed.about)
    return set(filter(None, map(loaded.player_of, late)))


def concerned(loaded: LoadedFight, owed: Owed) -> list[int]:
    """Whom a message is meant to ping, found without rendering it."""
    if owed.kind in ("late", "request", "decided", "stalled", "idle"):
        return loaded.gms
    called = (one for one in loaded.up if one.id in owed.about)
    return list(dict.fromkeys(user for one in called for user in loaded.answering_for(one)))


def owed_notice(owed: Owed) -> Post:
    pings = [int(id_) for id_ in owed.details["pings"] if id_.isdigit()]  # Or it was erased.
    return _addressed(owed.details["text"], pings)


def stand_in(owed: Owed, pings: Sequence[int], why: str = "The bot could not show") -> Post:
    """What goes in the place of a message that cannot, so that nobody waits unawares."""
    if owed.fight_id is None:
        return _addressed(f"{why} a message that was meant for this channel.", pings)
    if owed.kind in ("card", "recard"):
        return _addressed(f"{why} entry #{owed.entry}. /fight log has it.", pings)
    what = {"tracker": "the tracker", "prompt": "a call to a turn"}.get(owed.kind, "a message")
    return _addressed(f"{why} {what}. /status shows how the fight stands.", pings)


def _addressed(words: str, users: Sequence[int]) -> Post:
    pings = users[:MAX_MENTIONS]
    content = " ".join((*map(text.mention, pings), notice(words).content))
    return Post(text.shorten(content, text.MAX_CONTENT), pings=pings)
