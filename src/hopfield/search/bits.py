"""Searching packed patterns, by XOR and popcount.

A pattern's *key* is its distance from the probe, and then its index. A scan keeps the least key in
each block of patterns, and has no branch. Only the few blocks that matter are then read again.
"""

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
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
from hopfield.kernels.lanes import LANES, aligned_zeros, count_bits, lesser, load, store, zeros_like
from hopfield.search.matches import compare

INDEX_BITS = 30
INDEX, FAR = 2**INDEX_BITS - 1, 2**62

KEPT_IN_ORDER = 128
"""For more neighbours than this, sorting all the patterns is quicker than keeping the best."""

_BLOCK = 16
_FEWEST_FOR_LANES = 6


class BitIndex:
    """Binary patterns, compared with rows of signs over the cells that are not 0."""

    def __init__(self, patterns: Bits) -> None:
        self.patterns = patterns

    def neighbours(self, probes: Signs, count: int) -> Array:
        """The `count` nearest to each probe, best first and without copies; then -1."""
        keys = self._least_keys(probes, count, True)[0]
        return np.where(keys < FAR, keys & INDEX, -1)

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
        """The `closest` pattern to each probe, its `rival`, and whether they are `ambiguous`.

        Unless it is `repeated` or ambiguous, the closest is stored only once.
        """
        keys, repeated = self._least_keys(probes, 2, True)
        first, second = keys.T
        rival, tied = np.where(second < FAR, second, first) & INDEX, first ^ second <= INDEX
        return Columns(closest=first & INDEX, rival=rival, ambiguous=tied, repeated=repeated)

    def ranked(self, probes: Signs, count: int) -> Columns:
        """The `index` and `distance` of the `count` nearest. Of equals, the first leads."""
        known = np.count_nonzero(probes, axis=1, keepdims=True)
        if count <= KEPT_IN_ORDER:
            keys = self._least_keys(probes, count, False)[0]
        else:
            sums = np.empty((len(probes), len(self.patterns)), np.int64)
            overlap_sums(self.patterns.words, probes, sums)
            keys = np.sort((known - sums) // 2 << INDEX_BITS | np.arange(sums.shape[1]))[:, :count]
        return Columns(
            index=keys & INDEX, distance=(keys >> INDEX_BITS) / np.where(known, known, np.nan)
        )

    def first(self, count: int) -> "BitIndex":
        """The same for the first so many patterns."""
        return BitIndex(self.patterns[:count])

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

    def _least_keys(self, probes: Signs, count: int, distinct: bool) -> tuple[Array, Mask]:
        keys, repeated = np.empty((len(probes), count), np.int64), np.empty(len(probes), bool)
        words, work = self.patterns.words, self.work_space(len(probes))
        _find_nearest(words, np.ascontiguousarray(probes), distinct, *work, keys, repeated)
        return keys, repeated


@kernel
def _find_nearest(
    patterns: Array,
    probes: Signs,
    distinct: bool,
    packed: Array,
    lanes: Array,
    minima: Array,
    keys: Array,
    repeated: Mask,
) -> None:
    for row in range(len(probes)):
        lane = row % LANES
        if lane == 0:
            scan(patterns, probes[row : row + LANES], packed, lanes, minima)
        on, known = packed[0, lane], packed[1, lane]
        repeated[row] = least_keys(patterns, on, known, minima[:, lane], distinct, keys[row])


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
) -> bool:
    """Fill `keys` with one probe's least, in order, from the `minima` of its scan.

    If they must be `distinct`, it returns whether it met any copies.
    """
    met = False
    for place in range(len(keys)):
        keys[place] = FAR
    for block in range(len(minima)):
        if minima[block] < keys[-1]:
            met |= _insert(patterns, minima[block], distinct, keys)
    for block in range(len(minima)):
        if minima[block] < keys[-1]:
            for index in members(patterns, block):
                key = known_distance(patterns[index], on, known) << INDEX_BITS | index
                if minima[block] < key < keys[-1]:
                    met |= _insert(patterns, key, distinct, keys)
    return met


@helper
def _insert(patterns: Array, key: int, distinct: bool, keys: Array) -> bool:
    """The key takes the place of the last, or of a later copy of its pattern."""
    place, is_copy = len(keys) - 1, False
    for at in range(len(keys) if distinct else 0):
        is_level = keys[at] | INDEX == key | INDEX
        if is_level and not distance(patterns[keys[at] & INDEX], patterns[key & INDEX]):
            place, key, is_copy = at, min(key, keys[at]), True
    while place and key < keys[place - 1]:
        keys[place] = keys[place - 1]
        place -= 1
    keys[place] = key
    return is_copy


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
            least = lesser(least, first << INDEX_BITS | index)
            least = lesser(least, second << INDEX_BITS | other)
        store(minima, block * LANES, least)


@helper
def members(patterns: Array, block: int) -> range:
    return range(block * _BLOCK, min((block + 1) * _BLOCK, len(patterns)))
