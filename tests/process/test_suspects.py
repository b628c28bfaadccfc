"""Finding links whose ends do not fit each other."""

import numpy as np
import pandas as pd
import pytest

from lodmine.examples import EXAMPLES
from lodmine.process.description import Process
from lodmine.process.file import read_process
from lodmine.process.pipeline import Pipeline
from lodmine.process.suspects import names_with_kinds, suspects

ENDS = [{"column": name, "method": "iri"} for name in ("ours", "theirs")]


def linking(folder, kinds, links=ENDS, hosts="e"):
    """A pipeline for links from things of one kind to things of another. An end of no kind is unknown."""
    rows = [[f"http://e/a{at}", f"http://{hosts[at % len(hosts)]}/b{at}"] for at in range(len(kinds))]
    triples = (
        f"<{iri}> a <http://e/{kind}> ."
        for row, pair in zip(rows, kinds, strict=True)
        for iri, kind in zip(row, pair, strict=True)
        if kind
    )
    (folder / "graph.ttl").write_text("\n".join(triples))
    pd.DataFrame(rows, columns=["ours", "theirs"]).to_csv(folder / "links.csv", index=False)
    table = {"path": str(folder / "links.csv"), "task": "outliers"}
    graph = [{"files": [str(folder / "graph.ttl")]}]
    return Pipeline(
        Process.of({"table": table, "graph": graph, "link": links, "features": [{"set": "types"}]})
    )


def test_a_crossed_link_comes_before_a_right_one_between_rare_things(tmp_path, monkeypatch):
    monkeypatch.setattr("lodmine.process.suspects._LEAST_MISFIT", 0.05)  # no right link reaches even this
    kinds = [("Stadt", "Town")] * 41 + [("Fluss", "River")] * 40 + [("Komet", "Comet"), ("Stadt", "River")]
    found = suspects(linking(tmp_path, [("Stadt", None), *kinds]))
    first = found.listed.iloc[0]
    assert (first["row"], first["kind 1"], first["kind 2"]) == (84, "Stadt", "River")
    assert first["misfit"] == pytest.approx(1, abs=0.03)
    assert first["reason"] == (
        "The second end has “type: River”, and lacks “type: Town”. "
        "That is unusual for a link with such a first end."
    )
    assert len(found.listed) == 1
    assert found.dangling.to_numpy().tolist() == [[1, "http://e/b0"]]
    assert found.checked == 83
    assert np.isnan(found.auc)


def test_links_that_all_fit_give_no_suspects(tmp_path):
    assert suspects(linking(tmp_path, [("Stadt", "Town"), ("Fluss", "River")] * 30)).listed.empty


def test_links_to_two_data_sets_are_each_judged_among_their_own(tmp_path):
    kinds = [("Stadt", "Town"), ("Stadt", "Ville")] * 30 + [("Fluss", "River"), ("Fluss", "Fleuve")] * 30
    found = suspects(linking(tmp_path, [*kinds, ("Stadt", "Town"), ("Stadt", "Fleuve")], hosts="ef"))
    assert found.listed["row"].tolist() == [122]


def test_too_few_known_ends_are_counted_and_not_judged(tmp_path):
    found = suspects(linking(tmp_path, [("Stadt", "Town")] * 5 + [("Stadt", None)] * 30))
    assert (found.checked, len(found.dangling), len(found.listed)) == (5, 30, 0)


def test_rows_with_one_link_have_no_ends_to_compare(tmp_path):
    assert suspects(linking(tmp_path, [("Stadt", "Town")] * 30, ENDS[:1])) is None


def test_verdicts_judge_the_order_and_do_not_make_it():
    process = read_process(EXAMPLES["wrong-links"].path)
    judged = suspects(Pipeline(process))
    blind = suspects(Pipeline(process.changed(table=process.table.changed(target=None))))
    assert judged.auc > 0.95
    pd.testing.assert_frame_equal(judged.listed.drop(columns="verdict"), blind.listed)


def test_names_say_what_kind_of_thing_each_end_is():
    pipeline = Pipeline(read_process(EXAMPLES["wrong-links"].path))
    assert names_with_kinds(pipeline, [11]) == ["Armenia (Country or territory) ↔ Armenia (City)"]


def test_most_of_the_wrong_links_in_real_data_come_first(data):
    folder = data / "wrong-links"
    table = {"path": str(folder / "table.csv"), "task": "outliers", "target": "wrong"}
    graph = [{"files": [str(folder / "fr.nt.gz"), str(folder / "en.nt.gz")]}]
    links = [{"column": name, "method": "iri"} for name in ("source", "target")]
    found = suspects(Pipeline(Process.of({"table": table, "graph": graph, "link": links})))
    assert found.auc > 0.97
    assert (found.listed["verdict"].head(50) == "wrong").sum() >= 15  # of the 25 that are known
