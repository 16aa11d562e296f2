"""Files of weights and thresholds, as programs save them and as students type them."""

from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import numpy as np

from hopfield.core.aliases import Array, FilePath
from hopfield.core.errors import InputError
from hopfield.core.wording import describe_shape
from hopfield.files.arrays.containers import ArrayStyle, array_format, read_array
from hopfield.files.text.blocks import CAPTION
from hopfield.files.text.headers import table_of_numbers
from hopfield.files.text.lines import (
    csv_text,
    find_separator,
    read_lines,
    split_cells,
    strip_markup,
)
from hopfield.files.text.numbers import is_count, number
from hopfield.files.text.table import Table
from hopfield.saving.atomic import replacing
from hopfield.saving.targets import check_suffix


def read_matrix(path: FilePath, array: str | None = None, sparse: bool = False) -> Any:
    """A square matrix, without its title, size header, or names of rows and columns.

    With `sparse`, one that was saved so stays a `scipy.sparse.coo_array`.
    """
    matrix = _read_numbers(Path(path), array, sparse)
    if matrix.ndim == 2 and matrix.shape[0] == matrix.shape[1]:
        return matrix
    if not isinstance(matrix, np.ndarray):
        matrix = _read_numbers(Path(path), array)
    if matrix.ndim == 2 and matrix.shape[1] == len(matrix) + 1 and _counts(matrix[:, 0]):
        matrix = matrix[:, 1:]
    elif matrix.ndim == 2 and len(matrix) == matrix.shape[1] + 1 and _counts(matrix[0]):
        matrix = matrix[1:]
    if matrix.ndim != 2 or len(matrix) != matrix.shape[1]:
        raise InputError(
            f"{path}: holds {describe_shape(matrix.shape)} numbers; "
            "weights must be a square matrix, with a row and a column for each unit"
        )
    return matrix


def read_vector(path: FilePath, array: str | None = None) -> Array:
    """A row or a column of numbers, or a grid of them row by row."""
    return _read_numbers(Path(path), array).reshape(-1)


def write_matrix(path: FilePath, matrix: Any) -> None:
    """Write a matrix exactly, as .csv, .tsv, .txt, .npy, .npz or .mat."""
    matrix = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    separators = {".csv": ",", ".tsv": "\t", ".txt": " "}
    styles = {f".{name}": ArrayStyle(name, "weights") for name in ("npy", "npz", "mat")}
    suffix = check_suffix(path, "a matrix", *separators, *styles)
    with replacing(path) as file:
        if suffix in styles:
            file.write(styles[suffix].encode(matrix, None))
            return
        whole = bool(np.abs(matrix).max() < 2**53 and (matrix == np.rint(matrix)).all())
        for row in matrix:
            cells = row.astype(np.int64) if whole else row
            file.write(csv_text([cells.tolist()], separators[suffix]).encode())


def _counts(cells: Array) -> bool:
    return bool(len(cells) > 2 and cells[0] in (0, 1) and (np.diff(cells) == 1).all())


def _read_numbers(path: Path, array: str | None, sparse: bool = False) -> Array:
    if format := array_format(path):
        return cast(Array, read_array(path, format, array, sparse)[1])
    lines = strip_markup(read_lines(path, array))
    table = _without_corner_row(table_of_numbers(path, lines, find_separator(lines)))
    layout, width = table.layout, table.width
    named = width > 1 and (
        table.is_text(0) or table.header[:1] == [""] or not any(row[0] for row in table.samples)
    )
    rows = table.rows
    for at in layout.indices(CAPTION, rows[0], rows[-1]):
        if not layout.lines[at].lstrip().startswith(("#", "%")):
            raise layout.error(at, f"expected a row of {width - named} numbers")
    numbers = table.read(rows, width, [0] * named).numbers[:, named:]
    if (missing := np.isnan(numbers).any(axis=1)).any():
        raise layout.error(rows[missing.argmax()], "has an empty cell; give a number there, or 0")
    return numbers.astype(np.float64)


def _without_corner_row(table: Table) -> Table:
    """Numbered columns over numbered rows: the first row counts, after an empty or named corner."""
    layout, first = table.layout, table.layout.blocks[0].start
    names = [name for name in split_cells(layout.lines[first], table.separator) if name]
    names = names[number(names[0]) is None :]
    if not (is_count(names) and len(names) + 1 == len(table.rows) == table.width > 2):
        return table
    return replace(table, layout=layout.without(first), header=["", *names])
