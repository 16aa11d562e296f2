"""The travelling salesman: cool the Hopfield-Tank network (1985) often, and polish its tours.

V[p, i] is the output of the unit for "city i is at place p", and D holds the distances:

    E = sum over p, i, j of D_ij V[p, i] V[p + 1, j] - 1/2 sum over p, i of g_i V[p, i]^2
    du/dt = -u - dE/dV
    V = exp(u / T), scaled until each row and each column sums to 1

The scaling is softassign (Gold and Rangarajan 1996), by Sinkhorn's method. The term in g is the
same for every tour, so it only pushes the outputs toward 0 and 1 as T falls.
"""

import math
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Floats, Seed
from hopfield.core.errors import InputError
from hopfield.core.options import generator, known_options, one_of
from hopfield.core.threads import single_threaded_blas
from hopfield.kernels.compiled import helper, kernel
from hopfield.optimize.search import Budget, Search
from hopfield.optimize.solutions import Interrupted, Tour
from hopfield.optimize.tsp.cities import Route, checked_distances, distances_between, tour_length

_SWEEPS = 300
_MOST_READS = 64
_DEFAULT_UNITS = 500_000
"""By default, all reads together have about so many units."""
_GROUP_UNITS = 2**15
"""Small networks run side by side, which spreads the cost of each NumPy call."""
_STEP = 0.7
"""Euler's step. At 1, neighbouring places would swing against each other."""
_SCALINGS = 4
_LEAST_EXPONENT = -30
"""Keeps the outputs and their products clear of subnormal numbers, which are slow."""
_FEEDBACK, _FEEDBACK_SPREAD = 1.3, 0.4
"""g_i, in units of the city's distance to its neighbours, and how it varies from read to read."""
_HOTTEST, _COLDEST = 0.25, 0.2
"""The first T, in units of the critical one, and the last, in units of the neighbours' distance."""
_LONGEST_MOVED = 3


@known_options
def solve_tsp(
    points: Any = None,
    *,
    distances: Any = None,
    start: int | None = 0,
    end: int | None = None,
    closed: bool = True,
    polish: bool = True,
    seconds: float | None = None,
    sweeps: int | None = None,
    reads: int | None = None,
    rng: Seed = None,
    threads: int | None = None,
) -> Tour:
    """Find a short tour, closed or open, through at most 1,000 cities.

    It cools Hopfield and Tank's (1985) network, which has a unit for each city at each place in the
    tour, and then polishes the network's tours by local search.

    Args:
        points: a row of coordinates for each city.
        distances: [from, to], in place of `points`. It may be triangular or differ by direction.
        start: the index of the first city; None lets an open tour start anywhere.
        end: the index of an open tour's last city; None lets it end anywhere.
        closed: False leaves out the way back to the first city.
        polish: False leaves out the local search.
        seconds: how long to search, in place of `sweeps` and `reads`.
        sweeps: the steps in one cooling.
        reads: the number of coolings, each from a fresh start.
        rng: a seed or a Generator. Only a search by `sweeps` and `reads` repeats exactly.
        threads: all cores by default.

    Returns:
        A `Tour`. Its `network_value` is the shortest length that the network found alone, and its
        `value` the shortest after the polish.

    Example:
        >>> found = hf.solve_tsp([[0, 0], [1, 1], [0, 1], [1, 0]], reads=1, rng=0)
        >>> found.tour.tolist(), found.value
        ([0, 2, 1, 3], 4.0)
        >>> hf.solve_tsp([[0], [5], [1], [3]], start=1, closed=False, rng=0).tour.tolist()
        [1, 3, 2, 0]
    """
    budget = Budget(seconds, sweeps, reads, threads)
    if (points is None) == (distances is None):
        raise InputError("give either points or distances=")
    given = distances_between(points) if distances is None else checked_distances(distances)
    polish, rng = one_of("polish", polish, (False, True)), generator(rng)
    with single_threaded_blas:
        return _search(Route(given, start, end, closed), polish, budget, rng)


