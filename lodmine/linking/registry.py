"""The linkers. Each one's code takes a graph, distinct mentions, a progress callback and its options."""

from lodmine.options import Option, Part, Registry

LINKERS = Registry(
    "linking method",
    Part(
        name="label",
        title="By name",
        help="Finds the entity whose label is the cell, whatever its case, accents and punctuation.",
        code="lodmine.linking.label:by_label",
        options=(Option("type", str, None, "Link only to entities of this class.", refers_to="class"),),
    ),
    Part(
        name="iri",
        title="The cell is an IRI",
        help="Takes the cell as an IRI or a prefixed name, or as several parted by spaces.",
        code="lodmine.linking.direct:by_iri",
    ),
    Part(
        name="pattern",
        title="By a pattern",
        help="Puts the cell into a pattern to make an IRI.",
        code="lodmine.linking.direct:by_pattern",
        options=(
            Option("pattern", str, "http://dbpedia.org/resource/{}", "An IRI with {} where the cell goes."),
        ),
    ),
)
