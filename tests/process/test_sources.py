"""Several sources: following owl:sameAs, comparing graphs side by side, and fusing their properties."""

import pandas as pd
import pytest

import lodmine
from lodmine.features.choice import Choice
from lodmine.process import apply
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from tests import villages
from tests.servers import StandIn

HEAD = """@prefix a: <http://a.example/> . @prefix b: <http://b.example/> . @prefix c: <http://c.example/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
GRAPHS = {
    "a": "".join(
        f"a:t{n} a:people {100 * n} ; a:height {n} ; a:begun {1950 + 3 * n} ; a:land a:L{n % 4} ; owl:sameAs b:t{n} .\n"
        for n in range(1, 13)
    ),
    "b": "".join(
        f"b:t{n} b:inhabitants {102 * n} ; b:height {1000 * n} ; b:state b:L{n % 4} ; b:ended {2000 + n} .\n"
        for n in range(2, 14)
    ),
    "c": "c:size owl:equivalentProperty a:people .\n"
    + "".join(f"c:t{n} c:size {102 * n} ; owl:sameAs b:t{n} .\n" for n in (2, 3)),
}


@pytest.fixture
def towns(tmp_path):
    for name, turtle in GRAPHS.items():
        (tmp_path / f"{name}.ttl").write_text(HEAD + turtle)
    pd.DataFrame({"town": [f"a:t{n}" for n in range(1, 13)], "y": range(12)}).to_csv(
        tmp_path / "t.csv", index=False
    )

    def pipeline(b=None, hops=1, **changes):
        links = [
            ("a", {"method": "iri"}),
            ("b", {"method": "same_as"}),
            ("c", {"method": "same_as", "hops": hops}),
        ]
        described = {
            "folder": tmp_path,
            "table": {"path": "t.csv", "target": "y"},
            "graph": [
                {"name": name, **(b if b and name == "b" else {"files": [f"{name}.ttl"]})} for name in GRAPHS
            ],
            "link": [{"column": "town", "graph": name, **how} for name, how in links],
            "leaks": {"guard": False},
        }
        return Pipeline(Process.of(described | changes))

    return pipeline


def test_same_as_is_followed_both_ways_from_graph_to_graph_and_into_an_endpoint(towns):
    with StandIn(HEAD + GRAPHS["b"]) as server:
        for b in (None, {"endpoint": server.address}):
            table = apply.linked_table(towns(b))
            assert table["town (b)_iri"].fillna("").tolist() == [
                "",
                *(f"http://b.example/t{n}" for n in range(2, 13)),
            ]
            assert table["town (c)_iri"].dropna().tolist() == ["http://c.example/t2", "http://c.example/t3"]


@pytest.mark.parametrize(("hops", "found"), [(1, 0), (2, 2)])
def test_hops_bound_how_far_it_is_followed(towns, hops, found):
    pipeline = towns(link=[{"column": "town", "graph": "c", "method": "same_as", "hops": hops}])
    assert pipeline.links(pipeline.link_specs[0]).linked.sum() == found


def test_properties_are_matched_by_declaration_and_by_values_but_not_in_other_units(towns):
    merged = apply.merged_properties(towns(), Choice("literals+values", {"fuse": "mean"}))
    assert set(merged[["first", "second", "reason"]].itertuples(index=False, name=None)) == {
        ("a:people", "c:size", "declared"),
        ("a:people", "b:inhabitants", "same values"),
        ("a:land", "b:state", "same values"),
        ("owl:sameAs", "owl:sameAs", "declared"),
    }


@pytest.mark.parametrize(
    ("rule", "second"), [("first", 200), ("vote", 204), ("median", 204), ("mean", 608 / 3)]
)
def test_each_rule_fuses_the_values(towns, rule, second):
    wide = apply.enriched_table(towns(), Choice("literals", {"fuse": rule}))
    people = wide.matrix[:, [wide.names.index("fused · people")]].toarray().ravel()
    assert people[:2].tolist() == pytest.approx([100, second])


def test_new_rows_follow_the_same_chain(towns):
    pipeline = towns(
        features=[{"set": "literals", "fuse": "first"}], evaluate={"learners": ["knn"], "folds": 3}
    )
    assert lodmine.predict(pipeline.process, pd.DataFrame({"town": ["a:t3"]}))["town (c)_iri"][0].endswith(
        "c.example/t3"
    )


def test_cities_compare_dbpedia_with_wikidata_and_fuse_their_countries(data, tmp_path):
    cities = data / "cities"
    pairs = pd.read_csv(cities / "table.csv").merge(pd.read_csv(cities / "wikidata.csv"), on="city_name")
    same = "".join(
        f"<{row.iri_x}> <http://www.w3.org/2002/07/owl#sameAs> <{row.iri_y}> .\n"
        for row in pairs.itertuples()
    )
    (tmp_path / "same.nt").write_text(same, encoding="utf-8")
    described = {
        "folder": cities,
        "table": {"path": "table.csv", "target": "label"},
        "graph": [
            {"name": "dbpedia", "files": ["graph.nt.gz"]},
            {"name": "wikidata", "files": ["wikidata.nt.gz"]},
            {"name": "links", "files": [str(tmp_path / "same.nt")]},
        ],
        "link": [
            {"column": "iri", "method": "iri", "graph": "dbpedia"},
            {"column": "iri", "method": "same_as", "graph": "wikidata"},
        ],
        "features": [{"set": "values", "strategies": ["binary"], "graph": ["dbpedia", "wikidata", "all"]}],
        "evaluate": {"learners": ["naive_bayes"]},
    }
    pipeline = Pipeline(Process.of(described))
    assert pipeline.checked_links[1][1].linked.sum() >= 165
    results = pipeline.results()
    scores = results.scores_of(results.metric).set_index("features")
    widths = [scores.loc[f"values(graph={name})", "n_features"] for name in ("dbpedia", "wikidata", "all")]
    assert widths[0] + widths[1] == pytest.approx(widths[2])
    assert scores.loc["values(graph=wikidata)", "mean"] > scores.loc["none", "mean"] + 0.1
    merged = apply.merged_properties(pipeline, Choice("values", {"fuse": "vote"}))
    assert ("dbo:country", "wdt:P17") in zip(merged["first"], merged["second"], strict=True)


def test_a_cube_gives_the_rows(tmp_path):
    observed = "".join(
        f"ex:o{at} qb:dataSet ex:rain ; ex:place ex:v{at} ; ex:mm {100 + 40 * (at % 2) + at % 7} .\n"
        for at in range(40)
    )
    cube = (
        "@prefix qb: <http://purl.org/linked-data/cube#> .\n"
        "ex:rain a qb:DataSet ; qb:structure [ qb:component [ qb:dimension ex:place ], [ qb:measure ex:mm ] ] .\n"
    )
    (villages.write(tmp_path) / "villages.ttl").write_text(
        f"{villages.turtle()}\n{cube}{observed}", encoding="utf-8"
    )
    changes = {"table": {"cube": "ex:rain", "target": "mm"}, "link": [], "evaluate": {"learners": ["linear"]}}
    summary = lodmine.run(Process.of(villages.described(tmp_path, **changes))).summary
    assert (summary["rows"], summary["beats_baseline"]) == (40, True)
    assert villages.EX + "mm" in summary["leaks"]
