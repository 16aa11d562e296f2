"""Which binary pattern a final state is: a stored one, an inverse, a mixture or none.

A state is a mixture if it is the cell-by-cell majority of three stored patterns or inverses. That
holds just when no two of the three are wrong in the same cell.
"""

import math

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.rows import Bits
from hopfield.core.runs import INVERSE, MIXTURE, SILENT, SPURIOUS, STORED, UNSORTED, Columns
from hopfield.kernels.bits import bits_set, distance, first_equal, pack_state
from hopfield.kernels.compiled import helper, kernel

_MIXTURE_TRIES = 2**18
"""Pairs tried for each state; enough for every pair of 256 patterns and their inverses."""


def compare(patterns: Bits, states: Signs) -> Columns:
    """Each state's `match`, its `nearest` pattern, and how like that it is.

    A mixture is left `UNSORTED`, with the `packed` states for `sorted_out`.
    """
    count, words = len(states), patterns.words
    (match, nearest, wrong), (overlap, correlation) = (
        np.empty((3, count), int),
        np.empty((2, count)),
    )
    packed = np.empty((count + 1, words.shape[1]), np.uint64)
    _compare(
        words, np.ascontiguousarray(states), packed, match, nearest, wrong, overlap, correlation
    )
    return Columns(
        match=match,
        nearest=nearest,
        wrong=wrong,
        overlap=overlap,
        correlation=correlation,
        packed=packed[:-1],
    )


def sorted_out(patterns: Bits, compared: Columns) -> Columns:
    """The same columns, with mixtures told from spurious states."""
    if (compared["match"] == UNSORTED).any():
        work = np.empty((3, 2 * len(patterns)), int)
        _find_mixtures(patterns.words, patterns.size, compared["packed"], work, compared["match"])
    return Columns({name: column for name, column in compared.items() if name != "packed"})


@kernel
def _compare(
    patterns: Array,
    states: Signs,
    packed: Array,
    match: Array,
    nearest: Array,
    wrong: Array,
    overlap: Floats,
    correlation: Floats,
) -> None:
    """The last row of `packed` is work space."""
    size = states.shape[1]
    for row in range(len(states)):
        state = packed[row]
        pack_state(states[row], state, packed[-1])
        kind, index, apart, correlation[row] = STORED, first_equal(patterns, state), 0, 1
        if index < 0:
            kind, index, apart = _other_match(patterns, size, state)
            correlation[row] = _correlation(size, bits_set(patterns[index]), bits_set(state), apart)
        match[row], nearest[row], wrong[row], overlap[row] = (
            kind,
            index,
            apart,
            (size - 2 * apart) / size,
        )


@kernel
def _find_mixtures(patterns: Array, size: int, states: Array, work: Array, match: Array) -> None:
    for row in range(len(states)):
        if match[row] == UNSORTED:
            match[row] = MIXTURE if _is_mixture(patterns, size, states[row], work) else SPURIOUS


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
    return SILENT if is_silent else UNSORTED, nearest, least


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
