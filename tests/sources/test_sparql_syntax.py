"""People's text stays text, and nothing but a SELECT to a web address is ever sent."""

import pickle

import pyoxigraph as ox
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lodmine import InputError
from lodmine.graph.vocabulary import LABEL, PREFIXES
from lodmine.linking.direct import iri_name
from lodmine.sources.credentials import Credentials
from lodmine.sources.presets import PRESETS
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.queries import made_from_text
from lodmine.sources.sparql.syntax import Select, iri, is_valid_iri, literal, text_of

ANY_TEXT = st.text(st.sampled_from("\"'\\\n\r#{}<>uU0257 é")) | st.text()


def only_answer(pattern):
    (row,) = ox.Store().query(Select.read(f"SELECT ?key {{ {pattern} }}", {}).text)
    return row["key"]


@given(ANY_TEXT, st.sampled_from([None, "en", "pt-br"]))
@example('x\n\\"', None)
@example(r"\u0022 } INSERT DATA {", None)
def test_any_text_comes_back_as_it_was(text, language):
    term = only_answer(f"VALUES ?key {{ {literal(text, language)} }}")
    assert term == ox.Literal(text, language=language)
    assert text_of(str(term)) == text


@given(ANY_TEXT | st.text("az09%#?&'()*;=/é漢").map("%41{}".format))
@example("a#INSERT'")
@example("a> } #")
def test_an_iri_is_refused_or_comes_back_as_it_was(tail):
    text = "http://example.org/" + tail
    if is_valid_iri(text):
        assert only_answer(f"VALUES ?key {{ {iri(text)} }}") == ox.NamedNode(text)
    else:
        with pytest.raises(InputError, match="not a valid IRI"):
            iri(text)


@given(ANY_TEXT)
def test_a_title_becomes_one_term_of_a_query_or_none(title):
    text = "http://example.org/" + iri_name(title)
    query = Select.read(f"SELECT ?key {{ {made_from_text([text])} }}", {}).text
    assert [row["key"].value for row in ox.Store().query(query)] == [text] * is_valid_iri(text)


def test_bad_iris_and_language_tags_are_refused():
    with pytest.raises(InputError, match="not a valid IRI"):
        iri("http://example.org/a> ?p ?o . <b")
    with pytest.raises(InputError, match="not a language tag"):
        literal("a", "en } #")


@pytest.mark.parametrize(
    "query",
    [
        "INSERT DATA { <urn:a> <urn:b> <urn:c> }",
        "# SELECT\ndelete where { ?s ?p ?o }",
        "SELECT * { ?s ?p ?o } ; DROP ALL",
        r"SELECT * { ?s ?p ?o } ; \u0044ROP ALL",
        "ASK { ?s ?p ?o }",
        "",
    ],
)
def test_only_select_is_let_through(query):
    with pytest.raises(InputError, match="SELECT"):
        Select.read(query, PREFIXES)


def test_known_prefixes_are_declared_and_keywords_in_names_are_no_updates():
    query = 'PREFIX dbo: <urn:> SELECT ?add FROM <urn:g> { ?add rdfs:label "DROP dbr:x"; dbo:load 1 } # clear'
    select = Select.read(query, PREFIXES)
    assert select.text == f"PREFIX rdfs: <{PREFIXES['rdfs']}> {query}"
    assert [row["n"].value for row in ox.Store().query(select.inside("(COUNT(*) AS ?n)"))] == ["0"]


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("file:///graph.ttl", "no web address"),
        ("example.org/sparql", "no web address"),
        ("http://example.org:port/", "no web address"),
        ("http://ann:s3cret@example.org/", "out of the address"),
        ("dbpdia", 'Did you mean "dbpedia"'),
    ],
)
def test_bad_addresses_are_refused(address, message):
    with pytest.raises(InputError, match=message) as refusal:
        Endpoint(address)
    assert "s3cret" not in str(refusal.value)


@pytest.mark.parametrize("parts", [{}, {"user": "a", "token": "b"}, {"token": "a\nb"}])
def test_bad_credentials_are_refused(parts):
    with pytest.raises(InputError):
        Credentials(**parts)


@pytest.mark.parametrize("preset", list(PRESETS), ids=PRESETS.names)
def test_a_preset_is_found_by_name_or_address_and_speaks_a_known_vocabulary(preset):
    endpoint = Endpoint(preset.name, exclude=["dbo:a"])
    assert Endpoint(preset.address).preset is endpoint.preset is preset
    assert pickle.loads(pickle.dumps(endpoint)).key == endpoint.key != Endpoint(preset.name).key
    assert preset.labels[0] in LABEL
    with pytest.raises(AttributeError):
        endpoint.address = "http://example.org/"
