"""The dense memory against the papers' update rule, worked out in whole numbers and in full."""

import itertools
import math
import tracemalloc
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

import hopfield as hf
from benchmarks.harness import random_patterns

FIELDS = [
    "states",
    "status",
    "sweeps",
    "match",
    "index",
    "label",
    "nearest",
    "overlap",
    "ambiguous",
]
seeds = st.integers(0, 2**32)


def naive_energy(patterns, state, degree):
    overlaps = patterns.astype(int) @ state.astype(int)
    if degree == "exp":
        return -logsumexp(overlaps)
    return -Fraction(sum(int(m) ** degree for m in overlaps), len(state) ** degree)


def naive_recall(patterns, probe, degree, held=()):
    """Each unit in index order takes the state with the lower energy."""
    state, tie = probe.copy(), 2e-9 if degree == "exp" else 0
    for sweeps in itertools.count(1):
        before = state.copy()
        for unit in sorted(set(range(len(state))) - set(held)):
            up, down = state.copy(), state.copy()
            up[unit], down[unit] = 1, -1
            saved = naive_energy(patterns, down, degree) - naive_energy(patterns, up, degree)
            if abs(saved) > tie:
                state[unit] = 1 if saved > 0 else -1
        if (state == before).all():
            return state, sweeps
    raise AssertionError


