"""The modern network against the paper's formulas, and against nearest-neighbour search."""

import json
import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax

import hopfield as hf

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
    "beta",
]
SIMILARITIES, SEPARATIONS = ["euclidean", "dot", "cosine"], ["softmax", "sparsemax"]
seeds = st.integers(0, 2**32)


def naive_scores(patterns, state, similarity):
    known = ~np.isnan(state)
    patterns, state = patterns[:, known], state[known]
    if similarity == "euclidean":
        return -((patterns - state) ** 2).sum(axis=1) / 2
    if similarity == "dot":
        return patterns @ state
    return patterns @ state / np.linalg.norm(patterns, axis=1) / np.linalg.norm(state)


def sparsemax(scores):
    ranked = np.sort(scores)[::-1]
    thresholds = (ranked.cumsum() - 1) / np.arange(1, len(scores) + 1)
    return np.maximum(scores - thresholds[ranked > thresholds][-1], 0)


def naive_update(patterns, state, beta, similarity, separation):
    scores = beta * naive_scores(patterns, state, similarity)
    weights = softmax(scores) if separation == "softmax" else sparsemax(scores)
    if similarity != "cosine":
        return weights @ patterns, weights
    lengths = np.linalg.norm(patterns, axis=1)
    return (weights @ lengths) * (weights / lengths) @ patterns, weights


def with_near_duplicates(random, count=60, size=12):
    patterns = random.normal(size=(count, size))
    patterns[1:5] = patterns[0] + random.normal(size=(4, size)) * [[1e-2], [1e-4], [1e-5], [0]]
    return patterns


@pytest.mark.parametrize("separation", SEPARATIONS)
@pytest.mark.parametrize("similarity", SIMILARITIES)
@given(seed=seeds, beta=st.sampled_from([0.01, 1, 30, 1e4]), hide=st.sampled_from([0, 0.3]))
def test_one_update_is_the_formula(similarity, separation, seed, beta, hide):
    random = np.random.default_rng(seed)
    patterns = random.normal(size=(random.choice([1, 7, 90]), 10)) * 3 + 1
    probes = hf.corrupt(random.normal(size=(random.choice([1, 5]), 10)), hide=hide, rng=random)
    memory = hf.ModernHopfield(patterns, beta=beta, similarity=similarity, separation=separation)
    out = memory.recall(probes, max_sweeps=1)
    for probe, state, weights in zip(probes, out.states, out.weights, strict=True):
        expected = naive_update(patterns, probe, beta, similarity, separation)
        assert state == pytest.approx(expected[0], abs=1e-8)
        assert weights == pytest.approx(expected[1], abs=1e-8)


@pytest.mark.parametrize("separation", SEPARATIONS)
@pytest.mark.parametrize("similarity", SIMILARITIES)
@given(seed=seeds, beta=st.sampled_from([None, 0.05, 1, 20]))
def test_energy_never_rises_and_the_end_is_a_fixed_point(similarity, separation, seed, beta):
    random = np.random.default_rng(seed)
    patterns, probes = random.normal(size=(50, 6)), random.normal(size=(4, 6))
    memory = hf.ModernHopfield(patterns, beta=beta, similarity=similarity, separation=separation)
    batch = memory.recall(probes, record=True, max_sweeps=60)
    assert batch.energy == pytest.approx(memory.energy(batch.states, beta=batch.beta), abs=1e-9)
    for out in batch:
        assert len(out.trajectory) == len(out.energies) == out.sweeps + 1
        assert np.all(np.diff(out.energies) <= 1e-12)
        if out.status == "fixed_point":
            after = naive_update(patterns, out.states, out.beta, similarity, separation)[0]
            assert after == pytest.approx(out.states, abs=1e-5)


def test_the_papers_energy():
    memory = hf.ModernHopfield(np.eye(3), beta=1, similarity="dot")
    assert memory.energy([1, 0, 0]) == pytest.approx(0.54717, abs=1e-5)


def test_the_euclidean_energy():
    patterns, state = np.random.default_rng(0).normal(size=(40, 3)) * 9, np.ones(3)
    expected = (np.log(40) - logsumexp(0.1 * naive_scores(patterns, state, "euclidean"))) / 0.1
    assert hf.ModernHopfield(patterns, beta=0.1).energy(state) == pytest.approx(expected)


