"""Every RDF format gives the same graph, and a bad file a plain message."""

import bz2
import csv
import gzip
import io
import lzma
import tarfile
import zipfile
from contextlib import suppress

import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st

from lodmine.errors import InputError
from lodmine.sources.files import FORMATS, files_key, read_files, read_rdflib

TRIPLES = {
    ("<http://e/a>", "<http://e/knows>", "<http://e/Växjö>"),
    ("<http://e/a>", "<http://e/name>", r'"A <b> . \"x\" & \\\n"@en'),
    ("<http://e/b>", "<http://e/size>", '"12"^^<http://www.w3.org/2001/XMLSchema#integer>'),
}
NTRIPLES = "".join(f"{s} {p} {o} .\n" for s, p, o in sorted(TRIPLES)).encode()
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">\n'


def in_format(suffix):
    return ox.serialize(ox.parse(NTRIPLES, ox.RdfFormat.N_TRIPLES), format=FORMATS[suffix])


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def triples(graph):
    texts = graph.terms.texts.to_pylist()
    rows = zip(graph.subjects, graph.predicates, graph.objects, strict=True)
    return {tuple(texts[term] for term in row) for row in rows}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rdf")

    def read(files):
        for name, content in files.items():
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_files([folder / name for name in files])

    return read


@pytest.mark.parametrize("suffix", FORMATS)
def test_every_format_and_compression_gives_the_same_graph(read, suffix):
    content = in_format(suffix)
    forms = {
        f"g{suffix}": content,
        f"BOM{suffix.upper()}": b"\xef\xbb\xbf" + content,
        f"g{suffix}.gz": gzip.compress(content),
        f"g{suffix}.bz2": bz2.compress(content),
        f"g{suffix}.XZ": lzma.compress(content),
        "g.zip": zipped({"README.md": "Hello", f"__MACOSX/._g{suffix}": "\0", f"in/g{suffix}": content}),
        "gz.zip": zipped({f"g{suffix}.gz": gzip.compress(content)}),
    }
    for name, form in forms.items():
        graph = read({name: form})
        assert (triples(graph), graph.notes) == (TRIPLES, ()), name


@pytest.mark.parametrize("name", ["g.nt", "g.owl"])
def test_turtle_under_another_name_loads(read, name):
    graph = read({name: "@prefix e: <http://e/> .\ne:a e:p e:b, e:c ."})
    assert (len(graph), graph.prefixes) == (2, {"e": "http://e/"})


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
def test_xml_may_have_its_own_encoding_and_entities(read, encoding):
    head = (
        f"<?xml version='1.0' encoding='{encoding}'?><!DOCTYPE r [<!ENTITY e 'http://e/'><!ENTITY a '&e;a'>]>"
    )
    text = f'{head}{RDF}<rdf:Description rdf:about="&a;"><e:p>Växjö</e:p></rdf:Description></rdf:RDF>'
    assert triples(read({"g.rdf": text.encode(encoding)})) == {("<http://e/a>", "<http://e/p>", '"Växjö"')}


def test_files_share_triples_but_not_blank_nodes(read):
    content = NTRIPLES + b"_:x <http://e/p> 1 .\n_:x <http://e/q> 2 .\n"
    for graph in (
        read({"a.nt": content, "b.nt": content}),
        read({"g.zip": zipped(dict.fromkeys(["a.nt", "b.nt"], content))}),
    ):
        assert len(graph) == len(TRIPLES) + 4
        assert len(graph.terms) - graph.terms.first_blank == 2


def test_a_file_named_twice_is_read_once_and_keyed_by_content(tmp_path):
    path = tmp_path / "g.nt"
    path.write_text("_:x <http://e/p> 1 .")
    key = files_key([path])
    assert len(read_files([path, path])) == 1
    path.write_text("_:x <http://e/p> 22 .")
    assert files_key([path]) != key


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.trig", "<e:g> { <e:a> <e:p> <e:b> } <e:h> { <e:a> <e:p> <e:b> }"),
        ("g.n3", "<e:a> <e:p> <e:b> . { ?x <e:p> ?y . <e:c> <e:p> <e:d> } => { ?y <e:p> ?x } ."),
        ("g.jsonld", '{"@id": "e:a", "e:p": {"@id": "e:b"}, "remark": "no IRI stands for this key"}'),
    ],
)
def test_only_what_is_stated_counts_and_only_once(read, name, text):
    assert {each for each in triples(read({name: text})) if each[0][0] == "<"} == {
        ("<e:a>", "<e:p>", "<e:b>")
    }


def test_relative_iris_get_a_base_and_a_note(read):
    graph = read({"g.ttl": "<a> <http://e/p> <#b> ."})
    assert triples(graph) == {("<relative:/a>", "<http://e/p>", "<relative:/#b>")}
    assert "2 identifiers without a full address" in graph.notes[0]


@pytest.mark.parametrize("iri", ["<http://e/a b>", "<http://e/a <b>", "<http://e/50%>", '<http://e/"a">'])
def test_an_invalid_iri_is_kept_and_its_line_stated(read, iri):
    graph = read({"g.nt.gz": gzip.compress(NTRIPLES + f"{iri} <http://e/p> {iri} .\n".encode())})
    assert triples(graph) == TRIPLES | {(iri, "<http://e/p>", iri)}
    assert graph.notes == ('1 invalid IRI kept as written; the first fault is in "g.nt.gz", line 4.',)


