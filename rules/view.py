"""The one projection: state and events, less what a given viewer may not know."""

from dataclasses import dataclass, fields, replace
from typing import TypeVar

from rules.engine.effects import describe_effect
from rules.engine.turns import in_order
from rules.model.events import SECRET_OF, Event, Who
from rules.model.state import Combatant, Fight, TurnMode
from rules.text.stats import Stats

EventT = TypeVar("EventT", bound=Event)


@dataclass(frozen=True)
class Viewer:
    is_gm: bool = False
    controls: frozenset[int] = frozenset()

    def knows(self, one: Combatant | Who) -> bool:
        """Whether its sheet and exact HP are open to this viewer."""
        return not one.hidden or self.commands(one)

    def commands(self, one: Combatant | Who) -> bool:
        return self.is_gm or one.id in self.controls


PUBLIC = Viewer()
GM = Viewer(is_gm=True)


@dataclass(frozen=True)
class CombatantView:
    """What is None is secret from the viewer."""

    id: int
    name: str
    side: str
    controller: int | None
    hidden: bool
    standing: bool
    up: bool
    done: bool
    initiative: int | None
    health: str
    notes: list[str]
    portrait: str
    hp: int | None
    max_hp: int | None


@dataclass(frozen=True)
class SheetView:
    lines: list[str]
    weapons: list[str]
    stats: Stats
    orders: Stats | None


@dataclass(frozen=True)
class FightView:
    title: str
    turns: TurnMode
    round: int
    options: Stats
    field: str
    drawing: list[str]
    legend: str
    """Who each mark in the drawing is. It holds users' text."""
    combatants: list[CombatantView]
    decided: bool
    winner: str | None


def view_event(event: EventT, viewer: Viewer) -> EventT:
    withheld = {
        field.name: None
        for field in fields(event)
        if not all(viewer.knows(getattr(event, by)) for by in field.metadata.get(SECRET_OF, ()))
    }
    return replace(event, **withheld) if withheld else event


def view_fight(fight: Fight, viewer: Viewer) -> FightView:
    summoned = [one for one in fight.combatants.values() if one.master is not None]
    return FightView(
        title=fight.system.title,
        turns=fight.turns,
        round=fight.round,
        options=fight.options.typed(),
        field=fight.system.describe_field(fight),
        drawing=fight.system.draw(fight),
        legend=fight.system.legend(fight),
        combatants=[view_combatant(fight, one, viewer) for one in in_order(fight) + summoned],
        decided=fight.decided,
        winner=next(iter(fight.standing_sides()), None) if fight.decided else None,
    )


def view_combatant(fight: Fight, one: Combatant, viewer: Viewer) -> CombatantView:
    known = viewer.knows(one)
    return CombatantView(
        id=one.id,
        name=one.name,
        side=one.side,
        controller=one.controller,
        hidden=one.hidden,
        standing=one.standing,
        up=one.id in fight.up and not fight.decided,
        done=one.id in fight.done,
        initiative=one.initiative[0] if one.initiative else None,
        health=fight.system.health(one),
        notes=fight.system.badges(fight, one, known) + [describe_effect(e) for e in one.effects],
        portrait=one.sheet.portrait,
        hp=one.hp if known else None,
        max_hp=one.sheet.max_hp if known else None,
    )


def view_sheet(fight: Fight, one: Combatant, viewer: Viewer) -> SheetView | None:
    if not viewer.knows(one):
        return None
    return SheetView(
        lines=[] if one.master else fight.system.describe_sheet(one.sheet, fight.options),
        weapons=[weapon.label for weapon in fight.system.weapons(one.sheet)],
        stats=one.stats,
        orders=one.orders.typed() if viewer.commands(one) else None,
    )
