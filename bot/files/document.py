"""JSON: a versioned list of records."""

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Any

from bot.files.columns import IGNORED, OF_ENCOUNTER, column_key
from bot.files.entries import Entry
from bot.files.limits import MAX_COLUMNS, MAX_ROWS, TOO_MANY_ROWS
from bot.records import Record, blaming
from rules.text.errors import RuleError, quoted
from rules.text.names import visible
from rules.text.stats import canonical_key, format_stats, gather_stats

VERSION = 1
COMPLETE = "complete"
"""True of stats that are the whole sheet, so that a namesake's are not put under them."""


def looks_like_json(text: str) -> bool:
    """True also of JSON with a slip in it, but not of a table under a title like [Draft]."""
    return bool(re.match(r'\s*(?://|/\*|\{\s*["\'}/]|\{\s*\w+\s*:|\[\s*[\[\]{"])', text))


def read(text: str) -> list[Entry]:
    items = _items(_parsed(text))
    if len(items) > MAX_ROWS:
        raise RuleError(TOO_MANY_ROWS)
    return [_record(f"Record {number}", item) for number, item in enumerate(items, 1)]


def write(records: Iterable[Record]) -> bytes:
    items = [record.model_dump(mode="json", exclude_defaults=True) for record in records]
    for item in items:
        for npc in [item] if item["kind"] == "npc" else item.get("members", []):
            npc[COMPLETE] = True
    document = {"version": VERSION, "records": items}
    return f"{json.dumps(document, ensure_ascii=False, indent=2)}\n".encode()


def _parsed(text: str) -> Any:
    try:
        return json.loads(
            text,
            object_pairs_hook=_object,
            parse_int=_number,
            parse_float=_number,
            parse_constant=str,
        )
    except json.JSONDecodeError as error:
        raise RuleError(
            f"Line {error.lineno}, column {error.colno}: This is not valid JSON ({error.msg}). "
            "Correct it there; JSON allows no comments and no comma after a last item."
        ) from None
    except RecursionError:
        raise RuleError("That JSON is nested too deeply. Give a plain list of records.") from None


def _number(text: str) -> str:
    """Numbers become text, as every stat is. 30.0 is 30."""
    if len(text) > 30 or abs(float(text)) > 1e15 or re.search(r"[eE][+-]?\d{3}", text):
        raise RuleError(f"The number {quoted(text)} is out of range. Use a plain whole number.")
    return f"{Decimal(text).normalize():f}"


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(pairs) > MAX_COLUMNS:
        raise RuleError(f"A JSON object has over {MAX_COLUMNS} keys. Give a list of records.")
    values: dict[str, Any] = {}
    for typed, value in pairs:
        key = canonical_key(typed)
        if key in values:
            raise RuleError(f"{quoted(key)} is given twice in one JSON object. Keep one.")
        values[key] = value
    return {key: value for key, value in values.items() if value not in (None, "")}


def _items(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    version = str(document.pop("version", VERSION))
    if not re.fullmatch("[1-9][0-9]{0,8}", version):
        raise RuleError(f"The version must be a whole number such as {VERSION}. Correct it.")
    if int(version) > VERSION:
        raise RuleError(
            f"That file is in format {version}, from a newer Fracas; this one reads format "
            f"{VERSION}. Update Fracas, or export it as CSV."
        )
    if "records" not in document:
        return [document]
    items = _list("records", document.pop("records"))
    if stray := [key for key in document if key not in IGNORED]:
        raise RuleError(f"{quoted(stray[0])} does not belong beside “records”. Leave it out.")
    return items


def _record(place: str, item: Any) -> Entry:
    with blaming(place):
        members = _list("members", item.pop("members", [])) if isinstance(item, dict) else []
    if len(members) > MAX_ROWS:
        raise RuleError(TOO_MANY_ROWS)
    entry = _entry(place, item)
    entry.members = [_entry(f"{place}, member {n}", one) for n, one in enumerate(members, 1)]
    if members:
        entry.fixed.setdefault("kind", "encounter")
    return entry


def _entry(place: str, item: Any) -> Entry:
    with blaming(place):
        if not isinstance(item, dict):
            raise RuleError('It is not an object. Write it like {"name": "Vex", "hp": 30}.')
        complete = item.pop(COMPLETE, False)
        if not isinstance(complete, bool):
            raise RuleError(f"{quoted(COMPLETE)} must be true or false. Correct it.")
        values = ((column_key(key), value) for key, value in item.items())
        texts = [(key, _text(key, value)) for key, value in values if key not in IGNORED]
        entry = Entry.of(place, ((key, text) for key, text in texts if text))
    entry.complete |= complete or ("stats" in item and not entry.stats)
    return entry


def _text(key: str, value: Any) -> str:
    """A value as a table's cell would hold it."""
    if isinstance(value, dict) and key in ("stats", *OF_ENCOUNTER):
        return format_stats(gather_stats((k, _plain_text(k, v)) for k, v in value.items()))
    return _plain_text(key, value)


def _plain_text(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    parts = value if isinstance(value, list) else [value]
    if not all(isinstance(part, str) for part in parts):
        raise RuleError(f"{quoted(key)} must be text, a number or a list of texts. Correct it.")
    return visible(", ".join(parts)).strip()


def _list(key: str, value: Any) -> list[Any]:
    if not isinstance(value, list):
        raise RuleError(f"{quoted(key)} must be a list. Put it in [ and ].")
    return value
