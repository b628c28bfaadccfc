import numpy as np
import pandas as pd
import pytest

from lodmine.errors import InputError
from lodmine.evaluation.target import read_target
from lodmine.table.read import Table


def target(cells, task=None, **options):
    return read_target(Table.of(pd.DataFrame({"y": cells})), "y", task, **options)


@pytest.mark.parametrize(
    ("cells", "task"),
    [
        (["a", "b", "a"], "classification"),
        ([True, False, True], "classification"),
        ([3, 7, 3], "classification"),
        ([3, 7, 8], "regression"),
    ],
)
def test_the_task_is_inferred(cells, task):
    assert target(cells).task == task


def test_spellings_of_one_class_are_merged_under_the_commonest():
    found = target(["High", "high ", "high", "low", "Low ", "low"])
    assert found.classes == ("high", "low")
    assert found.values.tolist() == [0, 0, 0, 1, 1, 1]


def test_rows_without_a_target_or_with_a_rare_one_are_left_out_and_reported():
    found = target([1, None, 2, 9, 1, 2, 5, 5], min_count=2)
    assert found.rows.tolist() == [0, 2, 4, 5, 6, 7]
    assert found.values.tolist() == [1, 2, 1, 2, 5, 5]
    assert found.notes == (
        'Left out: 1 row with no "y".',
        'Left out: 1 row with a "y" that occurs fewer than 2 times.',
    )


def test_the_positive_class_is_the_rarest_unless_chosen():
    cells = list("aabbbccc")
    assert target(cells).positive == 0
    assert target(cells, positive="C").positive == 2


def test_a_class_of_one_row_is_named_and_gets_no_curve():
    found = target([*"aabbb", "n/a"])
    assert found.positive == 0
    assert 'cannot be both learnt and tested: "n/a"' in found.notes[0]


def test_classes_that_are_one_number_are_merged_with_a_note():
    text = pd.DataFrame({"y": ["1.1", "1.1", "1.10", "2", "2"]})
    found = read_target(Table(text.astype(float), text), "y", "classification")
    assert found.classes == ("1.1", "2")
    assert '"1.10" and "1.1" are one number' in found.notes[0]


def test_outliers_keep_rows_without_a_verdict():
    found = target(["true", None, "0", "1", "Wrong", "right"], "outliers")
    np.testing.assert_array_equal(found.values, [1, np.nan, 0, 1, 1, 0])


def test_verdicts_of_one_kind_only_rank_the_rows():
    found = target([1, None, 1], "outliers")
    assert np.isnan(found.values).all()
    assert "only ranked" in found.notes[0]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["a", "a"], {}, "only one value"),
        ([None, None], {}, "no values"),
        (["a", "b", "c"], {}, "too many for classes"),
        (["1", "tall", "3"], {"task": "regression"}, 'row 2 has "tall"'),
        ([*map(str, range(20)), "tall"], {}, 'row 21 has "tall"'),
        (["a", "b", "a"], {"positive": "c"}, 'no class "c"'),
        (["1", "maybe"], {"task": "outliers"}, 'Row 2 has "maybe"'),
    ],
)
def test_an_unusable_target_is_refused_with_the_cause(cells, options, message):
    with pytest.raises(InputError, match=message):
        target(cells, **options)
