"""Square matrices of weights or distances, as programs save them and as students type them."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, FilePath, Floats
from hopfield.core.errors import InputError, require_room
from hopfield.core.wording import describe_shape
from hopfield.files.arrays import ArrayStyle, array_format, read_one_matrix
from hopfield.files.problems.problem import (
    Problem,
    Records,
    holds_names,
    is_count,
    numbered,
    whole_if_possible,
)
from hopfield.files.text.delimited import table_of_numbers, table_under_header
from hopfield.files.text.layout import CAPTION
from hopfield.files.text.lines import (
    csv_text,
    find_separator,
    read_lines,
    rstrip_cells,
    strip_markup,
    unescaped,
)
from hopfield.patterns.numerals import is_word, number
from hopfield.saving.atomic import replacing
from hopfield.saving.targets import check_suffix

BLANK = ("", "-")


def find_square(table: Records) -> tuple[dict[int, list[str]], list[str], list[str]]:
    """A matrix's rows, their names, and the header's names if it has one for each row.

    The names may be numbers, as pandas writes them.
    """
    header, rows = table.header, dict(table.body)
    top = rows[table.rows[0]]
    if not header and len(top) == len(rows) - 1 > 2 and is_count(top):
        header = rows.pop(table.rows[0])
    firsts = [cells[0] for cells in rows.values()]
    worded = 2 * sum(number(cell) is None and cell != "-" for cell in firsts) > len(rows)
    worded |= holds_names(firsts) and all(len(cells) == len(rows) + 1 for cells in rows.values())
    columns = header[-len(rows) :] if len(header) in (len(rows), len(rows) + 1) else []
    if worded or (firsts == columns and len(header) > len(rows)):
        return {row: cells[1:] for row, cells in rows.items()}, firsts, columns
    return rows, columns, columns


def read_square(table: Records, hollow: bool) -> Problem:
    """The matrix, with 0 for an empty diagonal or side. A `hollow` matrix has a zero diagonal."""
    rows, names, columns = find_square(table)
    size, lines = len(rows), list(rows)
    for row, cells in rows.items():
        if len(cells) > size:
            found = f"found {len(cells)} numbers, but the matrix has {size} rows"
            raise table.error(row, f"{found}; it must be square")
    if sum(map(len, rows.values())) < size * (size - 1) // 2:
        raise InputError(f"{table.path}: has {size:,} rows but fewer columns; it must be square")
    require_room(8 * size**2, f"{table.path}: its matrix", "list the edges instead")
    values = np.full((size, size), np.nan)
    for at, numbers in enumerate(values.T):
        cells = [one[at] if at < len(one) else "" for one in rows.values()]
        filled = [place for place, cell in enumerate(cells) if cell not in BLANK]
        numbers[filled] = table.finite([lines[i] for i in filled], [cells[i] for i in filled])
    if columns != names and len(set(names)) == size and set(columns) == set(names):
        values = values[:, [columns.index(name) for name in names]]
    _require_whole_or_triangle(table, lines, values, hollow)
    names = list(map(unescaped, names)) or numbered(size)
    return Problem(whole_if_possible(np.nan_to_num(values)), names)


def _require_whole_or_triangle(
    table: Records, rows: list[int], values: Floats, hollow: bool
) -> None:
    """Any other gap may be a lost cell, which has moved the cells after it to wrong columns."""
    gaps, below = np.isnan(values), np.tri(len(values), k=-1, dtype=bool)
    empty = [side for side in (below, below.T) if gaps[side].all()]
    if empty:
        gaps &= ~empty[0]
    if empty and hollow and len(values) > 1 and (np.nan_to_num(values.diagonal()) != 0).all():
        raise table.error(rows[0], "starts a triangle with no diagonal; add its zeros")
    if np.isnan(values.diagonal()).all():
        np.fill_diagonal(gaps, False)
    if gaps.any():
        row, column = np.argwhere(gaps)[0]
        found = f"has no number for column {column + 1} of {len(values)}"
        raise table.error(rows[row], f"{found}; fill the whole matrix, or one triangle")


def read_matrix(
    path: FilePath, array: str | None = None, sparse: bool = False, decimal: str | None = None
) -> Any:
    """A square matrix, without its title, size header, or names of rows and columns.

    `array` may end in `{2}`, for the second matrix of a stack. With `sparse`, one that was saved
    so stays a `scipy.sparse.coo_array`.
    """
    matrix = _read_numbers(Path(path), array, decimal, sparse)
    is_dense = isinstance(matrix, np.ndarray) and matrix.ndim == 2
    extra = matrix.shape[1] - len(matrix) if is_dense else 0
    if extra == 1 and _numbers_units(matrix[:, 0]):
        matrix = matrix[:, 1:]
    elif extra == -1 and _numbers_units(matrix[0]):
        matrix = matrix[1:]
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"{path}: holds {describe_shape(matrix.shape)} numbers; "
            "weights must be a square matrix, with a row and a column for each unit"
        )
    return matrix


def read_vector(path: FilePath, decimal: str | None = None) -> Array:
    """A row or a column of numbers, or a grid of them row by row."""
    return np.ravel(_read_numbers(Path(path), None, decimal))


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
        for row in whole_if_possible(matrix):
            file.write(csv_text([row.tolist()], separators[suffix]).encode())


def _numbers_units(cells: Array) -> bool:
    return len(cells) > 2 and is_count(list(map(str, cells)))


def _read_numbers(path: Path, array: str | None, decimal: str | None, sparse: bool = False) -> Any:
    if format := array_format(path):
        return read_one_matrix(path, format, array, sparse)
    lines = strip_markup(read_lines(path, array))
    text = table_under_header(path, lines) or table_of_numbers(path, lines, find_separator(lines))
    text = replace(text, mark=decimal, may_be_padded=True)
    width = max(len(rstrip_cells(cells)) for cells in text.samples)
    # Numbered columns over numbered rows: the first row counts, after an empty or named corner.
    top = [cell for cell in text.cells(text.rows[0]) if cell and not is_word(cell)]
    if is_numbered := is_count(top) and len(top) + 1 == len(text.rows) == width > 2:
        text = text.without(text.rows[0])
    table = text.read(text.rows, width)
    has_corner = is_numbered or text.header[:1] == [""] or not any(row[0] for row in text.samples)
    named = int(width > 1 and (has_corner or table.is_text(0)))
    for at in text.indices(CAPTION, text.rows[0], text.rows[-1]):
        if not text.lines[at].startswith(("#", "%")):
            raise text.error(at, f"expected a row of {width - named} numbers")
    numbers = table.cells(range(named, width)).astype(np.float64)
    for row in np.flatnonzero(np.isnan(numbers).any(axis=1)).tolist():
        raise text.error(text.rows[row], "has an empty cell; give a number there, or 0")
    return numbers
