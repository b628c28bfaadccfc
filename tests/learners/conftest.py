"""Small seeded problems that the learners' tests share."""

import numpy as np
import pytest
from scipy import sparse


@pytest.fixture
def problem():
    """Sparse counts with one signed column, and for each task a target that follows from two columns."""
    random = np.random.default_rng(0)
    X = random.poisson(0.4, (160, 6)).astype(float)
    codes = random.integers(3, size=160)
    X[:, 0] = 2 * codes - 2 + random.normal(0, 0.4, 160)
    X[:, 1] += 3 * (codes == 1)
    numbers = 10 + 4 * X[:, 0] + X[:, 1] + random.normal(0, 0.3, 160)
    return sparse.csr_array(X), {"classification": codes, "regression": numbers, "outliers": codes}
