"""A process survives saving, and a faulty file gets a message that says where and what."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lodmine.errors import InputError
from lodmine.features.registry import FEATURE_SETS
from lodmine.learners.registry import LEARNERS
from lodmine.linking.registry import LINKERS
from lodmine.process.description import LinkSpec, Process, Section
from lodmine.process.file import parse_process, process_text, read_process

SMALL = '[table]\npath = "städte.csv"\n\n[[graph]]\nfiles = ["g.nt"]\n\n[[link]]\ncolumn = "city"\n'
TIDY = '''format = 1

[table]
query = """
SELECT ?city WHERE {
  ?city a dbo:City
}"""
target = "label"
columns = ["population", "area"]

[[graph]]
files = ["cities.nt.gz"]

[[link]]
column = "city"
method = "label"
context = ["country"]
corrections = [
    {cell = "Paris", iri = "http://dbpedia.org/resource/Paris,_Texas", row = 3},
    {cell = "Atlantis", iri = ""},
]

[[features]]
set = "wl"
depth = [1, 2, 3]

[evaluate]
learners = ["c45", {name = "knn", k = [3, 5]}]
'''
READING = {"sheet": "2020", "header": 2, "separator": "\t", "decimal": ",", "encoding": "cp850"}
EVERY_KEY = [
    {
        "table": {"path": "t.csv", "target": "y", "task": "outliers", "columns": ["a"], "min_count": 2},
        "graph": [
            {"name": "one", "files": ["a.nt"], "exclude": ["e:p"], "saved_from": "dbpedia"},
            {"name": "two", "endpoint": "wikidata", "default_graph": "e:g"},
        ],
        "link": {
            "column": "c",
            "method": "iri",
            "graph": "two",
            "corrections": {"cell": "a", "iri": "", "row": 1},
        },
        "features": {"set": "types+literals", "strategies": ["binary"]},
        "evaluate": {"learners": {"name": "knn", "k": 2}, "folds": 3, "repeats": 2, "seed": 7, "split": "s"},
        "leaks": {"guard": False, "allow": ["e:q"]},
    },
    {
        "table": {"cube": "e:d"},
        "graph": {"files": "a.nt", "partial": True},
        "similar": {"like": "a", "top": 3},
    },
    {
        "table": {"instances": "e:C", "positive": "yes"},
        "evaluate": {"holdout": 0.2, "order": "o", "group": "g"},
    },
    {
        "table": {"query": "SELECT", **READING},
        "evaluate": {"metric": "f1", "entities_together": False, "class_weights": True},
    },
]


def parsed(text):
    return parse_process(text, "p.toml", Path())


def assert_survives(data):
    process = Process.of(data)
    assert parsed(process_text(process)) == process
    return process


def keys_set(value):
    if isinstance(value, Section):
        for key in value.model_fields_set:
            yield type(value), key
            yield from keys_set(getattr(value, key))
    elif isinstance(value, tuple):
        for item in value:
            yield from keys_set(item)


def test_a_tidy_file_is_written_as_it_was():
    assert process_text(parsed(TIDY)) == TIDY


def test_every_key_survives():
    tried = {pair for data in EVERY_KEY for pair in keys_set(assert_survives(data))}
    every = {(section, key) for section in Section.__subclasses__() for key in section.model_fields}
    assert every - tried == {(Process, "format"), (Process, "folder")}


def some_value(option):
    if option.kind is str:
        return option.choices[-1] if option.choices else 'e:"a"\\{}'
    return (
        not option.default
        if option.kind is bool
        else option.kind(min(max(2, option.minimum), option.maximum))
    )


@pytest.mark.parametrize("as_lists", [False, True])
def test_every_option_survives(as_lists):
    def options(part, sweeps=True):
        listed = [each for each in part.options if as_lists and (sweeps or each.many)]
        return {
            each.name: (some_value(each),) if each in listed else some_value(each) for each in part.options
        }

    process = assert_survives(
        {
            "graph": {"files": "g.nt"},
            "link": [{"column": each.name, "method": each.name, **options(each, False)} for each in LINKERS],
            "features": [{"set": each.name, **options(each)} for each in FEATURE_SETS],
            "evaluate": {"learners": [{"name": each.name, **options(each)} for each in LEARNERS]},
        }
    )
    specs, parts = (
        [*process.link, *process.features, *process.evaluate.learners],
        [*LINKERS, *FEATURE_SETS, *LEARNERS],
    )
    assert [list(spec.options) for spec in specs] == [list(part.options_by_name) for part in parts]


TEXTS = st.text(st.sampled_from("a \"'\\\n\r\t#[]=é😀\0\x7f")) | st.text()


@given(TEXTS, TEXTS, st.lists(TEXTS, max_size=3))
def test_any_text_survives(query, column, cells):
    link = {
        "column": column,
        "context": cells,
        "corrections": [{"cell": each, "iri": query} for each in cells],
    }
    assert_survives({"table": {"query": query, "columns": cells}, "graph": {"files": "g.nt"}, "link": link})


def test_an_option_that_is_not_set_is_left_out():
    assert assert_survives({"features": {"set": "values", "predicate": None}}).features[0].options == {}


def test_a_change_is_checked_and_none_restores_the_default():
    link = LinkSpec.of({"column": "c", "method": "pattern", "pattern": "e:{}"})
    assert link.changed(method=None, pattern=None) == LinkSpec(column="c")
    with pytest.raises(InputError, match='no key "pattern"'):
        link.changed(method="iri")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_any_editor_may_save_it(tmp_path, encoding, line_end):
    (tmp_path / "p.toml").write_bytes(SMALL.replace("\n", line_end).encode(encoding))
    process = read_process(tmp_path / "p.toml")
    assert process.path(process.table.path) == tmp_path / "städte.csv"
    assert process.path("~draft.csv") == tmp_path / "~draft.csv"


def test_loose_forms_mean_the_same():
    loose = (
        'format = "1"\n[table]\ntarget = 2020\npositive = true\n[graph]\nfiles = "g.nt"\n[link]\ncolumn = "c"'
    )
    exact = '[table]\ntarget = "2020"\npositive = "true"\n[[graph]]\nfiles = ["g.nt"]\n[[link]]\ncolumn = "c"'
    assert parsed(loose) == parsed(exact)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[tabel]", 'Did you mean "table"'),
        ('[table]\ntraget = "y"', r'In \[table\]: .*Did you mean "target"'),
        ('[table]\ntask = "Regresion"', 'Did you mean "regression"'),
        (SMALL + 'method = "lable"', r'In \[\[link\]\] 1: .*Did you mean "label"'),
        (SMALL + "treshold = 0.5", 'Did you mean "threshold"'),
        (SMALL + "threshold = [0.5, 0.6]", "must be a number"),
        (SMALL + 'graph = "grap"', 'Did you mean "graph"'),
        (SMALL + 'corrections = [{cell = "a"}]', '"iri" is missing'),
        (SMALL.replace("column", "colum"), '"column" is missing.*"colum"'),
        (SMALL.replace("files", "file"), 'Did you mean "files"'),
        (SMALL + '[[link]]\ncolumn = "city"', "only once"),
        (SMALL + '[[graph]]\nfiles = "h.nt"', '"name" of its own'),
        ('[[link]]\ncolumn = "c"', r"needs a \[\[graph\]\]"),
        ('[[features]]\nset = "relout"', 'Did you mean "rel_out"'),
        ('[[features]]\nset = "wl"\nstrategies = ["tf-idf"]', 'Did you mean "tfidf"'),
        ('[[features]]\nset = "wl"\ndepth = [1, "two"]', "must be a whole number"),
        ('[[features]]\nset = "wl"\ndepth = []', "empty list"),
        ('[evaluate]\nlearners = ["c4.5"]', 'Did you mean "c45"'),
        ("[evaluate]\nlearners = [3]", "must be a table of keys, not 3"),
        ('[evaluate]\nmetric = "acuracy"', 'Did you mean "accuracy"'),
        ('[evaluate]\nfolds = "ten"', '"folds" must be a whole number'),
        ("[evaluate]\nseed = true", '"seed" must be a whole number'),
        ("[evaluate]\nfolds = 1", '"folds" should be greater than or equal to 2, not 1'),
        ('[evaluate]\nsplit = "s"\nholdout = 0.2', "exclude each other"),
        ('[table]\ncolumns = [["a"]]', '"columns" must be text'),
        ('[table]\nseparator = ";;"', '"separator" should have at most 1 character'),
        ('[[table]]\npath = "t.csv"', "single brackets"),
        ('[graph]\nfiles = "a.nt"\n[graph]\nfiles = "b.nt"', "line 3.*double brackets"),
        ('[table]\npath = "C:\\Users\\t.csv"', "line 2.*forward slashes"),
        ("[table]\npath = “t.csv”", "straight quotes"),
        ("format\u00a0= 1", "no-break space"),
        ("```toml\n" + SMALL, "code fence"),
        ("format = 2", "Upgrade lodmine"),
        ('folder = "elsewhere"', 'no key "folder"'),
        ("", "is empty"),
    ],
)
def test_a_fault_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        parsed(text)


def test_an_absent_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.toml"):
        read_process(tmp_path / "absent.toml")


@pytest.mark.parametrize("value", ["true", "-1", "nan", '""', "[]", "[[1]]", "{}", "{a = 1}", "2020-01-31"])
def test_any_value_for_any_key_is_refused_plainly_or_survives(value):
    starts = {"graph": "files", "link": "column", "features": "set"}
    for section, kind in {"": Process, **{name: type(each) for name, each in sections()}}.items():
        for key in kind.model_fields:
            needed = f'{starts[section]} = "types"\n' if starts.get(section, key) != key else ""
            text = f"[{section}]\n{needed}{key} = {value}\n" if section else f"{key} = {value}\n"
            try:
                process = parsed(text + ('[graph]\nfiles = "g.nt"' if section == "link" else ""))
            except InputError:
                continue
            assert parsed(process_text(process)) == process, text


def sections():
    for name, value in Process.of(EVERY_KEY[0]):
        if isinstance(value, tuple | Section):
            yield name, value[0] if isinstance(value, tuple) else value


@pytest.mark.parametrize(
    "written", [r'"data\towns.csv"', r"'data\towns.csv'", r'".\\Data\\TOWNS.CSV"', '"data/towns.csv"']
)
def test_a_path_from_windows_finds_its_file(tmp_path, written):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "towns.csv").touch()
    (tmp_path / "p.toml").write_text(f"[table]\npath = {written}\n[graph]\nfiles = {written}")
    process = read_process(tmp_path / "p.toml")
    assert (process.table.path, process.graph[0].files) == ("data/towns.csv", ("data/towns.csv",))


def test_of_two_files_that_differ_in_case_neither_is_guessed(tmp_path):
    for name in ("Towns.csv", "TOWNS.csv"):
        (tmp_path / name).touch()
    (tmp_path / "p.toml").write_text('[table]\npath = "towns.csv"')
    assert read_process(tmp_path / "p.toml").table.path == "towns.csv"


@settings(max_examples=300)
@given(st.integers(0, len(TIDY)), st.integers(0, 12), st.text("[]{}=.,#\"'\\\n a1“-", max_size=3))
def test_a_slip_of_the_hand_is_refused_plainly_or_survives(place, cut, typed):
    try:
        process = parsed(TIDY[:place] + typed + TIDY[place + cut :])
    except InputError:
        return
    assert parsed(process_text(process)) == process
