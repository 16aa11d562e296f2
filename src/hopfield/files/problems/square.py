"""A square matrix in a table, whole or as a triangle, with or without names along its sides."""

from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Floats
from hopfield.core.errors import InputError, require_room
from hopfield.files.common.formulas import unescape_formula
from hopfield.files.problems.columns import holds_names
from hopfield.files.problems.problem import Problem, numbered
from hopfield.files.text.numbers import is_count, number, whole_if_possible
from hopfield.files.text.table import Table

BLANK = ("", "-")


class Square(NamedTuple):
    """The rows of a matrix without the names beside and above them."""

    rows: dict[int, list[str]]
    names: list[str]
    columns: list[str]
    """The header's names, if it has one for each row."""


def find_square(table: Table) -> Square:
    """Take the names off the table. They may be numbers, as pandas writes them."""
    header, rows = table.header, dict(table.body)
    top = rows[table.rows[0]]
    if not header and len(top) == len(rows) - 1 > 2 and is_count(top):
        header = rows.pop(table.rows[0])
    firsts = [cells[0] for cells in rows.values()]
    worded = 2 * sum(number(cell) is None and cell != "-" for cell in firsts) > len(rows)
    worded |= holds_names(firsts) and all(len(cells) == len(rows) + 1 for cells in rows.values())
    columns = header[-len(rows) :] if len(header) in (len(rows), len(rows) + 1) else []
    if worded or (firsts == columns and len(header) > len(rows)):
        return Square({row: cells[1:] for row, cells in rows.items()}, firsts, columns)
    return Square(rows, columns, columns)


def read_square(table: Table, hollow: bool) -> Problem:
    """The matrix, with 0 for an empty diagonal or side. A `hollow` matrix has a zero diagonal."""
    rows, names, columns = find_square(table)
    size = len(rows)
    for row, cells in rows.items():
        if len(cells) > size:
            found = f"found {len(cells)} numbers, but the matrix has {size} rows"
            raise table.error(row, f"{found}; it must be square")
    if sum(map(len, rows.values())) < size * (size - 1) // 2:
        raise InputError(f"{table.path}: has {size:,} rows but fewer columns; it must be square")
    require_room(8 * size**2, f"{table.path}: its matrix", "list the edges instead")
    values = np.full((size, size), np.nan)
    for numbers, (row, cells) in zip(values, rows.items(), strict=True):
        numbers[: len(cells)] = [
            np.nan if cell in BLANK else table.number(row, cell) for cell in cells
        ]
    if columns != names and len(set(names)) == size and set(columns) == set(names):
        values = values[:, [columns.index(name) for name in names]]
    _require_whole_or_triangle(table, list(rows), values, hollow)
    names = list(map(unescape_formula, names)) or numbered(size)
    return Problem(whole_if_possible(np.nan_to_num(values)), names)


def _require_whole_or_triangle(table: Table, rows: list[int], values: Floats, hollow: bool) -> None:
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
