"""The feature sets and the strategies."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from lodmine.options import Option, Part, Registry


@dataclass(frozen=True, kw_only=True)
class Strategy(Part):
    formula: str
    """In LaTeX."""
    trait: str = ""
    """What the formula needs to know of each feature's resource: an attribute of `Traits`."""
    supervised: bool = False
    """Its trait is the feature's lean towards one class of the training rows."""
    advanced: bool = False


@dataclass(frozen=True, kw_only=True)
class FeatureSet(Part):
    """Its code takes a graph, the sorted numbers of distinct entities, and its options; it gives blocks."""

    strategies: tuple[str, ...]
    """Those that are compared when none is named."""
    advanced: bool = False
    transductive_when: tuple[tuple[str, Any], ...] = ()
    """Pairs of an option and a value."""
    always_transductive: bool = False

    def transductive(self, settings: Mapping[str, Any]) -> bool:
        """Whether, under these settings, a row's features depend on which other rows are counted with it."""
        return self.always_transductive or any(
            settings.get(name, self.option(name).default) == value for name, value in self.transductive_when
        )


STRATEGIES = Registry(
    "strategy",
    Strategy(
        name="binary",
        title="Binary",
        help="Is the fact there at all? How often does not matter.",
        formula=r"1 \text{ if } c > 0",
        code="lodmine.features.strategies:binary",
    ),
    Strategy(
        name="count",
        title="Count",
        help="How often is it there? Well-described entities get large values.",
        formula="c",
        code="lodmine.features.strategies:count",
    ),
    Strategy(
        name="relative",
        title="Relative count",
        help="What share of this row's facts is it? Large and small entities become comparable.",
        formula=r"\dfrac{c}{T}",
        code="lodmine.features.strategies:relative",
    ),
    Strategy(
        name="tfidf",
        title="TF-IDF",
        help="Its share, times its rarity. A fact that every row has weighs nothing.",
        formula=r"\dfrac{c}{T} \cdot \ln \dfrac{N}{\mathit{df}}",
        code="lodmine.features.strategies:tfidf",
    ),
    Strategy(
        name="bm25",
        title="BM25",
        help="Like TF-IDF, but a fact that is repeated counts less and less.",
        formula=r"\ln\left(1 + \dfrac{N - \mathit{df} + 0.5}{\mathit{df} + 0.5}\right)"
        r" \cdot \dfrac{2.2\,c}{c + 1.2\,(0.25 + 0.75\,T / \bar{T})}",
        code="lodmine.features.strategies:bm25",
        advanced=True,
    ),
    Strategy(
        name="hierarchy",
        title="Hierarchy",
        help="TF-IDF, with more weight for types and categories that lie deep in their hierarchy.",
        formula=r"\dfrac{c}{T} \cdot \ln \dfrac{N}{\mathit{df}} \cdot (1 + \text{depth})",
        code="lodmine.features.strategies:hierarchy",
        trait="depth",
        advanced=True,
    ),
    *(
        Strategy(
            name=f"fan_{way}",
            title=f"Fan-{way}",
            help=f"Its share, damped where many of the graph's triples {verb} the feature's resource.",
            formula=rf"\dfrac{{c}}{{T}} \Big/ \ln(e + \text{{fan-{way}}})",
            code="lodmine.features.strategies:by_fan",
            trait=f"fan_{way}",
            advanced=True,
        )
        for way, verb in (("in", "reach"), ("out", "leave"))
    ),
    Strategy(
        name="tfrf",
        title="TF-RF",
        help="Its share, with more weight where a training rows of one class have it, and only b others.",
        formula=r"\dfrac{c}{T} \cdot \log_2\left(2 + \dfrac{a}{\max(1, b)}\right)",
        code="lodmine.features.strategies:tfrf",
        supervised=True,
        advanced=True,
    ),
    Strategy(
        name="none",
        title="Plain values",
        help="For numbers, which are standardised and not weighted.",
        formula=r"\dfrac{x - \bar{x}}{s}",
        code="lodmine.features.strategies:count",
        advanced=True,
    ),
)

