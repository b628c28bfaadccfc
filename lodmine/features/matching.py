"""Finding the properties, and the resources, that mean the same in several graphs."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
import pandas as pd

from lodmine.features.block import Block, Feature

Pair = tuple[str, str]

_MOST_ROWS = 1_000
_LEAST_ROWS = 5
_OVERLAP, _LEAST_OVERLAP = 0.7, 0.3
_LEAST_VALUES = 3
_TOLERANCE, _OF_SPREAD = 0.05, 0.1


class Merge(NamedTuple):
    """Two properties, as IRIs, that were taken for one."""

    first: str
    second: str
    reason: str
    rows: int
    """The training rows that have both."""
    agreement: float


def matches_of(
    training: Sequence[Block], described: Sequence[pd.DataFrame]
) -> Iterator[tuple[tuple[tuple[int, str], ...], Merge]]:
    """Pairs of properties that may mean the same. On the way, it gives matched resources one `value`."""
    predicates = sorted({iri for columns in described for iri in columns["predicate"]})
    declared = {pair for block in training if block.traits for pair in block.traits.equivalents(predicates)}
    sample = np.arange(min(training[0].matrix.shape[0], _MOST_ROWS))
    entries = [entries_of(block.take(sample)) for block in training]
    numbers = training[0].kind == "values"

    def side_by_side(one: int, other: int) -> pd.DataFrame:
        left, right = (
            entries[at].join(described[at][["predicate", "value"]], "column") for at in (one, other)
        )
        return left.merge(right, on="row")

    for one, other in combinations(range(len(training)), 2):
        reasons = _named_alike(described[one], described[other], declared)
        if not numbers:
            for column, value in _same_resources(side_by_side(one, other), reasons):
                described[other].loc[column, "value"] = value
        overlaps = _overlaps(side_by_side(one, other), numbers=numbers)
        for pair in sorted(reasons.keys() | overlaps.keys()):
            rows, agreement, variety = overlaps.get(pair, (0, np.nan, 0))
            alike = rows >= _LEAST_ROWS and agreement >= _OVERLAP and variety >= _LEAST_VALUES
            # Values that disagree outweigh names: the two may be in other units.
            unlike = rows >= _LEAST_ROWS and agreement < _LEAST_OVERLAP
            if alike or (pair in reasons and not unlike):
                merge = Merge(*pair, reasons.get(pair, "same values"), rows, agreement)
                yield ((one, pair[0]), (other, pair[1])), merge


def _named_alike(one: pd.DataFrame, other: pd.DataFrame, declared: set[frozenset[str]]) -> dict[Pair, str]:
    firsts, seconds = (dict(zip(each["predicate"], each["label"], strict=True)) for each in (one, other))
    stated = declared | {frozenset([iri]) for iri in firsts}
    return {
        (first, second): "declared" if frozenset((first, second)) in stated else "same label"
        for first, second in product(firsts, seconds)
        if frozenset((first, second)) in stated or firsts[first] == seconds[second]
    }


def _same_resources(pairs: pd.DataFrame, named_alike: Collection[Pair]) -> Iterator[tuple[int, str]]:
    """Under properties that are named alike, resources that mostly the same rows have, whatever their labels."""
    pairs = pairs[pd.MultiIndex.from_frame(pairs[["predicate_x", "predicate_y"]]).isin(list(named_alike))]
    ends = pairs.groupby(["column_x", "column_y"])["row"].transform("nunique")
    either = sum(pairs.groupby(end)["row"].transform("nunique") for end in ("column_x", "column_y")) - ends
    labelled_alike = pairs.loc[pairs["value_x"] == pairs["value_y"], ["column_x", "column_y"]]
    free = ~pairs["column_x"].isin(labelled_alike["column_x"]) & ~pairs["column_y"].isin(
        labelled_alike["column_y"]
    )
    same = pairs[free & (ends > 1) & (ends >= _OVERLAP * either)].assign(rows=ends)
    same = (
        same.sort_values("rows", ascending=False, kind="stable")
        .drop_duplicates("column_x")
        .drop_duplicates("column_y")
    )
    return zip(same["column_y"], same["value_x"], strict=True)


def strength(merge: Merge) -> tuple[str, float]:
    return merge.reason, -np.nan_to_num(merge.agreement * merge.rows)  # the reasons sort strongest first


def _overlaps(pairs: pd.DataFrame, *, numbers: bool) -> dict[Pair, tuple[int, float, int]]:
    """For pairs of properties: the rows with both, the share of them that agree, and on how many values."""
    if numbers:
        # Any two recent years are within 5%, so the gap must also be small beside the property's spread.
        spread = pairs.groupby("predicate_y")["number_y"].transform("std", ddof=0)
        allowed = np.minimum(_TOLERANCE * pairs["number_y"].abs(), _OF_SPREAD * spread)
        agreeing = pairs[(pairs["number_x"] - pairs["number_y"]).abs() <= allowed]
    else:
        agreeing = pairs[pairs["value_x"] == pairs["value_y"]]
    by, value = ["predicate_x", "predicate_y"], "number_x" if numbers else "value_x"
    both = pairs.groupby(by)["row"].nunique()
    agreed = agreeing.groupby(by)[["row", value]].nunique().reindex(both.index, fill_value=0)
    return dict(zip(both.index, zip(both, agreed["row"] / both, agreed[value], strict=True), strict=True))


def columns_of(block: Block) -> pd.DataFrame:
    """Each column's property and value. Resources of two graphs are the same if their labels are."""
    features = block.describe(np.arange(len(block.keys)))
    names = [
        [re.sub(r"\W+", "", part).casefold() for part in bare_name(feature).partition(" → ")]
        for feature in features
    ]
    texts = {
        "predicate": [feature.paths[0][0].predicate for feature in features],
        "label": [label for label, _, _ in names],
        "value": [value for _, _, value in names],
    }
    return pd.DataFrame(texts, dtype="str").assign(feature=pd.Series(features, dtype=object))


def bare_name(feature: Feature) -> str:
    return feature.name.removeprefix(f"{feature.link} · ")


def entries_of(block: Block) -> pd.DataFrame:
    entries = block.matrix.tocoo()
    return pd.DataFrame({"row": entries.row, "column": entries.col, "number": entries.data})
