"""From bytes to text."""

import re

from rules.errors import RuleError

_UNICODE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_WINDOWS = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp932", "gb18030", "cp949", "cp950"]
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_CODE_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)


def decode(data: bytes) -> str:
    """The text of a file, with plain line ends, and without the fence of a chat's code block."""
    if data.startswith(_OLD_EXCEL):
        raise RuleError(
            "That is an old or password-protected Office file. Save it as plain xlsx or CSV."
        )
    text = _text(data).lstrip("\ufeff")
    if "\ufffd" in text:
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise RuleError(f"Line {line} has a letter that was lost in saving (\ufffd). Retype it.")
    return _CODE_FENCE.sub("", re.sub("\r\n?", "\n", text))


def _text(data: bytes) -> str:
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff")) or data.count(0) > len(data) // 8
    try:
        return _detected(data, _UNICODE) if wide else data.decode()
    except UnicodeDecodeError:
        return _detected(data, _WINDOWS)


def _detected(data: bytes, encodings: list[str]) -> str:
    from charset_normalizer import from_bytes

    if match := from_bytes(data, cp_isolation=encodings).best():
        return str(match)
    raise RuleError("That file is not text that can be read. Save it as xlsx, or as CSV in UTF-8.")
