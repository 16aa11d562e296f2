"""Annealing an Ising problem: a first descent to learn its scale, then the reads and walks."""

from collections.abc import Callable
from fractions import Fraction
from time import perf_counter

import numpy as np

from hopfield.core.aliases import Floats, Seed, Signs
from hopfield.core.errors import require_room
from hopfield.core.options import generator, one_of, whole_number
from hopfield.optimize.budget import Budget
from hopfield.optimize.ising import forests
from hopfield.optimize.ising.objective import Objective
from hopfield.optimize.ising.replicas import Network, Replicas, descended, quenched
from hopfield.optimize.ising.schedule import temperatures
from hopfield.optimize.ising.shortlist import Shortlist
from hopfield.optimize.ising.walks import Contest
from hopfield.optimize.solutions import Interrupted, Solution

_DEFAULT_NANOSECONDS = 2e8
_DESCENTS_PER_STATE = 8
_LAST_READS = 2**62
"""What follows the coolings and the walks is numbered from here, so that it loses a tie."""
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
    keep = min(keep, 2 ** min(network.size, 64))  # there are no more states to look for
    require_room(keep * (8 * network.size + 500), f"keeping {keep:,} states", "lower keep=")
    preparing = perf_counter() - budget.started
    network.compile()
    if treelike := forests.is_treelike(network):
        forests.relaxed(network, np.empty(0, np.int8), rng, lambda: True)
    budget.leave_some_time()
    before = perf_counter()
    minimum = quenched(network, rng)
    landed = perf_counter()
    settled = network.settled(minimum)
    stand_in = objective.energy(settled), settled
    # A group ends with much the same work as the first descent, and then each state is summed.
    summing = perf_counter() - landed
    ending = (landed - before) * -(-keep // network.width) + keep * summing
    budget.held_back = preparing / 20 + min(
        ending * (2 if treelike else 1), max(perf_counter() - before, budget.seconds / 2)
    )
    schedule = temperatures(network.weights, network.biases, minimum)
    sweeps, reads = _effort(network, budget, keep)

    shortlist = Shortlist(network, keep, mirrored)
    trace: list[tuple[int, float]] = []

    def rough_value(spins: Signs) -> float:
        return float(value_of(objective.energy(spins, roughly=True)))

    def start(rng: np.random.Generator, reads: range) -> Replicas:
        if record and 0 in reads:
            return _Traced(network, rng, rough_value, trace)
        return Replicas(network, rng)

    def solution() -> Solution:
        best = shortlist.best(budget.is_spent) or [stand_in]
        states = np.array([objective.units(spins) for _, spins in best])
        values = [(int if objective.integral else float)(value_of(energy)) for energy, _ in best]
        recorded = np.array(trace or [(0, values[0])], dtype=float) if record else None
        reads = max(search.reads, 1)
        return Solution(states[0], values[0], search.sweeps, reads, recorded, states, values)

    contest = Contest(start, schedule, shortlist, budget)
    search = contest.coolings
    try:
        contest.run(sweeps, reads, rng)
        if treelike and search.sweeps:
            spins = forests.relaxed(
                network, shortlist.leader(), rng, lambda: budget.is_spent(ending)
            )
            shortlist.offer(descended(network, rng, spins), range(_LAST_READS - 1, _LAST_READS))
        # Every cooling of an easy problem ends in the same few states. Plain descents find others.
        for read in range(_LAST_READS, _LAST_READS + _DESCENTS_PER_STATE * keep, network.width):
            late = budget.is_spent(but_for=len(shortlist) * summing)
            if len(shortlist) >= keep or keep == 1 or budget.reads or late:
                break
            shortlist.offer(descended(network, rng), range(read, read + network.width))
        return solution()
    except KeyboardInterrupt:
        raise Interrupted(solution()) from None


class _Traced(Replicas):
    """Replicas that note the first one's value in `trace` as they cool."""

    def __init__(
        self,
        network: Network,
        rng: np.random.Generator,
        value: Callable[[Signs], float],
        trace: list[tuple[int, float]],
    ) -> None:
        super().__init__(network, rng)
        self._value, self._trace, self._sweeps, self._next = value, trace, 0, np.inf

    def sweep(self, temperatures: Floats) -> bool:
        flipped = False
        for step in np.split(temperatures, np.flatnonzero(np.diff(temperatures)) + 1):
            flipped = super().sweep(step)
            self._sweeps += len(step)
            if step[0] < self._next or (step[0] == 0 and not flipped):
                self._next = step[0] * _RECORD_EVERY
                self._trace.append((self._sweeps, self._value(self.states[0])))
        return flipped


def _effort(network: Network, budget: Budget, keep: int) -> tuple[int, int | None]:
    """Sweeps and reads, where the caller left them open."""
    useful = max(50, int(network.size**2 / 10))
    if budget.timed:
        return useful, None
    affordable = _DEFAULT_NANOSECONDS / network.sweep_cost
    sweeps = budget.sweeps
    if sweeps is None:
        groups = -(-(budget.reads or 1) // network.width)
        sweeps = int(min(useful, max(affordable / groups, 300)))
    groups = int(np.clip(affordable / max(sweeps, 1), 1, 64))
    return sweeps, budget.reads or max(groups * network.width, keep)
