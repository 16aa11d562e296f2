"""The theory gives the published values, and solves the equations that it states."""

import numpy as np
import pytest

import hopfield as hf

theory = hf.theory


@pytest.mark.parametrize(
    ("function", "arguments", "published"),
    [
        (theory.capacity, [0], "0.1379"),
        (theory.overlap, [0.05, 0.10, 0.12, 0.13], "0.999992 0.997999 0.993223 0.987212"),
        (theory.retrieval_temperature, [0.01, 0.05, 0.10, 0.13], "0.801 0.542 0.315 0.149"),
        (theory.global_minimum_load, [0], "0.0519"),
        (theory.one_step_error, [0.105, 0.138, 0.185, 0.370, 0.609], "0.001 0.0036 0.01 0.05 0.1"),
        (theory.gardner_bound, [0, 0.5, 1, 2], "2 0.961 0.520 0.200"),
    ],
)
def test_published_values(function, arguments, published):
    for value, text in zip(function(arguments), published.split(), strict=True):
        assert f"{value:.{len(text.partition('.')[2])}f}" == text


def test_published_constants():
    assert round(theory.overlap(theory.capacity()), 4) == 0.9674
    assert round(theory.mixture_temperature(), 4) == 0.4598
    assert round(theory.bam_capacity(), 4) == 0.1998
    assert theory.spin_glass_temperature(0.04) == pytest.approx(1.2)


@pytest.mark.parametrize(("degree", "double_factorial"), [(2, 1), (3, 3), (4, 15), (5, 105)])
def test_dense_capacity(degree, double_factorial):
    expected = 100 ** (degree - 1) / (2 * double_factorial * np.log(100))
    assert theory.dense_capacity(100, degree) == pytest.approx(expected)


@pytest.mark.parametrize(("load", "temperature"), [(0.02, 0.6), (0.08, 0.3), (0.12, 0.1), (0, 0.9)])
def test_overlap_is_where_plain_iteration_ends(load, temperature):
    z = np.linspace(-10, 10, 4001)
    weights = np.exp(-(z**2) / 2) / np.exp(-(z**2) / 2).sum()
    m, r = 1.0, 1.0
    for _ in range(300):
        response = np.tanh((m + np.sqrt(load * r) * z) / temperature)
        m, q = weights @ response, weights @ response**2
        r = q / (1 - (1 - q) / temperature) ** 2
    assert theory.overlap(load, temperature) == pytest.approx(m, abs=1e-8)


def test_the_lines_are_nested_and_end_at_their_corners():
    heats = np.array([0.1, 0.5, 0.9])
    assert (theory.global_minimum_load(heats) < theory.capacity(heats)).all()
    assert theory.retrieval_temperature(theory.capacity(heats)) == pytest.approx(heats)
    assert theory.retrieval_temperature([0, 0.2]).tolist() == [1, 0]
    assert theory.overlap(0.14) == theory.overlap(0, 1) == theory.capacity(1.5) == 0
    assert theory.overlap(0) == 1


def test_basins_shrink_until_amari_and_maginus_capacity():
    edges = theory.basin_edge([0, 0.05, 0.1, 0.159, 0.161])
    assert (np.diff(edges[:-1]) > 0).all()
    assert np.isnan(edges[-1])


def test_an_array_keeps_its_shape_and_a_number_stays_a_number():
    assert theory.one_step_error(np.full((2, 3), 0.1)).shape == (2, 3)
    assert type(theory.one_step_error(0.1)) is float


@pytest.mark.parametrize("load", [-0.1, np.nan, "much", None])
def test_a_bad_load_is_refused(load):
    with pytest.raises(hf.InputError, match="load"):
        theory.overlap(load)
