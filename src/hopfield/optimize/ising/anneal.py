"""A whole search of an Ising problem: coolings, walks and forests, and the best states they find.

Cooling is by far the better on spin glasses and cuts. But where penalties wall the valid states
off, it freezes before the objective counts. No test of the matrix tells the two apart, so a short
walk of tabu search is tried, and walks go on only if it ends as low as a typical cooling.
"""

import bisect
import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from hopfield.core.aliases import Floats, Seed, Signs
from hopfield.core.errors import require_room
from hopfield.core.options import generator, one_of, whole_number
from hopfield.kernels.lanes import LANES
from hopfield.optimize.ising import forests, tabu
from hopfield.optimize.ising.metropolis import Replicas, quenched, temperatures
from hopfield.optimize.ising.network import Network
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.search import Budget, Search
from hopfield.optimize.solutions import Interrupted, Solution

_DEFAULT_WORK, _LEAST_WORK, _LONGEST_TRIAL = 2e8, 2e7, 2e8
"""Work is in rough nanoseconds."""
_TRIAL = 0.015
"""By time, the share of the work for the trial of each method."""
_MOST_TRIAL = 0.06
"""The share for a trial after fixed coolings. By time, it also caps a trial on a slow machine."""
_RACE = 0.15
"""The share of the time that each method gets after a trial, before the better takes the rest."""
_OVERTIME = 0.05
"""The share of the time by which summing the last states found may run over."""
_DESCENTS_PER_STATE = 8
_RECORD_EVERY = 0.96
"""A value is recorded each time that the temperature has fallen by this factor."""


def anneal(
    objective: Objective,
    value_of: Callable[[Fraction], Fraction],
    budget: Budget,
    *,
    seed: Seed,
    record: bool,
    keep: int,
    mirrored: bool = False,
) -> Solution:
    """Minimise `objective`. `value_of` turns its energy into the caller's value.

    With `mirrored`, a state and its negative are one answer.
    """
    rng, record = generator(seed), one_of("record", record, (False, True))
    keep = whole_number("keep", keep)
    network = Network(objective, budget.reads)
    keep = min(keep, 2 ** min(network.size - mirrored, 64))  # there are no more states to look for
    require_room(keep * (8 * network.size + 500), f"keeping {keep:,} states", "lower keep=")
    preparing = perf_counter() - budget.started
    treelike = forests.is_treelike(network)
    # Running a kernel on no units compiles it, or loads it.
    Replicas(network, generator(0), np.empty((0, 0), np.int8)).descend()
    objective.compile()
    if treelike:
        forests.improved(network, np.empty(0, np.int8), rng, lambda: True)
    budget.leave_some_time()
    pool, before = Pool(objective, network.size, keep, mirrored, budget), perf_counter()
    minimum = np.array(quenched(network, rng)[0])
    landed = perf_counter()
    pool.add(objective.descended(minimum)[None])
    # A group ends with much the same work as the first descent, and then each state's flips
    # are priced.
    ending = landed - before + keep * (perf_counter() - landed)
    budget.held_back = preparing / 20 + min(
        ending * (2 if treelike else 1), max(perf_counter() - before, budget.seconds / 2)
    )
    portfolio = _Portfolio(network, temperatures(network, minimum), pool, budget, record)

    def solution(late: Callable[[], bool]) -> Solution:
        if keep > 1:
            pool.add(objective.descended(pool.state(0))[None])
            pool.add_neighbours(late)
        pool.add(objective.descended(pool.state(0))[None])
        values = [(int if objective.integral else float)(value_of(E)) for E, _ in pool.ranked]
        states = np.array([objective.units(pool.state(rank)) for rank in range(len(values))], int)
        steps = [(sweeps, float(value_of(Fraction(E)))) for sweeps, E in portfolio.trace]
        trace = np.array(steps or [(0, values[0])], dtype=float) if record else None
        sweeps, reads = portfolio.coolings.sweeps, max(portfolio.coolings.reads, 1)
        return Solution(states[0], values[0], sweeps, reads, trace, states, values)

    try:
        portfolio.run(*_effort(network, budget), rng)
        if treelike:
            spins = forests.improved(network, pool.state(0), rng, lambda: budget.is_spent(ending))
            pool.add(quenched(network, rng, spins)[:1])
        # Every cooling of an easy problem ends in the same few states. Plain descents find others.
        for _ in range(0, _DESCENTS_PER_STATE * (keep - 1), network.width):
            if not budget.is_spent(ending):
                pool.add(quenched(network, rng))
        return solution(budget.is_spent)
    except KeyboardInterrupt:
        raise Interrupted(solution(lambda: True)) from None


