"""The public endpoints that can be chosen by name."""

from dataclasses import dataclass

from lodmine.options import Part, Registry

_RDFS = "http://www.w3.org/2000/01/rdf-schema#"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_FOAF = "http://xmlns.com/foaf/0.1/"
_DBO = "http://dbpedia.org/ontology/"
_DBP = "http://dbpedia.org/property/"
_WDT = "http://www.wikidata.org/prop/direct/"
_WIKIBASE = "http://wikiba.se/ontology#"


@dataclass(frozen=True, kw_only=True)
class Preset(Part):
    """An endpoint's address and ways. Predicates are full IRIs."""

    address: str
    default_graph: str | None = None
    labels: tuple[str, ...]
    """The main label first."""
    housekeeping: tuple[str, ...] = ()
    """Predicates that describe the page and not the thing. They never become features."""
    condition: str = ""
    """A SPARQL expression that ?p must meet, for housekeeping that is too varied to list."""
    labelled_as: tuple[str, str] | None = None
    """IRIs in the first namespace have their labels under the second."""


PRESETS = Registry(
    "endpoint preset",
    Preset(
        name="dbpedia",
        title="DBpedia",
        help="The facts in Wikipedia's infoboxes, with its categories.",
        address="https://dbpedia.org/sparql",
        default_graph="http://dbpedia.org",
        labels=(_RDFS + "label", _FOAF + "name"),
        housekeeping=(
            _DBO + "wikiPageID",
            _DBO + "wikiPageRevisionID",
            _DBO + "wikiPageLength",
            _DBO + "wikiPageWikiLink",
            _DBO + "wikiPageExternalLink",
            _DBO + "wikiPageInterLanguageLink",
            _DBO + "wikiPageRedirects",
            _DBO + "wikiPageDisambiguates",
            _DBO + "thumbnail",
            _DBP + "wikiPageUsesTemplate",
            _FOAF + "depiction",
            _FOAF + "isPrimaryTopicOf",
            _FOAF + "primaryTopic",
            "http://www.w3.org/ns/prov#wasDerivedFrom",
        ),
    ),
    Preset(
        name="wikidata",
        title="Wikidata",
        help="The best-ranked statements of Wikimedia's knowledge base.",
        address="https://query.wikidata.org/sparql",
        labels=(_RDFS + "label", _SKOS + "altLabel"),
        condition=(
            f'STRSTARTS(STR(?p), "{_WDT}") && NOT EXISTS {{ ?property <{_WIKIBASE}directClaim> ?p ; '
            f"<{_WIKIBASE}propertyType> <{_WIKIBASE}ExternalId> }}"
        ),
        labelled_as=(_WDT, "http://www.wikidata.org/entity/"),
    ),
)
