import numpy as np
import pytest
from numpy.testing import assert_array_equal

import hopfield as hf
from benchmarks.harness import random_patterns

SIGNS = random_patterns(6, 40)


@pytest.mark.parametrize("patterns", [SIGNS, SIGNS > 0, (SIGNS > 0) * np.uint8(255), SIGNS * 1.0])
def test_the_exact_share_of_each_pattern_is_flipped_in_its_own_coding(patterns):
    before = patterns.copy()
    noisy = hf.corrupt(patterns, noise=0.25, rng=0)
    assert_array_equal((noisy != patterns).sum(axis=1), 10)
    assert_array_equal(np.unique(noisy), np.unique(patterns), strict=True)
    assert_array_equal(patterns, before)


def test_hidden_cells_are_nan():
    hidden = hf.corrupt(SIGNS, hide=0.5, rng=0)
    assert_array_equal(np.isnan(hidden).sum(axis=1), 20)
    assert_array_equal(hidden[~np.isnan(hidden)], SIGNS[~np.isnan(hidden)])


def test_real_cells_are_redrawn_within_the_range():
    values = np.random.default_rng(0).uniform(3, 5, (4, 50))
    noisy = hf.corrupt(values, noise=0.2, rng=0)
    assert (noisy != values).sum() == 40
    assert values.min() <= noisy.min() <= noisy.max() <= values.max()


def test_a_share_above_one_is_refused():
    with pytest.raises(hf.InputError, match="from 0 to 1"):
        hf.corrupt(SIGNS, noise=15)
