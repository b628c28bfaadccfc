"""The intersection tree path kernel."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from scipy import sparse

from lodmine.arrays import Floats, Hashes, Ints, distinct, mixed, spread
from lodmine.features.block import Block, Feature
from lodmine.features.kernels import limits
from lodmine.features.kernels.counts import Counts, side_by_side
from lodmine.features.kernels.walk import (
    NOTHING,
    ROOT,
    ROOT_LABEL,
    Level,
    Walk,
    as_seen,
    edge_labels,
    vertex_labels,
)
from lodmine.features.kernels.wording import ARROW, Hop, Wording
from lodmine.features.kernels.words import Bags, bags_of_words, count_words
from lodmine.graph.graph import Graph


class Branches(NamedTuple):
    """How the paths of one length continue those one step shorter."""

    parent: Ints
    hop: Ints
    """A row of `hops`."""
    hops: Ints
    """Pairs of a relation and what it leads to."""


class Trails(NamedTuple):
    """Sequences of triples, all of one length. Entities that share one share all work on it.

    Several trails make the same path where they differ only in blank nodes, literals or the entity.
    """

    taken: sparse.csr_array
    """Entities × trails."""
    path: Ints
    end: Ints
    """A position among the next level's resources; -1 for a literal."""
    counts: Counts
    """Entities × paths."""
    branches: Branches


class WordColumns(NamedTuple):
    """For each column: the path before the literal's triple, that triple's relation, and the word."""

    parent: Ints
    relation: Ints
    word: Ints
    vocabulary: pa.Array


def paths(
    graph: Graph,
    entities: Ints,
    *,
    depth: int,
    words: bool,
    language: str | None,
    incoming: bool,
    inference: bool,
    max_degree: int | None,
) -> list[Block]:
    walk = Walk(graph, entities, incoming=incoming, inference=inference, max_degree=max_degree)
    levels, visits = _affordable_levels(walk, depth)
    bags = _affordable_bags(walk, levels, visits, language) if words else []

    trails = [_standing_still(len(entities))]
    for steps, level in enumerate(levels):
        trails.append(walk.remember(("trails", steps), partial(_extended, walk, trails[-1], level)))
    tree = [each.branches for each in trails[1:]]
    blocks = [side_by_side([each.counts for each in trails[1:]], partial(_describe, walk.graph, tree))]
    if words:
        found = [
            walk.remember(("path words", steps, language), partial(_words, walk.graph, *before))
            for steps, before in enumerate(zip(trails, levels, bags, strict=False))
        ]
        describe = partial(_describe_words, walk.graph, tree[:-1], [columns for _, columns in found])
        blocks.append(side_by_side([counts for counts, _ in found], describe))
    return blocks


def _affordable_levels(walk: Walk, depth: int) -> tuple[list[Level], list[Floats]]:
    """The levels, and how many walks take each of their edges: counted before any is made."""
    levels: list[Level] = []
    edge_visits: list[Floats] = []
    visits: Any = np.ones(len(walk.entities))
    resources, total = walk.entities, 0.0
    upcoming = walk.levels()
    for steps in range(depth):
        total += float(visits @ walk.degrees(resources, steps))
        if total > limits.MOST_WALKS:
            raise limits.too_deep(walk, total, resources, visits, steps)
        level = next(upcoming)
        levels.append(level)
        edge_visits.append(np.repeat(visits, level.degrees))
        resources = level.reached
        visits = np.bincount(level.target + 1, edge_visits[-1], len(resources) + 1)[1:]
    return levels, edge_visits


def _affordable_bags(
    walk: Walk, levels: Sequence[Level], edge_visits: Sequence[Floats], language: str | None
) -> list[Bags]:
    bags, total = [], 0.0
    for steps, (level, visits) in enumerate(zip(levels, edge_visits, strict=True)):
        literal = level.target < 0
        cut = partial(bags_of_words, walk.graph, level.other[literal], language)
        bags.append(walk.remember(("level's words", steps, language), cut))
        total += float(visits[literal] @ bags[-1].sizes)
        limits.check_words(walk, total, steps + 1, language)
    return bags


def _standing_still(size: int) -> Trails:
    """The trails of no steps, which all make the one empty path."""
    zeros = np.zeros(size, np.int32)
    counts = Counts(sparse.csr_array(np.ones((size, 1))), np.array([ROOT_LABEL]))
    taken = sparse.eye_array(size, dtype=bool, format="csr")
    return Trails(taken, zeros, np.arange(size), counts, Branches(zeros, zeros, zeros))


