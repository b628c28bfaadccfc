"""Input past a limit is refused in plain words. Each case runs the command line in a process with caps."""

import bz2
import gzip
import io
import json
import lzma
import multiprocessing
import resource
import struct
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from lodmine.cli import main
from lodmine.process import project_file
from lodmine.sources import archives
from lodmine.table import limits

MEMORY, CPU_SECONDS = 2 << 30, 60
SHRUNK = 50
"""The limits on bytes are divided by this, so that the files which pass them are quick to make."""

FILES = Path(__file__).parent / "table" / "files"
PROCESS = '[table]\npath = "t.csv"\ntarget = "y"\n[[graph]]\nfiles = "g.ttl"\n[[link]]\ncolumn = "a"\nmethod = "iri"\n'
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">{}</rdf:RDF>'
ENTITIES = ['<!ENTITY e0 "lol">', *(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))]
CHAIN = {f"t{at}": f"t{at + 1}:x" for at in range(20_000)}
DEEP = 50_000
SHEET = "xl/worksheets/sheet1.xml"


def with_entities(entities, text="&e10;"):
    return f"<!DOCTYPE r [{entities}]>" + RDF.format(f"<e:A><e:p>{text}</e:p></e:A>")


def nested_json(depth):
    return '{"http://e/p":' * depth + "1" + "}" * depth


def swollen(module, line):
    """Five gigabytes, as one packed megabyte over and over."""
    return module.compress(line * (10**6 // len(line))) * 5000


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def edited(content, member, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert old.encode() in members[member]
    return zipped(members | {member: members[member].replace(old.encode(), new.encode(), 1)})


def xlsx(**cells):
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        sheet = book.add_worksheet()
        for place, text in ({"A1": "a", "A2": "word"} | cells).items():
            sheet.write(place, text)
    return buffer.getvalue()


def xlsx_with_rows(rows, **cells):
    return edited(xlsx(**cells), SHEET, "</sheetData>", f"{rows}</sheetData>")


def xlsx_with_entities():
    strings = "xl/sharedStrings.xml"
    declared = edited(xlsx(), strings, "<sst", f"<!DOCTYPE sst [{''.join(ENTITIES)}]><sst")
    return edited(declared, strings, "word", "&e10;")


def ods(rows, columns, inside="x"):
    row = (
        f'<table:table-row table:number-rows-repeated="{rows}"><table:table-cell office:value-type="string" '
        f'table:number-columns-repeated="{columns}"><text:p>{inside}</text:p></table:table-cell></table:table-row>'
    )
    return edited(
        (FILES / "towns.ods").read_bytes(), "content.xml", "<table:table-row>", f"{row}<table:table-row>"
    )


def xls_with_far_cell():
    """A cell is moved to the last row and column that the format has."""
    boolean_record = struct.pack("<HH", 0x0205, 8)
    here, far = struct.pack("<HH", 3, 5), struct.pack("<HH", 65_535, 255)
    return (FILES / "towns.xls").read_bytes().replace(boolean_record + here, boolean_record + far)


def parquet(column):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"a": column}), buffer, store_schema=False)
    return buffer.getvalue()


def with_query(pattern):
    return PROCESS.replace('path = "t.csv"', f'query = "SELECT * {{ {pattern} }}"')


def sweep(size):
    return f'[[features]]\nset = "types"\nmin_frequency = {list(range(1, size + 1))}\n'


