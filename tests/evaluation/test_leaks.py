"""The leak guard on made-up graphs and tables: each kind of leak, and the near misses that must stay."""

import numpy as np
import pandas as pd
import pytest

from lodmine.errors import Cancelled
from lodmine.evaluation.leaks import Leak, column_leaks, find_leaks, without_leaks
from lodmine.evaluation.target import Target, read_target
from lodmine.graph.builder import GraphBuilder
from lodmine.graph.vocabulary import CATEGORY, LABEL, PREFIXES, SUBCLASS, TYPE
from lodmine.table.read import Table

EX = "http://example.org/"
SIZE = 300
COLOURS = np.array(["red", "green", "blue"])


def random(seed):
    return np.random.default_rng(seed)


NUMBER = np.round(random(1).lognormal(3, 0.6, SIZE), 2)
CODE = random(2).integers(0, 3, SIZE)
COLOUR = COLOURS[CODE]
YES = random(3).random(SIZE) < 0.3
YEAR = random(4).integers(1950, 2000, SIZE)
FINE = random(5).integers(0, 9, SIZE)
NOISE = random(6).normal(size=SIZE)


def node(name):
    return f"<{name if ':' in str(name) else EX + str(name)}>"


def literal(value):
    if isinstance(value, bool | np.bool_):
        return f'"{str(value).lower()}"^^<{PREFIXES["xsd"]}boolean>'
    return f'"{value}"'


def has(predicate, values, term=literal):
    return [
        (node(f"row{at}"), node(predicate), term(each)) for at, each in enumerate(values) if each is not None
    ]


def links(predicate, names):
    return has(predicate, names, node)


def reverse(triples):
    return [(end, predicate, start) for start, predicate, end in triples]


def behind(first, second, values, term=literal, tag=""):
    between = [f"_:{first}{tag}{at}" for at in range(len(values))]
    ends = [(blank, node(second), term(value)) for blank, value in zip(between, values, strict=True)]
    return has(first, between, str) + ends


def graph_of(triples, size=SIZE):
    """The triples, among others that have nothing to do with any target."""
    draw = random(7)
    triples = [
        *triples,
        *has(LABEL[0], [f"Thing {at}" for at in draw.permutation(size)]),
        *has("mass", draw.normal(size=size)),
        *has("shiny", draw.random(size) < 0.5),
        *links("maker", [f"maker{each}" for each in draw.integers(0, 12, size)]),
        *links(TYPE[0], ["Thing"] * size),
        *links(CATEGORY[0], [f"Topic_{each}" for each in draw.choice(list("pqrstu"), size)]),
    ]
    builder = GraphBuilder()
    builder.add(*zip(*triples, strict=True))
    return builder.build()


def target_of(values, column="answer"):
    return read_target(Table.of(pd.DataFrame({column: values})), column, None)


def row_iris(size):
    return [[f"{EX}row{at}"] for at in range(size)]


def leaks_of(triples, answers, column="answer"):
    size = len(answers)
    return find_leaks(graph_of(triples, size), row_iris(size), target_of(answers, column), np.arange(size))


def dirty(values, share=0.03, seed=8):
    """Some of the values swapped for those of other rows."""
    draw = random(seed)
    return np.where(draw.random(len(values)) < share, draw.permutation(values), values)


def some(values, share, filler=None):
    return [
        each if keep else filler for each, keep in zip(values, random(9).random(SIZE) < share, strict=True)
    ]


def thirds(values):
    return np.array(["small", "middling", "large"])[np.digitize(values, np.quantile(values, [1 / 3, 2 / 3]))]


