"""A Corleo fight laid out for a test."""

from rules.model.actions import MOVE, SetField, SetHp, SetOrders
from rules.text.stats import parse_stats
from rules.view import PUBLIC, view_fight
from tests.rules.play import ScriptedFight


class Arena(ScriptedFight):
    """Names from A to M are players, and the rest enemies. They go in the order given."""

    def __init__(self, field="", turns="initiative", hidden=False, begin=True, **fighters):
        super().__init__("corleo", turns=turns)
        for name, stats in fighters.items():
            if name < "N":
                self.player(name, stats)
            else:
                self.enemy(name, stats, hidden)
        if field:
            self.field(field)
        if begin:
            self.begin([face for n in range(len(fighters)) for face in (90 - 10 * n, 1)])

    def field(self, settings, faces=None):
        return self.do(SetField(parse_stats(settings)), faces)

    def orders(self, name, orders):
        return self.do(SetOrders(self[name].id, parse_stats(orders)))

    def set_hp(self, name, hp):
        return self.do(SetHp(self[name].id, hp))

    def move(self, name, to, *toward):
        return self.act(name, MOVE, *toward, to=to)

    def cell(self, name):
        return str(self[name].cell)

    def offered(self, name, button):
        choices = self.fight.system.choices(self.fight, self[name])
        return {choice.label: choice.act for choice in choices if choice.button == button}

    @property
    def names(self):
        return [one.name for one in self.fight.combatants.values()]

    @property
    def seen(self):
        return view_fight(self.fight, PUBLIC)