class Pool:
    """The `keep` best states, as their exact energies and bits. With `mirrored`, s and -s are one.

    Ties go by the bits, so it does not matter which thread ends first.
    """

    def __init__(
        self, objective: Objective, size: int, keep: int, mirrored: bool, budget: Budget
    ) -> None:
        self._objective, self._size, self.keep, self._mirrored = objective, size, keep, mirrored
        self._budget = budget
        self.ranked: list[tuple[Fraction, bytes]] = []
        self._members: set[bytes] = set()
        self._worst = math.inf

    def state(self, rank: int) -> Signs:
        """The spins of the state that so many others are ahead of."""
        up = np.unpackbits(np.frombuffer(self.ranked[rank][1], np.uint8), count=self._size)
        return 2 * up.view(np.int8) - 1

    def add(self, states: Signs) -> Floats:
        """Keep the rows that are good enough, or once time is up the best. Gives rough energies."""
        energies = self._objective.rough_energies(states)
        for row in (order := energies.argsort()):
            is_overdue = self._budget.is_spent(-_OVERTIME * self._budget.seconds)
            most = min(self._worst, energies[order[0]] if is_overdue else math.inf)
            if energies[row] > most + self._objective.tolerance:
                break
            self._insert(states[row], energies[row], self._objective.energy)
        return energies

    def add_neighbours(self, late: Callable[[], bool]) -> None:
        """Add the states one flip from those kept, until none would be kept or time is up."""
        rank, expanded = 0, set[bytes]()
        while rank < len(self.ranked) and (rank == 0 or self._worst == math.inf or not late()):
            (energy, bits), rank = self.ranked[rank], rank + 1
            if bits not in expanded:
                expanded.add(bits)
                spins = self.state(rank - 1)
                energies = float(energy) + self._objective.flip_costs(spins)
                for unit in energies.argsort(kind="stable"):
                    if energies[unit] >= self._worst:
                        break
                    spins[unit] *= -1
                    exact = partial(self._objective.energy_after_flip, unit=unit, before=energy)
                    rank = min(rank, self._insert(spins, energies[unit], exact))
                    spins[unit] *= -1

    def _insert(self, spins: Signs, rough: float, exact: Callable[[Signs], Fraction]) -> int:
        """Gives the rank of a new state, and otherwise `keep`."""
        bits = np.packbits(spins == (spins[0] if self._mirrored else 1)).tobytes()
        if bits in self._members:
            return self.keep
        entry = Fraction(rough) if self._objective.whole else exact(spins), bits
        self.ranked.insert(rank := bisect.bisect(self.ranked, entry), entry)
        self._members.add(bits)
        while len(self.ranked) > self.keep:
            self._members.discard(self.ranked.pop()[1])
        if len(self.ranked) == self.keep:
            self._worst = float(self.ranked[-1][0])
        return rank


