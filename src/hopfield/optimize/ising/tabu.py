"""Tabu search, which crosses the walls that penalties put between valid states.

Each step takes the cheapest flip, uphill or not, and bars that unit for some steps, its tenure. A
barred flip is still taken if it leads below the best state so far (Glover 1989). Only the order of
the costs matters, so a high penalty is crossed as easily as a low one.

The steps come in excursions from a home state. Each begins with a random flip or two, and the
lowest other local minimum on its way may become the new home, by Metropolis's rule. Short
excursions make the small exchanges that tours and knapsacks need, and long ones the wide moves that
colourings and partitions need. Each kind gets half of the steps.

An inequality a'x <= b is written as P (a'x + z - b)^2, with the slack z in binary digits. Single
flips cannot keep z in step with x. So the digits are found in W, and after every flip z takes its
best value. A flip's cost includes what that saves.

States are masks and costs are s_i h_i, as in `metropolis`.
"""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.kernels.compiled import helper, kernel
from hopfield.kernels.lanes import aligned_zeros
from hopfield.kernels.streams import new_streams, random_below, random_share
from hopfield.optimize.ising.metropolis import sum_pulls
from hopfield.optimize.ising.network import Network, Rows, SparseRows, add_row, rows_of, sparse_rows
from hopfield.optimize.matrices import Matrix

STEPS = 4096
"""In one round, unless fitting the slacks would then take over 5 ms."""
UPHILL = np.linspace(0.4, 0, 64, endpoint=False)
"""A walk's schedule: the share of uphill moves that it accepts."""

_PATIENCE = 16
"""A short excursion ends after so many steps with no lower minimum."""
_SHORT_TENURES = (2.0, 30.0)
_LONG_TENURES = (10.0, 40.0)
_ADAPTATION = 0.1


class Problem(NamedTuple):
    """A network, and for each slack its digits from the least up, its P and a row of -a."""

    rows: Rows
    tops: Array
    digits: Array
    penalties: Floats
    terms: SparseRows
    slack_cost: int
    steps: int


class Walker(NamedTuple):
    """A number for each unit, all of one type."""

    tops: Array
    down: Array
    pulls: Array
    barred_until: Array
    costs: Array
    savings: Array
    home: Array
    lowest: Array
    best: Array


def prepared(network: Network) -> Problem:
    """What all walks on `network` share, with all the bits that a penalty may hide costs in."""
    times = 2.0**network.spare_bits
    weights, tops = network.rounded(np.int64 if times > 1 else network.tops.dtype, times)
    digits, penalties = find_slacks(network.weights, network.biases)
    others = ~np.isin(np.arange(network.size), digits)
    terms = sparse_rows(network.weights[digits[:, 0]] * others / penalties[:, None])
    tops = tops.astype(np.promote_types(tops.dtype, np.int64 if len(digits) else np.int32))
    cost = 2 * terms.columns.size + 8 * digits.size  # rough nanoseconds in each step
    steps = int(np.clip(5e6 / (cost + 1), 64, STEPS))
    return Problem(rows_of(weights), tops, digits, penalties * times, terms, cost, steps)


def find_slacks(weights: Matrix, biases: Floats) -> tuple[Array, Floats]:
    """Rows of units that are the binary digits of one number, padded with -1, and each one's P.

    The next digit has twice the bias, and twice the weight to every other unit: rows are compared
    by their products with a random vector. Of two numbers that are coupled, the longer is taken.
    """
    probe, rough = np.random.default_rng(0).uniform(1, 2, len(biases)), biases.astype(np.float32)
    sums, lows = weights @ probe, np.flatnonzero(np.isin(2 * rough, rough) & (rough != 0))
    pairs = sparse.coo_array(weights[lows])
    low, high, weight = lows[pairs.row], pairs.col, pairs.data
    gaps = (sums[high] - weight * probe[low]) - 2 * (sums[low] - weight * probe[high])
    doubled = (rough[high] == 2 * rough[low]) & (abs(gaps) < -1e-6 * weight)
    following, penalties = np.full(len(biases) + 1, -1), np.zeros(len(biases))
    following[low[doubled]], penalties[low[doubled]] = high[doubled], -weight[doubled] / 2
    places = [np.setdiff1d(low[doubled], high[doubled])]
    while len(places) < 52 and places[-1].max(initial=-1) >= 0:
        places.append(following[places[-1]])
    digits = np.column_stack(places)
    digits = digits[(digits < 0).sum(axis=1).argsort(kind="stable")]
    coupled = sparse.tril(sparse.coo_array(weights[digits[:, 0]][:, digits[:, 0]])).nonzero()[0]
    digits = np.delete(digits, coupled, axis=0)
    return digits, penalties[digits[:, 0]]


class Walk:
    """One tabu search from the local minimum `spins`. For a `Search`, a sweep is a round of it."""

    def __init__(self, problem: Problem, rng: np.random.Generator, spins: Signs, keep: int) -> None:
        arrays = (aligned_zeros(spins.shape, problem.tops.dtype) for _ in Walker._fields)
        self._problem, self.walker = problem, Walker(*arrays)
        self.walker.tops[:] = problem.tops[: len(spins)]
        self.walker.down[:] = self.walker.home[:] = self.walker.best[:] = spins >> 1
        sum_pulls(problem.rows, self.walker.down, self.walker.pulls)
        self._stream, self._lead, self._temperature = new_streams(rng, 1), 0.0, 0.0
        self.minima = deque([spins], 24 * keep)
        """Those that the latest rounds ended with, to `keep` some of. The last is the best."""

    def sweep(self, temperatures: Floats) -> None:
        """Walk a round for each share of uphill moves."""
        fixed = self._problem, self.walker, self._stream
        for uphill in temperatures.tolist():
            self._lead, self._temperature = walk(*fixed, uphill, self._lead, self._temperature)
            masks = self.walker.lowest, self.walker.home, self.walker.best
            self.minima.extend(np.array(masks, np.int8) | 1)