def test_turtle_without_triples_is_valid_and_noted(read):
    graph = read({"g.ttl": ""})
    assert (len(graph), graph.notes) == (0, ('"g.ttl" holds no triples.',))


REFUSED = [
    ("g.ttl", NTRIPLES + b"<http://e/a> oops .", "line 4"),
    ("g.nq", NTRIPLES + b"<http://e/a> .", "line 4"),
    ("g.trig", "<e:g> {\n<e:a> }", "line 2"),
    ("g.n3", "\n<e:a> <e:p> ] .", "line 2"),
    ("g.rdf", RDF + "<e:A>\n<e:p>1</e:q></e:A></rdf:RDF>", "line 3"),
    ("g.rdf", RDF + "<e:A>\n<x:p>1</x:p>\n</e:A>\n</rdf:RDF>", "line 3.*prefix"),
    ("g.rdf", RDF + "<e:A/>\n<e:A>", "not whole"),
    ("g.rdf", "", "not whole"),
    ("g.rdf", '<!DOCTYPE r [<!ENTITY x SYSTEM "other.txt">]><r>&x;</r>', "another file"),
    ("g.jsonld", '{"@id": "e:a",\n"e:p": }', "line 2"),
    ("g.jsonld", '{"@context": "context.jsonld", "@id": "e:a"}', "fetches no such thing"),
    ("g.json", '{"name": "plain JSON"}', "@context"),
    ("g.ttl", "<!DOCTYPE html>\n<html><body>404</body></html>", "format that its name says"),
    ("g.ttl", gzip.compress(NTRIPLES), "format that its name says"),
    ("g.ttl", NTRIPLES.decode().encode("cp1252"), "UTF-8"),
    ("g.ttl.gz", gzip.compress(NTRIPLES)[:-12], "cannot be unpacked"),
    ("g.ttl.bz2", NTRIPLES, "cannot be unpacked"),
    ("g.ttl.xz", NTRIPLES, "cannot be unpacked"),
    ("g.zip", NTRIPLES, "cannot be unpacked"),
    ("g.zip", zipped({"README.md": "Hello"}), "no RDF file"),
    ("g.zip", zipped({"in.ttl": "\noops"}), r"in\.ttl.*line 2"),
    ("g.gz", gzip.compress(NTRIPLES), "does not tell its RDF format"),
]


@pytest.mark.parametrize(
    ("name", "content", "cause"), REFUSED, ids=[f"{each[0]} {each[2]}" for each in REFUSED]
)
def test_a_refusal_names_the_file_and_the_cause(read, name, content, cause):
    with pytest.raises(InputError, match=f'"{name}.*{cause}'):
        read({name: content})


def test_absent_files_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.ttl.*No such file"):
        read_files([tmp_path / "absent.ttl"])
    with pytest.raises(InputError, match="at least one"):
        read_files([])


WHOLE = {f"g{suffix}": in_format(suffix) for suffix in (".ttl", ".nq", ".rdf", ".jsonld")}
WHOLE |= {"g.zip": zipped({"g.nt": NTRIPLES}), "g.nt.gz": gzip.compress(NTRIPLES, mtime=0)}


@pytest.mark.parametrize("name", WHOLE)
@given(place=st.integers(0, 10**6), patch=st.binary(max_size=3), cut=st.booleans())
def test_a_damaged_file_is_read_or_refused_plainly(read, name, place, patch, cut):
    whole = WHOLE[name]
    place %= len(whole)
    with suppress(InputError):
        graph = read({name: whole[:place] + patch + (b"" if cut else whole[place + len(patch) :])})
        assert len(triples(graph)) == len(graph)


def test_an_rdflib_graph_equals_its_file():
    source = rdflib.Graph().parse(data=NTRIPLES, format="nt")
    source.bind("e", "http://e/")
    graph = read_rdflib(source)
    assert (triples(graph), graph.prefixes["e"]) == (TRIPLES, "http://e/")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_rdflib_dataset_is_merged_with_its_blank_nodes_and_invalid_iris():
    dataset, blank, spaced = rdflib.Dataset(), rdflib.BNode("not a label"), rdflib.URIRef("http://e/a b")
    for name in "http://e/g", "http://e/h":
        named = dataset.graph(rdflib.URIRef(name)).parse(data=NTRIPLES, format="nt")
        named.add((blank, rdflib.RDF.value, spaced))
    dataset.add((blank, rdflib.RDF.value, rdflib.Literal("😀")))
    graph = read_rdflib(dataset)
    assert {each[2] for each in triples(graph) - TRIPLES} == {"<http://e/a b>", '"😀"'}
    assert len(graph) == len(TRIPLES) + 2
    assert "1 invalid IRI" in graph.notes[0]


def test_all_w3c_syntax_tests_load_with_the_right_counts(data, tmp_path):
    with tarfile.open(data / "w3c" / "tests.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    cases = list(csv.DictReader((data / "w3c" / "index.csv").read_text().splitlines()))
    assert len(cases) == 680
    for case in cases:
        path, expected = tmp_path / case["file"], int(case["expected_triples"])
        if path.suffix == ".trig":  # the index counts a triple once for each named graph
            quads = set(ox.parse(path=path, base_iri=case["base_iri"]))
            assert len(quads) == expected
            expected = len({quad.triple for quad in quads})
        assert len(read_files([path])) == expected, case["file"]
