import json
import subprocess
import sys

import pandas as pd
import pytest

import lodmine
from lodmine.cli import main
from lodmine.process.file import process_text
from lodmine.process.pipeline import Pipeline
from tests.process.test_pipeline import EX, Farm


@pytest.fixture
def farm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    farm = Farm(tmp_path)
    save(farm)
    return farm


def save(farm, **changes):
    (farm.folder / "p.toml").write_text(process_text(farm.process(**changes)))


def succeeds(command):
    assert main(command.split()) == 0


@pytest.mark.parametrize(
    "command",
    [
        "link p.toml --out animals.csv",
        "predict p.toml new.csv --out ./animals.csv",
        "predict p.toml new.csv --out new.csv",
    ],
)
def test_no_command_writes_over_a_table_that_it_reads(farm, command, capsys):
    farm.rows.head(3).to_csv("new.csv", index=False)
    before = {path: path.read_bytes() for path in farm.folder.glob("*.csv")}
    assert main(command.split()) == 2
    assert "a table that this command reads" in capsys.readouterr().err
    assert before == {path: path.read_bytes() for path in before}


def test_run_writes_scores_summary_and_report(farm, capsys):
    succeeds("run p.toml --out new/out")
    out, printed = farm.folder / "new/out", capsys.readouterr()
    scores, summary = pd.read_csv(out / "results.csv"), json.loads((out / "summary.json").read_text())
    assert list(scores)[:6] == ["features", "strategy", "learner", "metric", "mean", "std"]
    assert scores[scores["metric"] == "accuracy"].iloc[:, [0, 1, 2, 4]].to_numpy().tolist() == [
        ["none", "none", "baseline", 0.5],
        ["values", "binary", "naive_bayes", 0.8],
    ]
    assert scores["mean"].tolist() == pytest.approx(lodmine.run("p.toml").scores["mean"].tolist())
    recommended = summary["recommended"]
    assert [recommended[key] for key in scores.columns[:4]] == ["values", "binary", "naive_bayes", "accuracy"]
    assert recommended["estimate"] == pytest.approx(0.8, abs=0.02)
    assert summary["leaks"] == [EX + "species"]
    assert "Use Naive Bayes" in printed.out
    assert "Use Naive Bayes" in (out / "report.html").read_text()
    assert "Comparing" in printed.err
    assert "Comparing" not in printed.out


def test_run_ranks_outliers_that_have_no_verdicts(farm):
    save(farm, table={"task": "outliers", "target": None}, evaluate={"learners": ["gas", "lof"]})
    succeeds("run p.toml --out out")
    assert pd.read_csv("out/outliers.csv")["rank"].tolist() == list(range(1, 61))


