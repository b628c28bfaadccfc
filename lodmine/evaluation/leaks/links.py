"""Nodes that stand for the target's values: by identity, by name, or by going with them one to one."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Ints, distinct
from lodmine.evaluation.leaks.agreement import Match, table_holds
from lodmine.evaluation.leaks.answers import Answers, Stated
from lodmine.evaluation.leaks.forms import as_bins
from lodmine.evaluation.leaks.naming import LONGEST_NAME, Claim, NameReader
from lodmine.graph.graph import Graph
from lodmine.graph.names import expand, labels, local_name
from lodmine.graph.vocabulary import LABEL

ITSELF = "the class itself"
"""The family of the nodes whose IRIs the target holds."""

_NEARLY_ALL = 0.95
_WIDEST_GAP = 10  # times the mean distance between neighbouring values


class TermReader:
    """Finds the target's values in a graph's terms."""

    def __init__(self, graph: Graph, answers: Answers) -> None:
        self._graph = graph
        ids = graph.terms.find([expand(name, graph.prefixes) for name in answers.classes.values()])
        nodes, values = ids[ids >= 0], np.array(list(answers.classes))[ids >= 0].tolist()
        self._classes = [Claim(node, ITSELF, at, at) for node, at in zip(nodes.tolist(), values, strict=True)]
        owners, names = self._labels(nodes)
        self._names = NameReader(answers, zip(names.to_pylist(), (values[at] for at in owners), strict=True))

    def claims(self, terms: Ints) -> Iterator[Claim]:
        """What each literal's text, and each node's labels and last part, say the answer is."""
        yield from self._classes
        literal = self._graph.terms.is_literal(terms)
        texts = self._graph.terms.literals(terms[literal]).text
        yield from self._read(terms[literal], texts)
        # Each title is a family of its own, but "(1995 film)" after it is not.
        qualifiers = pc.extract_regex(texts, r"\((?P<qualifier>[^()]+)\)$").field("qualifier")
        yield from self._read(terms[literal], qualifiers.fill_null(""), "qualifier")
        nodes = np.setdiff1d(terms[~literal], [claim.key for claim in self._classes])
        owners, names = self._labels(nodes)
        yield from self._read(nodes[owners], names, "label")
        nodes = nodes[self._graph.terms.is_iri(nodes)]
        iris = pc.utf8_slice_codeunits(self._graph.terms.texts.take(nodes), 1, -1)
        parts = pc.extract_regex(iris, r"(?s)^(?P<namespace>.*[/#]|)(?P<tail>[^/#]+)[/#]*$")
        for at in self._names.worth_reading(parts.field("tail")).tolist():
            # Under one namespace, "group/1" may be the class, and "project/1" is something else.
            yield from self._names.claims(int(nodes[at]), local_name(iris[at].as_py()), parts[at][0].as_py())

    def _labels(self, nodes: Ints) -> tuple[Ints, pa.Array]:
        """Every label of the nodes, in any language, with the position of its node."""
        owners, texts = _labels_in(self._graph, nodes)
        if apart := self._graph.names:
            there = apart.terms.find(self._graph.terms.iris(nodes))
            more_owners, more_texts = _labels_in(apart, there[there >= 0])
            owners = np.r_[owners, np.flatnonzero(there >= 0)[more_owners]]
            texts = pa.concat_arrays([texts, more_texts])
        return owners, texts

    def _read(self, keys: Ints, names: pa.Array, scope: str = "") -> Iterator[Claim]:
        short = np.flatnonzero(pc.utf8_length(names).to_numpy() <= LONGEST_NAME)
        chosen = short[self._names.worth_reading(names.take(short))]
        for key, name in zip(keys[chosen].tolist(), names.take(chosen).to_pylist(), strict=True):
            yield from self._names.claims(key, name, scope)


def _labels_in(graph: Graph, nodes: Ints) -> tuple[Ints, pa.Array]:
    edges = graph.edges(nodes, via=LABEL)
    edges = edges.where(graph.terms.is_literal(edges.other))
    return edges.owner, graph.terms.literals(edges.other).text


def shown(graph: Graph, term: int) -> str:
    name = labels(graph, np.array([term]))[0]
    return name if len(name) <= 60 else name[:59] + "…"


def _telling(stated: Stated) -> Stated:
    """Without the nodes that nearly every row has, such as a common superclass."""
    _, node, counts = np.unique(stated.keys, return_inverse=True, return_counts=True)
    everywhere = counts[node] >= _NEARLY_ALL * len(stated.firsts)
    only = len(stated.firsts) == len(stated.rows)
    return stated if only else stated.where(~everywhere)


def classes_renamed(
    stated: Stated, answers: Answers, trials: float
) -> Iterator[tuple[Match, dict[int, float]]]:
    """Each set of nodes that are the classes under other names, with each node's class."""
    stated = _telling(stated)
    rows = stated.rows[stated.firsts]
    own, size = answers.codes[rows], int(answers.codes.max()) + 1
    position = np.searchsorted(rows, stated.rows)
    nodes, node, uses = np.unique(stated.keys, return_inverse=True, return_counts=True)
    pairs, shared = np.unique(node * size + own[position], return_counts=True)
    overlap = shared / (uses[pairs // size] + np.bincount(own, minlength=size)[pairs % size] - shared)
    # More than half makes the pairing one to one; the best pairs come first.
    pairs = pairs[np.argsort(-overlap, kind="stable")[: (overlap > 0.5).sum()]]
    while True:
        classes, firsts = np.unique(pairs % size, return_index=True)
        if len(classes) < 2:
            return
        class_of = np.full(len(nodes), -1)
        class_of[pairs[firsts] // size] = classes
        paired = class_of[node] >= 0
        said = np.full(len(rows), size)  # stands for no class, or for several
        said[position[paired]] = class_of[node[paired]]
        said[np.bincount(position[paired], minlength=len(rows)) > 1] = size
        hit = said == own
        log_ways = len(classes) * float(np.log(len(nodes)))
        if not table_holds(said, own, hit, log_ways=log_ways, trials=trials):
            return
        right = paired & hit[position]
        values = answers.values[stated.rows[right]].tolist()
        meanings = dict(zip(stated.keys[right].tolist(), values, strict=True))
        yield Match.of("goes one to one with", stated, right), meanings
        pairs = np.delete(pairs, firsts)


def bands(stated: Stated, answers: Answers, trials: float) -> tuple[Match, Ints] | None:
    """The nodes that cut a numeric target into ranges. Kinds whose values lie far apart merely predict it."""
    stated = _telling(stated)
    nodes = distinct(stated.keys)
    if len(stated.rows) != len(stated.firsts) or not 1 < len(nodes) <= len(stated.rows) / 4:
        return None
    match = as_bins(stated, answers, trials)
    if match is None:
        return None
    values = answers.values[stated.rows]
    for low, high in pairwise(sorted(float(np.median(values[stated.keys == node])) for node in nodes)):
        gaps = np.diff(np.unique(np.r_[low, high, values[(low < values) & (values < high)]]))
        if len(gaps) < 4 or gaps.max() > min(_WIDEST_GAP * gaps.mean(), (high - low) / 3):
            return None
    return match, nodes
