"""A campaign as one viewer may know it. Cards, pages, exports and suggestions are made here."""

import re

from bot.campaign_views import (
    Button,
    CampaignView,
    CharacterPage,
    CharacterView,
    StoryCard,
    Suggested,
)
from bot.game.call import Call, Place
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.running import describe_settings
from bot.game.campaigns.stored import Character, Entry, Line
from bot.game.campaigns.transaction import NO_CAMPAIGN, read_campaign, read_entry
from bot.game.fight.access import may_see
from bot.game.fight.rights import News, Right, Role
from bot.game.permissions import may_read
from bot.store.queries.campaigns import StoryRow
from bot.store.queries.fights import Engagement
from bot.store.queries.rulebooks import make_ready
from bot.store.unit import UnitOfWork
from rules.campaign import rewards
from rules.engine import supplies
from rules.engine.acts.items import usable
from rules.model.state import Combatant
from rules.text.errors import RuleError, listed
from rules.text.names import look_up
from rules.view import sheet_lines


def lines_of(entry: Entry, *, secrets: bool = False) -> list[str]:
    lines, check = _worded(entry.body.lines), entry.body.check
    if not check:
        return lines + _worded(entry.body.secrets) if secrets else lines
    lines += [f"The number is {check.vs}"] * (secrets and check.secret)
    for answer in check.answers.values():
        lines += answer.lines if secrets else answer.public
    verdicts = [one.success for one in check.answers.values() if one.success is not None]
    if due := [name for id_, name in check.asked.items() if id_ not in check.answers]:
        lines.append(f"Waiting for {listed(due, 'and', len(due))}")
    elif len(verdicts) > 1:
        lines.append(f"{sum(verdicts)} of {len(verdicts)} succeed")
    return lines


def _worded(lines: list[Line]) -> list[str]:
    return [text for line in lines if (text := str(line))]


def card(campaign: LoadedCampaign, entry: Entry, *, secrets: bool = False) -> StoryCard:
    body, check = entry.body, entry.body.check
    due = check.asked.keys() - check.answers.keys() if check else ()
    reversible = body.kind == "end" or (body.changes and body.kind != "undo")
    buttons: dict[Button, object] = {
        "take back": reversible and not body.undone_by,
        "decide": body.wish,
        "roll": due,
        "secrets": (body.secrets or (check and check.secret)) and not secrets,
    }
    for_gm = "a request for you" if body.wish else "a roll for you" if body.secrets else ""
    players = (one.row.user_id for one in campaign.party if one.id in due)
    return StoryCard(
        id=entry.row.id,
        number=entry.row.number,
        lines=lines_of(entry, secrets=secrets),
        narration=entry.row.narration,
        undone_by=body.undone_by,
        buttons=[name for name, shown in buttons.items() if shown],
        pings=[*dict.fromkeys(campaign.rights.told(News.REQUEST) if for_gm else players)],
        called_for=for_gm or "your roll",
    )


async def owed_card(store: UnitOfWork, row: StoryRow | None) -> StoryCard | None:
    if not (row and (campaign := await store.campaigns.by_id(row.guild_id, row.campaign_id))):
        return None
    return card(await LoadedCampaign.load(store, campaign), Entry.of(row))


async def details(call: Call, entry_id: int, *, secrets: bool) -> StoryCard:
    campaign, entry = await read_entry(call, entry_id)
    campaign.rights.require(call, Right.SEE_SECRETS if secrets else Right.TAKE_PART)
    return card(campaign, entry, secrets=secrets)


async def visible(call: Call, *, only_here: bool = False) -> dict[str, tuple[int, bool]]:
    """List this channel's campaigns, and the caller's own in channels that they can still read.

    Each label maps to the campaign's id, and whether it is this channel's.
    """
    async with call.read() as store:
        every = await store.campaigns.listed(call.guild_id)
        own = set() if only_here else await store.campaigns.ids_of_member(call.user_id)
    found = {}
    for id_, channel_id, name in every:
        here = channel_id in (call.channel_id, call.parent_id)
        if here or (id_ in own and await may_read(call, Place(channel_id), seated=True)):
            found[f"{name} #{id_}"] = id_, here
    return found


