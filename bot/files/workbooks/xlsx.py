"""Excel's xlsx workbooks, read and written with openpyxl."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator
from datetime import date, time, timedelta
from typing import Any, NamedTuple

from bot.files.cells import RETYPE, Cell, Spoiled, guarded
from bot.files.workbooks.archive import TOO_LARGE
from rules.text.errors import RuleError

DATE = Spoiled(f"A spreadsheet has made it a date or a time. {RETYPE}")

Merges = Iterable[tuple[int, int, int]]
"""Of each merged range: its first column's index, and the numbers of its first and last rows."""

_LAST_ROW = 2**20
_TEXT = "@"
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):[A-Z]{1,3}(\d+)"')


class Sheet(NamedTuple):
    title: str
    rows: Iterable[tuple[int, list[Cell]]]
    merges: Merges


def sheets(data: bytes) -> Iterator[Sheet]:
    from openpyxl import load_workbook

    # openpyxl warns of styles and extensions that it skips, which are no part of the data.
    warnings.filterwarnings("ignore", module="openpyxl")
    # Only a second reading tells an empty cell from a formula that was never worked out.
    results, formulas = (
        load_workbook(io.BytesIO(data), read_only=True, data_only=data_only, keep_links=False)
        for data_only in (True, False)
    )
    for sheet, formula_sheet in zip(results.worksheets, formulas.worksheets, strict=True):
        yield Sheet(sheet.title, _rows(sheet, formula_sheet), _merges(sheet))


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


def _rows(sheet: Any, formula_sheet: Any) -> Iterator[tuple[int, list[Cell]]]:
    # The size that a sheet declares is often wrong, and openpyxl would stop there.
    sheet.reset_dimensions()
    formula_sheet.reset_dimensions()
    for number, pair in enumerate(zip(sheet.rows, formula_sheet.rows, strict=True), 1):
        if number > _LAST_ROW:
            raise RuleError(TOO_LARGE)
        if pair[0]:
            yield number, [_cell(*cells) for cells in zip(*pair, strict=True)]


def _merges(sheet: Any) -> Merges:
    from openpyxl.utils import column_index_from_string

    # openpyxl reports merges only in the mode that builds every cell they cover, however many.
    with sheet._get_source() as source:
        found = _MERGED.findall(source.read())
    return [(column_index_from_string(c.decode()) - 1, int(a), int(b)) for c, a, b in found]


def _cell(cell: Any, formula: Any) -> Cell:
    match cell.value:
        case None if formula.data_type == "f" and cell.data_type != "str":
            return Spoiled("It is a formula with no saved result. Type the value itself.")
        case None:
            return ""
        case bool():
            return "yes" if cell.value else "no"
        case date() | time() | timedelta():
            return DATE
        case int() | float() if "?/" in cell.number_format:
            return Spoiled(f"A spreadsheet has made it a fraction. {RETYPE}")
        case int() | float() if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
            return f"{cell.value * 100:.12g}%"
        case int() | float():
            return f"{cell.value:.15g}"
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(cell.value)).strip()
