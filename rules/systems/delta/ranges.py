"""D12 delta: the range between each pair of combatants, and moving to change it."""

import re
from collections.abc import Iterator
from typing import get_args

from rules.engine.system import Then
from rules.engine.targets import attack_targets, several
from rules.grid import sight
from rules.model.actions import Act, Choice
from rules.systems.delta.gear import CLOSE_CELLS, MEDIUM_CELLS, Range, Weapon
from rules.systems.delta.sheet import DeltaFight, DeltaScene, Fighter
from rules.text.errors import RuleError, listed, quoted
from rules.text.names import fold
from rules.text.stats import Stats

ADVANCE, RETREAT = "advance", "retreat"
MOVING_PENALTY = -2
BANDS: tuple[Range, ...] = get_args(Range)
_MOVES_A_TURN = 2
_MOST_NAMED = 3
_PAIR = re.compile(
    r"[\s,;]*+(.{1,170}?)(?: at)? (close|medium|long|default) ?(?:[,;]|$)", re.IGNORECASE
)


def between(fight: DeltaFight, one: Fighter, other: Fighter) -> Range | None:
    """None if the fight keeps no range for these two."""
    if fight.map:
        far = sight.distance(one.cell, other.cell)
        return BANDS[(far > CLOSE_CELLS) + (far > MEDIUM_CELLS)]
    if one.status.ranges or other.status.ranges:
        own = dict(one.status.ranges).get(other.id) or dict(other.status.ranges).get(one.id)
        return own or fight.board.standing_range
    return fight.board.standing_range


def after_move(fight: DeltaFight, one: Fighter, other: Fighter, verb: str) -> Range | None:
    """The band that a move would leave between two, or None if it would change nothing."""
    if (now := between(fight, one, other)) is None:
        return None
    index = BANDS.index(now) + (1 if verb == RETREAT else -1)
    return BANDS[index] if 0 <= index < len(BANDS) else None


def move_into_reach(weapon: Weapon, distance: Range) -> str:
    """Which way one has to go to use a weapon that does not work at this range."""
    return RETREAT if BANDS.index(distance) < BANDS.index(weapon.ranges[0]) else ADVANCE


def move(scene: DeltaScene, actor: Fighter, act: Act) -> Then:
    """Change the range by one band to those named, or else to every foe."""
    fight = scene.fight
    if act.extra:
        raise RuleError(f"Circumstances belong to an attack. Leave them out to {act.verb}.")
    others = fight.foes_of(actor)
    if act.targets:
        others = attack_targets(scene.fight, actor, act.targets, len(fight.combatants))
    reached: dict[Range, list[Fighter]] = {}
    for other in others:
        if band := after_move(fight, actor, other, act.verb):
            reached.setdefault(band, []).append(other)
    if not reached:
        raise RuleError(_why_no_move(fight, actor, others, act.verb))
    for band, group in reached.items():
        _set(fight, [actor], group, band)
        way = "advances on" if act.verb == ADVANCE else "retreats from"
        scene.say(f"{actor.name} {way} {_names(group)}: {band} range")
    actor.status.moves += 1
    return Then.CONTINUE if actor.status.moves < _MOVES_A_TURN else Then.END


def move_choices(fight: DeltaFight, actor: Fighter) -> Iterator[Choice]:
    cost = "ends the turn" if actor.status.moves else f"then attack at −{-MOVING_PENALTY}"
    for verb, way in ((ADVANCE, "Advance on"), (RETREAT, "Retreat from")):
        bands = [(foe, after_move(fight, actor, foe, verb)) for foe in fight.foes_of(actor)]
        moves = [(foe, band) for foe, band in bands if band]
        if len(moves) > 1:
            yield Choice("Move", f"{way} all foes · {cost}", Act(actor.id, verb))
        for foe, band in moves:
            label = f"{way} {foe.name} · to {band} · {cost}"
            yield Choice("Move", label, Act(actor.id, verb, (foe.id,)))


def set_ranges(scene: DeltaScene, settings: Stats) -> None:
    """A new range for the whole field replaces those of all pairs. Then `between` sets some."""
    fight = scene.fight
    if fight.map:
        raise RuleError("The map settles every range. Move someone with /gm map instead.")
    if "range" in settings:
        for one in fight.combatants.values():
            one.status.ranges = ()
    typed, start = settings.get("between", ""), 0
    while start < len(typed):
        match = _PAIR.match(typed, start)
        if not match:
            raise _not_a_pair(typed[start:])
        ones, others = _read_pair(fight, match[1])
        band = next((band for band in BANDS if band == fold(match[2])), None)
        _set(fight, ones, others, band)
        now = band or fight.board.standing_range or "not kept"
        scene.say(f"Range from {_names(ones)} to {_names(others)}: {now}")
        start = match.end()


def badges(fight: DeltaFight, one: Fighter) -> list[str]:
    """Where its range to another is not the field's. Each pair shows on one line only."""
    others = [(fight.combatants.get(id_), band) for id_, band in one.status.ranges if not fight.map]
    return [
        f"{band} to {_names(group)}"
        for band in BANDS
        if (group := [other for other, at in others if at == band and other and other.standing])
    ]


def _set(fight: DeltaFight, ones: list[Fighter], others: list[Fighter], band: Range | None) -> None:
    """Only one of each pair holds its range, and neither does if it is the field's."""
    for holders, partners in ((others, ones), (ones, others)):
        ids = {partner.id for partner in partners}
        for holder in holders:
            holder.status.ranges = tuple(
                kept for kept in holder.status.ranges if kept[0] not in ids
            )
    if band and band != fight.board.standing_range:
        for one in ones:
            one.status.ranges += tuple((other.id, band) for other in others if other is not one)


def _read_pair(fight: DeltaFight, typed: str) -> tuple[list[Fighter], list[Fighter]]:
    """Two names or sides. A name may itself hold the word that parts them."""
    refusal = _not_a_pair(typed)
    for word in re.finditer(r" (?:and|to|vs\.?|&) ", typed, re.IGNORECASE):
        parts = typed[: word.start()], typed[word.end() :]
        try:
            ones, others = (several(fight, part, fight.combatants.values()) for part in parts)
        except RuleError as error:
            refusal = error
        else:
            if ones != others or len(ones) > 1:
                return ones, others
    raise refusal


def _not_a_pair(typed: str) -> RuleError:
    return RuleError(
        f"{quoted(typed.strip(' ,;'))} is not two names and a range. "
        "Write it like between=Vex and Raider close."
    )


def _why_no_move(fight: DeltaFight, actor: Fighter, others: list[Fighter], verb: str) -> str:
    if not any(between(fight, actor, other) for other in others):
        return f"No range is kept here, so there is no need to {verb}. Attack, or pass."
    limit = BANDS[-1 if verb == RETREAT else 0]
    return f"{actor.name} is already at {limit} range from {_names(others)}. Attack, or pass."


def _names(group: list[Fighter]) -> str:
    return listed((one.name for one in group), "and", _MOST_NAMED)