_FOR_OBJECTS = ("binary", "relative", "tfidf")
_FOR_RELATIONS = ("binary", "count", "relative", "tfidf")

MIN_FREQUENCY = Option(
    "min_frequency",
    int,
    1,
    "Keep only the features that at least this many training rows have.",
    minimum=1,
    advanced=True,
)
SELECT = Option(
    "select",
    str,
    "none",
    'Choose features on the training rows: by their "score" against the target, or by the hierarchy.',
    choices=("none", "score", "shsel", "tsel", "top_down"),
    advanced=True,
)
KEEP = Option("keep", int, 100, 'How many features "score" and "tsel" keep.', minimum=1, advanced=True)
FUSE = Option(
    "fuse",
    str,
    "none",
    "Where a column is linked to several graphs: merge the properties that mean the same, by this rule.",
    choices=("none", "first", "vote", "median", "mean"),
    advanced=True,
)
FITTED_OPTIONS = (MIN_FREQUENCY, SELECT, KEEP, FUSE)
"""Options that act in each fold, not when the graph is counted."""

_PATTERNS = "a name, IRI or prefixed name fits one of these; * stands for any text."
SCOPE_OPTIONS = (
    Option("include", str, None, f"Keep only the features in which {_PATTERNS}", many=True, advanced=True),
    Option("exclude", str, None, f"Drop the features in which {_PATTERNS}", many=True, advanced=True),
    Option(
        "graph",
        str,
        "all",
        "Count only the links to the graph of this name.",
        advanced=True,
        refers_to="graph",
    ),
)
"""Options that say which of a set's counts are wanted."""

_SHARED_OPTIONS = (MIN_FREQUENCY, SELECT, KEEP, *SCOPE_OPTIONS)
_SUPERCLASSES = Option("superclasses", bool, False, "Add all classes above them.")
_DEPTH = Option("depth", int, 2, "How many steps to walk from the entity.", minimum=1, maximum=8)
_ROUTE_OPTIONS = (
    Option("incoming", bool, False, "Also walk triples backwards.", advanced=True),
    Option("inference", bool, False, "First add the triples that the RDFS schema implies.", advanced=True),
    Option(
        "max_degree",
        int,
        None,
        "Do not walk through hubs: resources in more triples than this.",
        minimum=1,
        advanced=True,
    ),
)
_WALK_OPTIONS = (
    Option("words", bool, True, "Count the words of the literals on the way."),
    Option(
        "language",
        str,
        None,
        'Take words only from literals in this language, such as "en", or in none.',
        advanced=True,
    ),
    *_ROUTE_OPTIONS,
    *_SHARED_OPTIONS,
)

