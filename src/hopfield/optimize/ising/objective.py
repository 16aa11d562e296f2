"""A problem in the caller's own numbers, which has the last word over the rounded network.

    E = -1/2 v'Wv - b'v        v in {-1, +1} or in {0, 1}

W is symmetric with a zero diagonal. It is kept as one matrix or as Q and Q', since Q + Q' may
round. An exact sum is kept as an expansion: floats that do not overlap, in rising order of size,
whose true sum it is (Shewchuk 1997). So its sign is that of its last part.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.threads import cached
from hopfield.kernels.compiled import helper, kernel
from hopfield.optimize.matrices import Matrix, entries, is_sparse, largest, with_entries

_MOST_PARTS = 2100
"""Parts do not overlap, and all floats together span fewer bits than this."""

_Terms = tuple[Array, Array, Floats]
"""Compressed rows of W, which may name a column several times. A last column holds b."""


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
        most = sum(largest(array) * array.size for array in arrays)
        self.whole = most < 2**51 and all(
            array.dtype.kind != "f" or (array == np.rint(array)).all() for array in arrays
        )
        """Whether plain floats add these numbers up with no error."""
        self.tolerance = 0.0 if self.whole else 1e-14 * most
        """The most that a rough energy may be off."""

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
        return spins > 0 if self.binary else spins

    def rough_energies(self, states: Signs) -> Floats:
        """E of each row, as floats add it up. A matrix and its transpose add the same."""
        half, energies = len(self._matrices) / 2, []
        for block in np.array_split(states, min(len(states), 1 + states.size // 2**23)):
            units = np.ascontiguousarray(self.units(block.T), float)
            pairs = np.einsum("ij,ij->j", units, self._matrices[0] @ units)
            energies.append(half * pairs + self._linear @ units)
        return -self._sign * np.concatenate(energies, dtype=float)

    def energy(self, spins: Signs) -> Fraction:
        """E, exactly."""
        if self.whole:
            return Fraction(self.rough_energies(spins[None])[0])
        units = np.append(self.units(spins), 2.0)
        return -self._sum(units, units[:-1]) / 2

    def energy_after_flip(self, spins: Signs, unit: int, before: Fraction) -> Fraction:
        """E, exactly, from what it was `before` this unit flipped. It takes one row of W."""
        change = np.zeros(unit + 1)
        change[unit] = spins[unit] * (1 if self.binary else 2)
        return before - self._sum(np.append(self.units(spins), 1.0), change)

    def flip_costs(self, spins: Signs) -> Floats:
        """What each unit's flip would add to E, as floats add it up."""
        units = self.units(spins).astype(float)
        fields = sum((matrix @ units for matrix in self._matrices), self._linear)
        return np.asarray(self._sign * (1 if self.binary else 2) * spins * fields, float)

    def descended(self, spins: Signs) -> Signs:
        """The local minimum below `spins`: no flip lowers E from there, by however little."""
        if self.whole and self.flip_costs(spins).min() >= 0:
            return spins
        units, parts = np.append(self.units(spins), 1.0), np.empty(_MOST_PARTS)
        while _descend(self._terms, units, 0.0 if self.binary else -1.0, parts):
            pass
        return np.where(units[:-1] > 0, np.int8(1), np.int8(-1))

    def compile(self) -> None:
        """Compile the exact kernels, or load them, by running them on no units."""
        if not self.whole:
            _descend(self._terms, np.empty(0), 0.0, np.empty(0))
            self._sum(np.empty(0), np.empty(0))

    def _sum(self, units: Floats, factors: Floats) -> Fraction:
        parts = np.empty(_MOST_PARTS)
        count = _sum_fields(self._terms, units, factors, parts)
        return sum(map(Fraction, parts[:count].tolist()), Fraction())

    @cached
    def _terms(self) -> _Terms:
        size, biases = len(self._linear), _as_floats(self._linear[:, None])
        pieces = [with_entries(W, part) for W in self._matrices for part in _as_floats(entries(W))]
        columns = np.append(np.arange(size * len(pieces)) % size, [size] * len(biases)).astype("u4")
        if is_sparse(pieces[0]):
            rows = sparse.hstack([*pieces, *map(sparse.csr_array, biases)], format="csr")
            return rows.indptr.astype(np.uint64), columns[rows.indices], self._sign * rows.data
        starts = np.arange(size + 1, dtype=np.uint64) * len(columns)
        return starts, np.tile(columns, size), self._sign * np.hstack(pieces + biases).ravel()


def _as_floats(values: Array) -> list[Floats]:
    """Arrays of float64 that add up to `values` exactly."""
    if values.dtype.kind != "f" and largest(values) >= 2**53:
        low = values % 2**32
        return [(values - low).astype(float), low.astype(float)]
    rounded = values.astype(float, copy=False)
    if values.dtype.itemsize > 8 and (rest := values - rounded).astype(float).any():
        return [rounded, *_as_floats(rest)]
    return [rounded]


@kernel
def _descend(terms: _Terms, units: Floats, off: float, parts: Floats) -> bool:
    """Given v and then a 1, set each unit to 1 or `off` by its field. Says if any changed."""
    changed = False
    for unit in range(len(units) - 1):
        count = _add_field(terms, unit, units, 1.0, parts, np.int64(0))
        if count:
            wanted = 1.0 if parts[count - 1] > 0 else off
            changed |= wanted != units[unit]
            units[unit] = wanted
    return changed


@kernel
def _sum_fields(terms: _Terms, units: Floats, factors: Floats, parts: Floats) -> int:
    """Put factors'(Wv + c b) in `parts`, given v and then c. Return how many it takes."""
    count = np.int64(0)
    for unit in range(len(factors)):
        if factors[unit]:
            count = _add_field(terms, unit, units, factors[unit], parts, count)
    return int(count)


@helper
def _add_field(
    terms: _Terms, unit: int, units: Floats, sign: float, parts: Floats, count: Any
) -> Any:
    """Add `sign` times the unit's field. Two floats hold nearly all of it, which is quick."""
    (starts, columns, weights), high, low = terms, 0.0, 0.0
    for entry in range(starts[unit], starts[unit + 1]):
        high, lost = _two_sum(high, weights[entry] * units[columns[entry]])
        low, lost = _two_sum(low, lost)
        if lost:
            count = _add(parts, count, sign * lost)
    return _add(parts, _add(parts, count, sign * low), sign * high)


@helper
def _add(parts: Floats, count: Any, value: float) -> int:
    """Add `value` to the expansion in `parts[:count]`, and return its new length."""
    kept = 0
    for place in range(count):
        value, lost = _two_sum(value, parts[place])
        if lost:
            parts[kept] = lost
            kept += 1
    parts[kept] = value
    return kept + (value != 0)


@helper
def _two_sum(one: float, other: float) -> tuple[float, float]:
    """The rounded sum, and exactly what the rounding lost."""
    total = one + other
    share = total - one
    return total, (one - (total - share)) + (other - share)
