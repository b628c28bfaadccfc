"""All the names that a graph gives its entities, indexed once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from lodmine import memory
from lodmine.arrays import Bools, Floats, Ints, distinct, positions_in, spread
from lodmine.graph.graph import Graph, Triples
from lodmine.graph.hierarchy import classes_of
from lodmine.graph.names import local_name, predicates_of
from lodmine.graph.texts import pieces_of
from lodmine.graph.vocabulary import LABEL, TYPE, iris
from lodmine.linking.folding import COPIES, Forms, as_arrow, flags, key_hashes
from lodmine.linking.near import SpellingIndex, WordIndex
from lodmine.linking.services import main_language
from lodmine.paged import stretches
from lodmine.progress import Progress, silent

ALTERNATIVE_LABEL = (
    *iris("skos:altLabel", "skos:hiddenLabel", "schema:alternateName", "dbo:alias", "foaf:nick"),
    *iris("gn:alternateName", "gn:officialName", "gn:shortName", "dcterms:alternative"),
    "https://schema.org/alternateName",
)
NAMING = LABEL + ALTERNATIVE_LABEL
_PROPERTY_CLASSES = iris("rdf:Property", "owl:ObjectProperty", "owl:DatatypeProperty")
# The bytes of memory for a name while it is folded, for a name while all are sorted, and for a search.
_FOLDING_COST, _SORTING_COST, _SEARCH_COST = 200, 80, 64_000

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
        self._graph = graph
        entities, names, alternative = _names_in(graph)
        memory.check_room(
            _SORTING_COST * len(names), f"Indexing {len(names):,} names", "Link by IRI or by a pattern"
        )
        self._entities, self._names = graph.kept([entities], np.int32), graph.kept([names], np.int32)
        self._alternative = graph.kept([alternative], bool)
        del entities, names, alternative
        shortened: list[Forms] = []
        self._forms = graph.kept_texts(self._folded(shortened))
        self._owners = graph.kept([np.arange(len(self)), *(each.owner for each in shortened)], np.int64)
        shortened.clear()
        hashes = np.concatenate([key_hashes(piece) for piece in pieces_of(self._forms, COPIES)])
        self._by_hash = graph.kept([np.argsort(hashes)], np.int64)
        hashes.sort()
        self._hashes = graph.kept([hashes], hashes.dtype)

    def _folded(self, shortened: list[Forms]) -> Iterator[pa.Array]:
        """All names in full, and then those that have a qualifier without it, which go into `shortened` too."""
        for some in stretches(len(self), _FOLDING_COST):
            texts, _ = self._texts(self._names[some])
            forms = Forms.of(texts)
            rest = np.arange(len(texts), len(forms.owner))
            shortened.append(Forms(some.start + forms.owner[rest], forms.words.take(rest)))
            yield forms.words[: len(texts)]
        yield from (each.words for each in shortened)

    def _texts(self, terms: Ints) -> tuple[pa.Array, pa.Array]:
        """The text and the language of each label, or of the last part of an IRI."""
        stated = self._graph.terms.is_literal(terms)
        literals = self._graph.terms.literals(terms[stated])
        last_parts = [local_name(iri) for iri in self._graph.terms.iris(terms[~stated])]
        places = np.argsort(np.argsort(~stated, kind="stable"))
        return (
            pa.concat_arrays([as_arrow(literals.text), as_arrow(last_parts)]).take(places),
            pa.concat_arrays([as_arrow(literals.language), as_arrow([""] * len(last_parts))]).take(places),
        )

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
        return queries, self._owners[self._by_hash[at]]

    def near(self, words: pa.Array, favoured: Ints, progress: Progress = silent) -> tuple[Ints, Ints]:
        """The pairs (query, name) that differ by a typing error, or by some words.

        Of many such names, those of well-known entities and of the (sorted) `favoured` ones are kept.
        """

        def promise(forms: Ints) -> Floats:
            entities = self._entities[self._owners[forms]]
            fame = np.log1p(self._graph.counts(entities, "in"))
            return 0.04 * fame + 0.6 * (positions_in(favoured, entities) >= 0)

        queries, names = [np.zeros(0, int)], [np.zeros(0, int)]
        for stretch in stretches(len(words), _SEARCH_COST) if len(self) and len(words) else ():
            progress("Searching for near names", stretch.start, len(words))
            some = words[stretch]
            for query, form in (self._spellings.find(some), self.words.find(some, promise)):
                queries.append(query + stretch.start)
                names.append(self._owners[form])
        return np.concatenate(queries), np.concatenate(names)

    def entities(self, names: Ints) -> Ints:
        return self._entities[names]

    def hits(self, mentions: Ints, names: Ints, language: str) -> Hits:
        size = max(len(self), 1)
        mentions, names = np.divmod(distinct(mentions.astype(np.int64) * size + names), size)
        texts, tags = self._texts(self._names[names])
        foreign = ~in_language(tags, language)
        return hits_of(mentions, self._entities[names], texts.to_pylist(), self._alternative[names], foreign)

    @cached_property
    def words(self) -> WordIndex:
        return WordIndex(self._graph, self._forms)

    @cached_property
    def _spellings(self) -> SpellingIndex:
        return SpellingIndex(self._graph, self._forms)


def _names_in(graph: Graph) -> tuple[Ints, Ints, Bools]:
    """For each name: its entity, its term (a literal, or the entity itself), and whether it is alternative."""
    terms = graph.terms
    properties = graph.edges(terms.known(_PROPERTY_CLASSES), "in", TYPE).other
    vocabulary = terms.marked(np.r_[predicates_of(graph), properties])
    stated = Triples.joined(
        piece.where(
            terms.is_literal(piece.objects) & terms.is_iri(piece.subjects) & ~vocabulary[piece.subjects]
        )
        for piece in graph.stating(terms.known(NAMING))
    )
    main = terms.marked(terms.known(LABEL))[stated.predicates]
    bare = _unlabelled(graph, stated.subjects[main]).astype(np.int32)
    return np.r_[stated.subjects, bare], np.r_[stated.objects, bare], np.r_[~main, np.zeros(len(bare), bool)]


def _unlabelled(graph: Graph, labelled: Ints) -> Ints:
    """The entities that go by their IRI. Among labelled ones, an IRI without facts is just an address."""
    wanted = np.zeros(len(graph.terms), bool)
    for piece in graph.pieces():
        wanted[piece.subjects] = True
    for piece in graph.pieces() if 2 * len(distinct(labelled)) <= wanted.sum() else ():
        wanted[piece.objects] = True
    for others in (labelled, predicates_of(graph), classes_of(graph)):
        wanted[others] = False
    found = np.flatnonzero(wanted)
    return found[graph.terms.is_iri(found)]
