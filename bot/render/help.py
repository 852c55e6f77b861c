"""What /help says. A system's topic is made from the system itself."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

import discord

from bot.render import text
from bot.render.post import Post, button, paged
from rules.analysis.tables import wearing
from rules.engine.system import System
from rules.model.sheets import Typed, help_for
from rules.text.errors import listed
from rules.text.stats import WEAPON, Stats

_MOST_LISTED = 100
"""Of one kind of gear, or of ready-made combatants. A rulebook may have thousands."""
_TOPICS = {
    "start": (
        "Fracas referees play-by-post combat",
        """\
**To play:** `/join` the fight in this channel, with your own sheet or a ready-made character. \
You are pinged on your turn: press a button, or use `/attack`.

**To run a fight:** `/fight start`, then `/gm add` some enemies, then `/gm begin`.

`/status` shows where things stand, and `/fight list` which fights are waiting on you. \
`/privacy about` says what the bot stores.""",
    ),
    "playing": (
        "Playing",
        """\
`/sheet create` makes a character, and `/join` copies it into the fight.
`/attack` rolls both sides and ends your turn. `say` adds your words, or press **Narrate** on \
the card once you know the result.
`/say` posts as your character, with the picture from `/portrait`.
On a post of yours, **Apps → Use as my turn** ties your action to it.
`/act` defends, flees or yields, `/use` spends an item, and `/do` is anything else. `/move` and \
`/pass` are turns too, and `/check` is not.
`queue:True` on any of them, before your turn, has it rolled when the turn comes.
`/orders` sets what your character does without being asked.
`/away until:friday` lets your orders play for you.
`/recap` catches you up, and `/prefs` can send your turns by direct message.
`/duel` challenges someone to a fight with no GM, and `/ladder` ranks the results.
`/map` shows the battle map, if there is one, and where you can go.
`/odds` gives your exact chances. `/roll` rolls any dice.
`/fight log` and `/fight export` tell the story so far.""",
    ),
    "gm": (
        "Running a fight",
        """\
`/gm add` brings in NPCs: ready-made, from your `/library`, or by their stats. Players see no \
hidden NPC's sheet or exact HP.
`/gm map size:8x10` lays out a battle map, with walls, cover and a background if you like.
`/gm simulate` shows whether the fight is fair. `/gm begin` rolls initiative.
`/gm npcs` plays the NPCs who are up. You can also `/attack` as anyone.
`/say` posts as the narrator, or as an NPC.
`/gm settings` sets deadlines, and can make NPCs play by themselves.
`/gm hp`, `set`, `effect` and `field` change things by hand, and `/gm undo` takes anything back.
`/gm add reserve:True` and `/gm cue` prepare an ambush or a boss's second phase.
`/gm pause`, `next` and `share` keep it going when people are gone.
`/library encounter` saves a fight's NPCs, for `/fight start encounter:`.
`/rulebook import` adds a game of your own, from one file.
`/gm end` ends it, `/gm reopen` takes that back, and `/fight reveal` lets \
everyone check the dice.""",
    ),
    "campaigns": (
        "Campaigns",
        """\
`/campaign start` keeps a party in this channel and its threads. Players `/campaign join` once, \
and the GM's `/fight start` then seats them. Wounds, items and counters carry over.
`/campaign award`, `rest` and `check` are the GM's. **Take back** reverses one.
`/campaign advance` spends XP, and `/campaign give` hands over an item.
`/check`, `/use`, `/do`, `/say` and `/roll` work between fights.
`/campaign show` and `sheet` have the party, and `/campaign export` the whole story.""",
    ),
    "stats": (
        "Typing stats",
        """\
Stats, options and circumstances are all `key=value`:
`hp=30 attack=6 weapon=5x7 armor=medium`
Case, commas and `:` for `=` make no difference. Whatever is left out has a default, and \
`key=default` goes back to it.
Several weapons: `weapon=shotgun, vibroblade`
One with its own name: `weapon.Old Betsy=5x7+ion`
Skills and things: `skill.Stealth=4 item.Medkit=2 heal 2d6 counter.Luck=3`
A picture for your cards: `portrait=` and a link, or `/portrait` to upload one.
Each system's topic lists its stats and gear.""",
    ),
    "dice": (
        "Free dice",
        """\
`/roll` takes what you would type for Avrae or Dice Maiden:
`2d6+3` · `d%` · `4dF` · `d20 adv`
`4d6kh3` keeps the highest three, `2d6ro1` rerolls a 1 once, and `3d6!` explodes.
`6x 4d6kh3` repeats, and `d20+5 # stealth` adds a comment.
The card says how your roll was read. `to` keeps it to yourself or the GM.
`/rolls save` gives a roll a name, which then works wherever dice do.""",
    ),
}


def topics(systems: Iterable[str]) -> list[str]:
    return list(dict.fromkeys((*_TOPICS, *systems)))


def topic(name: str, systems: Iterable[str], page: int = 0) -> Post:
    title, words = _TOPICS[name]
    post = paged(title, [words], page, "help", name)
    others = topics(systems)[1:24] if name == "start" else []
    post.buttons += [button(other, "help", other, 0) for other in others] or [_all_topics()]
    return post


def rules_of(system: System, page: int = 0) -> Post:
    post = paged(*_system(system), page, "help", system.id)
    post.buttons.append(_all_topics())
    return post


def _all_topics() -> discord.ui.Button[Any]:
    return button("All topics", "help", "start", 0)


def _system(system: System) -> tuple[str, list[str]]:
    catalog = system.catalog
    weapons, armor = (islice(gear, _MOST_LISTED) for gear in (catalog.weapons, catalog.armor))
    sections = {
        "Actions": [f"`{verb}` {text.escape(what)}" for verb, what in system.verbs.items()],
        "Stats": _keys(system.sheet_model),
        "Circumstances, for extra": _keys(system.circumstances_model),
        "Standing orders": _keys(system.orders_model),
        "Options, for the GM": _keys(system.options_model),
        "The field, for the GM": _keys(system.board_model),
        "Weapons": _gear(system, {name: {WEAPON: name} for name in weapons}),
        "Armor": _gear(system, {name: wearing(system, name) for name in armor}),
        "Ready-made": _names({**catalog.characters, **catalog.enemies}),
    }
    blocks = []
    for name, lines in sections.items():
        if lines:  # A heading stays with its first line, wherever the page ends.
            blocks += [f"\n**{name}**\n{lines[0]}", *lines[1:]]
    return system.title, [
        *map(text.escape, (*system.primer.split("\n"), *filter(None, [system.credit]))),
        *blocks,
    ]


def _keys(model: type[Typed]) -> list[str]:
    return [f"`{key}` {text.escape(help_for(field))}" for key, field in model.fields().items()]


def _gear(system: System, carrying: Mapping[str, Stats]) -> list[str]:
    """Each piece with its numbers, as a sheet that carries it shows them."""
    lines = []
    for name, stats in carrying.items():
        shown = system.describe_sheet(system.sheet_model.parse(stats), system.options_model())
        line = next(line for line in shown if f": {name}" in line)
        lines.append(text.escape(line.partition(": ")[2]))
    return lines


def _names(names: Iterable[str]) -> list[str]:
    return [text.escape(joined)] if (joined := listed(names, "and", _MOST_LISTED)) else []
