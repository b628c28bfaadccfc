"""The builder and the dictionary of terms, against plain sets and lists."""

import numpy as np
import pyoxigraph as ox
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lodmine.errors import InputError
from lodmine.graph.builder import GraphBuilder, sorted_triples

TEXTS = st.text(st.sampled_from('a <>."\\\n\r\t@^(é😀\0\x7f\uffff'), max_size=6)
IRIS = st.sampled_from("abcé").map(lambda name: ox.NamedNode(f"http://e/{name}"))
NODES = IRIS | st.sampled_from("xy").map(ox.BlankNode)
LITERALS = (
    st.builds(ox.Literal, TEXTS)
    | st.builds(ox.Literal, TEXTS, language=st.just("en"))
    | st.builds(ox.Literal, TEXTS, datatype=IRIS)
)
TRIPLES = st.lists(st.builds(ox.Triple, NODES, IRIS, NODES | LITERALS), max_size=12)


def built(*pieces):
    builder = GraphBuilder()
    for piece in pieces:
        builder.add_lines(
            piece if isinstance(piece, bytes) else ox.serialize(piece, format=ox.RdfFormat.N_TRIPLES)
        )
    return builder.build()


def listed(graph):
    columns = graph.subjects, graph.predicates, graph.objects
    return list(zip(*(graph.terms.texts.take(column).to_pylist() for column in columns), strict=True))


@given(TRIPLES, st.data())
def test_the_graph_is_the_sorted_set_whatever_the_order_and_the_pieces(triples, data):
    shuffled = data.draw(st.permutations(triples))
    graph, other = built(triples), built(shuffled[:3], shuffled[2:])
    assert listed(graph) == sorted({tuple(map(str, triple)) for triple in triples})
    assert listed(other) == listed(graph)
    assert other.terms.texts == graph.terms.texts


@given(LITERALS)
def test_a_literal_gives_back_its_parts(literal):
    node = ox.NamedNode("http://e/a")
    graph = built([ox.Triple(node, node, literal)])
    parts = graph.terms.literals(graph.objects)
    datatype = literal.datatype.value if literal.datatype.value.startswith("http://e/") else ""
    assert parts.text.to_pylist() == [literal.value]
    assert (parts.language[0].as_py(), parts.datatype[0].as_py()) == (literal.language or "", datatype)


def test_terms_know_their_kind():
    terms = built(b'_:x <e:p> "a" .\n_:x <e:p> <<( <e:a> <e:p> "b" )>> .\n').terms
    ids = np.arange(len(terms))
    assert terms.is_literal(ids).tolist() == [True, False, False, False]
    assert terms.iris(ids) == ["", "e:p", "", ""]
    assert terms.iris(ids[terms.is_iri(ids)]) == ["e:p"]


@pytest.mark.parametrize("size", [0, 10, 10_000])
def test_iris_are_found_in_small_and_large_graphs(size):
    terms = built("".join(f"<e:{at}> <e:p> <e:o> .\n" for at in range(size)).encode()).terms
    ids = terms.find(["e:7", "e:absent", "e:7", "z:last"])
    assert (ids >= 0).tolist() == [size > 0, False, size > 0, False]
    assert terms.iris(ids[ids >= 0]) == ["e:7", "e:7"][:size]
    assert terms.find([]).tolist() == []


def test_a_terms_hash_does_not_depend_on_its_graph():
    small, large = built(b"<e:m> <e:p> <e:z> .\n").terms, built(b"<e:a> <e:m> <e:z> .\n").terms
    hashes = [terms.hashes(terms.find(["e:m", "e:z"])).tolist() for terms in (small, large)]
    assert hashes[0] == hashes[1]
    assert len(set(hashes[0])) == 2


def test_brackets_in_invalid_iris_do_not_shift_the_parts():
    triples = [("<e:a <b> c>", "<e:p>", '"x> <y"'), ("<e:s>", "<e:p> q>", "<e:o <>")]
    assert listed(built("".join(f"{' '.join(each)} .\n" for each in triples).encode())) == triples
    with pytest.raises(InputError, match="line break"):
        built(b"<e:a .\nb> <e:p> <e:o> .\n")


def test_too_many_terms_to_pack_are_sorted_all_the_same():
    terms = 2_200_000  # its cube passes 2**63
    ids = np.arange(terms, dtype=np.int32)
    subjects, predicates, objects = sorted_triples(ids[::-1], ids, ids, terms)
    assert np.array_equal(subjects, ids)
    assert np.array_equal(predicates, ids[::-1])
    assert np.array_equal(objects, ids[::-1])
