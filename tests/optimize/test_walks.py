"""Tabu walks against a naive twin, and the solvers on problems with constraints."""

import itertools
import math

import numba
import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import block_diag
from scipy.optimize import LinearConstraint, linear_sum_assignment, milp

import hopfield as hf
from hopfield.kernels import streams
from hopfield.optimize.ising import anneal, tabu
from hopfield.optimize.ising.metropolis import quenched
from hopfield.optimize.ising.network import Network
from hopfield.optimize.ising.objective import Objective

below = numba.njit(lambda stream, bound: np.int64(streams.random_below(stream, bound)))
share = numba.njit(lambda stream: streams.random_share(stream))
fit_slacks = numba.njit(lambda problem, walker: tabu._fit_slacks(problem, walker))


def naive_round(W, b, home, stream, uphill):
    """The best state and the last home, with every cost and energy summed afresh."""

    def height(s):
        return -(s @ W @ s / 2 + b @ s) / 2

    size, best, step, temperature = len(b), home, 0, 0.0
    while step < tabu.STEPS:
        short = step < tabu.STEPS // 2
        least, most = (2, 30) if short else (10, 40)
        tenure = min(int(least * math.exp(share(stream) * math.log(most / least))), size // 4)
        patience, last_kick = 16 if short else tabu.STEPS, step + 1 + below(stream, 2)
        s, free_from, end, lowest = home.copy(), np.zeros(size), step + patience, None
        while step < min(end, tabu.STEPS):
            step += 1
            if step <= last_kick:
                unit = below(stream, size)
            else:
                costs, record = s * (W @ s + b), np.inf if lowest is None else height(lowest)
                allowed = (free_from <= step) | (height(s) + costs < min(height(best), record))
                salt = below(stream, 2**30)
                unit = min(np.flatnonzero(allowed), key=lambda i: (costs[i], i ^ salt))
                if costs[unit] >= 0 and (s != home).any() and height(s) < record:
                    lowest, end = s.copy(), step + patience
            s[unit] *= -1
            free_from[unit] = step + 2 + tenure // 2 + below(stream, tenure)
        if lowest is not None:
            best, rise = min(best, lowest, key=height), height(lowest) - height(home)
            accepted = rise <= 0
            if not accepted:
                temperature = temperature or rise * 0.1
                accepted = rise <= -temperature * math.log(1 - share(stream))
                temperature *= 1 + 0.1 * (uphill - accepted)
            home = lowest if accepted else home
    return best, home


@pytest.mark.parametrize(("size", "density", "most"), [(13, 1, 1000), (64, 1, 1000), (75, 0.06, 2)])
def test_a_round_matches_its_naive_twin(size, density, most):
    rng = np.random.default_rng(size)
    W = np.triu(
        rng.integers(-most, most + 1, (size, size)) * (rng.random((size, size)) < density), 1
    )
    W, b = W + W.T, rng.integers(-most, most + 1, size)
    network = Network(Objective([W if density == 1 else sparse.csr_array(W)], b, 1), 1)
    start = quenched(network, rng)[0]
    walk = tabu.Walk(tabu.prepared(network), np.random.default_rng(0), start, 1)
    walk.sweep(np.array([0.3]))
    stream = streams.new_streams(np.random.default_rng(0), 1)
    best, home = naive_round(W, b, start.astype(int), stream, 0.3)
    assert walk.minima[-1].tolist() == best.tolist()
    assert (walk.walker.home | 1).tolist() == home.tolist()


def permutations(size):
    """x'Qx is -2 size for a permutation matrix, and more for any other."""
    ones, eye = np.ones((size, size), int), np.eye(size, dtype=int)
    return np.kron(eye, ones) + np.kron(ones, eye) - 4 * np.eye(size**2, dtype=int)


def assignment(size, penalty):
    costs = np.random.default_rng(size).integers(1, 100, (size, size))
    least = costs[linear_sum_assignment(costs)].sum() - 2 * size * penalty
    return penalty * permutations(size) + np.diag(costs.ravel()), least


@pytest.mark.parametrize("penalty", [100, 10**4, 10**12])
def test_an_assignment_is_solved_under_any_penalty(penalty):
    Q, least = assignment(14, penalty)
    assert hf.solve_qubo(Q, rng=0).value == least


def test_a_tour_is_solved_and_ends_at_a_local_minimum():
    cities = np.random.default_rng(0).random((8, 2))
    legs = np.linalg.norm(cities[:, None] - cities, axis=2)
    orders = np.array([(0, *rest) for rest in itertools.permutations(range(1, 8))])
    shortest = legs[orders, np.roll(orders, 1, axis=1)].sum(axis=1).min()
    Q = 50 * permutations(8) + np.kron(np.roll(np.eye(8), 1, axis=1), legs)
    found = hf.solve_qubo(Q, rng=0, keep=5)
    assert found.value + 800 == pytest.approx(shortest)
    x = found.state
    assert ((1 - 2 * x) * ((Q + Q.T) @ x + (1 - 2 * x) * Q.diagonal())).min() >= 0


def test_walks_repeat_on_any_threads_and_count_as_no_reads(monkeypatch):
    Q, _ = assignment(12, 1000)
    options = {"sweeps": 500, "reads": 320, "keep": 4, "rng": 0}
    one, three = (hf.solve_qubo(Q, threads=n, **options) for n in (1, 3))
    assert one.states.tolist() == three.states.tolist()
    assert (one.sweeps, one.reads) == (500, 320)
    monkeypatch.setattr(anneal._Portfolio, "_can_walk", lambda self, work: False)
    assert one.value < hf.solve_qubo(Q, **options).value


def test_an_easy_problem_needs_no_walk(monkeypatch):
    monkeypatch.delattr(tabu, "walk")
    assert hf.solve_maxcut(1 - np.eye(40), rng=0).value == 400


def test_keep_gives_the_best_valid_states_that_the_walks_met():
    costs = np.random.default_rng(100).integers(1, 100, (8, 8))
    totals = np.sort(costs[range(8), list(itertools.permutations(range(8)))].sum(axis=1))
    found = hf.solve_qubo(1000 * permutations(8) + np.diag(costs.ravel()), keep=5, rng=0)
    assert [value + 16_000 for value in found.values] == totals[:5].tolist()


@pytest.mark.parametrize("size", [12, 30_000])
def test_no_size_switches_the_walks_off(monkeypatch, size):
    walks = []
    monkeypatch.setattr(anneal._Portfolio, "_passes_trial", lambda *_: walks.append(size))
    monkeypatch.setattr(anneal.Search, "run", lambda *_: None)
    hf.solve_maxcut(sparse.eye_array(size, k=1), sweeps=10**6, reads=1)
    assert walks == [size]


def machines(seed, penalty=1000, jobs=20, count=4):
    """Jobs for machines of limited room: Q in any order, the optimum, Q's constant, the slacks.

    Under an odd seed, the last bit of a slack is cut down so that the bits add up to the room.
    """
    rng = np.random.default_rng(seed)
    costs, sizes = rng.integers(10, 51, count * jobs), rng.integers(5, 26, (count, jobs))
    room = (sizes.sum(axis=1) * rng.uniform(0.8, 1, count) / count).astype(int)
    bits = [2 ** np.arange(most.bit_length()) for most in room.tolist()]
    for values, most in zip(bits, room, strict=True):
        values[-1] = most - values[:-1].sum() if seed % 2 else values[-1]
    once, loads, spare = np.tile(np.eye(jobs), count), block_diag(*sizes), block_diag(*bits)
    rows = np.block([[once, np.zeros((jobs, spare.shape[1]))], [loads, spare]]).astype(int)
    totals, order = np.append([1] * jobs, room), rng.permutation(rows.shape[1])
    Q = penalty * (rows.T @ rows - 2 * np.diag(totals @ rows))
    Q[range(len(costs)), range(len(costs))] += costs
    constraints = [LinearConstraint(once, 1, 1), LinearConstraint(loads, ub=room)]
    least = round(milp(costs, constraints=constraints, integrality=1, bounds=(0, 1)).fun)
    slacks = [order.argsort()[len(costs) + row.nonzero()[0]].tolist() for row in spare]
    return Q[np.ix_(order, order)], least, penalty * (totals @ totals), slacks


@pytest.mark.parametrize(
    ("seed", "penalty"), [(100, 1000), (101, 1000), (102, 1000), (103, 1234.567), (104, 10**7)]
)
def test_an_assignment_with_inequalities_is_valid_and_nearly_optimal(seed, penalty):
    Q, least, constant, _ = machines(seed, penalty)
    # A broken constraint would cost 1,000 more.
    assert least - 1e-3 < hf.solve_qubo(Q, rng=0).value + constant < 1.01 * least


def network_of(Q, form=np.asarray):
    pairs = Q - np.diag(Q.diagonal())
    return Network(Objective([form(pairs), form(pairs.T)], Q.diagonal(), -1, binary=True), 1)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_slack_bits_are_found_in_any_order(form):
    Q, _, _, slacks = machines(0)
    digits = tabu.prepared(network_of(Q, form)).digits
    assert sorted(row[row >= 0].tolist() for row in digits) == sorted(slacks)
    assert not len(tabu.prepared(network_of(assignment(6, 100)[0], form)).digits)


@pytest.mark.parametrize("seed", range(4))
def test_a_flips_saving_matches_trying_every_slack(seed):
    rng = np.random.default_rng(seed)
    rows = np.hstack([rng.integers(-3, 12, (2, 6)), block_diag([1, 2, 4], [1, 2, 4, 8])])
    Q = 9 * (rows.T @ rows - 2 * np.diag([7, 15] @ rows))
    Q[range(6), range(6)] -= rng.integers(1, 9, 6)
    network, x = network_of(Q), rng.integers(2, size=13)
    problem = tabu.prepared(network)
    walker = tabu.Walk(problem, rng, (2 * x - 1).astype(np.int8), 1).walker
    rise = fit_slacks(problem, walker)

    def lowest(x):
        states = (np.append(x[:6], z) for z in itertools.product([0, 1], repeat=7))
        return min(state @ Q @ state for state in states)

    fitted, half = walker.down + 1, network.factor / 2
    assert fitted @ Q @ fitted == lowest(x) == pytest.approx(x @ Q @ x + rise / half)
    for flipped, saving in zip(fitted ^ np.eye(6, 13, dtype=int), walker.savings, strict=False):
        assert saving / half == pytest.approx(flipped @ Q @ flipped - lowest(flipped))


def test_whole_numbers_that_are_coupled_are_solved():
    rng, digits = np.random.default_rng(0), np.kron(np.eye(5, dtype=int), [1, 2, 4, 8])
    rows, wanted = rng.integers(-9, 10, (5, 5)) @ digits, rng.integers(2, size=20)
    Q = rows.T @ rows - 2 * np.diag(rows @ wanted @ rows)
    assert len(tabu.prepared(network_of(Q)).digits) == 1
    assert hf.solve_qubo(Q, rng=0).value == wanted @ Q @ wanted


def test_many_inequalities_make_a_round_shorter_and_not_slower():
    rng = np.random.default_rng(0)
    rows = np.hstack(
        [rng.integers(1, 4, (40, 200)), np.kron(np.eye(40, dtype=int), 2 ** np.arange(8))]
    )
    problem = tabu.prepared(network_of(rows.T @ rows - 2 * np.diag(200 * rows.sum(axis=0))))
    assert len(problem.digits) == 40
    assert problem.steps * problem.slack_cost <= 5e6 < tabu.STEPS * problem.slack_cost
