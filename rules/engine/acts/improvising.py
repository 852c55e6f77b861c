"""An act that the rules do not list."""

import re

from rules.engine.acts import checks
from rules.engine.acts.outcomes import Outcome
from rules.engine.amounts import check_amount, roll_amount
from rules.engine.scene import Scene
from rules.engine.supplies import numbers_of
from rules.model.actions import Act, Check, Deed
from rules.model.events import Improvised, Quoted, Rolled, who
from rules.model.state import Combatant, Fight
from rules.text.errors import RuleError, listed
from rules.text.names import visible

MAX_WHAT = 300


def check(fight: Fight, actor: Combatant, act: Act) -> list[Combatant]:
    """Refuse what could not be played, or else return whom it would affect."""
    deed = act.deed
    if not (deed and _words(deed)):
        raise RuleError("An improvised act needs a few words on what is done. Give them.")
    if len(_words(deed)) > MAX_WHAT:
        raise RuleError(f"Say what is done in {MAX_WHAT} characters, and put the rest in say.")
    if deed.vs is not None and not deed.roll:
        raise RuleError("vs is what a roll has to reach. Give a roll too, such as 1d20+2.")
    if deed.turns is not None and not deed.effect:
        raise RuleError("turns is how long an effect lasts. Give an effect too.")
    if deed.roll and not checks.known_skill(actor, deed.roll):
        try:
            check_amount("roll", deed.roll, numbers_of(actor))
        except RuleError as error:
            skills = listed(name for name, _ in actor.sheet.skills)
            if skills and not re.search(r"\d", deed.roll):
                raise RuleError(f"{error} A skill works too: {skills}.") from None
            raise
    return _outcome(deed).check(fight, actor, act.targets)


def play(scene: Scene, actor: Combatant, act: Act) -> None:
    assert act.deed
    deed, targets = act.deed, check(scene.fight, actor, act)
    names = tuple(one.name for one in targets) if act.targets else ()
    scene.tell(
        Improvised(
            actor=who(actor), what=_words(deed), targets=names, free=deed.free, author=deed.author
        )
    )
    if not deed.roll or _succeeds(scene, actor, deed):
        _outcome(deed).apply(scene, actor, targets)
    elif stakes := deed.stakes():
        scene.tell(Quoted(text=f"So nothing comes of: {stakes}", author=deed.author))


def _succeeds(scene: Scene, actor: Combatant, deed: Deed) -> bool:
    """A roll with nothing to reach is only for show."""
    if checks.known_skill(actor, deed.roll):
        return checks.roll(scene, Check(actor.id, deed.roll, deed.vs)) is not False
    total = roll_amount(scene.dice, deed.roll, numbers_of(actor))
    scene.tell(
        Rolled(
            roller=who(actor), label="Roll", total=total.value, working=total.working, vs=deed.vs
        )
    )
    return deed.vs is None or total.value >= deed.vs


def _words(deed: Deed) -> str:
    return " ".join(visible(deed.what).split())


def _outcome(deed: Deed) -> Outcome:
    return Outcome(deed.damage, deed.heal, deed.effect, deed.turns)
