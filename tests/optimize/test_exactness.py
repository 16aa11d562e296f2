"""Results are local minima of the caller's own numbers, judged in exact fractions."""

from fractions import Fraction

import dimod
import numpy as np
import pytest
from scipy import sparse

import hopfield as hf
from hopfield.integrations.dimod import HopfieldSampler

SPREADS = {
    "floats": lambda rng, small: small * 10.0 ** rng.integers(-150, 150, small.shape),
    "two scales": lambda rng, small: small * rng.choice([1, 1e30], small.shape, p=[0.9, 0.1]),
    "last digits": lambda rng, small: small + 2**61 * rng.integers(-1, 2, small.shape),
    "nearly equal": lambda rng, small: small + 10**14 * rng.integers(-1, 2, small.shape),
    "unsigned": lambda rng, small: abs(small).astype(np.uint64) + np.uint64(2**63),
    "tenths": lambda rng, small: small / 10,
    "long": lambda rng, small: np.sign(small[::-1]) + small.astype(np.longdouble) / 2**60,
}
exactly = np.vectorize(lambda x: Fraction(*x.as_integer_ratio()), otypes=[object])


def spread(kind, size, density):
    rng = np.random.default_rng(size)
    matrix = SPREADS[kind](rng, rng.integers(-3, 4, (size, size)))
    return matrix * (rng.random(matrix.shape) < density)


def qubo_rises(Q, x):
    return (1 - 2 * x) * ((Q + Q.T) @ x + (1 - 2 * x) * Q.diagonal())


def ising_rises(J, h, s):
    return s * ((J + J.T) @ s + h)


@pytest.mark.parametrize("large", [10**14, 10**18, 1e14, 1e300])
@pytest.mark.parametrize("count", [10, 100])
def test_one_large_number_hides_no_small_ones(large, count):
    diagonal = [-1] * count + [large]
    assert hf.solve_qubo(np.diag(diagonal), rng=0).value == -count
    spins = hf.solve_ising(J=np.zeros((count + 1,) * 2), h=diagonal, rng=0).state
    assert spins.tolist() == [-1] * count + [1]


@pytest.mark.parametrize("kind", SPREADS)
@pytest.mark.parametrize(("size", "density"), [(12, 0.8), (70, 0.05)])
def test_each_solver_ends_at_a_true_local_minimum(kind, size, density):
    matrix, quick = spread(kind, size, density), {"sweeps": 5, "reads": 4, "rng": 0, "keep": 2}
    upper, Q = np.triu(matrix, 1), exactly(matrix.astype(object))
    J, h = np.triu(Q, 1), Q.diagonal()
    rounded = float if matrix.dtype.kind == "f" else int

    found = hf.solve_qubo(matrix, **quick)
    assert qubo_rises(Q, found.state).min() >= 0
    assert found.values == [rounded(x @ Q @ x) for x in found.states]
    found = hf.solve_ising(J=upper, h=matrix.diagonal(), **quick)
    assert ising_rises(J, h, found.state).min() >= 0
    assert found.values == [rounded(-s @ J @ s - h @ s) for s in found.states]
    found = hf.solve_maxcut(upper, **quick)
    assert ising_rises(-J, 0, found.state).min() >= 0
    assert found.values == [rounded(J[s[:, None] != s].sum()) for s in found.states]


@pytest.mark.parametrize("kind", ["floats", "two scales", "nearly equal", "tenths"])
@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_every_sample_is_a_true_local_minimum(kind, vartype):
    matrix = np.triu(spread(kind, 20, 0.4)).astype(float)
    bqm, Q = dimod.BQM(matrix.diagonal(), np.triu(matrix, 1), 0, vartype), exactly(matrix)
    samples = HopfieldSampler().sample(bqm, num_reads=4, num_sweeps=5, seed=0)
    for sample in samples.samples():
        v = np.array([int(sample[unit]) for unit in range(20)])
        spin = vartype == "SPIN"
        rises = ising_rises(-np.triu(Q, 1), -Q.diagonal(), v) if spin else qubo_rises(Q, v)
        assert rises.min() >= 0


@pytest.mark.parametrize("dtype", [">f8", ">f4", ">i4", ">u2"])
def test_the_order_of_bytes_changes_nothing(dtype):
    ring = np.roll(np.eye(30), 1, axis=0) + np.roll(np.eye(30), -1, axis=0)
    swapped, quick = ring.astype(dtype), {"sweeps": 10, "reads": 2, "rng": 0}
    rows = sparse.csr_array(ring)
    rows.data = rows.data.astype(dtype)
    for solve in (hf.solve_maxcut, hf.solve_qubo):
        assert len({solve(matrix, **quick).value for matrix in (ring, swapped, rows)}) == 1
    tours = (hf.solve_tsp(distances=matrix, **quick).value for matrix in (ring, swapped))
    assert len(set(tours)) == 1
    patterns, probe = (ring[:2] * 1).astype(dtype), ring[0].astype(dtype)
    for model in (hf.Hopfield, hf.ModernHopfield):
        assert model(patterns).recall(probe).index == 0
    assert hf.Hopfield.from_weights(swapped).energy(np.ones(30, dtype)) == -30
