"""Linking by name, from files and endpoints."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lodmine
from lodmine.errors import Cancelled, InputError
from lodmine.graph.builder import GraphBuilder
from lodmine.linking.folding import folded
from lodmine.linking.link import link_column
from lodmine.linking.links import Candidate, Decision, Links
from lodmine.linking.near import SpellingIndex
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.table.read import Table
from tests.linking.world import EX, HEAD, WORLD, graph_of, link, names, offered
from tests.servers import Response, StandIn


def test_labels_link_whatever_their_tag_and_case(any_source):
    links = link(any_source, ["Alderwick", "birchhaven", "CEDARFIELD", "Old Harbour", "", "Zyxxor"])
    assert names(links) == ["Alder", "Birch", "Cedar", "Alder", "", ""]
    assert links.frame["state"].tolist()[3:] == ["linked", "empty", "not found"]


def test_odd_characters_match_their_own_label_only(any_source):
    cells = ['The "Blue" Inn', "Blue Inn", "A\\B", "AB", "C++ (club)", "C (club)"]
    assert names(link(any_source, cells)) == ["Inn", "PlainInn", "Slash", "NoSlash", "Cpp", "C"]


def test_redirects_are_followed_and_circles_end(any_source):
    links = link(any_source, ["Aldertown", "Ping"])
    assert names(links) == ["Alder", "Ping"]
    assert links[0].chosen[0].label == "Alderwick"


def test_a_disambiguation_page_is_a_list_of_candidates(any_source):
    [match] = link(any_source, ["Linden"]).matches[1:]
    assert match.state == "unsure"
    assert sorted(offered(match.candidates)) == ["LindenBand", "LindenTown"]
    assert names(link(any_source, ["Linden"], type=EX + "Town")) == ["LindenTown"]


def test_context_tells_namesakes_apart(any_source):
    cells = ["Old Mill", "Old Mill", "Old Mill", "Springvale", "Heat", "Heat", "Old Mill"]
    about = ["Northmark", "Fenshire", "Southmark", "Southmark", "1995", "Ada Quillfeather", ""]
    links = link(any_source, cells, others={"about": about}, context=["about"])
    assert names(links) == ["MillN", "MillS", "MillS", "SpringS", "Heat95", "Heat86", ""]


def test_qualifiers_word_order_and_the_longest_prefix(any_source):
    expected = {
        "Old Mill, Northmark": "MillN",
        "Frost (film)": "Frost",
        "Heat (1986 film)": "Heat86",
        "Quillfeather, Ada": "Ada",
        "Springvale (Southmark)": "SpringS",
    }
    assert names(link(any_source, list(expected))) == list(expected.values())
    cars = ["vexo racer grand 2000", "vexo racer", "vexo racer grand"]
    assert names(link(any_source, cars)) == ["RacerGT", "Racer", "RacerGT"]


def test_near_names_link(source):
    expected = {"Aldrewick": "Alder", "Cedarfeld": "Cedar", "St. Elmo": "Elm", "Winter Saga 2": "Saga2"}
    assert names(link(source, list(expected))) == list(expected.values())


def test_an_endpoint_gives_the_scores_of_the_file(source, world):
    cells = ["Alderwick", "Birchhavn", "Rowan", "Old Mill", "Linden", "Heat"]
    assert link(source, cells).matches == link(world, cells).matches


@pytest.mark.parametrize("cell", ["Old Mill", "Winter Saga 3", "Springvale, Eastmark", "Vexo Cruiser"])
def test_doubt_leaves_a_row_unlinked(world, cell):
    assert not link(world, [cell]).linked.any()


def test_a_context_that_contradicts_the_qualifier_leaves_a_row_unlinked():
    towns = [f"{name}ton, {name}shire" for name in ("Ash", "Beech", "Oak", "Yew", "Fir", "Pine", "Larch")]
    graph = graph_of(HEAD + "".join(f'ex:t{at} rdfs:label "{town}" .' for at, town in enumerate(towns)))
    cells, regions = zip(*(town.split(", ") for town in [*towns[1:], "Ashton, Elmshire"]), strict=True)
    links = link(graph, cells, others={"region": regions}, context=["region"])
    assert links.linked.tolist() == [True] * 6 + [False]


def test_a_near_name_that_another_row_has_is_a_typing_error_only_where_names_repeat():
    known = [
        "Gambia",
        *(f"{first}{second}land" for first in ("Ar", "Bel", "Cor", "Dun") for second in "aeiou"),
    ]
    graph = graph_of(HEAD + "".join(f'ex:{name} rdfs:label "{name}" .' for name in known))
    assert names(link(graph, ["Zambia", *known]))[0] == ""
    assert names(link(graph, ["Gamiba", *known, *known]))[0] == "Gambia"


@pytest.mark.parametrize("preset", ["dbpedia", "wikidata"])
@pytest.mark.parametrize("server", ["oxigraph_world", "virtuoso_world"])
def test_the_queries_for_the_presets_run(request, server, preset):
    plain = request.getfixturevalue(server)
    endpoint = Endpoint(plain.address, default_graph=plain.default_graph, preset=preset)
    links = link(endpoint, ["Heat", "Birchhaven"], others={"year": ["1986", ""]}, context=["year"])
    assert names(links) == ["Heat86", "Birch"]


def test_the_column_suggests_the_class(world):
    assert names(link(world, ["Rowan"])) == [""]
    assert names(link(world, ["Rowan", "Alderwick", "Cedarfield", "Birchhaven"]))[0] == "Rowan"


def test_the_better_known_namesake_wins(world):
    fans = "".join(f"ex:fan{at} ex:likes ex:RowanBand ." for at in range(60))
    assert names(link(graph_of(WORLD + fans), ["Rowan"])) == ["RowanBand"]


def test_the_language_is_preferred():
    graph = graph_of(HEAD + 'ex:present rdfs:label "Gift"@en . ex:poison rdfs:label "Gift"@de-AT .')
    assert names(link(graph, ["Gift"])) == ["present"]
    assert names(link(graph, ["Gift"], language="de")) == ["poison"]


def test_the_threshold_decides(world):
    score = link(world, ["Aldrewick"])[0].score
    assert link(world, ["Aldrewick"], threshold=score + 0.01)[0].state == "unsure"


def test_a_misspelt_type_is_an_error_and_one_without_candidates_is_not(any_source):
    with pytest.raises(InputError, match="Twon"):
        link(any_source, ["Alderwick"], type=EX + "Twon")
    assert not link(any_source, ["Alderwick"], type=EX + "Club").linked.any()


def test_without_labels_iris_give_the_names():
    turtle = HEAD + "ex:New_Alderwick ex:near ex:BirchHaven ."
    with StandIn(turtle) as server:
        for source in (graph_of(turtle), Endpoint(server.address)):
            assert names(link(source, ["new alderwick", "Birch Haven"])) == ["New_Alderwick", "BirchHaven"]


def test_an_entity_that_cannot_be_fetched_fails_alone_and_is_asked_for_again():
    def fault(request):
        return Response(status=500) if "/Birch>" in request.query else None

    with StandIn(WORLD, fault=fault) as server:
        endpoint = Endpoint(server.address)
        links = link(endpoint, ["Alderwick", "Birchhaven"])
        assert links.frame["state"].tolist() == ["linked", "failed"]
        assert "500" in links[1].reason
        server.fault, server.requests = lambda request: None, []
        assert names(link(endpoint, ["Alderwick", "Birchhaven"])) == ["Alder", "Birch"]
        assert not any("/Alder>" in request.query for request in server.requests)


def test_other_columns_and_the_order_of_rows_change_nothing(world):
    table = pd.DataFrame({"name": ["Rowan", "Old Mill", "Aldrewick", "Cedarfield"], "region": "Northmark"})
    alone = lodmine.link(table[["name"]], world, "name")
    pd.testing.assert_frame_equal(
        lodmine.link(table[::-1], world, "name")[::-1].drop(columns="region"), alone
    )


def test_a_correction_holds_for_its_row_or_for_all_equal_cells(world):
    cells = pd.Series(["Old Mill", "Old Mill"])
    links = link(world, cells, others={"in": ["Northmark", "Southmark"]}, context=["in"])
    chosen = (Candidate(EX + "Alder", "Alderwick", 1.0),)
    assert names(links.corrected(cells, [Decision("Old Mill", 0, chosen)])) == ["Alder", "MillS"]
    assert names(links.corrected(cells, [Decision("Old Mill", None, chosen)])) == ["Alder", "Alder"]
    assert Links.unpack(links.pack()).matches == links.matches


def test_linking_can_be_cancelled(world):
    def cancel(step, done, total):
        if step == "Comparing names":
            raise Cancelled

    with pytest.raises(Cancelled):
        link_column(Table.of(pd.DataFrame({"name": ["Rowan"]})), world, "name", "label", {}, cancel)


@pytest.mark.parametrize("method", ["label", "iri", "pattern", "text"])
@pytest.mark.parametrize("turtle", ["", HEAD + "ex:a ex:b 1 .", WORLD], ids=["empty", "tiny", "world"])
@pytest.mark.parametrize("cells", [[], [""], ["???", "&nbsp;", "x" * 5000]], ids=["none", "blank", "junk"])
def test_nothing_to_find_is_no_error(method, turtle, cells):
    assert link(graph_of(turtle), cells, method).linked.tolist() == [False] * len(cells)


@given(
    st.lists(
        st.text(max_size=12) | st.sampled_from(["Old Mill", "Heat (", "Rowan, "]), min_size=1, max_size=6
    )
)
def test_scores_are_probabilities(world, cells):
    for match in link(world, cells, others={"other": cells[::-1]}, context=["other"]).matches:
        scores = [candidate.score for candidate in match.candidates]
        assert scores == sorted(scores, reverse=True)
        assert 0 <= sum(scores) <= 1.001


@given(st.lists(st.text("abcdé", min_size=4, max_size=40), min_size=1, max_size=20), st.data())
def test_the_spelling_index_finds_every_single_error(words, data):
    word = words[0]
    at = data.draw(st.integers(0, len(word) - 2))
    middles = [word[at + 1], "z" + word[at + 1], word[at + 1] + word[at], "z" + word[at : at + 2]]
    typed = word[:at] + data.draw(st.sampled_from(middles)) + word[at + 2 :]
    assert 0 in SpellingIndex(GraphBuilder().build(), folded(words)).find(folded([typed]))[1]
