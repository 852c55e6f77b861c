from datetime import date

import pytest

from rules.systems import get_system
from tests.bot.files.saving import patched, read, refusal, xlsx

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["name", "hp"], ["Vex", 30]]


def test_numbers_titles_and_blank_rows():
    data = xlsx([["Our party"], [], [None, "Name", "HP"], [None, "Vex", 30.0], [], [None, 47, 9]])
    assert read(data) == read("name,hp\nVex,30\n47,9")


def test_every_sheet_is_read_but_notes():
    def add_sheets(sheet):
        notes, more = sheet.parent.create_sheet("Notes"), sheet.parent.create_sheet("More")
        notes.append(["loot", "40 credits", "a key"])
        more.append(["attack", "name"])
        more.append([4, "Mara"])

    assert read(xlsx(ROWS, add_sheets)) == read("name,hp,attack\nVex,30,\nMara,,4")


def test_a_cell_merged_downwards_counts_for_each_row():
    rows = [["encounter", "name"], ["Dock", "Raider"], [None, "Enforcer"]]
    (record,) = read(xlsx(rows, lambda sheet: sheet.merge_cells("A2:A3")))
    assert [member.name for member in record.members] == ["Raider", "Enforcer"]


def test_a_formula_gives_its_saved_result():
    data = patched(xlsx([ROWS[0], ["Vex", "=5*6"]]), SHEET, b"</f>", b"</f><v>30</v>")
    assert read(data) == read(xlsx(ROWS))


def test_a_wrong_declared_size_loses_no_rows():
    assert read(patched(xlsx(ROWS), SHEET, b"A1:B2", b"A1:A1")) == read(xlsx(ROWS))


@pytest.mark.parametrize(
    ("value", "cause"),
    [
        (date(2025, 8, 2), "A spreadsheet has made it a date"),
        ("=5*6", "It is a formula with no saved result"),
        ("#DIV/0!", "It holds the spreadsheet error"),
    ],
)
def test_a_spoiled_cell_is_refused_unless_it_is_a_note(value, cause):
    message = refusal(xlsx([ROWS[0], [], ["Vex", value]]))
    assert message.startswith(f"Sheet “Sheet”, row 3, column “hp”: {cause}")
    assert read(xlsx([["name", "hp", "notes"], ["Vex", 30, value]])) == read(xlsx(ROWS))


def test_a_damaged_workbook():
    assert refusal(xlsx(ROWS)[:-200]).startswith("That file is damaged")


def test_a_bonus_whose_plus_sign_was_dropped_is_the_same_weapon():
    sheet = get_system("hack100").sheet_model
    (record,) = read(xlsx([["name", "weapon"], ["Orla", 2]]), system="hack100")
    assert sheet.parse(record.stats) == sheet.parse({"weapon": "+2"})
