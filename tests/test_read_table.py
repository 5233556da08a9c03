"""A file as people save it gives the clean table, or a message that says what to pass."""

import ast
import datetime
import re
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
    "a row of dashes": CLEAN.replace("mass\n", "mass\n,-,-\n"),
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
        ("a;b\nx;100\ny;200\nz;10²\n", "'10²' in row 4"),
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


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "3", "4", "5more"] * 5,
        ["1", "2", "3+"],
        [*map(str, range(113_800, 113_815)), "A/5 21171", "PC 17599", "STON/O2. 3101282", "LINE"],
    ],
)
def test_numbers_among_labels_stay_text(read, cells):
    table = read("a,b\n" + "".join(f"x,{cell}\n" for cell in cells))
    assert table["b"].tolist() == cells
    assert "'b' was read as text" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("cells", "first_advice"),
    [
        (["2", "3", "4"] * 9 + ["5more", "2"], r"If the numbers are only labels"),
        ([*map(str, range(100, 130)), "<5", "<5", "<5", "<5", "7"], "If it is a typing error"),
        (["1.5", "lost", "2.5", "lost", "3"], "If that means a missing value"),
        (["kg", "1.5", "2.5"], "If the row is not an example"),
    ],
)
def test_the_likeliest_remedy_for_text_among_numbers_comes_first(read, cells, first_advice):
    with pytest.raises(
        ValueError, match=r"in row \d+\.( It has text in \d+ rows\.)? " + first_advice
    ):
        read("a,b\n" + "".join(f"x,{cell}\n" for cell in cells))


def follow_the_advice(read, content):
    """Pass whatever argument each message names first, until the file is read."""
    arguments = {}
    for _ in range(6):
        try:
            return read(content, **arguments)
        except ValueError as error:
            name, value = re.search(r"(\w+)=(\[.*?\]|'.*?'|\w+)", str(error)).groups()
            arguments[name] = ast.literal_eval(value)
    raise AssertionError(f"The advice went round in a circle, at {arguments}.")


R_TABLE = '"kind" "length" "mass"\n"1" "Adelie" 39.1 3750\n"2" "Gentoo" NA 5000\n'
R_TABLE += '"3" "Adelie" -0.5 3250\n'


@pytest.mark.parametrize(
    "content",
    [
        R_TABLE,
        R_TABLE.replace(" ", "\t"),
        CLEAN.replace("mass\n", "mass\n,mm,g\n") + "Total,38.6,12000\nMean,19.3,4000\nSource: me\n",
        "kind,length,mass,note\nAdelie,39.1,3750,1\nGentoo,lost,5000,void\nAdelie,-0.5,3250,2\n",
        "Bird,Size,\n" + CLEAN,
    ],
)
def test_following_the_first_advice_gives_the_table(read, content):
    assert_frame_equal(follow_the_advice(read, content)[list(TABLE)], TABLE)


def test_row_names_are_kept(read):
    assert read(R_TABLE, sep=" ", row_names=True)["Unnamed: 0"].tolist() == [1, 2, 3]


@pytest.mark.parametrize(
    "texts",
    [
        ['"Hi there', "fine", 'see you"', "ok"],
        ['"Hi, there', "a, b", "c, d", "e, f"],
        ['"No" he said', 'a 5" disk', "fine", '"'],
    ],
)
def test_lone_quotation_marks_join_no_rows(read, texts):
    lines = [("label", "text"), *zip("abab", texts, strict=True)]
    table = read("".join(f"{label}\t{text}\n" for label, text in lines), "table.tsv")
    assert table["text"].tolist() == texts
    assert "lone quotation marks" in table.attrs["notes"][0]


def test_in_a_csv_lone_quotation_marks_are_not_guessed(read):
    content = 'label,text\na,"Hi there\nb,fine\na,see you"\nb,ok\n'
    with pytest.raises(ValueError, match=r"row 2 runs over 3 lines.*quotes=False"):
        read(content)
    assert read(content, quotes=False)["text"].tolist() == ['"Hi there', "fine", 'see you"', "ok"]
    assert read(content, quotes=True)["text"].tolist() == ["Hi there\nb,fine\na,see you", "ok"]


@pytest.mark.parametrize("sep", ",\t")
def test_a_real_cell_of_several_lines_is_kept_and_noted(read, sep):
    table = read(f'label{sep}text\na{sep}"Dear Sir\nthank you"\nb{sep}ok\n')
    assert table["text"].tolist() == ["Dear Sir\nthank you", "ok"]
    assert "several lines" in table.attrs["notes"][0]


@pytest.mark.parametrize("padding", ["", ",,"])
def test_spilled_cells_do_not_make_their_row_the_header(read, padding):
    lines = [f"ham,hello{padding}", f"spam,win{padding}", "ham,well, yes, no", f"spam,now{padding}"]
    table = read("\n".join(["label,text,,", *lines]))
    assert table["label"].tolist() == ["ham", "spam", "ham", "spam"]
    assert table.iloc[2].tolist() == ["ham", "well", "yes", "no"]
    assert "last name: 1 row (4)" in table.attrs["notes"][0]


def test_spilled_cells_among_numbers_are_refused(read):
    with pytest.raises(ValueError, match=r"wrong columns.*skip_rows=\[5\]"):
        read(CLEAN.replace("\n", ",\n") + "Adelie,39,1,3750\n")


@pytest.mark.parametrize(
    ("cells", "unit"), [("40岁 7岁", "岁"), ("40g 7g", "g"), ("￥40 ￥7", "¥")]
)
def test_short_units(read, cells, unit):
    table = read("a,b\n" + "".join(f"x,{cell}\n" for cell in cells.split()))
    assert table["b"].tolist() == [40, 7]
    assert repr(unit) in table.attrs["notes"][0]


