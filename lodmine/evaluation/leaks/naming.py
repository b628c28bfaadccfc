"""Names that hold a value of the target, such as "1995 films" or "Horror", and whether they tell true."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Bools, Floats, Ints, distinct, spread
from lodmine.evaluation.leaks.agreement import Match, Tally
from lodmine.evaluation.leaks.answers import Answers, Stated, class_name

LONGEST_NAME = 100
"""Longer texts are prose, which mentions much and states nothing."""

_WORD = re.compile(r"[^\W\d_]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(
    r"(?P<low>(?:(?<![\w-])-)?\d+(?:\.\d+)?)(?:(?P<decade>(?<=0)s\b)|\s*(?:[-–]|to)\s*(?P<high>\d+(?:\.\d+)?))?"
)
_MOST_NUMBERS = 2  # a name with more is a code
_QUESTION_WORDS = ("is", "has", "was")


def words_of(name: str) -> tuple[str, ...]:
    """A name's words, without case or a plural's ending."""
    words = _WORD.findall(_HUMP.sub(" ", name).casefold())
    return tuple(_singular(word) if len(word) > 3 else word for word in words)


def _singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


class Claim(NamedTuple):
    """A term's name says that the answer lies in a closed range."""

    key: int
    family: str
    """What such names share, as "# films" for "1995 films". A family is believed or doubted as a whole."""
    low: float
    high: float


class NameReader:
    """Finds the target's values in names."""

    def __init__(self, answers: Answers, aliases: Iterable[tuple[str, float]] = ()) -> None:
        self._numbers = answers.numeric and not answers.yes_or_no
        self._fractions = bool((answers.values % 1).any())
        self._phrases: dict[tuple[str, ...], float] = {}
        if answers.yes_or_no:
            # Only the column's name says what such a target is about.
            asked = tuple(word for word in words_of(answers.column) if word not in _QUESTION_WORDS)
            if asked:
                self._phrases = {asked: 1.0, ("non", *asked): 0.0, ("not", *asked): 0.0}
                self._phrases[("non" + asked[0], *asked[1:])] = 0.0
        elif not answers.numeric:
            self._phrases = _phrases([*_class_names(answers), *aliases])
        self._lengths = sorted({len(phrase) for phrase in self._phrases}, reverse=True)
        stems = {max(phrase, key=len) for phrase in self._phrases}
        hints = [re.escape(stem.removesuffix("y") or stem) for stem in stems]
        self._hint = r"\d" if self._numbers else "|".join(hints)

    def worth_reading(self, names: pa.Array) -> Ints:
        """A quick look at many names, which lets through all that may hold a value."""
        if not self._hint:
            return np.zeros(0, np.int64)
        # Full case folding and percent-encoding change letters, so such names are always read.
        hinted = pc.match_substring_regex(names, self._hint + "|ß|%[0-9A-F]{2}", ignore_case=True)
        return np.flatnonzero(hinted.to_numpy(zero_copy_only=False))

    def claims(self, key: int, name: str, scope: str = "") -> Iterator[Claim]:
        if len(name) <= LONGEST_NAME:
            for family, low, high in _ranges_in(name) if self._numbers else self._classes_in(name):
                yield Claim(key, f"{scope} {family}", low, high)
                if self._fractions and low == high and low % 1 == 0:  # "4 stars" for 4.2
                    yield Claim(key, f"{scope} about {family}", low - 0.5, low + 0.5)
                    yield Claim(key, f"{scope} from {family}", low, low + 1)

    def _classes_in(self, name: str) -> Iterator[tuple[str, float, float]]:
        words = words_of(name)
        for length in self._lengths:  # the longest only: "very high" does not name "high"
            starts = [at for at in range(len(words) - length + 1) if words[at : at + length] in self._phrases]
            for at in starts:
                value = self._phrases[words[at : at + length]]
                yield " ".join((*words[:at], "#", *words[at + length :])), value, value
            if starts:
                return


def _class_names(answers: Answers) -> Iterator[tuple[str, float]]:
    for value, text in answers.classes.items():
        name = class_name(text)
        # An IRI's last part with a digit is a serial number, which other kinds of things have too.
        if name == text or not re.search(r"\d", name):
            yield name, value


