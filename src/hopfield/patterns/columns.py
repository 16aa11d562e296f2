"""A table as named columns, with no guess about their meaning: from a file, a frame or a dict.

Frames are read through narwhals, so none of pandas, polars and pyarrow is imported here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from itertools import islice
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.errors import InputError
from hopfield.patterns.numerals import are_words, decimal_mark, read_column, spelled


@dataclass(frozen=True)
class Table:
    """Columns of numbers and of text.

    Attributes:
        source: the file or the argument, for messages.
        names: of the columns; "" where one has none.
        block: rows x columns, with the numbers of every column that is not `apart`.
        apart: columns by their places, each in its own dtype. Text is `object`.
        places: each row's number, as messages give it.
        unit: what those count: "line" or "row".
        decimal: the decimal mark of a column that shows none; "" if that is in doubt.
    """

    source: str
    names: list[str]
    block: Array
    apart: dict[int, Array]
    places: Array
    unit: str = "row"
    decimal: str = "."

    def __len__(self) -> int:
        return len(self.block)

    @property
    def text_columns(self) -> list[int]:
        """Those that are still text, whether of words or of numbers."""
        return sorted(at for at, column in self.apart.items() if column.dtype == object)

    def column(self, at: int) -> Array:
        """One column, as it is held."""
        return self.apart[at] if at in self.apart else self.block[:, at]

    def texts(self, at: int) -> list[str]:
        """One column as text."""
        return ["" if cell is None else str(cell).strip() for cell in self.column(at).tolist()]

    def is_text(self, at: int) -> bool:
        """Whether a column holds words, and not numbers with perhaps a few slips."""
        return self.column(at).dtype == object and are_words(self.texts(at))

    def numbers(self, at: int) -> Array:
        """One column as numbers, with NaN for a hole."""
        if (column := self.column(at)).dtype != object:
            return column
        option = "give the decimal mark with decimal=" * (self.unit == "line")
        cells = list(map(spelled, column))
        return read_column(cells, self.decimal, partial(self.error, at), option)

    def cells(self, columns: Sequence[int]) -> Array:
        """Rows x these columns, as numbers."""
        if not self.apart.keys().isdisjoint(columns):
            return np.stack([self.numbers(at) for at in columns], axis=1)
        run = slice(columns[0], columns[-1] + 1)
        return self.block[:, run if list(columns) == list(range(run.start, run.stop)) else columns]

    def only(self, rows: Mask) -> Self:
        """The table without its other rows."""
        apart = {at: column[rows] for at, column in self.apart.items()}
        return replace(self, block=self.block[rows], apart=apart, places=self.places[rows])

    def where(self, row: int | np.integer[Any]) -> str:
        """`line 14`."""
        return f"{self.unit} {self.places[row]}"

    def title(self, at: int) -> str:
        """`the column 'age'`, or `column 3` for one with no name."""
        return f"the column {self.names[at][:40]!r}" if self.names[at] else f"column {at + 1}"

    def error(self, at: int, row: int, message: str) -> InputError:
        """A complaint about one cell. `message` has the fix after its last semicolon."""
        found, _, fix = message.rpartition("; ")
        return InputError(f"{self.source}, {self.where(row)}: {found}, in {self.title(at)}; {fix}")


def column_names(frame: Any) -> list[Any]:
    """Those of a DataFrame, an Arrow table, a dict or a pandas Series; else none."""
    if hasattr(frame, "items"):
        return list(frame.keys())
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns"):
        return list(getattr(frame, "column_names", frame.columns))
    return []


def is_one_row(frame: Any) -> bool:
    """Whether a dict or a Series holds a cell under each name, and not a column."""
    is_mapping = hasattr(frame, "items") and not hasattr(frame, "columns")
    return is_mapping and not any(_is_column(cell) for _, cell in frame.items())


def table_of(frame: Any, source: str) -> Table:
    """The columns of anything that has `column_names`."""
    names = list(map(str, column_names(frame)))
    columns = _of_frame(frame) if hasattr(frame, "columns") else _of_mapping(frame, source)
    if isinstance(columns, np.ndarray):
        return Table(source, names, columns, {}, np.arange(len(columns)))
    block = np.broadcast_to(0, (len(columns[0]), len(columns)))
    table = Table(source, names, block, dict(enumerate(columns)), np.arange(len(block)))
    spellings = (spelled(cell) for at in table.text_columns for cell in table.column(at))
    return replace(table, decimal=decimal_mark(spellings, "."))


def _of_frame(native: Any) -> Array | list[Array]:
    """One array, if all the columns are plain numbers of one dtype."""
    import narwhals as nw

    if hasattr(native, "set_axis"):  # pandas lets names repeat, which narwhals does not.
        native = native.set_axis(range(native.shape[1]), axis=1)
    frame = nw.from_native(native, eager_only=True, pass_through=True)
    if frame is native:  # Arrow's RecordBatch
        return _of_mapping(native.to_pydict(), "the table")
    dtypes = set(frame.schema.dtypes())
    if len(dtypes) == 1 and (block := frame.to_numpy()).dtype.kind in "biuf":
        return np.asarray(block)
    columns = []
    for series in frame.iter_columns():
        is_plain = series.dtype.is_numeric() or series.dtype == nw.Boolean
        if not is_plain or (column := series.to_numpy()).dtype == object:
            column = _as_column(series.to_list(), series.is_null().to_list())
        columns.append(column)
    return columns


def _of_mapping(mapping: Any, source: str) -> list[Array]:
    given: list[Any] = [cells if _is_column(cells) else [cells] for _, cells in mapping.items()]
    if hasattr(mapping, "isna"):
        given = [[None] if lacks else one for one, lacks in zip(given, mapping.isna(), strict=True)]
    lengths = {len(cells) for _, cells in mapping.items() if _is_column(cells)} or {1}
    if len(lengths) > 1 or any(_is_column(cell) for cells in given for cell in islice(cells, 1)):
        raise InputError(f"{source}: its columns differ in length; give each one cell for each row")
    columns = []
    for cells in given:
        if (column := np.asarray(cells)).dtype.kind not in "biuf" or np.ma.is_masked(cells):
            missing = cells.isna() if hasattr(cells, "isna") else np.ma.getmaskarray(cells)
            column = _as_column(cells, missing)
        columns.append(np.broadcast_to(column, tuple(lengths)))
    return columns


def _is_column(cells: Any) -> bool:
    return np.iterable(cells) and not isinstance(cells, str | bytes)


def _as_column(cells: Any, missing: Any) -> Array:
    """Objects, with None for a hole. One that is neither text nor a number becomes its text."""
    column = np.full(len(cells), None)
    for row, (cell, lacks) in enumerate(zip(cells, missing, strict=True)):
        if isinstance(cell, Decimal):
            cell = float(cell)
        elif not isinstance(cell, str | int | float | np.number | np.bool_ | None):
            cell = str(cell).removesuffix(" 00:00:00")
        column[row] = None if lacks or cell != cell else cell
    return column
