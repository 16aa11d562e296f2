"""What every format's reader is asked and answers, and how a block with no header is read."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from hopfield.core.aliases import Array, FilePath, Label, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import one_of
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import LABEL_PLACES, Header

SHORTEST_ROW = 16
"""Many binary rows that are shorter than this may well be no patterns."""
_LEAST_SIDE, _MOST_CLASSES = 8, 100
_ENOUGH_ZEROS = 16
"""With fewer, cells could look like a one-hot label by chance."""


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
    labels: str | None = None
    """The name of their column, or one of `LABEL_PLACES`."""
    array: str | None = None
    probes: bool = False
    """If so, `shape` is the memory's, and the user cannot change it."""
    columns: Header | None = None
    """The memory's, or those of the tables before, which a table's are matched to."""
    header: bool | None = None
    """Whether a table's first row has the names of its columns."""
    decimal: str | None = None
    """A table's decimal mark."""
    bits: bool = False
    """Whether only binary cells will do."""

    def __post_init__(self) -> None:
        one_of("header", self.header, (None, True, False))
        if not isinstance(self.labels, str | None):
            raise InputError(f"labels= must name a column, or be one of {', '.join(LABEL_PLACES)}")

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
    header: Header | None = None
    bare: bool = False
    """Whether this is one block of numbers, with no header or label to say what its rows are."""
    loss: str = ""
    """What a picture lost to suit a memory, as only a probe may, and how to avoid that."""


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
    distinct = np.count_nonzero(np.bincount((rows > 0) @ weights))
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


def downcast(values: Array) -> Array:
    """Whole numbers in the smallest usual integer type that holds them; others as they are."""
    low, high = values.min(), values.max()
    for dtype in (np.uint8, np.int8, np.int32):
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            whole = values.astype(dtype)
            return whole if values.dtype.kind != "f" or (whole == values).all() else values
    return values


def refuse_weights(path: Path, rows: Array) -> None:
    """A matrix of weights is no set of patterns."""
    if rows.ndim != 2 or not 2 < len(rows) == rows.shape[1]:
        return
    if (rows.diagonal() == rows[0, 0]).all() and (rows == rows.T).all() and not is_binary(rows):
        raise InputError(
            f"{path}: a symmetric matrix with a constant diagonal looks like weights; "
            f"store it with from_weights=, or give shape={rows.shape[1:]} if its rows are patterns"
        )


def split_labels(
    rows: Array, request: Request, path: Path
) -> tuple[Array, list[Label] | None, str | None]:
    """The cells and the labels of rows of numbers that have no header, and the labels' place."""
    if (place := request.labels or _label_place(rows, request, path)) in (None, "none"):
        return rows, None, None
    if place not in LABEL_PLACES or rows.shape[1] < 2:
        raise InputError(f"{path}: has no column {place!r} for labels; leave out labels=")
    if not request.labels:
        log.info("%s: took the %s column%s as the labels", path, place, "s" * (place == "one-hot"))
    if place == "one-hot":
        size = request.size or _size_before_one_hot(rows, path)
        if not _is_one_hot(rows[:, size:]):
            raise InputError(
                f"{path}: after its {size} cells, not every row has one 1 among 0s; "
                "check shape= and labels="
            )
        return rows[:, :size], rows[:, size:].argmax(axis=1).tolist(), place
    column, cells = (rows[:, 0], rows[:, 1:]) if place == "first" else (rows[:, -1], rows[:, :-1])
    return cells, numeric_labels(column), place


def _label_place(rows: Array, request: Request, path: Path) -> str | None:
    """Where the labels are, if the shape leaves no doubt or the rows are as MNIST's."""
    width = rows.shape[1]
    extra = None if request.size is None else width - request.size
    if width < 3 or extra == 0:
        return None
    if extra in (None, 1) and (place := _place_beside_pictures(rows)):
        return place
    ends = {"first": (rows[:, 0], rows[:, 1:]), "last": (rows[:, -1], rows[:, :-1])}
    place = next((end for end in ends if _is_beside_bits(*ends[end], extra is None)), None)
    if extra is None and place:
        raise InputError(
            f"{path}: its {place} column could be labels or cells, as the others are binary; "
            f'say which with labels="{place}" or labels="none"'
        )
    if extra == 1 and place:
        return place
    if extra == 1:
        fix = 'labels="first" or labels="last"'
    elif extra and 1 < extra < width and _is_one_hot(rows[:, -extra:]):
        if len(rows) * (extra - 1) >= _ENOUGH_ZEROS:
            return "one-hot"
        fix = 'labels="one-hot"'
    else:
        return None
    raise InputError(
        f"{path}: a row has {width} cells, {extra} more than a pattern of "
        f"{describe_shape(request.shape or ())}; if that is its label, say so with {fix}"
    )


def _is_beside_bits(column: Array, cells: Array, may_be_slip: bool) -> bool:
    """Whether a column has whole numbers that cannot be cells like the binary others."""
    other = np.count_nonzero((abs(column) > 1) & (column != 255))
    # One odd number among bits that repeat is a slip, which is refused by its line.
    is_rare = may_be_slip and other <= max(1, len(column) // 10)
    if is_rare and not (other and 2 < len(column) == len(np.unique(column))):
        return False
    if (column % 1).any() or not (is_binary(cells[:1]) and is_binary(cells)):
        return False
    return not is_binary(np.append(column, [np.nanmin(cells), np.nanmax(cells)]))


def _place_beside_pictures(rows: Array) -> str | None:
    """The one end column of small class numbers, if the others make a square picture of bytes."""
    side = math.isqrt(size := rows.shape[1] - 1)
    if side < _LEAST_SIDE or side**2 != size or rows.dtype != np.uint8 or rows.max() < 128:
        return None
    first, last = (end.min() < end.max() < _MOST_CLASSES for end in (rows[:, 0], rows[:, -1]))
    return None if first == last else "first" if first else "last"


def numeric_labels(column: Array) -> list[Label]:
    """Numbers as labels: 3 for 3.0, and None for NaN."""
    values = column.astype(float).tolist()
    return [
        None if value != value else int(value) if value.is_integer() else value for value in values
    ]


def _is_one_hot(columns: Array) -> bool:
    one_each = (np.count_nonzero(columns == 1, axis=1) == 1).all()
    return bool(one_each and np.isin(columns, (-1, 0, 1)).all())


def _size_before_one_hot(rows: Array, path: Path) -> int:
    """Columns of 0s could be cells or unused classes; then a square pattern decides."""
    ones_from_here = np.cumsum(rows[:, ::-1] > 0, axis=1, dtype=np.int32)[:, ::-1]
    sizes = [int(size) for size in np.flatnonzero((ones_from_here == 1).all(axis=0)) if size]
    if len(sizes) > 1:
        sizes = [size for size in sizes if math.isqrt(size) ** 2 == size]
    if len(sizes) != 1:
        raise InputError(f"{path}: cannot tell where the one-hot label starts; give shape=")
    return sizes[0]
