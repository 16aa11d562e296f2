"""A problem in the caller's own numbers, which has the last word over the rounded network.

    E = -1/2 v'Wv - b'v        v in {-1, +1} or in {0, 1}

W is symmetric with a zero diagonal. It is kept as the matrices that add up to it, since even
Q + Q' may round.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.threads import cached
from hopfield.optimize.ising import exact
from hopfield.optimize.matrices import Matrix, entries, is_sparse, largest, with_entries


class Objective:
    """E, where W is `sign` times the sum of `matrices`, and b is `sign` times `linear`."""

    def __init__(
        self, matrices: Sequence[Matrix], linear: Array, sign: int, binary: bool = False
    ) -> None:
        self._matrices, self._linear, self._sign = matrices, linear, sign
        self.binary = binary
        arrays = [*map(entries, matrices), linear]
        self.integral = all(array.dtype.kind != "f" for array in arrays)
        """Whether the caller gave integers, and so gets integers back."""
        self.whole = sum(largest(array) * array.size for array in arrays) < 2**51 and all(
            array.dtype.kind != "f" or (array == np.rint(array)).all() for array in arrays
        )
        """Whether plain floats add these numbers up with no error."""

    def over_spins(self) -> tuple[Matrix, Floats]:
        """W and b as floats. If binary, those of 4 E over the spins s = 2 v - 1."""
        first, *others = (
            with_entries(matrix, np.multiply(entries(matrix), self._sign, dtype=float))
            for matrix in self._matrices
        )
        weights, biases = sum(others, first), np.multiply(self._linear, self._sign, dtype=float)
        return weights, 2 * biases + weights.sum(axis=1) if self.binary else biases

    def finest(self) -> float:
        """The least magnitude above 0."""
        arrays = (*map(entries, self._matrices), self._linear)
        sizes = (np.abs(array, dtype=float) for array in arrays)
        return min(float(size.min(where=size > 0, initial=np.inf)) for size in sizes)

    def units(self, spins: Signs) -> Array:
        """The state v that `spins` stand for."""
        return (spins > 0 if self.binary else spins).astype(int)

    def energy(self, spins: Signs, roughly: bool = False) -> Fraction:
        """E exactly or, `roughly`, as floats add it up."""
        units = self.units(spins).astype(float)
        if roughly or self.whole:
            pairs = sum(float(units @ (matrix @ units)) for matrix in self._matrices)
            return -self._sign * (Fraction(pairs) / 2 + Fraction(float(self._linear @ units)))
        parts = np.empty(exact.MOST_PARTS)
        count = exact.twice_energy(self._terms, units, parts)
        return sum(map(Fraction, parts[:count].tolist()), Fraction()) / 2

    def descended(self, spins: Signs) -> Signs:
        """The local minimum below `spins`: no flip lowers E from there, by however little."""
        units, parts = self.units(spins).astype(float), np.empty(exact.MOST_PARTS)
        while exact.descend(self._terms, units, 0.0 if self.binary else -1.0, parts):
            pass
        return np.where(units > 0, np.int8(1), np.int8(-1))

    def compile(self) -> None:
        """Compile the exact kernels, or load them, by running them on no units."""
        exact.descend(self._terms, np.empty(0), 0.0, np.empty(0))
        if not self.whole:
            exact.twice_energy(self._terms, np.empty(0), np.empty(0))

    @cached
    def _terms(self) -> exact.Terms:
        size = len(self._linear)
        pieces = [
            with_entries(matrix, piece)
            for matrix in self._matrices
            for piece in _as_floats(entries(matrix))
        ]
        starts: Array
        columns: Array
        if is_sparse(pieces[0]):
            rows = sparse.hstack(pieces, format="csr")
            starts, columns, weights = rows.indptr, rows.indices % size, rows.data
        else:
            starts = np.arange(size + 1) * size * len(pieces)
            columns = np.arange(size, dtype=np.uint32)[None].repeat(size * len(pieces), 0).ravel()
            weights = np.concatenate(pieces, axis=1).ravel()
        weights *= self._sign
        constants = np.ascontiguousarray(self._sign * np.column_stack(_as_floats(self._linear)))
        columns = columns.astype(np.uint32, copy=False)
        return exact.Terms(starts.astype(np.uint64), columns, weights, constants)


def _as_floats(values: Array) -> list[Floats]:
    """Arrays of float64 that add up to `values` exactly."""
    if values.dtype.kind != "f" and largest(values) >= 2**53:
        low = values % 2**32
        return [(values - low).astype(float), low.astype(float)]
    rounded = values.astype(float, copy=False)
    if values.dtype.itemsize > 8 and (rest := values - rounded).astype(float).any():
        return [rounded, *_as_floats(rest)]
    return [rounded]