def test_the_brightest_pattern_wins_only_under_dot():
    patterns = [[0.4, 0.1, 0.1, 0.1], [0.9, 0.9, 0.9, 0.9]]
    assert hf.ModernHopfield(patterns).recall(patterns[0]).states.tolist() == patterns[0]
    assert hf.ModernHopfield(patterns, similarity="dot").recall(patterns[0]).index == 1


@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [
        *[(scale, 0, np.float64) for scale in (1, 255, 0.001, 1e-200, 1e200)],
        *[(1, 1e9, np.float64), (1, 30, np.float32), (1e30, 0, np.float32), (1, 0, np.float16)],
        (1000, 0, ">i4"),
    ],
)
def test_defaults_find_the_nearest_pattern_at_any_scale_and_offset(scale, offset, dtype):
    random = np.random.default_rng(0)
    plain = with_near_duplicates(random)
    patterns = (plain * scale + offset).astype(dtype)
    memory = hf.ModernHopfield(patterns)
    assert np.array_equal(memory.recall(patterns).states, patterns)
    assert memory.stable.all()
    probes = (plain + random.normal(size=plain.shape)) * scale + offset
    centred = [(values.astype(float) - offset) / scale for values in (probes, patterns)]
    out = memory.recall(probes)
    assert np.array_equal(out.index, cdist(*centred).argmin(axis=1))
    assert np.array_equal(out.states, patterns[out.index])


@pytest.mark.parametrize("separation", SEPARATIONS)
@pytest.mark.parametrize("similarity", ["euclidean", "cosine"])
@given(seed=seeds, hide=st.sampled_from([0, 0.5]), clamp=st.booleans())
def test_the_shortcut_gives_the_updates_own_result(similarity, separation, seed, hide, clamp):
    random = np.random.default_rng(seed)
    patterns = with_near_duplicates(random)
    probes = np.concatenate([hf.corrupt(patterns[:8], f, hide, random) for f in (0, 0.3)])
    memory = hf.ModernHopfield(patterns, similarity=similarity, separation=separation)
    options = {"clamp": clamp, "max_sweeps": random.choice([1, 2, 50])}
    options["beta"] = random.choice([None, None, 300])
    quick, full = memory.recall(probes, **options), memory.recall(probes, record=True, **options)
    for name in FIELDS:
        assert getattr(quick, name).tolist() == getattr(full, name).tolist(), name
    assert quick.energy == pytest.approx(full.energy, rel=1e-9)
    assert quick.weights == pytest.approx(full.weights)


@pytest.mark.parametrize(("noise", "hide"), [(0.2, 0), (0.7, 0), (0, 0.5), (0, 0.99)])
def test_digits_come_back_as_often_as_by_nearest_neighbour(mnist, noise, hide):
    digits = mnist[0][:1000]
    probes = hf.corrupt(digits[:100], noise, hide, rng=0)
    out = hf.ModernHopfield(digits).recall(probes, align=False)
    rows = digits.reshape(1000, -1).astype(float)
    found = [naive_scores(rows, probe.ravel(), "euclidean").argmax() for probe in probes]
    assert out.states.dtype == np.uint8
    assert np.array_equal(out.states, digits[found])


def test_a_blend_is_a_mixture_with_its_weights():
    patterns = np.array([[0.0, 0, 0], [1, 0, 0], [9, 9, 9], [9, 9, 9]])
    memory = hf.ModernHopfield(patterns, labels="abcd")
    for out in memory.recall([0.5, 0, 0]), memory.recall([0.1, 0, 0], beta=1):
        assert (out.match, out.index, out.label) == ("mixture", -1, None)
        assert out.weights == pytest.approx([0.5, 0.5, 0, 0], abs=1e-6)
    assert memory.recall([0.5, 0, 0]).ambiguous
    copies = memory.recall([8, 8, 8])
    assert (copies.label, copies.ambiguous) == ("c", False)
    assert copies.weights.tolist() == [0, 0, 0.5, 0.5]


def test_a_fixed_point_very_near_a_pattern_is_that_pattern():
    out = hf.ModernHopfield(np.eye(3, dtype=int), beta=8, similarity="dot").recall([1, 0, 0])
    assert (out.match, out.index) == ("stored", 0)
    assert 0.99 < out.states[0] < 1


