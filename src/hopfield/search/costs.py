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
from hopfield.core.runs import Columns
from hopfield.core.weights import ROUNDING
from hopfield.kernels.compiled import helper, summing_helper

EUCLIDEAN, DOT, COSINE, MANHATTAN = range(4)

_PARALLEL = ROUNDING**2
"""Up to this cost, only rounding parts two directions."""
_LEAST = float(np.finfo(float).tiny)
_INFINITY = int(np.float64(np.inf).view(np.int64))


class Measure(NamedTuple):
    """The patterns as kernels see them."""

    rows: Array
    scale: float
    kind: int


class Nearest(NamedTuple):
    """For each state, the best patterns so far and their costs, best first; then -1, at infinity.

    If they are `distinct`, the first copy of a pattern stands for all, and `copies` counts the
    best one's.
    """

    index: Array  # type: ignore[assignment]
    cost: Floats
    copies: Array
    distinct: bool

    @classmethod
    def unsought(cls, states: int, count: int, distinct: bool) -> "Nearest":
        """The start of a search for the `count` best."""
        shape = states, count
        return cls(np.full(shape, -1), np.full(shape, np.inf), np.ones(states, int), distinct)

    def take(self, rows: Array) -> "Nearest":
        """The entries of some states."""
        return Nearest(self.index[rows], self.cost[rows], self.copies[rows], self.distinct)

    def put(self, rows: Array, other: "Nearest") -> None:
        """Give some states the entries of `other`."""
        self.index[rows], self.cost[rows], self.copies[rows] = other[:3]

    def leading(self, kind: int) -> Columns:
        """Each state's `closest` pattern and its `rival`; itself, if there is no other."""
        first, second = self.index.T
        rival = np.where(second < 0, first, second)
        return Columns(closest=first.copy(), rival=rival, ambiguous=self.are_tied(kind))

    def are_tied(self, kind: int) -> Array:
        """Whether only rounding parts each state's best two."""
        cost, next_cost = self.cost.T
        slack = ROUNDING * abs(cost) + (_PARALLEL if kind == COSINE else 0)
        return np.asarray(next_cost - cost <= slack)


@helper
def consider(measure: Measure, found: Nearest, row: int, index: int, cost: float) -> None:
    """Enter a pattern in a state's search, once. Of equals, the first pattern leads."""
    indices, costs = found.index[row], found.cost[row]
    place, is_copy = len(costs) - 1, False
    for at in range(len(costs) if found.distinct and cost <= costs[-1] and cost < math.inf else 0):
        if cost == costs[at] and are_equal(measure, index, indices[at]):
            place, index, is_copy = at, min(index, indices[at]), True
    if not (is_copy or (cost, index) < (costs[place], indices[place])):
        return
    while place and (cost, index) < (costs[place - 1], indices[place - 1]):
        indices[place], costs[place] = indices[place - 1], costs[place - 1]
        place -= 1
    indices[place], costs[place] = index, cost
    if place == 0:
        found.copies[row] = found.copies[row] + 1 if is_copy else 1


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
    cost = half_square(pattern, state, scale / math.sqrt(own), math.sqrt(own / other))
    return 0.0 if cost <= _PARALLEL else cost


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
def half_square(pattern: Array, state: Floats, scale: float, stretch: float = 1.0) -> float:
    total = 0.0
    for cell in range(len(state)):
        apart = offset(pattern[cell], stretch * state[cell], scale)
        total += apart * apart if apart == apart else 0.0
    # Beside a huge pattern, the square of a small difference can underflow.
    for cell in range(0 if total else len(state)):
        total = _LEAST if abs(np.float64(pattern[cell]) - stretch * state[cell]) > 0 else total
    return total / 2


@summing_helper
def _absolute(pattern: Array, state: Floats, scale: float) -> float:
    total = 0.0
    for cell in range(len(state)):
        apart = offset(pattern[cell], state[cell], scale)
        total += abs(apart) if apart == apart else 0.0
    return total


@helper
def _scaled(value: Any, scale: float) -> float:
    return np.float64(value) * scale


@helper
def offset(value: float, origin: float, scale: float) -> float:
    return (np.float64(value) - origin) * scale
