"""A small graph with namesakes, redirects and odd names, and shorthands for linking against it."""

import pandas as pd
import rdflib

import lodmine
from lodmine.linking.link import link_column
from lodmine.table.read import Table

EX = "http://example.org/"
HEAD = f"""
@prefix ex: <{EX}> .
@prefix dbo: <http://dbpedia.org/ontology/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
WORLD = (
    HEAD
    + r"""
ex:Town rdfs:subClassOf ex:Place . ex:Port rdfs:subClassOf ex:Town . ex:Region rdfs:subClassOf ex:Place .
ex:North a ex:Region ; rdfs:label "Northmark"@en .
ex:South a ex:Region ; rdfs:label "Southmark"@en .
ex:Fen a ex:Region ; rdfs:label "Fenshire"@en ; ex:partOf ex:South .
ex:Alder a ex:Town ; rdfs:label "Alderwick"@en, "Erlenwik"@de ; skos:altLabel "Old Harbour"@en ;
    rdfs:comment "Eine Stadt."@de, "A market town."@en .
ex:Birch a ex:Port, ex:Town, ex:Place ; rdfs:label "Birchhaven"@mul ; ex:locatedIn ex:North .
ex:Cedar a ex:Town ; rdfs:label "Cedarfield" .
ex:Elm a ex:Town ; rdfs:label "Saint Élmo"@en .
ex:MillN a ex:Town ; rdfs:label "Old Mill"@en ; ex:locatedIn ex:North .
ex:MillS a ex:Town ; rdfs:label "Old Mill"@en ; ex:locatedIn ex:Fen .
ex:SpringN a ex:Town ; rdfs:label "Springvale, Northmark"@en .
ex:SpringS a ex:Town ; rdfs:label "Springvale, Southmark"@en .
ex:Heat95 a ex:Film ; rdfs:label "Heat"@en ; ex:released "1995-12-15"^^xsd:date .
ex:Heat86 a ex:Film ; rdfs:label "Heat"@en ; ex:released "1986-03-13"^^xsd:date .
ex:Frost a ex:Film ; rdfs:label "Frost"@en .
ex:FrostBand a ex:Band ; rdfs:label "Frost"@en .
ex:Rowan a ex:Town ; rdfs:label "Rowan"@en .
ex:RowanBand a ex:Band ; rdfs:label "Rowan"@en .
ex:Ada a dbo:Person ; rdfs:label "Ada Quillfeather"@en ; ex:directed ex:Heat86 .
ex:Racer a ex:Car ; rdfs:label "Vexo Racer"@en .
ex:RacerGT a ex:Car ; rdfs:label "Vexo Racer Grand"@en .
ex:Saga2 a ex:Film ; rdfs:label "Winter Saga II"@en .
ex:Inn rdfs:label "The \"Blue\" Inn"@en . ex:PlainInn rdfs:label "Blue Inn"@en .
ex:Slash rdfs:label "A\\B"@en . ex:NoSlash rdfs:label "AB"@en .
ex:Cpp rdfs:label "C++ (club)"@en . ex:C rdfs:label "C (club)"@en .
ex:Aldertown rdfs:label "Aldertown"@en ; dbo:wikiPageRedirects ex:Aldertun .
ex:Aldertun dbo:wikiPageRedirects ex:Alder .
ex:Ping rdfs:label "Ping"@en ; dbo:wikiPageRedirects ex:Pong . ex:Pong dbo:wikiPageRedirects ex:Ping .
ex:Linden rdfs:label "Linden"@en ; dbo:wikiPageDisambiguates ex:LindenTown, ex:LindenBand .
ex:LindenTown a ex:Port ; rdfs:label "Linden-on-Sea"@en .
ex:LindenBand a ex:Band ; rdfs:label "The Linden Brothers"@en .
ex:Birch ex:twin ex:OnlyAnObject .
<http://example.org/Île_d'Orme_(lake)> a ex:Lake . <http://example.org/50%25_Club> a ex:Club .
<http://example.org/Why_Not%3F> a ex:Song . <http://example.org/R&B/Soul> a ex:Genre .
"""
)


def graph_of(turtle):
    return lodmine.load_graph(rdflib.Graph().parse(data=turtle, format="turtle"))


def link(source, cells, method="label", *, others=None, **options):
    table = Table.of(pd.DataFrame({"name": cells, **(others or {})}))
    return link_column(table, source, "name", method, options)


def names(links):
    """Each row's entities, without the namespace."""
    return [" ".join(iri.removeprefix(EX) for iri in iris) for iris in links.iris]


def offered(candidates):
    return [candidate.iri.removeprefix(EX) for candidate in candidates]