RESTATING = {
    "copy": (NUMBER, NUMBER),
    "dirty copy": (dirty(NUMBER), NUMBER),
    "copy for a tenth": (some(NUMBER, 0.1), NUMBER),
    "copy among odd texts": (some(NUMBER, 0.9, "about ten"), NUMBER),
    "rescaled": (NUMBER * 1.8 + 32, NUMBER),
    "rescaled with a stand-in for unknown": (some(NUMBER * 3, 0.7, -999), NUMBER),
    "rescaled with a trace of noise": (NUMBER * (3 + NOISE / 1000), NUMBER),
    "falling": (235 / NUMBER, NUMBER),
    "dirty log": (dirty(np.round(np.log(NUMBER), 2)), NUMBER),
    "rounded": (np.round(NUMBER, -1), NUMBER),
    "unrounded": (NUMBER, np.round(NUMBER, -1)),
    "both rounded": (np.round(NUMBER * 1.609), np.round(NUMBER)),
    "binned": (thirds(NUMBER), NUMBER),
    "dirty bins": (dirty(thirds(NUMBER)), NUMBER),
    "unbinned": (NUMBER, thirds(NUMBER)),
    "dirty and unbinned": (dirty(NUMBER), thirds(NUMBER)),
    "threshold": (NUMBER > 25, NUMBER),
    "date": ([f"{year}-0{1 + at % 9}-15" for at, year in enumerate(YEAR)], YEAR),
    "number in words": ([f"{each} kg" for each in NUMBER], NUMBER),
    "true for 1": (YES, YES.astype(int)),
    "yes for true": (np.where(YES, "yes", "no"), YES),
    "negated": (~YES, np.where(YES, "yes", "no")),
    "only ever true": ([True if each else None for each in YES], YES),
    "class": (COLOUR, COLOUR),
    "class in a phrase, for one class": (["Dark Red" if each == "red" else None for each in COLOUR], COLOUR),
    "recoded": (np.array(["R", "V", "B"])[CODE], COLOUR),
    "recoded as dirty numbers": (dirty(np.array([7, 2, 5])[CODE]), COLOUR),
    "recoded, often unknown": (some(np.array(["R", "V", "B"])[CODE], 0.6, "n/a"), COLOUR),
    "finer": ([f"kind {each}" for each in FINE], COLOURS[FINE % 3]),
    "coarser": (COLOURS[FINE % 3], np.array(list("abcdefghi"))[FINE]),
}
PREDICTING = {
    "correlated at 0.95": (np.log(NUMBER) + 0.2 * NOISE, NUMBER),
    "correlated at 0.995": (np.log(NUMBER) + 0.06 * NOISE, NUMBER),
    "right nine times in ten": (YES ^ (random(10).random(SIZE) < 0.1), YES),
    "a class, mostly": (dirty(COLOUR, 0.25), COLOUR),
    "classes that overlap a little": (CODE + 0.26 * NOISE, COLOUR),
    "bins of a close relative": (thirds(np.log(NUMBER) + 0.1 * NOISE), NUMBER),
    "sufficient, not necessary": (YES & (NOISE > 0), YES),
    "a flag on half a class": ([True if each else None for each in YES & (NOISE > 0)], YES),
    "constant beside a large class": (np.zeros(SIZE, bool), NOISE > 1.8),
    "identifier": ([f"x{at}" for at in range(SIZE)], COLOUR),
    "identifier of a number": (random(11).permutation(SIZE), NUMBER),
    "identifier that repeats": ([f"x{at // 3}" for at in range(SIZE)], np.repeat(COLOUR[: SIZE // 3], 3)),
    "prose": (
        [f"Of the {SIZE - at} things left, no {at} is {each}" for at, each in enumerate(COLOUR)],
        COLOUR,
    ),
}


def own_column_leaks(values, answers, name="p"):
    table = Table.of(pd.DataFrame({name: values, "mass": NOISE[::-1], "answer": answers}))
    return column_leaks(table, [name, "mass"], read_target(table, "answer", None), np.arange(SIZE))


@pytest.mark.parametrize(("values", "answers"), RESTATING.values(), ids=RESTATING)
def test_a_restatement_is_found_as_a_literal_behind_a_node_and_as_a_column(values, answers):
    assert leaks_of(has("p", values), answers) == [Leak(EX + "p")]
    hidden = [triple for triple in behind("about", "p", values) if triple[2] != '"None"']
    assert leaks_of(hidden, answers) == [Leak(EX + "p")]
    assert list(own_column_leaks(values, answers)) == ["p"]


@pytest.mark.parametrize(("values", "answers"), PREDICTING.values(), ids=PREDICTING)
def test_what_merely_predicts_stays(values, answers):
    assert leaks_of(has("p", values) + behind("about", "q", values), answers) == []
    assert own_column_leaks(values, answers) == {}


def test_a_shared_name_proves_nothing():
    assert leaks_of(has("answer", random(0).permutation(COLOUR)), COLOUR) == []


def test_serial_numbers_stay_though_the_table_is_sorted_by_its_target():
    assert leaks_of(has("recordId", range(SIZE)), np.sort(COLOUR)) == []
    assert leaks_of(has("rank", range(SIZE)), np.sort(NUMBER)) == [Leak(EX + "rank")]


def test_a_second_value_hides_nothing():
    assert leaks_of(has("p", NUMBER) + has("p", NOISE), NUMBER) == [Leak(EX + "p")]
    assert leaks_of(has("p", NUMBER * 2) + has("p", some(NUMBER * 900, 0.5)), NUMBER) == [Leak(EX + "p")]


OPAQUE = [f"Q{code + 10}" for code in CODE]
LABELLED = [
    (node(f"Q{code + 10}"), node(LABEL[0]), f'"{name.title()}"@en') for code, name in enumerate(COLOURS)
]
LINKING = {
    "to the IRI": (links("p", COLOUR), [EX + each for each in COLOUR]),
    "from the IRI": (reverse(links("p", COLOUR)), [EX + each for each in COLOUR]),
    "to the last part, in few rows": (links("p", some(COLOUR, 0.05)), COLOUR),
    "for one class": (links("p", [each if each == "red" else None for each in COLOUR]), COLOUR),
    "to a label, in few rows": (links("p", some(OPAQUE, 0.05)) + LABELLED, COLOUR),
    "one to one": (links("p", dirty(OPAQUE)), COLOUR),
    "one to one, reversed, in some rows": (reverse(links("p", some(OPAQUE, 0.3))), COLOUR),
    "to a year": (links("p", YEAR), YEAR),
    "to a band": (links("p", thirds(NUMBER)), NUMBER),
    "behind a blank node": (behind("about", "p", OPAQUE, node), COLOUR),
    "in an observation of the row": (
        reverse(has("of", range(SIZE), "_:o{}".format))
        + [(f"_:o{at}", node("p"), literal(each * 2)) for at, each in enumerate(NUMBER)],
        NUMBER,
    ),
    "behind a shared node": (
        links("in", [f"land{each}" for each in FINE])
        + [(node(f"land{each}"), node("p"), node(COLOURS[each % 3])) for each in range(9)],
        COLOURS[FINE % 3],
    ),
}


@pytest.mark.parametrize(("triples", "answers"), LINKING.values(), ids=LINKING)
def test_a_link_to_the_value_is_found(triples, answers):
    assert leaks_of(triples, answers) == [Leak(EX + "p")]


NOT_LINKING = {
    "often the same value": (links("p", dirty(COLOUR, 0.3)), COLOUR),
    "nodes within the classes": (links("p", [f"land{each}" for each in FINE]), COLOURS[FINE % 3]),
    "to every value": ([each for name in COLOURS for each in links("p", [name] * SIZE)], COLOUR),
    "kinds far apart": (links(TYPE[0], OPAQUE), 10 * CODE + NOISE),
    "a type for half of each class": (
        links(TYPE[0], [name if half else "Other" for name, half in zip(OPAQUE, NOISE > 0, strict=True)]),
        COLOUR,
    ),
    "three rows alone": (links("p", COLOUR[:3]), COLOUR),
    "through shared projects": (
        [each for turn in "ab" for each in links("works", [f"job{each}{turn}" for each in FINE])]
        + [(node(f"job{at}{turn}"), node("p"), node(COLOURS[at % 3])) for at in range(9) for turn in "ab"],
        COLOURS[FINE % 3],
    ),
}


@pytest.mark.parametrize(("triples", "answers"), NOT_LINKING.values(), ids=NOT_LINKING)
def test_a_link_that_merely_predicts_stays(triples, answers):
    assert leaks_of(triples, answers) == []


def test_a_few_links_are_enough_once_the_nodes_are_known_to_be_the_classes():
    wrong = [f"Q{(code + 1) % 3 + 10}" for code in CODE[:3]]
    triples = links("p", OPAQUE) + reverse(links("heads", OPAQUE[:3])) + links("visits", wrong)
    assert leaks_of(triples, COLOUR) == [Leak(EX + "heads"), Leak(EX + "p")]


@pytest.mark.parametrize(
    ("predicate", "names", "answers"),
    [
        (CATEGORY[0], [f"{year}_films" for year in YEAR], YEAR),
        (CATEGORY[0], [f"{year // 10}0s_dramas" for year in YEAR], YEAR),
        (CATEGORY[0], [f"Made_{year // 5 * 5}-{year // 5 * 5 + 4}" for year in YEAR], YEAR),
        (CATEGORY[0], some([f"{each.title()}_things" for each in COLOUR], 0.2), COLOUR),
        (TYPE[0], [f"{each.title()}Thing" for each in COLOUR], COLOUR),
        (CATEGORY[0], [f"Rated_{round(each / 10)}_stars" for each in NUMBER], NUMBER / 10),
        (TYPE[0], OPAQUE, COLOUR),
        (TYPE[0], ["ToxicCompound" if each else None for each in YES], YES),
        ("maker", some(COLOUR, 0.3), COLOUR),
    ],
)
def test_only_the_objects_that_name_the_target_go(predicate, names, answers):
    (leak,) = leaks_of(links(predicate, names), answers, "is_toxic")
    assert node(leak.predicate) == node(predicate)
    assert set(leak.objects) == {node(name) for name in names if name}
    assert len(without_leaks(graph_of(links(predicate, names)), [leak])) == len(graph_of([]))


def test_a_family_of_names_stays_if_it_is_right_only_now_and_then():
    made, set_in = [f"{year}_films" for year in YEAR], [f"Set_in_{year}" for year in dirty(YEAR, 0.5)]
    (leak,) = leaks_of(links(CATEGORY[0], made) + links(CATEGORY[0], set_in), YEAR)
    assert set(leak.objects) == set(map(node, made))
    assert leak.what.startswith(f"{len(set(made))} categories such as 19")
    assert f'"answer" in all {SIZE} rows' in leak.evidence


def test_a_superclass_that_names_the_target_is_cut_off():
    above = [(node(f"Sort{each}"), node(SUBCLASS[0]), node(COLOURS[each % 3])) for each in range(9)]
    above += [(node(f"Sort{each}"), node(SUBCLASS[0]), node("Thing")) for each in range(9)]
    (leak,) = leaks_of(links(TYPE[0], [f"Sort{each}" for each in FINE]) + above, COLOURS[FINE % 3])
    assert leak == Leak(SUBCLASS[0], tuple(sorted(map(node, COLOURS))))


def test_a_predicate_that_holds_other_values_too_is_spared():
    triples = behind("price", "value", NUMBER * 2) + behind("depth", "value", NOISE)
    assert leaks_of(triples, NUMBER) == [Leak(EX + "price")]


def test_one_indicator_among_many_observations_is_found():
    triples = []
    for name, values in {"a": np.log(NUMBER), "b": NOISE + 3, "c": NOISE[::-1] + 3, "d": YEAR}.items():
        triples += behind("seen", "p", values, tag=name) + behind("seen", "kind", [name] * SIZE, node, name)
    assert leaks_of(triples, NUMBER) == [Leak(EX + "p")]


def test_held_out_rows_are_not_read_but_lose_their_leaks():
    years = np.r_[YEAR[:200], YEAR[200:] + 100]
    graph = graph_of(links(CATEGORY[0], [f"{year}_films" for year in years]))
    blinded = Target("regression", "year", np.arange(SIZE), np.r_[years[:200], NOISE[200:]])
    found = [
        find_leaks(graph, row_iris(SIZE), each, np.arange(200))
        for each in (target_of(years, "year"), blinded)
    ]
    assert found[0] == found[1]
    assert found[0][0].evidence == found[1][0].evidence
    assert len(without_leaks(graph, found[0])) == len(graph_of([]))


def test_rows_may_have_no_entity_or_several():
    iris = [[] if at % 5 == 0 else [f"{EX}row{at}", f"{EX}maker1", f"{EX}absent"] for at in range(SIZE)]
    graph, target = graph_of(has("p", NUMBER * 2)), target_of(NUMBER)
    assert find_leaks(graph, iris, target, np.arange(SIZE)) == [Leak(EX + "p")]
    assert find_leaks(graph, [[]] * SIZE, target, np.arange(SIZE)) == []
    assert find_leaks(graph, iris, target, np.arange(0)) == []


def test_rows_of_one_entity_are_one_piece_of_evidence():
    iris = [[f"{EX}row{each}"] for each in FINE]
    graph = graph_of(has("p", np.arange(9) * 1.5))
    assert find_leaks(graph, iris, target_of(FINE < 4), np.arange(SIZE)) == []


@pytest.mark.parametrize("size", [5, 8, 12, 20, 60])
def test_shuffled_targets_raise_no_alarm(size):
    triples = (
        has("n", NUMBER[:size]) + has("y", YES[:size]) + has("c", COLOUR[:size]) + links("l", COLOUR[:size])
    )
    graph = graph_of(triples + behind("about", "p", YEAR[:size]), size)
    for seed in range(5):
        for answers in (NUMBER, YES, COLOUR):
            target = target_of(random(seed).permutation(answers[:size]))
            assert find_leaks(graph, row_iris(size), target, np.arange(size)) == []


def test_a_copy_is_found_in_a_small_table():
    assert leaks_of(has("p", NUMBER[:8]), NUMBER[:8]) == [Leak(EX + "p")]
    assert leaks_of(has("p", [True, False] * 8), [1, 0] * 8) == [Leak(EX + "p")]


def test_a_large_table_is_sampled_without_losing_a_rare_link():
    size = 12_000
    colours = COLOURS[random(0).integers(0, 3, size)]
    triples = has("p", colours) + links(
        "q", [each if at % 400 == 0 else None for at, each in enumerate(colours)]
    )
    assert leaks_of(triples, colours) == [Leak(EX + "p"), Leak(EX + "q")]


def test_leaks_are_equal_whatever_their_wording():
    assert {Leak("p", (), "a", "b")} == {Leak("p", (), "c", "d")}
    assert Leak("p", ("<x>",)) != Leak("p")


def test_removal_reaches_all_subjects_and_ignores_what_the_graph_lacks():
    graph = graph_of([(node("other"), node("mass"), '"1"')])
    left = without_leaks(
        graph, [Leak(EX + "mass"), Leak(EX + "absent"), Leak(EX + "maker", (node("absent"),))]
    )
    assert len(left) == len(graph) - SIZE - 1


def test_the_search_can_be_cancelled():
    def cancel(step, done, total):
        raise Cancelled

    with pytest.raises(Cancelled):
        find_leaks(graph_of([]), row_iris(SIZE), target_of(NUMBER), np.arange(SIZE), cancel)


def colour_leaks(triples):
    builder = GraphBuilder()
    builder.add(*zip(*triples, strict=True))
    target = Target("classification", "colour", np.arange(SIZE), CODE, tuple(COLOURS))
    return find_leaks(builder.build(), [[f"{EX}row{at}"] for at in range(SIZE)], target, np.arange(SIZE))


@pytest.mark.parametrize(("others", "found"), [(1, 1), (30, 0)])
def test_a_name_among_a_crowd_that_points_at_the_row_is_no_leak(others, found):
    triples = reverse(links("lists", [f"{colour}_{'x' * (at % 9 + 1)}" for at, colour in enumerate(COLOUR)]))
    for turn in range(others):
        triples += reverse(links("lists", [f"Other_{chr(97 + turn % 26)}{turn // 26 * 'x'}"] * SIZE))
    assert len(colour_leaks(triples)) == found


@pytest.mark.parametrize(
    ("triples", "predicates"),
    [
        (
            [(node(f"row{at}"), node(f"is_{colour}"), literal(True)) for at, colour in enumerate(COLOUR)],
            ["is_blue", "is_green", "is_red"],
        ),
        (has("title", [f"Name{at} ({colour})" for at, colour in enumerate(COLOUR)]), ["title"]),
        (has("red_tape", ["some"] * SIZE) + has("title", [f"Name{at} (red)" for at in range(SIZE)]), []),
    ],
)
def test_a_class_in_a_predicates_name_or_a_labels_qualifier_is_a_leak(triples, predicates):
    assert [leak.predicate for leak in colour_leaks(triples)] == [EX + name for name in predicates]
