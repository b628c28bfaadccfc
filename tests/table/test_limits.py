"""A file past a limit is refused. They are all read by one process with a cap on its memory and time."""

import gzip
import json
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import xlsxwriter

READER = """
import json, resource, sys
from pathlib import Path
from lodmine.errors import InputError
from lodmine.process.file import read_process
from lodmine.sources.files import read_files
from lodmine.table import limits
from lodmine.table.read import read_table

resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
limits.MOST_BYTES //= 50  # so that the files which pass it are quick to make
readers = {"table": read_table, "graph": lambda path: read_files([path]), "process": read_process}
for path in sorted(Path(sys.argv[1]).iterdir()):
    try:
        outcome = f"read {len(readers[path.name.partition('-')[0]](path))}"
    except InputError as error:
        outcome = str(error)
    print(json.dumps([path.name, outcome]), flush=True)
"""
RDF = '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://e/">{}</rdf:RDF>'
ENTITIES = ['<!ENTITY e0 "lol">', *(f'<!ENTITY e{at + 1} "{f"&e{at};" * 10}">' for at in range(10))]
CHAIN = {f"t{at}": f"t{at + 1}:x" for at in range(20_000)}


def with_entities(entities):
    return f"<!DOCTYPE r [{entities}]>" + RDF.format("<e:A><e:p>&e10;</e:p></e:A>")


def nested_json(depth):
    return '{"http://e/p":' * depth + "1" + "}" * depth


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "name")
        sheet.write("XFD1048576", "stray")


def swollen_zip(path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 21_000_000)


def swollen_gzip(line, megabytes):
    return lambda path: path.write_bytes(gzip.compress(line * (10**6 // len(line))) * megabytes)


CASES = {
    "graph-entities.rdf": (with_entities("".join(ENTITIES)), "XML entity that may expand"),
    "graph-entities-backwards.rdf": (with_entities("".join(ENTITIES[::-1])), "XML entity that may expand"),
    "graph-entities-in-comment.rdf": (with_entities(f"<!-- {''.join(ENTITIES)} -->"), "undefined entity"),
    "graph-many-entities.rdf": (
        with_entities("".join(f'<!ENTITY e{at} "">' for at in range(1001))),
        "1,000 XML",
    ),
    "graph-deep.rdf": (RDF.format("<e:A><e:p>" * 50_000 + "</e:p></e:A>" * 50_000), "200 levels"),
    "graph-deep.jsonld": (nested_json(201), "200 levels"),
    "graph-very-deep.jsonld": (nested_json(50_000), "200 levels"),
    "graph-deep-enough.jsonld": (nested_json(200), "read 200"),
    "graph-context.jsonld": (json.dumps({"@context": CHAIN, "t0": 1}), "500 of its own terms"),
    "graph-deep.ttl": ("<a> <p> " + "<<( <a> <p> " * 50_000 + "1" + " )>>" * 50_000 + ".", "200 levels"),
    "graph-swollen.nt.gz": (swollen_gzip(b"#" * 99 + b"\n", 5000), "200 times its size"),
    "table-swollen.csv.gz": (swollen_gzip(b"a,b\n", 5000), "MB when unpacked"),
    "table-swollen.xlsx": (swollen_zip, "MB when unpacked"),
    "table-far.xlsx": (far_cell, "50,000,000 cells"),
    "table-long.csv": ("a\n" * 2_000_100, "2,000,000 rows"),
    "table-long.parquet": (
        lambda path: pd.DataFrame({"a": [0] * 2_000_001}).to_parquet(path),
        "2,000,000 rows",
    ),
    "table-long.arff": ("@relation r\n@attribute a real\n@data\n" + "1\n" * 2_000_100, "2,000,000 rows"),
    "table-wide.csv": ("a," * 30_000, "20,000 columns"),
    "table-ragged.csv": ("a," * 15_000 + "\n1,2" * 500_000, "50,000,000 cells"),
    "process-deep.toml": ("a = " + "[" * 50_000, "nested too deeply"),
}


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    for name, (content, _) in CASES.items():
        if callable(content):
            content(folder / name)
        else:
            (folder / name).write_text(content)
    done = subprocess.run([sys.executable, "-c", READER, folder], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", CASES)
def test_the_limit_is_stated(outcomes, name):
    assert CASES[name][1] in outcomes[name]