def _search(route: Route, polish: bool, budget: Budget, rng: np.random.Generator) -> Tour:
    given = route.distances
    distances = np.ascontiguousarray(given, dtype=float)
    network, best, alone = TourNetwork(distances), (math.inf, list[int]()), math.inf
    if polish:
        polish_tour(distances, np.empty(0, np.uint32))  # compiles it, or loads it
    budget.leave_some_time()
    descend = partial(Softassign.descend, distances=distances if polish else None)

    def start(rng: np.random.Generator, reads: range) -> Softassign:
        return Softassign(network, rng, len(reads))

    def shortest(*tours: Array) -> tuple[float, list[int]]:
        return min((tour_length(given, tour), tour.tolist()) for tour in tours)

    def finish(group: Softassign, reads: range) -> None:
        nonlocal best, alone
        best = min(best, shortest(*group.found, *group.polished))
        alone = min(alone, shortest(*group.found)[0])

    def result() -> Tour:
        value, tour = best if search.reads else shortest(*stand_in.polished)
        cities, network_value = route.cities(np.array(tour)), alone if search.reads else value
        return Tour(cities, value, network_value, search.sweeps, search.reads, route.closed)

    # A random tour takes about twice as long to polish as the network's.
    before, stand_in = perf_counter(), start(rng, range(1))
    while descend(stand_in):
        pass
    budget.held_back = (perf_counter() - before) / 2

    sweeps = _SWEEPS if budget.sweeps is None else budget.sweeps
    reads = budget.reads or int(np.clip(_DEFAULT_UNITS // distances.size, 1, _MOST_READS))
    width = int(np.clip(_GROUP_UNITS // distances.size, 1, 32))
    search = Search(start, finish, width, budget, descend)
    try:
        search.run(network.schedule, sweeps, None if budget.timed else reads, rng)
    except KeyboardInterrupt:
        raise Interrupted(result()) from None
    return result()


class TourNetwork:
    """The distances in units of the longest, and the temperatures and feedback that suit them."""

    def __init__(self, distances: Floats) -> None:
        self.size = len(distances)
        distances = distances / (distances.max() or 1)
        both_ways = (distances + distances.T) / 2
        nearest = np.sort(np.where(both_ways > 1e-12, both_ways, 1), axis=1)[:, :2].mean(axis=1)
        coldest = _COLDEST * float(np.median(nearest))
        hottest = max(_HOTTEST * _critical(both_ways), 2 * coldest)
        self.schedule = np.geomspace(hottest, coldest, 4096)
        self.feedback = _FEEDBACK * nearest
        self.distances = distances.astype(np.float32 if coldest > 1e-4 else np.float64)
        self.symmetric = bool((distances == distances.T).all())

    def gradient(self, outputs: Array) -> Array:
        """Of the tour's length: each city's distance to the places before and after."""
        before, after = np.roll(outputs, 1, axis=1), np.roll(outputs, -1, axis=1)
        if self.symmetric:
            return np.asarray((before + after) @ self.distances)
        return np.asarray(before @ self.distances + after @ self.distances.T)


class Softassign:
    """The state of `count` replicas, as [replica, place, city], and then their tours."""

    def __init__(self, network: TourNetwork, rng: np.random.Generator, count: int) -> None:
        size, dtype = network.size, network.distances.dtype
        self._network, self._lengths = network, np.full(count, np.inf)
        self.found = self.polished = np.empty((0, size), np.uint32)
        self.outputs = np.full((count, size, size), 1 / size, dtype)
        # Each city starts with one broad bump at a random place. White noise would also seed tours
        # that circle the map several times, which are nearly as quick to grow.
        places = np.arange(size)[:, np.newaxis] / size
        bumps = np.cos(2 * np.pi * (places - rng.random((count, 1, size))))
        self._potentials = (2 * network.schedule[0] * bumps).astype(dtype)
        spread = rng.lognormal(0, _FEEDBACK_SPREAD, (count, 1, size))
        self._feedback = (network.feedback * spread).astype(dtype)
        self._prices = np.zeros((count, 1, size), dtype)

    def sweep(self, temperatures: Floats) -> None:
        """One step of all units at each temperature."""
        for temperature in temperatures.tolist():
            fields = self._feedback * self.outputs
            fields -= self._network.gradient(self.outputs)
            fields *= _STEP
            self._potentials *= 1 - _STEP
            self._potentials += fields
            self._normalise(temperature)

    def descend(self, distances: Floats | None) -> bool:
        """Read off the tours and, given `distances`, polish them once. Says if any got shorter."""
        if not self.found.size:
            self.found = self._tours().astype(np.uint32)
            self.polished = self.found.copy()
        if distances is None:
            return False
        for tour in self.polished:
            polish_tour(distances, tour)
        # Rounding can make two equal tours each seem the shorter, so only the true length counts.
        lengths = np.array([tour_length(distances, tour) for tour in self.polished])
        shorter = bool((lengths < self._lengths).any())
        self._lengths = np.minimum(lengths, self._lengths)
        return shorter

    def _tours(self) -> Array:
        """Each replica's cities, in the order of the places where their outputs peak.

        That is a valid tour even where two cities share a place: they go by the way that they lean.
        """
        peaks = self.outputs.argmax(axis=1, keepdims=True)
        before, after = (
            np.take_along_axis(self.outputs, (peaks + step) % self._network.size, axis=1)
            for step in (-1, 1)
        )
        return np.asarray((peaks + after - before)[:, 0].argsort(axis=1, kind="stable"))

    def _normalise(self, temperature: float) -> None:
        """Each city's scale is kept from step to step as a price, so a few rounds are enough."""
        outputs = np.add(self._potentials, self._prices, out=self.outputs)
        outputs -= outputs.max(axis=2, keepdims=True)
        outputs *= 1 / temperature
        np.exp(np.maximum(outputs, _LEAST_EXPONENT, out=outputs), out=outputs)
        cities = np.ones_like(self._prices)
        for _ in range(_SCALINGS):
            places = 1 / (outputs @ cities.mT)
            cities = 1 / (places.mT @ outputs)
        outputs *= places
        outputs *= cities
        self._prices += temperature * np.log(cities)


def _critical(distances: Floats) -> float:
    """The temperature below which the state with equal outputs is unstable."""
    centred = distances - distances.mean(axis=0)
    centred -= centred.mean(axis=1, keepdims=True)
    return float(-2 * np.linalg.eigvalsh(centred)[0] / len(distances))


@kernel
def polish_tour(distances: Floats, tour: Array) -> None:
    """One pass of 2-opt (Croes 1958) and Or-opt (Or 1976) over `tour`, in place.

    It turns the tour so that each city comes first once, and tries only the moves that begin at the
    front. So no index wraps around. Distances are [from, to] and may differ by direction.
    """
    count = len(tour)
    for _ in range(count):
        _reverse_front(distances, tour)
        for length in range(1, min(_LONGEST_MOVED + 1, count - 1)):
            _move_front(distances, tour, length)
        first = tour[0]
        for place in range(count - 1):
            tour[place] = tour[place + 1]
        tour[count - 1] = first


@helper
def _reverse_front(distances: Floats, tour: Array) -> None:
    """Visit the first few cities backwards, wherever that is shorter."""
    before, turning = tour[len(tour) - 1], 0.0
    for end in range(1, len(tour) - 1):
        first, last, after = tour[0], tour[end], tour[end + 1]
        turning += distances[last, tour[end - 1]] - distances[tour[end - 1], last]
        added = distances[before, last] + distances[first, after]
        if added + turning < distances[before, first] + distances[last, after]:
            _reverse(tour, 0, end)
            turning = -turning


@helper
def _move_front(distances: Floats, tour: Array, length: int) -> None:
    """Visit the first `length` cities at their best other place, either way round."""
    before, first, last, after = tour[len(tour) - 1], tour[0], tour[length - 1], tour[length]
    turning = 0.0
    for place in range(1, length):
        one, other = tour[place - 1], tour[place]
        turning += distances[other, one] - distances[one, other]
    least = distances[before, first] + distances[last, after] - distances[before, after]
    best, forwards = 0, False
    for place in range(length, len(tour) - 1):
        one, other = tour[place], tour[place + 1]
        ahead = distances[one, first] + distances[last, other]
        back = distances[one, last] + distances[first, other] + turning
        cost = min(ahead, back) - distances[one, other]
        if cost < least:
            least, best, forwards = cost, place, ahead <= back
    if best:
        _reverse(tour, length, best)
        _reverse(tour, 0 if forwards else length, length - 1)
        _reverse(tour, 0, best)


@helper
def _reverse(tour: Array, start: int, end: int) -> None:
    while start < end:
        tour[start], tour[end] = tour[end], tour[start]
        start, end = start + 1, end - 1
