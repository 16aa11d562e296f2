"""A model of the user's own, given by its step or by its energy."""

import copy
from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import hopfield as hf
from tests.own_models import Hamming, Rectified

PATTERNS = hf.random_patterns(9, 61, rng=0)
PROBES = hf.corrupt(np.tile(PATTERNS, (6, 1)), 0.3, rng=0)


class Little(hf.Model):
    def learn(self, patterns):
        return patterns.T @ patterns - len(patterns) * np.eye(patterns.shape[1])

    def step(self, states, weights):
        fields = states @ weights
        return np.where(fields, np.sign(fields), states)


class Quadratic(hf.Model):
    def energy(self, states, patterns):
        return -((states @ patterns.T) ** 2).sum(axis=1) / 2 / states.shape[1]


@dataclass(frozen=True)
class Attention(hf.Model):
    beta: float = 8.0
    weights: object = None

    def step(self, states, patterns):
        scores = np.exp(-self.beta * ((states[:, None] - patterns) ** 2).sum(axis=2) / 2)
        return scores @ patterns / scores.sum(axis=1, keepdims=True)


def test_a_step_that_is_the_synchronous_update_runs_as_the_library_does():
    probes = hf.random_patterns(600, 61, rng=1)
    ours = hf.Hopfield(PATTERNS, rule="hebb").recall(probes, update="sync")
    theirs = hf.store(PATTERNS, model=Little).recall(probes)
    assert {"cycle", "fixed_point"} == set(theirs.status)
    assert_array_equal(theirs.status, ours.status)
    assert_array_equal(theirs.period, ours.period)
    settled = ours.status == "fixed_point"
    assert [each.scalars() | {"energy": 0} for each in theirs[settled]] == [
        each.scalars() | {"energy": 0} for each in ours[settled]
    ]


def test_an_energy_never_rises_and_ends_where_no_flip_lowers_it():
    memory = hf.store(PATTERNS, model=Quadratic())
    out = memory.recall(PROBES, record=True, rng=0)
    assert all((np.diff(energies) <= 0).all() for energies in out.energies)
    assert_allclose(out.energy, memory.energy(out.states))
    fixed = hf.Hopfield(PATTERNS, rule="hebb").recall(out.states, max_sweeps=0)
    assert set(out.status) == set(fixed.status) == {"fixed_point"}


def test_an_energy_takes_a_temperature():
    found = hf.experiments.phase_diagram(
        60, counts=1, temperatures=[0.3, 3], model=Quadratic(), max_sweeps=10, trials=4, jobs=1
    )
    assert found.table["retrieved"].tolist() == [1, 0]
    with pytest.raises(hf.InputError, match="energy and no step"):
        hf.store(PATTERNS, model=Hamming()).recall(PROBES, temperature=[1])


@pytest.mark.parametrize("model", [Hamming, Quadratic])
def test_clamped_cells_stay_and_a_limit_is_said(model):
    memory, held = hf.store(PATTERNS, model=model), np.arange(61) < 20
    assert_array_equal(memory.recall(PROBES, clamp=held).states[:, :20], PROBES[:, :20])
    assert memory.recall([PATTERNS[0], PROBES[0]], max_sweeps=0).status.tolist() == [
        "fixed_point",
        "limit",
    ]


def test_real_patterns_run_as_in_the_modern_network():
    rows = np.random.default_rng(0).random((6, 5))
    probes = rows + 0.05
    ours = hf.ModernHopfield(rows, beta=8).recall(probes)
    theirs = hf.store(rows, model=Attention()).recall(probes)
    assert_allclose(theirs.states, ours.states, atol=1e-6)
    assert_array_equal(theirs.nearest, ours.nearest)
    assert hf.store(rows, model=Attention(200)).recall([*rows[2, :4], np.nan]).index == 2


def test_a_dataclass_is_saved_with_its_fields_and_needs_its_class(cli, tmp_path):
    path, rows = tmp_path / "own.npz", np.random.default_rng(0).random((6, 5))
    hf.store(rows, model=Attention(np.float32(2), np.arange(3))).save(path)
    model = hf.load(path, model=Attention).settings["model"]
    assert (model.beta, model.weights.tolist()) == (2, [0, 1, 2])
    for wrong in (None, Hamming):
        with pytest.raises(hf.InputError, match=r"hf.load\(path, model=Attention\)"):
            hf.load(path, model=wrong)
    assert "a model of your own" in cli("info", path, ok=False).stderr
    hf.store(rows).save(path)
    with pytest.raises(hf.InputError, match="leave out model="):
        hf.load(path, model=Attention)


def test_what_a_file_would_lose_is_refused(tmp_path):
    tuned = Hamming()
    tuned.gain = 2
    for model, fix in (tuned, "make it a dataclass"), (Attention(weights=print), "weights= cannot"):
        with pytest.raises(hf.InputError, match=fix):
            hf.store(PATTERNS, model=model).save(tmp_path / "own.npz")
    assert not list(tmp_path.iterdir())


def test_a_later_edit_of_the_model_does_not_reach_the_memory():
    memory = hf.store(PATTERNS, model=(model := Rectified(3)))
    model.degree = 1
    assert memory.settings["model"] == Rectified(3)


@pytest.mark.parametrize(
    ("members", "patterns", "message"),
    [
        ({}, PATTERNS, "neither a step nor an energy"),
        ({"energy": lambda self, s, p: s.sum(axis=1)}, PATTERNS * 0.5, "a step for real"),
        ({"energy": lambda self, s, p: s.sum()}, PATTERNS, "one number for each"),
        ({"step": lambda self, s, p: s @ p.T}, PATTERNS, "one row of as many cells"),
        ({"step": lambda self, s, p: s * np.nan}, PATTERNS, "is NaN"),
    ],
)
def test_a_faulty_model_is_told_what_is_wrong(members, patterns, message):
    with pytest.raises(hf.InputError, match=message):
        hf.store(patterns, model=type("Mine", (hf.Model,), members)()).recall(patterns)


@dataclass
class Leaky(hf.Model):
    axes: tuple = (1,)

    def learn(self, patterns):
        self.seen = patterns

    def step(self, states, _):
        return self.seen[(states @ self.seen.T).argmax(*self.axes)] > 0


def test_a_model_is_frozen_and_comes_back_from_a_file_as_it_was(tmp_path):
    rows = hf.random_patterns(6, 40, rng=0)
    memory = hf.store(rows[:5], model=Leaky())
    memory.settings["model"].axes = (0,)
    copy.copy(memory).add(rows[5])
    assert memory.recall(rows).index[:5].tolist() == [0, 1, 2, 3, 4]
    assert not (memory.recall(rows[5]).states == rows[5]).all()
    memory.save(path := tmp_path / "leaky.npz")
    assert hf.load(path, model=Leaky).settings == memory.settings
    with pytest.raises(hf.InputError, match="differs in axes"):
        hf.load(path, model=type("Leaky", (hf.Model,), {}))
    (model := Leaky()).extra = 1
    with pytest.raises(hf.InputError, match="would lose Leaky's extra"):
        hf.store(rows, model=model).save(path)
