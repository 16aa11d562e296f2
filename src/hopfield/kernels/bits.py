"""Counting bits in kernels: overlaps with packed patterns, and the Hebbian sums that follow.

m_p = sum over i of x_pi v_i        (W v)_i = sum over p of m_p x_pi - P v_i
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from hopfield.core.aliases import Array, Signs
from hopfield.kernels.compiled import helper, kernel


def _popcount(context: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


popcount = intrinsic(_popcount)


@helper
def pack_state(state: Array, on: Array, known: Array) -> None:
    """Set the bits of the cells above 0 in `on`, and of those that are not 0 in `known`."""
    for word in range(len(on)):
        cells = state[64 * word : 64 * word + 64]
        above = nonzero = np.uint64(0)
        for bit in range(len(cells)):
            above |= np.uint64(cells[bit] > 0) << np.uint64(bit)
            nonzero |= np.uint64(cells[bit] != 0) << np.uint64(bit)
        on[word], known[word] = above, nonzero


@helper
def bits_set(words: Array) -> int:
    total = 0
    for word in words:
        total += popcount(word)
    return total


@helper
def first_equal(patterns: Array, state: Array) -> int:
    """The index of the first packed pattern that equals this packed state, or -1."""
    for index in range(len(patterns)):
        word = 0
        while patterns[index, word] == state[word]:
            word += 1
            if word == len(state):
                return index
    return -1


@helper
def index_among(patterns: Array, state: Array, work: Array) -> int:
    """The same for a state of signs, or -1 if any cell is unknown. `work` has two rows."""
    pack_state(state, work[0], work[1])
    return first_equal(patterns, work[0]) if bits_set(work[1]) == len(state) else -1


@helper
def distance(first: Array, second: Array) -> int:
    """The number of cells in which two packed patterns differ."""
    total = 0
    for word in range(len(first)):
        total += popcount(first[word] ^ second[word])
    return total


@helper
def known_distance(first: Array, second: Array, known: Array) -> int:
    """The same, over the cells that are set in `known`."""
    total = 0
    for word in range(len(first)):
        total += popcount((first[word] ^ second[word]) & known[word])
    return total


def overlap_sums(patterns: Array, values: Signs, out: Array) -> int:
    """Write m for each row of -1, 0 and +1 into the first columns of `out`.

    Returns the largest sum of |m| in a row, which bounds the patterns' sum weighted by m.
    """
    work = np.empty((2, patterns.shape[1]), np.uint64)
    return _overlap_sums(patterns, np.ascontiguousarray(values), work, out)


def hebbian_sums(signs: Signs, bits: Array, values: Signs, dtype: np.dtype[Any]) -> Array:
    """The raw W v for each row v, given the patterns both as signs and as bits.

    `dtype` need only hold the results: what wraps round on the way, wraps back.
    """
    overlaps, sums = np.empty((len(values), len(signs)), dtype), np.empty(values.shape, dtype)
    overlap_sums(bits, values, overlaps)
    blend(signs, overlaps, values, sums)
    return sums


@kernel
def _overlap_sums(patterns: Array, values: Signs, work: Array, out: Array) -> int:
    on, known, reach = work[0], work[1], 0
    for row in range(len(values)):
        pack_state(values[row], on, known)
        cells, total = bits_set(known), 0
        for index in range(len(patterns)):
            overlap = cells - 2 * known_distance(patterns[index], on, known)
            out[row, index], total = overlap, total + abs(overlap)
        reach = max(reach, total)
    return reach


@kernel
def blend(signs: Signs, overlaps: Array, values: Signs, sums: Array) -> None:
    """Write the patterns' sum, weighted by each row of overlaps, less P times the `values`."""
    count, size = signs.shape
    for row in range(len(sums)):
        total, m = sums[row], overlaps[row]
        for unit in range(size):
            total[unit] = -count * values[row, unit]
        # Four patterns at a time save three of every four loads and stores of the total.
        for p in range(0, count - 3, 4):
            a, b, c, d = m[p], m[p + 1], m[p + 2], m[p + 3]
            w, x, y, z = signs[p], signs[p + 1], signs[p + 2], signs[p + 3]
            for unit in range(size):
                total[unit] += a * w[unit] + b * x[unit] + c * y[unit] + d * z[unit]
        for p in range(count - count % 4, count):
            a, w = m[p], signs[p]
            for unit in range(size):
                total[unit] += a * w[unit]
