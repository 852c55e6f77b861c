import io
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.bot.files.saving import read, reading, refusal

HERE = Path(__file__).parent


def ods(*rows):
    file = io.BytesIO()
    with ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        table = f'<table:table table:name="Party">{"".join(rows)}</table:table>'
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return file.getvalue()


def row(*values, rows=1, columns=1):
    cells = (
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type='
        + (f'"float" office:value="{one}">' if isinstance(one, int) else '"string">')
        + f"<text:p>{one}</text:p></table:table-cell>"
        for one in values
    )
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">{"".join(cells)}</table:table-row>'
    )


def test_an_xls_workbook_with_a_title_a_merged_cell_and_a_date_among_its_notes():
    found = reading((HERE / "cave.xls").read_bytes())
    assert found.records == read("encounter,name,hp\nCave,Zoë,12\nCave,Boss,45")
    assert "reads as an empty cell" in found.notes[0]


def test_an_ods_workbook():
    assert read(ods(row("Name", "HP"), row("Zoë", 30))) == read("name,hp\nZoë,30")
    assert refusal(ods(row("Name", "HP"), row("Zoë", 0))).startswith("Sheet “Party”, row 2: hp")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits a process's memory")
def test_a_small_workbook_that_inflates_is_refused():
    for data in (
        (HERE / "far-corner.xls").read_bytes(),
        ods(row("x" * 1000, rows=50_000, columns=1000)),
    ):
        assert len(data) < 10_000
        assert refusal(data).startswith("That workbook is too large once unpacked")
