"""A small network's state graph: where each state can go, and where it ends."""

import numpy as np
from scipy.sparse import csr_array

from hopfield.analysis.chains import Chain
from hopfield.analysis.enumeration import follow, signs_of, successors_of
from hopfield.analysis.transitions import of_one_sweep, of_one_update
from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.errors import InputError, require_room
from hopfield.core.threads import cached, in_chunks
from hopfield.core.wording import counted
from hopfield.dynamics.plan import Plan
from hopfield.memory.hopfield import Hopfield

_ENERGIES_AT_ONCE = 2**13


class StateGraph:
    """All 2^N states, numbered in binary from all off to all on, with unit 0 the highest bit.

    A step is one sweep; for "random" one unit's update, and for "greedy" one flip. Attractors are
    numbered by their place in `attractors(net, update)`. A random dynamics is a Markov chain, whose
    attractors are its closed classes: sets of states that are never left again.

    Attributes:
        update: the dynamics' name.
        deterministic: whether each state has one successor.
    """

    def __init__(self, net: Hopfield, plan: Plan, threads: int | None) -> None:
        self._landscape, self._coding, self._shape = net.network.landscape, net.codec, net.shape
        self._size, self._threads = net.size, threads
        self.update, self.deterministic = plan.update, plan.kind.deterministic
        if self.deterministic:
            self._successors = successors_of(self._landscape, plan, net.size, threads)
            self._found, self._members, self._bounds = follow(self._successors)
        else:
            self._chain = Chain(self._random_steps())
            self._members, self._bounds = self._chain.members, self._chain.bounds
        lowest = np.minimum.reduceat(self.energies_of(self._members), self._bounds[:-1])
        least = np.minimum.reduceat(self._members, self._bounds[:-1])
        self._ranking = np.lexsort((least, lowest)).astype(np.int32)
        self.lowest_energies: Floats = lowest[self._ranking]

    @cached
    def states(self) -> Signs:
        """Each state as a row of -1/+1."""
        return signs_of(np.arange(2**self._size), self._size)

    @cached
    def energies(self) -> Floats:
        """Each state's energy."""
        return self.energies_of(np.arange(2**self._size))

    @cached
    def transitions(self) -> csr_array:
        """The chance that one step leads [from, to], as a sparse matrix."""
        if not self.deterministic:
            return self._chain.transitions
        count = len(self.successors)
        return csr_array((np.ones(count), self.successors, np.arange(count + 1)), (count, count))

    @cached
    def chances(self) -> Floats:
        """[state, attractor]: the chance that a run from this state ends there."""
        shape = (2**self._size, len(self._ranking))
        fix = "read .chances of one of hf.attractors at a time"
        require_room(8 * shape[0] * shape[1], f"the chances of {shape[1]:,} attractors", fix)
        chances = np.empty(shape, order="F")
        for attractor in range(shape[1]):
            chances[:, attractor] = self.chances_of(attractor)
        chances /= chances.sum(axis=1, keepdims=True)
        return chances

    @cached
    def basin_sizes(self) -> Array:
        """For each attractor, how many states end there; on average, where chance decides."""
        if self.deterministic:
            return np.bincount(self.basins)
        return self._chain.expected_ends()[self._ranking]

    @property
    def successors(self) -> Array:
        """For each state, the state after one step, where the dynamics is deterministic."""
        if not self.deterministic:
            raise InputError(
                f'under update="{self.update}" chance picks the step; read .transitions'
            )
        return self._successors

    @cached
    def basins(self) -> Array:
        """For each state, its attractor, where the dynamics is deterministic."""
        if not self.deterministic:
            raise InputError(f'under update="{self.update}" chance picks the end; read .chances')
        places = np.empty_like(self._ranking)
        places[self._ranking] = np.arange(len(places))
        return np.asarray(places[self._found])

    def members(self, attractor: int) -> Array:
        """The numbers of an attractor's states, from the least; a cycle's in its order."""
        found = self._ranking[attractor]
        cycle = self._members[self._bounds[found] : self._bounds[found + 1]]
        return np.roll(cycle, -cycle.argmin())

    def basin_of(self, attractor: int) -> Array:
        """The numbers of the states that can end in an attractor."""
        if self.deterministic:
            return np.flatnonzero(self.basins == attractor)
        return self._chain.leading_to(self.members(attractor)[0])

    def chances_of(self, attractor: int) -> Floats:
        """Each state's chance of ending in an attractor."""
        if self.deterministic:
            return np.asarray(self.basins == attractor, np.float64)
        return self._chain.chances(self.members(attractor))

    def decode(self, numbers: Array) -> Array:
        """The states with these numbers, in the network's own shape and coding."""
        return self._coding.decode(signs_of(numbers, self._size)).reshape(-1, *self._shape)

    def energies_of(self, numbers: Array) -> Floats:
        """The energies of the states with these numbers."""

        def run(part: slice) -> Floats:
            return self._landscape.energies(signs_of(numbers[part], self._size))

        return np.concatenate(in_chunks(run, len(numbers), _ENERGIES_AT_ONCE, self._threads))

    def __repr__(self) -> str:
        ends = counted(len(self._ranking), "attractor")
        return f"<StateGraph: {2**self._size:,} states and {ends} under {self.update!r}>"

    def _random_steps(self) -> csr_array:
        size, threads = self._size, self._threads
        wanted = successors_of(self._landscape, Plan.checked(size, "sync"), size, threads)
        flips = wanted ^ np.arange(len(wanted), dtype=wanted.dtype)
        if self.update == "random":
            return of_one_update(flips, size)
        return of_one_sweep(flips, size, threads)
