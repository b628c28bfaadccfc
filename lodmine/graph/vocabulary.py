"""The predicates that have a meaning for lodmine, and the prefixes that every graph knows."""

PREFIXES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "xsd": "http://www.w3.org/2001/XMLSchema#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "dcterms": "http://purl.org/dc/terms/",
    "dct": "http://purl.org/dc/terms/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "foaf": "http://xmlns.com/foaf/0.1/",
    "schema": "http://schema.org/",
    "gn": "http://www.geonames.org/ontology#",
    "pc": "http://purl.org/procurement/public-contracts#",
    "dbo": "http://dbpedia.org/ontology/",
    "dbp": "http://dbpedia.org/property/",
    "dbr": "http://dbpedia.org/resource/",
    "dbc": "http://dbpedia.org/resource/Category:",
    "yago": "http://dbpedia.org/class/yago/",
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
}

RELATIVE_BASE = "relative:/"
"""What relative IRIs are resolved against. It is fixed, so that results do not depend on a file's folder."""


def iris(*names: str) -> tuple[str, ...]:
    """The full IRIs of names with a well-known prefix."""
    return tuple(PREFIXES[prefix] + local for prefix, local in (name.split(":") for name in names))


TYPE = iris("rdf:type", "wdt:P31")
SUBCLASS = iris("rdfs:subClassOf", "wdt:P279")
CATEGORY = iris("dcterms:subject")
BROADER = iris("skos:broader")
LABEL = (
    *iris("rdfs:label", "skos:prefLabel", "foaf:name", "schema:name"),
    "https://schema.org/name",
    *iris("gn:name", "dcterms:title", "dc:title"),
)
"""In order of preference."""
SHOWN_NAME = (*LABEL, *(f"http://swrc.ontoware.org/ontology#{name}" for name in ("name", "title")))
"""What a thing is called on a page. Linking and the leak guard go by labels alone."""
