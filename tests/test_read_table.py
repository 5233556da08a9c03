"""A file as people save it gives the clean table, or a message that says what to pass."""

import datetime
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from mlbook import datasets
from mlbook.datasets import cells, read_table

CLEAN = "kind,length,mass\nAdelie,39.1,3750\nGentoo,,5000\nAdelie,-0.5,3250\n"
TABLE = pd.DataFrame(
    {
        "kind": ["Adelie", "Gentoo", "Adelie"],
        "length": [39.1, np.nan, -0.5],
        "mass": [3750, 5000, 3250],
    }
)
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
ROWS = [["kind", "length", "mass"], ["Adelie", 39.1, 3750], ["Gentoo", None, 5000]]
ROWS += [["Adelie", -0.5, 3250]]


@pytest.fixture
def read(tmp_path):
    def read(content, name="table.csv", **arguments):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(tmp_path / name, **arguments)

    return read


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()  # its first sheet stays blank
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "book.XLSX")
        return tmp_path / "book.XLSX"

    return workbook


@pytest.mark.parametrize("name", ["penguins", "abalone", "weather", "addresses", "us_macro"])
def test_bundled_files_read_as_pandas_reads_them(name):
    assert_frame_equal(read_table(datasets.path(name)), getattr(datasets, name)())


SAME = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "byte-order mark and Windows line ends": "\ufeff" + GERMAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "empty rows": "\n" + CLEAN.replace("\n", "\n,,\n  \n"),
    "title": "Penguins\n\n" + CLEAN,
    "padded title with commas": "Penguins, Palmer, 2007;;\n;;\n" + GERMAN,
    "Excel's hint": "sep=;\n" + GERMAN,
    "spaces": CLEAN.replace(",", " , "),
    "spaces around quotes": CLEAN.replace("length", ' "length" '),
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "thousands points": GERMAN.replace("3750", "3.750"),
    "thousands commas": CLEAN.replace("3750", '"3,750"'),
    "thousands spaces": GERMAN.replace("3750", "3\xa0750"),
    "full-width digits and a true minus": CLEAN.replace("39.1", "３９．１").replace("-", "−"),
    "one unit": CLEAN.replace("39.1", "39.1 mm").replace("0.5", "0.5mm"),
    **{f"gap {gap}": CLEAN.replace(",,", f",{gap},") for gap in ("NA", "-", "?", "#DIV/0!")},
}


@pytest.mark.parametrize("form", SAME)
def test_other_forms_give_the_clean_table(read, form):
    assert_frame_equal(read(SAME[form]), TABLE)


@pytest.mark.parametrize(
    ("content", "message", "cure"),
    [
        (CLEAN.encode("utf-16"), "not UTF-8 text.*encoding=", {"encoding": "utf-16"}),
        (CLEAN.encode("utf-16-le"), "NUL.*encoding=", {"encoding": "utf-16-le"}),
        (CLEAN.replace(",", "~"), "sep=", {"sep": "~"}),
        (CLEAN + "Total,38.6,12000\n", r"'Total'.*skip_rows=\[5\]", {"skip_rows": [5]}),
        (CLEAN + "Source: me\n", r"row 5 has 1.*skip_rows=\[5\]", {"skip_rows": 5}),
        (CLEAN + "Adelie,39,1,3750\n", "3 cells, but row 5 has 4", {"skip_rows": [5]}),
        (CLEAN + "kind,length,mass\n", r"repeats the header.*\[5\]", {"skip_rows": [5]}),
        (CLEAN.replace("mass\n", "mass\n,mm,g\n"), "'mm' in row 2", {"skip_rows": [2]}),
        (CLEAN.replace(",,", ",lost,"), r"'length'.*'lost' in row 3", {"missing": "lost"}),
        (CLEAN.replace(",,", ",inf,"), r"missing=\['inf'\]", {"missing": ["inf"]}),
        ("Saved,2020\n" + CLEAN, "row 2 has 3.*header_row=", {"header_row": 2}),
        ("Bird,Size,\n" + CLEAN, "no name to column 3.*header_row=", {"header_row": 2}),
    ],
)
def test_the_message_names_an_argument_that_works(read, content, message, cure):
    with pytest.raises(ValueError, match=message):
        read(content)
    assert_frame_equal(read(content, **cure), TABLE)


@pytest.mark.parametrize("cell", ["1,250", "1.250"])
def test_a_number_that_can_be_read_two_ways_is_not_guessed(read, cell):
    content = f"kind;x\na;{cell}\nb;7\n"
    with pytest.raises(ValueError, match=f"'{cell}' in row 2.*decimal="):
        read(content)
    assert read(content, decimal=cell[1])["x"].tolist() == [1.25, 7]
    assert read(content, decimal="." if "," in cell else ",")["x"].tolist() == [1250, 7]


def test_a_plain_csv_needs_no_decimal_mark(read):
    assert read("kind,x\na,1.250\nb,2.375\n")["x"].tolist() == [1.25, 2.375]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows under the header"),
        ("a,b,a\n1,2,3\n", "more than one column 'a'"),
        ('a,b\n1,"x\n2,y\n', "Row 2 .* quotation mark"),
        ("a;b\nx;1.5\ny;2,5\n", "'2,5' in row 3"),
        ("a;b\nx;1\ny;2\nz;10²\n", "'10²' in row 4"),
    ],
)
def test_broken_files_are_refused(read, content, message):
    with pytest.raises(ValueError, match=message):
        read(content)


