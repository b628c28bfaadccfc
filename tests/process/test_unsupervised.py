"""Clustering and similar rows, through the command line."""

import json

import pandas as pd
import pytest

from lodmine.cli import main
from lodmine.examples import EXAMPLES
from lodmine.process.description import Process
from lodmine.process.file import process_text
from tests import villages


def process_file(folder, **changes):
    path = villages.write(folder) / "p.toml"
    path.write_text(process_text(Process.of(villages.described(folder, **changes))), encoding="utf-8")
    return str(path)


def test_esbms_five_classes_are_found(data, tmp_path):
    (tmp_path / "p.toml").write_text(
        f'[table]\npath = "{data}/esbm/table.csv"\ntarget = "class"\ntask = "clustering"\n'
        f'[[graph]]\nfiles = ["{data}/esbm/graph.nt.gz"]\n[[link]]\ncolumn = "iri"\nmethod = "iri"\n'
    )
    assert main(["run", str(tmp_path / "p.toml"), "--out", str(tmp_path)]) == 0
    recommended = json.loads((tmp_path / "summary.json").read_text())["recommended"]
    assert recommended["metric"] == "ari"
    assert recommended["estimate"] >= 0.8
    assert pd.read_csv(tmp_path / "clusters.csv")["cluster"].nunique() == 5


def test_clusters_are_described_and_new_rows_join_the_nearest(tmp_path, capsys):
    table, evaluate = {"path": "table.csv", "task": "clustering"}, {"learners": [{"name": "kmeans", "k": 2}]}
    path = process_file(tmp_path, table=table, features=[{"set": "types"}], evaluate=evaluate)
    assert main(["run", path, "--out", str(tmp_path)]) == 0
    assert "(100%, elsewhere 0%)" in capsys.readouterr().out
    assert main(["predict", path, str(tmp_path / "new.csv"), "--out", str(tmp_path / "new-out.csv")]) == 0
    old, new = (
        pd.read_csv(tmp_path / "clusters.csv")["cluster"],
        pd.read_csv(tmp_path / "new-out.csv")["prediction"],
    )
    assert old[0] != old[1]
    assert new[:10].tolist() == old[:10].tolist()


def test_similar_rows_come_with_the_facts_that_they_share(tmp_path):
    out = tmp_path / "similar.csv"
    assert (
        main(
            [
                "similar",
                str(EXAMPLES["countries"].path),
                "--like",
                "norway",
                "--like",
                "Denmark",
                "--top",
                "3",
                "--out",
                str(out),
            ]
        )
        == 0
    )
    found = pd.read_csv(out).query("features == 'values'")
    assert found.groupby("strategy").size().to_dict() == {"binary": 3, "relative": 3, "tfidf": 3}
    sweden = found.query("name == 'Sweden' and strategy == 'tfidf'")
    assert "neighbour → " in sweden["shared"].item()
    assert not {"Norway", "Denmark"} & set(found["name"])


def test_similar_films_are_of_one_series(data, tmp_path):
    (tmp_path / "p.toml").write_text(
        f'[table]\npath = "{data}/films/years.csv"\n[[graph]]\nfiles = ["{data}/films/graph.nt.gz"]\n'
        '[[link]]\ncolumn = "iri"\nmethod = "iri"\n[similar]\nlike = ["Die Hard 2"]\ntop = 1\n'
    )
    assert main(["similar", str(tmp_path / "p.toml"), "--out", str(tmp_path / "s.csv")]) == 0
    assert set(pd.read_csv(tmp_path / "s.csv")["name"]) <= {"Die Hard", "Die Hard with a Vengeance"}


@pytest.mark.parametrize(
    ("like", "message"), [([], "at least one row"), (["--like", "Ashfort"], 'Did you mean "Ashford"')]
)
def test_an_unknown_liked_row_is_named(tmp_path, capsys, like, message):
    assert main(["similar", process_file(tmp_path), *like, "--out", str(tmp_path / "s.csv")]) == 2
    assert message in capsys.readouterr().err