def families(random, count, size):
    """Patterns with copies and near-duplicates, so that leads are narrow and ties are common."""
    parents = random.choice([-1, 1], (max(count // 5, 2), size))
    flips = random.random((count, size)) < random.choice([0, 0.02, 0.1, 0.5], (count, 1))
    return parents[random.integers(len(parents), size=count)] * np.where(flips, -1, 1)


@pytest.mark.parametrize("degree", ["exp", 2, 3, 4])
@given(seed=seeds, noise=st.sampled_from([0, 0.1, 0.3, 0.5]))
def test_recall_is_the_papers_update_rule(degree, seed, noise):
    random = np.random.default_rng(seed)
    size = random.choice([5, 20, 70])
    patterns = families(random, random.integers(1, 30), size)
    probe = hf.corrupt(patterns[0], noise, rng=random)
    held = random.random(size) < random.choice([0, 0.2])
    memory = hf.DenseMemory(patterns, degree=degree, shape=size)
    out = memory.recall(probe, update="sequential", clamp=held)
    state, sweeps = naive_recall(patterns, probe, degree, np.flatnonzero(held))
    assert (out.states.tolist(), out.sweeps) == (state.tolist(), sweeps)
    assert out.energy == pytest.approx(float(naive_energy(patterns, state, degree)), rel=1e-12)
    assert memory.energy(probe) == pytest.approx(float(naive_energy(patterns, probe, degree)))


@given(seed=seeds)
def test_far_patterns_are_left_out_only_while_they_cannot_matter(seed):
    """At a high temperature the state wanders, so the contenders change often."""
    random = np.random.default_rng(seed)
    patterns = families(random, 12, 400)
    memory = hf.DenseMemory(patterns)
    out = memory.recall(patterns[0], temperature=30, max_sweeps=3, record=True, rng=random)
    exact = [naive_energy(patterns, state, "exp") for state in out.trajectory]
    assert out.energies == pytest.approx(exact, rel=1e-14)


@pytest.mark.parametrize("update", [None, "async", "sequential", "sync", "greedy"])
@given(seed=seeds, hide=st.sampled_from([0, 0.5]), clamp=st.booleans())
def test_the_shortcut_gives_the_dynamics_own_result(update, seed, hide, clamp):
    random = np.random.default_rng(seed)
    patterns = families(random, 40, random.choice([12, 64, 130]))
    probes = np.concatenate([hf.corrupt(patterns[:12], f, hide, random) for f in (0, 0.05, 0.3)])
    memory = hf.DenseMemory(patterns, labels=range(40))
    options = {"update": update, "clamp": clamp, "max_sweeps": random.choice([1, 2, 3, 50])}
    quick = memory.recall(probes, rng=1, **options)
    full = memory.recall(probes, rng=1, record=True, **options)
    for name in FIELDS:
        assert getattr(quick, name).tolist() == getattr(full, name).tolist(), name
    assert quick.energy == pytest.approx(full.energy, rel=1e-14)


@pytest.mark.parametrize(("degree", "hide"), [("exp", 0.3), (2, 0.3), (3, 0), (6, 0.3)])
@given(seed=seeds)
def test_energy_never_rises(degree, hide, seed):
    random = np.random.default_rng(seed)
    patterns = families(random, 25, 40)
    probe = hf.corrupt(patterns[0], 0.3, hide, random)
    out = hf.DenseMemory(patterns, degree=degree).recall(probe, record="updates", rng=random)
    assert np.all(np.diff(out.energies) <= 0)
    assert np.all(np.diff([update.energy for update in out.updates]) <= 0)
    assert out.status == "fixed_point"


@pytest.mark.parametrize("update", ["async", "sync"])
def test_degree_2_is_the_hebbian_network_ties_and_all(update):
    patterns, probes = random_patterns(6, 21), random_patterns(300, 21, seed=1)
    dense = hf.DenseMemory(patterns, degree=2).recall(probes, update=update, rng=0)
    hebb = hf.Hopfield(patterns, rule="hebb").recall(probes, update=update, rng=0)
    for name in FIELDS:
        assert getattr(dense, name).tolist() == getattr(hebb, name).tolist(), name


def test_degree_3_solves_xor_and_degree_2_cannot():
    table = np.array([[-1, -1, -1], [-1, 1, 1], [1, -1, 1], [1, 1, -1]])
    questions = table * [1, 1, 0]
    cubic = hf.DenseMemory(table, degree=3).recall(questions, clamp=True)
    assert cubic.states.tolist() == table.tolist()
    guesses = hf.DenseMemory(table, degree=2).recall(np.tile(questions, (50, 1)), clamp=True, rng=0)
    assert 0.3 < np.mean(guesses.match == "stored") < 0.7


@pytest.mark.parametrize("degree", ["exp", 3, 200, 5001])
def test_nothing_overflows_or_underflows(degree):
    patterns = random_patterns(5, 20_000)
    out = hf.DenseMemory(patterns, degree=degree).recall(hf.corrupt(patterns[2], 0.4, rng=0), rng=0)
    assert out.index == 2
    assert math.isfinite(out.energy)


def test_5000_digits_come_back_from_15_percent_flipped(mnist):
    digits = mnist[0] > 127
    memory = hf.DenseMemory(digits, labels=mnist[1])
    out = memory.recall(hf.corrupt(digits, noise=0.15, rng=0), rng=0)
    assert out.states.dtype == bool
    assert (out.states == digits).all(axis=(1, 2)).mean() >= 0.99
    assert memory.stable.mean() >= 0.999


def test_noisy_digits_end_on_their_one_nearest_neighbour(mnist):
    digits = np.where(mnist[0] > 127, 1, -1).reshape(5000, -1).astype(np.float32)
    probes = hf.corrupt(digits, noise=0.2, rng=0)
    overlaps = probes @ digits.T
    own = overlaps.diagonal().copy()
    np.fill_diagonal(overlaps, 0)
    exact = (hf.DenseMemory(digits).recall(probes, rng=0).states == digits).all(axis=1)
    assert exact[own > overlaps.max(axis=1)].mean() >= 0.999


def test_patterns_one_cell_apart_are_both_stable():
    patterns = random_patterns(10, 100)
    patterns[1] = patterns[0] * np.where(np.arange(100) == 7, -1, 1)
    assert hf.DenseMemory(patterns).stable.all()


def test_a_tie_is_ambiguous():
    memory = hf.DenseMemory([[1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1]])
    assert memory.recall([1, 1, 0, 0, 0, 0, 0, 0], zero="unknown", rng=0).ambiguous


def test_the_result_does_not_depend_on_threads():
    patterns = families(np.random.default_rng(0), 300, 256)
    memory, probes = hf.DenseMemory(patterns), hf.corrupt(np.tile(patterns, (8, 1)), 0.3, rng=0)
    one, three = (memory.recall(probes, rng=5, threads=threads) for threads in (1, 3))
    for name in [*FIELDS, "energy"]:
        assert np.array_equal(getattr(one, name), getattr(three, name)), name


def test_neither_storing_nor_recall_holds_a_large_array():
    patterns = random_patterns(100_000, 256)
    probes = hf.corrupt(patterns[:500], 0.3, rng=0)
    hf.DenseMemory(patterns[:9]).recall(np.tile([0, 0, 0, -1], (9, 64)), rng=0)
    tracemalloc.start()
    hf.DenseMemory(patterns).recall(probes, rng=0, threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < patterns.nbytes


def test_add_and_forget_equal_building_afresh():
    patterns = random_patterns(6, 30) > 0
    memory = hf.DenseMemory(patterns[:4], labels="abca", degree=3)
    memory.recall(patterns[0])
    memory.add(patterns[4:], labels=["d", "e"])
    memory.forget(label="a")
    assert memory.labels == ["b", "c", "d", "e"]
    assert np.array_equal(memory.patterns, patterns[[1, 2, 4, 5]])
    assert memory.recall(patterns[5]).label == "e"
    assert memory.overlaps(patterns[5])[3] == 1


def test_an_empty_batch_gives_an_empty_result():
    assert hf.DenseMemory([1, -1, 1]).recall(np.empty((0, 3))).states.shape == (0, 3)


@pytest.mark.parametrize("degree", [1, 2.5, "cubic", 0, True])
def test_a_bad_degree_is_refused(degree):
    with pytest.raises(hf.InputError, match="degree="):
        hf.DenseMemory([1, -1, 1], degree=degree)


def test_graded_recall_is_refused():
    with pytest.raises(hf.InputError, match="pairwise"):
        hf.DenseMemory([1, -1, 1]).recall([1, -1, 1], update="graded")


def test_a_saved_memory_opens(tmp_path):
    memory = hf.load(Path(__file__).parents[1] / "saved" / "dense.npz")
    memory.save(tmp_path / "again.npz")
    for opened in memory, hf.load(tmp_path / "again.npz"):
        assert (opened.model, opened.degree, opened.labels) == ("dense", 3, ["top", "left"])
        assert opened.patterns.tolist() == [[[1, 1, 1], [0, 0, 0]], [[1, 0, 0], [1, 0, 0]]]