FEATURE_SETS = Registry(
    "feature set",
    FeatureSet(
        name="types",
        title="Types",
        help="The classes that an entity belongs to.",
        code="lodmine.features.relations:types",
        strategies=_FOR_OBJECTS,
        options=(_SUPERCLASSES, *_SHARED_OPTIONS),
    ),
    FeatureSet(
        name="categories",
        title="Categories",
        help="The categories that an entity is filed under.",
        code="lodmine.features.relations:categories",
        strategies=_FOR_OBJECTS,
        options=(
            Option("broader", int, 0, "Add broader categories, this many steps up.", minimum=0, maximum=20),
            *_SHARED_OPTIONS,
        ),
    ),
    FeatureSet(
        name="values",
        title="Values",
        help="The things that an entity points to, each with its predicate.",
        code="lodmine.features.relations:values",
        strategies=_FOR_OBJECTS,
        options=(
            Option("predicate", str, None, "Use this predicate only.", refers_to="predicate"),
            FUSE,
            *_SHARED_OPTIONS,
        ),
    ),
    FeatureSet(
        name="rel_out",
        title="Outgoing relations",
        help="How often each predicate leaves an entity.",
        code="lodmine.features.relations:rel_out",
        strategies=_FOR_RELATIONS,
        options=_SHARED_OPTIONS,
    ),
    FeatureSet(
        name="rel_in",
        title="Incoming relations",
        help="How often each predicate reaches an entity.",
        code="lodmine.features.relations:rel_in",
        strategies=_FOR_RELATIONS,
        options=_SHARED_OPTIONS,
    ),
    FeatureSet(
        name="rel_in_out",
        title="Relations both ways",
        help="Incoming and outgoing relations, side by side.",
        code="lodmine.features.relations:rel_in_out",
        strategies=_FOR_RELATIONS,
        options=_SHARED_OPTIONS,
    ),
    FeatureSet(
        name="qualified_out",
        title="Qualified outgoing relations",
        help="How many things of each type an entity points to, for each predicate.",
        code="lodmine.features.qualified:qualified_out",
        strategies=_FOR_RELATIONS,
        options=(_SUPERCLASSES, *_SHARED_OPTIONS),
    ),
    FeatureSet(
        name="qualified_in",
        title="Qualified incoming relations",
        help="How many things of each type point to an entity, for each predicate.",
        code="lodmine.features.qualified:qualified_in",
        strategies=_FOR_RELATIONS,
        options=(_SUPERCLASSES, *_SHARED_OPTIONS),
    ),
    FeatureSet(
        name="literals",
        title="Numbers and dates",
        help="The numbers, dates and booleans that are stated of an entity.",
        code="lodmine.features.literals:literals",
        strategies=("none",),
        options=(FUSE, *_SHARED_OPTIONS),
    ),
    FeatureSet(
        name="wl",
        title="Weisfeiler-Lehman kernel",
        help="The small patterns of triples around an entity, and the words in them.",
        code="lodmine.features.kernels.wl:wl",
        strategies=("count",),
        options=(
            _DEPTH,
            Option(
                "iterations",
                int,
                4,
                "How far a pattern grows. Two iterations add one triple.",
                minimum=0,
                maximum=16,
            ),
            Option(
                "direction",
                str,
                "up",
                'Patterns of what lies beyond ("up"), or of what leads there from any row ("down").',
                choices=("up", "down"),
                advanced=True,
            ),
            *_WALK_OPTIONS,
        ),
        transductive_when=(("direction", "down"),),
    ),
    FeatureSet(
        name="paths",
        title="Path kernel",
        help="The paths that lead away from an entity, and the words at their ends.",
        code="lodmine.features.kernels.paths:paths",
        strategies=("count",),
        options=(_DEPTH, *_WALK_OPTIONS),
    ),
    FeatureSet(
        name="rdf2vec",
        title="RDF2Vec",
        help="A short vector for each entity, learnt from random walks as if they were sentences.",
        code="lodmine.features.rdf2vec:rdf2vec",
        strategies=("none",),
        options=(
            _DEPTH,
            Option("walks", int, 200, "How many walks to draw for each entity.", minimum=1, maximum=10_000),
            Option("dimensions", int, 100, "How many numbers a vector has.", minimum=1, maximum=1_000),
            Option("epochs", int, 10, "How often to learn from each walk.", minimum=1, maximum=1_000),
            Option("seed", int, 0, "Another seed, other vectors.", minimum=0, maximum=10**9, advanced=True),
            *_ROUTE_OPTIONS,
            *_SHARED_OPTIONS,
        ),
        advanced=True,
        always_transductive=True,
    ),
    FeatureSet(
        name="sparql",
        title="Custom SPARQL",
        help="The answers to your own query: IRIs and texts are counted, and numbers kept as they are.",
        code="lodmine.features.sparql_set:sparql",
        strategies=_FOR_RELATIONS,
        options=(
            Option(
                "query",
                str,
                "SELECT ?type (COUNT(*) AS ?facts) { ?entity ?p ?o OPTIONAL { ?entity a ?type } } GROUP BY ?type",
                "A SELECT query in which ?entity stands for the row's entity.",
            ),
            *_SHARED_OPTIONS,
        ),
        advanced=True,
    ),
)