def test_paths_are_relative_to_the_process_file(farm, monkeypatch):
    (farm.folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    succeeds("link ../p.toml --out links.csv")
    assert len(pd.read_csv("links.csv")) == 60


def test_link_writes_the_rows_in_order_with_their_links(farm):
    save(farm, rows=farm.rows[::-1].replace("Animal 58", "Unicorn"), link=[{"column": "name"}])
    succeeds("link p.toml --out links.csv")
    found = pd.read_csv("links.csv", keep_default_na=False)
    assert list(found) == [*farm.rows, "name_iri", "name_label", "name_score"]
    assert found["name_iri"][:3].tolist() == [EX + "a59", "", EX + "a57"]
    assert found["name_label"][0] == "Animal 59"


@pytest.mark.parametrize("suffix", ["csv", "tsv", "parquet", "arff", "xlsx"])
def test_features_writes_the_table_and_a_set_that_the_file_does_not_name(farm, suffix):
    succeeds(f"features p.toml --set rel_out --strategy relative --out f.{suffix}")
    found = lodmine.read_table(f"f.{suffix}")
    assert list(found) == [*farm.rows, "out: eats", "out: weight", "out: type", "out: label"]
    assert found["name"].tolist() == farm.rows["name"].tolist()
    assert (found["out: eats"] == 0.25).all()  # the leak is out of the total too


def test_features_takes_options_and_needs_no_target(farm):
    save(farm, table={"target": None})
    succeeds("features p.toml --set values --option predicate=:eats --option min_frequency=2 --out f.csv")
    assert list(pd.read_csv("f.csv"))[len(farm.rows.columns) :] == ["eats → bones", "eats → fish"]


def test_predict_scores_new_rows_from_further_graph_files(farm):
    farm.write_graph("new.ttl", farm.facts([61, 62]))
    farm.animals([61, 62, 63])[["iri"]].to_csv("new.csv", index=False)
    succeeds("predict p.toml new.csv --graph new.ttl --out predicted.csv")
    found = pd.read_csv("predicted.csv")
    assert found["prediction"][:2].tolist() == ["dog", "cat"]
    assert found["linked"].tolist() == [True, True, False]


def refused(command, capsys):
    assert main(command.split()) == 2
    printed = capsys.readouterr()
    assert not printed.out
    message = printed.err[printed.err.index("lodmine: ") :]
    assert len(message.splitlines()) <= 3
    return message


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[table]", "[table", "not valid TOML"),
        ("format = 1", "format = 9", "Upgrade"),
        ("target =", "targte =", 'Did you mean "target"'),
        ('"kind"', '"kidn"', 'Did you mean "kind"'),
        ('target = "kind"', "", "Choose a target"),
        ('"kind"', '"name"', "too many for classes"),
        ('"kind"', '"kind"\ntask = "regression"', "needs numbers"),
        ('"kind"', '"kind"\ncolumns = ["kind"]', "is the target"),
        ('"kind"', '"kind"\ncolumns = ["agee"]', 'Did you mean "age"'),
        ("animals.csv", "missing.csv", "Cannot read"),
        ("farm.ttl", "missing.ttl", "Cannot read"),
        ('column = "iri"', 'column = "colour"', 'No cell of "colour"'),
        ('column = "iri"', 'column = "url"', 'no column "url"'),
        ('"values"', '"valeus"', 'Did you mean "values"'),
        ('"binary"', '"bianry"', 'Did you mean "binary"'),
        ('"naive_bayes"', '"ridge"', "not for classification"),
        ("folds = 3", "folds = 61", "too few for 61 folds"),
        ("folds = 3", 'folds = "many"', '"folds"'),
        ("folds = 3", 'metric = "rmse"', "not for classification"),
        ("folds = 3", 'split = "colour"', '"train" or "test"'),
        ("folds = 3", 'order = "colour"', "a number there, or a date"),
        ("folds = 3", 'group = "part"', "leaves 2 groups"),
        ("folds = 3", "holdout = 0.001", "no test rows"),
    ],
)
def test_a_bad_process_is_refused_in_plain_words(farm, capsys, old, new, message):
    path = farm.folder / "p.toml"
    path.write_text(path.read_text().replace(old, new))
    assert message in refused("run p.toml --out out", capsys)
    assert not (farm.folder / "out").exists()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("animals.csv", b""),
        ("animals.csv", b"iri,kind\n"),
        ("animals.csv", bytes(range(256))),
        ("farm.ttl", b"<a> <b"),
        ("p.toml", bytes(range(256))),
    ],
)
def test_an_unreadable_file_is_named(farm, capsys, name, content):
    (farm.folder / name).write_bytes(content)
    assert name in refused("run p.toml --out out", capsys)


