"""What the review of links rests on."""

import numpy as np
import pandas as pd
import pytest

from lodmine.linking.links import Candidate, Links, Match
from lodmine.linking.review import candidates_for, describe, review_order, search, suggest_link
from lodmine.table.read import Table
from tests.linking.world import EX, offered


def test_search_takes_names_and_iris(source):
    assert offered(search(source, "Vexo Racer")) == ["Racer", "RacerGT"]
    assert offered(search(source, "Vexo Racer", limit=1)) == ["Racer"]
    assert offered(search(source, "rowan", type=EX + "Band")) == ["RowanBand"]
    assert offered(search(source, f" {EX}Aldertown ")) == ["Alder"]
    assert search(source, " ") == search(source, "Zyxxor") == ()


def test_descriptions(source):
    alder, birch, unknown = describe(source, [EX + "Alder", EX + "Birch", EX + "Not_There"])
    assert alder[1:] == ("Alderwick", ("Town",), "A market town.")
    assert birch.types == ("Port",)
    assert "located in: Northmark" in birch.text
    assert unknown[1:] == ("Not There", (), "")


def test_a_persons_choice_stands(source):
    assert candidates_for(source, [EX + "Alder", EX + "Not_There"]) == (
        Candidate(EX + "Alder", "Alderwick", 1.0),
        Candidate(EX + "Not_There", "Not There", 1.0),
    )
    assert candidates_for(source, []) == ()


def test_the_least_sure_come_first_and_each_once():
    sure, shaky, doubtful = ((Candidate("urn:x", "x", score),) for score in (0.99, 0.6, 0.3))
    matches = [
        Match("empty"),
        Match("linked", sure, sure),
        Match("no match"),
        Match("linked", shaky, shaky),
        Match("not found"),
        Match("unsure", (), doubtful),
        Match("failed"),
        Match("unsure", (), doubtful),
    ]
    links = Links("name", matches, np.array([0, 1, 1, 2, 3, 4, 5, 6, 5]))
    assert review_order(links).tolist() == [7, 6, 5, 4, 1, 3]


@pytest.mark.parametrize(
    ("cells", "method"),
    [
        (["Alderwick", "Birchhaven", "Rowan", "Frost"], "label"),
        ([EX + name for name in ("Alder", "Birch", "Rowan", "Frost")], "iri"),
        ([f"On day {day} we drove from Alderwick to the sea" for day in range(4)], "text"),
    ],
)
def test_the_column_to_link_is_guessed(world, cells, method):
    table = pd.DataFrame(
        {"id": range(4), "class": ["high", "low"] * 2, "code": ["a1", "a2", "a3", "a4"], "it": cells}
    )
    assert suggest_link(Table.of(table), world) == ("it", method)
