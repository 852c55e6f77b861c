"""/gm: running a fight."""

from typing import Any, Literal

from discord import Interaction, Member, app_commands
from discord.app_commands import Range, autocomplete, describe

from bot.commands import suggest
from bot.commands.interactions.components import handles
from bot.commands.interactions.exchange import Exchange
from bot.commands.options import TURNS, human, with_settings
from bot.game.fight.transaction import FightTransaction
from bot.game.library import encounters
from bot.game.log.story import view_entry
from bot.game.pace import controls
from bot.game.play import consent, forecasts, gm, undo
from bot.game.setup import lifecycle, seating
from bot.game.views import fights, owed
from bot.render import cards, charts, menus, prompts, text, tracker
from rules.model.state import MAX_COMBATANTS, TurnMode
from rules.text.errors import RuleError

group = app_commands.Group(name="gm", description="Run the fight in this channel")


async def _announce_privately(exchange: Exchange, tx: FightTransaction) -> None:
    """For commands whose options may be secret. The GM alone sees them, and the whole result."""
    shown = view_entry(tx, tx.entries[0], exchange.call.user_id)
    await exchange.announce(tx, cards.details(shown, 0))


@group.command()
@describe(
    name="Any name, a ready-made enemy, or an NPC from your library",
    stats="Such as hp=30 attack=6. They go on top of any that the name has",
    count="How many, numbered",
    side="Enemies, or Players if it has a player",
    player="The member who controls it",
    hidden="Keep its sheet and exact HP secret. NPCs are, unless you say otherwise",
)
@autocomplete(name=suggest.templates, stats=suggest.stats, side=suggest.sides)
async def add(
    interaction: Interaction,
    name: str,
    stats: str = "",
    count: Range[int, 1, MAX_COMBATANTS] = 1,
    side: str = "",
    player: Member | None = None,
    hidden: bool | None = None,
) -> None:
    """Add combatants"""
    exchange, player_id = Exchange.of(interaction), human(player) if player else None
    loaded, added, remark = await gm.add(exchange.call, name, stats, count, side, player_id, hidden)
    page = fights.combatant_page(loaded, exchange.call.user_id, added, with_orders=False)
    sheet = tracker.combatant(page)
    sheet.content = text.escape(remark)
    await exchange.announce(loaded, sheet)


@group.command()
@describe(name="A saved encounter from your library")
@autocomplete(name=suggest.entries(("encounter",)))
async def encounter(interaction: Interaction, name: str) -> None:
    """Add all the NPCs of a saved encounter"""
    exchange = Exchange.of(interaction)
    await _announce_privately(exchange, await encounters.reinforce(exchange.call, name))


@group.command()
async def begin(interaction: Interaction) -> None:
    """Roll initiative and start the first round"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.begin(exchange.call))


@handles("begin")
async def begin_button(exchange: Exchange, fight_id: int) -> None:
    await exchange.announce(await gm.begin(exchange.call, fight_id))


@group.command(name="next")
@describe(name="Whose turn, if several are up", orders="Play it by standing orders instead")
@autocomplete(name=suggest.combatants)
async def next_turn(interaction: Interaction, name: str = "", orders: bool = False) -> None:
    """Skip whoever is up"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.next_turn(exchange.call, name, by_orders=orders))


@handles("late")
async def late_button(exchange: Exchange, fight_id: int, entry: int, by_orders: int) -> None:
    loaded = await gm.settle_late(exchange.call, fight_id, entry, by_orders=bool(by_orders))
    await exchange.announce(loaded)


@group.command()
async def npcs(interaction: Interaction) -> None:
    """Play the turns of the NPCs who are up, as one post"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.play_npcs(exchange.call))


@handles("npcs")
async def npcs_button(exchange: Exchange, fight_id: int, token: int) -> None:
    await exchange.announce(await gm.play_npcs(exchange.call, fight_id, token))


@handles("go_on")
async def go_on_button(exchange: Exchange, fight_id: int) -> None:
    await exchange.announce(await gm.go_on(exchange.call, fight_id))


@handles("request")
async def request_button(exchange: Exchange, fight_id: int, number: int) -> None:
    loaded = await consent.review(exchange.call, fight_id, number)
    if not (request := owed.view_request(loaded, number, exchange.call.user_id)):
        raise RuleError("That request has lapsed.")
    await exchange.tell(prompts.request(request, ping=False))


@handles("consent")
async def consent_button(exchange: Exchange, fight_id: int, number: int, allowed: int) -> None:
    loaded = await consent.answer(exchange.call, fight_id, number, allowed=bool(allowed))
    await exchange.announce(loaded)


@group.command()
@describe(name="Whom to remove")
@autocomplete(name=suggest.combatants)
async def remove(interaction: Interaction, name: str) -> None:
    """Take a combatant out of the fight"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.remove(exchange.call, name))


