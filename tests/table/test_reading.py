"""Tables as people have them give the same result, or a message that names the cause."""

import csv
import gzip
import io
from contextlib import suppress
from datetime import date
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import example, given
from hypothesis import strategies as st

from lodmine.errors import InputError
from lodmine.table.dates import dates_of
from lodmine.table.read import read_table, sheet_names
from lodmine.table.text import decode
from lodmine.table.write import WRITERS, table_bytes

ROWS = [["town", "size", "people"], ["Växby", 1.5, 1200], ["Île, Nord", -2.25, 30], ["NA", 3.0, 7]]
TOWNS = pd.DataFrame(ROWS[1:], columns=ROWS[0])
COMMAS = 'town,size,people\nVäxby,1.5,1200\n"Île, Nord",-2.25,30\nNA,3.0,7\n'
SEMICOLONS = "town;size;people\nVäxby;1,5;1.200\nÎle, Nord;-2,25;30\nNA;3,0;7\n"
HEADER, BODY = COMMAS.split("\n", 1)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def read(content, name="t.csv", **options):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(folder / name, **options)

    return read


def workbook(hidden=(), **sheets):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 0, row)
            if name in hidden:
                sheet.hide()
    return buffer.getvalue()


SAME = {
    "commas": COMMAS,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "bars": SEMICOLONS.replace(";", "|"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "BOM": SEMICOLONS.encode("utf-8-sig"),
    "UTF-16": SEMICOLONS.encode("utf-16"),
    "Windows-1252": SEMICOLONS.encode("cp1252"),
    "CRLF": COMMAS.replace("\n", "\r\n"),
    "CR": COMMAS.replace("\n", "\r"),
    "no last line end": COMMAS.rstrip(),
    "title": "Towns of the north\n\n" + COMMAS,
    "padded title": "Towns;;\n;;\n" + SEMICOLONS,
    "empty rows": COMMAS.replace("\nNA", "\n\n,,\n  \nNA") + ",,\n\n",
    "empty columns": "".join(f",{line},\n" for line in COMMAS.splitlines()),
    "padded header": " town , size,people \n" + BODY,
    "header again": COMMAS.replace("\nNA", f"\n{HEADER}\nNA"),
    "units": f"{HEADER}\n,km2,-\n{BODY}",
    "totals": COMMAS + "Total,2.25,1237\n",
    "rounded totals": COMMAS + "Total:,2.26,1240\n",
    "totals of other rows": COMMAS + "\nTotal,80,9000\n",
    "totals, means and a source": COMMAS + "Sum,2.25,1237\nAverage,0.75,412\n\nSource: a census\n",
    "code fence": f"```csv\n{COMMAS}```\n",
    "brackets": COMMAS.replace("-2.25", "(2.25)"),
    "minus after": COMMAS.replace("-2.25", "2.25-"),
    "money": COMMAS.replace("-2.25", "-$2.25").replace("1.5", "1.5 €"),
}


@pytest.mark.parametrize("form", SAME)
def test_each_way_to_save_text_gives_the_same_table(read, form):
    pd.testing.assert_frame_equal(read(SAME[form]).frame, TOWNS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("T.CSV", COMMAS),
        ("t.csv.gz", gzip.compress(COMMAS.encode())),
        ("T.XLSX", workbook(Data=ROWS)),
        ("t.xlsx.gz", gzip.compress(workbook(Data=ROWS))),
        ("notes.xlsx", workbook(Notes=[["Read me"], ["first"]], Empty=[], Data=ROWS)),
        ("hidden.xlsx", workbook(Data=ROWS, Old=ROWS[:3], hidden=["Old"])),
        ("offset.xlsx", workbook(Data=[["Towns"], [], *([None, *row] for row in ROWS)])),
    ],
    ids=lambda each: each if str(each)[-4:].lower() in (".csv", "xlsx") else "",
)
def test_each_kind_of_file_gives_the_same_table(read, name, content):
    pd.testing.assert_frame_equal(read(content, name).frame, TOWNS)


def test_names_keep_their_text(read):
    table = read("film,agent,land,year,id\n1984,007,NA,1984,12345678901234567\nUp,8,null,2012,2\n")
    assert table.frame.iloc[0].tolist() == ["1984", "007", "NA", 1984, "12345678901234567"]
    assert table.text["year"].tolist() == ["1984", "2012"]


def test_a_company_called_total_stays(read):
    table = read("firm,land,staff\nShell,NL,90\nBP,UK,70\nTotal,FR,100\n")
    assert len(table) == 3
    assert "Row 4" in table.notes[0]


def test_a_total_without_the_words_of_other_rows_is_left_out_with_a_note(read):
    table = read("firm,land,margin\nShell,NL,9\nBP,UK,7\nTotal,,8.1\n")
    assert table.text["firm"].tolist() == ["Shell", "BP"]
    assert "from row 4 on" in table.notes[0]


