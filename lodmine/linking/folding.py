"""The plain forms in which names are compared, alike for cells and for labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Bools, Hashes, Ints
from lodmine.graph.terms import hash_texts

Texts: TypeAlias = Sequence[str] | pa.Array

COPIES = 6
"""How many times their own size some texts take while they are folded or hashed."""

_LETTERS = {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
# Single letters are left alone: "X" is more often a letter than a ten.
_NUMERALS = {"ii": 2, "iii": 3, "iv": 4, "vi": 6, "vii": 7, "viii": 8, "ix": 9, "xi": 11, "xii": 12}
_SAME_WORDS = {numeral: str(value) for numeral, value in _NUMERALS.items()} | {
    "st": "saint",
    "mt": "mount",
    "ft": "fort",
    "intl": "international",
    "univ": "university",
    "corp": "corporation",
    "the": "",
}
_QUALIFIED = r"(?s)^(?P<base>[^(\[,]+)(?P<qualifier>[(\[].*[)\]]\W*|,\s*\D.*)$"


def as_arrow(texts: Texts) -> pa.Array:
    return (
        texts.cast(pa.large_string()) if isinstance(texts, pa.Array) else pa.array(texts, pa.large_string())
    )


def flags(mask: pa.Array) -> Bools:
    return np.asarray(mask.to_numpy(zero_copy_only=False), bool)


def folded(texts: Texts) -> pa.Array:
    """Each text as lower-case words parted by spaces, without accents, punctuation or abbreviations."""
    lower = pc.utf8_lower(as_arrow(texts))
    plain = pc.replace_substring(lower, "&", " and ")
    accented = pc.invert(pc.string_is_ascii(plain))
    if accented.true_count:
        plain = pc.replace_with_mask(plain, accented, _without_accents(plain.filter(accented)))
    plain = pc.replace_substring(plain, "'", "")
    # Spaces stay out of the pattern, so that most names need no replacement.
    words = pc.ascii_split_whitespace(pc.replace_substring_regex(plain, r"[^\pL\pN\pM ]+", " "))
    same = pc.index_in(words.values, as_arrow(list(_SAME_WORDS)))
    spelt_out = pc.coalesce(as_arrow(list(_SAME_WORDS.values())).take(same), words.values)
    kept = flags(pc.not_equal(spelt_out, ""))
    offsets = np.r_[0, np.cumsum(kept)][words.offsets.to_numpy()]
    space = pa.scalar(" ", pa.large_string())
    joined = pc.binary_join(pa.LargeListArray.from_arrays(offsets, spelt_out.filter(kept)), space)
    return pc.if_else(pc.equal(joined, ""), lower, joined)  # "!!!" and "The The" are names too


def _without_accents(texts: pa.Array) -> pa.Array:
    bare = pc.replace_substring_regex(texts, "[´’‘ʻʼ™®]", "")
    bare = pc.replace_substring_regex(pc.utf8_normalize(bare, "NFKD"), r"[\x{300}-\x{36f}]+", "")
    for letter, plain in _LETTERS.items():
        bare = pc.replace_substring(bare, letter, plain)
    return pc.utf8_lower(bare)


def squeezed(words: pa.Array) -> pa.Array:
    """Folded names without their spaces, which makes "Wal-Mart" and "Walmart" equal."""
    return pc.replace_substring(words, " ", "")


def key_hashes(words: pa.Array) -> Hashes:
    return hash_texts(squeezed(words).to_numpy(zero_copy_only=False))


def split_qualifiers(texts: Texts) -> tuple[Ints, pa.Array, pa.Array]:
    """Which names are like "Heat (film)" or "Paris, Texas", with what stands before and after the cut."""
    texts = as_arrow(texts)
    likely = np.flatnonzero(flags(pc.match_substring_regex(texts, r"[(\[,]")))
    parts = pc.extract_regex(texts.take(likely), _QUALIFIED)
    found = parts.drop_null()
    return likely[flags(parts.is_valid())], found.field("base"), found.field("qualifier")


@dataclass(frozen=True)
class Forms:
    """Some names, folded: first each in full, then again those that have a qualifier, without it."""

    owner: Ints
    words: pa.Array

    @classmethod
    def of(cls, texts: Texts) -> "Forms":
        texts = as_arrow(texts)
        qualified, bases, _ = split_qualifiers(texts)
        return cls(np.r_[np.arange(len(texts)), qualified], folded(pa.concat_arrays([texts, bases])))

    def by_owner(self) -> list[list[str]]:
        """For each name, its full form and then any shorter one."""
        grouped: dict[int, list[str]] = {}
        for owner, words in zip(self.owner.tolist(), self.words.to_pylist(), strict=True):
            grouped.setdefault(owner, []).append(words)
        return list(grouped.values())