@group.command(name="set")
@describe(
    name="Whom to change",
    stats="Stats to change, as key=value",
    rename="A new name",
    side="A new side",
    hidden="Hide its sheet and exact HP, or reveal them",
    initiative="A new place in the order",
    player="Give it to this member",
    npc="Take it over as the GM's",
)
@autocomplete(name=suggest.combatants, stats=suggest.stats, side=suggest.sides)
async def alter(
    interaction: Interaction,
    name: str,
    stats: str = "",
    rename: str | None = None,
    side: str | None = None,
    hidden: bool | None = None,
    initiative: Range[int, -999, 999] | None = None,
    player: Member | None = None,
    npc: bool = False,
) -> None:
    """Change a combatant, reveal or hide it, or give it to another player"""
    exchange = Exchange.of(interaction)
    changes = gm.Alterations(
        stats=stats, name=rename, side=side, hidden=hidden, initiative=initiative,
        player=human(player) if player else None, npc=npc,
    )  # fmt: skip
    await _announce_privately(exchange, await gm.alter(exchange.call, name, changes))


@group.command()
@describe(name="Whose HP", amount="12 sets it, +5 heals, -5 hurts, and max restores it")
@autocomplete(name=suggest.combatants)
async def hp(interaction: Interaction, name: str, amount: str) -> None:
    """Set, heal or hurt a combatant's HP"""
    exchange = Exchange.of(interaction)
    await _announce_privately(exchange, await gm.set_hp(exchange.call, name, amount))


@group.command()
@describe(
    name="Who bears it",
    effect="A known effect, or any name",
    turns="How many of its bearer's turns it lasts",
    rules="What it does: damage=2, heal=1, stun=yes, attack=-2, defense=2",
    lift="End the effect instead",
)
@autocomplete(name=suggest.combatants, effect=suggest.effects)
async def effect(
    interaction: Interaction,
    name: str,
    effect: str,
    turns: int | None = None,
    rules: str = "",
    lift: bool = False,
) -> None:
    """Apply an effect that ticks and ends by itself, or lift one"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.affect(exchange.call, name, effect, turns, rules, lift=lift))


@group.command()
@describe(set="Settings as key=value. /help lists those of each system")
@autocomplete(set=suggest.field)
async def field(interaction: Interaction, set: str) -> None:  # noqa: A002
    """Set the ground: range, lanes, obstacles or terrain"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await gm.set_field(exchange.call, set))


@group.command(name="undo")
@describe(to="Undo everything from this entry on. Cards show their numbers")
async def propose_undo(interaction: Interaction, to: Range[int, 1, 10**9] | None = None) -> None:
    """Take back the last thing that happened, after showing you what it is"""
    exchange = Exchange.of(interaction)
    await exchange.tell(menus.confirm_undo(await undo.propose(exchange.call, to)))


@handles("undo")
async def undo_button(exchange: Exchange, fight_id: int, to: int, last_entry: int) -> None:
    await exchange.announce(await undo.undo(exchange.call, fight_id, to, last_entry))


@group.command()
async def redo(interaction: Interaction) -> None:
    """Bring back what was just undone, with the same dice"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await undo.redo(exchange.call))


@group.command()
async def pause(interaction: Interaction) -> None:
    """Stop turns and deadlines"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await controls.pause(exchange.call))


@group.command()
async def resume(interaction: Interaction) -> None:
    """Go on after a pause"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await controls.resume(exchange.call))


@group.command()
@describe(options="House rules, as key=value", name="A new name for the fight", turns=TURNS)
@autocomplete(options=suggest.options)
@with_settings
async def settings(
    interaction: Interaction,
    turns: TurnMode | None = None,
    options: str = "",
    name: str = "",
    **changes: Any,
) -> None:
    """See or change deadlines, automatic NPCs, turn order and house rules"""
    exchange = Exchange.of(interaction)
    loaded = await controls.configure(exchange.call, changes, name, turns, options)
    unchanged = None if loaded.entries else tracker.settings(fights.settings_lines(loaded))
    await exchange.announce(loaded, unchanged)


@group.command()
@describe(member="Who", role="A co-GM beside you, the only GM in your place, or no GM any more")
async def share(
    interaction: Interaction,
    member: Member,
    role: Literal["co-gm", "hand-over", "remove"] = "co-gm",
) -> None:
    """Add a co-GM or hand the fight over. A moderator can too, if the GM has gone"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await seating.share(exchange.call, human(member), role))


@group.command()
@describe(fights="How many to play")
async def simulate(interaction: Interaction, fights: Range[int, 10, 10_000] = 1000) -> None:
    """Play the fight to its end many times, privately, to see if it is fair"""
    exchange = Exchange.of(interaction)
    result = await forecasts.simulate(exchange.call, exchange.services.worker, fights)
    await exchange.tell(charts.charted(result.figures.lines(), result.png))


@group.command()
@describe(carry_over="Keep each character's damage on its sheet")
async def end(interaction: Interaction, carry_over: bool | None = None) -> None:
    """End the fight. Its log stays"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await lifecycle.end(exchange.call, carry_over))


@handles("end")
async def end_button(exchange: Exchange, fight_id: int) -> None:
    await exchange.announce(await lifecycle.end(exchange.call, fight_id=fight_id))


@group.command()
async def reopen(interaction: Interaction) -> None:
    """Take back the end of this channel's last fight, and what it carried over"""
    exchange = Exchange.of(interaction)
    await exchange.announce(await lifecycle.reopen(exchange.call))


@handles("reopen")
async def reopen_button(exchange: Exchange, fight_id: int) -> None:
    await exchange.announce(await lifecycle.reopen(exchange.call, fight_id))
