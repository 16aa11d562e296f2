"""What a problem file holds, and which of its lines are its title, its header and its records."""

import itertools
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, FilePath, Floats
from hopfield.core.errors import InputError
from hopfield.core.threads import cached
from hopfield.core.wording import counted
from hopfield.files.sources import line_error
from hopfield.files.text.delimited import TextTable
from hopfield.files.text.layout import BLANK, CAPTION, ROW
from hopfield.files.text.lines import (
    SEPARATORS,
    find_separator,
    is_data,
    rstrip_cells,
    sample,
    split_cells,
)
from hopfield.patterns.numerals import number, read_column
from hopfield.patterns.tables import is_total


@dataclass(frozen=True, eq=False)
class Problem:
    r"""A problem in the form that its solver takes: what `read_problem` returns.

    Attributes:
        matrix: the adjacency matrix, Q, J or the distances. A list of edges or entries gives a
            SciPy sparse array.
        names: each node, variable or city as the file names it, or else its number from 1.
        points: where to draw the cities, as x and y; None if the file does not say.
        fields: h, for an Ising problem; else None. It and J have the signs of `solve_ising`.
        maximize: whether the file's format asks for the highest value, as OR-Library's does. Pass
            it on to `solve_qubo`.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("stops.csv").write_text("name,x,y\nDepot,0,0\nMill,3,4")
        >>> problem = hf.read_problem("stops.csv", "tsp")
        >>> problem.names, problem.matrix.tolist(), problem.points.tolist()
        (['Depot', 'Mill'], [[0.0, 5.0], [5.0, 0.0]], [[0.0, 0.0], [3.0, 4.0]])
    """

    matrix: Any
    names: list[str] = field(repr=False)
    points: Floats | None = field(default=None, repr=False)
    fields: Array | None = field(default=None, repr=False)
    maximize: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Records(TextTable):
    """A table of edges, entries or cities, whose rows may be all words and have no holes."""

    may_be_padded: bool = True

    @cached
    def roles(self) -> dict[str, int]:
        """The column of each role that the header names, such as "source" or "x"."""
        return _roles_of(self.header)

    @cached
    def body(self) -> dict[int, list[str]]:
        """The `cells` of every row."""
        return {row: self.cells(row) for row in self.rows}

    def column(self, at: int) -> list[str]:
        """One cell from each row."""
        return [cells[at] if at < len(cells) else "" for cells in self.body.values()]

    def require_width(self, rows: Sequence[int], least: int, most: int, wanted: str) -> None:
        """Refuse a row with too few or too many cells to hold what is `wanted`."""
        for row in rows:
            if not least <= (found := len(self.body[row])) <= most:
                message = f"found {counted(found, 'cell')}, but each line must hold {wanted}"
                raise self.error(row, message)

    def numbers(self, rows: Sequence[int], columns: Iterable[int]) -> Floats:
        """The numbers in some columns."""
        cut = [self.body[row] for row in rows]
        texts = ([cells[at] if at < len(cells) else "" for cells in cut] for at in columns)
        return np.column_stack([self.finite(rows, cells) for cells in texts])

    def only_numbers(self, rows: Sequence[int], width: int, wanted: str) -> Floats:
        """Lines that each hold just `width` numbers, at NumPy's speed where it can."""
        values = self._by_numpy(rows, width, {}) if rows else None
        if values is not None and not np.isnan(values).any():
            return values.astype(float)
        self.require_width(rows, width, width, wanted)
        return self.numbers(rows, range(width))

    def finite(self, rows: Sequence[int], cells: list[str]) -> Floats:
        """The numbers in a column's `cells`, which stand on `rows`."""
        values = read_column(cells, self.decimal, lambda at, message: self.error(rows[at], message))
        for at in np.flatnonzero(np.isnan(values)).tolist():
            finite_number(self.path, rows[at], cells[at])
        return values


def numbered(count: int) -> list[str]:
    """The names of things that a file only counts."""
    return list(map(str, range(1, count + 1)))


_ROLES = {
    "source": "source src from u i row node1 nodea vertex1 start origin",
    "target": "target dst to v j col column node2 nodeb vertex2 end destination",
    "weight": "weight w value q cost coefficient distance",
    "x": "x xcoord xcoordinate easting",
    "y": "y ycoord ycoordinate northing",
    "z": "z zcoord zcoordinate",
    "latitude": "latitude lat",
    "longitude": "longitude lon lng long",
    "name": "name city town place label",
    "id": "id index no number node type",
}
_ROLE_OF = {word: role for role, words in _ROLES.items() for word in words.split()}
_SLASHED = re.compile(r"\d+/\d+")
_KNOWN_HEADERS = ({"source", "target"}, {"x", "y"}, {"latitude", "longitude"})


