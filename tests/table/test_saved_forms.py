"""Any mix of the ways in which people save a table gives the table, and the scores, of the clean file."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lodmine.cli import main
from lodmine.process.description import Process
from lodmine.process.file import process_text
from lodmine.table.read import read_table
from tests import villages

FORMS = st.fixed_dictionaries(
    {
        "marks": st.sampled_from([",.", ";,", ";.", "\t.", "\t,", "|."]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "title": st.sampled_from([[], ["Our towns"], ["Towns, by size; 2024", "", "Draft"]]),
        **dict.fromkeys(["sep_line", "gaps", "margins", "padded", "header_again", "quoted"], st.booleans()),
    }
)
NAMES = st.sampled_from(
    [
        "NA",
        "None",
        "null",
        "007",
        "1e5",
        "TRUE",
        "1-2",
        "12345678901234567890",
        "Île; Nord",
        '12" disc',
        "1,5",
    ]
)


def saved(rows, marks, encoding, line_end, title, sep_line, gaps, margins, padded, header_again, quoted):
    separator, decimal = marks
    header = [f" {name} " if padded else name for name in rows[0]]
    body = [
        [f"{each:.2f}".replace(".", decimal) if type(each) is float else each for each in row]
        for row in rows[1:]
    ]
    blank = [[""] * len(header)] * gaps
    lines = [header, *body[:1], *blank, *[header] * header_again, *body[1:], *blank]
    if margins:
        lines = [["", *line[:1], "", *line[1:], ""] for line in lines]
    text = io.StringIO(newline="")
    text.write(f"sep={separator}{line_end}" * sep_line)
    quoting = csv.QUOTE_ALL if quoted else csv.QUOTE_MINIMAL
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerows([*([each] for each in title), *lines])
    return text.getvalue().encode(encoding)


@settings(max_examples=100)
@given(
    st.lists(st.tuples(NAMES, st.integers(-99_999, 99_999), st.integers(0, 9999)), min_size=1, max_size=5),
    FORMS,
)
def test_any_mix_gives_the_same_table(tmp_path_factory, cells, form):
    rows = [["Växby", 1.5, 1], *([name, cents / 100, count] for name, cents, count in cells)]
    path = tmp_path_factory.getbasetemp() / "MIXED.CSV"
    path.write_bytes(saved([["town", "size", "people"], *rows], **form))
    pd.testing.assert_frame_equal(
        read_table(path).frame, pd.DataFrame(rows, columns=["town", "size", "people"])
    )


def run(folder, **table):
    spec = {"path": "table.csv", "target": "trade", "columns": ["rain"]} | table
    evaluate = {"learners": ["naive_bayes"], "folds": 2}
    process = Process.of(villages.described(folder, table=spec, features={"set": "types"}, evaluate=evaluate))
    (folder / "p.toml").write_text(process_text(process))
    return main(["run", str(folder / "p.toml"), "--out", str(folder / "out")])


def test_the_worst_mix_gives_the_same_scores(tmp_path):
    clean = pd.read_csv(villages.write(tmp_path) / "table.csv")
    assert run(tmp_path) == 0
    expected = (tmp_path / "out" / "results.csv").read_text()
    spellings = {1: str.upper, 2: " {} ".format}
    rows = [
        [name, spellings.get(at % 9, str)(trade), float(rain)]
        for at, (name, trade, rain) in enumerate(clean.itertuples(index=False))
    ]
    rows = [["Village", "TRADE", "Rain"], *rows, ["Total", "", 1.0]]
    (tmp_path / "MESSY.CSV").write_bytes(saved(rows, ";,", "utf-16", "\r\n", ["Villages"], *[True] * 6))
    assert run(tmp_path, path="messy.csv") == 0
    assert (tmp_path / "out" / "results.csv").read_text() == expected


@pytest.mark.parametrize("task", ["classification", "clustering"])
def test_a_handful_of_rows_is_refused(tmp_path, capsys, task):
    lines = (villages.write(tmp_path) / "table.csv").read_text().splitlines(keepends=True)
    (tmp_path / "table.csv").write_text("".join(lines[:4]))
    assert run(tmp_path, task=task) == 2
    assert "at least 5 rows" in capsys.readouterr().err


@pytest.mark.parametrize("command", [["link"], ["features", "--set", "types"], ["predict", "table.csv"]])
def test_the_commands_write_each_cell_as_it_was(tmp_path, monkeypatch, command):
    monkeypatch.chdir(villages.write(tmp_path))
    table = pd.read_csv("table.csv", dtype=str)[1:]
    odd = {"code": ["1e5", "NA", "1.10"], "port": ["TRUE", "None", "False"], "id": ["007", "1-2", "9" * 20]}
    table = table.assign(**{name: cells * 20 for name, cells in odd.items()})
    table.to_csv("table.csv", index=False)
    assert run(tmp_path) == 0
    assert main([command[0], "p.toml", *command[1:], "--out", "out.csv"]) == 0
    written = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert written[list(table)].to_numpy().tolist() == table.to_numpy().tolist()
