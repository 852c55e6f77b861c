"""Starting a campaign, its settings and GMs, taking an entry back, and ending it."""

from collections.abc import Mapping
from typing import Any

from bot.game.call import Call
from bot.game.campaigns.rewards import require_not_fighting
from bot.game.campaigns.stored import CampaignMeta, Character, Entry
from bot.game.campaigns.transaction import (
    CampaignTransaction,
    edit_campaign,
    edit_entry,
    read_campaign,
)
from bot.game.fight.rights import Right, Role
from bot.game.preferences import server_of
from bot.game.server import require_gm_role
from bot.game.systems import system_named, systems_of, usual_system
from bot.store.queries.campaigns import CampaignRow
from rules.campaign.changes import taken_back, takes_belongings
from rules.campaign.character import CharacterState
from rules.model.state import TurnMode
from rules.text.errors import RuleError, listed, quoted
from rules.text.names import clean_name
from rules.text.stats import format_stats, merge_stats, parse_stats

MAX_CAMPAIGNS = 500
MAX_GMS = 10


async def start(
    call: Call, name: str, system_id: str, options: str, forum_id: int | None = None
) -> CampaignTransaction:
    """It belongs to the caller's channel, or else to this forum, of which that is a post."""
    call.require_can_post()
    async with call.read() as store:
        await require_gm_role(store, call, "Starting a campaign")
        server = await server_of(store, call.guild_id)
        systems = await systems_of(store, call.guild_id)
        usual = await usual_system(store, call.guild_id, systems)
    system = await system_named(systems, system_id.strip() or usual)
    turns = server.turns if server.turns in system.turn_modes else system.turn_modes[0]
    house_rules = system.new_fight(parse_stats(options), turns).options.typed()
    settings = server.settings.model_copy(update={"carry_over": True})
    meta = CampaignMeta(settings=settings, options=house_rules, turns=turns)
    row = CampaignRow(
        guild_id=call.guild_id,
        channel_id=forum_id or call.channel_id,
        name=clean_name(name),
        system=system.id,
        rulebook=systems.rulebook(system.id) or None,
        started_at=call.now,
        body=meta.model_dump(mode="json"),
    )
    async with call.write() as store:
        if other := await store.campaigns.open_in(call.guild_id, call.channel_id, call.parent_id):
            raise RuleError(
                f"This channel already has a campaign, {quoted(other.name)}. "
                "Its GM can use /campaign end, or you can start yours in another channel."
            )
        if len(await store.campaigns.listed(call.guild_id)) >= MAX_CAMPAIGNS:
            raise RuleError(f"This server has had {MAX_CAMPAIGNS} campaigns, which is its limit.")
        await store.campaigns.save(row)
        await store.campaigns.set_run_by(row.id, [call.user_id])
        tx = await CampaignTransaction.open(store, call, row)
        rules = f"{system.title} rules. Players enter once, with /campaign join"
        reach = ["It takes in every post of this forum"] * bool(forum_id)
        await tx.record("start", f"🗺️ {row.name}", rules, *reach)
        await tx.save()
    return tx


def describe_settings(meta: CampaignMeta) -> list[str]:
    house_rules = [f"House rules: {format_stats(meta.options)}"] * bool(meta.options)
    return [*[f"Turns: {meta.turns}"] * bool(meta.turns), *house_rules, *meta.settings.lines()]


async def configure(
    call: Call, turns: TurnMode | None, options: str, settings: Mapping[str, Any]
) -> CampaignTransaction:
    """For the fights that start from now on."""
    async with edit_campaign(call, needs=Right.RUN) as tx:
        meta, before = tx.meta, describe_settings(tx.meta)
        meta.settings, meta.turns = meta.settings.changed(settings), turns or meta.turns
        meta.options = merge_stats(meta.options, parse_stats(options))
        _require_fit(tx)
        if describe_settings(meta) == before:
            raise RuleError("That would change nothing. /campaign show has the settings.")
        await tx.record(
            "settings", "The campaign's fights now start with", *describe_settings(meta)
        )
    return tx


async def renew_rulebook(call: Call) -> CampaignTransaction:
    """Go over to the server's present version of its rulebook, if every sheet fits that."""
    id_ = (await read_campaign(call)).row.system
    async with call.read() as store:
        systems = await systems_of(store, call.guild_id)
    system = await system_named(systems, id_) if id_ in systems else None
    async with edit_campaign(call, needs=Right.RUN) as tx:
        if not system or systems.rulebook(id_) in ("", tx.row.rulebook) or tx.row.system != id_:
            raise RuleError("The server has no other version of these rules. See /rulebook list.")
        await _require_no_fight(tx)
        tx.system = system
        _require_fit(tx)
        await tx.store.campaigns.set_rulebook(tx.row.id, systems.rulebook(id_))
        await tx.record("settings", f"The campaign now uses the latest {system.title} rulebook")
    return tx