@pytest.mark.parametrize("name", ["towns.xls", "towns.ods"])
def test_older_and_open_workbooks_give_the_same_table(name):
    table = read_table(Path(__file__).parent / "files" / name)
    pd.testing.assert_frame_equal(table.frame[list(TOWNS)], TOWNS)
    assert table.text[["code", "day", "port"]].to_numpy().tolist() == [
        ["007", "2020-01-31", "true"],
        ["1e5", "1999-12-01", "false"],
        ["1-2", "", "true"],
    ]


@pytest.mark.parametrize(
    ("encoding", "town"),
    [("windows-1250", "Łódź"), ("cp932", "東京"), ("macintosh", "Köln"), ("utf-16-le", "Αθήνα")],
)
def test_another_encoding_can_be_stated(read, encoding, town):
    assert read(f"town;n\n{town};1\n".encode(encoding), encoding=encoding).text["town"].tolist() == [town]


@pytest.mark.parametrize(
    ("text", "key"), [("Made on,2024\ntown,n\nUlm,1\n", '"header"'), ("town:n\nUlm:1\n", '"separator"')]
)
def test_a_column_that_was_misread_points_at_the_key_that_helps(read, text, key):
    with pytest.raises(InputError, match=key):
        read(text).column("town")


@pytest.mark.parametrize("pattern", ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d %b %Y"])
def test_dates_are_read_as_each_country_writes_them(pattern):
    days = [date(2020, 1, 31), date(1999, 2, 3)]
    found = dates_of(pd.Series([*(day.strftime(pattern) for day in days), ""]))
    assert found.dropna().dt.date.tolist() == days


@pytest.mark.parametrize("cells", [["01/02/2020", "03/04/2020"], ["31.01.2020", "soon"]])
def test_dates_are_never_guessed(cells):
    assert dates_of(pd.Series(cells)) is None


def test_marks_of_missing_count_among_numbers_and_booleans(read):
    frame = read("n,b\n1,TRUE\nn/a,?\n#DIV/0!,false\n").frame
    assert frame["n"].isna().tolist() == [False, True, True]
    assert frame["b"].tolist() == [True, pd.NA, False]


def test_repeated_and_absent_names_are_told_apart(read):
    table = read("a,a,,Size  in m,a\n1,2,3,4,5\n")
    assert table.columns == ["a", "a (2)", "column 3", "Size in m", "a (3)"]
    assert table.column(" size in M") == "Size in m"
    with pytest.raises(InputError, match='Did you mean "Size in m"'):
        table.column("sise in m")


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("city\nParis, Texas\nRome, Ohio\n", ["Paris, Texas", "Rome, Ohio"]),
        ("size\n1,5\n2,25\n", [1.5, 2.25]),
        ('item\n12" disc\n"two\nlines"\n', ['12" disc', "two\nlines"]),
    ],
)
def test_one_column_is_not_cut_up(read, text, cells):
    assert read(text).frame.iloc[:, 0].tolist() == cells


@pytest.mark.parametrize(
    ("text", "options", "number"),
    [
        ('a,n\nx,"1,234"\n', {}, 1234),
        ("a;n\nx;1,234\n", {}, 1.234),
        ("a;n\n0.5;1.234\n", {}, 1.234),
        ("a\tn\n0,5\t1.234\n", {}, 1234),
        ("a\tn\nx\t1.234\n", {}, 1.234),
        ("a\tn\nx\t1,234\n", {"decimal": "."}, 1234),
    ],
)
def test_the_decimal_mark_follows_the_evidence(read, text, options, number):
    assert read(text, **options).frame["n"].tolist() == [number]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_workbooks_own_numbers_are_never_read_anew(read, decimal):
    content = workbook(Data=[["typed", "stored", "day"], ["1,5", 1.234, date(2020, 1, 31)]])
    assert read(content, "t.xlsx", decimal=decimal).frame.iloc[0].tolist() == [1.5, 1.234, "2020-01-31"]


def test_options_settle_what_is_ambiguous(read, tmp_path):
    content = workbook(Old=ROWS[:2], New=[["made", "by", "us"], *ROWS])
    pd.testing.assert_frame_equal(read(content, "t.xlsx", sheet="New", header=2).frame, TOWNS)
    assert read("a:b\n1:2\n", separator=":").columns == ["a", "b"]
    (tmp_path / "t.xlsx").write_bytes(content)
    assert sheet_names(tmp_path / "t.xlsx") == ["Old", "New"]
    assert sheet_names(tmp_path / "absent.xlsx") == []


