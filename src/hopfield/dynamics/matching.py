"""Naming what a recall came to, by XOR and popcount on packed patterns.

A state is a mixture if it is the cell-by-cell majority of three stored patterns or inverses. That
holds just when no two of the three are wrong in the same cell.
"""

from typing import Any

import numpy as np

from hopfield.core.arrays import Array, Signs
from hopfield.core.patterns import BinaryPatterns, pack
from hopfield.core.results import INVERSE, MATCHES, MIXTURE, SPURIOUS, STORED
from hopfield.dynamics.bits import distance, known_distance, popcount
from hopfield.dynamics.compiled import helper, kernel

_MIXTURE_TRIES = 2**18
"""Pairs tried for each state; enough for every pair of 256 patterns and their inverses."""


def match_fields(stored: BinaryPatterns, probes: Signs, states: Signs) -> dict[str, Any]:
    """The fields of a `Result` that compare each probe and final state with the patterns."""
    count = len(states)
    found = np.empty((4, count), np.int64)
    packed = pack(np.concatenate([states > 0, probes > 0, probes != 0]))
    work = np.empty((2, 2 * len(stored)), np.int64)
    _match(stored.bits, stored.size, packed.reshape(3, count, packed.shape[1]), work, found)
    match, nearest, wrong, ambiguous = found
    index = np.where(match == STORED, nearest, -1)
    return {
        "match": MATCHES[match],
        "index": index,
        "label": stored.labels.of(index),
        "nearest": nearest,
        "overlap": (stored.size - 2 * wrong) / stored.size,
        "ambiguous": ambiguous != 0,
    }


def overlaps(stored: BinaryPatterns, states: Signs) -> Array:
    """The mean of state x pattern, for each state and each pattern. Unknown cells count as 0."""
    sums = np.empty((len(states), len(stored)))
    _overlap_sums(stored.bits, pack(states > 0), pack(states != 0), sums)
    return np.divide(sums, stored.size, out=sums)


@kernel
def _overlap_sums(patterns: Array, states: Array, known: Array, sums: Array) -> None:
    for row in range(len(states)):
        cells = 0
        for word in known[row]:
            cells += popcount(word)
        for index in range(len(patterns)):
            sums[row, index] = cells - 2 * known_distance(patterns[index], states[row], known[row])


@kernel
def _match(patterns: Array, size: int, packed: Array, work: Array, found: Array) -> None:
    """`packed` holds the states, the probes and the probes' known cells."""
    wrong = work[0]
    for row in range(packed.shape[1]):
        state, nearest, farthest = packed[0, row], 0, 0
        least, most = size + 1, -1
        for index in range(len(patterns)):
            apart = distance(patterns[index], state)
            wrong[2 * index], wrong[2 * index + 1] = apart, size - apart
            if apart < least:
                nearest, least = index, apart
            if apart > most:
                farthest, most = index, apart
        if least == 0:
            match = STORED
        elif most == size:
            match, nearest, least = INVERSE, farthest, size
        else:
            match = MIXTURE if _is_mixture(patterns, size, state, wrong, work[1]) else SPURIOUS
        found[0, row], found[1, row], found[2, row] = match, nearest, least
        found[3, row] = _is_ambiguous(patterns, packed[1, row], packed[2, row])


@helper
def _is_ambiguous(patterns: Array, probe: Array, known: Array) -> bool:
    nearest, least, tied = 0, 2**62, False
    for index in range(len(patterns)):
        apart = known_distance(patterns[index], probe, known)
        if apart < least:
            nearest, least, tied = index, apart, False
        elif apart == least and not tied:
            tied = distance(patterns[index], patterns[nearest]) > 0
    return tied


@helper
def _is_mixture(patterns: Array, size: int, state: Array, wrong: Array, partners: Array) -> bool:
    """Candidate 2k is pattern k, and 2k + 1 its inverse; `wrong` counts each one's wrong cells."""
    tries = 0
    for best in range(len(wrong)):
        # The best of the three is wrong in at most a third of the cells.
        if 3 * wrong[best] > size:
            continue
        count = 0
        for other in range(len(wrong)):
            if wrong[best] <= wrong[other] <= size - 2 * wrong[best]:
                tries += 1
                if _never_both_wrong(patterns, size, state, best, other):
                    for earlier in partners[:count]:
                        if _never_both_wrong(patterns, size, state, earlier, other):
                            return True
                    partners[count] = other
                    tries, count = tries + count, count + 1
            if tries > _MIXTURE_TRIES:
                return False
    return False


@helper
def _never_both_wrong(patterns: Array, size: int, state: Array, first: int, second: int) -> bool:
    flip_first, flip_second = np.uint64(-(first & 1)), np.uint64(-(second & 1))
    for word in range(len(state)):
        both = patterns[first >> 1, word] ^ state[word] ^ flip_first
        both &= patterns[second >> 1, word] ^ state[word] ^ flip_second
        if both << np.uint64(max(0, 64 * (word + 1) - size)):
            return False
    return True
