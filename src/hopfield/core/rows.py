"""Plain rows of cells, as models take them. Binary ones are packed, 64 cells to a word.

How like a pattern x a state s is has two measures, which run from 1 (the same) to -1:

    overlap = x's / (|x| |s|), which for -1/+1 cells is the textbook's x's / N
    correlation = the same, once x and s have each lost their mean (Pearson)

They agree for unbiased patterns. Sparse ones overlap by chance, and only their correlation is 0.
"""

import math
import weakref
from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.threads import cached


@dataclass(frozen=True, eq=False)
class Bits:
    """Rows of `size` binary cells: cell i is bit i % 64 of word i // 64."""

    words: Array
    size: int

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: slice | Array) -> "Bits":
        return Bits(self.words[rows], self.size)

    def signs(self, rows: slice | Array = slice(None)) -> Signs:
        """These rows as -1/+1."""
        signs = np.unpackbits(self.words[rows].view(np.uint8), 1, self.size, "little").view(np.int8)
        signs *= 2
        signs -= 1
        return signs

    @cached
    def first_copies(self) -> Array:
        """For each row, the index of the first one that equals it."""
        rows = np.ascontiguousarray(self.words).view(f"V{8 * self.words.shape[1]}")[:, 0]
        distinct = np.unique_all(rows)
        return distinct.indices[distinct.inverse_indices]


def pack(cells: Mask) -> Array:
    """Rows of bools as rows of words."""
    packed = np.packbits(cells, axis=1, bitorder="little")
    words = np.zeros((len(cells), -(-cells.shape[1] // 64)), "<u8")
    words.view(np.uint8)[:, : packed.shape[1]] = packed
    return words


def signs_beyond(values: Array, slack: float = 0) -> Signs:
    """+1 or -1 for each value, and 0 for NaN or one within `slack` of 0."""
    return (values > slack).view(np.int8) - (values < -slack).view(np.int8)


def has_zero(signs: Signs | Mask) -> bool:
    """Whether any is 0: an unknown cell, or False."""
    return bool(np.count_nonzero(signs) < signs.size)


def rows_of(array: Array, part: slice | Array) -> Array:
    """Part of an array whose single row, if it has only one, serves every probe."""
    return array if len(array) == 1 else array[part]


_UNIFORM = 1e-12
"""With no more than this share of its square left once its mean is gone, a row is all one value."""


def directions(rows: Array) -> Floats:
    """Each row at length 1, or 0 if it is all 0. The dot product of two is their overlap."""
    values = np.nan_to_num(rows.astype(np.float64))
    values /= np.maximum(abs(values).max(axis=1, keepdims=True), np.finfo(float).tiny)
    return np.asarray(values / np.maximum(np.linalg.norm(values, axis=1, keepdims=True), 1))


def correlations(states: Floats, patterns: Floats, overlaps: Floats) -> Floats:
    """Of each row with its pattern, from their `directions` and overlap; 0 if one is uniform."""
    first, second = (rows.sum(axis=1) / rows.shape[1] ** 0.5 for rows in (states, patterns))
    spreads = 1 - np.square([first, second])
    spreads[spreads < _UNIFORM] = np.inf
    return np.asarray((overlaps - first * second) / np.sqrt(spreads.prod(axis=0))).clip(-1, 1)


_rooms: weakref.WeakValueDictionary[tuple[int, int], Array] = weakref.WeakValueDictionary()
"""Arrays that have rows to spare, by their `id` and the count of their rows in use."""


def grown(rows: Array, more: Array) -> Array:
    """`rows` and then `more`, with room behind them, so that adding a row seldom copies the rest.

    Rows in use never change, so whoever holds the shorter array needs no lock. Only the first who
    adds to an array gets its room.
    """
    count, total = len(rows), len(rows) + len(more)
    dtype = np.promote_types(rows.dtype, more.dtype) if count else more.dtype
    room = _rooms.pop((id(rows.base), count), None)
    if room is None or total > len(room) or room.dtype != dtype:
        room = np.empty((total + total // 8, *more.shape[1:]), dtype)
        room[:count] = rows
    room[count:total], _rooms[id(room), total] = more, room
    return room[:total]


def range_of(rows: Array) -> tuple[float, float]:
    """The least and the greatest cell."""
    return (float(rows.min()), float(rows.max())) if rows.size else (math.inf, -math.inf)