def _roles_of(cells: list[str]) -> dict[str, int]:
    """The first place of each role among the cells of a header. Units in brackets are ignored."""
    words = [re.sub(r"[(\[].*|[\W_]", "", cell.lower()) for cell in cells]
    found = [(_ROLE_OF[word], at) for at, word in enumerate(words) if word in _ROLE_OF]
    return dict(reversed(found))


def may_be_name(cell: str) -> bool:
    """Whether a cell that reads as a fraction is also how plots and houses are numbered: `12/3`."""
    return bool(_SLASHED.fullmatch(cell))


def holds_names(cells: list[str]) -> bool:
    """Whether a column that is not needed for its numbers can be taken as names."""
    return not is_data(cells) or any(map(may_be_name, cells))


def _known_names(cells: list[str]) -> set[str]:
    """The cells that name both ends of an edge, or both coordinates of a city."""
    roles = _roles_of(cells)
    return {cells[roles[role]] for known in _KNOWN_HEADERS if known <= set(roles) for role in known}


_NO_DATA = re.compile(r"[\s,;\"]*|\s*(?:[#%]+(?:\s.*)?)")
_NAMED = re.compile(r'[\s"\d,;]*[^\W\d_eE]')
_TOP = 20
"""A title and a header are looked for in so many rows."""


def table_of_records(path: Path, lines: list[str]) -> Records:
    """The table whose rows may be all words. Below the first, only a comment is no row."""
    kinds = [BLANK if _NO_DATA.fullmatch(line) else ROW for line in lines]
    filled = [at for at, kind in enumerate(kinds) if kind == ROW]
    separator = _separator([lines[at] for at in filled])
    top = [rstrip_cells(split_cells(lines[at], separator)) or [""] for at in filled[:_TOP]]
    start = _first_data(top)
    if start >= len(top):
        raise InputError(f"{path}: holds no rows of two or more columns; check the file")
    for at in filled[:start]:
        kinds[at] = CAPTION
    headed = start > 0 and len(top[start - 1]) >= max(2, len(top[start]) - 1)
    header = top[start - 1] if headed else []
    last = split_cells(lines[filled[-1]], separator)[0]
    if (total := is_total(last)) and total["sure"] and last not in header:
        raise line_error(path, filled[-1], "looks like a row of totals; remove it")
    return Records(path, lines, "".join(kinds), separator, header, top[start:])


def _separator(lines: list[str]) -> str:
    """Rows of names may hold no numbers to go by; then it is the first mark that most rows hold."""
    some = sample(lines, 24, 400)
    if 2 * sum(bool(_NAMED.match(line)) for line in some) > len(some):
        for separator in SEPARATORS:
            if 2 * sum(separator in line.strip() for line in some) > len(some):
                return separator
    return find_separator(some)


def _first_data(rows: list[list[str]]) -> int:
    """The row after a sure header; else the first with a number; else the first of two cells."""
    for index in range(len(rows) - 1):
        if _is_header(rows[index], rows[:index], rows[index + 1 :]):
            return index + 1
    wide = [index for index, cells in enumerate(rows) if len(cells) > 1]
    numeric = [index for index, cells in enumerate(rows) if _has_number(cells)]
    if not numeric or 2 * len(numeric) < len(wide) - 3:
        return wide[0] if wide else len(rows)
    for index, below in itertools.pairwise(numeric):
        # A title such as "Graph 7" has a number too, but not the width of the numbers below it.
        worded = not is_data(rows[index]) and is_data(rows[below][:2])
        if not worded or len(rows[index]) == len(rows[-1]):
            return index
    return numeric[-1]


def _is_header(cells: list[str], above: list[list[str]], below: list[list[str]]) -> bool:
    """Whether these are names over a matrix, or known names of columns and not those of nodes."""
    if cells[:2] == ["", below[0][0]] and len(cells) > 2:
        return not any(map(_has_number, above))
    named = _known_names(cells)
    alike = any(len(row) == len(cells) for row in above) or any(named & set(row) for row in below)
    return bool(named) and not alike and not _has_number(cells)


def _has_number(cells: list[str]) -> bool:
    return any(cell and number(cell) is not None for cell in cells)


def whole_if_possible(values: Floats) -> Array:
    """`values` as integers if all are whole, so that a solution's value is exact."""
    whole = (values == np.rint(values)).all() and abs(values).max(initial=0) <= 2**53
    return values.astype(np.int64) if whole else values


def finite_number(path: FilePath, index: int, cell: str) -> float:
    """The number in `cell`, or an error that names its line."""
    value = number(cell)
    if value is None or not math.isfinite(value):
        found = repr(cell[:40]) if cell else "nothing"
        raise line_error(path, index, f"found {found} where a finite number belongs")
    return value


def is_count(cells: Sequence[str]) -> bool:
    """Whether the cells number things in order, from 0 or from 1."""
    values = list(map(number, cells))
    return any(values == list(range(first, first + len(cells))) for first in (0, 1))
