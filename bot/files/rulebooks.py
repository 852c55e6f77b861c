"""A rulebook's file, read by the worker or the shell."""

from bot.files.decoding import decode
from rules.rulebook import loading
from rules.rulebook.limits import MAX_BYTES
from rules.rulebook.system import RulebookSystem
from rules.systems import SYSTEMS
from rules.text.errors import RuleError

MAX_FILE = 4 * MAX_BYTES + 4
"""Room for UTF-16 and for Windows' line ends. The limit itself is on the text."""
TOO_LARGE = f"A rulebook is at most {MAX_BYTES // 1024} KiB. Shorten it, or check the file."


def text_of(data: bytes) -> str:
    if len(data) > MAX_FILE:
        raise RuleError(TOO_LARGE)
    if data.startswith((b"PK\3\4", b"{\\rtf", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise RuleError("That is a document, not plain text. Save the rulebook as a text file.")
    return decode(data).text


def read_new(text: str) -> RulebookSystem:
    return loading.read(text, SYSTEMS.keys())
