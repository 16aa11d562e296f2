"""The exact two nearest patterns, by way of a copy of the patterns in 8 bits.

A row's sketch is a step times whole numbers from -127 to 127, and its error e is how far the row
lies from that. By the triangle inequality, a pattern x and a state s are no nearer than

    floor = |sketch of x - sketch of s| - e(x) - e(s)

which takes a quarter of the reading that float32 does, and products of bytes. A pattern whose floor
is beyond the runner-up cannot matter, and the few others get their exact cost.
"""

import math
import platform
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.threads import check_interrupt, interruptible_slices
from hopfield.kernels.bits import popcount
from hopfield.kernels.compiled import helper, kernel, summing_helper
from hopfield.kernels.lanes import (
    LANES,
    add_products,
    aligned_zeros,
    load,
    set_lanes,
    store,
    zeros_like,
)
from hopfield.search.costs import (
    EUCLIDEAN,
    Measure,
    Nearest,
    consider,
    half_square,
    largest_change,
    offset,
)

_MOST_CELLS = 2**16
"""The products of longer rows could overflow 32 bits."""
_BYTES_BEAT_BLAS = platform.machine().lower() in ("x86_64", "amd64")
_TILE_ROWS, _TILE_CELLS = 2**14, 2**23
_GROUP = 32
"""States that share one reading of a tile."""
_FEW = 32
"""A state gives up after this many exact costs in a tile, plus one pattern in so many."""
_SHRINK, _SMALLEST, _LARGEST = 1 - 2.0**-18, 1e-12, 1e12
"""Floors are in float32. Shrunk squares cover its rounding, and these sizes keep to its range."""

_STEP, _SQUARE, _ERROR, _TOTAL = range(4)


