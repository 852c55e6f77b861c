"""A sixth system, as small as one can be: d6 + aim against the target's cover."""

from dataclasses import dataclass

from pydantic import Field

from rules.engine.effects import effect_modifier
from rules.engine.system import System, Then
from rules.engine.targets import attack_targets
from rules.model import sheets
from rules.model.catalog import Catalog
from rules.model.events import Strike, secret, who


class Sheet(sheets.Sheet):
    hp: sheets.HitPoints = Field(6, description="hit points")
    aim: sheets.Modifier = Field(0, description="added to the die")
    cover: sheets.Amount = Field(3, description="what a shot has to beat")

    @property
    def max_hp(self):
        return self.hp


@dataclass(kw_only=True)
class Shot(Strike, kind="showdown.shot"):
    total: int
    cover: int
    die: int | None = secret("attacker")

    def lines(self):
        rolled = f" (d6: {self.die})" if self.die else ""
        return [self.headline(), f"🎲 {self.total}{rolled} vs cover {self.cover}"]


class Showdown(System):
    id = "showdown"
    title = "Showdown"
    credit = "An example"
    primer = "Roll d6 + aim. Whatever beats the target's cover is damage."
    catalog = Catalog(characters={"Marshal": "aim=2"}, enemies={"Rustler": "hp=4 aim=1"})
    sheet_model = Sheet

    def act(self, scene, actor, act):
        (target,) = attack_targets(scene.fight, actor, act.targets)
        mod = self.circumstances_model.parse(act.extra).mod + effect_modifier(actor, target)
        die = scene.dice.roll(6)
        total = die + actor.sheet.aim + mod
        damage = max(0, total - target.sheet.cover)
        scene.tell(
            Shot(
                attacker=who(actor),
                target=who(target),
                hit=damage > 0,
                damage=damage,
                total=total,
                cover=target.sheet.cover,
                die=die,
            )
        )
        scene.hurt(target, damage)
        return Then.END
