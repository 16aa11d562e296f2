"""The exact nearest patterns, by way of a copy of the patterns in 8 bits.

A row's sketch is a step times whole numbers from -127 to 127, and its error e is how far the row
lies from that. If the sketches of a pattern x and a state s are d apart, the rows are at least
d - e(x) - e(s) apart. For any share t, the square of that is at least

    floor = (1 - t) d^2 - 2 (e(x)^2 + e(s)^2) / t

which takes a quarter of the reading that float32 does, and products of bytes. A pattern whose floor
is beyond the best so far cannot matter, and the few others get their exact cost.

A floor over the *head*, the first quarter of the cells, is a floor under the whole too. Where only
the very nearest pattern is wanted, the heads alone rule out most of the others.
"""

import math
import platform
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.threads import interruptible_slices
from hopfield.kernels.compiled import helper, kernel, summing_helper
from hopfield.kernels.lanes import LANES, add_products, aligned_zeros, load, store, zeros_like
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
_TILE = 2**11
_GROUP = 32
"""States that share one reading of a tile of patterns."""
_PRODUCTS_A_CALL = 2**33
_FEW = 32
"""A state gives up if a tile needs this many more exact costs, plus one pattern in so many."""
_SLACK = 1 / 128
"""t. The floor is tightest where the errors are this share of d, as they are in 8 bits."""
_SHRINK, _SMALLEST, _LARGEST = 1 - 2.0**-18, 1e-12, 1e12
"""Floors are in float32. Shrunk squares cover its rounding, and these sizes keep to its range."""
_TAKEN = 2**31 - 1

# A row's facts: its step; its own part of the floor, in whole and in its head; its levels' totals.
_STEP, _PART, _HEAD_PART, _TOTAL, _HEAD_TOTAL = range(5)


