"""Charts that read at a phone's width and without color. The bot's process never imports this."""

from collections.abc import Iterable, Sequence
from functools import cache
from io import BytesIO
from math import ceil, gcd

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import findfont, get_font
from matplotlib.ticker import MaxNLocator, MultipleLocator

from rules.analysis.odds import Forecast
from rules.analysis.simulation import Rate, Simulation
from rules.analysis.tables import Table
from rules.text.figures import fixed, percent

FONT = "DejaVu Sans"
WIDTH_INCHES = 4.2
ROW_INCHES = 0.28
MOST_BARS = 30
MOST_TICKS = 7
MOST_ROWS = 12
LABEL_LENGTH = 16
LIGHT, DARK = "#9ecae1", "#08306b"

mpl.rcParams.update(
    {
        "font.family": FONT,
        "font.size": 11,
        "text.parse_math": False,
        "text.usetex": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "figure.constrained_layout.use": True,
    }
)


def png(figure: Figure) -> bytes:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=180)
    return image.getvalue()


def odds_chart(forecast: Forecast) -> Figure:
    usable = {label: odds.mean for label, odds in forecast.weapons.items() if odds}
    compared = [_panel_height(len(usable))] if len(usable) > 1 else []
    figure, (spread, *below) = _panels([2.8, *compared])
    _draw_damage(spread, forecast)
    for axes in below:
        means = list(usable.values())
        _draw_rows(axes, "Mean damage", list(usable), list(map(float, means)), map(fixed, means))
    return figure


def simulation_chart(result: Simulation) -> Figure:
    others = (("Nobody", result.draws), ("Stalemate", result.stalemates))
    wins = sorted(result.wins.items(), key=lambda win: -win[1].count)
    endings = [*wins[:MOST_ROWS], *(other for other in others if other[1].count)]
    risks = [(risk.name, risk.down) for risk in result.risks[:MOST_ROWS]]
    figure, (top, bottom) = _panels([_panel_height(len(endings)) + 0.4, _panel_height(len(risks))])
    figure.suptitle(f"{result.heading}\nWhiskers show 95% intervals", fontsize=11)
    _draw_rates(top, _of("Wins", len(wins)), endings)
    _draw_rates(bottom, _of("Risk of going down", len(result.risks)), risks)
    return figure


def heat_map(table: Table) -> Figure:
    headings, *body = table.cells()
    size = (max(WIDTH_INCHES, 1.8 + 0.5 * len(table.columns)), 1.8 + ROW_INCHES * len(body))
    figure = Figure(figsize=size)
    figure.suptitle(table.title, fontsize=11, fontweight="bold")
    axes = figure.subplots()
    values = [list(map(float, row)) for row in table.rows.values()]
    most = max(map(max, values)) or 1
    axes.imshow(values, cmap="Blues", vmin=0, vmax=most, aspect="auto")
    corner, *columns = (heading.replace("_", " ") for heading in headings)
    axes.set_xticks(range(len(columns)), _labels(columns), rotation=45, ha="right")
    axes.set_yticks(range(len(body)), _labels(list(table.rows)))
    axes.set_ylabel(corner)
    for y, (_, *cells) in enumerate(body):
        for x, cell in enumerate(cells):
            color = "white" if values[y][x] > 0.6 * most else "black"
            axes.text(x, y, cell, ha="center", va="center", color=color, fontsize=10)
    return figure


def _panels(heights: list[float]) -> tuple[Figure, list[Axes]]:
    """Panels one above another, each with its own margins."""
    figure = Figure(figsize=(WIDTH_INCHES, sum(heights)))
    panels = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)
    return figure, [panel.subplots() for panel in panels.flat]


def _panel_height(rows: int) -> float:
    return 0.6 + ROW_INCHES * rows


def _title(axes: Axes, text: str) -> None:
    axes.figure.suptitle(text, fontsize=11, fontweight="bold")


def _of(title: str, rows: int) -> str:
    return title if rows <= MOST_ROWS else f"{title}: top {MOST_ROWS} of {rows}"


def _draw_damage(axes: Axes, forecast: Forecast) -> None:
    odds = forecast.odds
    unit = gcd(*odds.damage) or 1
    span = unit * (ceil(max(odds.damage) / unit / MOST_BARS) or 1)
    places = range(ceil(max(odds.damage) / span) + 1)
    spares, drops = [0.0] * len(places), [0.0] * len(places)
    for damage, chance in odds.damage.items():  # No damage at all keeps a bar to itself.
        (drops if damage >= forecast.hp else spares)[ceil(damage / span)] += float(chance)
    middles = [place * span for place in places]
    axes.bar(middles, spares, 0.8 * span, color=LIGHT, edgecolor=DARK, linewidth=0.6)
    if odds.drop:
        label = f"drops the target: {percent(odds.drop)}"
        axes.bar(middles, drops, 0.8 * span, spares, color=DARK, label=label)
        axes.legend(loc="upper right", frameon=False, handlelength=1, borderaxespad=0)
    axes.set_ylim(0, 1.2 * max(map(sum, zip(spares, drops, strict=True))))
    axes.set_xlabel("Damage" if span == unit else f"Damage, rounded up to a multiple of {span}")
    axes.xaxis.set_major_locator(MultipleLocator(span * ceil(len(places) / MOST_TICKS)))
    axes.set_xlim(-0.7 * span, middles[-1] + 0.7 * span)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda chance, _: f"{chance * 100:g}%")
    caveat = "\nagainst guessed HP and stats" * forecast.guessed
    _title(axes, f"Hit {percent(odds.hit)} · mean damage {fixed(odds.mean)}{caveat}")


def _draw_rates(axes: Axes, title: str, rates: Sequence[tuple[str, Rate]]) -> None:
    shares = [rate.share for _, rate in rates]
    names = [name for name, _ in rates]
    _draw_rows(axes, title, names, list(map(float, shares)), map(percent, shares))
    for row, (_, rate) in enumerate(rates):
        axes.plot(rate.interval, (row, row), color="black", marker="|", clip_on=False)
    axes.set_xlim(0, 1)


def _draw_rows(
    axes: Axes, title: str, names: list[str], lengths: list[float], values: Iterable[str]
) -> None:
    """A bar for each name, with its value written at the right."""
    rows = range(len(names))
    axes.barh(rows, lengths, 0.7, color=LIGHT, edgecolor=DARK, linewidth=0.6)
    axes.set_yticks(rows, _labels(names))
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.set_xlim(0, max(lengths) or 1)
    axes.set_xticks([])
    axes.spines["bottom"].set_visible(False)
    right = axes.secondary_yaxis("right")
    right.set_yticks(rows, list(values))
    right.tick_params(length=0)
    right.spines["right"].set_color(LIGHT)
    _title(axes, title)


def _labels(names: Sequence[str]) -> list[str]:
    """Short, and drawable. One that the font cannot spell is told apart by its row's number."""
    labels = []
    for row, name in enumerate(names, 1):
        label = " ".join("".join(c for c in name if ord(c) in _glyphs()).split())
        if any(c.isalnum() and ord(c) not in _glyphs() for c in name) or not label:
            label = f"#{row} {label}".strip()
        # The end is kept, for that is where Raider 1 differs from Raider 2.
        long = len(label) > LABEL_LENGTH
        labels.append(f"{label[: LABEL_LENGTH - 5]}…{label[-4:]}" if long else label)
    return labels


@cache
def _glyphs() -> frozenset[int]:
    return frozenset(get_font(findfont(FONT)).get_charmap())
