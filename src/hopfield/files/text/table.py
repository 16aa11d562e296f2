"""The one table that patterns, weights and problems are all read from.

A `Table` opens no file. It takes lines and their separator, so whatever has rows of cells can feed
it through `csv_text`. `headers` finds the rows of one that holds numbers, and `records` those of
one that may hold only names. Rows are known by the index of their line, from 0.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, require_room
from hopfield.core.progress import progress
from hopfield.core.threads import cached
from hopfield.core.wording import counted
from hopfield.files.text.blocks import ROW, TextLayout
from hopfield.files.text.lines import rstrip_cells, split_cells
from hopfield.files.text.numbers import (
    downcast,
    finite_number,
    looks_numeric,
    maybe_thousands,
    number,
)

_CHUNK_CELLS = 2**19
_STRICT_INTEGERS = np.lib.NumpyVersion(np.__version__) >= "2.3.0"
"""An older `loadtxt` reads 1.5 as the integer 1."""


class Cells(NamedTuple):
    """A table's numbers, with 0 in the columns that were kept as text; and those columns."""

    numbers: Array
    texts: dict[int, list[str]]


@dataclass(frozen=True)
class Table:
    """A table's lines, which are cut into cells and read as numbers only on demand."""

    layout: TextLayout
    separator: str
    header: list[str]
    """The names of the columns, if it has them."""
    samples: list[list[str]]
    """The cells of a few rows, by which the columns are judged."""
    literal: bool = False
    """Whether every row is known to be a pattern, even one that is named as a total."""

    @property
    def path(self) -> Path:
        """The file that errors name."""
        return self.layout.path

    @cached
    def rows(self) -> list[int]:
        """The lines that hold data."""
        return self.layout.indices(ROW)

    @property
    def width(self) -> int:
        """The number of columns up to the last that has a cell or a name."""
        return max(len(rstrip_cells(cells)) for cells in [self.header, *self.samples])

    def cells(self, row: int) -> list[str]:
        """The cells of one line, up to the last that is filled."""
        return rstrip_cells(split_cells(self.layout.lines[row], self.separator))

    @cached
    def body(self) -> dict[int, list[str]]:
        """The `cells` of every row."""
        return {row: self.cells(row) for row in self.rows}

    def column(self, at: int) -> list[str]:
        """One cell from each row."""
        return [cells[at] if at < len(cells) else "" for cells in self.body.values()]

    def is_text(self, column: int) -> bool:
        """Whether a column holds words, and not numbers with a slip or two among them."""
        cells = [row[column] for row in self.samples]
        words = [cell for cell in cells if not looks_numeric(cell)]
        are_names = len(set(cells)) == len(cells) > 2 and all(map(str.isalnum, cells))
        return bool(words) and (2 * len(words) > len(cells) or len(set(words)) > 1 or are_names)

    def error(self, row: int, message: str) -> InputError:
        """An error about one line."""
        return self.layout.error(row, message)

    def require_width(self, rows: Sequence[int], least: int, most: int, wanted: str) -> None:
        """Refuse a row with too few or too many cells to hold what is `wanted`."""
        for row in rows:
            if not least <= (found := len(self.body[row])) <= most:
                message = f"found {counted(found, 'cell')}, but each line must hold {wanted}"
                raise self.error(row, message)

    def read(self, rows: Sequence[int], width: int, text_columns: Sequence[int] = ()) -> Cells:
        """Rows of `width` cells, with NaN for unknown ones, at NumPy's speed where it can."""
        require_room(8 * len(rows) * width, f"{self.path}: its table", "split the file")
        step = max(1, _CHUNK_CELLS // width)
        parts = []
        with progress("Reading", len(rows)) as advance:
            for start in range(0, len(rows), step):
                chunk = rows[start : start + step]
                part = self._by_numpy(chunk, width, text_columns)
                part = part or self._by_cell(chunk, width, text_columns)
                if part.numbers.dtype.kind == "f" and (infinite := np.isinf(part.numbers)).any():
                    row = chunk[int(infinite.any(axis=1).argmax())]
                    raise self.error(row, "found an infinite number; a cell must be finite")
                parts.append(part._replace(numbers=downcast(part.numbers)))
                advance(step)
        texts = {at: [text for part in parts for text in part.texts[at]] for at in text_columns}
        return Cells(np.concatenate([part.numbers for part in parts]), texts)

    def numbers(self, rows: Sequence[int], columns: Sequence[int]) -> Floats:
        """The numbers in some columns, where no cell may be unknown."""
        values = np.empty((len(rows), len(columns)))
        for found, row in zip(values, rows, strict=True):
            cells = self.body[row]
            found[:] = [self.number(row, cells[at] if at < len(cells) else "") for at in columns]
        return values

    def plain_numbers(self, rows: Sequence[int], width: int) -> Floats | None:
        """The same many times faster, if the rows are just `width` numbers that NumPy can read."""
        if not rows or self.separator == ";":  # There a point may mark thousands.
            return None
        found = self._by_numpy(rows, width, ())
        return found.numbers.astype(float) if found and np.isfinite(found.numbers).all() else None

    def number(self, row: int, cell: str) -> float:
        """The finite number in a cell of `row`."""
        if cell in self._maybe_thousands:
            either = f"{cell.replace(cell[-4], '')} or {cell.replace(',', '.')}0"
            raise self.error(row, f"{cell} could be {either}; write one of those")
        return finite_number(self.path, row, cell)

    @cached
    def _maybe_thousands(self) -> set[str]:
        spellings = {cell for cells in self.body.values() for cell in cells}
        return maybe_thousands(spellings, self.separator)

    def _by_numpy(
        self, rows: Sequence[int], width: int, text_columns: Sequence[int]
    ) -> Cells | None:
        return _load_text(
            [self.layout.lines[row] for row in rows], self.separator, width, text_columns
        )

    def _by_cell(self, rows: Sequence[int], width: int, text_columns: Sequence[int]) -> Cells:
        numbers = np.empty((len(rows), width))
        texts: dict[int, list[str]] = {at: [] for at in text_columns}
        values = _Values()
        value_of = values.__getitem__
        for found, row in zip(numbers, rows, strict=True):
            cells = split_cells(self.layout.lines[row], self.separator)
            if len(cells) < width or any(cells[width:]):
                has = counted(len(rstrip_cells(cells)), "cell")
                raise self.error(row, f"this row has {has}, but the others have {width}")
            for column, kept in texts.items():
                kept.append(cells[column])
                cells[column] = "0"
            try:
                found[:] = list(map(value_of, cells[:width]))
            except InputError as error:
                raise self.error(row, str(error)) from None
        commas = [cell for cell in values if "," in cell]
        # In a pattern, 1,000 is a cell that is on, written with three decimals.
        doubtful = maybe_thousands(values, self.separator) if commas else set()
        if doubtful and not any(cell.endswith(",000") for cell in commas):
            cell = min(doubtful)
            raise self.error(
                next(row for row in rows if cell in self.layout.lines[row]),
                f"the {'comma' if ',' in cell else 'point'} in {cell} may mark thousands or "
                "decimals; write numbers without it",
            )
        return Cells(numbers, texts)


class _Values(dict[str, float]):
    """Tables repeat a few spellings many times, so each is parsed once."""

    def __missing__(self, cell: str) -> float:
        if (value := number(cell)) is None:
            raise InputError(f"found {cell[:40]!r} among the numbers; mend it, or put ? if unknown")
        self[cell] = value
        return value


def _load_text(
    lines: list[str], separator: str, width: int, text_columns: Sequence[int]
) -> Cells | None:
    """By `numpy.loadtxt`, or None if a cell or a row is not to its taste."""
    if separator != " " and lines[0].endswith(separator):
        lines = [line.rstrip(separator) for line in lines]
    # NumPy's parser of integers looks letters up in a table of bytes, and others crash it.
    as_integers = _STRICT_INTEGERS and all(map(str.isascii, lines))
    for dtype in (np.int32, np.float64) if as_integers else (np.float64,):
        texts: dict[int, list[str]] = {at: [] for at in text_columns}
        try:
            numbers = np.loadtxt(
                lines,
                dtype,
                comments=None,
                delimiter=None if separator == " " else separator,
                converters={at: _keeper(column) for at, column in texts.items()},
                ndmin=2,
                quotechar='"',
            )
        except ValueError:
            continue
        return Cells(numbers, texts) if numbers.shape == (len(lines), width) else None
    return None


def _keeper(column: list[str]) -> Callable[[str], int]:
    def keep(text: str) -> int:
        column.append(text.strip())
        return 0

    return keep
