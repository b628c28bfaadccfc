"""All the names that a graph gives its entities, indexed once."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lodmine.arrays import Bools, Floats, Ints, distinct, positions_in, spread
from lodmine.graph.graph import Graph
from lodmine.graph.hierarchy import classes_of
from lodmine.graph.names import local_name, predicates_of
from lodmine.graph.vocabulary import LABEL, TYPE, iris
from lodmine.linking.folding import Forms, as_arrow, flags, key_hashes
from lodmine.linking.near import SpellingIndex, WordIndex
from lodmine.linking.services import main_language
from lodmine.progress import Progress, silent

ALTERNATIVE_LABEL = (
    *iris("skos:altLabel", "skos:hiddenLabel", "schema:alternateName", "dbo:alias", "foaf:nick"),
    *iris("gn:alternateName", "gn:officialName", "gn:shortName", "dcterms:alternative"),
    "https://schema.org/alternateName",
)
NAMING = LABEL + ALTERNATIVE_LABEL
_PROPERTY_CLASSES = iris("rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty")
_QUERIES_AT_ONCE = 500  # bounds the memory that a search for near names takes

Hits: TypeAlias = pd.DataFrame
"""Names that may be meant: mention (a number), entity, name, and whether it is alternative or foreign.

A service's hits also have their `service_rank`, and the chance that it has `vouched` for whatever the name.
"""


def hits_of(mention: Ints, entity: Ints, name: Sequence[str], alternative: Bools, foreign: Bools) -> Hits:
    return pd.DataFrame(
        {
            "mention": np.asarray(mention, np.int64),
            "entity": np.asarray(entity, np.int64),
            "name": pd.Series(name, dtype=object),
            "alternative": np.asarray(alternative, bool),
            "foreign": np.asarray(foreign, bool),
            "service_rank": 0.0,
            "vouched": 0.0,
        }
    )


def in_language(tags: pa.Array, language: str) -> Bools:
    """Which language tags suit a language. No tag, and Wikidata's "mul", suit all."""
    main = pc.replace_substring_regex(pc.utf8_lower(tags), "-.*", "")
    return flags(pc.is_in(main, as_arrow([main_language(language), "mul", ""])))


class NameIndex:
    """Labels, or the last part of the IRI where there is none. The costly parts are built on first use."""

    def __init__(self, graph: Graph) -> None:
        naming = graph.having(NAMING) & graph.terms.is_literal(graph.objects)
        stated = np.flatnonzero(naming & graph.terms.is_iri(graph.subjects))
        vocabulary = graph.having(TYPE) & np.isin(graph.objects, graph.terms.known(_PROPERTY_CLASSES))
        stated = stated[
            ~np.isin(graph.subjects[stated], np.r_[predicates_of(graph), graph.subjects[vocabulary]])
        ]
        literals = graph.terms.literals(graph.objects[stated])
        main = np.isin(graph.predicates[stated], graph.terms.known(LABEL))
        bare = _unlabelled(graph, graph.subjects[stated[main]])
        last_parts = as_arrow([local_name(iri) for iri in graph.terms.iris(bare)])

        self._entities = np.r_[graph.subjects[stated], bare]
        self._texts = pa.concat_arrays([as_arrow(literals.text), last_parts])
        self._alternative = np.r_[~main, np.zeros(len(bare), bool)]
        tags = pa.concat_arrays([as_arrow(literals.language), as_arrow([""] * len(bare))])
        self._languages = tags.dictionary_encode()
        self._degrees = np.bincount(graph.objects, minlength=len(graph.terms))[self._entities]
        self._forms = Forms.of(self._texts)
        hashes = key_hashes(self._forms.words)
        self._by_hash = np.argsort(hashes)
        self._hashes = hashes[self._by_hash]

    @classmethod
    def of(cls, graph: Graph) -> "NameIndex":
        return graph.derived("name index", lambda: cls(graph))

    def __len__(self) -> int:
        return len(self._entities)

    def equal(self, words: pa.Array) -> tuple[Ints, Ints]:
        """The pairs (query, name) that are equal once folded, with or without the name's qualifier."""
        hashes = key_hashes(words)
        queries, at = spread(
            np.searchsorted(self._hashes, hashes), np.searchsorted(self._hashes, hashes, "right")
        )
        return queries, self._forms.owner[self._by_hash[at]]

    def near(self, words: pa.Array, favoured: Ints, progress: Progress = silent) -> tuple[Ints, Ints]:
        """The pairs (query, name) that differ by a typing error, or by some words.

        Of many such names, those of well-known entities and of the (sorted) `favoured` ones are kept.
        """

        def promise(forms: Ints) -> Floats:
            names = self._forms.owner[forms]
            return 0.04 * np.log1p(self._degrees[names]) + 0.6 * (
                positions_in(favoured, self._entities[names]) >= 0
            )

        queries, names = [np.zeros(0, int)], [np.zeros(0, int)]
        for first in range(0, len(words) if len(self) else 0, _QUERIES_AT_ONCE):
            progress("Searching for near names", first, len(words))
            some = words[first : first + _QUERIES_AT_ONCE]
            for query, form in (self._spellings.find(some), self.words.find(some, promise)):
                queries.append(query + first)
                names.append(self._forms.owner[form])
        return np.concatenate(queries), np.concatenate(names)

    def entities(self, names: Ints) -> Ints:
        return self._entities[names]

    def hits(self, mentions: Ints, names: Ints, language: str) -> Hits:
        size = max(len(self), 1)
        mentions, names = np.divmod(distinct(mentions.astype(np.int64) * size + names), size)
        suits = in_language(self._languages.dictionary, language)[self._languages.indices.to_numpy()[names]]
        texts = self._texts.take(names).to_pylist()
        return hits_of(mentions, self._entities[names], texts, self._alternative[names], ~suits)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self._forms.words)

    @cached_property
    def _spellings(self) -> SpellingIndex:
        return SpellingIndex(self._forms.words)


def _unlabelled(graph: Graph, labelled: Ints) -> Ints:
    """The entities that go by their IRI. Among labelled ones, an IRI without facts is just an address."""
    wanted = np.diff(graph.starts("out")) > 0
    if 2 * len(distinct(labelled)) <= wanted.sum():
        wanted[graph.objects] = True
    for others in (labelled, predicates_of(graph), classes_of(graph)):
        wanted[others] = False
    found = np.flatnonzero(wanted)
    return found[graph.terms.is_iri(found)]
