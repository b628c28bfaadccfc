"""The linkers. Each one's code takes a source, distinct mentions, a progress callback and its options."""

from dataclasses import replace

from lodmine.linking.services import LOOKUP_SERVICES, TEXT_SERVICES
from lodmine.options import Option, Part, Registry

THRESHOLD = 0.5
FOLLOWING = "same_as"

_TYPE = Option("type", str, None, "Link only to entities of this class.", refers_to="class")
_LIST_TYPE = replace(_TYPE, help="The class to pick from a disambiguation page's list.", advanced=True)
_CONTEXT = Option(
    "context",
    str,
    None,
    "Columns that tell namesakes apart, such as a city's country.",
    many=True,
    refers_to="column",
)
_LANGUAGE = Option("language", str, "en", "The cells' language, as a tag such as en or de.", advanced=True)
_THRESHOLD = Option(
    "threshold",
    float,
    THRESHOLD,
    "Leave a cell unlinked below this score.",
    minimum=0,
    maximum=1,
    advanced=True,
)

LINKERS = Registry(
    "linking method",
    Part(
        name="label",
        title="By name",
        help="Finds the entity that the cell names, despite misspellings, qualifiers and namesakes.",
        code="lodmine.linking.label:by_label",
        options=(_TYPE, _CONTEXT, _LANGUAGE, _THRESHOLD),
    ),
    Part(
        name="iri",
        title="The cell is an IRI",
        help="Takes the cell as an IRI or a prefixed name, or as several parted by spaces.",
        code="lodmine.linking.direct:by_iri",
        options=(_LIST_TYPE,),
    ),
    Part(
        name="pattern",
        title="By a pattern",
        help="Puts the cell into a pattern to make an IRI.",
        code="lodmine.linking.direct:by_pattern",
        options=(
            Option("pattern", str, "http://dbpedia.org/resource/{}", "An IRI with {} where the cell goes."),
            _LIST_TYPE,
        ),
    ),
    Part(
        name="lookup",
        title="By a search service",
        help="Ranks what DBpedia Lookup, Wikidata's search or a Reconciliation service finds for the cell.",
        code="lodmine.linking.lookup:by_lookup",
        options=(
            Option("service", str, LOOKUP_SERVICES[0], "The kind of service.", choices=LOOKUP_SERVICES),
            Option("address", str, None, "The service's address, if it is not the public one."),
            _TYPE,
            _CONTEXT,
            _LANGUAGE,
            _THRESHOLD,
        ),
    ),
    Part(
        name="text",
        title="Entities in a text",
        help="Finds all entities that a text mentions, by the graph's own labels or by DBpedia Spotlight.",
        code="lodmine.linking.text:by_text",
        options=(
            Option("service", str, TEXT_SERVICES[0], "What finds the names.", choices=TEXT_SERVICES),
            Option("address", str, None, "A Spotlight server to ask, in place of either.", advanced=True),
            _TYPE,
            _LANGUAGE,
            replace(_THRESHOLD, help="Leave out a mention below this score."),
        ),
    ),
    Part(
        name=FOLLOWING,
        title="By following owl:sameAs",
        help="Starts from the column's link to another graph, or from its IRIs, and follows owl:sameAs here.",
        code="lodmine.linking.same_as:by_same_as",
        options=(
            Option("hops", int, 1, "How many statements to follow, one after another.", minimum=1, maximum=5),
            Option(
                "predicates", str, ("owl:sameAs",), "What to follow, in any graph.", many=True, advanced=True
            ),
        ),
    ),
)
