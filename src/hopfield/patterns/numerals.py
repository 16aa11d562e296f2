"""Numbers that are written as text: one grammar for files and frames, patterns and problems.

    cell    = decimal | decimal "/" decimal | "true" | "false" | hole
    decimal = as float() reads it, with a point or a comma, and with or without marks for thousands
    hole    = nothing | "?" | "nan" | "NA" | "n/a" | and the like

Only a cell such as `1,200` or `1.200` has two readings, and its column decides between them.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from hopfield.core.aliases import Floats
from hopfield.core.errors import InputError

HOLES = frozenset(["", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "None"])
has_two_readings = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
is_grouped = re.compile(
    r"[-+\u2212]?[1-9]\d{0,2}([., '\u2019\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?"
).fullmatch

_TRUTHS = {"true": 1.0, "false": 0.0}
_NEARLY_A_NUMBER = re.compile(
    r"[-+(<>~ ]*[$€£¥]?[- ]*\d[\d, ]*+(\.[\d,]+)?\s?[%$€£¥]?[-)]?|#[A-Z/0]+[!?]|-|[\d.]*/[\d.?]*"
).fullmatch
"""With a currency or a percent sign, half a fraction, a dash, or a spreadsheet's error."""


def number(cell: str) -> float | None:
    """The value of `+1`, `1,0`, `1e0`, `-2/3`, `1,200.5` or `TRUE`; NaN for a hole; else None."""
    if cell in HOLES:
        return math.nan
    if "/" not in cell:
        value = _decimal(cell)
        return _TRUTHS.get(cell.lower()) if value is None else value
    top, bottom = map(_decimal, cell.split("/", 1))
    if top is None or bottom is None or math.isnan(top + bottom):
        return None
    return top / bottom if bottom else math.inf


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a slip such as `1/` or `$5`, which is no label."""
    return number(cell) is None and not _NEARLY_A_NUMBER(cell)


def decimal_mark(cells: Iterable[str], usual: str) -> str:
    """The decimal mark that a table's cells show: `usual` if none does, and "" if they differ."""
    decimal, thousands = _marks(cells)
    shown = decimal | {",."[mark == ","] for mark in thousands}
    return shown.pop() if len(shown) == 1 else "" if shown else usual


def read_column(
    cells: Sequence[str], decimal: str, error: Callable[[int, str], InputError]
) -> Floats:
    """A column's numbers, with NaN for a hole.

    `decimal` is the table's mark, and `error(row, message)` says where a cell is.
    """
    values = {cell: number(cell) for cell in dict.fromkeys(cells)}
    for cell, value in values.items():
        if value is None or math.isinf(value):
            message = f"found {cell[:40]!r} where a finite number belongs; write a plain one"
            raise error(cells.index(cell), message)
    if doubtful := list(filter(has_two_readings, values)):
        decimals, thousands = _column_marks(values, doubtful, decimal)
        for cell in doubtful:
            whole, mark = cell.replace(cell[-4], ""), cell[-4]
            if (mark in decimals) == (mark in thousands):
                either = f"{whole} or {cell.replace(',', '.')}0"
                raise error(cells.index(cell), f"{cell} could be {either}; write one of those")
            if mark in thousands:
                values[cell] = number(whole)
    return np.array([values[cell] for cell in cells], float)


def _column_marks(
    cells: Collection[str], doubtful: list[str], decimal: str
) -> tuple[set[str], set[str]]:
    """As `_marks`. A column that shows none has the table's decimal mark, unless it belies that."""
    decimals, thousands = _marks(cells)
    # A format that pads 31 to 31.000 would not leave 950 bare.
    is_padded = any(cell.endswith("0") for cell in doubtful)
    has_bare = any(cell.lstrip("+-0").isdigit() for cell in cells)
    if decimals or thousands or (is_padded and has_bare):
        return decimals, thousands
    return {decimal}, thousands


def _marks(cells: Iterable[str]) -> tuple[set[str], set[str]]:
    """Which of point and comma the numbers show to be decimal, and which to mark thousands."""
    decimals, thousands = set[str](), set[str]()
    for cell in cells:
        if ("." in cell or "," in cell) and not has_two_readings(cell) and number(cell) is not None:
            grouped = is_grouped(cell)
            decimals.update([grouped[2]] if grouped else cell)
            thousands.update(grouped[1] if grouped else "")
    return decimals & {".", ","}, thousands & {".", ","}


def _decimal(cell: str) -> float | None:
    if "_" in cell or cell.endswith(","):
        return None
    try:
        return float(cell.replace(",", ".").replace("\u2212", "-"))
    except ValueError:
        grouped = is_grouped(cell)
        return _decimal(cell.replace(grouped[1], "")) if grouped else None
