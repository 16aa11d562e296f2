"""A problem as a network for the kernels, in integers as narrow as they can be.

    E = -1/2 s'Ws - b's        s in {-1, +1}, W symmetric with a zero diagonal

Weights that are small multiples of one step become those multiples, exactly, whatever the step.
Others are scaled until the largest possible field fills 30 bits, or 61 if that would leave some
units too coarse. So the integers, and with them the whole run, do not depend on the scale.
"""

import math
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import MAX_BYTES
from hopfield.kernels.compiled import method
from hopfield.kernels.lanes import LANES
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.matrices import Matrix, entries, is_sparse, largest, with_entries

_MOST_STEPS = 2**22
_TOLERANCE = 1e-14
_LEAST_STEPS = 1e-4
_LEAST_MEAN_WEIGHT = 2**12
_WIDTHS = {width: np.iinfo(width).max for width in (np.int8, np.int16, np.int32, np.int64)}
_FLIP_RATE = 0.05


class Network:
    """Its `weights`, `biases` and temperatures are floats, `factor` times the caller's. `rows` and
    `tops` are the same in integers, for a group of `width` replicas.
    """

    def __init__(self, objective: Objective, reads: int | None) -> None:
        self.objective = objective
        factor, bound = self._scale(*objective.over_spins())
        self.size = len(self.biases)
        self.factor = 4 * factor if objective.binary else factor
        dtype = next(width for width, most in _WIDTHS.items() if round(bound) < most)
        integers, self.tops = self.rounded(dtype)
        count = entries(integers).size
        self.flip_cost = count / self.size * (1 if is_sparse(integers) else integers.itemsize / 30)
        """The rough nanoseconds that it takes to add a row."""
        self.width, self.sweep_cost = _choose_width(integers, self.flip_cost, reads)
        self.rows = sparse_rows(integers) if self.width > 1 else rows_of(integers)

    def rounded(self, dtype: Any, times: float = 1) -> tuple[Matrix, Array]:
        """The weights as integers, and each unit's field with every unit up."""
        values = entries(self.weights) * times
        whole = with_entries(self.weights, np.rint(values, out=values).astype(dtype))
        return whole, whole.sum(axis=1, dtype=dtype) + np.rint(self.biases * times).astype(dtype)

    def _scale(self, weights: Matrix, biases: Floats) -> tuple[float, float]:
        """Keep both at the scale where rounding loses least. Give it, and the largest field."""
        # A power of two changes no digit, and keeps all that follows far from overflow.
        greatest = max(largest(weights), largest(biases))
        power = 2.0 ** min(-math.frexp(greatest)[1], 1000)
        values = np.multiply(entries(weights), power, order="C")
        self.weights, self.biases = with_entries(weights, values), biases * power
        strengths = with_entries(weights, abs(values)).sum(axis=1)
        bound = float((strengths + abs(self.biases)).max()) or 1.0
        exact = _exact_factor(values.ravel(), self.biases, greatest * power or 1.0, bound)
        # The least of the caller's numbers must not pass for rounding error.
        if exact and self.objective.finest() * power * exact < _LEAST_STEPS:
            exact, factor = None, 2.0**61 / bound
        else:
            factor = exact or 2.0 ** _bits_needed(self.weights, strengths, bound) / bound
        for scaled in (values, self.biases):
            scaled *= factor
            if exact:
                np.rint(scaled, out=scaled)
        self.spare_bits = 0 if exact else 61 - round(math.log2(bound * factor))
        """How many more bits of these floats the widest integers would hold."""
        return power * factor, bound * factor


class SparseRows(NamedTuple):
    """W in compressed rows. The indices are unsigned, which spares a check for negative ones."""

    starts: Array
    columns: Array
    weights: Array

    def add_row(self, unit: int, pulls: Array, sign: int) -> None:
        for entry in range(self.starts[unit], self.starts[unit + 1]):
            pulls[self.columns[entry]] += sign * self.weights[entry]


class DenseRows(NamedTuple):
    """W as a matrix."""

    weights: Array

    def add_row(self, unit: int, pulls: Array, sign: int) -> None:
        row = self.weights[unit]
        for other in range(len(row)):
            pulls[other] += row[other] if sign > 0 else -row[other]


Rows = SparseRows | DenseRows


@method
def add_row(rows: Rows, unit: int, pulls: Array, sign: int) -> None:
    """Add `sign` times the unit's row of W to `pulls`."""


def rows_of(matrix: Matrix) -> Rows:
    """`matrix` for a kernel, in its own form."""
    return sparse_rows(matrix) if is_sparse(matrix) else DenseRows(matrix)


def sparse_rows(matrix: Matrix) -> SparseRows:
    """`matrix` for a kernel, compressed."""
    rows = sparse.csr_array(matrix)
    return SparseRows(rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), rows.data)


def _exact_factor(weights: Floats, biases: Floats, reference: float, bound: float) -> float | None:
    """The least factor that makes every number whole, if they then stay small.

    `reference` is the greatest magnitude among them.
    """
    steps = 1
    for values in (weights[:1000], biases, weights):
        while True:
            remainders = values * (steps / reference)
            remainders -= np.rint(remainders)
            worst = float(np.abs(remainders, out=remainders).max(initial=0))
            if worst <= _TOLERANCE * steps * bound / reference:
                break
            finer = Fraction(worst).limit_denominator(_MOST_STEPS // steps).denominator
            if finer == 1:
                return None
            steps *= finer
    return steps / reference


def _bits_needed(weights: Matrix, strengths: Floats, bound: float) -> int:
    degrees = np.diff(weights.indptr) if is_sparse(weights) else len(strengths)
    finest = np.min(strengths / np.maximum(degrees, 1), where=strengths > 0, initial=bound)
    return 61 if finest * 2**30 < _LEAST_MEAN_WEIGHT * bound else 30


def _choose_width(weights: Matrix, per_flip: float, reads: int | None) -> tuple[int, float]:
    """Whether to run `LANES` replicas at once or one, and the rough nanoseconds for a sweep."""
    size, count, item = weights.shape[0], np.count_nonzero(entries(weights)), weights.dtype.itemsize
    degree, footprint = count / size, size * LANES * item
    one = size * (2.5 + _FLIP_RATE * per_flip)
    cache_misses = 1 if footprint < 2**19 else 2 if footprint < 2**23 else 4
    lanes = size * (3 + item + degree * (0.15 + 0.28 * item)) * cache_misses
    # Many short reads stand in for a long one only while chance still separates their energies.
    worth = min(LANES, reads or max(1, 400 / math.sqrt(size)))
    return (LANES, lanes) if lanes < worth * one and footprint <= MAX_BYTES else (1, one)
