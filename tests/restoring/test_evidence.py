"""Telling a noisy copy from a look-alike and a stranger, before any search."""

import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize
from sklearn import datasets

import hopfield as hf
from hopfield.restoring import evidence
from hopfield.restoring.coincidence import cell_hashes, coincidences
from hopfield.restoring.verdict import Strangers, p_value
from hopfield.search.space import Space


def naive_sums(x, y, s, steps):
    """The row of sums, for a probe with NaN where unknown."""
    known = ~np.isnan(s)
    a, b, c = s[known], x[known], y[known]
    sums = [len(a), a.sum(), b.sum(), c.sum(), a @ a, b @ b, c @ c, a @ b, a @ c, b @ c]
    sums += [(a - b) @ (a - b), (a - c) @ (a - c), a @ a, b @ b]
    for step in steps:
        ds, dx = s[step:] - s[:-step], x[step:] - x[:-step]
        ds, dx = ds[~np.isnan(ds)], dx[~np.isnan(ds)]
        sums += [len(ds), ds @ ds, dx @ dx, ds @ dx]
    return sums


def naive_score(x, y, s):
    known = ~np.isnan(s)
    x, y, s = (each[known] - each[known].mean() for each in (x, y, s))
    both, alone, other = (
        optimize.nnls(np.transpose(basis), s)[1] ** 2 for basis in ([x, y], [x], [y])
    )
    return np.sqrt((other - both) / (alone - both + 2 * both / len(s)))


@given(st.integers(0, 2**32), st.sampled_from([(16, 16), (17, 70), (20, 64), (16, 23, 3)]))
def test_bits_and_values_give_the_naive_sums_and_score(seed, shape):
    rng, size = np.random.default_rng(seed), int(np.prod(shape))
    x, y = rows = rng.choice([-1.0, 1.0], (2, size))
    s = np.where(rng.random(size) < 0.7, x, y) * rng.choice(
        [1, -1, np.nan], size, p=[0.8, 0.1, 0.1]
    )
    steps, sums, first, second = evidence.strides_of(shape), np.zeros(evidence.SUMS), *np.c_[:2]
    none = Strangers.of(np.empty(0))
    family = evidence.Family(2, size, size, steps, True, False, False, none)
    bits, signs = hf.Hopfield(rows).stored.rows, np.nan_to_num(s[None]).astype(np.int8)
    work, out = np.empty((2, bits.words.shape[1]), np.uint64), np.empty((4, 1))
    evidence._weigh_signs(bits.words, signs, first, second, family, work, sums, out)
    assert_array_equal(sums, naive_sums(x, y, s, steps))
    measure = Space(rows, "euclidean").measure
    found = evidence.weighed(measure, s[None], first, second, family._replace(is_binary=False))
    assert_allclose([out[2, 0], found["score"][0]], naive_score(x, y, s), rtol=1e-6)


@pytest.mark.parametrize("count", [3, 30, 200])
def test_a_strangers_p_value_is_near_uniform_or_more(count):
    scores = np.random.default_rng(0).exponential(size=(2000, count + 1))
    found = np.array([p_value.py_func(row[0], Strangers.of(row[1:])) for row in scores])
    for level in 0.01, 0.05, 0.2, 0.5:
        assert np.mean(found <= level) < level + 3 * np.sqrt(level / 2000)
    assert np.mean(found <= 0.2) > 0.1


def test_a_score_that_strangers_reach_is_no_rarer_than_its_rank():
    strangers = Strangers.of(np.array([0.1] * 96 + [9.0] * 3))
    assert p_value.py_func(8.0, strangers) == 4 / 100
    assert p_value.py_func(10.0, strangers) < 1e-9


@pytest.mark.parametrize("noise", [0.02, 0.15, 0.3])
def test_flipped_digits_come_back_as_without_screening(mnist, noise):
    digits = mnist[0][:1000] > 127
    memory, probes = hf.store(digits, model="dense"), hf.corrupt(digits, noise, 0.1, rng=0)
    plain, out = (
        memory.recall(probes, align=False, reject=False, rng=0),
        memory.recall(probes, rng=0),
    )
    assert np.mean(out.index == np.arange(1000)) >= np.mean(plain.index == np.arange(1000)) - 0.01