def _extended(walk: Walk, trails: Trails, level: Level) -> Trails:
    """All trails with one more triple."""
    degrees = np.r_[level.degrees, 0][trails.end]
    first_edges = level.starts[trails.end]
    parent, edge = (each.astype(np.int32) for each in spread(first_edges, first_edges + degrees))
    continuations = _incidence(np.arange(len(edge)), np.r_[0, np.cumsum(degrees)], len(edge))
    picked = continuations[trails.taken.indices]
    chosen, starts = picked.indices, picked.indptr[trails.taken.indptr]
    del continuations, picked

    # A trail that comes back to its entity is another path for that entity than for the rest.
    home = level.other[edge][chosen] == np.repeat(walk.entities.astype(np.int32), np.diff(starts))
    homeward, chosen[home] = np.unique(chosen[home], return_inverse=True)
    chosen[home] += len(edge)
    hops, away_hop, home_hop = _hops(walk.graph, level)
    hop = np.r_[away_hop[edge], home_hop[edge[homeward]]]
    parent, edge = np.r_[parent, parent[homeward]], np.r_[edge, edge[homeward]]

    used = np.zeros(len(edge), bool)
    used[chosen] = True
    chosen = (np.cumsum(used, dtype=np.int32) - 1)[chosen]
    parent, hop, end = trails.path[parent[used]], hop[used], level.target[edge[used]]
    path, firsts = _ranks(parent.astype(np.int64) * len(hops) + hop)

    branches = Branches(parent[firsts], hop[firsts], hops)
    hop_keys = mixed(edge_labels(walk.graph, hops[:, 0]), vertex_labels(walk.graph, hops[:, 1]))
    keys = mixed(trails.counts.keys[branches.parent], hop_keys[branches.hop])
    matrix = sparse.csr_array(
        (np.ones(len(chosen)), path[chosen], starts.copy()), (len(starts) - 1, len(keys))
    )
    matrix.sum_duplicates()
    return Trails(_incidence(chosen, starts, len(path)), path, end, Counts(matrix, keys), branches)


def _hops(graph: Graph, level: Level) -> tuple[Ints, Ints, Ints]:
    """A level's distinct hops in order, the hop of each edge, and its hop where it leads to the entity."""
    width = len(graph.terms) - NOTHING
    bases = level.relation.astype(np.int64) * width - NOTHING
    away, home = bases + as_seen(graph, level.other), bases + ROOT
    codes = distinct(np.r_[away, distinct(home)])
    hops = np.column_stack([codes // width, codes % width + NOTHING])
    return hops, np.searchsorted(codes, away).astype(np.int32), np.searchsorted(codes, home).astype(np.int32)


def _ranks(codes: Ints) -> tuple[Ints, Ints]:
    """Each code's rank among the distinct ones, and a position for each rank. Quick if nearly sorted."""
    order = np.argsort(codes, kind="stable")
    codes = codes[order]
    new = np.r_[True, codes[1:] != codes[:-1]][: len(codes)]
    ranks = np.empty(len(codes), np.int32)
    ranks[order] = np.cumsum(new, dtype=np.int32) - 1
    return ranks, order[new]


def _incidence(columns: Ints, starts: Ints, width: int) -> sparse.csr_array:
    arrays = (np.ones(len(columns), bool), columns.astype(np.int32, copy=False), starts.astype(np.int32))
    return sparse.csr_array(arrays, (len(starts) - 1, width))


def _words(graph: Graph, trails: Trails, level: Level, bags: Bags) -> tuple[Counts, WordColumns]:
    """The words of the literals one triple beyond the trails, apart for each path."""
    literal = level.target < 0
    starts = np.r_[0, np.cumsum(literal)][level.starts]
    trail, literals = spread(starts[trails.end], np.where(trails.end < 0, starts[-1], starts[trails.end + 1]))
    relations, parents = level.relation[literal], trails.path[trail]
    contexts = mixed(trails.counts.keys[parents], edge_labels(graph, relations)[literals])
    found = count_words(trails.taken.T.tocsr(), trail, contexts, bags, literals)
    relation = relations[literals[found.example]]
    return found.counts, WordColumns(parents[found.example], relation, found.word, bags.vocabulary)


def _traced(tree: Sequence[Branches], lengths: Ints, columns: Ints) -> list[list[Hop]]:
    """The hops of some paths, each given by its length and its column among those of that length."""
    traced: list[list[Hop]] = [[] for _ in columns]
    columns = columns.copy()
    for steps, branches in reversed(list(enumerate(tree))):
        longer = np.flatnonzero(lengths > steps)
        for at, (relation, end) in zip(
            longer, branches.hops[branches.hop[columns[longer]]].tolist(), strict=True
        ):
            traced[at].insert(0, (relation, end))
        columns[longer] = branches.parent[columns[longer]]
    return traced


def _features(graph: Graph, traced: Sequence[Sequence[Hop]], endings: Sequence[str]) -> list[Feature]:
    wording = Wording(graph, (hop for path in traced for hop in path), root="(itself)")
    return [
        Feature(ARROW.join(wording.names(path)) + ending, (wording.steps(path),))
        for path, ending in zip(traced, endings, strict=True)
    ]


def _describe(graph: Graph, tree: Sequence[Branches], parts: Ints, columns: Ints, _: Hashes) -> list[Feature]:
    return _features(graph, _traced(tree, parts + 1, columns), [""] * len(columns))


def _describe_words(
    graph: Graph,
    tree: Sequence[Branches],
    found: Sequence[WordColumns],
    parts: Ints,
    columns: Ints,
    _: Hashes,
) -> list[Feature]:
    wanted = [(found[part], column) for part, column in zip(parts, columns, strict=True)]
    traced = _traced(tree, parts, np.array([words.parent[at] for words, at in wanted]))
    for path, (words, at) in zip(traced, wanted, strict=True):
        path.append((int(words.relation[at]), NOTHING))
    return _features(graph, traced, [f'{ARROW}"{words.vocabulary[words.word[at]]}"' for words, at in wanted])
