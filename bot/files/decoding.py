"""From bytes to text."""

import codecs
import re

from rules.text.errors import RuleError

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
# What other code pages look like when read as Windows-1252: Èâàí, £ukasz, B³a¿ej, RenŽe.
_GARBLED = re.compile(
    r"\ufffd|[À-ÿ]{3}|[^\0-\x7f\xa0]{4}|[a-z][À-ÖØ-ÞŠŒŽŸ‘]"
    r"|[^\W\d][£¥¹³¼¾¿¯±‰ˆ˜‡†]|[£¥¯¼][^\W\d]"
)
_RESAVE = "Save the file as xlsx, or as CSV in UTF-8."


def decode(data: bytes) -> str:
    """The text of a file, with plain line ends, and without the fence of a chat's code block."""
    if data.startswith(_OLD_EXCEL):
        raise RuleError(
            "That is an old or password-protected Office file. Save it as plain xlsx or CSV."
        )
    encoding = _unicode_encoding(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        if encoding != "utf-8" or b"\0" in data:
            raise RuleError(f"That file is damaged, or is not text. {_RESAVE}") from None
        text = _western(data)
    return _CODE_FENCE.sub("", re.sub("\r\n?", "\n", text.lstrip("\ufeff")))


def _unicode_encoding(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if data.count(0) > len(data) // 8:
        return "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    return "utf-8"


def _western(data: bytes) -> str:
    """A few names are too little to detect a code page from: detectors read Søren as Sřren."""
    text = data.decode("cp1252", "replace")
    if garbled := _GARBLED.search(text):
        line = len(data[: garbled.start() + 1].splitlines())
        raise RuleError(
            f"Line {line}: Its letters are in an encoding that cannot be told for sure. {_RESAVE}"
        )
    return text
