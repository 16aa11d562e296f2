"""Which binary pattern a final state is: a stored one, an inverse, a mixture or none.

A state is a mixture if it is the cell-by-cell majority of three stored patterns or inverses. That
holds just when no two of the three are wrong in the same cell.
"""

import math

import numpy as np

from hopfield.core.aliases import Array, Signs
from hopfield.core.rows import Bits
from hopfield.core.runs import INVERSE, MIXTURE, SILENT, SPURIOUS, STORED, Columns
from hopfield.kernels.bits import bits_set, distance, first_equal, pack_state
from hopfield.kernels.compiled import helper, kernel

_MIXTURE_TRIES = 2**18
"""Pairs tried for each state; enough for every pair of 256 patterns and their inverses."""


def compare(patterns: Bits, states: Signs) -> Columns:
    """Each state's `match`, its `nearest` pattern, and how like that it is."""
    states, words = np.ascontiguousarray(states), patterns.words
    match, nearest, wrong = np.empty((3, len(states)), int)
    correlation = np.empty(len(states))
    bits, work = np.empty((2, words.shape[1]), np.uint64), np.empty((3, 2 * len(words)), int)
    _compare(words, states, bits, work, (match, nearest, wrong, correlation))
    overlap = (patterns.size - 2 * wrong) / patterns.size
    return Columns(
        match=match, nearest=nearest, wrong=wrong, overlap=overlap, correlation=correlation
    )


@kernel
def _compare(
    patterns: Array, states: Signs, bits: Array, work: Array, results: tuple[Array, ...]
) -> None:
    match, nearest, wrong, correlation = results
    size, state = states.shape[1], bits[0]
    for row in range(len(states)):
        pack_state(states[row], state, bits[1])
        kind, index, apart, correlation[row] = STORED, first_equal(patterns, state), 0, 1
        if index < 0:
            kind, index, apart = _other_match(patterns, size, state)
            if kind == SPURIOUS and _is_mixture(patterns, size, state, work):
                kind = MIXTURE
            correlation[row] = _correlation(size, bits_set(patterns[index]), bits_set(state), apart)
        match[row], nearest[row], wrong[row] = kind, index, apart


@helper
def _other_match(patterns: Array, size: int, state: Array) -> tuple[int, int, int]:
    """For a state that is not stored: its match, the nearest pattern, and the cells that differ."""
    nearest, least, farthest = 0, size, 0
    for index in range(len(patterns)):
        apart = distance(patterns[index], state)
        if apart == size:
            return INVERSE, index, size
        if apart < least:
            nearest, least = index, apart
        farthest = max(farthest, apart)
    is_silent = 2 * farthest < size and not bits_set(state)
    return SILENT if is_silent else SPURIOUS, nearest, least


@helper
def _correlation(size: int, first: int, second: int, wrong: int) -> float:
    """Of two states with `first` and `second` cells on; 0 if either is the same everywhere."""
    spread = math.sqrt(float(first) * (size - first) * second * (size - second))
    both = (first + second - wrong) / 2
    return (size * both - first * second) / spread if spread else 0.0


@helper
def _is_mixture(patterns: Array, size: int, state: Array, work: Array) -> bool:
    """Candidate 2k is pattern k, and 2k + 1 its inverse; `wrong` counts each one's wrong cells."""
    wrong, partners, samples, tries = work[0], work[1], work[2], 0
    for index in range(len(patterns)):
        apart = distance(patterns[index], state)
        wrong[2 * index], wrong[2 * index + 1] = apart, size - apart
    for best in range(len(wrong)):
        # The best of the three is wrong in at most a third of the cells.
        if 3 * wrong[best] > size:
            continue
        count = 0
        for other in range(len(wrong)):
            if wrong[best] <= wrong[other] <= size - 2 * wrong[best]:
                tries += 1
                if _never_both_wrong(patterns, size, state, best, other):
                    # One word rules out nearly every pair.
                    sample = np.int64(_wrong_cells(patterns, size, state, other, len(state) // 2))
                    for earlier in range(count):
                        if not sample & samples[earlier] and _never_both_wrong(
                            patterns, size, state, partners[earlier], other
                        ):
                            return True
                    partners[count], samples[count] = other, sample
                    tries, count = tries + count, count + 1
            if tries > _MIXTURE_TRIES:
                return False
    return False


@helper
def _never_both_wrong(patterns: Array, size: int, state: Array, first: int, second: int) -> bool:
    for word in range(len(state)):
        cells = _wrong_cells(patterns, size, state, first, word)
        if cells and cells & _wrong_cells(patterns, size, state, second, word):
            return False
    return True


@helper
def _wrong_cells(patterns: Array, size: int, state: Array, candidate: int, word: int) -> np.uint64:
    """One word of them, with the padding shifted out."""
    cells: np.uint64 = patterns[candidate >> 1, word] ^ state[word] ^ np.uint64(-(candidate & 1))
    return cells << np.uint64(max(0, 64 * (word + 1) - size))
