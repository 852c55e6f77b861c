"""A campaign inside a write transaction: what is done goes into its story, and its card is owed."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import Any

from bot.game.call import Call
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.stored import (
    Character,
    CharacterBody,
    Entry,
    EntryBody,
    Kind,
    Line,
    SignedLine,
)
from bot.game.fight.rights import Right
from bot.game.fight.transaction import EDIT_DELAY, FightTransaction
from bot.game.permissions import count_against_slowmode
from bot.store.queries.campaigns import CampaignRow, CharacterRow, StoryRow
from bot.store.queries.outbox import Owed, campaign_card_edit
from bot.store.queries.rulebooks import make_ready
from bot.store.unit import UnitOfWork
from rules.campaign.changes import describe, difference
from rules.campaign.character import CharacterState
from rules.text.errors import RuleError

NO_CAMPAIGN = "There is no campaign in this channel. Start one with /campaign start."
NO_ENTRY = "That is not part of a campaign that you can see. /campaign show has what is open."
ENDED = "That campaign has ended. /campaign show and /campaign export still read it."
MAX_STORY = 50_000


class CampaignTransaction(LoadedCampaign):
    call: Call
    store: UnitOfWork
    entry: Entry
    """The latest that it wrote."""

    @staticmethod
    async def open(store: UnitOfWork, call: Call, row: CampaignRow) -> "CampaignTransaction":
        tx = await CampaignTransaction.load(store, row)
        tx.call, tx.store = call, store
        return tx

    async def record(
        self, kind: Kind, *lines: Line, narration: str = "", card: bool = True, **parts: Any
    ) -> Entry:
        """Add an entry to the story, and owe the channel its card unless `card` is False."""
        call, first = self.call, not hasattr(self, "entry")
        if narration:  # No turn is taken between fights, so these words are a post like any other.
            await count_against_slowmode(self.store, call)
        self.row.last_entry += 1
        signed = (one for one in (*lines, *parts.get("secrets", ())) if isinstance(one, SignedLine))
        row = StoryRow(
            guild_id=call.guild_id,
            campaign_id=self.row.id,
            number=self.row.last_entry,
            at=call.now,
            cause=call.cause if first and call.cause else None,
            channel_id=call.channel_id,
            user_id=call.user_id if narration else next((one.author for one in signed), None),
            narration=narration,
        )
        private = is_aside(call, self.row)
        self.entry = Entry(row, EntryBody(kind=kind, lines=[*lines], private=private, **parts))
        await self._write(self.entry)
        if card:
            await self.store.outbox.add([card_of(row, call.now, call.cause if first else "")])
        return self.entry

    async def change(
        self,
        kind: Kind,
        lines: Sequence[Line],
        states: Mapping[int, CharacterState],
        narration: str = "",
        *,
        told: bool = True,
    ) -> Entry:
        """Give characters new states, by their ids, in an entry that can be taken back."""
        changes, summary = {}, []
        for one in (one for one in self.everyone if one.id in states):
            words = describe(self.system, one.state, states[one.id]) or "no change"
            summary.append(f"{one.name}: {words}")
            if changed := difference(self.system, one.state, states[one.id]):
                changes[one.id] = changed
                for key in changed.replaced_stats if kind != "undo" else ():
                    one.body.set_by[key] = [
                        *one.body.set_by.get(key, [])[-9:],
                        self.row.last_entry + 1,
                    ]
                await self.put(one, states[one.id])
        if told and not changes and kind in ("award", "edit", "rest"):
            raise RuleError("That would change nothing. /campaign show has how the party stands.")
        lines = [*lines[:1], *summary * told, *lines[1:]]
        return await self.record(kind, *lines, narration=narration, changes=changes)

    async def put(self, one: Character, state: CharacterState | None = None) -> None:
        one.body.state = state or one.state
        one.row.body = one.body.model_dump(mode="json")
        await self.store.campaigns.save(one.row)

    async def enlist(
        self, user_id: int, name: str, state: CharacterState, sheet_id: int | None
    ) -> None:
        row = CharacterRow(guild_id=self.row.guild_id, campaign_id=self.row.id, user_id=user_id)
        self.everyone.append(
            Character(row, CharacterBody(name=name, state=state, sheet_id=sheet_id))
        )
        await self.put(self.everyone[-1])

    async def amend(self, entry: Entry) -> None:
        """Keep a change to an earlier entry, and owe its card an edit."""
        await self._write(entry)
        await self.store.outbox.add([edit_of(entry.row, self.call.now + EDIT_DELAY)])

    async def save(self) -> None:
        self.row.body = self.meta.model_dump(mode="json")
        await self.store.campaigns.save(self.row)

    async def _write(self, entry: Entry) -> None:
        entry.row.body = entry.body.model_dump(mode="json")
        await self.store.campaigns.save(entry.row)


def is_aside(call: Call, campaign: CampaignRow) -> bool:
    """Return whether the call is in a private thread that the rest of the party may not be in."""
    return call.private and call.channel_id != campaign.channel_id


def card_of(row: StoryRow, now: int, cause: str) -> Owed:
    return Owed(
        guild_id=row.guild_id, channel_id=row.channel_id, lane="send", kind="campaign",
        details={"entry": row.id}, cause=cause, due_at=now,
    )  # fmt: skip


def edit_of(row: StoryRow, due_at: int) -> Owed:
    return campaign_card_edit(row.guild_id, row.channel_id, row.id, due_at)


async def campaign_of_fight(tx: FightTransaction) -> CampaignTransaction:
    """Open a fight's campaign, in the fight's transaction."""
    row = await tx.store.campaigns.by_id(tx.row.guild_id, tx.row.campaign_id or 0)
    if not row or row.ended_at:
        raise RuleError("This fight's campaign has ended, so it stays as it is.")
    # The fight's own card is the command's reply.
    return await CampaignTransaction.open(tx.store, replace(tx.call, cause=""), row)


async def campaign_here(call: Call) -> LoadedCampaign | None:
    """The one that is open in the caller's channel, or in that of their thread."""
    async with call.read() as store:
        row = await store.campaigns.open_in(call.guild_id, call.channel_id, call.parent_id)
        if not row:
            return None
        campaign = await LoadedCampaign.load(store, row)
    await make_ready(row.rulebook)
    return campaign


