"""Resolves a use of an ability, in every system:

    check the cost → reactions to the aim → work out the steps → apply the changes and the cost

A reaction is an ability too, and is resolved in the same way.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rules.engine import supplies
from rules.engine.changes import Spend
from rules.engine.resolve.abilities import Ability, Trigger, Use, begin_use
from rules.engine.scene import Applicable, Scene, Step
from rules.model.actions import Act
from rules.model.state import Combatant, Fight

MAX_DEPTH = 3
"""How many reactions may set each other off in a row."""


def prepare(fight: Fight, ability: Ability, act: Act) -> Use:
    """Settle an act's weapon and targets. Refuse it if it could not be legal in any turn."""
    use: Use = begin_use(fight, ability, act)
    use.targets = ability.targets(use)
    ability.check_ahead(use)
    return use


def can_pay(use: Use) -> bool:
    costs = use.ability.cost(use)
    return all(supplies.left(use.actor, kind, name) >= amount for kind, name, amount in costs)


def require_cost(use: Use) -> None:
    for cost in use.ability.cost(use):
        supplies.require(use.actor, *cost)


def resolve(scene: Scene, use: Use) -> None:
    """Carry out a use. Raises RuleError if the rules forbid it."""
    ability, use.unread = use.ability, scene.unread
    require_cost(use)
    ability.check(use)
    payments = [
        Spend(what=kind, name=name, count=amount, **use.origin(use.actor))
        for kind, name, amount in ability.cost(use)
    ]
    each = [use.on(target) for target in use.targets] if ability.for_each_target else [use]
    if not announce(scene, use):
        return
    # Everything is worked out before anything changes, so that no target's result hangs on the
    # order in which they were named.
    steps = [step for one in each for step in ability.procedure(one, scene.dice)]
    scene.apply_all([*payments, *steps] if ability.pays_first else [*steps, *payments])
    scene.effort += ability.work(use)


def announce(scene: Scene, use: Use) -> bool:
    """Let reactions answer an attack before it is rolled. Return whether it still goes ahead."""
    for target in use.targets if use.ability.strikes else ():
        react(scene, Trigger("aimed", use.actor, target))
    return use.actor.id in scene.fight.combatants


def react(scene: Scene, trigger: Trigger) -> None:
    """Resolve each reaction that answers a trigger, once."""
    fight = scene.fight
    reactions = [one for one in fight.system.reactions if one.on == trigger.moment]
    if not reactions or scene.depth >= MAX_DEPTH:
        return
    scene.depth += 1
    for bearer in _who_may_react(fight, trigger):
        for reaction in reactions:
            if trigger.moment != "turn_start" and (bearer.stunned or not bearer.standing):
                break
            if reaction.happens(bearer, trigger, fight):
                use = begin_use(fight, reaction, Act(bearer.id, reaction.name))
                use.trigger, use.targets = trigger, [reaction.target_of(trigger, fight)]
                if can_pay(use):
                    resolve(scene, use)
    scene.depth -= 1


def _who_may_react(fight: Fight, trigger: Trigger) -> list[Combatant]:
    """Return them in the order that they are asked: any victim first, and then as they joined."""
    if trigger.moment == "turn_start":
        return [trigger.subject]
    return sorted(fight.foes_of(trigger.subject), key=lambda one: one is not trigger.victim)


@dataclass(frozen=True)
class Provoke(Applicable):
    """A step that gives reactions their moment."""

    trigger: Trigger

    def apply(self, scene: Scene) -> None:
        react(scene, self.trigger)


@dataclass(frozen=True)
class Perform(Applicable):
    """A step that is a whole use of another ability, such as a summoned thing's attack."""

    use: Use

    def apply(self, scene: Scene) -> None:
        resolve(scene, self.use)


@dataclass(frozen=True)
class Later(Applicable):
    """Steps that are each worked out only once those before them have been applied."""

    steps: Callable[[], Iterable[Step]]

    def apply(self, scene: Scene) -> None:
        scene.apply_all(self.steps())
