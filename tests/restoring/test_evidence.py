"""Telling a noisy copy from a stranger, before any search."""

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import hopfield as hf
from hopfield.core.rows import pack
from hopfield.restoring import evidence


@numba.njit
def weigh_bits(*arguments):
    return evidence.weigh_bits(*arguments)


def naive_sums(x, y, s, steps):
    """The row of sums, for a probe with NaN where unknown."""
    known = ~np.isnan(s)
    a, b, c = s[known], x[known], y[known]
    sums = [len(a), a.sum(), b.sum(), c.sum(), a @ a, b @ b, c @ c, a @ b, a @ c, b @ c]
    for step in steps:
        ds, dx = s[step:] - s[:-step], x[step:] - x[:-step]
        ds, dx = ds[~np.isnan(ds)], dx[~np.isnan(ds)]
        sums += [len(ds), ds @ ds, dx @ dx, ds @ dx]
    return sums


@given(st.integers(0, 2**32), st.sampled_from([(16, 16), (17, 70), (20, 64), (16, 23, 3)]))
def test_bits_and_values_give_the_naive_sums(seed, shape):
    rng, steps = np.random.default_rng(seed), evidence.strides_of(shape)
    x, y, s = rows = rng.choice([-1.0, 1.0], (3, np.prod(shape)))
    s[rng.random(s.shape) < 0.2] = np.nan
    sums, first, second = np.empty(evidence.SUMS), np.array([0]), np.array([1])
    family = evidence.Family(2, 0.0, False)
    evidence._weigh_real(
        rows, first, second, s[None], steps, 1.0, family, sums, np.empty(1, np.int8)
    )
    assert_allclose(sums, naive_sums(x - x[0], y - x[0], s - x[0], steps))
    on, known = pack(np.array([s > 0, ~np.isnan(s)]))
    weigh_bits(pack(rows[:2] > 0), 0, 1, on, known, steps, sums)
    assert_array_equal(sums, naive_sums(x, y, s, steps))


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


def test_small_patterns_are_not_rejected():
    rng = np.random.default_rng(0)
    assert set(hf.store(rng.random((9, 63))).recall(rng.random((20, 63))).match) == {"stored"}


def test_an_unfamiliar_result_names_the_pattern_but_does_not_give_it():
    rows = np.random.default_rng(0).random((4, 200))
    memory = hf.store(rows[:3], list("abc"))
    out, plain = memory.recall(rows[3]), memory.recall(rows[3], reject=False)
    assert (out.match, out.index, out.label, out.nearest) == ("unfamiliar", -1, None, plain.index)
    assert_array_equal(out.states, rows[out.nearest])
    assert out.distance == pytest.approx(np.sqrt(np.mean((rows[3] - rows[out.nearest]) ** 2)))
    assert out.verdict() == f"unfamiliar: {out.distance:.3g} from {plain.label}, but {out.reason}"
