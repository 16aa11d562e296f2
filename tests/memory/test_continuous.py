"""The continuous network, against Hopfield's example and SciPy's integrator."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.integrate import quad, solve_ivp
from scipy.special import expit, logit

import hopfield as hf
from benchmarks.harness import letters, random_patterns

SWAP = [[0, 1], [1, 0]]
RESPONSES = {
    "tanh": (np.tanh, np.arctanh),
    "arctan": (
        lambda u: 2 / np.pi * np.arctan(np.pi * u / 2),
        lambda v: 2 / np.pi * np.tan(np.pi * v / 2),
    ),
    "logistic": (expit, logit),
}


def spin_glass(size, seed):
    upper = np.triu(np.random.default_rng(seed).normal(size=(size, size)), 1)
    return (upper + upper.T) / np.sqrt(size)


def by_scipy(net, start, times, method="DOP853"):
    response, inverse = RESPONSES[net.activation]
    weights, bias, gain = net.weights, net.external_input - net.thresholds, net.gain
    solution = solve_ivp(
        lambda _, u: -u / net.tau + weights @ response(gain * u) + bias,
        (0, times[-1]),
        inverse(start) / gain,
        method,
        times,
        rtol=1e-11,
        atol=1e-12 / gain,
    )
    return response(gain * solution.y.T)


def test_hopfields_two_units():
    net = hf.ContinuousHopfield.from_weights(SWAP, gain=1.4, activation="arctan")
    out = net.recall([[0.3, 0.1], [0.2, -0.9], [1, 1], [1e-9, 0]])
    np.testing.assert_allclose(out.states.T / 0.572873, [[1, -1, 1, 1]] * 2, atol=2e-6)
    np.testing.assert_allclose(out.energy, -0.053010, atol=5e-7)
    assert set(out.status) == {"fixed_point"}
    assert out.match is None
    assert net.recall([0, 0]).states.tolist() == [0, 0]


@pytest.mark.parametrize("activation", RESPONSES)
@pytest.mark.parametrize("gain", [0.5, 4, 50, 5000])
def test_trajectories_agree_with_scipy(activation, gain):
    random = np.random.default_rng(1)
    inputs = random.normal(0, 0.2, 24)
    net = hf.ContinuousHopfield.from_weights(spin_glass(24, 0), inputs, gain, activation, tau=0.7)
    starts = random.uniform(0.02 if activation == "logistic" else -0.98, 0.98, (2, 24))
    for start, out in zip(starts, net.recall(starts, record=True, max_time=20), strict=True):
        np.testing.assert_allclose(out.trajectory, by_scipy(net, start, out.times), atol=1e-4)
        assert (np.diff(out.energies) <= 0).all()
        assert (out.time, out.energy) == (out.times[-1], out.energies[-1])
        assert np.array_equal(out.states, out.trajectory[-1])


def test_a_long_run_past_saddles_stays_accurate():
    net = hf.ContinuousHopfield.from_weights(spin_glass(100, 0), gain=20)
    starts = np.random.default_rng(0).uniform(-0.9, 0.9, (4, 100))
    for start, out in zip(starts, net.recall(starts, record=True), strict=True):
        assert len(out.times) == out.sweeps + 1 > 100
        assert (np.diff(out.times) > 0).all()
        np.testing.assert_allclose(out.trajectory, by_scipy(net, start, out.times), atol=1e-5)


@given(st.integers(0, 10**6), st.sampled_from(list(RESPONSES)), st.floats(-1, 3))
def test_symmetric_weights_come_to_rest_downhill(seed, activation, exponent):
    gain, response = 10**exponent, RESPONSES[activation][0]
    net = hf.ContinuousHopfield.from_weights(spin_glass(6, seed), 0.1, gain, activation)
    out = net.recall(np.random.default_rng(seed).uniform(0, 1, 6), record=True)
    assert out.status == "fixed_point"
    assert (np.diff(out.energies) <= 0).all()
    wanted = response(gain * (net.weights @ out.states + 0.1))
    np.testing.assert_allclose(out.states, wanted, atol=1e-6)


@pytest.mark.parametrize("activation", RESPONSES)
def test_energy_and_velocity_follow_their_formulas(activation):
    response, inverse = RESPONSES[activation]
    weights, inputs, v = spin_glass(3, 0), np.array([0.1, -0.2, 0.3]), np.array([0.2, 0.5, 0.9])
    net = hf.ContinuousHopfield.from_weights(weights, inputs, 2.5, activation, 0.4)
    integral = sum(quad(inverse, 0, top)[0] for top in v) / 2.5 / 0.4
    assert net.energy(v) == pytest.approx(integral - v @ weights @ v / 2 - inputs @ v)
    u = inverse(v) / 2.5
    moved = response(2.5 * (u + 1e-7 * (-u / 0.4 + weights @ v + inputs)))
    np.testing.assert_allclose(net.velocity(v), (moved - v) / 1e-7, rtol=1e-4)


def test_a_stiff_network_comes_to_rest():
    net = hf.ContinuousHopfield.from_weights([[-1, 0.2], [0.2, -2]], [0.3, 0.5], gain=1e5)
    out = net.recall([0.9, -0.9], record=True)
    assert out.status == "fixed_point"
    expected = by_scipy(net, np.array([0.9, -0.9]), out.times, "LSODA")
    np.testing.assert_allclose(out.trajectory, expected, atol=1e-4)


def test_an_oscillator_runs_to_its_limit():
    net = hf.ContinuousHopfield.from_weights([[1, -2], [2, 1]], gain=2)
    out = net.recall([0.1, 0], max_time=30, record=True)
    assert (out.status, out.time) == ("limit", pytest.approx(30))
    expected = by_scipy(net, np.array([0.1, 0]), out.times)
    np.testing.assert_allclose(out.trajectory, expected, atol=1e-4)
    assert net.recall([0.1, 0], max_sweeps=7).sweeps == 7


@pytest.mark.parametrize("activation", RESPONSES)
def test_the_default_repairs_letters(activation):
    pictures = letters(32)
    net = hf.ContinuousHopfield(pictures, range(26), activation=activation)
    assert net.stable.all()
    out = net.recall(hf.corrupt(pictures, noise=0.15, hide=0.1, rng=0))
    assert out.label.tolist() == list(range(26))
    assert np.array_equal(out.states > (0.5 if activation == "logistic" else 0), pictures)
    np.testing.assert_allclose(net.recall(out.states).states, out.states, atol=1e-5)


@pytest.mark.parametrize("count", [4, 30])
@pytest.mark.parametrize("activation", ["tanh", "logistic"])
def test_a_network_from_patterns_follows_its_own_weights(activation, count):
    net = hf.ContinuousHopfield(random_patterns(count, 40), rule="hebb", activation=activation)
    start = np.random.default_rng(0).uniform(0.1, 0.9, 40)
    out = net.recall(start, record=True, max_time=15)
    np.testing.assert_allclose(out.trajectory, by_scipy(net, start, out.times), atol=1e-4)


def test_grey_levels_are_read_on_the_patterns_scale():
    pictures = letters(16)[:5].astype(np.uint8) * 255
    net, grey = hf.ContinuousHopfield(pictures), np.where(pictures[2], 204, 51)
    for probe in (grey, grey / 255, grey / 127.5 - 1):
        start = net.recall(probe, max_sweeps=0).states
        np.testing.assert_allclose(start, np.where(pictures[2], 0.6, -0.6))


def test_a_state_that_fades_is_no_answer():
    patterns = random_patterns(2, 30)
    out = hf.ContinuousHopfield(patterns, "ab", gain=0.5).recall(patterns[0])
    assert (out.status, out.match, out.index, out.label) == ("fixed_point", "spurious", -1, None)


def test_clamps_inputs_and_sparse_weights():
    net = hf.ContinuousHopfield.from_weights(sparse.csr_array(SWAP), gain=2)
    out = net.recall([[-0.25, np.nan]] * 2, clamp=True, external_input=[[9, 0], [9, 1]])
    np.testing.assert_allclose(out.states[:, 1], np.tanh([-0.5, 1.5]), atol=1e-6)
    assert out.states[:, 0].tolist() == [-0.25, -0.25]
    assert net.recall(np.empty((0, 2)), record=True).states.shape == (0, 2)


def test_threads_change_nothing():
    net = hf.ContinuousHopfield(random_patterns(10, 256))
    probes = hf.corrupt(np.tile(net.patterns, (30, 1)), noise=0.2, rng=0)
    assert np.array_equal(*(net.recall(probes, threads=threads).states for threads in (1, 3)))


def test_adding_forgetting_and_saving_equal_building_afresh(tmp_path):
    patterns = random_patterns(5, 40)
    net = hf.ContinuousHopfield(patterns[:2], "xa", tau=2, external_input=0.01)
    net.add(patterns[2:], "bcd")
    net.forget(label="x")
    fresh = hf.ContinuousHopfield(patterns[1:], "abcd", tau=2, external_input=0.01)
    weighted = hf.ContinuousHopfield.from_weights(fresh.weights, 0.01, fresh.gain, tau=2)
    for saved in (net, weighted):
        saved.save(tmp_path / "net.npz")
        loaded = hf.load(tmp_path / "net.npz")
        assert repr(loaded) == repr(saved)
        ends = loaded.recall(patterns[1:]).states
        np.testing.assert_allclose(ends, fresh.recall(patterns[1:]).states, atol=1e-6)


def test_the_first_format_still_opens():
    net = hf.load(Path(__file__).parents[1] / "saved" / "continuous.npz")
    assert net.settings.items() >= {"gain": 1.4, "activation": "arctan", "tau": 1}.items()
    assert net.weights.tolist() == SWAP


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda net: net.recall([0.5, 1.5]), r"probe\[1\] is 1.5"),
        (lambda net: net.recall([0.5, np.inf]), "from -1 to 1"),
        (lambda net: net.recall([0, 0], max_time=-1), "max_time="),
        (lambda net: net.recall([0, 0], external_input=1e300), "hf.Hopfield"),
        (lambda net: net.add([1, 1]), "no patterns"),
        (lambda net: type(net).from_weights(SWAP, gain=0), "gain="),
        (lambda net: type(net).from_weights(SWAP, activation="relu"), "activation="),
        (lambda net: type(net)([[1, -1, 1]], "hebb"), "rule="),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(hf.InputError, match=message):
        call(hf.ContinuousHopfield.from_weights(SWAP))


def test_a_saddle_between_two_patterns_is_no_answer():
    net = hf.ContinuousHopfield([[1, 1, 1, -1], [1, 1, 1, 1]])
    out = net.recall([1, 1, 1, np.nan])
    assert (out.match, out.index, out.ambiguous) == ("spurious", -1, True)
    assert net.overlaps([1, 1, 0.5, -0.5]).tolist() == [0.75, 0.5]


def test_a_unit_that_has_not_decided_matches_nothing():
    net = hf.ContinuousHopfield([[-1, -1, 1], [1, -1, 1]], rule="projection")
    out = net.recall(net.patterns)
    assert abs(out.states[:, 0]).max() < 1e-3
    assert list(out.match) == ["spurious"] * 2


@pytest.mark.parametrize("activation", ["tanh", "arctan", "logistic"])
def test_the_default_holds_every_pattern_that_it_accepts(activation):
    random = np.random.default_rng(0)
    sparse = [random.random((count, 100)) < 0.02 for count in (3, 20, 60)]
    twins = [[1, 1, 1, 0, 0, 1], [1, 1, 0, 0, 0, 1]]
    for patterns in (np.eye(64)[:3], np.eye(64)[:30], twins, hf.letters(12)[0], *sparse):
        net = hf.ContinuousHopfield(patterns, activation=activation)
        assert set(net.recall(patterns).match) == {"stored"}
        assert net.with_weights(net.weights.copy()).stable.all()


def test_a_weak_unit_that_holds_itself_is_still_repaired():
    patterns = np.repeat(np.eye(40)[:3], 2, axis=1)
    assert (
        hf.ContinuousHopfield(patterns).recall(patterns[0] + np.eye(80)[2], reject=False).index == 0
    )
