"""The hetero-associative memory, against its formula and on real pictures."""

from pathlib import Path

import numpy as np
import pytest

import hopfield as hf
from benchmarks.harness import letters, random_patterns

CODES = np.unpackbits(np.arange(65, 91, dtype=np.uint8)[:, None], axis=1)
CORRECTIONS = ["input", "output", "both", None]


def test_hebb_maps_by_the_average_correlations():
    inputs, outputs = random_patterns(7, 31), random_patterns(7, 12, 1)
    memory = hf.HeteroMemory(inputs, outputs, rule="hebb", correct=None)
    sums = sum(np.outer(y, x).astype(int) for x, y in zip(inputs, outputs, strict=True))
    assert np.array_equal(memory.weights, sums / 7)
    cues = random_patterns(50, 31, 2)
    out = memory.recall(cues)
    assert np.array_equal(out.inputs, cues)
    assert np.array_equal(out.outputs, np.sign(cues @ sums.T))


def test_each_correcting_layer_is_a_hopfield_network():
    inputs, outputs = random_patterns(7, 31), random_patterns(7, 25, 1)
    cues = random_patterns(50, 31, 2)
    memory = hf.HeteroMemory(inputs, outputs, rule="hebb", correct="both")
    first = hf.Hopfield(inputs, rule="hebb").recall(cues, update="sequential")
    mapped = np.sign(first.states @ memory.weights.T)
    second = hf.Hopfield(outputs, rule="hebb").recall(mapped, update="sequential")
    out = memory.recall(cues, update="sequential")
    assert np.array_equal(out.inputs, first.states)
    assert np.array_equal(out.outputs, second.states)
    assert np.array_equal(out.sweeps, first.sweeps + second.sweeps)
    assert np.array_equal(out.overlap, second.overlap)


@pytest.mark.parametrize(("size", "least"), [(16, 0.96), (24, 0.98), (32, 0.98)])
def test_letters_give_their_codes(size, least):
    pictures = letters(size)
    cues = hf.corrupt(np.tile(pictures, (40, 1, 1)), noise=0.15, rng=0)
    out = hf.HeteroMemory(pictures, CODES).recall(cues, rng=0)
    assert (out.outputs == np.tile(CODES, (40, 1))).all(axis=1).mean() >= least


def test_digits_give_their_shared_class_pictures(mnist):
    digits, classes = mnist[0][:150] > 127, mnist[1][:150]
    pictures = letters(16)[classes]
    out = hf.HeteroMemory(digits, pictures, classes).recall(hf.corrupt(digits, 0.15, rng=0), rng=0)
    assert (out.outputs == pictures).all(axis=(1, 2)).mean() >= 0.98
    assert np.mean(out.index == np.arange(150)) >= 0.98
    assert np.mean(out.label == classes) >= 0.98


def test_a_cue_like_no_input_is_not_completed_into_an_answer():
    memory = hf.HeteroMemory(letters(16), CODES)
    out = memory.recall(random_patterns(200, 256, 2).reshape(-1, 16, 16), rng=0)
    answered = out.index >= 0
    assert answered.mean() < 0.25
    assert np.array_equal(answered, np.isin(out.match, ["stored", "similar"]))
    assert np.array_equal(out.inputs[answered], memory.inputs[out.index[answered]])


@pytest.mark.parametrize("correct", CORRECTIONS)
@pytest.mark.parametrize("rule", [None, "hebb", lambda x: x.T @ x - len(x) * np.eye(x.shape[1])])
def test_each_kind_records_saves_and_clamps(rule, correct, tmp_path):
    inputs, outputs = random_patterns(4, 96).reshape(4, 1, 96), random_patterns(4, 60, 1) > 0
    memory = hf.HeteroMemory(inputs[:3], outputs[:3], list("xab"), rule=rule, correct=correct)
    memory.add(inputs[3], outputs[3], "c")
    memory.forget(0)
    memory.save(tmp_path / "memory.npz")
    loaded = hf.load(tmp_path / "memory.npz")
    assert loaded.stable.all()
    assert repr(loaded) == repr(memory)
    cue = hf.corrupt(inputs[2], noise=0.1, hide=0.2, rng=0)
    out = loaded.recall(cue, record=True, rng=0)
    assert (out.label, out.status, out.energy) == ("b", "fixed_point", None)
    assert len(out.trajectory) == len(out.output_trajectory) == out.sweeps + 1
    assert np.array_equal(out.trajectory[0].mask, np.isnan(cue))
    assert np.array_equal(out.output_trajectory[-1], outputs[2])
    assert np.array_equal(np.ma.filled(out.inputs, 0), inputs[2]) == (correct in ("input", "both"))
    held, known = loaded.recall(cue, clamp=True, rng=0), ~np.isnan(cue)
    assert np.array_equal(held.inputs[known], cue[known])
    assert loaded.recall(np.empty((0, 96)), record=True).outputs.shape == (0, 60)


def test_a_tied_output_is_drawn_and_the_cue_is_ambiguous():
    memory = hf.HeteroMemory([[1, 1, 1, 1], [1, 1, -1, -1]], [[1, 1], [1, -1]], correct=None)
    out = memory.recall([[1, 1, 1, -1]] * 40, rng=0)
    assert out.ambiguous.all()
    assert set(map(tuple, out.outputs.tolist())) == {(1, 1), (1, -1)}


def test_outputs_that_fill_their_layer_are_only_mapped(caplog):
    codes = random_patterns(26, 8)
    memory = hf.HeteroMemory(letters(16), codes, correct="both")
    assert "outputs stay as they are mapped" in caplog.text
    assert np.array_equal(memory.recall(letters(16)).outputs, codes)


@pytest.mark.parametrize("rule", [None, "hebb"])
def test_one_input_cannot_have_two_outputs(rule):
    pictures = letters(16)
    memory = hf.HeteroMemory(pictures, CODES, rule=rule)
    memory.add(pictures[3], CODES[3])
    with pytest.raises(hf.InputError, match="pairs 3 and 27 have the same input"):
        memory.add(pictures[3], CODES[4])
    assert memory.count == 27


@pytest.mark.parametrize("correct", ["input", None])
def test_the_default_refuses_a_map_that_it_would_get_wrong(correct):
    with pytest.raises(hf.CapacityError, match=r"hf\.store"):
        hf.HeteroMemory([[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]], correct=correct)


def test_the_first_format_still_opens():
    memory = hf.load(Path(__file__).parents[1] / "saved" / "hetero.npz")
    assert memory.settings == {"rule": "default", "correct": "both", "align": True, "reject": True}
    out = memory.recall([0, 1, 1, 1, 0, 0, 0, 0])
    assert (out.label, out.outputs.tolist()) == ("a", [[1, 1], [-1, -1]])
