"""The ways to read a cell as a name."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from lodmine.arrays import Ints
from lodmine.linking.folding import as_arrow, folded, split_qualifiers
from lodmine.linking.links import Mention

LONGEST_NAME = 300  # characters; more is prose, and only its beginning can be a name
_MOST_PARTS = 3
_MOST_PREFIX_WORDS = 8
_BETWEEN_NAMES = re.compile(r"\s[-–—]\s|[|;/]|\saka\s")
_FOOTNOTE = re.compile(r"(?<=\w)\s*(\[\w{1,2}\]|[*†‡]+)$")


class Reading(NamedTuple):
    words: str
    unqualified: bool = False
    """The cell's qualifier is left off."""
    part: bool = False
    """One of several names in the cell."""


@dataclass(frozen=True)
class Cell:
    text: str
    readings: tuple[Reading, ...]
    qualifier: str
    context: tuple[str, ...]
    repeated: bool


def tidied(text: str) -> str:
    """A cell without what copying from a web page adds."""
    # Without its semicolon, "&copy" is more likely part of a name than an entity.
    plain = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return " ".join(unicodedata.normalize("NFC", plain).split())


def read_cells(mentions: Sequence[Mention]) -> list[Cell]:
    texts = [tidied(mention.text)[:LONGEST_NAME] for mention in mentions]
    found = [(at, text, False, False) for at, text in enumerate(texts)]
    qualified, bases, tails = split_qualifiers(texts)
    qualifiers = dict(zip(qualified.tolist(), tails.to_pylist(), strict=True))
    found += [(at, base, True, False) for at, base in zip(qualifiers, bases.to_pylist(), strict=True)]
    for at, text in enumerate(texts):
        if _FOOTNOTE.search(text):
            found.append((at, _FOOTNOTE.sub("", text), False, False))
        if len(parts := _BETWEEN_NAMES.split(text)) > 1:
            found += [(at, part, False, True) for part in parts[:_MOST_PARTS] if len(part.strip()) > 2]
    readings: list[dict[str, Reading]] = [{} for _ in texts]
    for (at, _, *how), words in zip(found, folded([each[1] for each in found]).to_pylist(), strict=True):
        if words.strip():
            readings[at].setdefault(words, Reading(words, *how))
    return [
        Cell(
            text,
            tuple(readings[at].values()),
            qualifiers.get(at, ""),
            mentions[at].context,
            mentions[at].repeated,
        )
        for at, text in enumerate(texts)
    ]


def readings_of(cells: Sequence[Cell], chosen: Sequence[int]) -> tuple[Ints, pa.Array]:
    """The chosen cells' readings, as (the cell's number, the words)."""
    return _columns([(at, reading.words) for at in chosen for reading in cells[at].readings])


def prefixes_of(cells: Sequence[Cell], chosen: Sequence[int]) -> tuple[Ints, pa.Array]:
    """The chosen cells' first word, first two words and so on, as (the cell's number, the words)."""
    split = [(at, reading.words.split()) for at in chosen for reading in cells[at].readings[:1]]
    return _columns(
        [
            (at, " ".join(words[:size]))
            for at, words in split
            for size in range(1, min(len(words), _MOST_PREFIX_WORDS + 1))
        ]
    )


def word_shares(cells: Sequence[Cell]) -> dict[str, float]:
    """For each word, the share of the other cells that hold it too. "Airport" tells little among airports."""
    names = {cell.readings[0].words for cell in cells if cell.readings}
    counts = Counter(word for name in names for word in set(name.split()))
    return {word: (count - 1) / (len(names) + 5) for word, count in counts.items()}


def _columns(pairs: Sequence[tuple[int, str]]) -> tuple[Ints, pa.Array]:
    return np.array([at for at, _ in pairs], np.int64), as_arrow([words for _, words in pairs])
