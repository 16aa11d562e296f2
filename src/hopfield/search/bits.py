"""Searching packed patterns, by XOR and popcount.

A pattern's *key* is its distance from the probe, and then its index. A scan keeps the least key in
each block of patterns, and has no branch. Only the few blocks that matter are then read again.
"""

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.errors import require_room_for_overlaps
from hopfield.core.rows import Bits
from hopfield.core.runs import Columns
from hopfield.kernels.bits import (
    bits_set,
    distance,
    index_among,
    known_distance,
    overlap_sums,
    pack_state,
)
from hopfield.kernels.compiled import helper, kernel
from hopfield.kernels.lanes import (
    LANES,
    aligned_zeros,
    count_bits,
    lesser,
    load,
    shifted,
    store,
    zeros_like,
)
from hopfield.search.matches import compare

INDEX_BITS = 30
INDEX, FAR = 2**INDEX_BITS - 1, 2**62

_BLOCK = 16
_FEWEST_FOR_LANES = 6


class BitIndex:
    """Binary patterns, compared with rows of signs over the cells that are not 0."""

    def __init__(self, patterns: Bits) -> None:
        self.patterns = patterns

    def nearest(self, probes: Signs, count: int, distinct: bool = False) -> tuple[Array, Array]:
        """The `count` nearest to each probe, best first, and the cells in which each differs.

        Of equals, the first leads. If they must be `distinct` and too few are, the rest are -1.
        """
        keys = np.empty((len(probes), count), np.int64)
        work = self.work_space(len(probes))
        _find_nearest(self.patterns.words, np.ascontiguousarray(probes), distinct, *work, keys)
        return np.where(keys < FAR, keys & INDEX, -1), keys >> INDEX_BITS

    def work_space(self, probes: int) -> tuple[Array, Array, Array]:
        """What `scan` needs, for a batch of so many."""
        (count, words), in_lanes = self.patterns.words.shape, probes >= _FEWEST_FOR_LANES
        width = LANES if in_lanes else probes
        return (
            np.empty((2, width, words), np.uint64),
            aligned_zeros((2, words, LANES), np.int64) if in_lanes else np.empty((2, 0, 0), int),
            np.empty((-(-count // _BLOCK), width), np.int64),
        )

    def closest(self, probes: Signs) -> Columns:
        """The `closest` pattern to each probe, its `rival`, and whether they are `ambiguous`."""
        index, apart = self.nearest(probes, 2, distinct=True)
        closest, rival = index[:, 0].copy(), np.where(index[:, 1] < 0, index[:, 0], index[:, 1])
        return Columns(closest=closest, rival=rival, ambiguous=apart[:, 0] == apart[:, 1])

    def ranked(self, probes: Signs, count: int) -> Columns:
        """The `index` and `distance` of the `count` nearest."""
        index, apart = self.nearest(probes, count)
        known = np.count_nonzero(probes, axis=1, keepdims=True)
        return Columns(index=index, distance=apart / np.where(known, known, np.nan))

    def distances(self, probes: Signs, indices: Array) -> Floats:
        """The share of each probe's known cells that differ from its own one of these patterns."""
        shares, bits = np.empty(len(probes)), np.empty((2, self.patterns.words.shape[1]), np.uint64)
        _distances(self.patterns.words, np.ascontiguousarray(probes), indices, bits, shares)
        return shares

    def overlaps(self, states: Signs) -> Floats:
        """The mean of state x pattern, for each state and each pattern."""
        require_room_for_overlaps(len(states), len(self.patterns))
        sums = np.empty((len(states), len(self.patterns)))
        overlap_sums(self.patterns.words, states, sums)
        return np.divide(sums, self.patterns.size, out=sums)

    def index_of_equal(self, states: Signs) -> Array:
        """For each state, the first pattern that equals it, or -1."""
        words = self.patterns.words
        indices, bits = np.empty(len(states), int), np.empty((2, words.shape[1]), np.uint64)
        _find_equal(words, states, bits, indices)
        return indices

    def compare(self, states: Signs) -> Columns:
        """Which pattern each state is, or is most like."""
        return compare(self.patterns, states)


@kernel
def _find_nearest(
    patterns: Array,
    probes: Signs,
    distinct: bool,
    packed: Array,
    lanes: Array,
    minima: Array,
    keys: Array,
) -> None:
    for row in range(len(probes)):
        lane = row % LANES
        if lane == 0:
            scan(patterns, probes[row : row + LANES], packed, lanes, minima)
        least_keys(patterns, packed[0, lane], packed[1, lane], minima[:, lane], distinct, keys[row])


@kernel
def _distances(patterns: Array, probes: Signs, indices: Array, bits: Array, shares: Floats) -> None:
    for row in range(len(probes)):
        pack_state(probes[row], bits[0], bits[1])
        shares[row] = known_distance(patterns[indices[row]], bits[0], bits[1]) / bits_set(bits[1])


@kernel
def _find_equal(patterns: Array, states: Signs, bits: Array, indices: Array) -> None:
    for row in range(len(states)):
        indices[row] = index_among(patterns, states[row], bits)


@helper
def least_keys(
    patterns: Array, on: Array, known: Array, minima: Array, distinct: bool, keys: Array
) -> None:
    """Fill `keys` with one probe's least, in order, from the `minima` of its scan."""
    keys[:] = FAR
    for key in minima:
        if key < keys[-1]:
            _insert(patterns, key, distinct, keys)
    limit, keys[:] = keys[-1] | INDEX, FAR
    for block in range(len(minima)):
        if minima[block] <= limit and minima[block] < keys[-1]:
            for index in members(patterns, block):
                key = known_distance(patterns[index], on, known) << INDEX_BITS | index
                if key <= limit and key < keys[-1]:
                    _insert(patterns, key, distinct, keys)


@helper
def _insert(patterns: Array, key: int, distinct: bool, keys: Array) -> None:
    for kept in keys[: len(keys) if distinct else 0]:
        if kept | INDEX == key | INDEX and not distance(
            patterns[kept & INDEX], patterns[key & INDEX]
        ):
            return
    place = len(keys) - 1
    while place and key < keys[place - 1]:
        keys[place] = keys[place - 1]
        place -= 1
    keys[place] = key


@helper
def scan(patterns: Array, probes: Signs, packed: Array, lanes: Array, minima: Array) -> None:
    """Pack a group of probes, and give `minima[block, probe]` the least key in each block."""
    for lane in range(len(probes)):
        on, known = packed[0, lane], packed[1, lane]
        pack_state(probes[lane], on, known)
        if len(probes) >= _FEWEST_FOR_LANES:
            for word in range(len(on)):
                lanes[0, word, lane], lanes[1, word, lane] = on[word], known[word]
            continue
        for block in range(len(minima)):
            least = FAR
            for index in members(patterns, block):
                apart = known_distance(patterns[index], on, known)
                least = min(least, apart << INDEX_BITS | index)
            minima[block, lane] = least
    if len(probes) >= _FEWEST_FOR_LANES:
        _scan_in_lanes(patterns, lanes[0], lanes[1], minima)


@helper
def _scan_in_lanes(patterns: Array, on: Array, known: Array, minima: Array) -> None:
    for block in range(len(minima)):
        least = zeros_like(on) + FAR
        # Two patterns at a time halve the loads of the probes' lanes.
        for index in range(block * _BLOCK, min((block + 1) * _BLOCK, len(patterns)), 2):
            other = min(index + 1, len(patterns) - 1)
            first = second = zeros_like(on)
            for word in range(patterns.shape[1]):
                cells, mask = load(on, word * LANES), load(known, word * LANES)
                first = first + count_bits((cells ^ patterns[index, word]) & mask)
                second = second + count_bits((cells ^ patterns[other, word]) & mask)
            least = lesser(least, shifted(first, INDEX_BITS) | index)
            least = lesser(least, shifted(second, INDEX_BITS) | other)
        store(minima, block * LANES, least)


@helper
def members(patterns: Array, block: int) -> range:
    return range(block * _BLOCK, min((block + 1) * _BLOCK, len(patterns)))
