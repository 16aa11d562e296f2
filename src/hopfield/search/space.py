"""Comparing states with all the real-valued patterns, under one similarity.

A matrix product estimates all the costs quickly, within a known error, or a sketch in 8 bits puts
a floor under them. Only the patterns that might matter then get an exact cost.
"""

import math
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypeAlias, cast

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError
from hopfield.core.rows import grown, range_of
from hopfield.core.threads import Lock, cached, interruptible_slices
from hopfield.kernels.compiled import kernel, summing_helper
from hopfield.search import sketch
from hopfield.search.bits import KEPT_IN_ORDER
from hopfield.search.costs import (
    COSINE,
    DOT,
    EUCLIDEAN,
    MANHATTAN,
    Measure,
    Nearest,
    consider,
    cost_of,
    half_square,
    offset,
)

Similarity: TypeAlias = Literal["euclidean", "dot", "cosine", "manhattan"]

SIMILARITIES = ("euclidean", "dot", "cosine", "manhattan")

_TILE_CELLS = 2**19
_TILE_ROWS = 2048
_FEWEST_STATES = 4
_FEWEST_PATTERNS = 24
"""With fewer states or patterns than these, exact costs are quicker than estimates."""
_MOST_OCTAVES = 450
"""A probe that is further than this from the patterns' size has a square that no float holds."""
_TOO_FAR = "probe is too far from the patterns to measure; check its units"

_sketching = Lock()


class Estimate(NamedTuple):
    """`costs[state, pattern]` from the pattern `first` on, each within its state's error."""

    first: int
    costs: Array
    errors: Floats


