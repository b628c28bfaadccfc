import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from lodmine.errors import InputError
from lodmine.evaluation import splits
from lodmine.evaluation.target import Target

seeds = st.integers(0, 2**31 - 1)


def classes(codes):
    codes = np.asarray(codes)
    return Target("classification", "y", np.arange(len(codes)), codes, tuple("abcd"[: codes.max() + 1]))


def numbers(values):
    return Target("regression", "y", np.arange(len(values)), np.asarray(values, float))


def sides(parts):
    return [(part.train.tolist(), part.test.tolist()) for part in parts]


@given(
    st.lists(st.tuples(st.integers(0, 3), st.integers(0, 25)), min_size=8, max_size=80),
    st.integers(2, 6),
    st.sampled_from([classes, numbers]),
    seeds,
)
def test_each_repeat_tests_every_row_once_and_parts_no_group(rows, folds, kind, seed):
    values, keys = np.array(rows).T
    groups = pd.factorize(keys)[0]
    assume(groups.max() + 1 >= folds)
    parts = splits.cross_validation(kind(values), groups, folds, 2, seed)
    assert [part.repeat for part in parts] == [0] * folds + [1] * folds
    for repeat in (parts[:folds], parts[folds:]):
        assert sorted(np.concatenate([part.test for part in repeat])) == list(range(len(rows)))
    for part in parts:
        assert sorted([*part.train, *part.test]) == list(range(len(rows)))
        assert not set(groups[part.train]) & set(groups[part.test])


@given(st.lists(st.integers(0, 3), min_size=10, max_size=120), st.integers(2, 10), seeds)
def test_folds_differ_by_at_most_one_row_in_each_class_and_in_size(codes, folds, seed):
    target = classes(codes)
    parts = splits.cross_validation(target, np.arange(len(codes)), folds, 1, seed)
    counts = np.array([np.bincount(target.values[part.test], minlength=4) for part in parts])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


def test_folds_of_numbers_each_get_their_share_of_high_values():
    parts = splits.cross_validation(numbers(np.arange(500) ** 3), np.arange(500), 5, 1, 0)
    assert [(part.test >= 450).sum() for part in parts] == [10] * 5


def test_the_seed_alone_fixes_the_folds_and_repeats_differ():
    def folds(seed):
        return sides(splits.cross_validation(classes([0, 1] * 20), np.arange(40), 4, 2, seed))

    assert folds(1) == folds(1)
    assert folds(1) != folds(2)
    assert folds(1)[:4] != folds(1)[4:]


@given(st.lists(st.integers(0, 2), min_size=30, max_size=150), st.sampled_from([0.2, 0.3, 0.5]), seeds)
def test_a_holdout_takes_its_share_of_each_class(codes, share, seed):
    target = classes(codes)
    parts = splits.holdout(target, np.arange(len(codes)), share, 3, seed)
    assert [part.repeat for part in parts] == [0, 1, 2]
    assert sides(parts)[0] != sides(parts)[1]
    for part in parts:
        held = np.bincount(target.values[part.test], minlength=3)
        assert np.abs(held - share * np.bincount(codes, minlength=3)).max() <= 1


def test_folds_of_uneven_groups_are_still_stratified():
    groups = np.repeat(np.arange(120), np.random.default_rng(0).geometric(0.4, 120))
    target = classes((groups % 4 == 0).astype(int))
    parts = splits.cross_validation(target, groups, 5, 3, 0)
    assert np.ptp([target.values[part.test].mean() for part in parts]) < 0.08
    assert np.ptp([len(part.test) for part in parts]) <= 4


def test_a_holdout_keeps_groups_whole():
    groups = np.arange(60) // 3
    (part,) = splits.holdout(classes([0, 1] * 30), groups, 0.2, 1, 0)
    assert len(part.test) == 12
    assert not set(groups[part.train]) & set(groups[part.test])


def test_a_holdout_of_many_small_classes_still_takes_its_share():
    codes = np.arange(100) // 2
    target = Target("classification", "y", np.arange(100), codes, tuple(map(str, range(50))))
    (part,) = splits.holdout(target, np.arange(100), 0.2, 1, 0)
    assert abs(len(part.test) - 20) <= 1


@given(st.lists(st.tuples(st.integers(-1, 6), st.integers(-1, 6)), min_size=1, max_size=15))
def test_rows_share_a_group_exactly_when_a_chain_of_equal_keys_joins_them(rows):
    keys = np.array(rows).T
    joined = np.eye(len(rows), dtype=bool)
    for key in keys:
        joined |= (key[:, None] == key) & (key >= 0)
    for _ in rows:
        joined = joined @ joined
    groups = splits.group_rows(len(rows), list(keys))
    assert ((groups[:, None] == groups) == joined).all()


def test_a_fixed_split_ignores_case_and_leaves_out_empty_cells():
    cells = pd.Series(["Train", "test", "", "TRAINING", "testing"], name="part")
    assert sides(splits.fixed(cells)) == [([0, 3], [1, 4])]


@pytest.mark.parametrize(
    ("cells", "message"),
    [(["train", "dev"], 'Row 2 has "dev"'), (["train", ""], "no test rows"), (["test"], "no training rows")],
)
def test_an_unusable_fixed_split_is_refused(cells, message):
    with pytest.raises(InputError, match=message):
        splits.fixed(pd.Series(cells, name="part"))


@given(st.lists(st.integers(0, 30), min_size=12, max_size=80), st.integers(2, 5))
def test_ordered_splits_learn_from_all_the_past_and_nothing_else(times, folds):
    times = np.array(times, float)
    assume(np.median(times) > times.min())
    parts = splits.ordered(times, folds, None)
    for part in parts:
        assert part.train.tolist() == np.flatnonzero(times < times[part.test].min()).tolist()
    tested = np.concatenate([part.test for part in parts])
    assert sorted([*parts[0].train, *tested]) == list(range(len(times)))


def test_an_ordered_holdout_tests_the_latest_share():
    assert sides(splits.ordered(np.arange(10.0)[::-1], 10, 0.2)) == [(list(range(2, 10)), [0, 1])]


def test_rows_of_one_time_cannot_be_ordered():
    with pytest.raises(InputError, match="earliest time"):
        splits.ordered(np.ones(10), 3, None)


@pytest.mark.parametrize(
    ("groups", "message"), [([0, 1, 2, 3], "4 rows with a target"), ([0, 0, 1, 1], "leaves 2 groups")]
)
def test_too_few_rows_or_groups_for_the_folds_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        splits.cross_validation(classes([0, 1, 0, 1]), np.array(groups), 5, 1, 0)
