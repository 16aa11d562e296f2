"""The search by a copy in 8 bits, against a search that gives every pattern its exact cost."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hopfield.search import sketch
from hopfield.search.space import Estimate, Space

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
    unknown = Estimate(0, np.zeros((len(states), len(space.rows))), np.full(len(states), np.inf))
    for quick, full in zip(space.nearest(states), space.nearest(states, unknown), strict=True):
        np.testing.assert_allclose(quick, full, rtol=1e-14)


@pytest.mark.parametrize("kind", KINDS)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([32, 45, 300]),
    size=st.sampled_from([1, 7, 66]),
    probes=st.sampled_from([1, 6, 37]),
)
def test_the_best_two_are_exact(kind, seed, count, size, probes):
    random = np.random.default_rng(seed)
    rows = KINDS[kind](random, (count + probes, size))
    states = rows[random.integers(len(rows), size=probes)]
    states[1::5, 0], states[2::5] = np.nan, states[2::5] * 1e20
    assert_exact(Space(rows[:count], "euclidean"), states)


def test_the_best_two_are_exact_across_tiles():
    rows = np.random.default_rng(0).integers(50, size=(40_001, 3)).astype(float)
    assert_exact(Space(rows, "euclidean"), rows[-9:] + 0.25)


def test_the_longest_rows_do_not_overflow():
    rows = np.ones((32, 2**16)) * np.linspace(-1, 1, 32)[:, None]
    assert_exact(Space(rows, "euclidean"), rows[[0, -1]])


def test_a_pattern_that_is_too_large_to_sketch_is_never_ruled_out():
    measure = Space(np.full((32, 5), 1e60), "euclidean").measure
    copy = sketch.Sketch.of(measure, np.zeros(5))
    assert np.isinf(copy.facts[sketch._ERROR]).all()
    assert sketch.nearest(measure, copy, np.zeros((1, 5)))[0].copies.tolist() == [32]


def test_threads_make_one_sketch_between_them(monkeypatch):
    made = []
    monkeypatch.setattr(sketch.Sketch, "of", lambda *_: time.sleep(0.05) or made.append(1))
    space = Space(np.eye(32), "euclidean")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: space._sketch, range(4)))
    assert len(made) == 1


def test_it_gives_up_only_where_it_is_of_no_use():
    random = np.random.default_rng(0)
    rows = random.normal(size=(1000, 50))
    rows[500:] = rows[0] + 1e-4 * rows[500:]
    space, states = Space(rows, "euclidean"), rows[[1, 2, 700, 3]]
    states[1, 4] = np.nan
    copy = sketch.Sketch.of(space.measure, space.centre)
    assert sketch.nearest(space.measure, copy, states)[1].tolist() == [1, 2]