class Space:
    """Patterns under one similarity. A cost here is the true one times `scale` to its `power`."""

    rows: Array
    span: tuple[float, float]

    def __init__(self, rows: Array, similarity: Similarity, before: "Space | None" = None) -> None:
        """`before` is the space of the first of these rows, whose work need not be done again."""
        kind = SIMILARITIES.index(similarity)
        new, low, high = rows, math.inf, -math.inf
        if before:
            new, (low, high) = rows[len(before.rows) :], before.span
        least, most = range_of(new)
        self.span = low, high = min(low, least), max(high, most)
        # Numba has no arithmetic for these two.
        if rows.dtype == np.float16:
            rows = grown(before.rows if before else rows[:0], new.astype(np.float32))
        rows = rows.view(np.uint8) if rows.dtype == bool else rows
        self.is_distance = kind in (EUCLIDEAN, MANHATTAN)
        if self.is_distance and high - low == math.inf:
            raise InputError("the patterns' range is too wide for a float; divide them by 10")
        self.power = {COSINE: 0, MANHATTAN: 1}.get(kind, 2)
        extent = high / 2 - low / 2 if self.is_distance else max(high, -low) / 2
        self._exponent = -max(math.frexp(extent)[1], -1000)
        self.scale = 2.0**self._exponent
        self.rows, self.kind, self.measure = rows, kind, Measure(rows, self.scale, kind)
        self._tile_rows = min(_TILE_CELLS // rows.shape[1] + 1, _TILE_ROWS)
        self._begun: tuple[sketch.Sketch, int] | None = None if before is None else before._begun
        """A sketch of the first so many rows."""

    def nearest(
        self,
        states: Floats,
        count: int = 2,
        distinct: bool = True,
        *,
        only_ties: bool = False,
        estimate: Estimate | None = None,
    ) -> Nearest:
        """The exact best `count` for each state; with `only_ties`, just the first's equals."""
        if self.kind == COSINE:
            self._require_directions(states)
        if count > KEPT_IN_ORDER and not distinct:
            index = (costs := self.all_costs(states)).argsort(axis=1, kind="stable")[:, :count]
            costs = np.take_along_axis(costs, index, axis=1)
            return _measured(Nearest(index, costs, np.ones(len(states), int), distinct))
        found = Nearest.unsought(len(states), count, distinct)
        if estimate is None and sketch.suits(self.measure, len(states) < _FEWEST_STATES):
            if len(left := sketch.search(self.measure, self._sketch, states, found, only_ties)):
                again = Nearest.unsought(len(left), count, distinct)
                found.put(left, self._search_unsketched(states[left], again, None))
            return found
        return self._search_unsketched(states, found, estimate)

    def all_costs(self, states: Floats) -> Floats:
        """Exact, as [state, pattern]."""
        return np.hstack([self._exact_costs(states, part) for part in self._parts()])

    def first(self, count: int) -> "Space":
        """The same space, with only the first so many patterns."""
        fewer = Space(self.rows[:count], cast(Similarity, SIMILARITIES[self.kind]))
        if sketch.suits(fewer.measure, False):
            fewer._sketch = self._sketch
        return fewer

    def distances(self, states: Floats, indices: Array) -> Floats:
        """The root mean square, over the known cells, from each state to its own pattern."""
        distances = np.empty(len(states))
        _distances(self.measure, states, indices, distances)
        return distances

    @np.errstate(over="ignore", under="ignore")
    def rescaled(self, values: Floats, power: int) -> Floats:
        """Undo the scaling of the costs: in a beta with a power of 1, and an energy with -1."""
        return np.ldexp(values, self._exponent * self.power * power)

    def is_exact_for(self, count: int) -> bool:
        """Whether this many states get exact costs, in float64, in place of estimates."""
        is_few = count < _FEWEST_STATES or len(self.rows) < _FEWEST_PATTERNS
        return is_few or self.kind == MANHATTAN

    @property
    def precision(self) -> Any:
        """Of the estimates, which are used as they are where a blend has many patterns."""
        return np.float32 if self.rows.dtype == np.float32 else np.float64

    def estimate(self, states: Floats) -> Estimate:
        """The costs of all the patterns."""
        dtype = np.float64 if self.is_exact_for(len(states)) else self.precision
        costs = np.empty((len(states), len(self.rows)), dtype)
        errors = np.zeros(len(states))
        for first, tile, tile_errors in self.estimates(states, self.precision):
            costs[:, first : first + tile.shape[1]] = tile
            np.maximum(errors, tile_errors, out=errors)
        return Estimate(0, costs, errors)

    def estimates(self, states: Floats, dtype: Any) -> Iterator[Estimate]:
        """Estimates for one tile of patterns after another. An error of infinity says nothing."""
        if self.is_exact_for(len(states)):
            for part in self._parts():
                yield Estimate(part.start, self._exact_costs(states, part), np.zeros(len(states)))
            return
        placed, squares = np.empty(states.shape, dtype), np.empty(len(states), dtype)
        _place(states, self.centre, self.scale, placed, squares)
        unknown = np.isnan(states)
        known = (~unknown).astype(dtype) if self.kind != DOT and unknown.any() else None
        # The bound on a dot product's rounding, in any order (Higham 2002, section 3.1), doubled.
        rounding = (states.shape[1] + 8) * float(np.finfo(dtype).eps)
        floor = float(np.finfo(dtype).tiny) ** 0.5
        for part, tile, tile_squares in self.tiles(dtype):
            with np.errstate(all="ignore"):
                costs = placed @ tile.T
                lengths = tile_squares if known is None else known @ np.square(tile).T
                if self.kind == COSINE:
                    costs /= np.sqrt(np.maximum(lengths, floor))
                    costs /= np.sqrt(np.maximum(squares, floor))[:, None]
                    np.subtract(1, costs, out=costs)
                    is_faint = np.minimum(lengths.min(axis=-1), squares) <= floor
                    sizes = np.where(is_faint | np.isinf(squares), np.inf, 2.0)
                else:
                    np.subtract(lengths / 2 if self.kind == EUCLIDEAN else 0, costs, out=costs)
                    if self.kind == EUCLIDEAN:
                        costs += squares[:, None] / 2
                    sizes = squares.astype(float) + tile_squares.max() + floor
            yield Estimate(part.start, costs, rounding * sizes)

    def tiles(self, dtype: Any) -> Iterator[tuple[slice, Array, Array]]:
        """The patterns, centred and scaled, with their squared lengths; a few at a time."""
        most = min(self._tile_rows, len(self.rows))
        room, squares = np.empty((most, self.rows.shape[1]), dtype), np.empty(most, dtype)
        for part in self._parts():
            rows = self.rows[part]
            _place(rows, self.centre, self.scale, room, squares)
            yield part, room[: len(rows)], squares[: len(rows)]

    @cached
    def centre(self) -> Floats:
        """Distances are estimated from here, so an offset in the data costs no digits."""
        if self.kind != EUCLIDEAN:
            return np.zeros(self.rows.shape[1])
        # One huge row would take a mean far from all the others.
        sample = self.rows[
            :: len(self.rows) * self.rows.shape[1] // _TILE_CELLS + len(self.rows) // 64 + 1
        ]
        return np.asarray(np.sort(sample, axis=0)[len(sample) // 2], float)

    @cached
    def lengths(self) -> Floats:
        """Each pattern's scaled distance from the centre."""
        return np.concatenate([np.sqrt(squares) for _, _, squares in self.tiles(np.float64)])

    def _exact_costs(self, states: Floats, part: slice) -> Floats:
        costs = np.empty((len(states), part.stop - part.start))
        _exact_costs(self.measure, states, part.start, costs)
        return costs

    def _search_unsketched(
        self, states: Floats, found: Nearest, estimate: Estimate | None
    ) -> Nearest:
        for tile in self.estimates(states, np.float32) if estimate is None else [estimate]:
            _narrow(self.measure, states, tile, found)
        return _measured(found)

    def _require_directions(self, states: Floats) -> None:
        largest = np.fmax.reduce(abs(states), axis=1)
        if (largest == 0).any():
            raise InputError('a probe that is all 0 has no direction; use similarity="euclidean"')
        if (abs(np.log2(largest) + self._exponent) > _MOST_OCTAVES).any():
            raise InputError(_TOO_FAR)

    @cached
    def _sketch(self) -> sketch.Sketch:
        """The one begun is filled further, unless it is full or other rows have gone into it."""
        with _sketching:
            own, count = self._begun or (None, 0)
            if own is None or own.filled[0] != count or own.facts.shape[1] < len(self.rows):
                own = sketch.Sketch.blank(self.rows, self.centre)
            own.fill(self.rows)
        self._begun = own, len(self.rows)
        return own

    def _parts(self) -> Iterator[slice]:
        return interruptible_slices(len(self.rows), self._tile_rows)


def _measured(found: Nearest) -> Nearest:
    if not np.isfinite(found.cost[:, 0]).all():
        raise InputError(_TOO_FAR)
    return found


@kernel
def _distances(measure: Measure, states: Floats, indices: Array, out: Floats) -> None:
    for row in range(len(states)):
        state, known = states[row], 0
        for cell in range(len(state)):
            known += state[cell] == state[cell]
        square = 2 * half_square(measure.rows[indices[row]], state, measure.scale)
        out[row] = math.sqrt(square / known) / measure.scale


@kernel
def _exact_costs(measure: Measure, states: Floats, first: int, costs: Floats) -> None:
    for row in range(len(states)):
        for column in range(costs.shape[1]):
            costs[row, column] = cost_of(measure, first + column, states[row])


@kernel
def _narrow(measure: Measure, states: Floats, estimate: Estimate, found: Nearest) -> None:
    for row in range(len(states)):
        costs, error = estimate.costs[row], estimate.errors[row]
        limit = found.cost[row, -1] + error
        for column in range(len(costs)):
            if costs[column] > limit:
                continue
            index = estimate.first + column
            cost = cost_of(measure, index, states[row]) if error else costs[column]
            consider(measure, found, row, index, cost)
            limit = found.cost[row, -1] + error


@kernel
def _place(rows: Array, centre: Floats, scale: float, placed: Array, squares: Array) -> None:
    for row in range(len(rows)):
        squares[row] = _place_row(rows[row], centre, scale, placed[row])


@summing_helper
def _place_row(row: Array, centre: Floats, scale: float, placed: Array) -> float:
    """Unknown cells become 0."""
    total = 0.0
    for cell in range(len(row)):
        value = offset(row[cell], centre[cell], scale)
        value = value if value == value else 0.0
        placed[cell] = value
        total += value * value
    return total