def test_a_wide_float32_blend_settles_where_the_formula_does():
    patterns = np.random.default_rng(0).normal(size=(300, 16)).astype(np.float32) + 100
    out = hf.ModernHopfield(patterns, beta=0.3).recall(patterns[:5])
    state = patterns[0].astype(float)
    for _ in range(100):
        state = naive_update(patterns.astype(float), state, 0.3, "euclidean", "softmax")[0]
    assert set(out.status) == {"fixed_point"}
    assert set(out.match) == {"mixture"}
    assert out.states[0] == pytest.approx(state, abs=1e-4)


def test_clamping_holds_the_known_cells():
    memory = hf.ModernHopfield([[1.0, 2, 3], [7, 8, 9]])
    out = memory.recall([1.5, np.nan, np.nan], clamp=True)
    assert (out.states.tolist(), out.match, out.nearest) == ([1.5, 2, 3], "spurious", 0)
    assert memory.recall(np.ma.masked_equal([7, 0, 0], 0), clamp=True).index == 1
    assert memory.recall([7, 0, 0], zero="unknown").index == 1


def test_with_no_sweeps_the_probe_comes_back():
    memory = hf.ModernHopfield(np.array([[1, 2, 3], [7, 8, 9]], np.uint8))
    out = memory.recall([[1, 2, 3], [1, np.nan, 3]], max_sweeps=0)
    assert out.status.tolist() == ["fixed_point", "limit"]
    assert out.match.tolist() == ["stored", "spurious"]
    assert out.states.tolist() == [[1, 2, 3], [1, None, 3]]


def test_one_probes_scalars_are_plain_values():
    out = hf.ModernHopfield([0.5, 0.25]).recall([9, 9])
    assert json.loads(json.dumps(out.scalars(), allow_nan=False))["beta"] == out.beta
    assert out.states.tolist() == [0.5, 0.25]


@pytest.mark.parametrize("beta", [None, 0.2])
def test_the_result_does_not_depend_on_threads(beta):
    random = np.random.default_rng(0)
    patterns, probes = random.normal(size=(2, 700, 200)).astype(np.float32)
    memory = hf.ModernHopfield(patterns, beta=beta)
    one, three = (memory.recall(probes, threads=threads, max_sweeps=3) for threads in (1, 3))
    for name in [*FIELDS, "energy"]:
        assert np.array_equal(getattr(one, name), getattr(three, name)), name


def test_no_matrix_of_probes_by_patterns_is_held():
    patterns = np.random.default_rng(0).normal(size=(50_000, 8)).astype(np.float32)
    memory = hf.ModernHopfield(patterns)
    memory.recall(patterns[:9])
    tracemalloc.start()
    out = memory.recall(patterns[:2000], threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 50_000
    assert out[7].weights.argmax() == 7


def test_add_and_forget_lose_nothing():
    given = np.array([[1, 2, 3], [7, 8, 9]], np.uint8)
    memory = hf.ModernHopfield(given, labels="ab")
    before, given[:] = memory.recall([1, 2, 3]), 0
    memory.add([4, 5, 6], "c")
    assert memory.patterns.dtype == np.uint8
    memory.add([0.5, -300, 1], "d")
    memory.forget(label="a")
    assert memory.patterns.tolist() == [[7, 8, 9], [4, 5, 6], [0.5, -300, 1]]
    assert memory.recall([0, -200, 0]).label == "d"
    assert memory.overlaps([4, 5, 6])[1] == pytest.approx(1)
    assert before.weights.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: hf.ModernHopfield([1, np.nan]), r"patterns\[0, 1\] is NaN"),
        (lambda: hf.ModernHopfield(np.ones((4, 4))), "shape="),
        (lambda: hf.ModernHopfield([1, 2], beta=0), "beta="),
        (lambda: hf.ModernHopfield([1, 2], similarity="l1"), "similarity="),
        (lambda: hf.ModernHopfield([0, 0], similarity="cosine"), "no direction"),
        (lambda: hf.ModernHopfield([1, 2]).recall([1, np.inf]), r"probe\[1\] is inf"),
        (lambda: hf.ModernHopfield([1, 2]).recall([1, 1e300]), "too far"),
        (lambda: hf.ModernHopfield([1, 2]).recall([1, 2, 3]), "3 cells"),
        (lambda: hf.ModernHopfield([1, 2]).recall([1, 2], beta=[1, 2]), "beta="),
        (lambda: hf.ModernHopfield([1, 2]).recall([1, 2], record="updates"), "record="),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(hf.InputError, match=message):
        call()


