"""Checks, items, improvised acts and rolls between fights."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random, SystemRandom

from bot.game.call import Call
from bot.game.campaigns import party
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.rewards import require_not_fighting
from bot.game.campaigns.stored import Character, Line, SignedLine, Wish
from bot.game.campaigns.transaction import (
    MAX_STORY,
    CampaignTransaction,
    campaign_here,
    edit_campaign,
)
from bot.game.fight.access import plays_here
from bot.game.fight.rights import Right
from bot.game.log.narration import clean_narration, has_words
from rules.campaign import acts
from rules.campaign.state import state_of
from rules.engine.dice import RandomDice
from rules.model.actions import DO, USE, Act, Check, Deed
from rules.model.state import Fight
from rules.notation import Roll

MAX_ROLL_LINE = 1000


async def between_fights(call: Call, *, or_outsider: bool = False) -> LoadedCampaign | None:
    """The campaign here, if the caller takes part in it and is in no fight in this channel.

    With `or_outsider`, also for one who takes no part, as long as there is no fight to join.
    """
    if not (campaign := await campaign_here(call)) or (playing := await plays_here(call)):
        return None
    takes_part = campaign.rights.allows(call.user_id, Right.ADD_OWN_POST)
    return campaign if takes_part or (or_outsider and playing is None) else None


def gathered(campaign: LoadedCampaign, ones: Sequence[Character]) -> tuple[Fight, list[int]]:
    """Also gives the id that each has in it."""
    campaign.require_alive(ones)
    states = {one.name: one.state for one in ones}
    return acts.gathered(campaign.rules, states), [[*states].index(one.name) + 1 for one in ones]


async def check(
    call: Call, actor: str, asked: Check, against: str, say: str
) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        others = [tx.named(against)] if against.strip() else []
        fight, (own, *theirs) = gathered(tx, [tx.actor(call, actor), *others])
        rolled = replace(asked, actor=own, against=next(iter(theirs), None))
        _, lines = acts.play(fight, rolled, RandomDice(SystemRandom()))
        await tx.record("act", *lines, narration=clean_narration(say))
    return tx


async def use(
    call: Call, actor: str, targets: str, item: str, count: int, say: str
) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        ones = _involved(tx, actor, targets)
        await require_not_fighting(tx, ones[0])
        await play(tx, ones, Act(0, USE, item=item, count=count), clean_narration(say))
    return tx


async def improvise(
    call: Call, actor: str, targets: str, deed: Deed, say: str
) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        ones, words = _involved(tx, actor, targets), clean_narration(say)
        trusted = tx.rights.allows(call.user_id, Right.SKIP_ASKING)
        deed = replace(deed, free=False)
        if trusted or tx.meta.settings.improvise == "trust" or not deed.stakes():
            await play(tx, ones, Act(0, DO, deed=deed), words)
        else:
            fight, (own, *others) = gathered(tx, ones)
            acts.play(fight, Act(own, DO, tuple(others), deed=deed), RandomDice(Random(0)))
            wish = Wish(character=ones[0].id, deed=deed, targets=tuple(c.id for c in ones[1:]))
            await party.ask(tx, wish, *_request_lines(ones, deed), narration=words)
    return tx


def _request_lines(ones: Sequence[Character], deed: Deed) -> list[Line]:
    asker, whom = ones[0].name, ", ".join(one.name for one in ones[1:] or ones)
    terms = [f"For {whom}: {deed.stakes()}"]
    if deed.roll:
        against = "" if deed.vs is None else f" against {deed.vs}"
        terms.insert(0, f"Roll: {deed.roll}{against}")
    title, wordless = f"{asker} asks: {deed.what}", f"{asker} asks to improvise"
    return [
        SignedLine(text=title, author=deed.author, wordless=wordless),
        *(SignedLine(text=line, author=deed.author) for line in terms),
    ]


async def play(
    tx: CampaignTransaction, ones: Sequence[Character], act: Act, narration: str = ""
) -> None:
    """The first of `ones` acts, on the others."""
    fight, ids = gathered(tx, ones)
    aimed = replace(act, actor=ids[0], targets=tuple(ids[1:]))
    after, lines = acts.play(fight, aimed, RandomDice(SystemRandom()))
    states = {
        one.id: replace(state_of(after, after.get(id_)), xp=one.state.xp)
        for one, id_ in zip(ones, ids, strict=True)
    }
    told: Sequence[Line] = _signed_deed(lines, ones[0].name, act.deed) if act.deed else lines
    await tx.change("act", told, states, narration, told=False)


def _signed_deed(lines: list[str], actor: str, deed: Deed) -> list[Line]:
    """Sign the lines of an improvised act that repeat what was typed: its words and its stakes."""
    (first, *rest), author, stakes = lines, deed.author, deed.stakes()
    return [
        SignedLine(text=first, author=author, wordless=f"{actor} improvises"),
        *(SignedLine(text=one, author=author) if stakes and stakes in one else one for one in rest),
    ]


async def note_roll(call: Call, rolled: Roll, actor: str) -> None:
    """Put a public roll into the story, if it was made between fights."""
    campaign = await between_fights(call)
    if not (call.can_post and campaign) or campaign.row.last_entry >= MAX_STORY:
        return
    async with edit_campaign(call) as tx:
        await tx.record("roll", *_roll_lines(tx, rolled, actor), card=False)


async def roll_for_gm(call: Call, rolled: Roll, actor: str) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        result = _roll_lines(tx, rolled, actor)
        await tx.record("roll", "🎲 A roll for the GM's eyes", secrets=result)
    return tx


def _roll_lines(tx: CampaignTransaction, rolled: Roll, actor: str) -> list[Line]:
    ones = [tx.actor(tx.call, actor)] if actor.strip() else tx.own(tx.call.user_id)
    roller = " or ".join(one.name for one in ones) or "The GM"
    totals = ", ".join(str(result.total) for result in rolled.results)
    working = " · ".join(f"{one.working} = {one.total}" for one in rolled.results)
    working, plain = working[:MAX_ROLL_LINE], f"🎲 {roller} rolls: {totals}"[:MAX_ROLL_LINE]
    if not has_words(rolled):
        return [plain, working]
    worded = f"🎲 {roller} rolls {rolled.comment}".strip() + f": {totals}"
    return [
        SignedLine(text=worded[:MAX_ROLL_LINE], author=tx.call.user_id, wordless=plain),
        SignedLine(text=working, author=tx.call.user_id),
    ]


def _involved(tx: CampaignTransaction, actor: str, targets: str) -> list[Character]:
    return [tx.actor(tx.call, actor), *(tx.several(targets) if targets.strip() else ())]
