"""The feature sets and the strategies."""

from dataclasses import dataclass

from lodmine.options import Option, Part, Registry


@dataclass(frozen=True, kw_only=True)
class Strategy(Part):
    formula: str
    """In LaTeX."""
    advanced: bool = False


@dataclass(frozen=True, kw_only=True)
class FeatureSet(Part):
    """Its code takes a graph, the sorted numbers of distinct entities, and its options; it gives blocks."""

    strategies: tuple[str, ...]
    """Those that are compared when none is named."""
    advanced: bool = False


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
FITTED_OPTIONS = (MIN_FREQUENCY,)
"""Options that act in each fold, not when the graph is counted."""

FEATURE_SETS = Registry(
    "feature set",
    FeatureSet(
        name="types",
        title="Types",
        help="The classes that an entity belongs to.",
        code="lodmine.features.relations:types",
        strategies=_FOR_OBJECTS,
        options=(Option("superclasses", bool, False, "Add all classes above them."), *FITTED_OPTIONS),
    ),
    FeatureSet(
        name="categories",
        title="Categories",
        help="The categories that an entity is filed under.",
        code="lodmine.features.relations:categories",
        strategies=_FOR_OBJECTS,
        options=(
            Option("broader", int, 0, "Add broader categories, this many steps up.", minimum=0, maximum=20),
            *FITTED_OPTIONS,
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
            *FITTED_OPTIONS,
        ),
    ),
    FeatureSet(
        name="rel_out",
        title="Outgoing relations",
        help="How often each predicate leaves an entity.",
        code="lodmine.features.relations:rel_out",
        strategies=_FOR_RELATIONS,
        options=FITTED_OPTIONS,
    ),
    FeatureSet(
        name="rel_in",
        title="Incoming relations",
        help="How often each predicate reaches an entity.",
        code="lodmine.features.relations:rel_in",
        strategies=_FOR_RELATIONS,
        options=FITTED_OPTIONS,
    ),
    FeatureSet(
        name="rel_in_out",
        title="Relations both ways",
        help="Incoming and outgoing relations, side by side.",
        code="lodmine.features.relations:rel_in_out",
        strategies=_FOR_RELATIONS,
        options=FITTED_OPTIONS,
    ),
)
