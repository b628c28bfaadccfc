"""Fusing the values of the properties that mean the same in several graphs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lodmine.arrays import Ints
from lodmine.features.block import Block, Feature, count_matrix
from lodmine.features.matching import Merge, bare_name, columns_of, entries_of, matches_of, strength
from lodmine.graph.terms import hash_texts

FUSABLE = ("values", "literals")


class Fusion:
    """The blocks of one set, for one column linked to several graphs. Training rows decide what matches."""

    def __init__(self, training: Sequence[Block], rule: str) -> None:
        self._rule, self._kind = rule, training[0].kind
        described = [columns_of(block) for block in training]
        matches = sorted(matches_of(training, described), key=lambda found: strength(found[1]))
        columns = pd.concat(described, keys=range(len(training)), names=["source", "column"]).reset_index()
        self.merges: list[Merge] = []
        group = {each: {each} for each in zip(columns["source"], columns["predicate"], strict=True)}
        for ends, merge in matches:
            one, other = (group[end] for end in ends)
            if not {source for source, _ in one} & {source for source, _ in other}:
                group |= dict.fromkeys(one | other, one | other)
                self.merges.append(merge)
        owners = zip(columns["source"], columns["predicate"], strict=True)
        columns["property"] = [repr(min(group[owner])) for owner in owners]
        columns["fused"], identities = pd.factorize(columns["property"] + " " + columns["value"])
        self._columns = columns
        self._keys = hash_texts(np.asarray(identities))

    def apply(self, blocks: Sequence[Block]) -> Block:
        stated = pd.concat(
            map(entries_of, blocks), keys=range(len(blocks)), names=["source", None]
        ).reset_index(level=0)
        entries = stated.merge(self._columns[["source", "column", "property", "fused"]])
        entries = self._fused_numbers(entries) if self._kind == "values" else self._fused_resources(entries)
        rows, columns, numbers = (entries[name].to_numpy() for name in ("row", "fused", "number"))
        matrix = count_matrix(rows, columns, (blocks[0].matrix.shape[0], len(self._keys)), numbers)
        return Block(matrix, self._keys, self._describe, self._kind)

    def _fused_numbers(self, entries: pd.DataFrame) -> pd.DataFrame:
        if self._rule == "vote":  # of values with equal votes, the earlier graph's
            votes = entries.groupby(["row", "fused", "number"])["source"].transform("size")
            entries = entries.iloc[np.argsort(-votes.to_numpy(), kind="stable")]
        how = self._rule if self._rule in ("median", "mean") else "first"
        return entries.groupby(["row", "fused"], as_index=False)["number"].agg(how)

    def _fused_resources(self, entries: pd.DataFrame) -> pd.DataFrame:
        """Resources have no median or mean, so those rules vote: half of the graphs that speak must agree."""
        speakers = entries.groupby(["row", "property"])["source"]
        if self._rule == "first":
            kept = entries["source"] == speakers.transform("min")
        else:
            kept = 2 * entries.groupby(["row", "fused"])["source"].transform("nunique") >= speakers.transform(
                "nunique"
            )
        return entries[kept].drop_duplicates(["row", "fused"])

    def _describe(self, wanted: Ints) -> list[Feature]:
        merged = self._columns.groupby("property")["source"].transform("nunique") > 1
        firsts = self._columns.assign(merged=merged).drop_duplicates("fused").iloc[wanted]
        return [
            replace(column.feature, name=f"fused · {bare_name(column.feature)}")
            if column.merged
            else column.feature
            for column in firsts.itertuples()
        ]