class _Portfolio:
    """Runs coolings along `schedule`, and walks where they do well. `pool` gets the states."""

    def __init__(
        self, network: Network, schedule: Floats, pool: Pool, budget: Budget, record: bool
    ) -> None:
        self._network, self._schedule, self._pool, self._budget = network, schedule, pool, budget
        self.trace: list[tuple[int, float]] = []
        self.coolings = self._coolings(record)
        self._walks = Search(self._start_walk, self._finish_walk, 1, budget)
        self._first_cooled: list[float] = []
        self._best_cooled = self._best_walked = math.inf
        size, item = network.size, 8 if network.spare_bits else max(4, network.tops.itemsize)
        self._round_cost = tabu.STEPS * (50 + size * item / 40 + network.flip_cost)

    def run(self, sweeps: int, reads: int | None, rng: np.random.Generator) -> None:
        """Cool for `sweeps` in each of `reads` and then walk as much, or else share the time."""
        network, budget = self._network, self._budget
        cool = partial(self.coolings.run, self._schedule, sweeps, reads, rng)
        if reads is not None:
            cool()
            work = -(-reads // network.width) * sweeps * network.sweep_cost
            if budget.sweeps is None:
                work = max(work, _LEAST_WORK)
            if self._can_walk(work) and self._passes_trial(work * _MOST_TRIAL, rng):
                rounds = self._rounds_in_a_walk(work)
                self._walks.run(tabu.UPHILL, rounds, int(work / self._round_cost / rounds), rng)
            return
        work = 1e9 * (budget.deadline - perf_counter())
        if self._can_walk(work):
            trial = float(np.clip(work * _TRIAL, self._round_cost, _LONGEST_TRIAL))
            short = min(sweeps, math.ceil(trial / network.sweep_cost))
            self._coolings(False).run(self._schedule, short, network.width, rng, _MOST_TRIAL)
            if self._passes_trial(trial, rng):
                rounds = self._rounds_in_a_walk(work * budget.threads)
                cool(_RACE)
                self._walks.run(tabu.UPHILL, rounds, None, rng, _RACE / (1 - _RACE))
                if self._best_walked < self._best_cooled:
                    self._walks.run(tabu.UPHILL, rounds, None, rng)
                    return
        cool()

    def _can_walk(self, work: float) -> bool:
        """Whether a trial would have a whole round, and a step for a quarter of the units."""
        return work * _MOST_TRIAL >= self._round_cost * max(1, self._network.size / 4 / tabu.STEPS)

    def _coolings(self, record: bool) -> Search[Replicas]:
        network = self._network

        def start(rng: np.random.Generator, reads: range) -> Replicas:
            if record and 0 in reads:
                return _Traced(network, rng, self.trace)
            return Replicas(network, rng)

        return Search(start, self._finish_cooling, network.width, self._budget, Replicas.descend)

    def _passes_trial(self, work: float, rng: np.random.Generator) -> bool:
        """Whether a walk ends as low as a typical cooling. Work is counted, since a busy machine
        would make a short trial by the clock a lottery.
        """
        cooled = self._first_cooled
        if not cooled or (len(cooled) >= 8 and np.median(cooled) <= self._best_cooled):
            return False  # most coolings agree, as on an easy problem
        self._problem = problem = tabu.prepared(self._network)
        self._round_cost = problem.steps * (self._round_cost / tabu.STEPS + problem.slack_cost)
        tabu.Walk(problem, rng, np.empty(0, np.int8), 1).sweep(np.zeros(1))  # compiles the kernel
        if self._budget.is_spent(but_for=2 * work / 1e9):
            self._budget.leave_some_time()
        self._walks.run(tabu.UPHILL, self._rounds_in_a_walk(work), 1, rng, 2 * _MOST_TRIAL)
        return bool(self._best_walked <= np.median(cooled))

    def _rounds_in_a_walk(self, work: float) -> int:
        size = self._network.size
        return int(max(1, min(max(size // 4, size**2 // 2000), work / self._round_cost)))

    def _finish_cooling(self, group: Replicas, reads: range) -> None:
        energies = self._pool.add(group.states[: len(reads)])
        self._best_cooled = min(self._best_cooled, energies.min())
        self._first_cooled += energies[: max(0, LANES - reads.start)].tolist()

    def _start_walk(self, rng: np.random.Generator, reads: range) -> tabu.Walk:
        return tabu.Walk(self._problem, rng, quenched(self._network, rng)[0], self._pool.keep)

    def _finish_walk(self, walk: tabu.Walk, reads: range) -> None:
        self._best_walked = min(self._best_walked, self._pool.add(np.array(walk.minima))[-1])


class _Traced(Replicas):
    """Replicas that note the sweeps and the first one's energy in `trace` as they cool."""

    def __init__(self, network: Network, rng: np.random.Generator, trace: list[Any]) -> None:
        super().__init__(network, rng)
        self._objective, self._trace, self._sweeps, self._next = network.objective, trace, 0, np.inf

    def sweep(self, temperatures: Floats) -> bool:
        flipped = False
        for step in np.split(temperatures, np.flatnonzero(np.diff(temperatures)) + 1):
            flipped = super().sweep(step)
            self._sweeps += len(step)
            if step[0] < self._next or (step[0] == 0 and not flipped):
                self._next = step[0] * _RECORD_EVERY
                self._trace.append((self._sweeps, *self._objective.rough_energies(self.states[:1])))
        return flipped


def _effort(network: Network, budget: Budget) -> tuple[int, int | None]:
    """Sweeps and reads, where the caller left them open."""
    useful = max(50, int(network.size**2 / 10))
    if budget.timed:
        return useful, None
    affordable = _DEFAULT_WORK / network.sweep_cost
    sweeps = budget.sweeps
    if sweeps is None:
        groups = -(-(budget.reads or 1) // network.width)
        sweeps = int(min(useful, max(affordable / groups, 300)))
    groups = int(np.clip(affordable / max(sweeps, 1), 1, 64))
    return sweeps, budget.reads or groups * network.width