def _phrases(names: Sequence[tuple[str, float]]) -> dict[tuple[str, ...], float]:
    """The words of each name, unless they fit two classes, as with "A+" and "A-"."""
    meanings: dict[tuple[str, ...], set[float]] = {}
    for name, value in names:
        meanings.setdefault(words_of(name), set()).add(value)
    return {words: values.pop() for words, values in meanings.items() if words and len(values) == 1}


def _ranges_in(name: str) -> Iterator[tuple[str, float, float]]:
    found = list(_NUMBER.finditer(name))
    for number in found if len(found) <= _MOST_NUMBERS else ():
        low, before, after = float(number["low"]), name[: number.start()], name[number.end() :]
        if number["decade"]:
            yield f"{before}#s{after}".casefold(), low, float(np.nextafter(low + 10, low))
        elif number["high"] and float(number["high"]) > low:
            yield f"{before}#-#{after}".casefold(), low, float(number["high"])
        else:
            yield f"{before}#{name[number.end('low') :]}".casefold(), low, low


@dataclass(frozen=True)
class Claims:
    """Many claims as arrays, in the order of their keys."""

    keys: Ints
    families: np.ndarray
    low: Floats
    high: Floats

    @classmethod
    def of(cls, claims: Iterable[Claim]) -> "Claims":
        keys, families, low, high = list(zip(*sorted(set(claims)), strict=True)) or [()] * 4
        return cls(np.array(keys, np.int64), np.array(families, object), np.array(low), np.array(high))

    def keys_of(self, families: Iterable[str]) -> Ints:
        wanted = set(families)
        return distinct(self.keys[np.array([family in wanted for family in self.families], bool)])


class Hearing:
    """The claims that one predicate or column makes, held against the answers family by family."""

    def __init__(self, stated: Stated, claims: Claims, answers: Answers) -> None:
        starts, stops = (np.searchsorted(claims.keys, stated.keys, side) for side in ("left", "right"))
        statements, made = spread(starts, stops)
        self._stated, self._answers = stated.where(statements), answers
        self._low, self._high = claims.low[made], claims.high[made]
        used, which = np.unique(made, return_inverse=True)
        self._families, groups = np.unique(claims.families[used], return_inverse=True)
        self._groups = groups[which]

    def __bool__(self) -> bool:
        return len(self._groups) > 0

    def _tally(self, groups: Ints) -> tuple[Tally, Bools]:
        """With which groups are mostly right: a list of many values holds the right one, too."""
        tally = Tally.of(groups, self._stated.rows, self._low, self._high, self._answers)
        return tally, 2 * np.bincount(groups, tally.hit) >= np.bincount(groups)

    def proven(self, trials: float, *, pooled: bool = False) -> set[str]:
        """The families that are right too often for chance; if `pooled`, also all of them together."""
        if not self:
            return set()
        tally, precise = self._tally(self._groups)
        proven = tally.proven(trials * len(self._families)) & precise
        if self._answers.numeric and not self._answers.yes_or_no:
            # One number that goes with one answer may mean anything.
            lows = np.unique(np.c_[self._groups, self._low][tally.hit & proven[self._groups]], axis=0)
            proven &= np.bincount(lows[:, 0].astype(int), minlength=len(proven)) > 1
        elif pooled and not proven.any():
            together, precise = self._tally(np.zeros_like(self._groups))
            proven = tally.close & together.proven(trials) & precise
        return set(self._families[proven])

    def agreeing(self, fewest_rows: int) -> set[str]:
        """The families that are right, though perhaps in too few rows to prove it."""
        if not self:
            return set()
        tally, precise = self._tally(self._groups)
        return set(self._families[tally.close & precise & (tally.rows >= fewest_rows)])

    def match(self, verb: str, families: set[str]) -> Match:
        """The evidence for some families, with an example from the largest."""
        chosen = np.array([family in families for family in self._families])[self._groups]
        hit = self._tally(self._groups)[0].hit & chosen
        exact = hit & (self._low == self._high)
        shown = exact if exact.any() else hit
        example = np.argmax(shown & (self._groups == np.bincount(self._groups[shown]).argmax()))
        match = Match.of(verb, self._stated.where(chosen), hit[chosen])
        return match._replace(row=int(self._stated.rows[example]), key=int(self._stated.keys[example]))
