"""Excel's xlsx workbooks. openpyxl is slow to import, so it is imported on use."""

import io
import re
import warnings
from collections.abc import Iterator
from datetime import date, time, timedelta
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from bot.files.cells import RETYPE, Cell, Grid, Spoiled, guarded
from bot.files.limits import (
    MAX_BYTES,
    MAX_ELEMENTS,
    MAX_FILLED_ROWS,
    MAX_ROWS,
    MAX_STYLE_ELEMENTS,
    MAX_UNPACKED_BYTES,
    TOO_MANY_ROWS,
)
from rules.text.errors import RuleError

SIGNATURE = b"PK\x03\x04"

_MAX_CONTENT = 2 * MAX_BYTES
"""Cells and characters together. A tiny file can repeat a long text or skip to a far cell."""
_LAST_ROW = 2**20
_MAX_SHEETS = 20
_SHEET = re.compile(rb"<(?:\w+:)?sheet\s")
_TOO_LARGE = (
    f"That workbook is too large once unpacked. Copy up to {MAX_ROWS:,} rows into a new one."
)
_UNREADABLE = "That file is damaged, or is not an xlsx workbook. Save it again as xlsx or CSV."
_TEXT = "@"
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')


def read(data: bytes) -> list[Grid]:
    try:
        # openpyxl warns of styles and extensions that it skips, which are no part of the data.
        with warnings.catch_warnings(action="ignore"):
            return _grids(_unpacked(data))
    except RuleError:
        raise
    except Exception as error:  # A damaged workbook makes openpyxl raise almost anything.
        raise RuleError(_UNREADABLE) from error


def write(rows: list[list[str]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Fracas", "B2"
    for column, texts in enumerate(zip(*rows, strict=True), 1):
        whole = sheet.column_dimensions[get_column_letter(column)]
        whole.width, whole.number_format = min(50, 3 + max(map(len, texts))), _TEXT
        for number, text in enumerate(texts, 1):
            if text:
                cell = sheet.cell(number, column, _escaped(text))
                cell.data_type, cell.number_format = "s", _TEXT
        sheet.cell(1, column).font = Font(bold=True)
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


def _escaped(text: str) -> str:
    # A text cell needs no guard, except against being read as a guard or an error.
    text = guarded(text) if re.search("""^('|#|Err:|=")|;'""", text) else text
    # The format reads _x0041_ as A, and openpyxl drops any x005F_.
    return re.sub("_(?=x[0-9A-Fa-f]{4})|(?<=x005F)_", "_x005f_", text)


def _unpacked(data: bytes) -> io.BytesIO:
    """An uncompressed copy, so that no size that the archive claims has to be trusted."""
    copy, room = io.BytesIO(), MAX_ELEMENTS
    with ZipFile(io.BytesIO(data)) as packed, ZipFile(copy, "w") as unpacked:
        if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise RuleError(_TOO_LARGE)
        for part in packed.infolist():
            if part.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
                raise RuleError(_UNREADABLE)
            with packed.open(part) as file:
                content = file.read(part.file_size)
            if b"<!ENTITY" in content.replace(b"\0", b""):
                raise RuleError(_UNREADABLE)
            elements = content.count(b"<") - content.count(b"</")
            room -= elements
            if room < 0 or ("styles" in part.filename and elements > MAX_STYLE_ELEMENTS):
                raise RuleError(_TOO_LARGE)
            if len(_SHEET.findall(content)) > _MAX_SHEETS:
                raise RuleError(f"That workbook has over {_MAX_SHEETS} sheets. Delete some.")
            unpacked.writestr(part.filename, content)
    return copy


def _grids(file: io.BytesIO) -> list[Grid]:
    from openpyxl import load_workbook

    # Only a second reading tells an empty cell from a formula that was never worked out.
    results, formulas = (
        load_workbook(file, read_only=True, data_only=data_only, keep_links=False).worksheets
        for data_only in (True, False)
    )
    grids, content, filled = [], 0, 0
    for sheet, formula_sheet in zip(results, formulas, strict=True):
        grids.append(Grid(sheet.title, {}))
        for number, row in _rows(sheet, formula_sheet):
            content += len(row) + sum(len(cell) for cell in row if isinstance(cell, str))
            if content > _MAX_CONTENT:
                raise RuleError(_TOO_LARGE)
            if any(row):
                grids[-1].rows[number] = row
                filled += 1
            if filled > MAX_FILLED_ROWS:
                raise RuleError(TOO_MANY_ROWS)
    return grids


def _rows(sheet: Any, formula_sheet: Any) -> Iterator[tuple[int, list[Cell]]]:
    """Rows and their numbers. A cell that is merged downwards counts for each row it spans."""
    merged = _merged(sheet)
    spanning: dict[int, tuple[Cell, int]] = {}
    # The size that a sheet declares is often wrong, and openpyxl would stop there.
    sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    for number, pair in enumerate(zip(sheet.rows, formula_sheet.rows, strict=True), 1):
        if number > _LAST_ROW:
            raise RuleError(_TOO_LARGE)
        if not pair[0]:
            continue
        row = [_cell(*cells) for cells in zip(*pair, strict=True)]
        spanning = {column: span for column, span in spanning.items() if span[1] >= number}
        if any(row):
            for column, (cell, _) in spanning.items():
                row += [""] * (column + 1 - len(row))
                row[column] = cell
        for column, last in merged.get(number, {}).items():
            spanning[column] = (row[column] if column < len(row) else "", last)
        yield number, row


def _merged(sheet: Any) -> dict[int, dict[int, int]]:
    """The last row of each merged range, by its first row and its column's index."""
    from openpyxl.utils import column_index_from_string

    merged: dict[int, dict[int, int]] = {}
    # openpyxl reports merges only in the mode that builds every cell they cover, however many.
    with sheet._get_source() as source:
        for letters, first, last in _MERGED.findall(source.read()):
            column = column_index_from_string(letters.decode()) - 1
            merged.setdefault(int(first), {})[column] = int(last)
    return merged


def _cell(cell: Any, formula: Any) -> Cell:
    match cell.value:
        case None if formula.data_type == "f" and cell.data_type != "str":
            return Spoiled("It is a formula with no saved result. Type the value itself.")
        case None:
            return ""
        case bool():
            return "yes" if cell.value else "no"
        case date() | time() | timedelta():
            return Spoiled(f"A spreadsheet has made it a date or a time. {RETYPE}")
        case int() | float() if "?/" in cell.number_format:
            return Spoiled(f"A spreadsheet has made it a fraction. {RETYPE}")
        case int() | float() if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return f"{cell.value * 100:.12g}%"
        case int() | float():
            return f"{cell.value:.15g}"
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(cell.value)).strip()
