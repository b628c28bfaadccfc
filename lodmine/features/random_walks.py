"""Random walks from all entities at once, drawn from hashes so that only the seed and the facts decide."""

from itertools import islice
from typing import NamedTuple

import numpy as np

from lodmine.arrays import Hashes, Ints, mixed
from lodmine.errors import InputError, plural
from lodmine.features.kernels.walk import Level, Walk, as_seen, edge_labels, vertex_labels
from lodmine.graph.graph import Graph

MOST_WORDS = 60_000_000
"""Over all walks that are drawn. One takes about 40 bytes."""
END = np.uint64(0)
"""Fills up a walk that could not go on."""


class Walks(NamedTuple):
    owners: Ints
    """For each walk, the position of its entity."""
    words: Hashes
    """A row for each walk: the entity, then a predicate and its far end for each step."""


class _Exits(NamedTuple):
    """A level's edges, with those of each resource in an order that no blank node's name bears on."""

    starts: Ints
    words: Hashes
    target: Ints


def random_walks(walk: Walk, depth: int, number: int, seed: int) -> Walks:
    """The distinct walks among `number` from each entity, shuffled. An entity's walks are its own."""
    if (total := len(walk.entities) * number * (2 * depth + 1)) > MOST_WORDS:
        raise InputError(
            f"{plural(len(walk.entities), 'entity', 'entities')} would give walks of about {total / 1e6:,.0f} "
            'million words, which is too many to hold. Lower "walks" or "depth", or use fewer rows.'
        )
    levels = _exits(walk.graph, list(islice(walk.levels(), depth)))
    owners = np.repeat(np.flatnonzero(np.diff(levels[0].starts)), number)
    words = np.full((len(owners), 2 * depth + 1), END)
    words[:, 0] = walk.graph.terms.hashes(walk.entities)[owners]
    trails = mixed(words[:, 0], np.uint64(seed))
    dice = mixed(trails, (np.arange(len(owners)) % number).astype(np.uint64))
    going, at = np.arange(len(owners)), owners
    for step, exits in enumerate(levels):
        degrees = np.r_[np.diff(exits.starts), 0][at]  # a literal's -1 picks the 0
        going, at, degrees = going[degrees > 0], at[degrees > 0], degrees[degrees > 0]
        throws = mixed(dice[going], np.uint64(step)) % degrees.astype(np.uint64)
        edges = exits.starts[at] + throws.astype(np.int64)
        words[going, 2 * step + 1 : 2 * step + 3] = exits.words[edges]
        at = exits.target[edges]
    for column in words.T[1:]:
        trails = mixed(trails, column)
    _, firsts = np.unique(trails, return_index=True)
    return Walks(owners[firsts], words[firsts])


def _exits(graph: Graph, levels: list[Level]) -> list[_Exits]:
    """Edges are sorted by a hash of all that lies beyond them. Those that tie lead to the same walks."""
    found: list[_Exits] = []
    beyond = np.zeros(len(levels[-1].reached), np.uint64)
    for level in reversed(levels):
        predicates, ends = (
            edge_labels(graph, level.relation),
            vertex_labels(graph, as_seen(graph, level.other)),
        )
        shapes = mixed(mixed(predicates, ends), np.r_[beyond, END][level.target])
        source = level.source
        order = np.lexsort((shapes, source))
        found.insert(0, _Exits(level.starts, np.c_[predicates, ends][order], level.target[order]))
        beyond = np.zeros(len(level.resources), np.uint64)
        np.add.at(beyond, source, shapes)
    return found