def test_an_ordinal_is_not_a_number_with_a_unit(read):
    assert read("a,b\nx,1st\n")["b"].tolist() == ["1st"]


def test_a_code_that_a_float_would_round_stays_text(read):
    codes = ["9007199254740993", "9007199254740992"]
    assert read("a,b\nx,{}\ny,{}\n".format(*codes))["b"].tolist() == codes


@pytest.mark.parametrize("name", ["hours", "hours of study"])
def test_a_single_column(read, name):
    assert read(f"{name}\n1.5\n2\n")[name].tolist() == [1.5, 2]


def test_one_note_serves_many_columns(read):
    names = [f"vote {k}" for k in range(16)]
    notes = read("\n".join(map(",".join, [names, "y" * 16, "?" * 16, "n" * 16]))).attrs["notes"]
    assert len(notes) == 1 and all(repr(name) in notes[0] for name in names)


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("birds", "birds.csv"),
        ("Birds.xlsx", "birds.csv"),
        ("snails.csv", "../snails.csv"),
        ("marks.xlsx", "data/marks.xlsx"),
    ],
)
def test_a_near_miss_of_a_path_is_named(tmp_path, monkeypatch, typed, meant):
    (tmp_path / "here" / "data").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "here")
    for name in ("birds.csv", "../snails.csv", "data/marks.xlsx"):
        (tmp_path / "here" / name).write_text(CLEAN)
    with pytest.raises(FileNotFoundError, match=f"Did you mean '{meant}'.*relative path starts"):
        read_table(typed)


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
        "In 'x', 'NA' was read as a missing value.",
        "In 'y', the unit '$' was removed from the numbers.",
        "In 'k', values that differ in outer spaces were merged.",
        "In 'y', '$1,200' was read as 1200.",
    ]


def test_a_workbook_with_notes_a_title_and_a_margin(workbook):
    rows = [["Penguins"], [], *([None, *row] for row in ROWS)]
    assert_frame_equal(read_table(workbook(notes=[["Read me"]], data=rows)), TABLE)


def test_two_tables_need_a_sheet_name(workbook):
    path = workbook(old=ROWS[:2], new=ROWS)
    with pytest.raises(ValueError, match=r"\['old', 'new'\].*sheet="):
        read_table(path)
    with pytest.raises(ValueError, match=r"no such sheet\. Did you mean 'new'"):
        read_table(path, sheet="New")
    assert_frame_equal(read_table(path, sheet="new"), TABLE)


def test_stored_numbers_are_not_read_again_as_text(workbook):
    day = datetime.datetime(2024, 2, 1)
    rows = [["x", "ok", "day"], [1.125, True, day], ["2,5", False, day], ["#DIV/0!", True, day]]
    table = read_table(workbook(data=rows))
    np.testing.assert_array_equal(table["x"], [1.125, 2.5, np.nan])
    assert table.iloc[0, 1:].tolist() == ["TRUE", "2024-02-01 00:00:00"]


def test_wrong_files(read, tmp_path):
    with pytest.raises(FileNotFoundError, match="There is no file"):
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
        "In 'region', 'NA' was read as a missing value.",
        "If such a word is a real value, pass read_table categories=['region'].",
    ]
    assert list(read_table(path, categories=["region"])["region"]) == ["NA", "EU"]


@pytest.mark.parametrize(
    "text", ["month;price\n03.2024;2.500\n04.2024;1.250\n", 'picks,price\n"1,3",2.500\n2,1.250\n']
)
def test_a_date_or_a_list_does_not_settle_another_columns_decimal_mark(read, text):
    with pytest.raises(ValueError, match=r"'price' holds '2.500' .* Pass decimal="):
        read(text)


def test_a_doubtful_decimal_mark_is_noted(read):
    assert "'2.500' was read with a decimal point" in read("a\tb\n8.30\t2.500\n").attrs["notes"][0]
    assert "categories=['picks']" in read('picks,n\n"1,3",1\n2,2\n').attrs["notes"][0]


@pytest.mark.parametrize(
    "ending",
    [
        *(f"{label},9,9\n" for label in ("合 计", "平均分", "Insgesamt", "Avg", "Total (n=5)")),
        "小计,9,9\nf,1,1\n小计,9,9\n",
        ",15,150\n",
        "Everyone,15,150\n",
    ],
)
def test_a_row_of_totals_is_found_under_any_label(read, ending):
    text = "name,x,y\n" + "".join(f"{c},{k},{10 * k}\n" for k, c in enumerate("abcde", 1))
    with pytest.raises(ValueError, match=r"seems to sum up the other rows. Pass skip_rows=\[7"):
        read(text + ending)


def test_a_spilled_cell_is_found_when_the_last_column_is_empty(read):
    with pytest.raises(ValueError, match="row 3 has 4"):
        read("town,n,remark\nBonn,1,\nHalle, Saale,2,\nUlm,3,ok\nKiel,4,\n")


def test_text_with_no_header_keeps_its_first_row(read):
    with pytest.raises(ValueError, match="header_row=0"):
        read("ham\tsee you\nspam\twin now\nham\tgood night\n")


def test_a_minus_before_the_currency_sign(read):
    assert read("a,b\n-$130.53,x\n$2.5,y\n")["a"].tolist() == [-130.53, 2.5]


def test_arguments_of_the_wrong_kind(read):
    assert_frame_equal(read(CLEAN, missing=None, skip_rows=None), TABLE)
    with pytest.raises(ValueError, match="skip_rows takes row numbers"):
        read(CLEAN, skip_rows="3")
    with pytest.raises(ValueError, match="takes the name of a file"):
        read_table(TABLE)
