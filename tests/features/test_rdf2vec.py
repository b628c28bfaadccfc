"""RDF2Vec: its walks, its steadiness, and vectors for new rows."""

import random
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split

import lodmine
from lodmine import Choice, GraphFeatures, InputError
from lodmine.cli import main
from lodmine.features.counting import is_transductive
from lodmine.features.kernels.walk import BLANK_LABEL, LITERAL_LABEL, Walk
from lodmine.features.random_walks import END, random_walks
from lodmine.features.rdf2vec import _turned
from lodmine.graph.names import excluding
from lodmine.sources.sparql.endpoint import Endpoint
from tests import servers

EX = "http://example.org/"
IRIS = [f"{EX}e{at}" for at in range(40)]
SMALL = {"walks": 30, "dimensions": 8, "epochs": 5}


def clubs(shuffle=0):
    """Entities of two clubs, whose topics lie behind blank nodes. `shuffle` orders and names these."""
    pick, mix = random.Random(0), random.Random(shuffle)
    names, lines = iter(mix.sample(range(1000), 1000)), []
    for at in range(40):
        for _ in range(6):
            blank = f"_:b{next(names)}"
            lines += [f":e{at} :wrote {blank}", f"{blank} :on :topic{at % 2}_{pick.randrange(4)}"]
        lines += [f":e{at} :club :club{at % 2}", f":e{at} :age {at}"]
    return f"@prefix : <{EX}> .\n" + " .\n".join(mix.sample(lines, len(lines))) + " ."


def read(folder, turtle):
    (folder / "graph.ttl").write_text(turtle)
    return lodmine.load_graph(folder / "graph.ttl")


def vectors(source, iris=IRIS, **options):
    return GraphFeatures(source, Choice("rdf2vec", SMALL | options)).fit_transform(iris).toarray()


def walks_of(graph, iris, depth, number):
    walk = Walk(graph, np.sort(graph.terms.known(iris)), incoming=False, inference=False, max_degree=None)
    return {tuple(word for word in row if word != END) for row in random_walks(walk, depth, number, 0).words}


def test_enough_walks_are_all_the_paths_and_no_others(tmp_path):
    graph = read(
        tmp_path, f"@prefix : <{EX}> . :a :p :b, 7, [ :q :a ] . :b :q :c, :d . :c :r :d . :z :p :a ."
    )
    word = {name: graph.terms.hashes(graph.terms.find([EX + name]))[0] for name in "abcd"}
    ends = {(walk[0], *walk[2::2]) for walk in walks_of(graph, [EX + "a"], 2, 200)}
    a, b, c, d = word.values()
    assert ends == {(a, b, c), (a, b, d), (a, LITERAL_LABEL), (a, BLANK_LABEL, a)}


def test_an_entitys_walks_do_not_depend_on_the_other_rows(tmp_path):
    graph = read(tmp_path, clubs())
    assert walks_of(graph, IRIS[7:8], 2, 3) < walks_of(graph, IRIS, 2, 3)


def test_only_the_seed_and_the_facts_decide(tmp_path):
    expected = vectors(read(tmp_path, clubs()))
    graph = read(tmp_path, clubs(shuffle=1))
    np.testing.assert_array_equal(vectors(graph, IRIS[::-1])[::-1].round(9), expected.round(9))
    assert not np.allclose(vectors(graph, seed=1), expected)
    script = (
        "import sys, numpy, lodmine\n"
        f"step = lodmine.GraphFeatures(lodmine.load_graph('graph.ttl'), lodmine.Choice('rdf2vec', {SMALL}))\n"
        f"numpy.save('vectors', step.fit_transform({IRIS}).toarray())"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    np.testing.assert_array_equal(np.load(tmp_path / "vectors.npy"), expected)


@pytest.mark.skipif(not servers.OXIGRAPH, reason="oxigraph is not installed")
def test_an_endpoint_gives_the_files_vectors(tmp_path):
    graph = read(tmp_path, clubs())
    with servers.oxigraph(clubs(shuffle=2).encode()) as address:
        for options in ({}, {"incoming": True}):
            np.testing.assert_array_equal(vectors(Endpoint(address), **options), vectors(graph, **options))


def test_turning_the_vectors_keeps_their_distances():
    learnt, anchors = np.random.default_rng(0).normal(size=(2, 30, 8))
    np.testing.assert_allclose(pdist(_turned(learnt, anchors)), pdist(learnt), atol=1e-5)


def test_it_is_marked_transductive_since_other_rows_move_a_vector(tmp_path):
    step = GraphFeatures(read(tmp_path, clubs()), Choice("rdf2vec", SMALL)).fit(IRIS[:20])
    assert not np.allclose(step.transform(IRIS[20:21]).toarray(), step.transform(IRIS[20:]).toarray()[:1])
    assert is_transductive(Choice("rdf2vec"))


def test_an_entity_that_no_walk_leaves_has_no_values(tmp_path):
    graph = read(tmp_path, clubs())
    assert vectors(graph, [*IRIS, EX + "club0"]).any(axis=1).tolist() == [True] * 40 + [False]
    assert not vectors(graph, [EX + "club0"]).size


def test_a_model_of_old_rows_reads_the_vectors_of_new_ones(data):
    graph = excluding(
        lodmine.load_graph(data / "aifb" / "graph.n3.gz"), ["affiliation", "employs", "member", "head"]
    )
    table = pd.read_csv(data / "aifb" / "table.csv")
    old, new = train_test_split(table, test_size=0.4, stratify=table["affiliation"], random_state=0)
    step = GraphFeatures(graph, "rdf2vec")
    before = step.fit_transform(old["iri"]).toarray()
    after = step.transform([*old["iri"], *new["iri"]]).toarray()
    assert np.corrcoef(before.ravel(), after[: len(old)].ravel())[0, 1] > 0.8
    model = LogisticRegression(max_iter=1000).fit(before, list(old["affiliation"]))
    assert model.score(after[len(old) :], list(new["affiliation"])) > 0.8  # the majority is 0.41


def test_the_command_line_predicts_new_rows(tmp_path):
    read(tmp_path, clubs())
    table = pd.DataFrame({"iri": IRIS, "club": ["even", "odd"] * 20})
    table[:30].to_csv(tmp_path / "table.csv", index=False)
    table[30:][["iri"]].to_csv(tmp_path / "new.csv", index=False)
    (tmp_path / "p.toml").write_text(
        '[table]\npath = "table.csv"\ntarget = "club"\n[[graph]]\nfiles = ["graph.ttl"]\nexclude = [":club"]\n'
        '[[link]]\ncolumn = "iri"\nmethod = "iri"\n[[features]]\nset = "rdf2vec"\ndimensions = 16\nepochs = 200\n'
        '[evaluate]\nlearners = ["logistic"]\nfolds = 3\n'
    )
    paths = [str(tmp_path / name) for name in ("p.toml", "new.csv", "out.csv")]
    assert not main(["predict", *paths[:2], "--out", paths[2]])
    assert list(pd.read_csv(paths[2])["prediction"]) == list(table["club"][30:])


def test_without_gensim_the_error_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "gensim.models", None)
    with pytest.raises(InputError, match=r"lodmine\[rdf2vec\]"):
        vectors(read(tmp_path, clubs()))


def test_too_many_walks_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr("lodmine.features.random_walks.MOST_WORDS", 1000)
    with pytest.raises(InputError, match='Lower "walks"'):
        vectors(read(tmp_path, clubs()))
