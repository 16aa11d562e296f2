"""Which axes count patterns, which are a pattern's own shape, and how that is laid out."""

import math
from typing import Any, TypeVar

import numpy as np

from hopfield.core.aliases import Array, Mask, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import as_shape, finite_numbers, numbers, one_of
from hopfield.core.wording import describe_shape
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import is_named

T = TypeVar("T")

SHORTEST_SIDE = 16
"""Of a picture."""


def stack_of_patterns(patterns: Any, shape: Any = None, name: str = "patterns") -> Array:
    """`patterns` with a first axis that counts them. A flat vector is one pattern."""
    array = numbers(name, patterns)
    if array.ndim and not len(array) and (shape is not None or array.ndim > 1):
        return array.reshape(0, *as_shape(array.shape[1:] if shape is None else shape))
    if array.size == 0 or array.ndim == 0:
        raise InputError(
            f"there are no {name}; give an array of cells, or [] and shape= for an empty memory"
        )
    if shape is None:
        return array[None] if array.ndim == 1 else array
    shape = as_shape(shape)
    if math.prod(shape) not in (array.size, array[0].size):
        raise InputError(
            f"{name} of {describe_shape(array.shape)} do not fit shape= {describe_shape(shape)}; "
            f"give one pattern of {math.prod(shape)} cells, or several along the first axis"
        )
    return array.reshape(-1, *shape)


def refuse_square(patterns: Any, name: str = "patterns") -> None:
    """A square 2-D array may well be one picture, unless it has many rows of unrelated floats."""
    if is_named(patterns):
        return
    shape = (array := numbers(name, patterns)).shape
    if len(shape) == 2 and shape[0] == shape[1] > 1 and not _are_vectors(array):
        raise InputError(
            f"{name} of {describe_shape(shape)} could be one picture or {shape[0]} patterns; "
            f"give shape={shape} for one picture, or shape={shape[:1]} for a pattern a row"
        )


@np.errstate(all="ignore")
def _are_vectors(rows: Array) -> bool:
    """In a picture, the next row is far nearer than one that is half the picture away."""
    if rows.dtype.kind != "f" or len(rows) < SHORTEST_SIDE or is_binary(rows):
        return False
    near, far = (abs(rows[step:] - rows[:-step]).mean() for step in (1, len(rows) // 2))
    return bool(near > 0.9 * far)


def arranged(size: int, shape: Any) -> Shape:
    """The shape of `size` units: flat, unless the user gives one."""
    sizes = (size,) if shape is None else as_shape(shape)
    if math.prod(sizes) != size:
        raise InputError(
            f"shape= gives {_cells(sizes)}, but there are {size} units; make them agree"
        )
    return sizes


def is_batch(array: Array, shape: Shape, name: str = "probe") -> bool:
    """False for one item of `shape`, or flat; True if there is one more leading axis."""
    if array.shape == shape or array.shape == (size := math.prod(shape),):
        return False
    if array.shape[1:] in (shape, (size,)):
        return True
    is_one = array.ndim <= len(shape) or array.size == size
    found = array.shape if is_one else array.shape[1:]
    raise InputError(
        f"{name} has {_cells(found)}, but this memory's patterns have {_cells(shape)}; "
        "give that shape, or a flat vector, or a batch of either"
    )


def per_probe(name: str, values: Any, shape: Shape, count: int = 1) -> Array:
    """A number, one for each cell, or one for each cell of each probe, as 1 or `count` rows."""
    array = finite_numbers(name, values)
    size = math.prod(shape)
    if array.ndim == 0:
        return np.full((1, size), array)
    if is_batch(array, shape, name) and len(array) not in (1, count):
        wanted = "one row" if count == 1 else f"one row, or one for each of the {count} probes"
        raise InputError(f"{name} has {len(array)} rows; give {wanted}")
    return array.reshape(-1, size)


def held_cells(clamp: Any, known: Mask, shape: Shape) -> Mask:
    """The cells that `clamp=` holds: none, all the known ones, or the known ones in a mask."""
    if np.ndim(clamp) == 0:
        return known & bool(one_of("clamp", clamp, (False, True, None)))
    mask = per_probe("clamp", clamp, shape, len(known))
    if not np.isin(mask, (0, 1)).all():
        raise InputError("clamp= must be True, False, or a mask that is True at the cells to hold")
    return np.asarray(known & mask.astype(bool))


def read_only(array: T) -> T:
    """A dense or sparse array that refuses edits, which would never reach the memory it shows."""
    entries: Any = array
    (entries if isinstance(entries, np.ndarray) else entries.data).flags.writeable = False
    return array


def _cells(shape: Shape) -> str:
    return f"{math.prod(shape)} cells" + (f" ({describe_shape(shape)})" if len(shape) > 1 else "")


_LONGEST_ROW = 48


def is_colour(shape: Shape) -> bool:
    """Whether the last axis holds RGB or RGBA channels."""
    return len(shape) == 3 and shape[2] in (3, 4)


def grid_of(shape: Shape) -> tuple[int, int]:
    """The rows and columns that show a pattern. A long flat one is wrapped into a near square."""
    if is_colour(shape):
        return shape[0], shape[1]
    size = math.prod(shape)
    if len(shape) > 1 and shape[-1] > 1:
        return size // shape[-1], shape[-1]
    columns = size if size <= _LONGEST_ROW else math.isqrt(size - 1) + 1
    return -(-size // columns), columns


def laid_out(cells: Array, grid: tuple[int, int], blank: object) -> Array:
    """One item a cell along the first axis, as rows and columns, with `blank` after the last."""
    picture = np.full((math.prod(grid), *cells.shape[1:]), blank, cells.dtype)
    picture[: len(cells)] = cells
    return picture.reshape(*grid, *cells.shape[1:])
