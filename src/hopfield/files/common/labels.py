"""Labels: the columns of a table that hold them, and their text."""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape
from hopfield.files.common.formulas import unescape_formula
from hopfield.files.common.interface import LabelPlace, Request
from hopfield.files.text.numbers import downcast
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import LABEL_NAMES

NAMES = re.compile(f"{LABEL_NAMES.pattern}|y", re.IGNORECASE)
"""What people call the column or array of labels."""

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FLOAT = re.compile(r"-?[0-9]+(\.[0-9]+)?(e-[0-9]+)?")
_LEAST_SIDE, _MOST_CLASSES = 8, 100
_ENOUGH_ZEROS = 16
"""With fewer, cells could look like a one-hot label by chance."""


def as_labels(texts: Sequence[str]) -> list[Label] | None:
    """Numbers if all are written as Python writes those, and else text. An empty one is None."""
    if not any(texts):
        return None
    if all(map(_WHOLE.fullmatch, filter(None, texts))):
        return [int(text) if text else None for text in texts]
    if all(_WHOLE.fullmatch(text) or _is_float(text) for text in filter(None, texts)):
        return numeric_labels(np.array([text or "nan" for text in texts], float))
    return [unescape_formula(text) or None for text in texts]


def label_place(rows: Array, request: Request, path: Path) -> LabelPlace:
    """Where the labels are among columns that are all numbers, as far as that can be told."""
    width = rows.shape[1]
    extra = None if request.size is None else width - request.size
    if request.labels or width < 3:
        return request.labels
    if extra in (None, 1):
        if _counts_classes(rows[:, 0], rows[:, 1:], bool(extra)):
            return "first"
        if _counts_classes(rows[:, -1], rows[:, :-1], bool(extra)):
            return "last"
        if place := _place_beside_pictures(rows):
            log.info('%s: took the %s column as labels; labels="none" keeps it', path, place)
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


def may_have_labels(rows: Array) -> bool:
    """Whether `label_place` might take an end column of these rows for labels."""
    beside = is_binary(rows[:, 1:]) or is_binary(rows[:, :-1])
    return beside or _place_beside_pictures(downcast(rows)) is not None


def split_labels(
    rows: Array, place: LabelPlace, request: Request, path: Path
) -> tuple[Array, list[Label] | None]:
    """The cells and the labels of rows of numbers."""
    if place in (None, "none"):
        return rows, None
    if rows.shape[1] < 2:
        raise InputError(f"{path}: has one column, so no room for labels; leave out labels=")
    if place == "one-hot":
        size = request.size or _size_before_one_hot(rows, path)
        if not _is_one_hot(rows[:, size:]):
            raise InputError(
                f"{path}: after its {size} cells, not every row has one 1 among 0s; "
                "check shape= and labels="
            )
        return rows[:, :size], rows[:, size:].argmax(axis=1).tolist()
    column, cells = (rows[:, 0], rows[:, 1:]) if place == "first" else (rows[:, -1], rows[:, :-1])
    return cells, numeric_labels(column)


def numeric_labels(column: Array) -> list[Label]:
    """Numbers as labels: 3 for 3.0, and None for NaN."""
    values = column.astype(float).tolist()
    return [
        None if value != value else int(value) if value.is_integer() else value for value in values
    ]


def _is_float(text: str) -> bool:
    """Not `1.10` or `1.0`, whose spelling a number would lose."""
    return bool(_FLOAT.fullmatch(text)) and repr(float(text)) == text and not text.endswith(".0")


def _counts_classes(column: Array, cells: Array, expected: bool) -> bool:
    """Whether an end column has whole numbers that cannot be cells like the binary others."""
    if not (column == np.floor(column)).all():
        return False
    other = ~np.isin(column, (-1, 0, 1, 255))
    # One odd number in a column is more likely a slip than a label.
    distinct = len(column) > 2 and len(np.unique(column)) == len(column)
    enough = expected or distinct or np.count_nonzero(other) > max(1, len(column) // 10)
    if not (enough and is_binary(cells[:1]) and is_binary(cells)):
        return False
    return not is_binary(np.append(column, [np.nanmin(cells), np.nanmax(cells)]))


def _place_beside_pictures(rows: Array) -> LabelPlace:
    """The one end column of small class numbers, if the others make a square picture of bytes."""
    side = math.isqrt(size := rows.shape[1] - 1)
    if side < _LEAST_SIDE or side**2 != size or rows.dtype != np.uint8 or rows.max() < 128:
        return None
    first, last = (end.min() < end.max() < _MOST_CLASSES for end in (rows[:, 0], rows[:, -1]))
    return None if first == last else "first" if first else "last"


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
