"""What keeps the running bot small. Each of these changes the whole process."""

import ctypes
import gc
import sys
from types import ModuleType

_ORM_ADAPTERS = ("sqlalchemy.ext.asyncio.session", "sqlalchemy.ext.asyncio.scoping")


class _LeftOut(ModuleType):
    def __getattr__(self, name: str) -> None:
        """Every name can be imported from it, and is None."""
        if name.startswith("__"):
            raise AttributeError(name)


def leave_out_the_orm() -> None:
    """SQLAlchemy's asyncio package imports its ORM, 6 MiB that Fracas never uses. Call it first."""
    for name in _ORM_ADAPTERS:
        sys.modules.setdefault(name, _LeftOut(name))


def spare_the_collector() -> None:
    """What is imported lives for good, and searching it made each full collection take 100 ms."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(5000)  # More objects than a command holds at once, so most meet no collection.


def give_back_large_blocks() -> None:
    """Left to tune itself, glibc keeps some 30 MiB of freed copies of a large fight's state."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mmap_threshold, trim_threshold, arena_max = -3, -1, -8
        mallopt(mmap_threshold, 300 * 2**10)  # Above the 256 KiB of each read from a socket.
        mallopt(trim_threshold, 2**20)
        mallopt(arena_max, 1)  # Or each connection's thread keeps what its largest read took.
