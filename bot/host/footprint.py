"""What keeps the running bot small. Each of these changes the whole process."""

import asyncio
import ctypes
import gc
import sys
from types import ModuleType

TRIM_EVERY = 5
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


async def give_back_freed_memory() -> None:
    """Until cancelled. Left to itself, glibc keeps some 30 MiB of what large commands freed."""
    libc = ctypes.CDLL(None) if sys.platform == "linux" else None
    if libc is None or not hasattr(libc, "malloc_trim"):
        return
    mmap_threshold, trim_threshold, arena_max = -3, -1, -8
    libc.mallopt(mmap_threshold, 300 * 2**10)  # Above the 256 KiB of each read from a socket.
    libc.mallopt(trim_threshold, 2**20)
    libc.mallopt(arena_max, 1)  # Or each connection's thread keeps what its largest read took.
    while True:
        await asyncio.sleep(TRIM_EVERY)
        libc.malloc_trim(0)  # The free pages between blocks that are in use.
