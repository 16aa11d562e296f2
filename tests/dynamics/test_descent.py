"""Each dynamics, on each form of the weights, against the textbook's loops."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import csr_array

import hopfield as hf
from hopfield.kernels import storage
from tests import oracles
from tests.oracles import signs

FORMS = ["integer rows", "float rows", "sparse", "integer factors", "float factors"]
seeds = st.integers(0, 2**32)


def build(form, seed):
    """A random network in that form, its oracle, and probes in its units' values."""
    rng = np.random.default_rng(seed)
    size, count = rng.integers(2, 14), rng.integers(1, 6)
    patterns = rng.choice([-1, 1], (count, size))
    off, tie = rng.choice([-1, 0]), rng.choice(["keep", "up"])
    thresholds, outside = rng.integers(-1, 2, (2, size)) * rng.integers(2)
    options = {"thresholds": thresholds, "external_input": outside, "tie": str(tie)}
    options["units"] = "bipolar" if off else "binary"
    if form == "sparse":
        weights = np.triu(rng.normal(size=(size, size)) * (rng.random((size, size)) < 0.4), 1)
        weights += weights.T
        net = hf.Hopfield.from_weights(csr_array(weights), **options)
    else:
        exact = form.startswith("integer")
        weights = oracles.hebb(patterns) if exact else oracles.projection(patterns)
        rule = hf.rules.Hebb(scale="none") if exact else "projection"
        net = hf.Hopfield(np.maximum(patterns, off), rule=rule, **options)
    with pytest.MonkeyPatch.context() as patch:
        if form.endswith("factors"):
            patch.setattr(storage, "_ROWS_UP_TO", 0)
            patch.setattr(storage, "_ROWS_WHEN_WIDER_THAN", np.inf)
        assert isinstance(net.network.landscape.storage, storage.Factored) == form.endswith(
            "factors"
        )
    oracle = oracles.Network(weights, outside - net.thresholds, off, tie)
    probes = rng.choice([off, 1], (3, size))
    return net, oracle, probes


