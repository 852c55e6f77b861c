"""Every example in the manual runs, and every link and command that it names exists."""

import asyncio
import doctest
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from discord import AppCommandOptionType

from bot.host.sandbox import _scene_command
from rules.rulebook.loading import load
from tests.docs.reference import PAGE, reference, shell_commands, slash_commands
from tests.rules.rulebook.books import around

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "docs" / "examples"
PAGES = [
    ROOT / "README.md",
    *(page for top in ("docs", "alembic", "tests") for page in sorted((ROOT / top).rglob("*.md"))),
]
COMMANDS = {command.qualified_name: command for command in slash_commands()}


def blocks(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL
    )


def pages(language=None):
    chosen = [page for page in PAGES if not language or blocks(page, language)]
    return pytest.mark.parametrize("page", chosen, ids=lambda page: page.name)


def parse(typed):
    """A slash command's name, and its options as text."""
    name, *parts = re.split(r" (\w+):(?!//)", typed.removeprefix("/"))
    return name, dict(zip(parts[::2], parts[1::2], strict=True))


def test_the_command_reference_is_current():
    assert PAGE.read_text("utf-8") == reference(), "run python -m tests.docs.reference"


@pages("console")
def test_shell_examples_print_what_they_show(page, tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    for block in blocks(page, "console"):
        for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
            command, _, shown = example.partition("\n")
            program, *arguments = shlex.split(command)
            assert program == "fracas"
            ran = subprocess.run(
                [sys.executable, "-m", "bot", *arguments],
                cwd=tmp_path,
                capture_output=True,
                text=True,
                check=False,
            )
            printed = "\n".join(map(str.rstrip, (ran.stdout + ran.stderr).splitlines())).strip()
            pattern = ".*".join(
                map(re.escape, re.split(r"\n?^\.\.\.$\n?", shown.strip(), flags=re.MULTILINE))
            )
            assert re.fullmatch(pattern, printed, re.DOTALL), f"{command}\n{printed}"


@pages("discord")
async def test_discord_examples_are_accepted(page, club):
    members = {"GM": club.gm, "You": club.gm, "Player": club.ana}
    readers = {AppCommandOptionType.integer: int, AppCommandOptionType.boolean: "True".__eq__}
    readers[AppCommandOptionType.user] = {"@you": club.gm}.__getitem__
    readers[AppCommandOptionType.attachment] = lambda name: (name, (EXAMPLES / name).read_bytes())
    reply = None
    for line in "".join(blocks(page, "discord")).splitlines():
        who, _, typed = line.partition(": ")
        if not typed.startswith("/"):
            await club.press(members[who], reply, typed)
            continue
        name, texts = parse(typed)
        kinds = {option.display_name: option.type for option in COMMANDS[name].parameters}
        options = {key: readers.get(kinds[key], str)(text) for key, text in texts.items()}
        reply = await club.do(members[who], name, **options)


@pages("pycon")
def test_python_examples_run(page):
    example = doctest.DocTestParser().get_doctest("".join(blocks(page, "pycon")), {}, "", None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


@pages()
def test_slash_commands_in_the_text_exist_with_those_options(page):
    roots = {name.split()[0] for name in COMMANDS} | {_scene_command(asyncio.Queue()).name}
    for typed in re.findall(
        r"`(/(?!(?:var|home|root)`)[a-z]+(?: [^`]*)?)`", page.read_text("utf-8")
    ):
        name, options = parse(typed)
        if options:
            assert options.keys() <= {one.display_name for one in COMMANDS[name].parameters}, typed
        else:
            assert name in COMMANDS or name in roots or name.split()[0] in COMMANDS, typed


@pages()
def test_shell_commands_in_the_text_exist_with_those_flags(page):
    commands = shell_commands()
    for name, rest in re.findall(
        r"(?:^|`|sudo |bot |[0-9] )(?:fracas|\./run) ([a-z]+)([^`#\n]*)",
        page.read_text("utf-8"),
        re.MULTILINE,
    ):
        if name not in ("test", "lint"):
            flags = {
                flag for one in commands[name].params for flag in one.opts + one.secondary_opts
            }
            assert set(re.findall(r"(?<= )--[a-z-]+", rest)) <= flags, name + rest


@pages()
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)(?:#([^)]*))?', page.read_text("utf-8"))
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_rulebook_guide_shows_its_example_files_and_formulas_that_work():
    guide = ROOT / "docs" / "rulebooks.md"
    files = [(EXAMPLES / name).read_text("utf-8") for name in ("brawl.toml", "swords.toml")]
    assert blocks(guide, "toml") == files
    _, table, luck, *_ = guide.read_text("utf-8").split("## Other kinds of roll")[1].split("\n\n")
    counter, flag, cost, step = re.findall(r"`(\w+ = [^`]*)`", luck)
    load(around(step, f"[counters]\n{counter}\n[circumstances]\n{flag}", cost))
    rows = table.split("\n| ")[1:]
    assert len(rows) > 5
    for row in rows:
        load(around("\n".join(re.findall(r"`(\w+ = [^`]*)`", row)), "skill = 1"))
