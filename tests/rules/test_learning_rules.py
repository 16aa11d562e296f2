"""Storkey's, the covariance, the margin and the MPF rule, against their definitions."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize

import hopfield as hf
from benchmarks.harness import random_patterns
from benchmarks.rules import least_stability, sparse_patterns
from hopfield.rules import MPF, Covariance, Margin

NAMES = ["storkey", "covariance", "margin", "mpf"]
ITERATIVE = ["margin", "mpf"]


def share_recalled(net, patterns, noise, **options):
    states = net.recall(hf.corrupt(patterns, noise=noise, rng=0), rng=0, **options).states
    return (states == patterns).all(axis=1).mean()


def storkey_by_the_book(patterns):
    size = patterns.shape[1]
    weights = np.zeros((size, size))
    for x in patterns:
        old = weights.copy()
        for i, j in zip(*np.triu_indices(size, 1), strict=True):
            others = [k for k in range(size) if k not in (i, j)]
            h_ij, h_ji = old[i, others] @ x[others], old[j, others] @ x[others]
            weights[i, j] += (x[i] * x[j] - x[i] * h_ji - h_ij * x[j]) / size
            weights[j, i] = weights[i, j]
    return weights


def constraints_of(patterns):
    """The matrix that takes the weights above the diagonal to every x_i h_i."""
    size = patterns.shape[1]
    i, j = np.triu_indices(size, 1)
    touches = (np.arange(size)[:, None] == i) | (np.arange(size)[:, None] == j)
    return ((patterns[:, i] * patterns[:, j])[:, None] * touches).reshape(-1, len(i)).astype(float)


def test_storkey_gives_the_worked_example():
    net = hf.Hopfield([[1, 1, -1, -1], [1, -1, 1, -1], [1, 1, 1, -1]], rule="storkey")
    assert net.weights[np.triu_indices(4, 1)].tolist() == [0.25, 0.25, -1, -0.5, -0.25, -0.25]


@given(st.integers(1, 15), st.integers(1, 12), st.integers(0, 2**32))
def test_storkey_follows_its_formula(count, size, seed):
    patterns = random_patterns(count, size, seed)
    weights = hf.Hopfield(patterns, rule="storkey").weights
    assert weights == pytest.approx(storkey_by_the_book(patterns), rel=1e-9, abs=1e-9)


def test_storkey_stays_finite_where_it_diverges():
    weights = hf.Hopfield(random_patterns(8000, 6), rule="storkey").weights
    assert 1e50 < abs(weights).max() < np.inf


@given(st.integers(1, 15), st.integers(2, 12), st.sampled_from([None, 0.1]), st.integers(0, 2**32))
def test_covariance_follows_its_formula(count, size, activity, seed):
    cells = (np.random.default_rng(seed).random((count, size)) < 0.3).astype(int)
    cells[0, :2] = 0, 1
    net = hf.Hopfield(cells, rule=Covariance(activity))
    a = activity or cells.mean()
    expected = sum(np.outer(x - a, x - a) for x in cells) / (size * a * (1 - a))
    assert net.weights == pytest.approx(expected * (1 - np.eye(size)), abs=1e-12)
    assert net.thresholds == pytest.approx(np.full(size, 0.5 - a))
    assert net.units == "binary"


@pytest.mark.parametrize("value", [False, True])
def test_covariance_takes_patterns_that_never_vary(value):
    net = hf.Hopfield(np.full((2, 5), value), rule="covariance")
    assert net.recall([True, False, True, False, True], rng=0).match == "stored"


@pytest.mark.parametrize("update", ["async", "graded"])
def test_covariance_holds_sparse_patterns_at_load_four_tenths(update):
    patterns = sparse_patterns(400, 1000)
    states = hf.Hopfield(patterns, rule="covariance").recall(patterns, update=update, rng=0).states
    assert (states != patterns).mean() <= 0.01


@settings(max_examples=10)
@given(st.integers(1, 9), st.integers(0, 2**32))
def test_margin_finds_the_largest_least_stability(count, seed):
    patterns = random_patterns(count, 20, seed)
    # Least distance programming (Lawson and Hanson): the shortest w with C w >= 1.
    system = np.vstack([constraints_of(patterns).T, np.ones(patterns.size)])
    target = np.eye(len(system))[-1]
    residual = optimize.lsq_linear(system, target, (0, np.inf), "bvls", tol=1e-13).fun
    best = -residual[:-1] / residual[-1]
    for tolerance in (0.05, 0.002):
        weights = hf.Hopfield(patterns, rule=Margin(tolerance)).weights
        found = (patterns * (patterns @ weights)).min() / np.linalg.norm(np.triu(weights))
        assert 1 - tolerance - 0.002 <= found * np.linalg.norm(best) <= 1 + 1e-6


def test_margin_holds_load_one_point_two(caplog):
    patterns = random_patterns(240, 200)
    net = hf.Hopfield(patterns, rule="margin")
    assert net.stable.all()
    assert least_stability(patterns, net.weights) > 0.18
    assert not caplog.text


def test_mpf_holds_load_one(caplog):
    assert hf.Hopfield(random_patterns(200, 200), rule="mpf").stable.all()
    assert not caplog.text


def test_mpf_finds_the_least_flow_where_there_is_one():
    patterns = random_patterns(60, 10)
    constraints = constraints_of(patterns)

    def flow(weights):
        terms = np.exp(-constraints @ weights)
        return terms.sum(), -terms @ constraints

    best = optimize.minimize(flow, np.zeros(45), jac=True).x
    weights = hf.Hopfield(patterns, rule="mpf").weights
    assert weights[np.triu_indices(10, 1)] == pytest.approx(best, abs=2e-3)


@pytest.mark.parametrize(
    ("rule", "load", "start"),
    [("storkey", 0.2, 0.41), ("storkey", 0.4, 0.78), ("mpf", 0.2, 0.39), ("mpf", 0.6, 0.82)],
)
def test_basins_meet_their_reference_values(rule, load, start):
    patterns = random_patterns(int(400 * load), 400)
    net, cues = hf.Hopfield(patterns, rule=rule), np.resize(patterns, (300, 400))
    shares = []
    for overlap in (start - 0.04, start + 0.04):
        states = net.recall(hf.corrupt(cues, noise=(1 - overlap) / 2, rng=0), rng=0).states
        shares.append(((states * cues).mean(axis=1) >= 0.95).mean())
    assert shares[0] < 0.5 < shares[1]


@pytest.mark.parametrize(("rule", "count"), [("storkey", 90), ("margin", 200), ("mpf", 200)])
def test_graded_recall_works(rule, count):
    patterns = random_patterns(count, 400)
    assert share_recalled(hf.Hopfield(patterns, rule=rule), patterns, 0.15, update="graded") > 0.95


@pytest.mark.parametrize("rule", ITERATIVE)
def test_correlated_patterns_are_held(rule, mnist):
    digits = mnist[0][:100].reshape(100, -1) > 127
    net = hf.Hopfield(digits, rule=rule)
    assert net.stable.all()
    assert share_recalled(net, digits, 0.15, update="graded") > 0.95


@pytest.mark.parametrize("rule", NAMES)
@pytest.mark.parametrize("size", [8, 64])
def test_two_hundred_copies_are_recalled(rule, size):
    copies = np.repeat(random_patterns(1, size), 200, axis=0)
    assert share_recalled(hf.Hopfield(copies, rule=rule), copies, 1 / 8) == 1


@pytest.mark.parametrize("rule", ITERATIVE)
def test_an_impossible_pair_is_reported_and_spoils_no_other_pattern(rule, caplog):
    patterns = random_patterns(20, 100)
    patterns[1] = patterns[0] * np.where(np.arange(100) == 5, -1, 1)
    assert hf.Hopfield(patterns, rule=rule).stable[2:].all()
    assert "two differ in only one cell" in caplog.text


@pytest.mark.parametrize("rule", ITERATIVE)
def test_overload_is_reported_and_not_refused(rule, caplog):
    net = hf.Hopfield(random_patterns(90, 30), rule=rule)
    assert f"holds {net.stable.sum()} of 90 patterns" in caplog.text


@pytest.mark.parametrize("rule", [Margin, MPF])
def test_running_out_of_steps_is_reported(rule, caplog):
    hf.Hopfield(random_patterns(40, 50), rule=rule(max_steps=2))
    assert "did not converge in 2 steps" in caplog.text


@pytest.mark.parametrize("rule", NAMES)
def test_both_kinds_of_unit_recall_alike(rule):
    patterns, probes = random_patterns(5, 41), random_patterns(30, 41, seed=1)
    bipolar, binary = (hf.Hopfield(patterns, rule=rule, units=u) for u in ("bipolar", "binary"))
    assert np.array_equal(bipolar.weights, bipolar.weights.T)
    assert not bipolar.weights.diagonal().any()
    assert np.array_equal(*(net.recall(probes, rng=0).states for net in (bipolar, binary)))


@pytest.mark.parametrize("units", ["bipolar", "binary"])
@pytest.mark.parametrize(
    "rule", [*NAMES, Margin(np.float32(0.25), np.int64(50)), Covariance(np.float32(0.25))]
)
def test_saving_adding_and_forgetting_equal_building_afresh(rule, units, tmp_path):
    patterns = random_patterns(7, 40)
    probes = hf.corrupt(patterns, noise=0.3, rng=0)

    def assert_same(net, rows):
        afresh = hf.Hopfield(patterns[rows], rule=rule, units=units)
        assert net.rule == afresh.rule
        assert np.array_equal(net.weights, afresh.weights)
        assert np.array_equal(net.thresholds, afresh.thresholds)
        ends = (each.recall(probes, update="graded", rng=0).states for each in (net, afresh))
        assert np.array_equal(*ends)

    hf.Hopfield(patterns[:4], rule=rule, units=units).save(tmp_path / "net.npz")
    net = hf.load(tmp_path / "net.npz")
    assert_same(net, slice(4))
    net.add(patterns[4:])
    assert_same(net, slice(7))
    net.forget(index=0)
    assert_same(net, slice(1, 7))


@pytest.mark.parametrize("rule", NAMES)
def test_training_takes_a_few_matrices_of_memory(rule):
    patterns = random_patterns(300, 300)
    hf.Hopfield(patterns[:2], rule=rule)
    tracemalloc.start()
    hf.Hopfield(patterns, rule=rule)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 7 * 8 * 300**2


@pytest.mark.parametrize("rule", ["storkey", *ITERATIVE])
def test_a_matrix_past_the_limit_is_refused(rule):
    with pytest.raises(hf.LimitError, match='rule="projection"'):
        hf.Hopfield(random_patterns(2, 100_000), rule=rule)


@pytest.mark.parametrize(
    ("rule", "setting", "value"),
    [
        (Margin, "tolerance", 0),
        (MPF, "tolerance", 1),
        (MPF, "max_steps", 0),
        (Covariance, "activity", 1),
        (Covariance, "activity", "low"),
    ],
)
def test_a_bad_setting_is_named(rule, setting, value):
    with pytest.raises(hf.InputError, match=f"{setting}= must be"):
        rule(**{setting: value})
