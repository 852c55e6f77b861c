import io
import tracemalloc
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.bot.files.saving import read, refusal, xlsx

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
    found = read((HERE / "cave.xls").read_bytes())
    assert found == read("encounter,name,hp\nCave,Zoë,12\nCave,Boss,45")


def test_an_ods_workbook():
    assert read(ods(row("Name", "HP"), row("Zoë", 30))) == read("name,hp\nZoë,30")
    assert refusal(ods(row("Name", "HP"), row("Zoë", 0))).startswith("Sheet “Party”, row 2: hp")


def test_an_ods_workbook_with_a_merged_cell_a_comment_and_flags():
    found = read((HERE / "merged.ods").read_bytes())
    assert found == read("encounter,name,hidden\nDock,Raider,yes\nDock,Enforcer,no")


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_a_percentage_is_read_as_it_was_typed(ending):
    """The last two rows have 45 with a decorative % after it, and a formula that comes to ""."""
    found = read((HERE / f"percent.{ending}").read_bytes(), system="percentile")
    skills = [record.stats.get("skill.dodge", "").removesuffix("%") for record in found]
    assert skills == ["100", "45", "45", ""]


@pytest.mark.parametrize("ending", ["xls", "ods"])
def test_a_spoiled_cell_is_refused_with_its_row_and_cause(ending):
    lines = refusal((HERE / f"spoiled.{ending}").read_bytes()).splitlines()
    causes = ["#REF!", "#DIV/0!", "#N/A", "#NAME?", "a fraction", "a date", "“100%”", "error"]
    for number, (line, cause) in enumerate(zip(lines, causes, strict=True), 2):
        assert f"row {number}" in line
        assert cause in line


@pytest.mark.parametrize(
    "cell",
    [
        'office:value-type="error" office:string-value="#REF!">',
        'office:value-type="float" office:value="0"><text:p>#REF!</text:p>',
        'office:value-type="string" calcext:value-type="error"><text:p>#ССЫЛКА!</text:p>',
    ],
)
def test_each_way_of_storing_an_error_in_ods_is_refused(cell):
    spoiled = row("Zoë").replace(
        "</table:table-row>", f"<table:table-cell {cell}</table:table-cell></table:table-row>"
    )
    assert "It holds the spreadsheet error #" in refusal(ods(row("Name", "HP"), spoiled))


def test_an_xlsx_error_of_any_name_does_not_pass_for_a_comment():
    def spoil(sheet):
        sheet["A3"].data_type = "e"

    data = xlsx([["name", "hp"], ["Vex", 3], ["#GETTING_DATA", 4]], spoil)
    assert "row 3, column “name”: It holds the spreadsheet error #GETTING_DATA" in refusal(data)


@pytest.mark.parametrize(("rows", "columns"), [(50_000, 1000), (1, 10**9), (10**9, 1)])
def test_a_small_workbook_that_inflates_is_refused(rows, columns):
    data = ods(row("x" * 1000, rows=rows, columns=columns))
    assert refusal(data).startswith("That workbook is too large once unpacked")


def test_a_cell_in_the_far_corner_does_not_fill_the_sheet():
    tracemalloc.start()
    refusal((HERE / "far-corner.xls").read_bytes())
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 40 * 2**20
