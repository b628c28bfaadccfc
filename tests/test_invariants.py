"""What must hold of every strategy and every drawn protocol, whatever the data."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from lodmine.evaluation import splits
from lodmine.evaluation.target import Target
from lodmine.features.block import Block
from lodmine.features.labels import Labels
from lodmine.features.registry import STRATEGIES
from lodmine.features.weighting import Weighting

COUNTS = arrays(int, (9, 4), elements=st.integers(0, 4), fill=st.nothing())
TRAINED = 6
CLASSES = np.arange(TRAINED) % 2


def block(counts):
    return Block(sparse.csr_array(counts * 1.0), np.arange(counts.shape[1], dtype=np.uint64), list, "counts")


def weights(strategy, training, classes, rows):
    return Weighting([block(training)], strategy, Labels(classes, True)).transform([block(rows)]).toarray()


@pytest.mark.parametrize("strategy", STRATEGIES.names)
@given(counts=COUNTS, order=st.permutations(range(TRAINED)))
def test_a_rows_weights_depend_on_the_set_of_training_rows_and_itself_alone(strategy, counts, order):
    training = counts[:TRAINED]
    together = weights(strategy, training, CLASSES, counts)
    alone = weights(strategy, training[order], CLASSES[order], counts[-1:])
    np.testing.assert_allclose(alone, together[-1:])
    assert np.isfinite(together).all()
    assert not together[counts[:, training.any(axis=0)] == 0].any()


@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12)), min_size=30, max_size=60),
    st.floats(0.2, 0.8),
    st.integers(0, 2**31 - 1),
)
def test_a_holdout_has_two_sides_and_parts_no_group(rows, share, seed):
    values, keys = np.array(rows).T
    groups = pd.factorize(keys)[0]
    assume(groups.max() >= 5)
    target = Target("classification", "y", np.arange(len(rows)), values, ("a", "b", "c"))
    for part in splits.holdout(target, groups, share, 2, seed):
        assert sorted([*part.train, *part.test]) == list(range(len(rows)))
        assert not set(groups[part.train]) & set(groups[part.test])