@kernel
def walk(
    problem: Problem, walker: Walker, stream: Array, uphill: float, lead: float, temperature: float
) -> tuple[float, float]:
    """One round of excursions, with the temperature steered to accept the share `uphill` of rises.

    `lead` is how far the best state lies below home, in half energies. Returns it and the
    temperature, for the next round.
    """
    step: Any = np.int64(0)
    while len(walker.down) and step < problem.steps:
        step, rise = _excursion(problem, walker, stream, step, lead)
        if rise < -lead:
            _copy(walker.lowest, walker.best)
        accepted = rise <= 0
        if 0 < rise < np.inf:
            temperature = temperature or rise * _ADAPTATION
            accepted = rise <= -temperature * math.log(1 - random_share(stream))
            temperature *= 1 + _ADAPTATION * (uphill - accepted)
        if accepted:
            _copy(walker.lowest, walker.home)
            lead = max(lead + rise, 0.0)
        walker.barred_until[:] = 0
        for unit in range(len(walker.down)):
            if walker.down[unit] != walker.home[unit]:
                _flip(problem.rows, walker, unit)
    return lead, temperature


@helper
def _excursion(
    problem: Problem, walker: Walker, stream: Array, step: Any, lead: float
) -> tuple[int, float]:
    """Put the lowest minimum met, home apart, in `walker.lowest`. Give the step and its height."""
    size, short = len(walker.down), step < problem.steps // 2
    least, most = _SHORT_TENURES if short else _LONG_TENURES
    tenure = min(int(least * math.exp(random_share(stream) * math.log(most / least))), size // 4)
    patience = _PATIENCE if short else STEPS
    last_kick = step + 1 + np.int64(random_below(stream, 2))
    end, height, lowest, distance = step + patience, 0.0, np.inf, 0
    while step < min(end, problem.steps):
        step += 1
        if step <= last_kick:
            unit = np.int64(random_below(stream, size))
        else:
            unit = cheapest(walker, step, min(-lead, lowest) - height, stream)
            if _cost(walker, unit) >= walker.savings[unit] and distance and height < lowest:
                lowest, end = height, step + patience
                _copy(walker.down, walker.lowest)
        distance -= walker.down[unit] != walker.home[unit]
        height += _flip(problem.rows, walker, unit) + _fit_slacks(problem, walker)
        distance += walker.down[unit] != walker.home[unit]
        walker.barred_until[unit] = step + 2 + tenure // 2 + np.int64(random_below(stream, tenure))
    return step, lowest


@helper
def cheapest(walker: Walker, step: int, aspiration: float, stream: Array) -> Any:
    """The unit of least cost, among those that are free or cost less than `aspiration`.

    Of equals, it is the one whose index is least once its bits are flipped at random.
    """
    costs, narrow = walker.costs, walker.costs.dtype.type
    least = highest = narrow(np.iinfo(costs.dtype).max)
    excused = narrow(min(max(np.ceil(aspiration) - 1, -(highest // 2)), highest // 2))
    for unit in range(len(costs)):
        cost = narrow(_cost(walker, unit) - walker.savings[unit])
        allowed = (walker.barred_until[unit] <= narrow(step)) | (cost <= excused)
        costs[unit] = cost if allowed else highest
        least = min(least, costs[unit])
    first, salt = highest, narrow(random_below(stream, 2**30))
    for unit in range(len(costs)):
        first = min(first, narrow(unit ^ salt | (costs[unit] != least) << 30))
    return first ^ salt


@helper
def _fit_slacks(problem: Problem, walker: Walker) -> float:
    """Set each slack to its best, and note what doing so again would save after each flip."""
    terms, rise = problem.terms, 0.0
    for unit in terms.columns:
        walker.savings[unit] = 0
    for slack, penalty in enumerate(problem.penalties):
        digits, value, count = problem.digits[slack], 0, 0
        while count < len(digits) and digits[count] >= 0:
            value, count = value + (1 << count & ~walker.down[digits[count]]), count + 1
        ideal = value + (walker.down[digits[0]] | 1) * (_cost(walker, digits[0]) / penalty - 1) / 2
        best = min(max(np.rint(ideal), 0), (1 << count) - 1)
        for place in range(count):
            walker.savings[digits[place]] = -(2**61)  # so a digit is never the cheapest
            if (int(best) ^ value) >> place & 1:
                rise += _flip(problem.rows, walker, digits[place])
        for entry in range(terms.starts[slack], terms.starts[slack + 1]):
            unit = terms.columns[entry]
            moved = ideal - (walker.down[unit] | 1) * terms.weights[entry]
            then = min(max(np.rint(moved), 0), (1 << count) - 1)
            saved = penalty * (then - best) * (2 * moved - then - best)
            walker.savings[unit] += int(np.rint(saved))
    return rise


@helper
def _cost(walker: Walker, unit: Any) -> Any:
    return ((walker.tops[unit] - 2 * walker.pulls[unit]) ^ walker.down[unit]) - walker.down[unit]


@helper
def _flip(rows: Rows, walker: Walker, unit: Any) -> Any:
    down, cost = walker.down[unit], _cost(walker, unit)
    walker.down[unit] = ~down
    add_row(rows, unit, walker.pulls, down | 1)
    return cost


@helper
def _copy(source: Array, target: Array) -> None:
    for unit in range(len(source)):
        target[unit] = source[unit]
