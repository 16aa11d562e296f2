"""An Ising problem as a network to anneal, and the two ways to run its replicas.

E = -1/2 s'Ws - b's        s in {-1, +1}, W symmetric with a zero diagonal
"""

import math

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.errors import MAX_BYTES
from hopfield.core.threads import cached
from hopfield.kernels.lanes import LANES, aligned_zeros
from hopfield.kernels.streams import new_streams
from hopfield.optimize.ising import metropolis
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.ising.rounding import scaled
from hopfield.optimize.matrices import Matrix, count_entries, entries, is_sparse, with_entries

_FLIP_RATE = 0.05


class Network:
    """A problem made ready for the kernels. Its weights, biases, energies and temperatures are all
    `factor` times the caller's.
    """

    def __init__(self, objective: Objective, reads: int | None) -> None:
        weights, biases = objective.over_spins()
        self.objective, self.size = objective, len(biases)
        self.weights, self.biases, factor, dtype, error, self.spare_bits = scaled(
            weights, biases, objective.finest
        )
        self.factor = 4 * factor if objective.binary else factor
        whole, self.tops = self._rounded(dtype)
        step = np.rint(1 / factor)
        self.exact = (
            objective.whole
            and np.array_equal(step * entries(whole), entries(weights))
            and np.array_equal(step * np.rint(self.biases), biases)
        )
        """Whether the integers are the caller's problem, with nothing lost."""
        self.doubt = 0.0 if self.exact else 2 * error * (entries(whole).size + self.size)
        """Energies that differ by less may be in the wrong order."""
        del weights
        self.flip_cost = entries(whole).size / self.size
        """The rough nanoseconds that it takes to add a row."""
        if not is_sparse(whole):
            self.flip_cost *= whole.itemsize / 30
        self.width, self.sweep_cost = _choose_width(whole, self.flip_cost, reads)
        self.rows = self._rows_for_one = _rows(whole)
        if self.width > 1 and not is_sparse(whole):
            self.rows = _rows(sparse.csr_array(whole))

    @cached
    def in_full(self) -> tuple[metropolis.SparseRows | metropolis.DenseRows, Array]:
        """Rows and tops for one replica, with all the bits that a penalty may hide costs in."""
        if not self.spare_bits:
            return self._rows_for_one, self.tops
        whole, tops = self._rounded(np.int64, 2.0**self.spare_bits)
        return _rows(whole), tops

    def _rounded(self, dtype: type[np.signedinteger], times: float = 1) -> tuple[Matrix, Array]:
        """The weights as integers, and each unit's field with every unit up."""
        values = entries(self.weights) * times
        whole = with_entries(self.weights, np.rint(values, out=values).astype(dtype))
        return whole, whole.sum(axis=1, dtype=dtype) + np.rint(self.biases * times).astype(dtype)

    def compile(self) -> None:
        """Compile this network's kernels, or load them, by running them on no units."""
        Replicas(self, np.random.default_rng(0), np.empty((0, 0), np.int8)).descend()
        if not self.exact:
            self.objective.compile()

    def settled(self, spins: Signs) -> Signs:
        """A local minimum of the caller's problem, from one of the rounded network."""
        return spins if self.exact else self.objective.descended(spins)

    def energies(self, states: Signs) -> Floats:
        """The energy of each row, by the weights before they were rounded."""
        blocks = np.array_split(states, min(len(states), 1 + states.size // 2**23))
        columns = (np.ascontiguousarray(block.T, dtype=np.float64) for block in blocks)
        return np.concatenate(
            [-np.einsum("ij,ij->j", s, self.weights @ s) / 2 - self.biases @ s for s in columns]
        )


class Replicas:
    """A group of `network.width` replicas, which start at random but for the rows of `first`."""

    def __init__(
        self, network: Network, rng: np.random.Generator, first: Signs | None = None
    ) -> None:
        size = network.size if first is None else first.shape[1]
        dtype = network.tops.dtype
        self._rows, self._tops = network.rows, network.tops[:size]
        self._noise = metropolis.new_noise(new_streams(rng, 1), dtype)
        self._down = aligned_zeros((size, network.width), dtype)
        bits = np.unpackbits(new_streams(rng, self._down.size // 64 + 1).view(np.uint8))
        self._down[:] = -bits[: self._down.size].view(np.int8).reshape(self._down.shape)
        if first is not None:
            self._down[:, : len(first)] = first.T >> 1
        self._pulls = None
        if network.width == 1:
            self._pulls = np.zeros(size, dtype)
            metropolis.sum_pulls(self._rows, self._down.ravel(), self._pulls)

    @property
    def states(self) -> Signs:
        """One replica a row, as -1 and +1."""
        return (self._down.astype(np.int8) | 1).T

    def sweep(self, temperatures: Floats) -> bool:
        """Sweep once at each temperature, and say whether any unit flipped."""
        rows, tops, down, noise = self._rows, self._tops, self._down, self._noise
        if self._pulls is not None:
            return metropolis.sweep_one(rows, tops, down.ravel(), self._pulls, noise, temperatures)
        assert isinstance(rows, metropolis.SparseRows)
        return metropolis.sweep_lanes(rows, tops, down, noise, temperatures)

    def descend(self) -> bool:
        """One sweep of the deterministic network."""
        return self.sweep(np.zeros(1))


def descended(network: Network, rng: np.random.Generator, spins: Signs | None = None) -> Signs:
    """A group's local minima, a row each, below random states or all below `spins`."""
    first = None if spins is None else np.broadcast_to(spins, (network.width, network.size))
    replicas = Replicas(network, rng, first)
    while replicas.descend():
        pass
    return replicas.states


def quenched(network: Network, rng: np.random.Generator) -> Signs:
    """A local minimum of the network, below a random state."""
    return np.array(descended(network, rng)[0])


def _rows(weights: Matrix) -> metropolis.SparseRows | metropolis.DenseRows:
    if not is_sparse(weights):
        return metropolis.DenseRows(weights)
    starts, columns = weights.indptr.astype(np.uint64), weights.indices.astype(np.uint32)
    return metropolis.SparseRows(starts, columns, weights.data)


def _choose_width(weights: Matrix, per_flip: float, reads: int | None) -> tuple[int, float]:
    """Whether to run `LANES` replicas at once or one, and the rough nanoseconds for a sweep."""
    size, count, item = weights.shape[0], count_entries(weights), weights.dtype.itemsize
    degree, footprint = count / size, size * LANES * item
    one = size * (2.5 + _FLIP_RATE * per_flip)
    cache_misses = 1 if footprint < 2**19 else 2 if footprint < 2**23 else 4
    lanes = size * (3 + item + degree * (0.15 + 0.28 * item)) * cache_misses
    # Many short reads stand in for a long one only while chance still separates their energies.
    worth = min(LANES, reads or max(1, 400 / math.sqrt(size)))
    return (LANES, lanes) if lanes < worth * one and footprint <= MAX_BYTES else (1, one)
