"""How unlike a state s is to a real-valued pattern x, over the cells of s that are not NaN.

    euclidean   cost = |x - s|^2 / 2
    dot         cost = -x's
    cosine      cost = 1 - x's / (|x| |s|)
    manhattan   cost = sum of |x - s|

These costs are exact: cell by cell in float64, so rounding never confuses near-duplicates. Cells
are multiplied by a power of two that brings the data's range near 1, so no square overflows.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.weights import ROUNDING
from hopfield.kernels.compiled import helper, summing_helper

EUCLIDEAN, DOT, COSINE, MANHATTAN = range(4)

_INFINITY = int(np.float64(np.inf).view(np.int64))


class Measure(NamedTuple):
    """The patterns as kernels see them."""

    rows: Array
    scale: float
    kind: int


class Nearest(NamedTuple):
    """For each state: the best pattern, its copies, and the best one that differs from it.

    If none differs, the runner-up is the leader, at an infinite cost.
    """

    leader: Array
    copies: Array
    cost: Floats
    runner_up: Array
    next_cost: Floats

    @classmethod
    def unsought(cls, count: int) -> "Nearest":
        """The start of a search for this many states."""
        whole, real = np.zeros((3, count), np.int64), np.empty((2, count))
        real.fill(np.inf)
        return cls(whole[0], whole[1], real[0], whole[2], real[1])

    def take(self, rows: Array) -> "Nearest":
        """The entries of some states."""
        return Nearest(*(column[rows] for column in self))

    def put(self, rows: Array, other: "Nearest") -> None:
        """Give some states the entries of `other`."""
        for column, new in zip(self, other, strict=True):
            column[rows] = new


@helper
def consider(measure: Measure, found: Nearest, row: int, index: int, cost: float) -> None:
    """Enter a pattern in a state's search. They come in order, so of equals the first leads."""
    if cost < found.cost[row]:
        found.runner_up[row], found.next_cost[row] = found.leader[row], found.cost[row]
        found.leader[row], found.cost[row], found.copies[row] = index, cost, 1
    elif cost == found.cost[row] and are_equal(measure, index, found.leader[row]):
        found.copies[row] += 1
    elif cost < found.next_cost[row]:
        found.runner_up[row], found.next_cost[row] = index, cost


@helper
def are_equal(measure: Measure, first: int, second: int) -> bool:
    same = True
    for cell in range(measure.rows.shape[1]):
        same &= measure.rows[first, cell] == measure.rows[second, cell]
    return same


@helper
def cost_of(measure: Measure, index: int, state: Floats) -> float:
    """The exact cost of one pattern."""
    pattern, scale = measure.rows[index], measure.scale
    if measure.kind == EUCLIDEAN:
        return half_square(pattern, state, scale)
    if measure.kind == MANHATTAN:
        return _absolute(pattern, state, scale)
    if measure.kind == DOT:
        return -_product(pattern, state, scale)
    own, other = _squares(pattern, state, scale)
    if own == 0 or other == 0:
        return 1.0
    # The same as 1 - cosine, but with all its digits when the angle is small.
    return _half_chord(pattern, scale / math.sqrt(own), state, scale / math.sqrt(other))


@summing_helper
def root_mean_square(pattern: Array, state: Floats, scale: float) -> float:
    """The distance over the known cells, in the patterns' own units."""
    known = 0
    for cell in range(len(state)):
        known += state[cell] == state[cell]
    return math.sqrt(2 * half_square(pattern, state, scale) / known) / scale


@helper
def largest_change(before: Floats, after: Array) -> Any:
    """In any cell; infinite if one is unknown."""
    # Without their signs, floats are in the order of their bits, with NaN above all.
    most: Any = 0
    for cell in range(len(before)):
        change = np.float64(after[cell] - before[cell])
        most = max(most, change.view(np.int64) & (2**63 - 1))
    return np.int64(min(most, _INFINITY)).view(np.float64)


@summing_helper
def _product(pattern: Array, state: Floats, scale: float) -> float:
    total = 0.0
    for cell in range(len(state)):
        term = _scaled(pattern[cell], scale) * _scaled(state[cell], scale)
        total += term if term == term else 0.0
    return total


@summing_helper
def _squares(pattern: Array, state: Floats, scale: float) -> tuple[float, float]:
    own, other = 0.0, 0.0
    for cell in range(len(state)):
        x, s = _scaled(pattern[cell], scale), _scaled(state[cell], scale)
        own += x * x if s == s else 0.0
        other += s * s if s == s else 0.0
    return own, other


@summing_helper
def half_square(pattern: Array, state: Floats, scale: float) -> float:
    total = 0.0
    for cell in range(len(state)):
        apart = offset(pattern[cell], state[cell], scale)
        total += apart * apart if apart == apart else 0.0
    return total / 2


@summing_helper
def _absolute(pattern: Array, state: Floats, scale: float) -> float:
    total = 0.0
    for cell in range(len(state)):
        apart = offset(pattern[cell], state[cell], scale)
        total += abs(apart) if apart == apart else 0.0
    return total


@summing_helper
def _half_chord(pattern: Array, shrink: float, state: Floats, other_shrink: float) -> float:
    total = 0.0
    for cell in range(len(state)):
        apart = _scaled(pattern[cell], shrink) - _scaled(state[cell], other_shrink)
        total += apart * apart if apart == apart else 0.0
    return total / 2


@helper
def _scaled(value: Any, scale: float) -> float:
    return np.float64(value) * scale


@helper
def offset(value: float, origin: float, scale: float) -> float:
    return (np.float64(value) - origin) * scale


@helper
def are_tied(kind: int, cost: float, next_cost: float) -> bool:
    """Whether only rounding parts these two."""
    return next_cost - cost <= ROUNDING * abs(cost) + (ROUNDING**2 if kind == COSINE else 0)