TABLES = {
    "swollen.csv.gz": (lambda: swollen(gzip, b"a,b\n"), "MB when unpacked"),
    "swollen.xlsx": (lambda: zipped({"xl/sharedStrings.xml": b" " * 21_000_000}), "MB when unpacked"),
    "swollen.ods": (lambda: zipped({"content.xml": b" " * 21_000_000}), "MB when unpacked"),
    "one-text-often.xlsx": (
        lambda: xlsx_with_rows('<row><c t="s"><v>1</v></c></row>' * 200_000, A2="x" * 32_000),
        "MB when unpacked",
    ),
    "one-text-often.ods": (lambda: ods(100, 1000, "x" * 32_000), "MB when unpacked"),
    "one-text-often.parquet": (
        lambda: parquet(pa.DictionaryArray.from_arrays([0] * 500_000, ["x" * 32_000])),
        "MB when unpacked",
    ),
    "far.xlsx": (lambda: xlsx(XFD1048576="stray"), "50,000,000 cells"),
    "far-row.xlsx": (lambda: xlsx_with_rows('<row r="1000000"><c><v>1</v></c></row>', XFD1="b"), "cells"),
    "far.xls": (xls_with_far_cell, "the limit"),
    "repeated.ods": (lambda: ods(1_000_000, 16_000), "50,000,000 cells"),
    "entities.xlsx": (xlsx_with_entities, "declares XML entities"),
    "long.csv": (lambda: "a\n" * 2_000_100, "2,000,000 rows"),
    "long.parquet": (lambda: parquet([0] * 2_000_001), "2,000,000 rows"),
    "long.arff": (lambda: "@relation r\n@attribute a real\n@data\n" + "1\n" * 2_000_100, "2,000,000 rows"),
    "wide.csv": (lambda: "a," * 30_000, "20,000 columns"),
    "ragged.csv": (lambda: "a," * 15_000 + "\n1,2" * 500_000, "50,000,000 cells"),
}
GRAPHS = {
    "entities.rdf": (lambda: with_entities("".join(ENTITIES)), "XML entity that may expand"),
    "entities-backwards.rdf": (lambda: with_entities("".join(ENTITIES[::-1])), "XML entity that may expand"),
    "entities-in-comment.rdf": (lambda: with_entities(f"<!-- {''.join(ENTITIES)} -->"), "undefined entity"),
    "many-entities.rdf": (
        lambda: with_entities("".join(f'<!ENTITY e{at} "">' for at in range(1001))),
        "1,000 XML",
    ),
    "one-entity-often.rdf": (
        lambda: with_entities(f'<!ENTITY e "{"x" * 1999}">', "&e;" * 2_000_000),
        "20 times its size",
    ),
    "one-default-often.rdf": (
        lambda: with_entities(f'<!ATTLIST e:B e:q CDATA "{"x" * 100_000}">', "<e:B/>" * 50_000),
        "20 times its size",
    ),
    "deep.rdf": (lambda: RDF.format("<e:A><e:p>" * DEEP + "</e:p></e:A>" * DEEP), "200 levels"),
    "deep.jsonld": (lambda: nested_json(201), "200 levels"),
    "very-deep.jsonld": (lambda: nested_json(DEEP), "200 levels"),
    "context.jsonld": (lambda: json.dumps({"@context": CHAIN, "t0": 1}), "500 of its own terms"),
    "deep.ttl": (lambda: "<a> <p> " + "<<( <a> <p> " * DEEP + "1" + " )>>" * DEEP + ".", "200 levels"),
    "long-term.ttl": (lambda: '<a> <p> "' + "x" * 17_000_000, "16 MB"),
    **{
        f"swollen.nt.{ending}": (lambda module=module: swollen(module, b"#" * 99 + b"\n"), "times its size")
        for ending, module in {"gz": gzip, "bz2": bz2, "xz": lzma}.items()
    },
    "swollen.zip": (lambda: zipped({"g.nt.gz": swollen(gzip, b"#" * 99 + b"\n")}), "times its size"),
}
PROCESSES = {
    "large.toml": (lambda: "#\n" * 10_000_001, "20 MB"),
    "deep.toml": (lambda: "a = " + "[" * DEEP, "nested too deeply"),
    "deep-key.toml": (lambda: "a." * DEEP + "a = 1", "nested too deeply"),
    "deep-query.toml": (lambda: with_query("{" * DEEP + "?a ?p ?y" + "}" * DEEP), "20 levels"),
    "deep-filter.toml": (lambda: with_query(f"?a ?p ?y FILTER {'(' * DEEP}1{')' * DEEP}"), "20 levels"),
    "long-query.toml": (lambda: with_query(" UNION ".join(["{?a ?p ?y}"] * 2000)), "query"),
    "sweep.toml": (lambda: PROCESS + sweep(4000) + f"keep = {list(range(1, 4000))}", "5,000"),
    "sweeps.toml": (lambda: PROCESS + sweep(4000) * 100, "5,000"),
    "grid.toml": (
        lambda: (
            PROCESS + sweep(4000) + f'[evaluate]\nlearners = {{name = "knn", k = {list(range(1, 1000))}}}'
        ),
        "5,000",
    ),
    "swollen.lodmine": (lambda: zipped({"files/t.csv": b" " * 41_000_000}), "unpacks to more than"),
}
CASES = TABLES | GRAPHS | PROCESSES


def capped_run(process, folder):
    sys.stderr = (folder / "stderr").open("w", buffering=1)
    limits.MOST_BYTES //= SHRUNK
    limits.MOST_WORKBOOK_MEMORY //= SHRUNK
    archives.FREE_BYTES //= SHRUNK
    project_file.MOST_UNPACKED_BYTES //= SHRUNK
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.exit(main(["run", str(process), "--out", str(folder / "out")]))


def run_with(folder, name, content):
    """The exit status and the messages of a run in which one file is the given one."""
    (folder / "t.csv").write_text("a,y\n" + "".join(f"http://e/{at},{at % 2}\n" for at in range(20)))
    (folder / "g.ttl").write_text("".join(f"<http://e/{at}> a <http://e/C{at % 3}> .\n" for at in range(20)))
    (folder / "p.toml").write_text(PROCESS.replace("t.csv" if name in TABLES else "g.ttl", name))
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    context = multiprocessing.get_context("forkserver")  # which imports the libraries once for all cases
    context.set_forkserver_preload(["lodmine.cli.commands", "lodmine.export.report", __name__])
    child = context.Process(
        target=capped_run, args=(folder / (name if name in PROCESSES else "p.toml"), folder)
    )
    child.start()
    child.join()
    return child.exitcode, (folder / "stderr").read_text()


@pytest.mark.parametrize("name", CASES)
def test_the_refusal_states_the_limit(tmp_path, name):
    make, cause = CASES[name]
    status, said = run_with(tmp_path, name, make())
    assert status == 2, said[-2000:]
    assert "Traceback" not in said
    assert cause in said.splitlines()[-1].replace(name, "")
    assert len(said) < 2000


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.jsonld", nested_json(200)),
        ("nodes.ttl", "<a> <p> " + "[ <p> " * DEEP + "1" + " ]" * DEEP + "."),
        ("lists.ttl", "<a> <p> " + "(" * DEEP + ")" * DEEP + "."),
        ("quoted.ttl", "<a> <p> " + "<< <a> <p> " * DEEP + "1" + " >>" * DEEP + "."),
        ("braces.n3", "<a> <p> " + "{ <a> <p> " * DEEP + "1" + " }" * DEEP + "."),
    ],
    ids=lambda each: each[:10],
)
def test_nesting_that_does_no_harm_is_read(tmp_path, name, content):
    status, said = run_with(tmp_path, name, content)
    assert (status, "was found in the graph" in said) == (2, True), said[-2000:]
