"""Checkable dice: what a fight posts about them, and how an export of them is checked."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from rules.engine.dice import DerivedDice

Sides = Annotated[int, Field(ge=1, le=1_000_000)]


class AuditEntry(BaseModel):
    number: int
    cause: str
    dice: list[tuple[Sides, int]]
    """Each as (sides, face)."""
    undone: bool = False
    lines: list[str] = Field(default_factory=list)


class Audit(BaseModel):
    fracas_audit: Literal[1]
    fight: str
    secret: Annotated[str, Field(pattern="^[0-9a-fA-F]{64}$")]
    fingerprint: str
    count: Annotated[int, Field(ge=0, le=10_000_000)]
    seal: str
    entries: list[AuditEntry]


def fingerprint(secret: bytes) -> str:
    """Posted at the start, so that the secret cannot be swapped later."""
    return hashlib.sha256(secret).hexdigest()


def seal(entries: Iterable[tuple[int, str, Sequence[Sequence[int]]]]) -> str:
    """Posted at the end, so that no entry can be dropped or changed later."""
    digest = hashlib.sha256()
    for entry in entries:
        digest.update(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
    return digest.hexdigest()


def faults(audit: Audit) -> list[str]:
    """Everything in an export that does not follow from its secret."""
    secret = bytes.fromhex(audit.secret)
    found = []
    if fingerprint(secret) != audit.fingerprint.lower():
        found.append("The secret does not match the fingerprint.")
    expected = 1
    for entry in sorted(audit.entries, key=lambda one: one.number):
        if not expected <= entry.number <= audit.count:
            found.append(f"Entry #{entry.number} is repeated, or is not one of the sealed entries.")
            continue
        found += _missing(expected, entry.number - 1)
        expected = entry.number + 1
        dice = DerivedDice(secret, entry.number, entry.cause)
        for place, (sides, face) in enumerate(entry.dice, 1):
            if face != (true_face := dice.roll(sides)):
                found.append(
                    f"Entry #{entry.number} was altered: die {place}, a d{sides}, "
                    f"shows {face} but rolled {true_face}."
                )
    found += _missing(expected, audit.count)
    sealed = sorted((entry.number, entry.cause, entry.dice) for entry in audit.entries)
    if seal(sealed) != audit.seal.lower():
        found.append("The dice do not match the seal.")
    return found


def _missing(first: int, last: int) -> list[str]:
    if first > last:
        return []
    return [
        f"Entry #{first} is missing."
        if first == last
        else f"Entries #{first} to #{last} are missing."
    ]
