"""What passes between the bot and its worker process, which are the only ends of the pipe."""

import pickle
import struct
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from bot.records import Kind, Record
from rules import codec
from rules.model.actions import Act
from rules.model.state import Fight
from rules.systems import get_system
from rules.text.stats import Stats
from rules.view import Viewer

FiguresT = TypeVar("FiguresT")

LENGTH = struct.Struct("!I")
"""Comes before each message."""


def frame(message: object) -> bytes:
    body = pickle.dumps(message)
    return LENGTH.pack(len(body)) + body


@dataclass(frozen=True)
class PackedFight:
    system: str
    parts: codec.Parts

    @classmethod
    def of(cls, fight: Fight) -> Self:
        return cls(fight.system.id, codec.dump_fight(fight))

    def unpack(self) -> Fight:
        return codec.load_fight(get_system(self.system), self.parts)


@dataclass(frozen=True)
class OddsJob:
    fight: PackedFight
    act: Act
    viewer: Viewer
    described: Stats | None


@dataclass(frozen=True)
class SimulationJob:
    fight: PackedFight
    runs: int
    seed: int
    seconds: float


@dataclass(frozen=True)
class FileJob:
    data: bytes
    filename: str
    kind: Kind
    system: str
    gear: list[Record]


Job = OddsJob | SimulationJob | FileJob


@dataclass(frozen=True)
class Charted(Generic[FiguresT]):
    figures: FiguresT
    png: bytes


@dataclass(frozen=True)
class Refused:
    message: str


@dataclass(frozen=True)
class Failed:
    traceback: str
