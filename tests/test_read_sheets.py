"""Spreadsheets as people make them: merged cells, formulas, hidden parts and stray cells."""

import tracemalloc
import zipfile

import openpyxl
import pytest

from mlbook.datasets import read_table

MARKS = [["班级", "语文", "数学"], ["一班", 81, 70], [None, 82, 75], [None, 83, 72]]
MARKS += [["二班", 91, 60], [None, 92, 65], [None, 93, 61]]
SCORES = [row[1:] for row in MARKS[1:]]


def sheet_of(rows, *merges):
    sheet = openpyxl.Workbook().active
    for row in rows:
        sheet.append(row)
    for area in merges:
        sheet.merge_cells(area)
    return sheet


@pytest.fixture
def read(tmp_path):
    def read(sheet, edit=None, /, **arguments):
        """`edit` changes the sheet's XML, to what other programs would have written."""
        path = tmp_path / "book.xlsx"
        sheet.parent.save(path)
        if edit:
            with zipfile.ZipFile(path) as archive:
                parts = {name: archive.read(name).decode() for name in archive.namelist()}
            with zipfile.ZipFile(path, "w") as archive:
                for name, text in parts.items():
                    archive.writestr(name, edit(text) if name.endswith("sheet1.xml") else text)
        return read_table(path, **arguments)

    return read


def test_each_row_of_a_merged_cell_has_its_value(read):
    sheet = sheet_of(MARKS, "A2:A4", "A5:A7")
    table = read(sheet)
    assert table["班级"].tolist() == ["一班"] * 3 + ["二班"] * 3
    assert table.attrs["notes"][0].startswith("Merged cells: 2.")
    assert read(sheet, skip_rows=[2])["班级"].tolist() == ["一班"] * 2 + ["二班"] * 3


def test_a_cell_merged_across_fills_named_columns_only(read):
    rows = [["a", None, "b", "c"], ["x", None, 1, 2], ["y", None, 3, None]]
    table = read(sheet_of(rows, "A1:B1", "A2:B2", "A3:B3", "C3:D3"))
    assert table.to_dict("list") == {"a": ["x", "y"], "b": [1, 3], "c": [2, 3]}


@pytest.mark.parametrize("tall", [[], ["A3:A4"]])
def test_a_merged_title_and_a_header_of_two_rows(read, tall):
    top = [["成绩表"], ["学校：一中", None, None]]
    top += [["班级" if tall else None, "成绩"], [None if tall else "班级", "语文", "数学"]]
    table = read(sheet_of(top + MARKS[1:], "A1:C1", "A2:C2", "B3:C3", "A5:A7", "A8:A10", *tall))
    assert list(table) == MARKS[0]
    assert table[["语文", "数学"]].to_numpy().tolist() == SCORES


def test_names_that_repeat_get_the_heading_above_them(read):
    rows = [
        ["name", "spring", None, "autumn"],
        [None, "min", "max", "min", "max"],
        ["x", 1, 2, 3, 4],
    ]
    table = read(sheet_of(rows, "A1:A2", "B1:C1", "D1:E1"))
    assert list(table) == ["name", "spring min", "spring max", "autumn min", "autumn max"]


def test_a_percentage_is_what_its_csv_export_says(read, tmp_path):
    sheet = sheet_of([["a", "rate", "quoted"], ["x", 0.02, 2], ["y", 0.07, 7], ["z", 0.01125, 1]])
    for row in (2, 3, 4):
        sheet[f"B{row}"].number_format, sheet[f"C{row}"].number_format = "0.000%", '0"%"'
    (tmp_path / "export.csv").write_text("a,rate\nx,2.000%\ny,7.000%\nz,1.125%\n")
    table = read(sheet)
    assert table["rate"].tolist() == read_table(tmp_path / "export.csv")["rate"].tolist()
    assert table["rate"].tolist() == [2, 7, 1.125] and table["quoted"].tolist() == [2, 7, 1]


def test_formulas(read):
    sheet = sheet_of([["a", "b", "c"], ["x", 1, 5], ["y", 2, "=B3*2"]])
    with pytest.raises(ValueError, match=r"no result for 1 formula: 'C3'.*save it again"):
        read(sheet)
    assert len(read(sheet, skip_rows=[3])) == 1

    def stored(value, kind="n"):
        def edit(xml):
            start, end = xml.index('<c r="C3"'), xml.rindex("</c>")
            return f'{xml[:start]}<c r="C3" t="{kind}"><f>B3*2</f><v>{value}</v>{xml[end:]}'

        return read(sheet, edit)

    assert stored(4)["c"].tolist() == [5, 4] and not stored(4).attrs["notes"]
    assert stored("", "str")["c"].isna().tolist() == [False, True]
    assert "Every formula" in stored(0).attrs["notes"][0]


@pytest.mark.parametrize("corner", ["XFD1048576", "Z1048576"])
def test_a_sheet_costs_what_its_filled_cells_cost(read, corner):
    sheet = sheet_of(MARKS)
    sheet[corner] = " "
    merge = f'</sheetData><mergeCells><mergeCell ref="E9:{corner}"/></mergeCells>'
    tracemalloc.start()
    table = read(sheet, lambda xml: xml.replace("</sheetData>", merge))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert table.shape == (6, 3) and peak < 20e6


def test_a_remark_beside_the_table_is_kept_and_noted(read):
    sheet = sheet_of(MARKS)
    sheet["F3"] = "check this"
    table = read(sheet)
    assert list(table) == [*MARKS[0], "Unnamed: 5"]
    assert "last name: 1 row (3)" in table.attrs["notes"][0]


def test_hidden_things(read):
    sheet = sheet_of(MARKS)
    secret = sheet.parent.create_sheet("lists", 0)
    secret.append(["a", "b"])
    secret.append([1, 2])
    secret.sheet_state, sheet.parent.active = "hidden", 1
    sheet.row_dimensions[3].hidden = sheet.column_dimensions["B"].hidden = True
    table = read(sheet)
    assert table[["语文", "数学"]].to_numpy().tolist() == SCORES
    rows, columns = table.attrs["notes"]
    assert "hides 1 row: 3" in rows and "hides the columns 'B'" in columns
    assert list(read(sheet, sheet="lists")) == ["a", "b"]


@pytest.mark.parametrize(
    "edit", [lambda xml: xml[:-40], lambda xml: xml.replace("<v>81", "<v>eighty"), lambda xml: ""]
)
def test_a_damaged_sheet(read, edit):
    with pytest.raises(ValueError, match=r"book\.xlsx is empty, damaged"):
        read(sheet_of(MARKS), edit)


def test_a_merged_name_above_words_does_not_take_the_first_row(read):
    rows = [["colour", None, "ripe"], ["red", "dark", "yes"], ["red", "pale", "no"]]
    with pytest.raises(ValueError, match="header_row=1"):
        read(sheet_of(rows, "A1:B1"))
    assert len(read(sheet_of(rows, "A1:B1"), header_row=1)) == 2


def test_a_merged_heading_above_years_is_offered_its_second_row(read):
    rows = [["town", "sales", None], [None, 2023, 2024], ["Ulm", 1, 2], ["Kiel", 3, 4]]
    with pytest.raises(ValueError, match="Pass header_row=2"):
        read(sheet_of(rows, "A1:A2", "B1:C1"))
    assert list(read(sheet_of(rows, "A1:A2", "B1:C1"), header_row=2)) == ["town", "2023", "2024"]
