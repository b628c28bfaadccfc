"""How a cell and a name are alike, as evidence that can be weighed."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property
from itertools import accumulate

import numpy as np
import pandas as pd
from rapidfuzz.distance import OSA
from scipy.special import logit

from lodmine.linking.cells import LONGEST_NAME, Cell, word_shares
from lodmine.linking.folding import Forms
from lodmine.linking.index import Hits, NameIndex
from lodmine.linking.near import best_of_each, most_edits
from lodmine.linking.weights import NAME_WEIGHTS, PRESENCE
from lodmine.progress import Progress

Evidence = dict[str, float]

_NUMBER = re.compile(r"\d+|\b[ivx]\b")
_SMALL_NUMERALS = {"i": "1", "v": "5", "x": "10"}
_LONGEST_ACRONYM = 4
_HOPELESS = -9.0  # no class or context makes up for a name this unlike


class Kind(IntEnum):
    """How a cell departs from the name. A column tends to depart in one way throughout."""

    EQUAL = 0
    MISSPELT = 1
    PREFIX = 2
    PARTIAL = 3


class Likeness:
    """Compares the cells of one column with names."""

    def __init__(self, cells: Sequence[Cell], index: NameIndex, in_prose: bool) -> None:
        self._cells = cells
        self._index = index
        self._in_prose = in_prose
        self._vocabulary: list[str] = []
        self._word_weights: dict[str, float] = {}

    def of(self, hits: Hits, progress: Progress) -> pd.DataFrame:
        """For each mention and entity: its best name, the match's kind and odds, and what was left off."""
        codes, names = pd.factorize(hits["name"].to_numpy())
        forms = Forms.of([name[:LONGEST_NAME] for name in names]).by_owner()
        self._vocabulary = [words for each in forms for words in each]
        columns = {name: at for at, name in enumerate(NAME_WEIGHTS)}
        values = np.zeros((len(hits), len(columns)))
        kinds = np.zeros(len(hits), int)
        for row, (mention, code) in enumerate(zip(hits["mention"].tolist(), codes.tolist(), strict=True)):
            if not row % 5000:
                progress("Comparing names", row, len(hits))
            kinds[row], evidence = self._best(self._cells[mention], names[code], forms[code])
            for name, value in evidence.items():
                values[row, columns[name]] = value
        for name in ("alternative", "foreign", "service_rank"):
            values[:, columns[name]] = hits[name]
        merits = np.maximum(
            values @ list(NAME_WEIGHTS.values()), logit(hits["vouched"].to_numpy()) - PRESENCE
        )
        pairs = (hits["mention"].to_numpy() << 32) + hits["entity"].to_numpy()
        best = best_of_each(pairs, merits, 1)
        best = best[merits[best] > _HOPELESS]
        return pd.DataFrame(
            {name: hits[name].to_numpy()[best] for name in ("mention", "entity", "name")}
            | {"kind": kinds[best], "likeness": merits[best]}
            | {name: values[best, columns[name]] > 0 for name in ("name_qualifier", "cell_qualifier")}
        )

    def _best(self, cell: Cell, name: str, forms: Sequence[str]) -> tuple[Kind, Evidence]:
        if cell.text.casefold() == name.casefold():
            other_case = cell.text != name
            return Kind.EQUAL, {
                "other_case": other_case and not _is_one_case(cell.text),
                "loose_in_prose": self._in_prose and other_case and len(name) <= _LONGEST_ACRONYM,
            }
        pairs = [(reading, at, form) for reading in cell.readings for at, form in enumerate(forms)]
        equal = [pair for pair in pairs if pair[0].words.replace(" ", "") == pair[2].replace(" ", "")]
        best: tuple[float, Kind, Evidence] = (-np.inf, Kind.PARTIAL, {"unrelated": 1.0})
        for reading, shortened, form in equal if equal and not equal[0][0].part else pairs:
            kind, evidence = self._compare(reading.words, form)
            evidence["not_verbatim"] = 1
            evidence["name_qualifier"] = shortened
            evidence["cell_qualifier"] = reading.unqualified
            evidence["part_of_cell"] = reading.part
            evidence["inexact"] = kind != Kind.EQUAL and (shortened or reading.unqualified or reading.part)
            if self._in_prose:  # a graph has a song or a village for almost any word
                evidence["loose_in_prose"] = 1 if " " not in form else shortened / 3
            merit = sum([NAME_WEIGHTS[each] * value for each, value in evidence.items()])
            if merit > best[0]:
                best = merit, kind, evidence
        return best[1:]

    def _compare(self, cell: str, name: str) -> tuple[Kind, Evidence]:
        cell_key, name_key = cell.replace(" ", ""), name.replace(" ", "")
        if cell_key == name_key:
            return Kind.EQUAL, {}
        cell_words, name_words = cell.split(), name.split()
        if sorted(cell_words) == sorted(name_words):
            return Kind.EQUAL, {"reordered": 1}
        evidence: Evidence = {}
        cell_numbers, name_numbers = _numbers(cell), _numbers(name)
        if cell_numbers != name_numbers:
            nested = cell_numbers <= name_numbers or name_numbers <= cell_numbers
            # A small number makes a sequel or a successor; a large one is a year or a model's variant.
            small = any(len(number) < 3 for number in cell_numbers ^ name_numbers)
            evidence |= {"lone_number": small} if nested else {"other_number": 1}
        length = max(len(cell_key), len(name_key))
        edits = OSA.distance(cell_key, name_key, score_cutoff=2)
        # Spaces are no part of a name here either: "RX2 coupe" begins with "RX-2".
        beginnings = list(accumulate(cell_words))
        if is_prefix := name_key in beginnings:
            name_words = cell_words[: beginnings.index(name_key) + 1]
        if edits <= most_edits(length) and not (is_prefix and edits > 1):
            return Kind.MISSPELT, evidence | {
                "misspelt": 1,
                "edit_share": edits / length,
                "second_edit": edits - 1,
            }
        evidence |= self._compare_words(cell_words, name_words)
        return (Kind.PREFIX, evidence | {"prefix": 1}) if is_prefix else (Kind.PARTIAL, evidence)

    def _compare_words(self, cell: list[str], name: list[str]) -> Evidence:
        shared = sum([self._weight(word) for word in cell if word in name])
        cell_only = [word for word in cell if word not in name]
        name_only = [word for word in name if word not in cell]
        loose = 0
        for word in cell_only[:]:
            if twin := next((other for other in name_only if _is_variant(word, other)), None):
                cell_only.remove(word)
                name_only.remove(twin)
                shared += min(self._weight(word), self._weight(twin)) / 2
                loose += 1
        if not shared:
            return {"unrelated": 1}
        cell_rest, name_rest = sum(map(self._weight, cell_only)), sum(map(self._weight, name_only))
        return {
            "partial": 1,
            "loose_words": loose,
            "cell_unmatched": cell_rest / (cell_rest + shared),
            "name_unmatched": name_rest / (name_rest + shared),
            "both_unmatched": min(cell_rest, name_rest),
            "little_shared": max(0.0, 1.2 - shared),
            "same_ends": cell[0] == name[0] and cell[-1] == name[-1],
            "one_word_cell": len(cell) == 1,
            "one_word_name": len(name) == 1,
        }

    def _weight(self, word: str) -> float:
        if word not in self._word_weights:
            # All words in sight are weighed at once, and only when some name is not simply equal.
            readings = [reading.words for cell in self._cells for reading in cell.readings]
            words = list(set(" ".join(self._vocabulary + readings).split()))
            for each, weight in zip(words, self._index.words.weights(words).tolist(), strict=True):
                self._word_weights[each] = weight * (1 - self._shares.get(each, 0))
        return self._word_weights[word]

    @cached_property
    def _shares(self) -> dict[str, float]:
        return word_shares(self._cells)


def _is_one_case(text: str) -> bool:
    return text.islower() or text.isupper()


def _numbers(words: str) -> set[str]:
    return {_SMALL_NUMERALS.get(number, number) for number in _NUMBER.findall(words)}


def _is_variant(word: str, other: str) -> bool:
    """Whether two words differ by a typing error, or one is short for the other."""
    if not (word.isalpha() and other.isalpha()):
        return _SMALL_NUMERALS.get(word, word) == _SMALL_NUMERALS.get(other, other)
    if word.startswith(other) or other.startswith(word):
        return True
    length = min(len(word), len(other))
    return length > 3 and OSA.distance(word, other, score_cutoff=2) <= 1 + (length > 6)
