import pytest

from bot.worker import charts
from rules.analysis.odds import forecast
from rules.analysis.simulation import simulate
from rules.model.actions import Add
from tests.rules.play import LoadedFight, staged

pytestmark = pytest.mark.filterwarnings("error")


def row_labels(figure):
    charts.png(figure)
    return [label.get_text() for label in figure.axes[-1].get_yticklabels()]


def test_names_stay_text_whatever_the_font_has():
    names = {
        r"$\frac{1$": r"$\frac{1$",
        "Влад 🐉": "Влад",
        "竜王": "#3",
        "🐉": "#4",
        "W" * 62 + " 7": "WWWWWWWWWWW…WW 7",
    }
    weapons = " ".join(f"weapon.{name}={n}x5" for n, name in enumerate(names, 1))
    figure = charts.odds_chart(forecast(*staged("delta", weapons)))
    assert row_labels(figure) == list(names.values())


def test_a_crowd_is_cut_to_those_most_at_risk():
    table = LoadedFight()
    table.do(Add("$x^$ 竜", {"hp": "1"}, count=30, side="$_$"))
    table.enemy("Ogre", "hp=40")
    figure = charts.simulation_chart(simulate(table.fight, 2))
    assert len(row_labels(figure)) == charts.MOST_ROWS
    assert figure.subfigs[-1].get_suptitle() == "Risk of going down: top 12 of 31"


@pytest.mark.parametrize(
    "sheets",
    [
        ("delta", "weapon=1x1", "armor=heavy"),
        ("delta", "weapon=5x7", "hp=10"),
        ("matched", "weapon=4d20*100", "hp=4321 armor=2d6"),
    ],
)
def test_the_bars_hold_every_chance_and_mark_those_that_drop(sheets):
    result = forecast(*staged(*sheets))
    figure = charts.odds_chart(result)
    charts.png(figure)
    spared, *dropped = (bars.datavalues for bars in figure.axes[0].containers)
    assert len(spared) <= charts.MOST_BARS + 1
    assert sum(spared) == pytest.approx(1 - result.odds.drop)
    assert sum(map(sum, dropped)) == pytest.approx(result.odds.drop)


@pytest.mark.parametrize(
    ("weapon", "label", "first_bars"),
    [
        ("9x4", "Damage", [0, 4, 8]),
        ("1x15+scaling", "Damage, rounded up to a multiple of 2", [0, 2, 4]),
    ],
)
def test_bars_stand_where_the_axis_says(weapon, label, first_bars):
    axes = charts.odds_chart(forecast(*staged("delta", f"weapon={weapon}"))).axes[0]
    middles = [bar.get_center()[0] for bar in axes.containers[0]]
    assert (axes.get_xlabel(), middles[:3]) == (label, pytest.approx(first_bars))
    assert all(tick % first_bars[1] == 0 for tick in axes.get_xticks())
