"""Keeps a second bot, or a restore, off a SQLite file that is in use."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from bot.store.errors import StorageError

WAIT_SECONDS = 1
"""Long enough that `in_use`, asked at the same moment, does not turn a bot away."""


class InUseError(StorageError):
    """Another process holds the database."""


def lock_file(file: Path) -> Path:
    return Path(f"{file.resolve()}.lock")


@contextmanager
def sole_use(file: Path) -> Iterator[None]:
    """The lock is SQLite's own, on an empty file: it is portable, and dies with its process."""
    lock = lock_file(file)
    try:
        # Never opened if it exists, as closing any handle drops this process's locks on it.
        if not lock.exists():
            lock.touch(0o600)
        holder = sqlite3.connect(lock, timeout=WAIT_SECONDS, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        raise StorageError(
            f"The database {file} cannot be used: {getattr(error, 'strerror', error)}. "
            f"The bot's user must be able to write in {lock.parent}."
        ) from error
    with closing(holder):
        try:
            holder.executescript("PRAGMA journal_mode=OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InUseError(f"Fracas is already running on {file}. Stop it first.") from None
            raise StorageError(f"{lock} cannot be locked: {error}. Delete that file.") from error
        yield


def in_use(file: Path) -> bool:
    try:
        if lock_file(file).exists():
            with sole_use(file):
                pass
    except InUseError:
        return True
    return False
