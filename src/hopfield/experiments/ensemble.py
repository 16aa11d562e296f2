"""Many Hebbian networks at once, each probe in its own.

An experiment builds a network for a probe or two, so building must cost no more than recalling.
Factors need no building at all, and this storage lets one call of any dynamics run them all.
"""

from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Signs
from hopfield.dynamics.landscape import Landscape
from hopfield.kernels.compiled import kernel
from hopfield.kernels.storage import Factored, Storage, shift, weighted_sum

LANES = 32
"""A row of factors is a whole number of vectors this long."""


class Ensemble(NamedTuple):
    """`Factored`, with a first axis that counts the networks. A cache ends with its network."""

    factors: Array
    diagonal: Array
    overlap: Array

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        network = Factored(self.factors[np.uint64(cache[-1])], self.diagonal, self.overlap)
        return weighted_sum(network, cache[:-1], unit, value)

    def shift(self, cache: Array, unit: int, change: int) -> None:
        network = Factored(self.factors[np.uint64(cache[-1])], self.diagonal, self.overlap)
        shift(network, cache[:-1], unit, change)

    def self_weight(self, unit: int) -> Any:
        return 0

    def caches(self, source: Array, values: Array) -> Array:
        caches = np.zeros((len(values), self.factors.shape[2] + 1), self.overlap.dtype)
        caches[:, -1] = source
        _add_values(self, caches, values)
        return caches

    def energies(self, caches: Array, values: Array) -> Array:
        return Factored(*self).energies(caches[:, :-1], values)


def ensemble_landscape(factors: Signs, count: int, networks: Array, divisor: float) -> Landscape:
    """The landscape in which probe k runs on `factors[networks[k]]`.

    Each network's factors have a row for each unit: its cell in `count` patterns, and then zeros.
    """
    size = factors.shape[1]
    no_bias = np.zeros((1, size))
    diagonal = np.full(size, count, np.int32 if size * count < 2**31 else np.int64)
    overlap = np.empty(0, np.int16 if max(size, len(factors)) < 2**15 else np.int32)
    return Landscape(Ensemble(factors, diagonal, overlap), networks, no_bias, no_bias, divisor)


@kernel
def _add_values(storage: Storage, caches: Array, values: Array) -> None:
    for row in range(len(values)):
        for unit in range(values.shape[1]):
            shift(storage, caches[row], unit, values[row, unit])
