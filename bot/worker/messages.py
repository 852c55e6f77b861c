"""What passes between the bot and a worker process, which are the only ends of the pipe."""

import pickle
import struct
from dataclasses import dataclass
from io import BytesIO
from typing import Any

from rules import codec
from rules.engine.system import System
from rules.model.state import Fight
from rules.systems import SYSTEMS, get_system

LENGTH = struct.Struct("!I")
"""Comes before each message."""


@dataclass(frozen=True)
class Failed:
    traceback: str


class OutOfMemory:
    """The job reached the process's memory limit."""


class _Pickler(pickle.Pickler):
    """A system that is not built in says how it is rebuilt, with `__reduce__`."""

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Fight):  # Its models may be made at run time, and have no name.
            return codec.load_fight, (value.system, codec.dump_fight(value))
        if isinstance(value, System) and value in SYSTEMS.data.values():
            return get_system, (value.id,)
        return NotImplemented


def frame(message: object) -> bytes:
    _Pickler(body := BytesIO()).dump(message)
    return LENGTH.pack(body.tell()) + body.getbuffer()
