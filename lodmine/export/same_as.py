"""A table's links as owl:sameAs statements."""

import re
from urllib.parse import quote

from rdflib import OWL, RDFS, Graph, Literal, URIRef

from lodmine.process.pipeline import Pipeline

ROW_BASE = "urn:lodmine:"


def same_as(pipeline: Pipeline) -> bytes:
    """Turtle in which each linked cell is a resource, with its text as label. Texts only mention entities."""
    graph = Graph()
    for spec, links in pipeline.checked_links:
        predicate = RDFS.seeAlso if spec.method == "text" else OWL.sameAs
        for row, (cell, iris) in enumerate(zip(pipeline.table.text[links.column], links.iris, strict=True)):
            subject = URIRef(f"{ROW_BASE}{quote(links.column, safe='')}:{row + 1}")
            if iris:
                graph.add((subject, RDFS.label, Literal(cell)))
            for iri in iris:
                valid = re.sub(r'[\x00-\x20<>"{}|^`\\]', lambda found: quote(found[0]), iri)
                graph.add((subject, predicate if len(iris) == 1 else RDFS.seeAlso, URIRef(valid)))
    return graph.serialize(format="turtle", encoding="utf-8")