async def read_campaign(call: Call) -> LoadedCampaign:
    if not (campaign := await campaign_here(call)):
        raise RuleError(NO_CAMPAIGN)
    return campaign


async def read_entry(call: Call, entry_id: int) -> tuple[LoadedCampaign, Entry]:
    """One of the campaign in whose channel the caller is."""
    async with call.read() as store:
        found = await store.campaigns.entry(call.guild_id, entry_id)
        row = found and await store.campaigns.by_id(call.guild_id, found.campaign_id)
        if not (found and row and row.channel_id in (call.channel_id, call.parent_id)):
            raise RuleError(NO_ENTRY)
        campaign, entry = await LoadedCampaign.load(store, row), Entry.of(found)
    if entry.body.private and found.channel_id != call.channel_id:
        raise RuleError("That belongs to a private thread. Answer it there.")
    await make_ready(row.rulebook)
    return campaign, entry


@asynccontextmanager
async def edit_campaign(
    call: Call, *, needs: Right = Right.TAKE_PART, even_if_full: bool = False
) -> AsyncIterator[CampaignTransaction]:
    """Open the channel's campaign. Unless the block raises, all that it did is committed."""
    call.require_can_post()
    campaign_id = (await read_campaign(call)).row.id
    async with call.write() as store:
        tx = await _open(store, call, campaign_id, needs)
        if tx.row.last_entry >= MAX_STORY and not even_if_full:
            raise RuleError(
                f"The story is full, at {MAX_STORY:,} entries. The GM can /campaign end it."
            )
        yield tx
        await tx.save()


@asynccontextmanager
async def edit_entry(
    call: Call, entry_id: int, *, needs: Right = Right.TAKE_PART
) -> AsyncIterator[tuple[CampaignTransaction, Entry]]:
    call.require_can_post()
    campaign, seen = await read_entry(call, entry_id)
    async with call.write() as store:
        tx = await _open(store, call, campaign.row.id, needs, ended_too=seen.body.kind == "end")
        yield tx, Entry.of(await store.campaigns.entry(call.guild_id, entry_id) or seen.row)
        await tx.save()


async def _open(
    store: UnitOfWork, call: Call, campaign_id: int, needs: Right, *, ended_too: bool = False
) -> CampaignTransaction:
    row = await store.campaigns.by_id(call.guild_id, campaign_id)
    if not row or (row.ended_at and not ended_too):
        raise RuleError(ENDED)
    tx = await CampaignTransaction.open(store, call, row)
    tx.rights.require(call, needs)
    return tx