def _require_fit(tx: CampaignTransaction) -> None:
    """Those who have left count too, since they can come back as they were."""
    rules = tx.rules
    tx.system.new_fight(tx.meta.options, tx.meta.turns or tx.system.turn_modes[0])
    for one in tx.everyone:
        try:
            rules.checked(one.state)
        except RuleError as error:
            raise RuleError(f"{one.name}'s sheet does not fit: {error}") from None


async def _require_no_fight(tx: CampaignTransaction) -> None:
    if fights := await tx.store.fights.open_in_campaign(tx.row.id):
        here = tx.call.channel_id
        known = [one for one in fights if not one.private or one.channel_id == here]
        names = listed((quoted(row.name) for row in known), "and") or "one in a private thread"
        raise RuleError(f"A fight of it is still open: {names}. Use /gm end there first.")


async def share(call: Call, user_id: int, role: str) -> CampaignTransaction:
    """Make a member a co-GM, the only GM, or no GM. Open fights keep the GMs that they have."""
    async with edit_campaign(call, needs=Right.APPOINT, even_if_full=True) as tx:
        old = tx.rights.users(Role.GM)
        others = [one for one in old if one != user_id]
        new = {"remove": others, "hand-over": [user_id]}.get(role, [*others, user_id])
        if set(new) == set(old):
            state = "not a GM of this campaign" if role == "remove" else "one of its GMs already"
            raise RuleError(f"That member is {state}. /campaign show has who is.")
        if not 1 <= len(new) <= MAX_GMS:
            raise RuleError(f"A campaign has from 1 to {MAX_GMS} GMs. Hand it over instead.")
        await tx.store.campaigns.set_run_by(tx.row.id, new)
        arrival = f"The campaign has a new {'co-GM' if len(new) > 1 else 'GM'}"
        await tx.record("share", "A co-GM steps down" if role == "remove" else arrival)
    return tx


async def end(call: Call) -> CampaignTransaction:
    async with edit_campaign(call, needs=Right.RUN, even_if_full=True) as tx:
        await _require_no_fight(tx)
        tx.row.ended_at = call.now
        tx.store.space.waive_quotas()
        still = "/campaign show and /campaign export still read it"
        await tx.record("end", f"🏁 {tx.row.name} is over", still)
    return tx


async def take_back(call: Call, entry_id: int) -> CampaignTransaction:
    """Reverse one entry, and leave whatever has happened since."""
    async with edit_entry(call, entry_id, needs=Right.RUN) as (tx, entry):
        body = entry.body
        if body.undone_by or not (body.changes or body.kind == "end") or body.kind == "undo":
            raise RuleError("That has been taken back already, or changed nothing.")
        if body.kind == "end":
            if await tx.store.campaigns.open_in(call.guild_id, tx.row.channel_id):
                raise RuleError("Another campaign has started here since, so that one stays ended.")
            tx.row.ended_at = None
        changed = [one for one in tx.everyone if one.id in body.changes]
        if len(changed) < len(body.changes) and body.kind == "gift":
            raise RuleError("One of the two is gone, so that gift stays. Use /campaign award.")
        states = {one.id: await _before(tx, one, entry) for one in changed}
        await tx.change("undo", [f"↩️ #{entry.row.number} is taken back"], states)
        body.undone_by = tx.row.last_entry
        await tx.amend(entry)
    return tx


async def _before(tx: CampaignTransaction, one: Character, entry: Entry) -> CharacterState:
    """Return how a character would stand without this entry, or refuse with the reason."""
    change, number = entry.body.changes[one.id], entry.row.number
    if takes_belongings(change.reversed()):
        await require_not_fighting(tx, one, since=number)
    for key in change.replaced_stats:
        if (later := one.body.set_by.get(key, [0])[-1]) > number:
            raise RuleError(f"#{later} has changed {one.name}'s {key} since. Take that back first.")
        one.body.set_by[key] = one.body.set_by.get(key, [])[:-1] or [0]
    try:
        state = taken_back(tx.system, one.state, change)
    except RuleError as error:
        raise RuleError(f"That cannot be taken back: {one.name} {error}") from None
    return tx.rules.checked(state)
