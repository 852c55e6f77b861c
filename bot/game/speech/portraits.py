"""Gives a character a portrait, in the fight here and on its sheet at once."""

from contextlib import suppress
from dataclasses import dataclass, replace

from bot.game.call import Call
from bot.game.campaigns.transaction import campaign_here, edit_campaign
from bot.game.common.rights import Right
from bot.game.fight.access import edit_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.library import collection
from bot.model.entries import Played
from rules.campaign.rewards import edited
from rules.engine.step import tried
from rules.model.actions import Modify
from rules.model.events import Aside, told
from rules.model.state import Combatant
from rules.text.errors import RuleError, listed
from rules.text.names import look_up

_KINDS: collection.Kinds = ("character", "npc")


@dataclass(frozen=True)
class Subject:
    name: str
    fight_id: int | None = None
    combatant_id: int = 0
    record_id: int | None = None
    character_id: int | None = None
    """This is its id in the campaign here."""


async def subjects(call: Call) -> dict[str, Subject]:
    """List whom the caller can give a portrait: characters here, then sheets and library NPCs."""
    async with call.read() as store:
        row = await store.fights.open_in(call.guild_id, call.channel_id)
        labels = await collection.contents(store, call, _KINDS)
    own = {name: label for name, label in labels.items() if label.owner_id == call.user_id}
    found = {}
    if row:
        loaded, ids = LoadedFight(row, call.now), {label.id for label in own.values()}
        identities = loaded.participants.identities()
        for one in _changeable(loaded, call):
            sheet_id = identities[one.id].sheet_id if one.id in identities else None
            namesake = own[one.name].id if one.name in own else None
            record_id = sheet_id if sheet_id in ids else namesake
            found[one.name] = Subject(one.name, row.id, one.id, record_id)
    campaign = await campaign_here(call)
    for mine in campaign.own(call.user_id) if campaign else ():
        alone = Subject(mine.name, record_id=own[mine.name].id if mine.name in own else None)
        found[mine.name] = replace(found.get(mine.name, alone), character_id=mine.id)
    for name, label in own.items():
        found.setdefault(name, Subject(label.name, record_id=label.id))
    return found


async def subject(call: Call, typed: str) -> Subject:
    """Find the character that is named, or else the only one that the caller could mean."""
    found = await subjects(call)
    if typed.strip():
        return look_up(typed, found, "character of yours called", "See /sheet list.")
    meant = [one for one in found.values() if one.fight_id]
    meant = meant or [one for one in found.values() if one.character_id] or [*found.values()]
    if not meant:
        raise RuleError("You have no character yet. Make one with /sheet create, or /join a fight.")
    if len(meant) > 1:
        names = listed(one.name for one in meant)
        raise RuleError(f"Say whose it is with the character option: {names}.")
    return meant[0]


async def give(call: Call, to: Subject, key: str) -> None:
    """Set a portrait in the fight, the campaign and the sheet. It needs no consent and no card."""
    edits = {"portrait": key}
    if not (to.fight_id or to.character_id):
        await collection.edit(call, _KINDS, to.record_id or 0, edits)
        return
    if to.character_id:
        async with edit_campaign(call) as campaign:
            if mine := campaign.character(to.character_id):
                mine.state = edited(campaign.rules, mine.state, edits)
                campaign.put(mine)
    if to.fight_id:
        await _give_in_fight(call, to, edits)
    if to.record_id:
        with suppress(RuleError):  # It is in play, even if the sheet or its rulebook is gone.
            await collection.edit(call, _KINDS, to.record_id, edits)


async def _give_in_fight(call: Call, to: Subject, edits: dict[str, str]) -> None:
    async with edit_fight(call, to.fight_id, needs=Right.JOIN) as tx:
        one = tx.fight.anyone(to.combatant_id)
        tx.rights.require(call, Right.PLAY, one.controller, one.name)
        change, news = Modify(one.id, edits=edits), told("log.portrait", name=one.name)
        after = tried(tx.fight, change)
        event = Aside(event=news) if one.in_reserve else news
        tx.record(Played(action=change), [event], after, announce=False)
        if not one.in_reserve:
            tx.owe("tracker")  # Its map shows portraits.


def _changeable(loaded: LoadedFight, call: Call) -> list[Combatant]:
    """List the caller's combatants, or none in a duel, whose sheets stay as they were agreed."""
    if not loaded.rights.allows(call.user_id, Right.JOIN):
        return []
    ones = (*loaded.fight.combatants.values(), *loaded.fight.reserves.values())
    return [one for one in ones if call.user_id in loaded.answering_for(one)]
