"""Free dice, and the rolls that a member has saved."""

from random import SystemRandom

from bot.game.access import sit
from bot.game.call import Call
from bot.game.narration import MAX_NARRATION
from bot.game.preferences import member_of, save_member
from bot.game.sitting import Sitting
from bot.game.story import PRIVATE_ROLL
from rules import notation
from rules.dice import RandomDice
from rules.errors import RuleError
from rules.events import Said
from rules.names import fold, look_up

MAX_SAVED = 100


async def saved(call: Call) -> dict[str, str]:
    async with call.read() as connection:
        return (await member_of(connection, call.guild_id, call.user_id)).rolls


async def roll(call: Call, typed: str) -> notation.Roll:
    return notation.roll(typed, RandomDice(SystemRandom()), await saved(call))


async def roll_for_gm(call: Call, typed: str) -> tuple[Sitting, notation.Roll]:
    """Logged in the channel's fight, where only its GMs and the roller can read the result."""
    names = await saved(call)
    async with sit(call) as table:
        if table.seat_of(call.user_id) is None:
            raise RuleError("A roll for the GM takes a place in this fight. Enter it with /join.")
        dice = table.dice()
        rolled = notation.roll(typed, dice, names)
        events = [Said(text="🎲 A roll for the GM's eyes")]
        action = {"kind": PRIVATE_ROLL, "member": table.seat(call.user_id)}
        entry = table.record(action, events, dice=dice.rolled)
        totals = ", ".join(str(result.total) for result in rolled.results)
        working = (f"{result.total} ← {result.working}" for result in rolled.results)
        text = "\n".join((f"{rolled.comment or 'Result'}: {totals}", *working))
        entry.narration, entry.narrator = text[:MAX_NARRATION], entry.seat
    return table, rolled


async def save(call: Call, typed_name: str, dice: str) -> str:
    notation.check_name(typed_name)
    name = fold(typed_name)
    async with call.write() as connection:
        member = await member_of(connection, call.guild_id, call.user_id)
        member.rolls[name] = dice.strip()
        if len(member.rolls) > MAX_SAVED:
            raise RuleError(f"You can save {MAX_SAVED} rolls. Make room with /rolls forget.")
        notation.check(name, member.rolls)
        await save_member(connection, call, member)
    return name


async def forget(call: Call, typed: str) -> str:
    async with call.write() as connection:
        member = await member_of(connection, call.guild_id, call.user_id)
        name = look_up(typed, {name: name for name in member.rolls}, "saved roll called")
        del member.rolls[name]
        await save_member(connection, call, member)
    return name
