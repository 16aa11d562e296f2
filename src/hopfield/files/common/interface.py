"""What every format's reader is asked, and what it answers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, FilePath, Label, Shape
from hopfield.core.errors import InputError
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import Header

LabelPlace: TypeAlias = Literal["first", "last", "one-hot", "none"] | None
LABEL_PLACES = (None, "first", "last", "one-hot", "none")
SHORTEST_ROW = 16
"""Many binary rows that are shorter than this may well be no patterns."""


class NoDataError(InputError):
    """A file that holds nothing of the kind that was asked for."""


class AmbiguousShapeError(InputError):
    """A block of numbers that could be one picture or several patterns."""

    rows: Shape = ()
    """The block's shape."""


@dataclass(frozen=True)
class Request:
    """What the user, or the memory, has said about the patterns in a file."""

    shape: Shape | None = None
    labels: LabelPlace = None
    array: str | None = None
    probes: bool = False
    """If so, `shape` is the memory's, and the user cannot change it."""
    header: Header | None = None
    """The memory's columns, which a table's are matched to."""

    @property
    def size(self) -> int | None:
        """The number of cells in a pattern."""
        return (self.shape and math.prod(self.shape)) or None

    @property
    def grid(self) -> tuple[int, int] | None:
        """The rows and columns of a pattern that is written out as a grid."""
        if self.shape is None or len(self.shape) < 2:
            return None
        return self.shape[0], math.prod(self.shape[1:])

    def cuts(self, block: Shape) -> bool:
        """Whether a block is one long row of several patterns. A probe of that kind is a misfit."""
        return bool(self.size and not self.probes and block[0] == 1 and block[1] % self.size == 0)


class Style(Protocol):
    """How a file was written, in enough detail to write other patterns the same way."""

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """The contents of a file. Binary values come as bool, masked where they are unknown."""


class Source(NamedTuple):
    """The patterns of one file."""

    path: Path
    values: Array
    style: Style
    labels: list[Label] | None = None
    drawn: bool = False
    """Whether the cells were ink and paper, as opposed to numbers that the user chose."""
    gap: str | None = None
    """Where the first unknown cell is."""
    stray: str | None = None
    """Where a table that is otherwise binary has another number."""
    columns: list[str] | None = None
    """The names of a table's columns of cells."""
    bare: bool = False
    """Whether this is one block of numbers, with no header or label to say what its rows are."""
    label_column: str | None = None
    """The name of a table's column of labels."""
    literal: bool = False
    """Whether the file is marked as written here, so that nothing about it is to be guessed."""


class Entry(NamedTuple):
    """An array in a file, not yet loaded."""

    shape: Shape
    is_numbers: bool
    load: Callable[[], Any]
    """Gives a NumPy array, or for a sparse one a `scipy.sparse.coo_array`."""
    stacked: bool = False
    """Whether it was made of separate arrays, so that its first axis surely counts them."""
    marked: bool = False
    """Whether its .npz file has the mark of one that was written here."""


def holds(found: Shape, shape: Shape) -> bool:
    """Flat cells take any shape, but the rows of a picture are never cut anew."""
    if math.prod(found) != math.prod(shape):
        return False
    sizes = [[size for size in sizes if size > 1] for sizes in (found, shape)]
    return min(map(len, sizes)) <= 1 or sizes[0][0] == sizes[1][0]


def is_grid(height: int, width: int) -> bool:
    """Whether a block of numbers could be a picture: not a row, nor over four times as wide."""
    return height > 1 and width <= 4 * height


def may_be_stacked(rows: Array) -> bool:
    """Whether short binary rows repeat, as those of pictures do. Many must, more than by chance."""
    is_tall = rows.ndim == 2 and 1 < rows.shape[1] < min(len(rows), SHORTEST_ROW)
    if not (is_tall and is_binary(rows)):
        return False
    possible, weights = 2 ** rows.shape[1], 2 ** np.arange(rows.shape[1])
    by_chance = possible * (1 - (1 - 1 / possible) ** len(rows))
    distinct = len(np.unique((rows > 0) @ weights))
    return bool(distinct < (len(rows) if len(rows) <= 64 else 0.9 * by_chance))


def line_error(path: FilePath, index: int, message: str) -> InputError:
    """`graph.txt, line 14: ...`, for the line at `index`, which counts from 0."""
    return InputError(f"{path}, line {index + 1}: {message}")


def with_unknown(on: Array, unknown: Array) -> Array:
    """Bools if every cell is known, and else -1/+1 with NaN."""
    if not unknown.any():
        return on
    signs = np.where(on, np.float32(1), np.float32(-1))
    signs[unknown] = np.nan
    return signs
