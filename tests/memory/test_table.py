"""Attention over tables with holes, against the formulas taken one cell at a time."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

from hopfield.models.modern import predicting
from hopfield.models.modern.predicting import SCALES, Filler, ScaledTable, Voter

cases = given(
    seed=st.integers(0, 999),
    holes=st.sampled_from([0, 0.2, 0.6]),
    scale=st.sampled_from(SCALES),
    beta=st.sampled_from([0.5, 8.0, 30_000.0]),
)


def random_rows(seed, holes, count=12):
    """Every column has two known cells."""
    random = np.random.default_rng(seed)
    rows = random.normal(size=(count, 4)) * [1e-3, 1, 5, 1e4] + [0, -7, 1e3, 0]
    rows[2:][random.random((count - 2, 4)) < holes] = np.nan
    return rows


def naive_distances(rows, probe, scale):
    deviations = np.nanstd(rows, axis=0)
    units = deviations if scale == "std" else np.nanmax(rows, axis=0) - np.nanmin(rows, axis=0)
    units = units * np.sqrt(np.mean((deviations / units) ** 2))
    distances = []
    for row in rows:
        shared = [gap**2 for gap in (row - probe) / units if not np.isnan(gap)]
        distances.append(np.sqrt((sum(shared) + 2 / 3) / (len(shared) + 1 / 3)))
    return np.array(distances)


def naive_blend(distances, column, beta):
    donors = ~np.isnan(column)
    return softmax(-beta * distances[donors]) @ column[donors]


@cases
def test_filling_is_the_formula(seed, holes, scale, beta):
    rows = random_rows(seed, holes)
    probes = np.vstack([rows, random_rows(seed + 1, 0.5), np.full(4, np.nan)])
    expected = probes.copy()
    for row, column in np.argwhere(np.isnan(probes)):
        distances = naive_distances(rows, probes[row], scale)
        expected[row, column] = naive_blend(distances, rows[:, column], beta)
    assert Filler(rows, scale, beta, 1).fill(probes, 1) == pytest.approx(expected, rel=1e-6)


@cases
def test_voting_is_the_formula(seed, holes, scale, beta):
    rows, probes, classes = (
        random_rows(seed, holes),
        random_rows(seed + 1, holes),
        np.arange(12) % 3,
    )
    weights = [softmax(-beta * naive_distances(rows, probe, scale)) for probe in probes]
    found = Voter(rows, classes, scale, beta, 1).probabilities(probes, 1)
    assert found == pytest.approx(weights @ np.eye(3)[classes], abs=1e-6)


@cases
def test_a_held_out_row_has_no_say_in_its_own_class(seed, holes, scale, beta):
    rows, classes = random_rows(seed, holes), np.arange(12) // 4
    score, truth = 0, np.eye(3)[classes]
    for index, row in enumerate(rows):
        others = np.arange(12) != index
        weights = softmax(-beta * naive_distances(rows, row, scale)[others])
        score += np.square(weights @ truth[others] - truth[index]).sum() / 12
    voter = Voter(rows, classes, scale, beta, 1)
    assert voter._errors(voter.table, [beta], 1) == pytest.approx([score], abs=1e-6)


def test_a_hidden_cell_is_restored_from_the_other_rows():
    rows = np.array([[0.0], [1], [5]])
    misses = rows[:, 0] - [3, 2.5, 0.5]
    found = predicting._errors(ScaledTable(rows, "std"), [1.0, 1000.0], 1)
    assert found == pytest.approx([np.square(misses).mean() / rows.var()] * 2)


def test_beta_is_high_where_rows_predict_each_other_and_low_where_they_do_not():
    random = np.random.default_rng(0)
    curve = np.sin(random.uniform(0, 6, (300, 1)) + np.arange(5))
    noise = random.normal(size=(300, 5))
    assert Filler(noise, "auto", None, 1).beta <= 2
    assert Filler(curve, "auto", None, 1).beta >= 32


def test_a_large_table_takes_little_memory_and_any_number_of_threads():
    rows = random_rows(0, 0.2, count=5000)
    filler = Filler(rows, "std", 8.0, 1)
    tracemalloc.start()
    filled = filler.fill(rows, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 50e6
    assert np.array_equal(filler.fill(rows, 3), filled)
