"""The buttons of a turn and of its card, with which a whole fight can be played."""

from bot.commands.interactions.components import answers, form, handles, text_box
from bot.commands.interactions.exchange import Exchange
from bot.game.fight.access import read_fight
from bot.game.log import history, narration
from bot.game.log.story import tell
from bot.game.play import turns
from bot.render import cards, menus
from bot.render.post import button, notice
from rules.text.errors import RuleError


@handles("menu")
async def menu(
    exchange: Exchange, fight_id: int, token: int, actor_id: int, group: str, page: int
) -> None:
    """Ask for whatever the button leaves open: who acts, then what they do, then how."""
    call = exchange.call
    loaded = await read_fight(call, fight_id)
    holders = turns.holders(loaded, call.user_id, token, actor_id)
    actor = holders[0]
    # A GM is always asked before a shared button plays someone else's character.
    if len(holders) > 1 or not (actor_id or call.user_id in loaded.answering_for(actor)):
        await exchange.tell(menus.actors(loaded, holders, token, group, page))
        return
    offered = [c for c in turns.choices(loaded, actor) if turns.fingerprint(c.button) == group]
    if not offered:
        await exchange.tell(menus.actions(loaded, actor))
    elif len(offered) > 1:
        await exchange.tell(menus.options(loaded, actor, offered, page))
    else:
        await do(exchange, fight_id, token, actor.id, turns.fingerprint(offered[0].act))


@handles("do")
async def do(exchange: Exchange, fight_id: int, token: int, actor_id: int, choice: str) -> None:
    await exchange.announce(await turns.choose(exchange.call, fight_id, token, actor_id, choice))


@handles("details")
async def details(exchange: Exchange, fight_id: int, number: int, page: int) -> None:
    loaded = await read_fight(exchange.call, fight_id)
    if not (found := await history.read(exchange.call, loaded, number, number)):
        raise RuleError(narration.NO_ENTRY)
    await exchange.tell(cards.details(loaded, found[0], page))


@handles("narrate")
async def narrate(exchange: Exchange, fight_id: int, number: int) -> None:
    try:
        so_far = await narration.narration_so_far(exchange.call, fight_id, number)
    except narration.NarratedError as error:
        remove = [button("Remove their words", "unnarrate", fight_id, number)] * error.removable
        await exchange.tell(notice(f"⚠️ {error}", *remove))
        return
    hint = "It joins the card and the log. Italics and paragraphs are kept."
    box = text_box("What happens?", so_far, most=narration.MAX_NARRATION, hint=hint)
    await exchange.ask(form(f"Narrate #{number}", "narrated", fight_id, number, words=box))


@handles("narrated")
async def narrated(exchange: Exchange, fight_id: int, number: int) -> None:
    words = answers(exchange.interaction)["words"]
    loaded, entry = await narration.narrate(exchange.call, fight_id, number, words)
    await exchange.update(cards.card(loaded, tell(loaded, entry)))


@handles("unnarrate")
async def unnarrate(exchange: Exchange, fight_id: int, number: int) -> None:
    await narration.remove(exchange.call, fight_id, number)
    await exchange.tell(notice(f"The words of entry #{number} are removed."))
