"""The search by a copy in 8 bits, against a search that gives every pattern its exact cost."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from hopfield.search import sketch
from hopfield.search.costs import Nearest
from hopfield.search.space import Space

KINDS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "offset": lambda random, shape: 1e9 + random.normal(size=shape),
    "ties and copies": lambda random, shape: random.integers(2, size=shape).astype(float),
    "heavy tails": lambda random, shape: random.standard_cauchy(shape),
    "all sizes": lambda random, shape: (
        random.normal(size=shape) * 10.0 ** random.integers(-40, 3, (shape[0], 1))
    ),
    "tight clusters": lambda random, shape: (
        random.integers(2, size=(shape[0], 1)) + 1e-5 * random.normal(size=shape)
    ),
}


def assert_exact(space, states):
    costs = space.all_costs(states)
    order = costs.argsort(axis=1, kind="stable")
    found = space.nearest(states, 10, distinct=False)
    assert_array_equal(found.index, order[:, :10])
    assert_array_equal(found.cost, np.sort(costs)[:, :10])
    is_first = np.isin(np.arange(len(space.rows)), np.unique(space.rows, True, axis=0)[1])
    for own, index in zip(order, space.nearest(states, 3).index, strict=True):
        assert_array_equal(index[index >= 0], own[is_first[own]][:3])
    assert_array_equal(space.nearest(states, only_ties=True).index[:, 0], order[:, 0])


@pytest.mark.parametrize("kind", KINDS)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([32, 45, 300]),
    size=st.sampled_from([1, 7, 66]),
    probes=st.sampled_from([1, 6, 37]),
)
def test_the_best_are_exact(kind, seed, count, size, probes):
    random = np.random.default_rng(seed)
    rows = KINDS[kind](random, (count + probes, size))
    states = rows[random.integers(len(rows), size=probes)]
    states[1::5, 0], states[2::5] = np.nan, states[2::5] * 1e20
    assert_exact(Space(rows[:count], "euclidean"), states)


def test_the_best_are_exact_across_tiles():
    rows = np.random.default_rng(0).integers(50, size=(40_001, 3)).astype(float)
    assert_exact(Space(rows, "euclidean"), rows[-9:] + 0.25)


def test_the_longest_rows_do_not_overflow():
    rows = np.ones((32, 2**16)) * np.linspace(-1, 1, 32)[:, None]
    assert_exact(Space(rows, "euclidean"), rows[[0, -1]])


def left_by_the_sketch(space, states, only_ties=False):
    found = Nearest.unsought(len(states), 2, True)
    return sketch.search(space.measure, space._sketch, states, found, only_ties).tolist()


@pytest.mark.parametrize("noise", [0, 0.5, 3])
def test_the_heads_rule_out_no_nearest_pattern(noise):
    random = np.random.default_rng(0)
    rows = random.normal(size=(7000, 40))
    rows[6000:, :10] = rows[:1000, :10]
    assert_exact(Space(rows, "euclidean"), rows[::500] + noise * random.normal(size=(14, 40)))


@pytest.mark.parametrize("huge", [1e6, 1e60])
def test_one_huge_row_is_found_and_costs_the_others_nothing(huge):
    rows = np.random.default_rng(0).normal(size=(1000, 50))
    rows[7] *= huge
    space = Space(rows, "euclidean")
    assert_exact(space, rows[:9])
    assert left_by_the_sketch(space, rows[10:20] + 0.1) == []


def test_threads_make_one_sketch_between_them(monkeypatch):
    made = []
    monkeypatch.setattr(sketch.Sketch, "fill", lambda *_: time.sleep(0.05) or made.append(1))
    space = Space(np.eye(32), "euclidean")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: space._sketch, range(4)))
    assert len(made) == 1


def test_it_gives_up_only_where_it_is_of_no_use():
    random = np.random.default_rng(0)
    rows = random.normal(size=(1000, 50))
    rows[700:] = rows[0] + 1e-4 * rows[700:]
    space, states = Space(rows, "euclidean"), rows[[1, 2, 700, 3]]
    states[1, 4] = np.nan
    assert left_by_the_sketch(space, states) == [1, 2]
