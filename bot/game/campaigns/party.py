"""Entering and leaving the party, and changing a sheet. A player's change waits for the GM."""

from bot.game.call import Call
from bot.game.campaigns.rewards import typed_stats
from bot.game.campaigns.stored import Character, Line, SignedLine, Wish
from bot.game.campaigns.transaction import CampaignTransaction, edit_campaign
from bot.game.fight.rights import Right
from bot.game.permissions import may_show
from rules.campaign import rewards
from rules.campaign.changes import describe
from rules.campaign.character import CharacterState
from rules.text.errors import RuleError, quoted
from rules.text.names import clean_name, fold
from rules.text.stats import Stats, format_stats

MAX_PARTY = 20
MAX_EVER = 100
MAX_REQUESTS = 20


async def enter(tx: CampaignTransaction, name: str, stats: Stats, sheet_id: int | None) -> None:
    """A member's first character enters at once, and any other when the GM allows it."""
    user_id = tx.call.user_id
    if not may_show(stats.get("portrait", ""), tx.call.permissions):
        stats = {key: value for key, value in stats.items() if key != "portrait"}
    theirs = [one for one in tx.everyone if one.row.user_id == user_id]
    if same := next((one for one in theirs if fold(one.name) == fold(name)), None):
        if not same.body.left:
            raise RuleError(f"{same.name} is in the party already. /campaign sheet changes it.")
        await readmit(tx, same)
    elif theirs and not tx.rights.allows(user_id, Right.SKIP_ASKING):
        _require_room(tx, name)
        tx.rules.checked(CharacterState(stats))
        wish = Wish(
            character=theirs[0].id, joins=True, name=name, edits=dict(stats), sheet_id=sheet_id
        )
        title = f"{theirs[0].name}'s player asks to bring {name}"
        await ask(tx, wish, title, format_stats(stats) or "With the usual stats")
    else:
        fight = await tx.store.fights.open_in(tx.call.guild_id, tx.call.channel_id)
        hints = ["/join enters the fight that is on"] if fight else []
        await admit(tx, user_id, name, stats, sheet_id, *hints)


async def readmit(tx: CampaignTransaction, one: Character) -> None:
    """Bring back a character that left the party, as it was."""
    _require_room(tx, one.name)
    one.body.left = False
    await tx.put(one)
    await tx.record("join", f"{one.name} is back in the party")


async def admit(
    tx: CampaignTransaction,
    user_id: int,
    name: str,
    stats: Stats,
    sheet_id: int | None,
    *hints: str,
) -> None:
    _require_room(tx, name)
    if len(tx.everyone) >= MAX_EVER:
        raise RuleError(f"This campaign has had {MAX_EVER} characters, which is its limit.")
    await tx.enlist(user_id, name, tx.rules.checked(CharacterState(stats)), sheet_id)
    await tx.record("join", f"{name} joins the party", *hints)


async def leave(call: Call, character: str) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        one = tx.actor(call, character, "character")
        one.body.left = True
        tx.store.space.waive_quotas()
        await tx.put(one)
        await tx.record("leave", f"{one.name} leaves the party")
    return tx


async def edit(call: Call, character: str, stats: str, rename: str) -> CampaignTransaction:
    async with edit_campaign(call) as tx:
        one = tx.actor(call, character, "character")
        name = clean_name(rename) if rename.strip() else ""
        wish = Wish(character=one.id, edits=await typed_stats(tx, stats), name=name)
        if tx.rights.allows(call.user_id, Right.SKIP_ASKING):
            await apply_edit(tx, one, wish)
        else:
            changes = describe(tx.system, one.state, _edited(tx, one, wish))
            lines = [changes] * bool(wish.edits) + [f"To be called {name}"] * bool(name)
            await ask(tx, wish, f"{one.name} asks for a change", *lines)
    return tx


async def apply_edit(tx: CampaignTransaction, one: Character, wish: Wish) -> None:
    state = _edited(tx, one, wish)
    if wish.name not in ("", one.name):
        old, one.body.name = one.name, wish.name
        await tx.put(one)
        await tx.record("edit", f"{old} is now called {one.name}")
    if state != one.state:
        await tx.change("edit", [f"✏️ {one.name}'s sheet changes"], {one.id: state})


async def ask(tx: CampaignTransaction, wish: Wish, *lines: Line, narration: str = "") -> None:
    if len(tx.meta.requests) >= MAX_REQUESTS:
        raise RuleError("Many requests are waiting for the GM. Try again once they are answered.")
    entry = await tx.record("request", *lines, wish=wish, narration=narration)
    title = lines[0].wordless if isinstance(lines[0], SignedLine) else lines[0]
    tx.meta.requests[entry.row.id] = "A private request" if entry.body.private else title


def _edited(tx: CampaignTransaction, one: Character, wish: Wish) -> CharacterState:
    if wish.name:
        _require_free(wish.name, [other for other in tx.party if other is not one])
    state = rewards.edited(tx.rules, one.state, wish.edits)
    if state == one.state and wish.name in ("", one.name):
        raise RuleError(f"That would change nothing about {one.name}. Give a new value.")
    return state


def _require_room(tx: CampaignTransaction, name: str) -> None:
    _require_free(name, tx.party)
    if len(tx.party) >= MAX_PARTY:
        raise RuleError(f"A party holds {MAX_PARTY}. Someone has to /campaign leave first.")


def _require_free(name: str, others: list[Character]) -> None:
    if any(fold(one.name) == fold(name) for one in others):
        raise RuleError(f"Someone in the party is already called {quoted(name)}. Choose another.")