def recall(net, probes, **options):
    """In the network's own form, which a greedy run would otherwise exchange for rows."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            "hopfield.models.pairwise.storage_of", lambda *_, **__: net.network.landscape.storage
        )
        return net.recall(probes, zero="off", **options)


def values(states, oracle):
    return np.where(states > 0, 1, oracle.off)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("update", ["sync", "sequential", "greedy"])
@given(seeds)
def test_deterministic_runs_follow_the_oracle(form, update, seed):
    net, oracle, probes = build(form, seed)
    for out in recall(net, probes, update=update, record=True):
        states = values(out.trajectory, oracle)
        assert_array_equal(states[1:], [getattr(oracle, update)(state) for state in states[:-1]])
        assert_allclose(out.energies, [oracle.energy(state) for state in states], atol=1e-8)
        assert out.status == ("fixed_point" if oracle.is_fixed(states[-1]) else "cycle")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("update", ["async", "random"])
@given(seeds)
def test_each_update_follows_the_oracle_and_never_raises_the_energy(form, update, seed):
    net, oracle, probes = build(form, seed)
    batch = recall(net, probes, update=update, record="updates", rng=seed)
    assert_array_equal(batch.states, recall(net, probes, update=update, rng=seed).states)
    for state, out in zip(probes, batch, strict=True):
        for step in out.updates:
            assert step.field == pytest.approx(oracle.field(state, step.unit), abs=1e-8)
            before, state = oracle.energy(state), oracle.updated(state, step.unit)
            assert step.state == state[step.unit]
            assert step.energy == pytest.approx(oracle.energy(state), abs=1e-8)
            assert step.energy <= before + 1e-8
        assert_array_equal(values(out.states, oracle), state)
        assert out.status == "fixed_point"
        assert oracle.is_fixed(state)


@pytest.mark.parametrize("form", FORMS)
@given(seeds)
def test_graded_recall_ends_at_a_fixed_point_of_the_network(form, seed):
    net, oracle, probes = build(form, seed)
    for out in recall(net, probes, update="graded", rng=seed):
        assert oracle.is_fixed(values(out.states, oracle))
        assert out.energy == pytest.approx(oracle.energy(values(out.states, oracle)), abs=1e-8)


@pytest.mark.parametrize("form", FORMS)
@given(seeds)
def test_weights_fields_and_energy(form, seed):
    net, oracle, probes = build(form, seed)
    weights = net.weights
    assert_allclose(weights.toarray() if form == "sparse" else weights, oracle.weights, atol=1e-8)
    assert_allclose(
        net.fields(probes, zero="off"), probes @ oracle.weights + oracle.bias, atol=1e-8
    )
    assert_allclose(net.energy(probes, zero="off"), list(map(oracle.energy, probes)), atol=1e-8)


@pytest.mark.parametrize("size", [63, 64, 65, 300, 2100])
def test_hebbian_sums_are_exact_at_any_size(size):
    patterns = np.random.default_rng(size).choice([-1, 1], (7, size))
    probe = hf.corrupt(patterns[:1], noise=0.4, hide=0.1, rng=0)[0]
    out = hf.Hopfield(patterns, rule="hebb").recall(probe, update="sync", record=True)
    oracle = oracles.Network(oracles.hebb(patterns))
    assert_array_equal(np.ma.filled(out.trajectory[1], 0), oracle.sync(np.nan_to_num(probe)))
    assert out.energy == pytest.approx(oracle.energy(out.states) / 7)


def test_a_large_greedy_run_is_the_same_on_rows_as_on_factors():
    patterns = np.random.default_rng(0).choice([-1, 1], (200, 2100))
    net, probe = hf.Hopfield(patterns, rule="hebb"), hf.corrupt(patterns[0], 0.3, rng=0)
    assert isinstance(net.network.landscape.storage, storage.Factored)
    on_rows, on_factors = net.recall(probe, update="greedy"), recall(net, probe, update="greedy")
    assert_array_equal(on_rows.states, on_factors.states)
    assert on_rows.energy == on_factors.energy


@pytest.mark.parametrize("rule", ["hebb", "projection"])
def test_the_weights_are_exactly_symmetric_at_any_size(rule):
    patterns = np.random.default_rng(0).choice([-1, 1], (9, 301))
    weights = hf.Hopfield(patterns, rule=rule).weights
    assert_array_equal(weights, weights.T)
    expected = oracles.hebb(patterns) / 9 if rule == "hebb" else oracles.projection(patterns)
    assert_allclose(weights, expected, atol=1e-12)


def test_asymmetric_weights_go_from_column_to_row_and_may_never_settle():
    net = hf.Hopfield.from_weights([[0, 1], [-1, 0]])
    out = net.recall([1, 1], update="sync", record=True)
    assert_array_equal(out.trajectory, signs("++ +- -- -+ ++"))
    assert out.status == "cycle"
    assert net.recall([1, 1], max_sweeps=9).status == "limit"
    assert (out.match, out.index, out.ambiguous) == (None, None, None)


def test_a_long_cycle_is_found():
    ring = hf.Hopfield.from_weights(np.roll(np.eye(50), 1, axis=0))
    assert ring.recall([1] + [-1] * 49, update="sync").status == "cycle"


@pytest.mark.parametrize("scale", [1e-30, 0.1, 1e30])
def test_rounding_never_decides_a_tie(scale):
    weights = np.zeros((4, 4))
    weights[0, 1:] = np.array([0.1, 0.2, -0.3]) * scale
    probes = signs("++++ -+++")
    assert_array_equal(hf.Hopfield.from_weights(weights).recall(probes).states, probes)


def test_every_order_is_as_likely():
    net = hf.Hopfield.from_weights(np.zeros((3, 3)))
    out = net.recall(np.ones((3000, 3)), record="updates", rng=0)
    orders = [[step.unit for step in updates] for updates in out.updates]
    assert_allclose(np.unique(orders, axis=0, return_counts=True)[1], [500] * 6, atol=70)


@pytest.mark.parametrize(("units", "off"), [("bipolar", -1), ("binary", 0)])
def test_a_temperature_gives_the_boltzmann_distribution(units, off):
    weights, thresholds = np.array([[0.4, 1, -0.5], [1, 0, 0.3], [-0.5, 0.3, 0]]), [0.2, 0, -0.4]
    net = hf.Hopfield.from_weights(weights, thresholds, units=units)
    out = net.recall(np.ones((20000, 3)), temperature=1.5, max_sweeps=20, rng=0)
    states, counts = np.unique(out.states, axis=0, return_counts=True)
    assert_array_equal(states, list(product([off, 1], repeat=3)))
    oracle = oracles.Network(weights, -np.array(thresholds), off)
    odds = np.exp([-oracle.energy(state) / 1.5 for state in states])
    assert_allclose(counts / 20000, odds / odds.sum(), atol=0.012)
    assert (out.status == "limit").all()


@pytest.mark.parametrize("rule", ["hebb", None])
def test_threads_do_not_change_the_result(rule):
    rng = np.random.default_rng(0)
    net, probes = (
        hf.Hopfield(rng.choice([-1, 1], (40, 300)), rule=rule),
        rng.random((900, 300)) > 0.5,
    )
    one, three = (net.recall(probes, rng=5, threads=threads) for threads in (1, 3))
    for field in ("states", "energy", "sweeps", "match"):
        assert_array_equal(getattr(one, field), getattr(three, field))
    assert (one.states != net.recall(probes, rng=6).states).any()


@pytest.mark.parametrize("update", ["async", "random", "sequential", "sync", "greedy", "graded"])
@given(seeds)
def test_clamped_cells_hold_and_unknown_ones_are_decided(update, seed):
    rng = np.random.default_rng(seed)
    net = hf.Hopfield(rng.choice([-1, 1], (2, 12)), rule="hebb")
    probe = np.where(rng.random(12) < rng.random(), np.nan, rng.choice([-1, 1], 12))
    for clamp in (True, rng.random(12) < 0.5):
        states = net.recall(probe, update=update, clamp=clamp, rng=seed).states
        held = ~np.isnan(probe) & clamp
        assert_array_equal(states[held], probe[held])
        assert_array_equal(abs(states), 1)


@pytest.mark.parametrize("size", [9, 70, 130])
@given(seeds)
def test_matches_agree_with_trying_everything(size, seed):
    rng = np.random.default_rng(seed)
    patterns = rng.choice([-1, 1], (4, size))
    blend = np.sign(rng.choice([-1, 1], 3) @ patterns[:3])
    states = np.array([patterns[1], -patterns[2], blend, rng.choice([-1, 1], size)])
    states = np.concatenate([states, states * np.where(np.arange(size) == size - 1, -1, 1)])
    out = hf.Hopfield(patterns, list("abcd"), rule="hebb").recall(states, max_sweeps=0)
    assert list(out.match) == [oracles.match(patterns, state) for state in states]
    for run, overlaps in zip(out, states @ patterns.T / size, strict=True):
        assert run.nearest == (overlaps.argmin() if run.match == "inverse" else overlaps.argmax())
        assert run.overlap == pytest.approx(overlaps[run.nearest])
        found = (run.nearest, "abcd"[run.nearest]) if run.match == "stored" else (-1, None)
        assert (run.index, run.label) == found


def test_a_record_starts_with_the_probe_even_if_no_sweep_is_run():
    out = hf.Hopfield(signs("++--")).recall(signs("+??-"), max_sweeps=0, record=True)
    assert_array_equal(out.trajectory.filled(0), [[1, 0, 0, -1], out.states])
