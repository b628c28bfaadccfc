"""Finding a graph's entities in running text."""

from tests.linking.world import EX, HEAD, graph_of, link, names


def test_names_are_found_longest_first(any_source):
    texts = ["Ada Quillfeather's Vexo Racer Grand reached #Alderwick, then Cedarfield.", "Nothing here."]
    links = link(any_source, texts, "text")
    assert names(links) == ["Ada RacerGT Alder Cedar", ""]
    assert names(link(any_source, texts, "text", type=EX + "Place"))[0] == "Alder Cedar"


def test_namesakes_stay_candidates(world):
    assert link(world, ["We played in Rowan."], "text")[0].state == "unsure"


def test_ordinary_words_and_web_addresses_are_no_names():
    graph = graph_of(
        HEAD + 'ex:a rdfs:label "Rain" . ex:b rdfs:label "It" . ex:c rdfs:label "Monday (song)" .'
    )
    texts = ["Rain is due on Monday.", "It was rain, more rain: http://example.org/Rain"]
    assert not link(graph, texts, "text").linked.any()


def test_a_surname_means_the_person_named_in_full_elsewhere(world):
    texts = ["A film by Ada Quillfeather.", "Says Quillfeather.", "In a Racer.", "The Vexo Racer won."]
    assert names(link(world, texts, "text")) == ["Ada", "Ada", "", "Racer"]


def test_texts_without_capitals(world):
    assert names(link(world, ["ada quillfeather left alderwick"], "text")) == ["Ada Alder"]
