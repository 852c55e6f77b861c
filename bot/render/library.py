"""Sheets and library entries: one, a list of them, and the preview of an import."""

from collections.abc import Mapping, Sequence

from discord import ButtonStyle

from bot.files import write_records
from bot.game.library.transfer import Preview
from bot.records import Record
from bot.render import text
from bot.render.post import Post, button, paged, panel
from bot.store.records import Label
from rules.systems import get_system
from rules.text.errors import listed
from rules.text.stats import format_stats


def record(
    one: Record, *, label: Label | None = None, lead: str = "", readers: Sequence[int] = ()
) -> Post:
    """With its `label`, it has an Edit button."""
    system = get_system(one.system)
    lines = [text.escape(line) for line in _describe(one)]
    if readers:
        lines.append(f"Shared with {listed(map(text.mention, readers), 'and', 25)}")
    body = text.fit(lines, 3500, "in its export")
    embed = panel(one.name, body, f"{system.title} · {one.kind}")
    editable = label and one.kind != "encounter"
    return Post(
        text.escape(lead),
        [embed.set_thumbnail(url=one.stats.get("portrait"))],
        [button("Edit", "edit", label.id, 0)] if label and editable else [],
    )


def deleted(one: Record) -> Post:
    """Comes with an export, so that a slip can be taken back."""
    words = f"Deleted {text.bold(one.name)}. To get it back, import this file."
    return Post(words, files={"deleted.json": write_records([one], "json")})


def listing(named: Mapping[str, Label], user_id: int, shelf: str, page: int) -> Post:
    lines = [
        f"{text.bold(label.name)} · {label.system}"
        + (f" {label.kind}" if shelf == "library" else "")
        + (f" · from {text.mention(label.owner_id)}" if label.owner_id != user_id else "")
        for label in named.values()
    ]
    title, empty = {
        "sheets": ("Your sheets", "None yet. Make one with /sheet create."),
        "library": ("Your library", "Empty so far. Try /library npc or /library import."),
    }[shelf]
    return paged(title, lines or [empty], page, "shelf", shelf)


def preview(pending: Preview, page: int) -> Post:
    lines = [
        f"{'♻️ Replaces' if replaces else '🆕'} {text.bold(one.name)} · {one.system} {one.kind}\n"
        + text.shorten(text.escape(_summary(one)), 300)
        for one, replaces in pending.records
    ]
    post = paged(f"Import {tally(pending)}?", lines, page, "preview", pending.draft_id)
    post.buttons.append(button("Import", "import", pending.draft_id, style=ButtonStyle.success))
    return post


def tally(pending: Preview) -> str:
    replaced = sum(replaces for _, replaces in pending.records)
    return f"{len(pending.records) - replaced} new and {replaced} replaced"


def _describe(one: Record) -> list[str]:
    system = get_system(one.system)
    if one.kind == "gear":
        return [format_stats(one.stats), f"Use it by name: {next(iter(one.stats))}={one.name}"]
    if one.kind != "encounter":
        return system.describe_sheet(system.sheet_model.parse(one.stats), system.options_model())
    settings = {
        "Turns": one.turns,
        "Options": format_stats(one.options),
        "Field": format_stats(one.field),
    }
    lines = [f"{name}: {value}" for name, value in settings.items() if value]
    return lines + [member.describe() for member in one.members]


def _summary(one: Record) -> str:
    members = ", ".join(f"{member.count} × {member.name}" for member in one.members)
    return members or format_stats(one.stats) or "default stats"
