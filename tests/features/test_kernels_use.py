"""The kernels in use: in scikit-learn, in sweeps, with inference, and when asked for too much."""

import gc
import pickle
import re
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.base import clone

from lodmine import GraphFeatures, InputError
from lodmine.features.choice import Choice, options_of
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.kernel_choices import WL, Paths
from lodmine.features.kernels import limits, wl
from lodmine.features.kernels.memo import Memo
from lodmine.graph.inference import with_rdfs
from lodmine.graph.vocabulary import iris
from lodmine.options import sweep
from tests.features.kernel_reference import graph_of, triples_of

TYPE, SUBCLASS, SUBPROPERTY, DOMAIN, RANGE = (
    f"<{iri}>"
    for iri in iris("rdf:type", "rdfs:subClassOf", "rdfs:subPropertyOf", "rdfs:domain", "rdfs:range")
)
both_kernels = pytest.mark.parametrize("kernel", [WL, Paths])


def club(size):
    """Members of one club, which knows them all."""
    members = [f"e:m{number}" for number in range(size)]
    triples = [(f"<{member}>", "<e:in>", "<http://e/Club>") for member in members]
    triples += [("<http://e/Club>", "<e:has>", f"<{member}>") for member in members]
    triples += [(f"<{member}>", "<e:motto>", f'"one two {member[-1]}"') for member in members]
    return graph_of(triples), members


def counted(graph, members, choice):
    found = count_rows(graph, RowEntities.find(graph, [[member] for member in members]), choice)
    return [(block.keys.tolist(), block.matrix.toarray().tolist()) for block in found]


@both_kernels
def test_kernels_take_the_registrys_options(kernel):
    changed = {"depth": 3, "language": "en", "words": False}
    assert kernel(**changed).settings == Choice(kernel().set, changed).settings
    with pytest.raises(InputError, match='Did you mean "depth"'):
        kernel(dept=2)
    with pytest.raises(InputError, match='"depth" must be at least 1'):
        kernel(depth=0)


@both_kernels
def test_choices_clone_pickle_and_transform_new_rows(kernel):
    graph, members = club(6)
    step = clone(GraphFeatures(graph, kernel(depth=3, min_frequency=2), strategy="count"))
    assert repr(step.features) == f"{kernel.__name__}(depth=3, min_frequency=2)"
    training = step.fit_transform(members[:4])
    copy = pickle.loads(pickle.dumps(step))
    assert copy.features == step.features
    mixed = copy.transform([members[5], "", members[1]]).toarray()
    assert mixed[0].any()
    assert not mixed[1].any()
    assert mixed[2].tolist() == training.toarray()[1].tolist()
    assert len(set(copy.get_feature_names_out())) == training.shape[1]


@pytest.mark.parametrize(
    ("name", "lists"),
    [("wl", {"iterations": [2, 0, 4], "direction": ["up", "down"]}), ("paths", {"incoming": [False, True]})],
)
def test_a_sweep_from_two_threads_equals_separate_runs(name, lists):
    graph, members = club(5)
    choices = [Choice(name, each) for each in sweep(options_of(name), {"depth": [2, 1, 3], **lists})]
    with ThreadPoolExecutor(2) as pool:
        shared = list(pool.map(lambda choice: counted(graph, members, choice), choices))
    assert shared == [counted(*club(5), choice) for choice in choices]


def test_a_sweep_counts_each_round_once(monkeypatch):
    calls, count_keys = [], wl.count_keys
    monkeypatch.setattr(wl, "count_keys", lambda *arguments: calls.append(1) or count_keys(*arguments))
    graph, members = club(5)
    for iterations in (0, 2, 4, 1):
        counted(graph, members, WL(iterations=iterations))
    assert len(calls) == 5


@both_kernels
@pytest.mark.parametrize("inference", [False, True])
def test_a_graph_less_some_triples_forgets_them(kernel, inference):
    graph, members = club(4)
    choice = kernel(inference=inference)
    whole = counted(graph, members, choice)
    less = graph.without(graph.having(["e:has"]))
    assert counted(less, members, choice) == counted(graph_of(triples_of(less)), members, choice) != whole


def test_the_memo_drops_what_was_used_longest_ago():
    memo, made = Memo(most_bytes=200), []
    for key, size in [
        ("a", 10),
        ("b", 10),
        ("a", 10),
        ("c", 10),
        ("huge", 99),
        ("a", 10),
        ("c", 10),
        ("b", 10),
    ]:
        memo.remember(key, lambda key=key, size=size: made.append(key) or np.zeros(size))
    assert made == ["a", "b", "c", "huge", "b"]


