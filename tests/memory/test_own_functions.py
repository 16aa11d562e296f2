"""A dense memory's interaction, and a modern network's separation, as the user's own function."""

import math

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax

import hopfield as hf

PATTERNS = hf.random_patterns(30, 21, rng=0)
PROBES = hf.random_patterns(40, 21, rng=1)
ROWS, CUES = np.random.default_rng(0).normal(size=(2, 30, 5))


def rectified(m):
    return max(m, 0) ** 3


@pytest.mark.parametrize("interaction", [rectified, math.cos, lambda m: np.where(m > 4, m, 0)])
def test_each_unit_takes_the_state_with_the_lower_energy(interaction):
    def energy(state):
        return -sum(interaction(float(m)) for m in PATTERNS.astype(int) @ state)

    expected = PROBES.copy()
    for state in expected:
        for unit in range(21):
            before = energy(state)
            state[unit] *= -1
            state[unit] *= 1 if energy(state) < before - 1e-9 else -1
    memory = hf.DenseMemory(PATTERNS, interaction=interaction)
    out = memory.recall(PROBES, update="sequential", max_sweeps=1)
    assert_array_equal(out.states, expected)
    assert_allclose(out.energy, list(map(energy, expected)), atol=1e-9)


def test_a_power_runs_as_its_degree_does_on_the_same_kernel():
    own, named = hf.store(PATTERNS, interaction=lambda m: m**3), hf.store(PATTERNS, degree=3)
    assert_array_equal(own.recall(PROBES, rng=0).states, named.recall(PROBES, rng=0).states)
    assert type(own.snapshot.learned.storage) is type(named.snapshot.learned.storage)


def test_an_interaction_is_saved_and_rebuilt(tmp_path):
    memory = hf.DenseMemory([], shape=21, interaction=rectified)
    memory.add(PATTERNS[:-1])
    memory.save(tmp_path / "m.npz")
    whole = hf.DenseMemory(PATTERNS, interaction=rectified)
    for twin in hf.load(tmp_path / "m.npz"), hf.DenseMemory(memory.patterns, **memory.settings):
        twin.add(PATTERNS[-1])
        assert (twin.degree, repr(twin)) == (None, repr(whole))
        assert_array_equal(twin.energy(PROBES), whole.energy(PROBES))


@pytest.mark.parametrize(
    ("options", "fix"),
    [
        ({"interaction": rectified, "degree": 3}, "leave one out"),
        ({"interaction": lambda m: math.exp(50 * m)}, "scale"),
        ({"interaction": np.log}, "at each overlap from -21 to 21"),
        ({"interaction": np.sqrt}, r"max\(m, 0\)"),
        ({"interaction": math.sqrt}, r"max\(m, 0\)"),
        ({"interaction": lambda m: 1}, "not the same"),
        ({"interaction": lambda m: [m, m]}, "one number"),
        ({"interaction": [1, 2, 3]}, "one number"),
        ({"interaction": "cubic"}, "must be a function"),
    ],
)
def test_a_bad_interaction_is_refused(options, fix):
    with pytest.raises(hf.InputError, match=fix):
        hf.DenseMemory(PATTERNS, **options)


@pytest.mark.parametrize("similarity", ["euclidean", "dot", "cosine", "manhattan"])
def test_a_separation_gets_the_true_scores(similarity):
    gaps, dots = CUES[:, None] - ROWS, CUES @ ROWS.T
    lengths = np.outer(*(np.linalg.norm(rows, axis=1) for rows in (CUES, ROWS)))
    scores = {"euclidean": -(gaps**2).sum(axis=2) / 2, "manhattan": -abs(gaps).sum(axis=2)}
    scores |= {"dot": dots, "cosine": dots / lengths}
    memory = hf.ModernHopfield(ROWS, similarity=similarity, separation=np.square, beta=0.5)
    out, weights = memory.recall(CUES, max_sweeps=1), np.square(0.5 * scores[similarity])
    assert_allclose(out.weights, weights)
    assert_allclose(out.states, weights @ ROWS)


def test_softmax_as_a_function_is_the_named_one():
    own = hf.store(ROWS, separation=lambda scores: softmax(scores, axis=1))
    cues = np.where(CUES > 1, np.nan, CUES)
    out = own.recall(cues, clamp=True, record=True)
    assert_allclose(out.states, hf.store(ROWS, beta=1).recall(cues, clamp=True).states, atol=1e-6)
    assert out.energy is out.energies is None
    assert own.recall(ROWS, beta=100).index.tolist() == list(range(30))


def test_what_a_separation_cannot_do_is_refused(tmp_path):
    memory = hf.ModernHopfield(ROWS, separation=np.square)
    with pytest.raises(hf.InputError, match="holds no code"):
        memory.save(tmp_path / "m.npz")
    assert not list(tmp_path.iterdir())
    with pytest.raises(hf.InputError, match="no known energy"):
        memory.energy(ROWS)
    with pytest.raises(hf.InputError, match="sum to 1"):
        memory.recall(CUES)
    with pytest.raises(hf.InputError, match="a weight for each score"):
        hf.ModernHopfield(ROWS, separation=np.max).recall(CUES)
