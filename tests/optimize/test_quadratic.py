"""Max-Cut, Ising and QUBO solvers, against brute force and by their invariants."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import hopfield as hf
from hopfield.optimize.ising.objective import Objective

ENTRIES = {
    "signs": lambda rng, shape: rng.integers(-1, 2, shape),
    "integers": lambda rng, shape: rng.integers(-100, 101, shape),
    "large": lambda rng, shape: rng.integers(-(10**9), 10**9, shape),
    "real": lambda rng, shape: rng.normal(size=shape),
    "many scales": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-5, 5, shape),
}
FORMS = st.sampled_from([np.asarray, sparse.csr_array, sparse.coo_matrix])
QUICK = {"sweeps": 50, "reads": 64}


@st.composite
def small_matrices(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = (draw(st.integers(1, 11)),) * 2
    entries = ENTRIES[draw(st.sampled_from(list(ENTRIES)))](rng, shape)
    return entries * (rng.random(shape) < draw(st.sampled_from([1, 0.4, 0.1])))


def all_bits(size):
    return np.array(list(itertools.product([0, 1], repeat=size)))


def graph(size, density=0.1, kind="signs", seed=0):
    rng = np.random.default_rng(seed)
    shape = (size, size)
    return np.triu(ENTRIES[kind](rng, shape) * (rng.random(shape) < density), 1)


def close(matrix, value):
    return pytest.approx(value, rel=0, abs=1e-13 * abs(matrix).sum())


@given(small_matrices(), FORMS)
def test_qubo_matches_brute_force(Q, form):
    found = hf.solve_qubo(form(Q), rng=0, **QUICK)
    assert found.value == close(Q, min(x @ Q @ x for x in all_bits(len(Q))))
    assert found.value == close(Q, found.state @ Q @ found.state)


@given(small_matrices(), FORMS)
def test_ising_matches_brute_force(matrix, form):
    J, h = np.triu(matrix, 1), matrix.diagonal()
    found = hf.solve_ising(J=form(J), h=h, rng=0, **QUICK)
    assert found.value == close(matrix, min(-s @ J @ s - h @ s for s in 2 * all_bits(len(J)) - 1))
    assert found.value == close(matrix, -found.state @ J @ found.state - h @ found.state)


@given(small_matrices(), FORMS)
def test_maxcut_matches_brute_force(matrix, form):
    edges = np.triu(matrix)
    found = hf.solve_maxcut(form(edges), rng=0, **QUICK)

    def cut(sides):
        return edges[sides[:, None] != sides].sum()

    assert found.value == close(matrix, max(map(cut, all_bits(len(edges)))))
    assert found.value == close(matrix, cut(found.state))


@pytest.mark.parametrize("Q", [[[-2, 3], [0, -1]], [[-2, 0], [3, -1]], [[-2, 1.5], [1.5, -1]]])
def test_qubo_in_each_form(Q):
    found = hf.solve_qubo(Q)
    assert (found.state.tolist(), found.value) == ([1, 0], -2)


def test_each_pair_counts_once():
    upper = graph(30, 0.3)
    forms = (upper, upper.T, upper + upper.T, upper + upper.T + 7 * np.eye(30, dtype=int))
    assert len({hf.solve_maxcut(form, rng=0, **QUICK).value for form in forms}) == 1
    assert hf.solve_ising(J=[[0, 1], [1, 0]], h=0.25).value == -1.5


@pytest.mark.parametrize("kind", ["signs", "integers", "real"])
@pytest.mark.parametrize("scale", [1e-6, 1e6, 1e-200])
def test_scale_changes_nothing(kind, scale):
    Q = graph(90, kind=kind) + np.diag(graph(90, 1, kind, seed=1)[0])
    for solve in (hf.solve_maxcut, hf.solve_qubo):
        plain, scaled = (solve(Q * by, sweeps=10, reads=32, rng=1) for by in (1, scale))
        assert scaled.state.tolist() == plain.state.tolist()
        assert scaled.value / scale == pytest.approx(plain.value)


@pytest.mark.parametrize("density", [0.03, 1])
@pytest.mark.parametrize("kind", ["signs", "real"])
@pytest.mark.parametrize("reads", [1, 32])
def test_ends_at_a_local_minimum(density, kind, reads):
    J = graph(150, density, kind)
    spins = hf.solve_ising(J=J, sweeps=3, reads=reads, rng=0).state
    assert (spins * ((J + J.T) @ spins)).min() >= -1e-6


def test_threads_change_nothing_and_arguments_stay():
    edges = sparse.csr_array(graph(200, 0.05) + np.eye(200, dtype=int))
    before = edges.copy()
    runs = [hf.solve_maxcut(edges, sweeps=20, reads=100, rng=3, threads=n) for n in (1, 3)]
    assert runs[0].state.tolist() == runs[1].state.tolist()
    assert (runs[0].sweeps, runs[0].reads) == (20, 100)
    assert (edges != before).nnz == 0


def test_narrow_and_huge_integers_do_not_overflow():
    for weight, dtype in ((True, bool), (127, np.int8), (255, np.uint8), (2**62, np.int64)):
        complete = np.full((6, 6), weight, dtype)
        assert hf.solve_maxcut(complete, **QUICK).value == 9 * weight


def test_an_even_ring_is_cut_everywhere():
    ring = sparse.eye_array(100, k=1) + sparse.eye_array(100, k=99)
    assert hf.solve_maxcut(ring, rng=0).value == 100


def test_large_penalties_do_not_hide_the_objective():
    costs = np.random.default_rng(0).random((5, 5))
    ones, eye = np.ones((5, 5)), np.eye(5)
    penalties = np.kron(eye, ones) + np.kron(ones, eye) - 4 * np.eye(25)
    found = hf.solve_qubo(1000 * penalties + np.diag(costs.ravel()), rng=0)
    least = min(costs[range(5), order].sum() for order in itertools.permutations(range(5)))
    assert found.value == pytest.approx(least - 10_000)


def test_a_recorded_run_is_the_same_run():
    edges = graph(100)
    plain, recorded = (hf.solve_maxcut(edges, rng=0, record=r, **QUICK) for r in (False, True))
    assert plain.trace is None
    assert recorded.state.tolist() == plain.state.tolist()
    assert recorded.trace[0, 1] < recorded.trace[-1, 1] <= recorded.value


@pytest.mark.parametrize(
    ("matrix", "options", "message"),
    [
        ([[0, 1], [2, 0]], {}, "symmetric or triangular"),
        ([[0, np.nan], [0, 0]], {}, r"adjacency\[0, 1\] is NaN"),
        ([[0, 1, 1]], {}, "square"),
        ([[0, 1e308], [1e308, 0]], {}, "too large"),
        (sparse.coo_array((10**9, 10**9)), {}, "the limit"),
        ([[0]], {"seconds": 1, "sweeps": 5}, "not both"),
        ([[0]], {"seconds": 0}, "above 0"),
        ([[0]], {"reads": 0}, "from 1 up"),
    ],
)
def test_bad_input(matrix, options, message):
    with pytest.raises(hf.InputError, match=message):
        hf.solve_maxcut(matrix, **options)


def test_best_known_values(shared):
    def solved(solve, kind, name):
        matrix = hf.read_problem(shared / "problems" / name, kind).matrix
        return solve(matrix, sweeps=1000, reads=64, rng=0).value

    assert solved(hf.solve_maxcut, "maxcut", "gset/G1.txt") == 11624
    assert solved(hf.solve_qubo, "qubo", "bqp/bqp250-1.sparse") == -45607


@given(small_matrices(), FORMS)
def test_maximize_matches_brute_force(Q, form):
    bits, J, h = all_bits(len(Q)), np.triu(Q, 1), Q.diagonal()
    found = hf.solve_qubo(form(Q), maximize=True, rng=0, **QUICK)
    assert found.value == close(Q, max(x @ Q @ x for x in bits))
    found = hf.solve_ising(J=form(J), h=h, maximize=True, rng=0, **QUICK)
    assert found.value == close(Q, max(-s @ J @ s - h @ s for s in 2 * bits - 1))


@pytest.mark.parametrize("kind", ["integers", "real"])
def test_keep_gives_distinct_states_best_first(kind):
    edges = graph(40, 0.5, kind)
    found, again = (hf.solve_maxcut(edges, keep=10, rng=0, threads=n) for n in (1, 3))
    assert found.states.tolist() == again.states.tolist()
    assert len(np.unique(found.states * found.states[:, :1], axis=0)) == 10
    assert found.values == sorted(found.values, reverse=True)
    assert found.values == pytest.approx([edges[s[:, None] != s].sum() for s in found.states])
    assert (found.state.tolist(), found.value) == (found.states[0].tolist(), found.values[0])


@pytest.mark.parametrize("keep", [5, 10**9])
def test_keep_gives_no_more_than_there_are_states(keep):
    found = hf.solve_qubo([[-2, 3], [0, -1]], keep=keep, rng=0)
    assert (found.states[:2].tolist(), found.values) == ([[1, 0], [0, 1]], [-2, -1, 0, 0])
    assert hf.solve_maxcut(np.ones((3, 3), int), keep=keep, rng=0).values == [2, 2, 2, 0]


@pytest.mark.parametrize("kind", ENTRIES)
@pytest.mark.parametrize("seed", range(3))
def test_keep_gives_the_best_five_of_all_states(kind, seed):
    Q, bits = ENTRIES[kind](np.random.default_rng(seed), (12, 12)), all_bits(12)
    values, edges = np.sort((bits @ Q * bits).sum(axis=1)), np.triu(Q, 1)
    assert hf.solve_qubo(Q, keep=5, rng=0).values == close(Q, values[:5])
    assert hf.solve_qubo(Q, keep=5, maximize=True, rng=0).values == close(Q, values[:-6:-1])
    cuts = np.sort((bits @ (edges + edges.T) * (1 - bits)).sum(axis=1))[::-2]
    assert hf.solve_maxcut(edges, keep=5, rng=0).values == close(Q, cuts[:5])


@pytest.mark.parametrize("options", [{"sweeps": 0, "reads": 1}, QUICK, {"seconds": 1e-9}])
def test_keep_gives_as_many_as_were_asked_for(options):
    Q = graph(60, 0.5, "integers") - 50 * np.eye(60, dtype=int)
    found = hf.solve_qubo(Q, keep=200, rng=0, **options)
    assert len(np.unique(found.states, axis=0)) == 200
    assert found.values == sorted(found.values) == [x @ Q @ x for x in found.states]


@pytest.mark.parametrize("binary", [True, False])
def test_a_kept_neighbour_gets_its_exact_value_from_one_row(binary, monkeypatch):
    Q, sums = np.triu(np.random.default_rng(0).normal(size=(30, 30)) ** 9, 1 - binary), []
    energy = Objective.energy
    monkeypatch.setattr(Objective, "energy", lambda *given: sums.append(1) or energy(*given))
    options = {"keep": 300, "seconds": 1e-9, "rng": 0}
    found = hf.solve_qubo(Q, **options) if binary else hf.solve_ising(J=-Q, **options)
    assert found.values == [math.fsum((Q * np.outer(v, v)).ravel()) for v in found.states]
    assert len(sums) < 30 < len(found.values)


@given(small_matrices(), st.integers(2, 30))
def test_no_neighbour_that_was_left_out_beats_a_kept_state(Q, keep):
    found = hf.solve_qubo(Q, keep=keep, sweeps=0, reads=1, rng=0)
    neighbours = (found.states[:, None] ^ np.eye(len(Q), dtype=int)).reshape(-1, len(Q))
    others = [x for x in neighbours if x.tolist() not in found.states.tolist()]
    assert [x for x in others if x @ Q @ x < found.values[-1] - 1e-13 * abs(Q).sum()] == []


def test_g22_comes_within_one_of_the_best_known_cut_in_a_short_search(shared):
    matrix = hf.read_problem(shared / "problems/gset/G22.txt", "maxcut").matrix
    assert hf.solve_maxcut(matrix, sweeps=10_000, reads=32, rng=0).value >= 13_358