def test_a_target_with_one_class_is_refused(farm, capsys):
    save(farm, rows=farm.rows.assign(kind="cat"))
    assert "only one value" in refused("run p.toml --out out", capsys)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run missing.toml --out out", "Cannot read"),
        ("run . --out out", "Cannot read"),
        ("run missing.lodmine --out out", "missing.lodmine"),
        ("run p.toml --out animals.csv", "animals.csv"),
        ("link p.toml --out links.pdf", ".pdf"),
        ("link p.toml --out animals.csv/links.csv", "animals.csv"),
        ("features p.toml --set typse --out f.csv", 'Did you mean "types"'),
        ("features p.toml --set types --strategy idf --out f.csv", 'Did you mean "tfidf"'),
        ("features p.toml --set categories --out f.csv", "no features"),
        ("features p.toml --set wl --option depth=deep --out f.csv", "whole number"),
        ("features p.toml --set wl --option dept=2 --out f.csv", 'Did you mean "depth"'),
        ("predict p.toml missing.csv --out f.csv", "missing.csv"),
        ("predict p.toml animals.csv --graph missing.ttl --out f.csv", "Cannot read"),
    ],
)
def test_a_bad_argument_is_refused_in_plain_words(farm, capsys, command, message):
    assert message in refused(command, capsys)


@pytest.mark.parametrize(
    "command",
    ["run p.toml --out animals.csv/out", "predict p.toml animals.csv --graph missing.ttl --out f.csv"],
)
def test_a_bad_path_is_refused_before_the_grid_runs(farm, capsys, monkeypatch, command):
    monkeypatch.setattr(Pipeline, "results", lambda _: pytest.fail("the grid ran"))
    refused(command, capsys)


@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGKILL"])
def test_an_interrupted_run_resumes_where_it_stopped(farm, monkeypatch, signal_name):
    save(
        farm,
        features=[{"set": "values"}, {"set": "rel_out"}],
        evaluate={"learners": ["naive_bayes"], "folds": 3},
    )
    stopping = f"""
import os, signal, sys
from lodmine.cli import main
from lodmine.process.pipeline import Pipeline
count = Pipeline.split_blocks
def stop_at_the_second_set(pipeline, variant):
    if variant.label == "rel_out":
        os.kill(os.getpid(), signal.{signal_name})
    return count(pipeline, variant)
Pipeline.split_blocks = stop_at_the_second_set
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""
    assert subprocess.run([sys.executable, "-c", stopping, "run", "p.toml", "--out", "out"]).returncode in (
        130,
        -9,
    )
    counted, count = [], Pipeline.split_blocks
    monkeypatch.setattr(
        Pipeline, "split_blocks", lambda self, variant: counted.append(variant.label) or count(self, variant)
    )
    succeeds("run p.toml --out out")
    assert counted == ["rel_out"]
    monkeypatch.setenv("XDG_CACHE_HOME", str(farm.folder / "fresh"))
    succeeds("run p.toml --out whole")
    resumed, whole = (pd.read_csv(f"{name}/results.csv")["mean"] for name in ("out", "whole"))
    assert resumed.tolist() == whole.tolist()


def test_an_interrupt_ends_with_its_own_status(farm, capsys, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Pipeline, "results", interrupt)
    assert main(["run", "p.toml", "--out", "out"]) == 130
    assert "stopped" in capsys.readouterr().err


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_the_process_itself_ends_with_status_2_and_no_traceback(tmp_path):
    ended = python("-m", "lodmine", "run", tmp_path / "missing.toml", "--out", tmp_path)
    assert ended.returncode == 2
    assert ended.stderr.startswith("lodmine: Cannot read")
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize("command", [[], ["run"]])
def test_help_imports_no_heavy_library(command):
    ended = python("-X", "importtime", "-m", "lodmine", *command, "--help")
    imported = {line.split("|")[-1].strip().split(".")[0] for line in ended.stderr.splitlines()}
    heavy = {
        "numpy",
        "pandas",
        "scipy",
        "sklearn",
        "numba",
        "pyarrow",
        "pydantic",
        "rdflib",
        "plotly",
        "streamlit",
    }
    assert ended.stdout.startswith("usage: lodmine")
    assert "lodmine" in imported
    assert not imported & heavy