class Sketch(NamedTuple):
    """`heads[panel, word, lane]` has four cells of a pattern, each plus 128, and `tails` the rest.

    Cells are measured from `centre`, and multiplied by `scale`. `facts` has a column for each
    pattern. The arrays have room to spare, of which `filled[0]` rows are in use.
    """

    heads: Array
    tails: Array
    facts: Array
    centre: Floats
    scale: float
    filled: Array

    @classmethod
    def blank(cls, rows: Array, centre: Floats) -> "Sketch":
        """With room for some more than these rows, and a scale that suits a usual one."""
        room, sample = (len(rows) + len(rows) // 4) // LANES + 1, rows[:: len(rows) // 32 + 1]
        with np.errstate(over="ignore"):
            usual = float(np.median(abs(sample - centre).max(axis=1)))
        words, facts = -(-rows.shape[1] // 4), np.zeros((_TOTAL, room * LANES), np.float32)
        heads, tails = (
            aligned_zeros((room, each, LANES), np.int32)
            for each in (words // 4, words - words // 4)
        )
        scale = 1 / min(max(usual or 1, 1e-300), 1e300)
        return cls(heads, tails, facts, centre, scale, np.zeros(1, int))

    def words(self, count: int) -> Array:
        """Room for the sketches of so many rows."""
        return np.zeros((count, self.heads.shape[1] + self.tails.shape[1]), np.int32)

    def fill(self, rows: Array) -> None:
        """Sketch the rows that are not yet in it."""
        first, words = int(self.filled[0]), self.words(1)[0]
        for part in interruptible_slices(len(rows) - first, _TILE):
            _fill(rows, self, first + part.start, first + part.stop, words, np.empty(5))
        self.filled[0] = len(rows)


def suits(measure: Measure, states_are_few: bool) -> bool:
    """Whether a sketch is the quickest way to the nearest patterns."""
    count, size = measure.rows.shape
    is_possible = measure.kind == EUCLIDEAN and count >= LANES and size <= _MOST_CELLS
    return is_possible and (states_are_few or _BYTES_BEAT_BLAS)


class _Search(NamedTuple):
    """The states, their sketches, and what is known so far, in the squares of the sketch's units.

    `limits` are the floors past which no pattern matters, or -1 once a state has given up. `lowest`
    is the lowest head. `floors` has the least that is known of each tile, apart from a `likely`
    pattern, which is counted from 1. With `only_ties`, just the best pattern matters.
    """

    states: Floats
    words: Array
    facts: Floats
    limits: Floats
    lowest: Floats
    floors: Floats
    likely: Array
    only_ties: bool
    active: Array
    sums: Array
    keys: Array


def search(
    measure: Measure, sketch: Sketch, states: Floats, found: Nearest, only_ties: bool
) -> Array:
    """Fill in `found`, and return the states that the sketch is of no use to.

    Those have unknown cells, or lie far off or among more patterns than 8 bits tell apart.
    """
    count, (patterns, size) = len(states), measure.rows.shape
    tiles, group = -(-patterns // _TILE), min(count, _GROUP)
    has_heads = only_ties and tiles > 2
    # A few states keep their heads' products, to which the tails' are then added.
    kept = tiles if has_heads and count < _GROUP // 4 else 1
    sums = np.empty((kept, group, min(_TILE, patterns + LANES)), np.int32)
    bounds = np.empty(count), np.empty(count), np.zeros((count, tiles))
    room = np.empty(group, int), sums, np.empty(sums.shape[2], np.int32)
    sketches, likely = (sketch.words(count), np.empty((count, 5))), np.zeros((count, tiles), int)
    work = _Search(states, *sketches, *bounds, likely, only_ties, *room)
    for is_head in [True] * has_heads + [False]:
        for part in interruptible_slices(tiles, _PRODUCTS_A_CALL // (_TILE * size * count + 1) + 1):
            starts = not part.start and is_head == has_heads
            _scan(measure, sketch, work, found, part.start, part.stop, starts, is_head)
    return (work.limits < 0).nonzero()[0]


@kernel
def _fill(rows: Array, sketch: Sketch, first: int, stop: int, words: Array, facts: Floats) -> None:
    head = sketch.heads.shape[1]
    for index in range(first, stop):
        _round(rows[index], sketch, words, facts)
        for fact in range(_TOTAL):
            sketch.facts[fact, index] = facts[fact]
        for word in range(len(words)):
            panels, at = (sketch.heads, word) if word < head else (sketch.tails, word - head)
            panels[index // LANES, at, index % LANES] = words[word] ^ 0x80808080


@kernel
def _scan(
    measure: Measure,
    sketch: Sketch,
    work: _Search,
    found: Nearest,
    first: int,
    stop: int,
    starts: bool,
    is_head: bool,
) -> None:
    """Go through some tiles, with the states to which each may matter, a group at a time."""
    for row in range(len(work.states) if starts else 0):
        _round(work.states[row], sketch, work.words[row], work.facts[row])
        work.limits[row] = work.lowest[row] = math.inf if work.facts[row, _STEP] else -1
    is_kept = len(work.sums) > 1
    for tile in range(first, stop):
        start, group, sums = tile * _TILE, 0, work.sums[tile * is_kept]
        keys = work.keys[: len(measure.rows) - start]
        panels = slice(start // LANES, (start + len(keys) + LANES - 1) // LANES)
        for last in range(len(work.states)):
            if work.floors[last, tile] <= work.limits[last]:
                work.active[group], group = last, group + 1
            elif work.likely[last, tile] and work.limits[last] >= 0:
                _measure(measure, sketch, work, found, last, work.likely[last, tile] - 1)
            if group == _GROUP or last == len(work.states) - 1:
                rows, group = work.active[:group], 0
                # Kept products lie in their states' own places.
                if is_head or not is_kept or len(rows) < len(work.states):
                    _multiply(sketch.heads[panels], work.words, 0, rows, sums)
                if not is_head:
                    _multiply(sketch.tails[panels], work.words, sketch.heads.shape[1], rows, sums)
                for place, row in enumerate(rows):
                    least = _to_keys(
                        sketch.facts, start, work.facts[row], is_head, sums[place], keys
                    )
                    if is_head:
                        _note_head(measure, sketch, work, row, tile, keys, least)
                    else:
                        _narrow(measure, sketch, work, found, row, start, keys, least)


@helper
def _round(row: Array, sketch: Sketch, words: Array, facts: Floats) -> None:
    """Sketch a row, four cells to a word. With an unknown or huge cell it has no step or floor."""
    step = largest_change(sketch.centre, row) * sketch.scale / 127 + _SMALLEST
    if step >= _LARGEST:
        facts[_STEP], facts[_PART], facts[_HEAD_PART] = 0, -math.inf, -math.inf
        return
    levels, head = words.view(np.int8), 4 * sketch.heads.shape[1]
    part, total = _round_cells(row[:head], sketch.centre, sketch.scale, step, levels)
    facts[_STEP], facts[_HEAD_PART], facts[_HEAD_TOTAL] = step, part, total
    part, total = _round_cells(row[head:], sketch.centre[head:], sketch.scale, step, levels[head:])
    facts[_PART], facts[_TOTAL] = facts[_HEAD_PART] + part, facts[_HEAD_TOTAL] + total


@summing_helper
def _round_cells(
    row: Array, centre: Floats, scale: float, step: float, levels: Array
) -> tuple[float, float]:
    per_step, square, error, total = 1 / step, 0.0, _SMALLEST**2, 0.0
    for cell in range(len(row)):
        value = offset(row[cell], centre[cell], scale)
        level = np.rint(value * per_step)
        levels[cell] = np.int32(level)
        square, total = square + level * level, total + level
        error += (value - level * step) ** 2
    return (1 - _SLACK) * square * step * step * _SHRINK - 2 * error / _SLACK, total


@helper
def _multiply(panels: Array, states: Array, skip: int, rows: Array, sums: Array) -> None:
    """`sums[place, pattern]` gets their product, after the `skip` words that are in it already.

    Four states at a time keep the multiplier busy.
    """
    fours = len(rows) // 4 * 4
    for panel in range(len(panels) if len(rows) else 0):
        patterns, start = panels[panel], panel * LANES
        for at in range(0, fours, 4):
            a, b = states[rows[at], skip:], states[rows[at + 1], skip:]
            c, d = states[rows[at + 2], skip:], states[rows[at + 3], skip:]
            first = second = third = fourth = zeros_like(sums)
            if skip:
                first, second = load(sums[at], start), load(sums[at + 1], start)
                third, fourth = load(sums[at + 2], start), load(sums[at + 3], start)
            for word in range(len(patterns)):
                cells = load(patterns, word * LANES)
                first = add_products(first, cells, a[word])
                second = add_products(second, cells, b[word])
                third = add_products(third, cells, c[word])
                fourth = add_products(fourth, cells, d[word])
            store(sums[at], start, first)
            store(sums[at + 1], start, second)
            store(sums[at + 2], start, third)
            store(sums[at + 3], start, fourth)
        for at in range(fours, len(rows)):
            first, a = load(sums[at], start) if skip else zeros_like(sums), states[rows[at], skip:]
            for word in range(len(patterns)):
                first = add_products(first, load(patterns, word * LANES), a[word])
            store(sums[at], start, first)


@helper
def _to_keys(facts: Array, first: int, own: Floats, is_head: bool, sums: Array, keys: Array) -> Any:
    """Turn a state's products into keys, and return the least.

    A key is the bits of a floor, which are in the same order, with its column in the lowest.
    """
    steps, parts = facts[_STEP, first:], facts[_PART + is_head, first:]
    twice, part = np.float32(2 * (1 - _SLACK) * own[_STEP]), np.float32(own[_PART + is_head])
    excess, least = np.int32(128 * own[_TOTAL + is_head]), np.int32(_TAKEN)
    for column in range(len(keys)):
        product = twice * steps[column] * np.float32(np.int32(sums[column] - excess))
        bits = max(np.float32(parts[column] + part - product).view(np.int32), np.int32(0))
        key = keys[column] = np.int32(bits & -_TILE | column)
        least = min(least, key)
    return least


@helper
def _note_head(
    measure: Measure, sketch: Sketch, work: _Search, row: int, tile: int, keys: Array, least: Any
) -> None:
    """A pattern whose head is the lowest so far may be the nearest, so its cost is a good limit."""
    if _floor_of(least) < work.lowest[row]:
        index, work.lowest[row] = tile * _TILE + least % _TILE, _floor_of(least)
        cost = half_square(measure.rows[index], work.states[row], measure.scale)
        _lower_limit(measure, sketch, work, row, cost)
        work.likely[row, tile], least = index + 1, _next_least(keys, least)
    work.floors[row, tile] = _floor_of(least) if least < _TAKEN else math.inf


@helper
def _narrow(
    measure: Measure,
    sketch: Sketch,
    work: _Search,
    found: Nearest,
    row: int,
    first: int,
    keys: Array,
    least: Any,
) -> None:
    """Consider each pattern that its floor does not rule out, from the lowest floor up."""
    measured = 0
    while least < _TAKEN and _floor_of(least) <= work.limits[row]:
        if measured == found.cost.shape[1] + 2:
            left = 0
            for key in keys:
                left += _floor_of(key) <= work.limits[row]
            if left > _FEW + len(keys) // _FEW:
                work.limits[row] = -1
                return
        _measure(measure, sketch, work, found, row, first + least % _TILE)
        least, measured = _next_least(keys, least), measured + 1


@helper
def _measure(
    measure: Measure, sketch: Sketch, work: _Search, found: Nearest, row: int, index: int
) -> None:
    cost = half_square(measure.rows[index], work.states[row], measure.scale)
    consider(measure, found, row, index, cost)
    _lower_limit(measure, sketch, work, row, found.cost[row, 0 if work.only_ties else -1])


@helper
def _next_least(keys: Array, least: Any) -> Any:
    keys[least % _TILE] = least = np.int32(_TAKEN)
    for column in range(len(keys)):
        least = min(least, keys[column])
    return least


@helper
def _lower_limit(measure: Measure, sketch: Sketch, work: _Search, row: int, cost: float) -> None:
    """Ties, and costs so small that they underflow, stay within the limit."""
    units = sketch.scale / measure.scale
    work.limits[row] = min(work.limits[row], 2 * (cost / _SHRINK + 1e-300) * units * units)


@helper
def _floor_of(key: Any) -> Any:
    return np.int32(key & -_TILE).view(np.float32)
