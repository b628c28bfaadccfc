"""Whether a row's other cells, and a cell's own qualifier, agree with what is known of a candidate."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from lodmine.arrays import Bools, Floats, Hashes, Ints, distinct, mixed, positions_in, spread
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import memberships
from lodmine.graph.vocabulary import SUBCLASS, TYPE
from lodmine.linking import weights
from lodmine.linking.cells import LONGEST_NAME, Cell, tidied
from lodmine.linking.column import share_of_others
from lodmine.linking.folding import as_arrow, folded, key_hashes, split_qualifiers
from lodmine.linking.index import NAMING, NameIndex
from lodmine.linking.likeness import Kind

_MOST_CLUES = 6
_YEAR = r"^(\d{4})-\d\d.*"
_BETWEEN_CLUES = re.compile(r"[(),;|\[\]]|(?<=\b\d{4}) (?=\D)")


def clues_in(text: str) -> list[str]:
    """What a cell may mention: itself, and each item if it is a list or a qualifier such as "1995 film"."""
    text = tidied(text)[:LONGEST_NAME]
    found = [text.strip(" ,()[]"), *(part.strip() for part in _BETWEEN_CLUES.split(text))]
    return list(dict.fromkeys(filter(None, found)))[:_MOST_CLUES]


def context_odds(graph: Graph, cells: Sequence[Cell], candidates: pd.DataFrame) -> tuple[Floats, Floats]:
    """What the context says for each candidate, and what against it, in log odds."""
    agreed, asked = _agreement(graph, cells, candidates)
    if not asked.any():
        return np.zeros(len(candidates)), np.zeros(len(candidates))
    mentions = candidates["mention"].to_numpy()
    said = pd.DataFrame([(cell.qualifier, *cell.context) for cell in cells])
    # A country that all rows share tells less than a region that few do.
    repeats = np.column_stack([said[column].map(said[column].value_counts()) for column in said])
    rarity = (1 - (repeats - 1) / len(cells))[mentions]
    is_equal = candidates["kind"].to_numpy()[:, None] == Kind.EQUAL
    reward = weights.AGREEMENT * agreed * (1 + rarity) / 2 * np.where(is_equal, 1, 0.5)

    def share_of_rows(holds: Bools) -> Floats:
        """In what share of the other rows something holds for any candidate."""
        held, put = np.zeros((2, *said.shape))
        np.maximum.at(held, mentions, holds)
        np.maximum.at(put, mentions, asked)
        return share_of_others(held, put, np.arange(len(cells)))[mentions]

    # Silence counts against a candidate only as far as the graph confirms this column in other rows.
    penalty = rarity * np.log1p(-share_of_rows(agreed > 0))
    # Where the column holds the names' qualifiers, a name with another one contradicts it.
    qualifying = share_of_rows(agreed == 1)
    qualifying[:, 0] = 1
    penalty += weights.OTHER_QUALIFIER * qualifying * candidates["name_qualifier"].to_numpy()[:, None]
    return reward.sum(axis=1), (penalty * (asked & (agreed == 0))).sum(axis=1)


def _agreement(graph: Graph, cells: Sequence[Cell], candidates: pd.DataFrame) -> tuple[Floats, Bools]:
    """How far each candidate agrees, from 0 to 1, with the cell's qualifier (the first column) and with each
    context cell; and where there was anything to agree with.
    """
    mentions, entities = candidates["mention"].to_numpy(), candidates["entity"].to_numpy()
    said = [text for cell in cells for text in (cell.qualifier, *cell.context)]
    width = len(said) // len(cells)
    slots = mentions[:, None] * width + np.arange(width)
    asked = np.array([bool(text) for text in said])[slots]
    # Where some name equals the whole cell, its qualifier has done its work.
    unqualified = candidates["cell_qualifier"].to_numpy()
    whole = (candidates["kind"].to_numpy() == Kind.EQUAL) & ~unqualified
    asked[:, 0] &= unqualified & ~np.isin(mentions, mentions[whole])
    agreed = np.zeros(asked.shape)
    if not asked.any():
        return agreed, asked

    codes, texts = pd.factorize(np.array(said, object))
    clues = [clues_in(text) for text in texts]
    starts = np.r_[0, np.cumsum([len(each) for each in clues])]
    rows, columns = np.nonzero(asked)
    code = codes[slots[rows, columns]]
    question, clue = spread(starts[code], starts[code + 1])
    flat = [each for some in clues for each in some]
    rows, columns = rows[question], columns[question]
    words = folded(flat)
    keys = _value_keys(flat)[clue]

    wanted, owner = np.unique(entities[rows], return_inverse=True)
    stated = _among(owner, keys, *_stated_keys(graph, wanted))
    spelt_out = _among(rows, keys, *_qualifier_keys(candidates["name"].tolist()))
    index = NameIndex.of(graph)
    queries, names = index.equal(words)
    nearness = _nearness(graph, wanted, queries, index.entities(names), owner, clue)
    np.maximum.at(agreed, (rows, columns), np.max([spelt_out, weights.STATED * stated, nearness], axis=0))
    return agreed, asked


def _value_keys(texts: Sequence[str]) -> Hashes:
    """Hashes under which 12 equals 12.0, and a date its year."""
    plain = pc.replace_substring_regex(as_arrow(texts), _YEAR, r"\1")
    return key_hashes(folded(pc.replace_substring_regex(plain, r"^(-?\d+)\.0*$", r"\1")))


def _qualifier_keys(names: Sequence[str]) -> tuple[Ints, Hashes]:
    qualified, _, qualifiers = split_qualifiers(names)
    clues = [clues_in(qualifier) for qualifier in qualifiers.to_pylist()]
    owners = np.repeat(qualified, np.array([len(each) for each in clues], int))
    return owners, _value_keys([clue for each in clues for clue in each])


def _stated_keys(graph: Graph, entities: Ints) -> tuple[Ints, Hashes]:
    """The entities' literals, the qualifiers of their names, and the last names of their classes."""
    edges = graph.edges(entities)
    edges = edges.where(graph.terms.is_literal(edges.other))
    texts = pc.utf8_slice_codeunits(graph.terms.literals(edges.other).text, 0, LONGEST_NAME)
    naming = np.isin(edges.predicate, graph.terms.known(NAMING))
    qualified, qualifiers = _qualifier_keys(texts.filter(naming))
    typed, classes = memberships(graph, entities, TYPE, SUBCLASS, np.inf)
    class_names = [re.split("[/#]", iri)[-1] for iri in graph.terms.iris(classes)]
    # An entity's own name is no context: every York would agree with the county of York.
    return (
        np.r_[edges.owner[~naming], edges.owner[naming][qualified], typed],
        np.concatenate([_value_keys(texts.filter(~naming)), qualifiers, _value_keys(class_names)]),
    )