def test_a_file_without_a_header_keeps_its_first_row(read):
    content = CLEAN.partition("\n")[2]
    with pytest.raises(ValueError, match="header_row=0"):
        read(content)
    assert_frame_equal(read(content, header_row=0).set_axis(TABLE.columns, axis=1), TABLE)


def test_chinese_headers(read):
    content = "企鹅数据\n 种类 ,长度,体重\n" + CLEAN.partition("\n")[2]
    expected = TABLE.set_axis(["种类", "长度", "体重"], axis=1)
    assert_frame_equal(read(content), expected)
    with pytest.raises(ValueError, match="encoding="):
        read(content.encode("gb18030"))
    assert_frame_equal(read(content.encode("gb18030"), encoding="gb18030"), expected)


def test_text_stays_text(read):
    content = 'pain,zip,region,size\nNone,02134,NA,5" disk\n-,10001,EU,"<b>R&D</b>,\n$a_$"\n'
    assert read(content, categories="region").to_numpy().tolist() == [
        ["None", "02134", "NA", '5" disk'],
        ["-", "10001", "EU", "<b>R&D</b>,\n$a_$"],
    ]


def test_numbers_among_labels_need_asking_for(read):
    content = "a,children\nx,1\ny,2\nz,3+\n"
    with pytest.raises(ValueError, match=r"categories=\['children'\]"):
        read(content)
    assert read(content, categories=["children"])["children"].tolist() == ["1", "2", "3+"]


def test_one_leading_zero_does_not_make_codes(read):
    assert read("a,b\nx,1\ny,07\nz,12\n")["b"].tolist() == [1, 7, 12]


def test_mixed_units_stay_text_with_a_note(read):
    table = read("a,b\nx,3 kg\ny,500 g\n")
    assert table["b"].tolist() == ["3 kg", "500 g"]
    assert table.attrs["notes"] == ["'b' was read as text, though it holds '3 kg'."]


def test_a_missing_number_matches_however_it_is_spelt(read):
    assert_frame_equal(read(CLEAN.replace(",,", ",-999.0,"), missing=[-999]), TABLE)


def test_changes_are_noted(read):
    assert read(CLEAN).attrs["notes"] == []
    assert read('Title\nk,x,y\na,NA,$5\na ,1.5,"$1,200"\n').attrs["notes"] == [
        "Row 2 of the file is the header; what is above it was left out.",
        "In 'k', values that differ in outer spaces were merged.",
        "In 'x', 'NA' was read as a gap.",
        "'y' was read as numbers, without the unit '$'.",
        "In 'y', '$1,200' was read as 1200.",
    ]


def test_a_workbook_with_notes_a_title_and_a_margin(workbook):
    rows = [["Penguins"], [], *([None, *row] for row in ROWS)]
    assert_frame_equal(read_table(workbook(notes=[["Read me"]], data=rows)), TABLE)


def test_two_tables_need_a_sheet_name(workbook):
    path = workbook(old=ROWS[:2], new=ROWS)
    with pytest.raises(ValueError, match=r"\['old', 'new'\].*sheet="):
        read_table(path)
    with pytest.raises(ValueError, match="no sheet 'New'"):
        read_table(path, sheet="New")
    assert_frame_equal(read_table(path, sheet="new"), TABLE)


def test_stored_numbers_are_not_read_again_as_text(workbook):
    day = datetime.datetime(2024, 2, 1)
    rows = [["x", "ok", "day"], [1.125, True, day], ["2,5", False, day], ["#DIV/0!", True, day]]
    table = read_table(workbook(data=rows))
    np.testing.assert_array_equal(table["x"], [1.125, 2.5, np.nan])
    assert table.iloc[0, 1:].tolist() == ["TRUE", "2024-02-01 00:00:00"]


def test_wrong_files(read, tmp_path):
    with pytest.raises(FileNotFoundError, match="relative path starts from"):
        read_table(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="not really an xlsx"):
        read(CLEAN, "table.xlsx")
    with pytest.raises(ValueError, match="Save it as"):
        read(CLEAN, "table.xls")
    with pytest.raises(ValueError, match=r"Choose from .*penguins"):
        datasets.path("pengiuns")


def test_size_limits(read, tmp_path, monkeypatch):
    with pytest.raises(ValueError, match=r"5,000,002 cells; the limit is"):
        read("1,2\n" * 2_500_001)
    monkeypatch.setattr(cells, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match="2 MB of data"):
        read("1,2\n" * 500_000)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", " " * 2_000_000)
    with pytest.raises(ValueError, match="2 MB of data"):
        read_table(tmp_path / "big.xlsx")


def test_a_word_read_as_a_gap_can_be_kept_and_a_date_is_no_amount(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text("region;day\nNA;01.01.2023\nEU;02.01.2023\n")
    assert read_table(path).attrs["notes"] == [
        "In 'region', 'NA' was read as a gap.",
        "If it is a value, pass read_table categories=['region'].",
    ]
    assert list(read_table(path, categories=["region"])["region"]) == ["NA", "EU"]