async def pick(call: Call, typed: str) -> LoadedCampaign:
    """A campaign by its name or number. With neither, this channel's, even if it has ended."""
    seen = await visible(call, only_here=not typed.strip())
    if number := re.search(r"(?:^|#)(\d{1,18})$", typed.strip()):
        id_ = next((id_ for id_, _ in seen.values() if id_ == int(number[1])), 0)
    elif typed.strip():
        id_, _ = look_up(typed, seen, "campaign called")
    else:
        id_ = next((id_ for id_, here in seen.values() if here), 0)
    async with call.read() as store:
        here = await store.campaigns.open_in(call.guild_id, call.channel_id, call.parent_id)
        row = (not typed.strip() and here) or await store.campaigns.by_id(call.guild_id, id_)
        if not row:
            raise RuleError("You can see no such campaign." if typed.strip() else NO_CAMPAIGN)
        campaign = await LoadedCampaign.load(store, row)
    await make_ready(row.rulebook)
    return campaign


async def overview(call: Call, typed: str) -> CampaignView:
    campaign = await pick(call, typed)
    fights, meta = await _fights_seen(call, campaign), campaign.meta
    decides = campaign.rights.allows(call.user_id, Right.DECIDE)
    return CampaignView(
        id=campaign.row.id,
        name=campaign.row.name,
        system_title=campaign.system.title,
        ended_at=campaign.row.ended_at,
        run_by=campaign.rights.users(Role.GM),
        party=[_character(campaign, one, fights) for one in campaign.party],
        fights=meta.fights,
        settings=describe_settings(meta),
        advancement=campaign.system.growth.advancement,
        recovery=campaign.system.growth.recovery,
        waiting={} if campaign.row.ended_at else meta.waiting | (meta.requests if decides else {}),
    )


async def character_page(call: Call, typed: str) -> CharacterPage:
    """Sheets in a party are open, as players' are in a fight."""
    campaign = await pick(call, "")
    one = campaign.named(typed) if typed.strip() else campaign.actor(call, "", "character")
    fighter, system = combatant(campaign, one), campaign.system
    prices = rewards.prices(system, one.state)
    return CharacterPage(
        character=_character(campaign, one, await _fights_seen(call, campaign)),
        sheet=sheet_lines(system, fighter.sheet, campaign.rules.stage_fight({}).options, fighter),
        prices={key.partition(".")[2] or key: price for key, price in prices.items()},
        advancement=system.growth.advancement,
    )


def combatant(campaign: LoadedCampaign, one: Character) -> Combatant:
    return campaign.rules.stage_fight({one.name: one.state}).get(1)


async def suggestions(call: Call, what: Suggested, typed_actor: str = "") -> list[str]:
    campaign = await read_campaign(call)
    if what in ("party", "playable"):
        return [c.name for c in campaign.party if what == "party" or campaign.may_play(call, c)]
    if what == "anyone's skills":
        sheets = [combatant(campaign, one).sheet for one in campaign.party]
        return [
            *(n for one in sheets for n, _ in one.skills),
            *(n for s in sheets for n in s.numbers()),
        ]
    one = campaign.actor(call, typed_actor)
    fighter = combatant(campaign, one)
    match what:
        case "items":
            return [item.name for item in usable(fighter) if item.count]
        case "belongings":
            return [*rewards.belongings(campaign.system, one.state)]
        case "advances":
            return [*rewards.prices(campaign.system, one.state)]
    return [*dict(fighter.sheet.skills), *fighter.sheet.numbers()]


async def _fights_seen(call: Call, campaign: LoadedCampaign) -> list[Engagement]:
    """Return who is in which of the open fights that the caller may know of."""
    async with call.read() as store:
        engagements = await store.fights.engagements(campaign.row.id)
        seated = await store.fights.ids_of_member(call.user_id)
    fights = {one.fight.id: one.fight for one in engagements}
    seen = {id_ for id_, one in fights.items() if await may_see(call, one, seated=id_ in seated)}
    return [one for one in engagements if one.fight.id in seen]


def _character(campaign: LoadedCampaign, one: Character, fights: list[Engagement]) -> CharacterView:
    fighter = combatant(campaign, one)
    return CharacterView(
        name=one.name,
        player=one.row.user_id,
        hp=fighter.hp,
        max_hp=fighter.sheet.max_hp,
        dead=bool(fighter.sheet.dead),
        xp=one.state.xp,
        supplies=supplies.describe(fighter),
        fighting_in=[each.fight.channel_id for each in fights if each.character_id == one.id],
    )
