"""Workbooks. Their libraries are slow to import, so each is imported on use.

calamine reads xls and ods. It could read xlsx too, but gives an error such as #REF! as an empty
cell and 45% as 0.45, so that format stays with openpyxl, which writes it anyway.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from bot.files.cells import Cell, Grid
from bot.files.limits import MAX_CONTENT, MAX_FILLED_ROWS, MAX_SHEETS, TOO_MANY_ROWS
from bot.files.workbooks import xlsx
from bot.files.workbooks.archive import TOO_LARGE, TOO_MANY_SHEETS, UNREADABLE, unpacked
from bot.files.workbooks.xlsx import DATE, Merges, Sheet, write
from rules.text.errors import RuleError

__all__ = ["SIGNATURES", "read", "write"]

_ZIP, _XLS = SIGNATURES = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SECONDS = 10
_BLIND_SPOTS = (
    "In xls and ods, an error such as #REF! reads as an empty cell, as do the lower rows of a "
    "merged cell in ods. If the file has any, save it as xlsx."
)


def read(data: bytes, notes: list[str]) -> list[Grid]:
    try:
        if data.startswith(_ZIP):
            data = unpacked(data)
            if "content.xml" not in ZipFile(BytesIO(data)).namelist():
                return _grids(xlsx.sheets(data))
        notes.append(_BLIND_SPOTS)
        return _grids(_calamine_sheets(data))
    except (RuleError, MemoryError):
        raise
    except Exception as error:  # A damaged workbook makes its reader raise almost anything.
        raise RuleError(UNREADABLE) from error


def _calamine_sheets(data: bytes) -> Iterator[Sheet]:
    command = [sys.executable, "-P", str(Path(__file__).with_name("calamine_process.py"))]
    done = subprocess.run(command, input=data, capture_output=True, timeout=_SECONDS, check=False)
    if done.returncode:
        raise RuleError(UNREADABLE if done.returncode == 1 else TOO_LARGE)
    for title, rows, merges in json.loads(done.stdout):
        cells = ((number, [DATE if one is None else one for one in row]) for number, row in rows)
        yield Sheet(title, cells, merges)


def _grids(sheets: Iterable[Sheet]) -> list[Grid]:
    grids: list[Grid] = []
    content = filled = 0
    for sheet in sheets:
        grids.append(Grid(sheet.title, {}))
        if len(grids) > MAX_SHEETS:
            raise RuleError(TOO_MANY_SHEETS)
        for number, row in _merged_down(sheet.rows, sheet.merges):
            content += len(row) + sum(len(cell) for cell in row if isinstance(cell, str))
            if content > MAX_CONTENT:
                raise RuleError(TOO_LARGE)
            if any(row):
                grids[-1].rows[number] = row
                filled += 1
            if filled > MAX_FILLED_ROWS:
                raise RuleError(TOO_MANY_ROWS)
    return grids


def _merged_down(
    rows: Iterable[tuple[int, list[Cell]]], merges: Merges
) -> Iterator[tuple[int, list[Cell]]]:
    """A cell that is merged downwards counts for each row that it spans."""
    starting: dict[int, dict[int, int]] = {}
    for column, first, last in merges:
        starting.setdefault(first, {})[column] = last
    spanning: dict[int, tuple[Cell, int]] = {}
    for number, row in rows:
        spanning = {column: span for column, span in spanning.items() if span[1] >= number}
        if any(row):
            for column, (cell, _) in spanning.items():
                row.extend([""] * (column + 1 - len(row)))
                row[column] = cell
        for column, last in starting.get(number, {}).items():
            spanning[column] = (row[column] if column < len(row) else "", last)
        yield number, row
