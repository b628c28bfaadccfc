"""Blocks that can be weighted on another machine, which has no graph to ask."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

import numpy as np

from lodmine.arrays import Ints
from lodmine.errors import InputError
from lodmine.features.block import Block, Feature
from lodmine.features.choice import Choice
from lodmine.features.fusion import FUSABLE
from lodmine.features.registry import STRATEGIES
from lodmine.features.selection import BY_HIERARCHY
from lodmine.features.traits import Traits


def portable(blocks: Sequence[Block], choice: Choice | None, strategies: Collection[str]) -> list[Block]:
    """The blocks with just the names and traits that these strategies, and the choice's options, will read."""
    wanted = {trait for name in strategies if (trait := STRATEGIES[name].trait)}
    if choice and choice.fitted["select"] in BY_HIERARCHY:
        wanted.add("ancestors")
    fusing = choice is not None and choice.fitted["fuse"] != "none"
    names = [
        block.describe(np.arange(len(block.keys))) if fusing and block.set in FUSABLE else []
        for block in blocks
    ]
    predicates = sorted({feature.paths[0][0].predicate for features in names for feature in features})

    def answers(block: Block, features: list[Feature]) -> Traits | None:
        if not block.traits:
            return None
        declared = block.traits.equivalents(predicates) if features else set()
        return cast(Traits, _Answers(block.traits, wanted if block.kind == "counts" else (), declared))

    return [
        replace(block, describe=partial(_picked, features), resources=None, traits=answers(block, features))
        for block, features in zip(blocks, names, strict=True)
    ]


def _picked(features: Sequence[Feature], columns: Ints) -> list[Feature]:
    return [features[at] for at in columns]


class _Answers:
    """Stands for `Traits`. A trait that could not be looked up fails only the strategy that reads it."""

    def __init__(self, traits: Traits, wanted: Collection[str], declared: set[frozenset[str]]) -> None:
        self._declared = declared
        self._errors: dict[str, InputError] = {}
        for name in wanted:
            try:
                setattr(self, name, getattr(traits, name))
            except InputError as error:
                self._errors[name] = error

    def __getattr__(self, name: str) -> Any:
        raise vars(self).get("_errors", {}).get(name) or AttributeError(name)

    def equivalents(self, _predicates: Sequence[str]) -> set[frozenset[str]]:
        return self._declared
