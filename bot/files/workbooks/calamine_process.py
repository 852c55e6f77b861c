"""Prints the xls or ods workbook on its standard input as JSON. It exits with 1 if it cannot.

calamine allocates every cell between a sheet's corners, and aborts when memory runs out. So it
runs in a small process of its own, which imports nothing of Fracas. Any other exit means that.
"""

import json
import sys
from io import BytesIO
from typing import Any

from python_calamine import CalamineWorkbook

MAX_MEMORY = 48 * 2**20
MAX_OUTPUT = 8 * 2**20
TOO_LARGE = 2


def main() -> None:
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        data = sys.stdin.buffer.read()
        book = CalamineWorkbook.from_filelike(BytesIO(data))
        is_xls = not data.startswith(b"PK")
        text = json.dumps([_sheet(book, name, with_merges=is_xls) for name in book.sheet_names])
    except MemoryError:
        sys.exit(TOO_LARGE)
    if len(text) > MAX_OUTPUT:
        sys.exit(TOO_LARGE)
    sys.stdout.write(text)


def _sheet(book: CalamineWorkbook, name: str, *, with_merges: bool) -> list[Any]:
    """Its title, its numbered rows, and each merge's column, first and last row."""
    sheet = book.get_sheet_by_name(name, load_merged_cells=with_merges)
    numbered = enumerate(sheet.to_python(skip_empty_area=False), 1)
    rows = [(n, [*map(_text, row)]) for n, row in numbered if row.count("") < len(row)]
    ranges = sheet.merged_cell_ranges if with_merges else []  # calamine has none for ods.
    return [name, rows, [(a[1], a[0] + 1, b[0] + 1) for a, b in ranges]]


def _text(value: object) -> str | None:
    """None stands for a date or a time."""
    match value:
        case bool():
            return "yes" if value else "no"
        case int() | float():
            return f"{value:.15g}"
    return value.strip() if isinstance(value, str) else None


if __name__ == "__main__":
    main()
