"""The travelling salesman: valid tours always, the shortest where that is known."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import hopfield as hf
from hopfield.optimize.tsp.solver import polish_tour

TEN_CITIES = [
    *[(0.4, 0.4439), (0.2439, 0.1463), (0.1707, 0.2293), (0.2293, 0.761), (0.5171, 0.9414)],
    *[(0.8732, 0.6536), (0.6878, 0.5219), (0.8488, 0.3609), (0.6683, 0.2536), (0.6195, 0.2634)],
]
QUICK = {"sweeps": 60, "reads": 16}


def length(distances, tour):
    return sum(distances[one, other] for one, other in itertools.pairwise([*tour, tour[0]]))


def random_distances(size, seed, symmetric):
    distances = np.random.default_rng(seed).integers(1, 100, (size, size))
    np.fill_diagonal(distances, 0)
    return distances + distances.T if symmetric else distances


def test_the_network_alone_solves_the_ten_cities():
    found = hf.solve_tsp(TEN_CITIES, polish=False, rng=0)
    assert found.value == found.network_value == pytest.approx(2.690671, abs=1e-6)


@pytest.mark.parametrize("scale", [1e-300, 1e-6, 1, 1e6, 1e300])
def test_rectangle_at_any_scale(scale):
    found = hf.solve_tsp(np.array([(0, 0), (30, 40), (30, 0), (0, 40)]) * scale, rng=0, **QUICK)
    assert found.tour.tolist() == [0, 2, 1, 3]
    assert found.network_value / scale == pytest.approx(140)


@given(st.integers(1, 7), st.integers(0, 1000), st.booleans())
def test_matches_brute_force(size, seed, symmetric):
    distances = random_distances(size, seed, symmetric)
    found = hf.solve_tsp(distances=distances, rng=0, sweeps=20, reads=32)
    tours = ([0, *rest] for rest in itertools.permutations(range(1, size)))
    assert sorted(found.tour) == list(range(size))
    assert found.value == length(distances, found.tour) == min(length(distances, t) for t in tours)
    assert found.network_value >= found.value


@given(st.integers(1, 12), st.integers(0, 1000), st.booleans())
def test_polish_leaves_no_move_that_shortens(size, seed, symmetric):
    distances = random_distances(size, seed, symmetric).astype(float)
    tour, before = np.arange(size, dtype=np.uint32), np.inf
    while (now := length(distances, tour)) < before:
        polish_tour(distances, tour)
        before = now
    assert now == before
    for turn, end in itertools.product(range(size), range(1, size)):
        cities = np.roll(tour, turn).tolist()
        front, rest = cities[:end], cities[end:]
        moves = [front[::-1] + rest]
        for place in range(1, len(rest) if end <= 3 else 0):
            moves += [rest[:place] + part + rest[place:] for part in (front, front[::-1])]
        assert min(length(distances, move) for move in moves) >= now


@pytest.mark.parametrize(
    "points",
    [np.ones((9, 2)), np.repeat(TEN_CITIES, 3, axis=0), [*TEN_CITIES, (1e15, 0)], np.eye(12, 1)],
)
@pytest.mark.parametrize("sweeps", [0, 1, 60])
def test_any_map_gives_a_valid_tour(points, sweeps):
    found = hf.solve_tsp(points, sweeps=sweeps, reads=2, polish=False, rng=0)
    assert sorted(found.tour) == list(range(len(points)))


def test_a_hurried_network_still_gives_a_fair_tour():
    found = hf.solve_tsp(np.random.default_rng(0).random((300, 2)), sweeps=20, reads=1, rng=0)
    assert found.network_value < 1.3 * found.value


def test_a_triangle_is_mirrored_and_the_diagonal_ignored():
    full = random_distances(9, 0, True)
    forms = (full, np.triu(full), np.tril(full), full + 9999 * np.eye(9, dtype=int))
    assert len({hf.solve_tsp(distances=form, rng=0, **QUICK).value for form in forms}) == 1


def test_threads_change_nothing():
    points = np.random.default_rng(0).random((70, 2))
    one, three = (hf.solve_tsp(points, rng=1, threads=n, **QUICK) for n in (1, 3))
    assert (one.tour.tolist(), one.network_value) == (three.tour.tolist(), three.network_value)
    assert (one.sweeps, one.reads) == (60, 16)


def test_a_budget_too_short_for_any_read_still_gives_a_tour():
    assert sorted(hf.solve_tsp(TEN_CITIES, seconds=1e-9).tour) == list(range(10))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either points or distances"),
        ({"points": np.zeros((1001, 2))}, "limit of 1,000"),
        ({"points": np.zeros((2, 30))}, "a row of coordinates for each city"),
        ({"points": random_distances(5, 0, True)}, "pass it as distances="),
        ({"points": [(0, 0), (1, np.inf)]}, r"points\[1, 1\] is inf"),
        ({"distances": [[0, -1], [-1, 0]]}, "negative"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(hf.InputError, match=message):
        hf.solve_tsp(**arguments)


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("burma14", 3323), ("ulysses16", 6859), ("gr17", 2085), ("bayg29", 1610), ("bays29", 2020)],
)
def test_tsplib_optima(shared, name, optimum):
    distances = hf.read_problem(shared / f"problems/tsplib/{name}.tsp", "tsp").matrix
    found = hf.solve_tsp(distances=distances, reads=32, rng=0)
    assert optimum <= found.value < 1.015 * optimum
    assert found.network_value < 1.06 * optimum


def test_pictures():
    found = hf.solve_tsp(TEN_CITIES, rng=0, **QUICK)
    (ax,) = hf.plot.tour(found, TEN_CITIES, [r"$\bad$"] * 10).axes
    ax.figure.canvas.draw()
    assert ax.lines[0].get_xydata().tolist() == [list(TEN_CITIES[i]) for i in [*found.tour, 0]]
    cut = hf.solve_maxcut(np.ones((9, 9)), record=True, rng=0)
    assert (hf.plot.annealing(cut).axes[0].lines[0].get_xydata() == cut.trace).all()
    with pytest.raises(hf.InputError, match="record=True"):
        hf.plot.annealing(hf.solve_maxcut([[0]]))


@pytest.mark.parametrize("size", [2, 3, 7])
@pytest.mark.parametrize("symmetric", [True, False])
@pytest.mark.parametrize(("start", "end"), [(1, None), (None, 1), (1, 0), (None, None)])
def test_open_tours_match_brute_force(size, symmetric, start, end):
    distances = random_distances(size, 0, symmetric)
    lengths = {
        path: distances[path[:-1], path[1:]].sum()
        for path in itertools.permutations(range(size))
        if start in (None, path[0]) and end in (None, path[-1])
    }
    found = hf.solve_tsp(distances=distances, start=start, end=end, closed=False, rng=0, **QUICK)
    assert found.value == lengths[tuple(found.tour)] == min(lengths.values())


def test_a_closed_tour_starts_where_it_is_told():
    found = hf.solve_tsp(TEN_CITIES, start=4, rng=0, **QUICK)
    assert (found.tour[0], found.value) == (4, pytest.approx(2.690671))
    assert hf.solve_tsp([[1, 2]], closed=False).tour.tolist() == [0]


def test_an_open_tour_is_drawn_open():
    found = hf.solve_tsp(TEN_CITIES, closed=False, rng=0, **QUICK)
    assert len(hf.plot.tour(found, TEN_CITIES).axes[0].lines[0].get_xdata()) == 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"end": 3}, "closed=False"),
        ({"start": 10}, "from 0 to 9"),
        ({"start": -1}, "from 0 up"),
        ({"end": 0, "closed": False}, "cannot end where it starts"),
    ],
)
def test_bad_ends(options, message):
    with pytest.raises(hf.InputError, match=message):
        hf.solve_tsp(TEN_CITIES, **options)