def test_the_memo_keeps_no_graph_alive_and_mixes_none_up():
    def patterns(facts):
        graph = graph_of([("<e:a>", f"<e:p{at}>", "<e:b>") for at in range(facts)])
        return weakref.ref(graph), counted(graph, ["e:a"], WL())

    (one, few), (other, many) = patterns(1), patterns(3)
    gc.collect()
    assert one() is other() is None
    assert few != many


@both_kernels
def test_an_exploding_request_is_refused_with_settings_that_work(kernel):
    graph, members = club(20_000)
    with pytest.raises(InputError, match=r'"depth" to 1.*"max_degree" below 40000.*"Club"'):
        GraphFeatures(graph, kernel(depth=3)).fit(members)
    assert GraphFeatures(graph, kernel(depth=3, max_degree=39_999)).fit_transform(members).nnz


def test_a_refusal_offers_the_iterations_that_fit(monkeypatch):
    monkeypatch.setattr(limits, "MOST_LABELS", 1000)
    graph, members = club(10)
    with pytest.raises(InputError, match='"iterations" to') as refusal:
        counted(graph, members, WL(iterations=8))
    fitting = int(re.search(r'"iterations" to (\d+)', str(refusal.value))[1])
    assert counted(graph, members, WL(iterations=fitting))
    with pytest.raises(InputError):
        counted(graph, members, WL(iterations=fitting + 1))


@both_kernels
def test_too_many_words_are_refused(kernel, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WALKS", 25)
    graph, members = club(10)
    with pytest.raises(InputError, match='Turn "words" off'):
        counted(graph, members, kernel(depth=1))
    assert counted(graph, members, kernel(depth=1, words=False))


STATED = [
    ("<z:ann>", "<e:heads>", "<z:lab>"),
    ("<z:ann>", "<e:name>", '"Ann"'),
    ("<e:heads>", SUBPROPERTY, "<e:leads>"),
    ("<e:leads>", SUBPROPERTY, "<e:in>"),
    ("<e:in>", DOMAIN, "<e:Member>"),
    ("<e:in>", RANGE, "<e:Group>"),
    ("<e:name>", RANGE, "<e:Text>"),
    ("<e:narrower>", SUBPROPERTY, SUBCLASS),
    ("<e:Member>", "<e:narrower>", "<e:Person>"),
    ("<e:Person>", SUBCLASS, "<e:Agent>"),
]
IMPLIED = [
    ("<z:ann>", "<e:leads>", "<z:lab>"),
    ("<z:ann>", "<e:in>", "<z:lab>"),
    ("<e:heads>", SUBPROPERTY, "<e:in>"),
    ("<e:Member>", SUBCLASS, "<e:Person>"),
    ("<e:Member>", SUBCLASS, "<e:Agent>"),
    *(("<z:ann>", TYPE, name) for name in ("<e:Member>", "<e:Person>", "<e:Agent>")),
    ("<z:lab>", TYPE, "<e:Group>"),
]


@pytest.mark.parametrize("more", [[], [("<z:bob>", TYPE, "<e:Agent>")]], ids=["untyped", "typed"])
def test_inference_adds_what_the_schema_implies_and_no_more(more):
    graph = graph_of(STATED + more)
    entailed, nodes = with_rdfs(graph, graph.terms.find(["e:in", "z:ann"]))
    assert sorted(triples_of(entailed)) == sorted(STATED + IMPLIED + more)
    assert entailed.terms.iris(nodes) == ["e:in", "z:ann"]


def test_inference_ends_on_a_circular_schema():
    graph = graph_of([("<e:A>", SUBCLASS, "<e:B>"), ("<e:B>", SUBCLASS, "<e:A>"), ("<e:x>", TYPE, "<e:A>")])
    assert ("<e:x>", TYPE, "<e:B>") in triples_of(with_rdfs(graph, np.array([], int))[0])


@both_kernels
def test_inference_equals_stating_the_implied_triples(kernel):
    inferred = counted(graph_of(STATED), ["z:ann"], kernel(inference=True))
    assert inferred == counted(graph_of(STATED + IMPLIED), ["z:ann"], kernel())


@both_kernels
def test_inferred_triples_make_no_hub(kernel):
    graph = graph_of([("<a:row>", "<e:knows>", "<z:ann>"), *STATED])
    unlimited, enough, too_few = (
        counted(graph, ["a:row"], kernel(inference=True, max_degree=limit)) for limit in (None, 3, 2)
    )
    assert unlimited == enough != too_few