def test_a_saved_memory_opens(tmp_path):
    memory = hf.load(Path(__file__).parents[1] / "saved" / "modern.npz")
    memory.save(tmp_path / "again.npz")
    for opened in memory, hf.load(tmp_path / "again.npz"):
        assert opened.settings == {
            "beta": 2.5,
            "similarity": "cosine",
            "separation": "sparsemax",
            "scale": "none",
            "align": False,
            "reject": False,
        }
        assert (opened.labels, opened.patterns.dtype) == (["dusk", "dawn"], np.uint8)
        assert opened.patterns.tolist() == [[[9, 20, 60]], [[250, 180, 90]]]


def test_pictures_on_another_scale_are_refused():
    photos = np.random.default_rng(0).integers(256, size=(3, 4, 5), dtype=np.uint8)
    for stored, other in [(photos, photos / 255), (photos, photos > 99), (photos / 255, photos)]:
        memory = hf.ModernHopfield(stored)
        for call in (memory.recall, memory.add):
            with pytest.raises(hf.InputError, match="scale it to their units"):
                call(other)


def test_a_binary_pattern_is_added_in_the_memorys_own_coding():
    memory = hf.ModernHopfield(np.array([[0, 255, 255]], np.uint8))
    memory.add([True, False, True])
    assert memory.patterns.tolist() == [[0, 255, 255], [255, 0, 255]]


def test_patterns_past_the_limit_are_refused_at_once():
    with pytest.raises(hf.LimitError, match="narrower dtype"):
        hf.ModernHopfield(np.broadcast_to(np.arange(1000.0), (10**6, 1000)))


@pytest.mark.parametrize("unknown", [0, 1])
def test_a_tie_never_leads_to_a_pattern_that_is_further_off(unknown):
    random = np.random.default_rng(1)
    patterns, probes = np.split(random.integers(3, size=(400, 5)).astype(float), [100])
    probes[:, :unknown] = np.nan
    result = hf.ModernHopfield(patterns).recall(probes, record=True)
    apart = np.nansum(np.square(probes[:, None] - patterns), axis=2)
    assert (apart[np.arange(300), result.nearest] == apart.min(axis=1)).all()
    assert [len(run) for run in result.trajectory] == (result.sweeps + 1).tolist()


def test_a_range_that_overflows_is_refused():
    with pytest.raises(hf.InputError, match="divide them"):
        hf.ModernHopfield([[1.7e308, 0, 0], [-1.7e308, 1, 1]]).recall([1e308, 0, 0])


def test_a_row_that_looks_binary_is_never_recoded():
    colours = [[255, 0, 0], [0, 255, 0], [0, 0, 0], [255, 255, 255]]
    memory = hf.ModernHopfield(colours)
    assert memory.recall([1, 1, 1]).index == memory.recall([[1, 1, 1], [9, 9, 9]]).index[0] == 2
    memory.add([1, 1, 1])
    assert memory.patterns[-1].tolist() == [1, 1, 1]


@pytest.mark.parametrize("scale", ["none", "columns"])
@pytest.mark.parametrize("huge", [9.96921e36, -1e300])
def test_an_exact_row_comes_back_however_large_another_cell_is(scale, huge):
    rows = np.array([[huge, 1], [20.5, 1], [21.5, 1], [22.5, 1]])
    out = hf.ModernHopfield(rows, scale=scale).recall(rows)
    assert out.index.tolist() == [0, 1, 2, 3] and (out.states == rows).all()


def test_a_square_of_vectors_is_no_picture():
    assert len(hf.store(np.random.default_rng(0).random((384, 384)))) == 384
    with pytest.raises(hf.InputError, match="shape="):
        hf.store(np.random.default_rng(0).normal(size=(64, 64)).cumsum(0).cumsum(1))


def test_each_probe_has_its_own_weights_after_the_batch_has_shown_all():
    rows = np.random.default_rng(0).random((6, 9))
    out = hf.ModernHopfield(rows, beta=0.3).recall(rows[:4])
    for each in out, pickle.loads(pickle.dumps(out)):
        assert (each.weights.shape, each[1].weights.shape) == ((4, 6), (6,))


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_whole_numbers_past_float64_come_back_unchanged(dtype):
    rows = np.random.default_rng(0).integers(2**60, 2**62, (5, 4)).astype(dtype)
    assert hf.store(rows).recall(rows).states.tolist() == rows.tolist()
