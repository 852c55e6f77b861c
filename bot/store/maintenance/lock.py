"""Keeps a second bot, or a restore, off a SQLite file that is in use."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from filelock import ReadWriteLock, Timeout

from bot.store.errors import StorageError

WAIT_SECONDS = 1
"""This is long enough that `in_use`, asked at the same moment, does not turn a bot away."""


class InUseError(StorageError):
    """Another process holds the database."""


def lock_file(file: Path) -> Path:
    return Path(f"{file.resolve()}.lock")


@contextmanager
def sole_use(file: Path) -> Iterator[None]:
    """Hold the lock of a database file, or raise InUseError if another process has it."""
    path = lock_file(file)
    with ExitStack() as held:
        try:
            lock = ReadWriteLock(path, WAIT_SECONDS, is_singleton=False)
            held.enter_context(closing(lock)).acquire_write()
        except Timeout:
            raise InUseError(f"Fracas is already running on {file}. Stop it first.") from None
        except OSError as error:
            raise StorageError(
                f"The database {file} cannot be used: {error.strerror}. "
                f"The bot's user must be able to write in {path.parent}."
            ) from error
        except (sqlite3.Error, ValueError) as error:
            raise StorageError(f"{path} cannot be locked: {error}. Delete that file.") from error
        yield


def in_use(file: Path) -> bool:
    try:
        if lock_file(file).exists():
            with sole_use(file):
                pass
    except InUseError:
        return True
    return False