def _nearness(graph: Graph, entities: Ints, clues: Ints, named: Ints, owner: Ints, clue: Ints) -> Floats:
    """For each pair (owner, clue), how closely the entity is tied to anything that the clue names."""
    order = np.argsort(named, kind="stable")
    clues, named = clues[order], named[order]

    def reach(owners: Ints, nodes: Ints) -> Bools:
        pair, at = spread(np.searchsorted(named, nodes), np.searchsorted(named, nodes, "right"))
        other = nodes[pair] != entities[owners[pair]]
        return _among(owner, clue, owners[pair][other], clues[at][other])

    first = graph.edges(entities)
    first = first.where(~graph.terms.is_literal(first.other))
    middles, middle = np.unique(first.other, return_inverse=True)
    second = graph.edges(middles)
    second = second.where(positions_in(named, second.other) >= 0)
    path, at = spread(np.searchsorted(second.owner, middle), np.searchsorted(second.owner, middle, "right"))
    back = graph.edges(distinct(named))
    targets = positions_in(entities, back.other)
    direct = reach(
        np.r_[first.owner, targets[targets >= 0]],
        np.r_[first.other, distinct(named)[back.owner[targets >= 0]]],
    )
    return np.maximum(
        weights.STATED * direct, weights.AT_ONE_REMOVE * reach(first.owner[path], second.other[at])
    )


def _among(owners: Ints, values: Ints | Hashes, known_owners: Ints, known_values: Ints | Hashes) -> Bools:
    """Which (owner, value) pairs are among the known ones."""
    known = mixed(known_owners.astype(np.uint64), known_values.astype(np.uint64))
    return positions_in(distinct(known), mixed(owners.astype(np.uint64), values.astype(np.uint64))) >= 0
