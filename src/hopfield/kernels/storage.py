"""The weights as kernels see them.

A storage keeps a *cache* for each probe, from which one unit's field is cheap, and which one unit's
change updates cheaply. Each dynamics is written once, against `weighted_sum` and `shift`.

    storage      cache                a field           a change
    Rows      every weighted sum   one look-up       add a row of N
    Sparse    every weighted sum   one look-up       add a sparse row
    Factored  the R overlaps       a dot product     add a row of R
"""

import weakref
from itertools import product
from typing import Any, NamedTuple, Protocol, cast

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.weights import Factors, Weights
from hopfield.kernels.bits import hebbian_sums, overlap_sums
from hopfield.kernels.compiled import method, summing_helper

# Measured: rows are quicker until they fall out of the processor's cache, or factors grow wide.
_ROWS_UP_TO = 2048
_ROWS_FOR_EVERY_FIELD_UP_TO = 8192
_ROWS_WHEN_WIDER_THAN = 1 / 8
_ROWS_AT_MOST = 16384
_PROBES_FOR_ROWS = 16
_CACHED_BYTES = 2**19


class Storage(Protocol):
    """A NamedTuple of arrays. Kernels call its first three methods, and Python the others."""

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        """The unit's raw field without its bias. `value` is the unit's own."""

    def shift(self, cache: Array, unit: int, change: int) -> None:
        """Update the cache for a change in the unit's value."""

    def self_weight(self, unit: int) -> Any:
        """The raw weight from the unit to itself."""

    def caches(self, source: Any, values: Array) -> Array:
        """One cache a row, for these values of the units. `source` is what this was made of."""

    def energies(self, caches: Array, values: Array) -> Array:
        """The raw energy of each state, without the bias's part."""


@method
def weighted_sum(storage: Storage, cache: Array, unit: int, value: int) -> Any:
    return storage.weighted_sum(cache, unit, value)


@method
def shift(storage: Storage, cache: Array, unit: int, change: int) -> None:
    storage.shift(cache, unit, change)


@method
def self_weight(storage: Storage, unit: int) -> Any:
    return storage.self_weight(unit)


class Rows(NamedTuple):
    """A dense matrix [from, to]. `diagonal` has the cache's dtype."""

    outgoing: Array
    diagonal: Array

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        return cache[unit]

    def shift(self, cache: Array, unit: int, change: int) -> None:
        _add_multiple(cache, self.outgoing[unit], change)

    def self_weight(self, unit: int) -> Any:
        return self.diagonal[unit]

    def caches(self, source: Weights, values: Array) -> Array:
        return _all_sums(source, values, self.diagonal.dtype)

    def energies(self, caches: Array, values: Array) -> Array:
        return _energies_from_sums(caches, values)


class Sparse(NamedTuple):
    """A CSR matrix [from, to]."""

    starts: Array
    targets: Array
    weights: Array
    diagonal: Array

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        return cache[unit]

    def shift(self, cache: Array, unit: int, change: int) -> None:
        for entry in range(self.starts[unit], self.starts[unit + 1]):
            cache[self.targets[entry]] += change * self.weights[entry]

    def self_weight(self, unit: int) -> Any:
        return self.diagonal[unit]

    def caches(self, source: Weights, values: Array) -> Array:
        return _all_sums(source, values, self.diagonal.dtype)

    def energies(self, caches: Array, values: Array) -> Array:
        return _energies_from_sums(caches, values)


class Factored(NamedTuple):
    """F F' less its `diagonal`, whose dtype holds a field; `overlap` has the cache's dtype."""

    factors: Array
    diagonal: Array
    overlap: Array

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        total = _dot(self.factors[unit], cache, self.diagonal.dtype.type)
        return total - self.diagonal[unit] * value

    def shift(self, cache: Array, unit: int, change: int) -> None:
        _add_multiple(cache, self.factors[unit], change)

    def self_weight(self, unit: int) -> Any:
        return 0

    def caches(self, source: Factors, values: Array) -> Array:
        caches = np.zeros((len(values), self.factors.shape[1]), self.overlap.dtype)
        if source.integral:
            overlap_sums(source.patterns[1], values, caches)
        else:
            caches[:, : source.rank] = source.overlaps(values.astype(np.float64))
        return caches

    def energies(self, caches: Array, values: Array) -> Array:
        squares = np.einsum("pr,pr->p", caches, caches, dtype=np.float64)
        own = np.einsum("pi,i->p", values != 0, self.diagonal, dtype=np.float64)
        return np.asarray((own - squares) / 2)