REFUSED = [
    ("t.tsv", "a\tn\nx\t1,234\n", {}, 'comma of "1,234".*"decimal"'),
    ("t.csv", "a;n\nx;7\ny;1.234\n", {}, 'point of "1.234".*"decimal"'),
    ("t.csv", "a,b\n1,2\nParis, Texas,3\n4,5\n", {}, "Row 3 .* more cells"),
    ("t.csv", 'a,b\n1,2\n3,"open\n5,6\n', {}, "Row 3 .* never closed"),
    ("t.csv", 'a,b\n12" disc,2\n3,"open\n5,6', {}, "Row 3 .* never closed"),
    ("t.csv", "", {}, "is empty"),
    ("t.csv", "a,b\n", {}, "no rows"),
    ("t.csv", COMMAS, {"header": 40}, "nothing in row 40"),
    ("t.csv", COMMAS, {"separator": '"'}, "cannot part cells"),
    ("t.csv", COMMAS, {"decimal": ";"}, "no decimal mark"),
    ("t.csv", workbook(Data=ROWS), {}, "not text"),
    ("t.csv", COMMAS.encode("cp1252"), {"encoding": "utf-8"}, 'not text in utf-8.*"encoding"'),
    ("t.csv.gz", COMMAS, {}, "cannot be read"),
    ("t.pdf", COMMAS, {}, "not a table"),
    ("t.xlsx", COMMAS, {}, "cannot be read"),
    ("t.xlsx", workbook(Data=[]), {}, "is empty"),
    ("t.xlsx", workbook(A=ROWS, B=ROWS), {}, 'several sheets: "A", "B"'),
    ("t.xlsx", workbook(Data=ROWS), {"sheet": "Dta"}, 'Did you mean "Data"'),
    ("t.parquet", COMMAS, {}, "cannot be read"),
    ("t.parquet", TOWNS[:0].to_parquet(), {}, "no rows"),
    ("t.arff", COMMAS, {}, "not valid ARFF"),
    ("t.arff", "@relation r\n@attribute a {x}\n@data\nx\n'5%'\n", {}, "5%.*line 5"),
]


@pytest.mark.parametrize(("name", "content", "options", "cause"), REFUSED, ids=[each[3] for each in REFUSED])
def test_a_refusal_names_the_cause(read, name, content, options, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name, **options)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv.*No such file"):
        read_table(tmp_path / "absent.csv")


def test_arff_as_weka_writes_it(read):
    text = (
        "% a comment\r\n@RELATION two words\r\n@ATTRIBUTE\t'Ivory\\'s size'\tREAL\r\n"
        "@attribute day date 'yyyy-MM-dd'\r\n@attribute 'kind' {'a b', c}\r\n"
        "@DATA\r\n1.5,2020-01-31,c\r\n{1 2021-02-01}\r\n"
    )
    table = read(text, "t.arff")
    assert table.columns == ["Ivory's size", "day", "kind"]
    assert table.text.to_numpy().tolist() == [["1.5", "2020-01-31", "c"], ["0", "2021-02-01", "a b"]]


def test_parquet_keeps_its_index_decimals_and_lists(read):
    frame = pd.DataFrame({"town": ["A"], "price": [Decimal("1.50")], "iris": [["e:a", "e:b"]]})
    table = read(frame.set_index("town").to_parquet(), "t.parquet")
    assert table.text.iloc[0].tolist() == ["A", "1.5", "e:a e:b"]
    assert table.is_numeric("price")


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
@example("a\n€5\n")
def test_unicode_is_decoded_exactly(text):
    for encoding in "utf-8", "utf-8-sig", "utf-16":
        assert decode(f"n{text}".encode(encoding), "t") == f"n{text}"


@given(st.lists(st.sampled_from(["Växby", "São", "É", "€5", "Œuvre", "ß", "x"]), min_size=1))
def test_short_western_files_are_decoded_exactly(words):
    assert decode(";".join(words).encode("cp1252"), "t") == ";".join(words)


NAMES = st.text('ab é"\n,;', max_size=6).map(lambda text: f"x{text}y")


@given(st.lists(st.tuples(NAMES, st.integers(-9999, 9999)), min_size=1, max_size=6), st.sampled_from(",;\t|"))
def test_the_separator_is_found_whatever_the_names_hold(read, rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("name", "n"), *rows])
    assert list(read(text.getvalue()).frame.itertuples(index=False, name=None)) == rows


@pytest.mark.parametrize("suffix", WRITERS)
@given(place=st.integers(0, 10**6), patch=st.binary(max_size=3), cut=st.booleans())
def test_a_damaged_file_is_read_or_refused_plainly(read, suffix, place, patch, cut):
    whole = table_bytes(TOWNS, suffix)
    place %= len(whole)
    with suppress(InputError):
        assert len(read(whole[:place] + patch + (b"" if cut else whole[place + len(patch) :]), f"t{suffix}"))
