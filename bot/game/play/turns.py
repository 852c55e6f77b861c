"""What a player does on a turn, by command or by button, and ahead of it."""

import hashlib
import json
from dataclasses import dataclass

from bot.game.call import Call
from bot.game.fight.access import edit_fight, read_fight
from bot.game.fight.loaded import LoadedFight
from bot.game.fight.meta import Queued
from bot.game.fight.transaction import FightTransaction
from bot.game.log.narration import clean_narration
from rules.engine.system import pick_weapon
from rules.model.actions import PASS, Act, Choice, SetOrders
from rules.model.state import Combatant
from rules.text.errors import RuleError, listed
from rules.text.names import look_up
from rules.text.stats import parse_stats

PASS_BUTTON = "Pass"
PAUSED = "The fight is paused. The GM goes on with /gm resume."
STALE = "That button belongs to a turn that has moved on. /status has the buttons for this one."


@dataclass(frozen=True, kw_only=True)
class Intent:
    """An act, as it was typed."""

    verb: str
    actor: str = ""
    target: str = ""
    also: str = ""
    weapon: str = ""
    to: str = ""
    mod: int = 0
    extra: str = ""
    say: str = ""
    hold: bool = False
    queue: bool = False

    def circumstances(self) -> dict[str, str]:
        extra = parse_stats(self.extra)
        if self.mod and "mod" in extra:
            raise RuleError("mod is given twice, as an option and in extra. Keep one.")
        return {"mod": str(self.mod), **extra} if self.mod else extra


async def act(call: Call, intent: Intent) -> tuple[FightTransaction, Combatant]:
    """Play the act, or queue it if that is asked for and its turn has not come."""
    async with edit_fight(call) as tx:
        actor = tx.actor(call.user_id, intent.actor)
        resolved, narration = resolve(tx, actor, intent), clean_narration(intent.say)
        waiting = actor.id not in tx.meta.turns
        if intent.queue and waiting:
            _queue(tx, actor, resolved, narration)
        elif waiting and tx.up and tx.fight.turns != "open" and actor not in tx.up:
            raise RuleError(
                f"It is not {actor.name}'s turn. The fight is waiting on "
                f"{listed((one.name for one in tx.up), 'and')}. "
                "Add queue:True to have this rolled when the turn comes."
            )
        else:
            _play(tx, resolved, narration)
    return tx, actor


async def choose(
    call: Call, fight_id: int, token: int, actor_id: int, choice: str
) -> FightTransaction:
    """Play the choice that a button offered, if its turn token is still unspent."""
    async with edit_fight(call, fight_id) as tx:
        (actor,) = holders(tx, call.user_id, token, actor_id)
        offered = {fingerprint(one.act): one.act for one in choices(tx, actor)}
        if choice not in offered:
            raise RuleError("That is no longer possible. /status has the buttons for what is.")
        _play(tx, offered[choice])
    return tx


def holders(loaded: LoadedFight, user_id: int, token: int, actor_id: int) -> list[Combatant]:
    """Whom a member may play with a turn button. 0 stands for any token, or for any actor."""
    if loaded.meta.paused:
        raise RuleError(PAUSED)
    turns = loaded.meta.turns
    live = [
        one for one in loaded.up if token in (0, turns[one.id].token) and actor_id in (0, one.id)
    ]
    if not live:
        raise RuleError(STALE)
    if own := [one for one in live if user_id in loaded.answering_for(one)]:
        return own
    if user_id not in loaded.gms:
        names = listed((one.name for one in live), "and")
        raise RuleError(f"That button is for {names}, not for you. You are pinged on your turn.")
    return live


def choices(loaded: LoadedFight, actor: Combatant) -> list[Choice]:
    passing = Choice(PASS_BUTTON, PASS_BUTTON, Act(actor.id, PASS))
    return [*loaded.fight.system.choices(loaded.fight, actor), passing]


def fingerprint(thing: Act | str) -> str:
    """Names a choice within the 100 characters of a button's id."""
    given = thing if isinstance(thing, str) else {k: v for k, v in vars(thing).items() if v}
    return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()[:12]


async def give_orders(call: Call, actor_name: str, typed: str) -> tuple[LoadedFight, Combatant]:
    """Set standing orders. With none typed, only find whose they would be."""
    if not typed.strip():
        seen = await read_fight(call)
        return seen, seen.actor(call.user_id, actor_name)
    async with edit_fight(call) as tx:
        actor = tx.actor(call.user_id, actor_name)
        orders = parse_stats(typed)
        personal = orders.keys() & actor.orders.personal
        if personal and tx.player_of(actor) not in (None, call.user_id):
            raise RuleError(f"Only {actor.name}'s player can set {listed(personal)}. Ask them.")
        entry = tx.play(SetOrders(actor.id, orders), announce=False)
        # Or undoing a takeover would hand a character back with the GM's consent on it.
        entry.undoable |= bool(personal) and call.user_id in tx.gms
        if entry.events:
            tx.owe("card")
    return tx, tx.fight.get(actor.id)


async def unqueue(call: Call, fight_id: int, actor_id: int) -> Combatant:
    async with edit_fight(call, fight_id) as tx:
        actor = tx.fight.get(actor_id)
        tx.require_control(call.user_id, actor)
        if not tx.meta.queued.pop(actor_id, None):
            raise RuleError(f"{actor.name} has nothing queued. It may have been rolled already.")
    return actor


def resolve(loaded: LoadedFight, actor: Combatant, intent: Intent) -> Act:
    fight, system = loaded.fight, loaded.fight.system
    verbs = {verb: verb for verb in (*system.verbs, PASS)}
    targets = [fight.named(intent.target)] if intent.target.strip() else []
    return Act(
        actor.id,
        look_up(intent.verb, verbs, f"{system.title} action"),
        tuple(one.id for one in targets + fight.all_named(intent.also)),
        intent.weapon.strip(),
        intent.to.strip(),
        intent.circumstances(),
        intent.hold,
    )


def _play(tx: FightTransaction, act: Act, narration: str = "") -> None:
    if tx.meta.paused and tx.call.user_id not in tx.gms:
        raise RuleError(PAUSED)
    entry = tx.play(act)
    entry.narration, entry.narrator = narration, entry.seat
    tx.renewed.add(act.actor)
    tx.meta.touched.pop(act.actor, None)
    if act.actor in tx.meta.queued and tx.meta.queued[act.actor].refusal:
        del tx.meta.queued[act.actor]


def _queue(tx: FightTransaction, actor: Combatant, act: Act, narration: str) -> None:
    """Refuse now what no change in the fight could make legal."""
    system = tx.fight.system
    if actor.master is not None:
        raise RuleError(f"{actor.name} has no turn of its own. Queue its master's action instead.")
    system.circumstances_model.parse(act.extra)
    if act.weapon and (weapons := system.weapons(actor.sheet)):
        pick_weapon(actor, weapons, act.weapon)
    seat = tx.seat(tx.call.user_id)
    tx.meta.queued[actor.id] = Queued(act=act, seat=seat, narration=narration)
