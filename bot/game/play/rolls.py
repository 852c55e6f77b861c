"""Free dice, and the rolls that a member has saved."""

from random import SystemRandom

from bot.entries import PrivateRoll
from bot.game.call import Call
from bot.game.campaigns.acts import between_fights
from bot.game.campaigns.views import combatant
from bot.game.fight.access import edit_fight, plays_here, read_fight
from bot.game.fight.rights import News, Right
from bot.game.fight.transaction import FightTransaction
from bot.game.log.narration import MAX_NARRATION
from bot.game.play import checks
from bot.game.preferences import member_of, save_member
from rules import notation
from rules.engine.amounts import filled_in
from rules.engine.dice import RandomDice
from rules.engine.supplies import numbers_of
from rules.model.events import Said
from rules.text.errors import RuleError
from rules.text.names import fold, look_up

MAX_SAVED = 100


async def saved(call: Call) -> dict[str, str]:
    async with call.read() as store:
        return (await member_of(store, call.guild_id, call.user_id)).rolls


async def with_stats(call: Call, typed: str, actor: str, *, public: bool) -> str:
    """Each `{stat}` from the caller's sheet: in the fight here, in the campaign, or their own."""
    if "{" not in typed:
        return typed
    if await plays_here(call):
        one = (await read_fight(call)).actor(call, actor)
        if one.hidden and public:
            raise RuleError(f"{one.name}'s stats are hidden. Roll it with to:me, or use /check.")
        return filled_in(typed, numbers_of(one))
    if campaign := await between_fights(call):
        return filled_in(typed, numbers_of(combatant(campaign, campaign.actor(call, actor))))
    system, _, stats = await checks.own_sheet(call, actor)
    return filled_in(typed, system.sheet_model.parse(stats).numbers() if stats else {})


async def roll(call: Call, typed: str) -> notation.Roll:
    return notation.roll(typed, RandomDice(SystemRandom()), await saved(call))


async def roll_for_gm(call: Call, typed: str) -> tuple[FightTransaction, notation.Roll]:
    """Logged in the channel's fight, where only its GMs and the roller can read the result."""
    names = await saved(call)
    async with edit_fight(call, needs=Right.ROLL_FOR_GM) as tx:
        dice = tx.dice()
        rolled = notation.roll(typed, dice, names)
        totals = ", ".join(str(result.total) for result in rolled.results)
        working = (f"{result.total} ← {result.working}" for result in rolled.results)
        text = "\n".join((f"{rolled.comment or 'Result'}: {totals}", *working))
        pings = tx.pings(News.PRIVATE_ROLL, "there is a roll for you under Details")
        tx.record(
            PrivateRoll(member=tx.seat(call.user_id), pings=pings),
            [Said(text="🎲 A roll for the GM's eyes")],
            dice=dice.rolled,
            narration=text[:MAX_NARRATION],
        )
    return tx, rolled


async def save(call: Call, typed_name: str, dice: str) -> tuple[str, str]:
    """Returns the name, and any other dice that it stood for until now."""
    notation.check_name(typed_name)
    name = fold(typed_name)
    async with call.write() as store:
        member = await member_of(store, call.guild_id, call.user_id)
        replaced = member.rolls.get(name, "")
        member.rolls[name] = dice.strip()
        if len(member.rolls) > MAX_SAVED:
            raise RuleError(f"You can save {MAX_SAVED} rolls. Make room with /rolls forget.")
        notation.check(name, member.rolls)
        await save_member(store, call, member)
    return name, "" if replaced == dice.strip() else replaced


async def forget(call: Call, typed: str) -> str:
    async with call.write() as store:
        member = await member_of(store, call.guild_id, call.user_id)
        name = look_up(typed, {name: name for name in member.rolls}, "saved roll called")
        del member.rolls[name]
        await save_member(store, call, member)
    return name