_storages: weakref.WeakKeyDictionary[Weights, dict[bool, Storage]] = weakref.WeakKeyDictionary()
_probes: weakref.WeakKeyDictionary[Weights, int] = weakref.WeakKeyDictionary()


def storage_of(weights: Weights, probes: int = 0, every_field: bool = False) -> Storage:
    """The quickest storage of these weights, in the narrowest exact numbers. It is built once.

    Large rows are built only once there have been enough `probes` to repay them. `every_field` is
    for a dynamics that reads all the fields after each change.
    """
    built, is_factored = _storages.setdefault(weights, {}), isinstance(weights, Factors)
    if isinstance(weights, Factors):
        _probes[weights] = probes = _probes.get(weights, 0) + probes
        is_wide = weights.rank > weights.size * _ROWS_WHEN_WIDER_THAN
        most = _ROWS_AT_MOST if is_wide and probes >= _PROBES_FOR_ROWS else _ROWS_UP_TO
        is_factored = weights.size > max(most, _ROWS_FOR_EVERY_FIELD_UP_TO * every_field)
    if is_factored not in built:
        built[is_factored] = _factored(cast(Factors, weights)) if is_factored else _rows(weights)
    return built[is_factored]


def _rows(weights: Weights) -> Storage:
    raw = weights.outgoing()
    if not isinstance(raw, np.ndarray):
        starts, targets = raw.indptr.astype(np.intp), raw.indices.astype(np.uint32)
        return Sparse(starts, targets, raw.data.astype(float), raw.diagonal().astype(float))
    if not weights.integral:
        return Rows(raw.astype(np.float64, copy=False), raw.diagonal().astype(np.float64))
    rows = raw.astype(_integer_for(max(raw.max(), -raw.min()), least=np.int8), order="C")
    reach = np.abs(rows).sum(axis=0, dtype=_integer_for(weights.bound, least=np.int32)).max()
    return Rows(rows, raw.diagonal().astype(_integer_for(reach, least=np.int16)))


def _factored(weights: Factors) -> Factored:
    if not weights.integral:
        return Factored(weights.factors, weights.diagonal, np.empty(0))
    # Whole vectors of 32 leave the dot product no slow remainder. Small tiles transpose quickly.
    factors = np.zeros((weights.size, weights.rank + -weights.rank % 32), np.int8)
    for first, start in product(range(0, weights.size, 1024), range(0, weights.rank, 8)):
        tile = np.s_[first : first + 1024, start : min(start + 8, weights.rank)]
        factors[tile] = weights.factors[tile]
    diagonal = weights.diagonal.astype(_integer_for(weights.bound, least=np.int32))
    return Factored(factors, diagonal, np.empty(0, _integer_for(weights.size, least=np.int16)))


def _integer_for(largest: float, least: type[np.integer[Any]]) -> np.dtype[Any]:
    return np.promote_types(np.min_scalar_type(-int(largest) - 1), least)


def _all_sums(weights: Weights, values: Array, dtype: np.dtype[Any]) -> Array:
    if isinstance(weights, Factors) and weights.integral and weights.factors.size <= _CACHED_BYTES:
        return hebbian_sums(*weights.patterns, values, dtype)
    return np.asarray(weights.sums(values.astype(weights.exact_dtype)), dtype)


def _energies_from_sums(sums: Array, values: Array) -> Array:
    return np.asarray(np.einsum("pi,pi->p", sums, values, dtype=np.float64) / -2)


@summing_helper
def _add_multiple(cache: Array, row: Array, multiple: int) -> None:
    for index in range(len(cache)):
        cache[index] += multiple * row[index]


@summing_helper
def _dot(row: Array, cache: Array, narrow: Any) -> Any:
    """Casting at each step keeps Numba from widening to int64, and the vectors from narrowing."""
    total = narrow(0)
    for index in range(len(cache)):
        total = narrow(total + narrow(narrow(row[index]) * narrow(cache[index])))
    return total
