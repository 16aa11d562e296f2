"""What the weights promise, against what the network does."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

import hopfield as hf
from benchmarks.harness import random_patterns


@settings(max_examples=150)
@given(
    st.integers(0, 2**32),
    st.sampled_from(["sequential", "sync", "greedy"]),
    st.sampled_from(["bipolar", "binary"]),
    st.sampled_from(["keep", "up"]),
)
def test_a_promise_is_kept(seed, update, units, tie):
    rng = np.random.default_rng(seed)
    square = rng.integers(-1, 2, (5, 5))
    symmetric = square + square.T
    weights = rng.choice([symmetric, symmetric + 2 * np.eye(5), square @ square.T]) / 10
    net = hf.Hopfield.from_weights(weights, rng.integers(-1, 2, 5) / 10, 0, units, tie)
    report = hf.stability(net, update)
    longest = max(attractor.period for attractor in hf.attractors(net, update))
    assert longest <= (report.longest_period or 2**5)
    assert report.guaranteed == (report.longest_period == 1)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_each_failure_is_located(kind):
    report = hf.stability(kind([[0, 1, 3], [1, -2, 0], [-1, 1, 0]]))
    assert not (report.guaranteed or report.symmetric or report.zero_diagonal)
    assert report.failures == [
        ("symmetric", (0, 2), "weights[0, 2] is 3 but weights[2, 0] is -1 (the worst of 2 pairs)"),
        ("nonnegative_diagonal", (1, 1), "weights[1, 1] is -2, a negative self-feedback"),
    ]


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_sync_promises_only_a_period_of_two(kind):
    weights = kind([[0, -1], [-1, 0]])
    assert hf.stability(weights).guaranteed
    report = hf.stability(weights, "sync")
    assert (report.guaranteed, report.symmetric, report.longest_period) == (False, True, 2)


def test_the_condition_is_not_necessary():
    weights = [[0, 1], [2, 0]]
    assert not hf.stability(weights).guaranteed
    assert {attractor.status for attractor in hf.attractors(weights)} == {"fixed_point"}


@pytest.mark.parametrize("scale", [1e-30, 1, 1e30])
def test_rounding_is_not_asymmetry_at_any_scale(scale):
    patterns = random_patterns(5, 20).astype(float)
    projector = np.linalg.pinv(patterns) @ patterns * scale
    assert hf.stability(projector, "sync").guaranteed
    projector[3, 4] += 1e-8 * scale
    assert hf.stability(projector).failures[0].where == (3, 4)


def test_a_large_network_needs_no_matrix():
    net = hf.Hopfield(random_patterns(2, 200_000), rule="hebb")
    assert hf.stability(net).guaranteed
    assert hf.stability(net, "sync").longest_period == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(([[0, 1]],), "square"), (([[np.nan]],), "NaN"), (([[0]], "fast"), "choose from")],
)
def test_bad_input_names_the_fix(arguments, message):
    with pytest.raises(hf.InputError, match=message):
        hf.stability(*arguments)
