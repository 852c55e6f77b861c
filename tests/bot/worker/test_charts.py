from dataclasses import replace

import pytest
from PIL import Image, ImageColor, ImageDraw

from bot.worker import charts
from bot.worker.fonts import Font
from rules import get_system
from rules.analysis.odds import forecast
from rules.analysis.simulation import Rate, Risk, simulate
from tests.rules.contract import skirmish
from tests.rules.play import staged

pytestmark = pytest.mark.filterwarnings("error")


def area(image, color):
    counts = {rgb: count for count, rgb in image.getcolors(2**16)}
    return counts.get(ImageColor.getrgb(color), 0)


def test_names_stay_text_whatever_the_fonts_have():
    names = {
        r"$\frac{1$": r"$\frac{1$",
        "Влад 🐉": "Влад",
        "राम": "#3",
        "🐉": "#4",
        "竜王 용사 ゆう": "竜王 용사 ゆう",
        "Οδυσσεύς Łódź": "Οδυσσεύς Łódź",
        "W" * 62 + " 7": "WWWWWW…WW 7",
    }
    assert charts.labels(list(names)) == list(names.values())


@pytest.mark.parametrize("font", [Font(20), Font(20, bold=True)])
def test_each_letter_has_its_own_glyph_and_an_unknown_one_leaves_no_box(font):
    def drawn(text):
        image = Image.new("L", (40, 40))
        font.write(ImageDraw.Draw(image), (20, 20), text, "center", "white")
        return image.tobytes()

    letters = "ЖїΩάễ竜龙ゆカ용"
    assert len({drawn(letter) for letter in letters} - {drawn("")}) == len(letters)
    assert drawn("🐉") == drawn("र") == drawn("")


def test_a_crowd_is_cut_to_those_most_at_risk():
    result = simulate(skirmish(get_system("delta"), size=1), 2)

    def height(count):
        risks = [Risk(f"Rat {n}", "Rats", Rate(1, 2)) for n in range(count)]
        return charts.simulation_chart(replace(result, risks=risks)).height

    assert height(charts.MOST_ROWS - 1) < height(charts.MOST_ROWS) == height(100)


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
    bars = charts.damage_bars(result)
    assert len(bars.spares) <= charts.MOST_BARS + 1
    assert sum(bars.spares) == pytest.approx(1 - result.odds.drop)
    assert sum(bars.drops) == pytest.approx(result.odds.drop)
    image = charts.odds_chart(result)
    light, dark = area(image, charts.LIGHT), area(image, charts.DARK)
    assert dark / (light + dark) == pytest.approx(result.odds.drop, abs=0.17)  # Outlines are dark.
    assert image.width == charts.WIDTH


@pytest.mark.parametrize(
    ("weapon", "caption", "span"),
    [("9x4", "Damage", 4), ("1x15+scaling", "Damage, rounded up to a multiple of 2", 2)],
)
def test_bars_stand_where_the_axis_says(weapon, caption, span):
    bars = charts.damage_bars(forecast(*staged("delta", f"weapon={weapon}")))
    assert (bars.caption, bars.span) == (caption, span)