class Sketch(NamedTuple):
    """`panels[panel, word, lane]` has four cells of a pattern, each plus 128.

    `facts` has a row each for the patterns' steps, squared lengths, errors and totals.
    """

    panels: Array
    facts: Array
    centre: Floats

    @classmethod
    def of(cls, measure: Measure, centre: Floats) -> "Sketch":
        count, size = measure.rows.shape
        panels = aligned_zeros((-(-count // LANES), -(-size // 4), LANES), np.int32)
        facts = np.zeros((4, len(panels) * LANES), np.float32)
        facts[_SQUARE, count:] = np.inf
        sketch, words = cls(panels, facts, centre), np.zeros(panels.shape[1], np.int32)
        for tile in interruptible_slices(count, _tile_rows(measure)):
            _fill(measure, sketch, tile.start, tile.stop, words)
        return sketch


def suits(measure: Measure, states_are_few: bool) -> bool:
    """Whether a sketch is the quickest way to the nearest patterns."""
    count, size = measure.rows.shape
    is_possible = measure.kind == EUCLIDEAN and count >= LANES and size <= _MOST_CELLS
    return is_possible and (states_are_few or _BYTES_BEAT_BLAS)


def nearest(measure: Measure, sketch: Sketch, states: Floats) -> tuple[Nearest, Array]:
    """The best two for each state, and the states that the sketch is of no use to.

    Those have unknown cells, or lie far off or among more patterns than 8 bits tell apart.
    """
    found, gave_up = Nearest.unsought(len(states)), np.zeros(len(states), bool)
    group, padded, tile = min(len(states), _GROUP), sketch.facts.shape[1], _tile_rows(measure)
    words, facts = np.zeros((group, sketch.panels.shape[1]), np.int32), np.empty((group, 4))
    sums = np.empty((group, min(tile, padded)), np.int32)
    for first in range(0, padded, tile):
        check_interrupt()
        _search(measure, sketch, first, states, words, facts, sums, found, gave_up)
    return found, gave_up.nonzero()[0]


def _tile_rows(measure: Measure) -> int:
    return int(min(_TILE_CELLS // measure.rows.shape[1] // LANES * LANES, _TILE_ROWS))


@kernel
def _fill(measure: Measure, sketch: Sketch, first: int, stop: int, words: Array) -> None:
    for index in range(first, stop):
        _round(measure.rows[index], sketch.centre, measure.scale, words, sketch.facts[:, index])
        for word in range(len(words)):
            sketch.panels[index // LANES, word, index % LANES] = words[word] ^ 0x80808080


@kernel
def _search(
    measure: Measure,
    sketch: Sketch,
    first: int,
    states: Floats,
    words: Array,
    facts: Floats,
    sums: Array,
    found: Nearest,
    gave_up: Mask,
) -> None:
    """Go on with the tile of patterns from `first`. `words`, `facts` and `sums` are work space."""
    width = min(sums.shape[1], sketch.facts.shape[1] - first)
    panels = sketch.panels[first // LANES : (first + width) // LANES]
    for start in range(0, len(states), _GROUP):
        group, hopeful = min(_GROUP, len(states) - start), 0
        for place in range(group):
            row = start + place
            _round(states[row], sketch.centre, measure.scale, words[place], facts[place])
            gave_up[row] |= facts[place, _ERROR] == math.inf
            hopeful += not gave_up[row]
        if hopeful:
            _multiply(panels, words[:group], sums)
        for place in range(group):
            row, floors = start + place, sums[place, :width]
            if not gave_up[row]:
                _to_floors(sketch.facts, first, facts[place], floors)
                gave_up[row] = not _narrow(measure, states[row], first, floors, found, row)


@summing_helper
def _round(row: Array, centre: Floats, scale: float, words: Array, facts: Array) -> None:
    """Sketch a row, four cells to a word. An unknown or huge cell makes its error infinite."""
    step = largest_change(centre, row) * scale / 127 + _SMALLEST
    if step >= _LARGEST:
        facts[_STEP] = facts[_SQUARE] = facts[_TOTAL] = 0
        facts[_ERROR] = math.inf
        return
    levels, per_step, square, error, total = words.view(np.int8), 1 / step, 0.0, 0.0, 0.0
    for cell in range(len(row)):
        value = offset(row[cell], centre[cell], scale)
        level = np.rint(value * per_step)
        levels[cell] = np.int32(level)
        square, total = square + level * level, total + level
        error += (value - level * step) ** 2
    facts[_STEP], facts[_SQUARE] = step, square * step * step * _SHRINK
    facts[_ERROR], facts[_TOTAL] = math.sqrt(error) + _SMALLEST, total


@helper
def _multiply(panels: Array, states: Array, sums: Array) -> None:
    """`sums[state, pattern]` gets their product. Four states at a time keep the multiplier busy."""
    fours = len(states) // 4 * 4
    for panel in range(len(panels)):
        patterns, start = panels[panel], panel * LANES
        for row in range(0, fours, 4):
            first = second = third = fourth = zeros_like(sums)
            for word in range(len(patterns)):
                cells = load(patterns, word * LANES)
                first = add_products(first, cells, states[row, word])
                second = add_products(second, cells, states[row + 1, word])
                third = add_products(third, cells, states[row + 2, word])
                fourth = add_products(fourth, cells, states[row + 3, word])
            store(sums[row], start, first)
            store(sums[row + 1], start, second)
            store(sums[row + 2], start, third)
            store(sums[row + 3], start, fourth)
        for row in range(fours, len(states)):
            first = zeros_like(sums)
            for word in range(len(patterns)):
                first = add_products(first, load(patterns, word * LANES), states[row, word])
            store(sums[row], start, first)


@helper
def _to_floors(facts: Array, first: int, own: Floats, sums: Array) -> None:
    """Turn a state's products into the bits of its floors, which are in the same order."""
    steps, squares, errors = facts[_STEP, first:], facts[_SQUARE, first:], facts[_ERROR, first:]
    twice, square = np.float32(2 * own[_STEP]), np.float32(own[_SQUARE])
    error, excess, zero = np.float32(own[_ERROR]), np.int32(128 * own[_TOTAL]), np.float32(0)
    for column in range(len(sums)):
        product = twice * steps[column] * np.float32(np.int32(sums[column] - excess))
        apart = np.sqrt(max(squares[column] + square - product, zero))
        sums[column] = np.float32(max(apart - errors[column] - error, zero)).view(np.int32)


@helper
def _narrow(
    measure: Measure, state: Floats, first: int, floors: Array, found: Nearest, row: int
) -> bool:
    """Consider each pattern that its floor does not rule out. False if they are too many."""
    limit = found.next_cost[row] if first else _first_limit(measure, state, floors)
    reach, allowed = _as_floor(limit), _FEW + len(floors) // _FEW
    for start in range(0, len(floors), LANES):
        near = set_lanes(load(floors, start) <= reach)
        while near:
            index = first + start + popcount(~near & (near - 1))
            near, allowed = near & (near - 1), allowed - 1
            if allowed < 0:
                return False
            if index < len(measure.rows):
                cost = half_square(measure.rows[index], state, measure.scale)
                consider(measure, found, row, index, cost)
                if found.next_cost[row] < limit:
                    limit, reach = found.next_cost[row], _as_floor(found.next_cost[row])
    return True


@helper
def _first_limit(measure: Measure, state: Floats, floors: Array) -> float:
    """A cost that the runner-up's cannot pass, from two patterns with about the lowest floors."""
    taken, least, most = np.int32(-1), math.inf, 0.0
    for _ in range(2):
        best = np.int32(2**31 - 1)
        for column in range(len(floors)):
            key = np.int32(floors[column] & -_TILE_ROWS | column)
            best = min(best, key if key > taken else np.int32(2**31 - 1))
        cost = half_square(measure.rows[best % _TILE_ROWS], state, measure.scale)
        taken, least, most = best, min(least, cost), max(most, cost)
    # Two of the same cost may be copies.
    return most if least < most else math.inf


@helper
def _as_floor(cost: float) -> Any:
    return np.float32(math.sqrt(2 * cost)).view(np.int32)
