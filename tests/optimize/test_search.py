"""The budget, by a clock that the tests wind themselves, and Ctrl-C."""

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

import hopfield as hf
from hopfield.optimize import search
from hopfield.optimize.ising import anneal, metropolis, objective, tabu
from hopfield.optimize.tsp import solver

EDGES = np.triu(np.random.default_rng(0).integers(-1, 2, (60, 60)), 1)


class Clock:
    now = 0.0


@pytest.fixture
def clock(monkeypatch):
    """Time in which a sweep or a round takes a millisecond, and compiling `clock.compiling`."""
    clock, sweep, walk = Clock(), metropolis.Replicas.sweep, tabu.Walk.sweep

    def slow_sweep(self, temperatures):
        clock.now += len(temperatures) / 1000
        return sweep(self, temperatures)

    def slow_walk(self, temperatures):
        clock.now += len(temperatures) / 1000
        return walk(self, temperatures)

    def slow_compile(self):
        clock.now += clock.compiling

    monkeypatch.setattr(metropolis.Replicas, "sweep", slow_sweep)
    monkeypatch.setattr(tabu.Walk, "sweep", slow_walk)
    monkeypatch.setattr(objective.Objective, "compile", slow_compile)
    for module in (anneal, search):
        monkeypatch.setattr(module, "perf_counter", lambda: clock.now)
    return clock


@pytest.mark.parametrize(("seconds", "compiling"), [(0.2, 0), (3, 0), (3, 2), (3, 2.99)])
@pytest.mark.parametrize("walking", [False, True])
def test_the_budget_holds_and_counts_compiling(clock, monkeypatch, seconds, compiling, walking):
    clock.compiling = compiling
    if not walking:
        monkeypatch.setattr(anneal._Portfolio, "_can_walk", lambda self, work: False)
    found = hf.solve_maxcut(EDGES, seconds=seconds, rng=0, threads=1)
    assert clock.now == pytest.approx(seconds, rel=0.1)
    assert found.sweeps > 50


def test_the_budget_holds_where_walks_take_over(clock):
    costs = np.random.default_rng(0).integers(1, 100, (10, 10))
    sums = np.vstack([np.kron(np.eye(10), np.ones(10)), np.kron(np.ones(10), np.eye(10))])
    Q = 1000 * (sums.T @ sums - 4 * np.eye(100)) + np.diag(costs.ravel())
    clock.compiling = 0
    found = hf.solve_qubo(Q, seconds=0.5, rng=0, threads=1)
    assert clock.now == pytest.approx(0.5, rel=0.1)
    assert found.value + 20_000 == costs[linear_sum_assignment(costs)].sum()


def test_a_budget_that_compiling_outlasts_still_gets_a_search(clock):
    clock.compiling = 5
    found = hf.solve_maxcut(EDGES, seconds=1, rng=0, threads=1)
    assert found.sweeps * found.reads > 50 * 32
    assert clock.now < 5.2


@pytest.mark.parametrize(
    ("owner", "solve", "size"),
    [
        (metropolis.Replicas, lambda **options: hf.solve_maxcut(EDGES, **options).state, 60),
        (solver.Softassign, lambda **options: hf.solve_tsp(abs(EDGES[:20]), **options), 20),
    ],
)
def test_ctrl_c_carries_the_best_so_far(monkeypatch, owner, solve, size):
    sweep, hot = owner.sweep, []

    def interrupted_once(self, temperatures):
        hot.extend(temperatures[:1][temperatures[:1] > 0])
        if len(hot) == 2 and temperatures[0] > 0:
            raise KeyboardInterrupt
        return sweep(self, temperatures)

    monkeypatch.setattr(owner, "sweep", interrupted_once)
    with pytest.raises(hf.Interrupted) as caught:
        solve(sweeps=200, reads=10**6, threads=1)
    best = caught.value.best
    assert len(best.tour if isinstance(best, hf.Tour) else best.state) == size
    assert best.value > 0
    assert 0 < best.reads <= 32


def test_ctrl_c_after_the_last_read_loses_nothing(monkeypatch):
    options = {"sweeps": 50, "reads": 32, "keep": 3, "rng": 0}
    expected = hf.solve_maxcut(EDGES, **options)

    def interrupted_once(self, late):
        monkeypatch.undo()
        raise KeyboardInterrupt

    monkeypatch.setattr(anneal.Pool, "add_neighbours", interrupted_once)
    with pytest.raises(hf.Interrupted) as caught:
        hf.solve_maxcut(EDGES, **options)
    assert caught.value.best.values == expected.values
