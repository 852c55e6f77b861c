"""A sixth system, as small as one can be: d6 + aim against the target's cover."""

from dataclasses import dataclass

from pydantic import Field

from rules.engine.resolve.abilities import WeaponAttack
from rules.engine.system import System
from rules.model import sheets
from rules.model.catalog import Catalog
from rules.model.events import Strike, secret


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


class Shoot(WeaponAttack):
    def procedure(self, use, dice):
        die, cover = dice.roll(6), use.target.sheet.cover
        total = die + use.actor.sheet.aim + use.modifier
        damage = max(0, total - cover)
        yield Shot(**use.parties, hit=damage > 0, damage=damage, total=total, cover=cover, die=die)
        yield use.damage(damage)


class Showdown(System):
    id = "showdown"
    title = "Showdown"
    credit = "An example"
    primer = "Roll d6 + aim. Whatever beats the target's cover is damage."
    catalog = Catalog(characters={"Marshal": "aim=2"}, enemies={"Rustler": "hp=4 aim=1"})
    sheet_model = Sheet
    abilities = (Shoot(),)
