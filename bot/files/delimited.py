"""CSV and its relatives."""

import csv
import io
import re
from collections.abc import Iterable

from bot.files.cells import Cell, Grid, guarded
from bot.files.columns import header_score
from bot.files.limits import MAX_COLUMNS, MAX_FILLED_ROWS, MAX_TITLE_ROWS, TOO_MANY_ROWS
from rules.text.errors import RuleError

_DELIMITERS = ",;\t|"


def read(text: str) -> Grid:
    reader = csv.reader(
        io.StringIO(text), delimiter=_delimiter(text), skipinitialspace=True, strict=True
    )
    rows: dict[int, list[Cell]] = {}
    number = 0
    try:
        for number, row in enumerate(reader, 1):
            if "".join(row).strip():
                rows[number] = [cell.strip() for cell in row]
            if len(rows) > MAX_FILLED_ROWS:
                raise RuleError(TOO_MANY_ROWS)
    except csv.Error:
        raise RuleError(
            f"Row {number + 1}: A quotation mark is unmatched, or a cell is far too long. "
            'Put quotes around the whole cell, and write any inside it as "".'
        ) from None
    return Grid("", rows)


def write(rows: Iterable[list[str]], delimiter: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(map(guarded, row) for row in rows)
    # Without a byte-order mark, Excel reads UTF-8 as the local code page.
    return text.getvalue().encode("utf-8-sig")


def _delimiter(text: str) -> str:
    """The one that a `sep=` line declares, or else the one that reveals the first header."""
    if declared := re.match(r'"?sep=([^\w"\n ])', text, re.IGNORECASE):
        return declared[1]
    lines = [line for line in text.split("\n") if line.strip(" ,;\t|")][: MAX_TITLE_ROWS + 1]

    for line in lines:
        cells = line.replace('"', "")
        scores = {mark: header_score(cells.split(mark)[:MAX_COLUMNS]) for mark in _DELIMITERS}
        if max(scores.values()) > 1:
            return max(scores, key=scores.__getitem__)
    return max(_DELIMITERS, key="".join(lines).count)
