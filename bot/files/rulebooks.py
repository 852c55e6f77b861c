"""A rulebook's file, read by the worker or the shell."""

from collections.abc import Mapping

from bot.files.decoding import decode
from bot.records import Record, checked
from rules.rulebook import loading
from rules.rulebook.limits import MAX_BYTES
from rules.rulebook.review import Review, review
from rules.rulebook.system import RulebookSystem
from rules.systems import SYSTEMS
from rules.text.errors import RuleError

MAX_FILE = 4 * MAX_BYTES + 4
"""Room for UTF-16 and for Windows' line ends. The limit itself is on the text."""
TOO_LARGE = f"A rulebook is at most {MAX_BYTES // 1024} KiB. Shorten it, or check the file."


def text_of(data: bytes, encoding: str = "") -> str:
    if len(data) > MAX_FILE:
        raise RuleError(TOO_LARGE)
    if data.startswith((b"PK\3\4", b"{\\rtf", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise RuleError("That is a document, not plain text. Save the rulebook as a text file.")
    return decode(data, encoding).text if data else ""


def read_new(text: str) -> RulebookSystem:
    return loading.read(text, SYSTEMS.keys())


def reviewed(data: bytes, encoding: str) -> tuple[str, Review]:
    system = read_new(text_of(data, encoding))
    return system.book.text, review(system)


def review_of(text: str) -> Review:
    return review(loading.load(text))


def misfits(text: str, records: Mapping[int, Record]) -> dict[int, str]:
    """Why each record that this rulebook could not play does not fit it."""
    system, causes = loading.load(text), {}
    for id_, record in records.items():
        try:
            checked(record, system)
        except RuleError as error:
            causes[id_] = str(error)
    return causes
