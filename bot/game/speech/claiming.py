"""Logs a post that is already in the channel, makes it a turn, and finds its writer."""

import re
from dataclasses import dataclass, replace

from bot.game import games
from bot.game.call import Call
from bot.game.common.loaded import NARRATOR
from bot.game.common.rights import Right, Role
from bot.game.fight.access import edit_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.transaction import FightTransaction
from bot.game.log.narration import clean_narration
from bot.game.speech.removing import claim_of, may_delete_post
from bot.game.speech.writing import own, writes
from bot.model.entries import Story
from bot.model.views import Authorship
from bot.store.queries.log import LogEntry
from bot.store.queries.speeches import Speech
from rules.model.state import Combatant
from rules.text.errors import RuleError, listed, quoted
from rules.text.names import fold


@dataclass(frozen=True, kw_only=True)
class ChannelPost:
    """Holds the message that a message command was used on."""

    message_id: int
    text: str
    author_id: int | None
    """This is None unless a person posted it under their own name."""
    proxy_name: str = ""
    """This is the name on it, if a webhook posted it, as Tupperbox and PluralKit do."""

    @property
    def cause(self) -> str:
        return claim_of(self.message_id)


async def add_to_log(call: Call, post: ChannelPost) -> LogEntry:
    """Copy a post into the log, or renew the copy. Its writer may, and so may the GM."""
    async with edit_fight(replace(call, cause=post.cause), needs=Right.ADD_OWN_POST) as tx:
        writer, name = await _writer_and_name(tx, post)
        tx.rights.require(call, Right.EDIT_WORDS, tx.seat_of(writer))
        return await _log(
            tx, post, writer, name or _name_in_log(tx, writer, tx.characters_of(writer))
        )


async def use_as_turn(call: Call, post: ChannelPost) -> tuple[FightTransaction, list[Combatant]]:
    """Log the caller's post, and tie to it whatever is done on their open turns."""
    async with edit_fight(replace(call, cause=post.cause)) as tx:
        writer, name = await _writer_and_name(tx, post)
        if writer != call.user_id:
            raise RuleError("That post is someone else's. Use one of your own as your turn.")
        if tx.meta.paused:
            raise tx.rights.refusal(Right.PLAY_WHILE_PAUSED)
        speaking = [one for one in tx.own(writer) if one.name == name]
        up = [one for one in tx.waiting_on(writer) if one in speaking or not speaking]
        if not up:
            whose = f"{name}'s" if speaking else "your"
            raise RuleError(
                f"It is not {whose} turn. Use this on the post once it is, or put it in the story "
                "now with Add to fight log."
            )
        await _log(tx, post, writer, name or _name_in_log(tx, writer, up))
        for one in up:
            tx.meta.turns[one.id].post = post.message_id
    return tx, up


async def is_up(call: Call, speech: Speech) -> bool:
    """Return whether it is the turn of the character who made this post."""
    game = await games.read_game(call, speech.fight_id) if speech.fight_id else None
    up = game.waiting_on(call.user_id) if isinstance(game, LoadedFight) else []
    return any(one.name == speech.name for one in up)


async def post_of(call: Call, speech_id: int) -> ChannelPost:
    """Return the message that shows one of the caller's /say posts."""
    speech = await own(call, speech_id)
    async with call.read() as store:
        shown = [one for one in await store.speeches.messages(speech.id) if not one.portrait]
    if not shown:
        raise RuleError("That post has not reached the channel yet. Try again once it has.")
    return ChannelPost(message_id=shown[0].message_id, text=speech.words, author_id=None)


async def authorship(call: Call, post: ChannelPost) -> Authorship | None:
    """Return who is behind a post, or None if the bot knows no more than the message shows."""
    async with call.read() as store:
        if speech := await store.speeches.shown_as(call.guild_id, post.message_id):
            return Authorship(
                user_id=speech.author_id,
                name=speech.name,
                speech_id=speech.id,
                editable=speech.author_id == call.user_id,
                deletable=await may_delete_post(store, call, speech),
            )
        entry = await store.log.shown_in(
            call.guild_id, [call.channel_id], post.message_id, post.cause
        )
        row = entry and post.proxy_name and await store.fights.by_id(call.guild_id, entry.fight_id)
    if row and entry and (claimer := LoadedFight(row, call.now).user_in(entry.seat)):
        return Authorship(user_id=claimer, name=post.proxy_name)
    return None


async def _writer_and_name(tx: FightTransaction, post: ChannelPost) -> tuple[int, str]:
    """Return the member whose post it is, and the character's name on it, if any."""
    caller = tx.call.user_id
    if speech := await tx.store.speeches.shown_as(tx.row.guild_id, post.message_id):
        return speech.author_id, speech.name
    if post.author_id:
        return post.author_id, ""
    if not post.proxy_name:
        raise RuleError("That is a bot's own message. Choose a member's or a character's post.")
    if one := _combatant_named(tx, post.proxy_name):
        answering = tx.answering_for(one)
        if caller in answering:
            return caller, one.name
        if answering and tx.rights.allows(caller, Right.EDIT_WORDS, one.controller):
            return answering[0], one.name
    elif caller in tx.rights.users(Role.GM):
        return caller, post.proxy_name
    yours = listed((one.name for one in tx.own(caller)), "and", 5) or "nobody"
    raise RuleError(
        f"That post is by {quoted(post.proxy_name)}, and you play {yours} in this fight. "
        "Give your proxy your character's name."
    )


def _combatant_named(loaded: LoadedFight, proxy_name: str) -> Combatant | None:
    """Find the combatant whose name is on a proxy's post.

    A tag may follow the name, as in “Vex | Crew”, but no further word or number.
    """
    fitting = (
        one
        for one in loaded.fight.combatants.values()
        if re.fullmatch(rf"{re.escape(fold(one.name))}( [^\w\s\"'].*)?", fold(proxy_name))
    )
    return max(fitting, key=lambda one: len(one.name), default=None)


def _name_in_log(loaded: LoadedFight, user_id: int, played: list[Combatant]) -> str:
    """Return the name under which a member's own message goes into the log."""
    if user_id in loaded.rights.users(Role.GM):
        return NARRATOR
    return listed((one.name for one in played), "and", 3) or "A guest"


async def _log(tx: FightTransaction, post: ChannelPost, writer: int, name: str) -> LogEntry:
    """Add a post to the log, or renew its copy there, and return its entry."""
    log, fight_id = tx.store.log, tx.row.id
    if speech := await tx.store.speeches.shown_as(tx.row.guild_id, post.message_id):
        if speech.fight_id != fight_id or not speech.entry:
            raise RuleError("That post is from before this fight. Write another with /say.")
        return (await log.numbered(fight_id, [speech.entry]))[speech.entry]
    if not (words := clean_narration(post.text)):
        raise RuleError("That message has no text to add. Choose one that has.")
    seat = tx.seat(writer)
    if entry := await log.caused_by(fight_id, post.cause):
        await log.annotate(fight_id, entry.number, narration=words, narrator=seat)
        return entry
    story = Story(claimed=bool(post.proxy_name))
    entry = tx.record(story, writes(name), narration=words, announce=False)
    entry.narrator, entry.speaker, entry.message_id = seat, name, post.message_id
    return entry
