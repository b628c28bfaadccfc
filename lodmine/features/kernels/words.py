"""The words of literals."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from lodmine.arrays import Hashes, Ints, mixed, spread
from lodmine.features.kernels.counts import Counts, count_keys
from lodmine.graph.graph import Graph
from lodmine.graph.terms import hash_texts
from lodmine.graph.values import looks_like_number
from lodmine.graph.vocabulary import iris

_FRACTIONS = iris("xsd:double", "xsd:float", "xsd:decimal")
_DIGITS = 6  # Virtuoso answers with no more


class Bags(NamedTuple):
    """The words of some terms. Those of term i are `words[starts[i]:stops[i]]`, as places in `vocabulary`."""

    starts: Ints
    stops: Ints
    words: Ints
    vocabulary: pa.Array
    hashes: Hashes

    @property
    def sizes(self) -> Ints:
        return self.stops - self.starts


class WordCounts(NamedTuple):
    counts: Counts
    example: Ints
    """For each column, one of the literals that were counted in it."""
    word: Ints


def bags_of_words(graph: Graph, literals: Ints, language: str | None) -> Bags:
    """Cut literals into runs of letters and digits, in lower case. A number stays whole."""
    codes, wanted = pd.factorize(literals)
    parts = graph.terms.literals(wanted)
    text = parts.text if not language else pc.if_else(_in_language(parts.language, language), parts.text, "")
    text = _by_value(pc.utf8_trim_whitespace(pc.utf8_lower(pc.utf8_normalize(text, "NFKC"))), parts.datatype)
    spaced = pc.if_else(
        looks_like_number(text), text, pc.replace_substring_regex(text, r"[^\pL\pM\pN ]+", " ")
    )
    pieces = pc.ascii_split_whitespace(spaced)
    filled = pc.not_equal(pieces.values, "").to_numpy(zero_copy_only=False)
    bounds = np.r_[0, np.cumsum(filled)][pieces.offsets.to_numpy()]
    words = pieces.values.filter(filled).dictionary_encode()
    hashes = hash_texts(words.dictionary.to_numpy(zero_copy_only=False))
    return Bags(bounds[codes], bounds[codes + 1], words.indices.to_numpy(), words.dictionary, hashes)


def count_words(
    visitors: sparse.csr_array, places: Ints, contexts: Hashes, bags: Bags, literals: Ints
) -> WordCounts:
    """A column for each word in each context. Each of `literals`, a position in `bags`, lies at a place."""
    owners, positions = spread(bags.starts[literals], bags.stops[literals])
    words = bags.words[positions]
    counts, examples = count_keys(visitors, places[owners], mixed(contexts[owners], bags.hashes[words]))
    return WordCounts(counts, owners[examples].astype(np.int32), words[examples])


def _by_value(text: pa.Array, datatypes: pa.Array) -> pa.Array:
    """One spelling for each typed fraction, since stores keep only its value: 2.49e7 is 24900000."""
    typed = pc.and_(pc.is_in(datatypes, pa.array(_FRACTIONS, datatypes.type)), looks_like_number(text))
    typed = pc.and_(typed, pc.invert(pc.match_substring(text, ",")))
    spelt = [f"{float(number):.{_DIGITS}g}" for number in text.filter(typed).to_pylist()]
    return pc.replace_with_mask(text, typed, pa.array(spelt, text.type))


def _in_language(tags: pa.Array, language: str) -> pa.Array:
    """A language takes its variants, such as "en-GB", untagged literals, and those tagged "mul"."""
    tags, language = pc.utf8_lower(tags), language.strip().lower()
    return pc.or_(
        pc.is_in(tags, pa.array(["", "mul", language], tags.type)), pc.starts_with(tags, f"{language}-")
    )
