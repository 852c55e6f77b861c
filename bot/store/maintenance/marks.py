"""Counters that a restore must not turn back: ids, entry numbers, and erasures of each member.

They only rise, so what several files know is joined by taking the highest. Besides the database
and its backups there is a small file beside the database, which outlives its loss.
"""

import hashlib
import logging
import sqlite3
from collections import Counter
from contextlib import closing, suppress
from pathlib import Path

from pydantic import BaseModel, Field

from bot.store.database import BUSY_SECONDS
from bot.store.errors import StorageError
from bot.store.maintenance import snapshots

Marks = Counter[str]

ID, ENTRY, ERASED = "id:", "entry:", "erased:"
RESTORE_NOTE = "restore"
MARGINS = {ID: 100_000, ENTRY: 10_000}
"""How far a counter is moved when nothing tells how far it had got."""
_OF_A_DATABASE = (
    f"SELECT '{ID}' || name, seq FROM sqlite_sequence",
    f"SELECT '{ENTRY}' || id, last_entry FROM fights",
    f"""SELECT key, json_extract(body, '$.count') FROM notes
    WHERE key LIKE '{ERASED}%' AND json_valid(body)""",
)

logger = logging.getLogger(__name__)


class RestoreNote(BaseModel):
    """Left in a restored database, for what takes the rules to do."""

    at: int = 0
    last_entries: dict[int, int] = Field(default_factory=dict)
    """For each open fight that has yet to be told, the number that its log must go on from."""
    erasures: dict[str, int] = Field(default_factory=dict)
    """Those that have yet to be applied again."""


class ErasureNote(BaseModel):
    count: int = 0


def erasure_key(guild_id: int, user_id: int) -> str:
    """The user's id is hashed. Server 0 stands for all."""
    return f"{ERASED}{guild_id}:{hashlib.sha256(str(user_id).encode()).hexdigest()}"


def marks_file(database: Path) -> Path:
    return Path(f"{database.resolve()}.marks")


def count_erasure(database: Path, key: str, known: int) -> int:
    """Note beside the database that an erasure has begun, and return its count."""
    count = max(known, _noted(database, key)[key]) + 1
    _note(database, Counter({key: count}))
    return count


def carry_forward(incoming: Path, database: Path, backups: list[Path], now: int) -> None:
    """Move the counters of a backup's copy past all that is known of the database it replaces."""
    own, replaced = _read(incoming), _read(database)
    known = own | replaced | _noted(database, "%")
    for backup in backups:
        known |= _read(backup)
    with closing(sqlite3.connect(incoming)) as restored, restored:
        numbered = "SELECT name FROM sqlite_master WHERE sql LIKE '%AUTOINCREMENT%'"
        ids = [f"{ID}{name}" for (name,) in restored.execute(numbered)]
        ids += [key for key in known if key.startswith(ID) and key not in ids]  # Of later tables.
        open_fights = restored.execute("SELECT id FROM fights WHERE ended_at IS NULL").fetchall()
        moved = Counter({key: known[key] for key in ids + [f"{ENTRY}{n}" for (n,) in open_fights]})
        # One that is behind what is known, such as a new empty one, is not the one that was lost.
        if not replaced or any(replaced[key] < known[key] for key in ids):
            for key in moved:
                moved[key] += MARGINS[ID if key in ids else ENTRY]
        restored.execute("DELETE FROM sqlite_sequence")
        for key in ids:
            row = key.removeprefix(ID), moved[key]
            restored.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", row)
        note = RestoreNote(
            at=now,
            last_entries={id_: moved[f"{ENTRY}{id_}"] for (id_,) in open_fights},
            erasures={k: n for k, n in known.items() if k.startswith(ERASED) and n > own[k]},
        )
        restored.execute(
            "REPLACE INTO notes (key, format, body) VALUES (?, 1, ?)",
            (RESTORE_NOTE, note.model_dump_json()),
        )
    _note(database, moved)


def _read(database: Path) -> Marks:
    """Nothing, if the file is missing or any of this cannot be read."""
    with suppress(StorageError), snapshots.reading(database) as source:
        rows = [row for query in _OF_A_DATABASE for row in source.execute(query)]
        return Counter({key: value for key, value in rows if isinstance(value, int)})
    return Counter()


def _noted(database: Path, like: str) -> Marks:
    with suppress(StorageError), snapshots.reading(marks_file(database)) as source:
        query = "SELECT key, value FROM marks WHERE key LIKE ?"
        return Counter(dict(source.execute(query, (like,)).fetchall()))
    return Counter()


def _note(database: Path, marks: Marks) -> None:
    file = marks_file(database)
    try:
        if not file.exists():
            file.touch(0o600)
        with closing(sqlite3.connect(file, timeout=BUSY_SECONDS)) as target, target:
            target.execute("CREATE TABLE IF NOT EXISTS marks (key PRIMARY KEY, value)")
            target.executemany("REPLACE INTO marks VALUES (?, ?)", marks.items())
    except (OSError, sqlite3.Error) as error:  # No reason to refuse an erasure or a restore.
        logger.warning("%s cannot be written: %s. Delete it if it is damaged", file, error)
