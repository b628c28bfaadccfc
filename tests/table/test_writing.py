"""What lodmine writes, it and other programs read back."""

import csv
import io
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from lodmine.errors import InputError
from lodmine.table.read import read_table
from lodmine.table.write import WRITERS, Wide, table_bytes, write_table

ODD = [
    "=1+1",
    "@SUM(A1)",
    "-2+3",
    "+cmd|x",
    "'=quoted",
    "007",
    "NA",
    "?",
    "{a}",
    "50%",
    'l\'"été"',
    "a\\b",
    "a;b,c",
]
WIDE = Wide(
    pd.DataFrame({"name": ["Côte d'Ivoire", None, "?"], "n": [1.5, np.nan, 3], "class": ["b", "a", "b"]}),
    sparse.csr_array(np.array([[2, 0, 0], [0, 0.1, np.nan], [0, 0, 1e-9]])),
    ['type "Ivory\'s" {50%}', "height, m", "n"],
    np.array([False, True, False]),
)
each_format = pytest.mark.parametrize("suffix", WRITERS)


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")

    def again(table, suffix):
        write_table(table, folder / f"t{suffix}")
        return read_table(folder / f"t{suffix}")

    return again


@each_format
def test_sparse_features_and_missing_values_come_back(again, suffix):
    further = {WIDE.names[0]: [2, 0, 0], "height, m": [np.nan, 0.1, np.nan], "n (2)": [0, np.nan, 1e-9]}
    pd.testing.assert_frame_equal(again(WIDE, suffix).frame, WIDE.frame.assign(**further), check_dtype=False)


@each_format
def test_odd_cells_and_column_names_come_back(again, suffix):
    frame = pd.DataFrame(dict.fromkeys(ODD, ODD[::-1]))
    pd.testing.assert_frame_equal(again(frame, suffix).frame, frame)


@each_format
def test_one_column_comes_back(again, suffix):
    assert again(pd.DataFrame({"pair": ["a;b", "c;d"]}), suffix).frame["pair"].tolist() == ["a;b", "c;d"]


@each_format
def test_a_column_of_mixed_kinds_is_written_as_text(again, suffix):
    frame = pd.DataFrame({"value": [12, "tall", pd.Timestamp("2020-01-31"), True], "n": range(4)})
    assert again(frame, suffix).text["value"].tolist() == ["12", "tall", "2020-01-31", "true"]


TEXTS = st.text("aé東 \n\t,;|\"'\\=-+@%{}?1", min_size=1, max_size=8).map(str.strip).filter(bool)
NUMBERS = st.floats(-1e12, 1e12, allow_subnormal=False)


@each_format
@settings(max_examples=25)
@given(rows=st.lists(st.tuples(TEXTS, NUMBERS), max_size=5))
def test_any_text_and_number_comes_back(again, suffix, rows):
    frame = pd.DataFrame([("first", 0.5), *rows], columns=["text", "number"])
    pd.testing.assert_frame_equal(again(frame, suffix).frame, frame, rtol=1e-14, atol=0)


def test_no_spreadsheet_finds_a_formula():
    frame = pd.DataFrame({"=name": ODD, "n": -1})
    rows = list(csv.reader(io.StringIO(table_bytes(frame, ".csv").decode())))
    assert not [text for text, _ in rows if text[0] in "=+-@"]
    assert rows[1] == ["'=1+1", "-1"]
    sheet = zipfile.ZipFile(io.BytesIO(table_bytes(frame, ".xlsx"))).read("xl/worksheets/sheet1.xml")
    assert b"=1+1" in sheet
    assert b"<f>" not in sheet


@pytest.mark.skipif(not shutil.which("weka"), reason="needs Debian's weka")
def test_weka_reads_the_arff(tmp_path):
    write_table(WIDE, tmp_path / "ours.arff")
    command = ["java", "-cp", "/usr/share/java/weka.jar", "-Dfile.encoding=UTF-8"]
    command += ["weka.filters.unsupervised.instance.SparseToNonSparse", "-i", "ours.arff", "-o", "weka.arff"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=60)
    ours, wekas = (read_table(tmp_path / name).frame for name in ("ours.arff", "weka.arff"))
    pd.testing.assert_frame_equal(wekas, ours, atol=1e-6)


def test_a_refused_table_leaves_the_older_file(tmp_path):
    path = tmp_path / "t.xlsx"
    path.write_text("older")
    too_wide = Wide(WIDE.frame, sparse.csr_array((3, 17_000)), [f"f{at}" for at in range(17_000)])
    with pytest.raises(InputError, match="Excel holds"):
        write_table(too_wide, path)
    with pytest.raises(InputError, match="longer than Excel's"):
        write_table(pd.DataFrame({"a": ["x" * 40_000]}), path)
    with pytest.raises(InputError, match=r'Did you mean "\.xlsx"'):
        write_table(WIDE, tmp_path / "t.xlx")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["older"]


@pytest.mark.parametrize(
    ("saved", "written"),
    [
        ("id,n,ok,share\n1e5,1.10,TRUE,-5%\nNA,+3,False,$2\n", None),
        ("id;n\n007;1.200\n1-2;0,5\nNone;n/a\n", "id,n\n007,1200\n1-2,0.5\nNone,n/a\n"),
    ],
)
def test_csv_keeps_a_sources_text_but_writes_numbers_with_a_point(tmp_path, saved, written):
    (tmp_path / "t.csv").write_text(saved)
    table = read_table(tmp_path / "t.csv")
    assert table_bytes(table.frame, ".csv", table).decode() == (written or saved)