@pytest.mark.parametrize("count", [5, 100, 5000])
@pytest.mark.parametrize("topics", [0, 20])
def test_new_embeddings_are_rejected_and_noisy_ones_are_not(count, topics):
    rng, accepted = np.random.default_rng(0), []
    for _ in range(max(1, 100 // count)):
        vectors = rng.normal(size=(count + 200, 384)) + 0.5 * rng.normal(size=384)
        if topics:
            vectors += 0.7 * rng.normal(size=(topics, 384))[rng.integers(topics, size=len(vectors))]
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        memory, sources = hf.store(vectors[:count]), np.arange(100) % count
        accepted.append(memory.recall(vectors[count:]).match == "stored")
        noisy = vectors[sources] + rng.normal(0, 0.7 / 384**0.5, (100, 384))
        for probes in (noisy, noisy / np.linalg.norm(noisy, axis=1, keepdims=True)):
            out = memory.recall(probes)
            assert_array_equal(out.index, sources)
            assert not any(out.alignment)
    assert np.mean(accepted) <= (0.15 if topics and count == 5 else 0.05)


def test_probes_in_other_units_are_never_wrongly_stored():
    rng = np.random.default_rng(0)
    rows = rng.integers(256, size=(50, 300)).astype(float)
    out = hf.store(rows).recall(rows / 255 + rng.normal(0, 0.05, rows.shape))
    assert set(out.match) == {"unfamiliar"}


@pytest.mark.parametrize("factor", [1000, 1 / 1000])
@pytest.mark.parametrize("named", [False, True])
@pytest.mark.parametrize("width", [1, 2, 4, 13])
def test_a_table_in_other_units_is_unfamiliar(factor, named, width):
    wine = datasets.load_wine(as_frame=True).data.iloc[:, :width].drop_duplicates()
    wine = wine if named else wine.to_numpy()
    assert set(hf.store(wine).recall(wine * factor).match) == {"unfamiliar"}


@pytest.mark.parametrize("width", [1, 2, 3, 4])
def test_a_narrow_table_knows_its_own_rows_from_new_ones(width):
    rows = pd.DataFrame(
        np.random.default_rng(0).normal(5, size=(700, width)), columns=[*"abcd"][:width]
    )
    memory = hf.store(rows[:200])
    own, new = memory.recall(rows[:200]), memory.recall(rows[200:])
    assert_array_equal(own.index, range(200))
    assert set(own.match) == {"stored"}
    assert np.mean(new.match == "stored") <= 0.1
    assert np.mean(new.match == "similar") >= 0.85


@pytest.mark.parametrize("binary", [False, True])
@pytest.mark.parametrize("places", [[0], [0, 1], [0, 0], [0, 1, 0, 2, 2]])
def test_few_patterns_and_duplicates(binary, places):
    rows = np.random.default_rng(0).normal(size=(103, 200))
    rows = rows > 0 if binary else rows
    memory = hf.store(rows[places])
    noise = np.random.default_rng(1).normal(0, 0.3, (100, 200))
    out = memory.recall(rows[0] ^ (noise > 0.4) if binary else rows[0] + noise, rng=0)
    assert_array_equal(np.take(places, out.index), 0)
    assert np.mean(out.match == "stored") >= 0.95
    assert np.mean(memory.recall(rows[3:], rng=0).match == "unfamiliar") >= 0.95


@pytest.mark.parametrize("count", [3, 26])
def test_noisy_letters_are_stored(count):
    letters, sources = hf.letters()[0][:count], np.arange(260) % count
    out = hf.store(letters).recall(hf.corrupt(letters[sources], 0.2, rng=0), rng=0)
    assert np.mean((out.match == "stored") & (out.index == sources)) >= 0.95


def test_other_small_digits_are_similar_and_seldom_stored():
    digits = datasets.load_digits()
    memory = hf.store(digits.data[:1000])
    out = memory.recall(others := digits.data[1000:])
    assert np.mean(out.match == "stored") <= 0.05
    assert np.mean((out.index >= 0) & (digits.target[out.index] == digits.target[1000:])) > 0.9
    assert_array_equal(out.match == "stored", out.p_value <= 0.05)
    for level in 0.05, 0.5:
        assert_array_equal(memory.recall(others, reject=level).index >= 0, out.p_value <= level)


@pytest.mark.parametrize("binary", [False, True])
def test_a_verdict_does_not_depend_on_the_batch_the_threads_or_the_history(mnist, binary, tmp_path):
    digits = mnist[0][:130] > 127 if binary else mnist[0][:130]
    probes = np.vstack([hf.corrupt(digits[:8], 0.1, rng=0), digits[122:]])
    memory = hf.store(digits[:100], model="dense" if binary else "modern")
    memory.save(tmp_path / "memory.npz")
    grown = hf.store(digits[:70], model="dense" if binary else "modern")
    grown.recall(probes)
    grown.add(digits[70:100])
    expected = memory.recall(probes, rng=0, threads=1)
    for other in memory, grown, hf.load(tmp_path / "memory.npz"):
        out = other.recall(probes, rng=0, threads=3)
        assert out.verdict() == expected.verdict()
        assert_allclose(out.p_value, expected.p_value)
    assert_allclose([memory.recall(probe, rng=0).p_value for probe in probes], expected.p_value)


def test_an_unfamiliar_result_names_the_pattern_but_does_not_give_it():
    rows = np.random.default_rng(0).random((4, 200))
    memory = hf.store(rows[:3], list("abc"))
    out, plain = memory.recall(rows[3]), memory.recall(rows[3], reject=False)
    assert (out.match, out.index, out.label, out.nearest) == ("unfamiliar", -1, None, plain.index)
    assert_array_equal(out.states, rows[out.nearest])
    assert out.distance == pytest.approx(np.sqrt(np.mean((rows[3] - rows[out.nearest]) ** 2)))
    assert out.verdict() == f"unfamiliar: the nearest is {plain.label}, but {out.reason}"
    assert plain.p_value is None


def test_the_verdict_says_when_the_probe_was_as_near_or_nearer_to_another():
    a, b = [1, 1, 1, 1, -1, -1, -1, -1], [1, 1, -1, -1, 1, 1, -1, -1]
    memory = hf.Hopfield([a, b], ["A", "B"], rule="hebb")
    assert memory.recall(np.negative(b), rng=0).verdict().startswith("the inverse of B")
    between = memory.recall([1, 1, 1, 1, 1, 1, -1, -1], rng=0)
    assert between.verdict().endswith("though the probe was equally near A and B")
    patterns = hf.random_patterns(4, 16, rng=0)
    probes = hf.random_patterns(500, 16, rng=1)
    out = hf.Hopfield(patterns, list("ABCD"), rule="hebb").recall(probes, rng=0)
    overlaps = probes.astype(int) @ patterns.T
    astray = (out.index >= 0) & (overlaps[range(500), out.index] < overlaps.max(axis=1))
    assert_array_equal(["nearer to" in each for each in out.verdict()], astray & ~out.ambiguous)
    assert (astray & ~out.ambiguous).any()


@pytest.mark.parametrize("factor", [1000, 1 / 1000])
def test_an_outlying_row_does_not_hide_other_units(factor):
    rows = datasets.load_breast_cancer().data[:200]
    assert set(hf.store(rows).recall(rows * factor).match) == {"unfamiliar"}


def test_a_noisy_copy_of_a_row_of_zeros_is_in_the_same_units():
    rows = np.arange(20.0)[:, None] * [1, 2]
    assert hf.store(rows).recall([0.01, -0.01]).index == 0


@pytest.mark.parametrize("level", ["0.05", -0.1, 2, np.nan])
def test_a_bad_level_is_told_the_range(level):
    with pytest.raises(hf.InputError, match="reject= must be a number from 0 to 1"):
        hf.store([[1.5, 2, 3]], reject=level)


def test_a_similar_cue_gives_its_output_and_plays_its_sequence():
    letters, codes = hf.letters(32)[0], hf.random_patterns(17, 64, rng=0)
    for kind in hf.BAM, hf.HeteroMemory:
        out = kind(letters[:17], codes).recall(letters[17], rng=0)
        assert (out.match, out.outputs.tolist()) == ("similar", codes[15].tolist())
    out = hf.SequenceMemory(letters[:17]).recall(letters[17], rng=0)
    assert (out.match, out.length) == ("similar", 1)
    assert_array_equal(out.frames[0], letters[16])


def test_a_long_strip_is_not_searched_as_a_picture():
    assert [evidence.strides_of((16, width)).down for width in (1600, 1601)] == [1600, 0]


def test_coincidences_count_the_twins_in_the_known_cells():
    random = np.random.default_rng(0)
    rows = np.unique(random.integers(-1, 3, (40, 6)), axis=0)
    masks = random.random((300, 6)) < 0.5
    pairs = [a == b for a, b in itertools.combinations(rows, 2)]
    twins = np.array([np.mean([pair[mask].all() for pair in pairs]) for mask in masks])
    found = coincidences(cell_hashes(np.vstack([rows, rows[:5]])), masks, 7)
    assert np.allclose(found, 1 - (1 - twins) ** 7)


def test_a_new_row_that_equals_a_stored_one_in_two_cells_is_no_copy():
    from sklearn.datasets import load_iris

    rows = np.random.default_rng(0).permutation(load_iris().data)
    memory, probes = hf.store(rows[:100]), rows[100:].copy()
    probes[:, 2:] = np.nan
    assert np.mean(memory.recall(probes).match == "stored") <= 0.05
    reals = np.random.default_rng(0).normal(size=(100, 4))
    probes = np.where([True, True, False, False], reals, np.nan)
    assert set(hf.store(reals).recall(probes).match) == {"stored"}


def test_a_few_known_bits_make_no_copy():
    random = np.random.default_rng(0)
    memory = hf.DenseMemory(random.choice([-1, 1], (30, 256)))
    probes = random.choice([-1, 1], (200, 256)) * (np.arange(256) < 5)
    assert "stored" not in memory.recall(probes, rng=0).match


@pytest.mark.parametrize("noise", [0.2, 0.3])
def test_flipped_cells_are_plain_noise_to_a_modern_memory_too(noise):
    letters = hf.letters()[0]
    out = hf.ModernHopfield(letters).recall(hf.corrupt(letters, noise, rng=0))
    assert out.index.tolist() == list(range(26))
