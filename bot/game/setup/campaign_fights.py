"""A fight of a campaign: seating the party, and bringing back what the fight did to it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.entries import Batch, Carried
from bot.game.campaigns.loaded import LoadedCampaign
from bot.game.campaigns.party import admit
from bot.game.campaigns.stored import Character
from bot.game.campaigns.transaction import CampaignTransaction
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Condition, Entered
from bot.game.fight.transaction import FightTransaction
from bot.game.setup.results import FightResult, result_of
from bot.store.unit import UnitOfWork
from rules.campaign.state import Difference, State, applied, describe, difference, lasting, settled
from rules.engine.system import System
from rules.model.actions import Add
from rules.model.state import PLAYERS
from rules.text.errors import RuleError, listed
from rules.text.stats import Stats


async def campaign_of(store: UnitOfWork, loaded: LoadedFight) -> LoadedCampaign | None:
    id_ = loaded.meta.campaign
    row = await store.campaigns.by_id(loaded.row.guild_id, id_) if id_ else None
    return await LoadedCampaign.load(store, row) if row else None


async def _open(tx: FightTransaction) -> CampaignTransaction:
    row = await tx.store.campaigns.by_id(tx.row.guild_id, tx.meta.campaign or 0)
    if not row or row.ended_at:
        raise RuleError("This fight's campaign has ended, so it stays as it is.")
    return await CampaignTransaction.open(tx.store, tx.call, row)


def entering(one: Character, state: State | None = None) -> Entered:
    state = state or one.state
    return Entered(
        character=one.id, stats=dict(state.stats), spent=dict(state.spent), orders=one.body.orders
    )


def entering_late(campaign: LoadedCampaign, loaded: LoadedFight, one: Character) -> Entered:
    """One who has been in this fight before comes back as it left."""
    state = one.state
    for id_, left in loaded.meta.departed.items():
        if (entered := loaded.meta.party.get(id_)) and entered.character == one.id:
            state = applied(campaign.rules, state, _change(campaign.system, entered, left))
    return entering(one, state)


async def enrol(tx: FightTransaction, user_id: int, name: str, stats: Stats) -> Entered | None:
    """A newcomer who joins the fight joins the party too. None for one who stays a guest."""
    campaign = await _open(tx)
    campaign.call = replace(tx.call, cause="")  # The fight's own card is the command's reply.
    if any(one.row.user_id == user_id for one in campaign.everyone):
        return None
    try:
        await admit(campaign, user_id, name, stats)
    except RuleError:
        return None
    await campaign.save()
    return entering(campaign.everyone[-1])


def addition(name: str, entered: Entered, seat: int, side: str = PLAYERS) -> Add:
    return Add(
        name, entered.stats, side=side, controller=seat, spent=entered.spent, orders=entered.orders
    )


def _change(system: System, entered: Entered, final: Condition) -> Difference:
    return difference(system, State(entered.stats, entered.spent), _lasting(system, final))


def _lasting(system: System, final: Condition) -> State:
    return lasting(system, final.stats, final.spent, final.hp, final.dead)


async def enter_story(tx: FightTransaction, without: str) -> list[Character]:
    """Note a new fight in its campaign's story. Returns who is to be seated."""
    campaign = await _open(tx)
    campaign.meta.fights += 1
    await campaign.record("fight", f"⚔️ {tx.row.name}", fight=tx.row.id, card=False)
    await campaign.save()
    absent = campaign.several(without) if without.strip() else []
    return [one for one in campaign.party if one not in absent and not campaign.is_dead(one)]


def seat_party(tx: FightTransaction, party: Sequence[Character]) -> None:
    """As one entry. Each of their players has a seat already."""
    acts = []
    for one in party:
        try:
            settled(tx.fight, one.state)
        except RuleError as error:
            raise RuleError(f"{one.name} does not fit these house rules: {error}") from None
        acts.append(addition(one.name, entering(one), tx.seat(one.row.user_id)))
    if acts:
        tx.play_all(Batch(kind="batch", acts=tuple(acts)))
        seated = [one for one in tx.fight.combatants.values() if one.controller is not None]
        tx.meta.party = {c.id: entering(one) for c, one in zip(seated, party, strict=True)}


async def carry_over(tx: FightTransaction, result: FightResult) -> tuple[list[Carried], list[str]]:
    """Add each character's change to how it now stands. Also says what was kept for whom."""
    campaign = await _open(tx)
    system, carried, lines, guests = campaign.system, [], [], []
    for character in result.characters:
        entered, final = character.entered, character.final
        if not (entered and (one := campaign.character(entered.character))):
            guests.append(final.name)
            continue
        if final.orders != entered.orders:
            one.body.orders = final.orders
            await campaign.put(one)
        try:
            state = applied(campaign.rules, one.state, _change(system, entered, final))
        except RuleError as error:
            lines.append(f"{one.name}: nothing is kept. {error}")
            continue
        if kept := difference(system, one.state, state):
            carried.append(Carried(character=one.id, change=kept))
            lines.append(f"{one.name}: {describe(system, one.state, state)}")
            await campaign.put(one, state)
    lines = (
        [f"Carried over to {campaign.row.name}:", *lines] if lines else ["Nothing to carry over"]
    )
    return carried, lines + [f"Not in the party: {listed(guests, 'and')}"] * bool(guests)


async def take_back(tx: FightTransaction, carried: Sequence[Carried]) -> list[str]:
    """Reverse a carry-over, and leave whatever else has changed since.

    One who has rested or spent its loot since stays as it is, or the next end would give it twice.
    Returns a line for each of those.
    """
    campaign, result, lines = await _open(tx), result_of(tx), []
    for kept in reversed(carried):
        if one := campaign.character(kept.character):
            before = applied(campaign.rules, one.state, kept.change.reversed())
            again = applied(campaign.rules, before, kept.change)
            if _is_the_same(campaign.system, again, one.state):
                await campaign.put(one, before)
            else:
                _carry_only_from_now(campaign.system, result, one)
                lines.append(f"{one.name} has rested or spent since, and stays as they are")
    return lines


def _is_the_same(system: System, one: State, other: State) -> bool:
    """None left of an item is the same as never having had it."""
    change = difference(system, one, other)
    return not change.spent and all(edit.by == 0 for edit in change.stats.values())


def _carry_only_from_now(system: System, result: FightResult, one: Character) -> None:
    for character in result.characters:
        if (entered := character.entered) and entered.character == one.id:
            now = _lasting(system, character.final)
            entered.stats, entered.spent = dict(now.stats), dict(now.spent)
