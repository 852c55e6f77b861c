"""Files as people save them, and a short way to read one."""

import io
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest

from bot.files import read_records
from rules.text.errors import RuleError


def read(data, kind="character", filename="file", system="delta", gear=()):
    data = data.encode() if isinstance(data, str) else data
    return read_records(data, filename, default_kind=kind, default_system=system, gear=gear)


def refusal(data, **how):
    with pytest.raises(RuleError) as caught:
        read(data, **how)
    return str(caught.value)


def xlsx(rows, edit=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    if edit:
        edit(book.active)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def patched(workbook, part, old, new):
    """The workbook with some of its XML replaced."""
    file = io.BytesIO()
    with ZipFile(io.BytesIO(workbook)) as source, ZipFile(file, "w", ZIP_DEFLATED) as copy:
        assert old in source.read(part)
        for name in source.namelist():
            content = source.read(name)
            copy.writestr(name, content.replace(old, new) if name == part else content)
    return file.getvalue()
