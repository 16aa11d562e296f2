"""Numbers that are written as text: one grammar for files and frames, patterns and problems.

    cell    = decimal | decimal "/" decimal | "true" | "false" | hole
    decimal = as float() reads it, with a point or a comma, and with or without marks for thousands
    hole    = nothing | "?" | "nan" | "NA" | "n/a" | and the like

Only a cell such as `1,200` or `1.200` has two readings, and the other numbers decide between them:
those of its column, or else those of its table.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from hopfield.core.aliases import Floats
from hopfield.core.errors import InputError

HOLES = frozenset(
    ["", "?", "NA", "N/A", "n/a", "#N/A", "#NV", "#N/D", "<NA>", "NULL", "null", "None"]
)
has_two_readings = re.compile(r"[-+\u2212]?[1-9]\d{0,2}[.,]\d{3}").fullmatch
is_grouped = re.compile(
    r"[-+\u2212]?[1-9]\d{0,2}([., '\u2019\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?"
).fullmatch

is_month = re.compile(r"(\d?\d/|0\d\.|1[0-2]\.)(19|20)\d\d|(19|20)\d\d/\d\d?").fullmatch
"""Or a season, as in 2019/20. By itself, such a cell reads as a number."""
is_overflow = re.compile(r"#{3,}").fullmatch
"""What a spreadsheet shows, and may save, for a number that is wider than its column."""
UNIT = r"%|°.?|[kcmµ]?[mgsl][23²³]?(?:/\w+)?"

_TRUTHS = {
    **dict.fromkeys(["TRUE", "True", "true", "WAHR", "WAAR", "VRAI", "VERO", "VERDADERO"], 1.0),
    **dict.fromkeys(["FALSE", "False", "false", "FALSCH", "ONWAAR", "FAUX", "FALSO"], 0.0),
}
_DIGITS, _MONEY = r"\d[\d., '\u2019\xa0\u202f]*+", r"[$¢-¥\u20a0-\u20c0]"
_NEARLY_A_NUMBER = re.compile(
    rf"[-+(<>~ ]*([A-Z]{{0,2}}{_MONEY})?[- ]*(?!\d+\.\d+\.\d+$){_DIGITS}(%|{_MONEY})?[-)]?"
    r"|#[¡¿]?[A-Z/0]+[!?]|Err:\d+|[-\u2013\u2014]|[\d.]*/[\d.?]*|\[[-+\d.,e\s]+\]"
).fullmatch
"""With a currency or a percent sign; a spreadsheet's error, a dash, half a fraction, or a list."""
_QUANTITY = re.compile(
    rf"[-+]?{_DIGITS}((?<=\s)\S{{1,4}}|{UNIT}|[kM]?(?:Hz|Pa|W)|nm|lbs?|ft|oz|min)"
    r"|([A-Z]{3})\s-?\d[\d',.]*[.,]\d\d"
).fullmatch
"""`5 kg`, `5kg` or `CHF 5.50`, but not a name such as `5a` or `5th`."""
_ENOUGH = 1000
"""So many cells show what kind they are, and how they are written."""


def number(cell: str) -> float | None:
    """The value of `+1`, `1,0`, `1e0`, `-2/3`, `1,200.5` or `TRUE`; NaN for a hole; else None."""
    if cell in HOLES:
        return math.nan
    if "/" not in cell:
        value = _decimal(cell)
        return _TRUTHS.get(cell) if value is None else value
    top, bottom = map(_decimal, cell.split("/", 1))
    if top is None or bottom is None or math.isnan(top + bottom):
        return None
    return top / bottom if bottom else math.inf


def is_word(cell: str) -> bool:
    """Whether a cell is neither a number nor a slip such as `1/` or `$5`, which is no label."""
    return number(cell) is None and not _NEARLY_A_NUMBER(cell)


def is_surely_month(cell: str) -> bool:
    """Whether a month is written as a measurement hardly ever is."""
    return bool(is_month(cell)) and not cell.startswith(("10.", "11.", "12."))


def are_words(column: Iterable[str]) -> bool:
    """Whether a column has more different words than numbers. With fewer, they are slips.

    Months are words, unless all are like `10.2013`. Quantities in one unit, as `5 kg`, are not.
    """
    cells = [cell for cell in dict.fromkeys(column) if cell not in HOLES]
    cells = cells[:: len(cells) // _ENOUGH + 1]
    units = {found and (found[1] or found[2]) for found in map(_QUANTITY, cells)}
    if len(cells) > 1 and all(map(is_month, cells)):
        return any(map(is_surely_month, cells))
    is_quantity = len(cells) > 1 and len(units) == 1 and all(units)
    words = sum(is_word(cell) and not is_overflow(cell) for cell in cells)
    return not is_quantity and 2 * words > len(cells)


def spelled(cell: object) -> str:
    """A cell as text, in which a number that came as one has a single reading."""
    text = "" if cell is None else str(cell).strip()
    return text + "0" if not isinstance(cell, str) and has_two_readings(text) else text


def decimal_mark(cells: Iterable[str], usual: str, may_be_padded: bool = False) -> str:
    """The decimal mark that a table's cells show, or else the `usual` one; "" if in doubt.

    `31.000` and `31,000` are in doubt, as few programs write 31 so, unless `may_be_padded`.
    """
    cells, seen = iter(cells), set[str]()
    while some := set(islice(cells, _ENOUGH)):
        decimals, thousands = _marks(some - seen)
        if shown := decimals | {_other(mark) for mark in thousands}:
            return shown.pop() if len(shown) == 1 else ""
        seen |= some
    doubtful = list(filter(has_two_readings, seen))
    marks = {cell[-4] for cell in doubtful}
    if len(marks) == 1 and {number(cell) for cell in seen - HOLES} - {None} == {-1, 1}:
        return marks.pop()  # Bits, with three decimals.
    is_padded = not may_be_padded and any(cell[-1] == "0" for cell in doubtful)
    return "" if is_padded or marks - {usual} else usual


def read_column(
    cells: Sequence[str], decimal: str, error: Callable[[int, str], InputError], option: str = ""
) -> Floats:
    """A column's numbers, with NaN for a hole.

    `decimal` is the table's mark, and `error(row, message)` says where a cell is. `option`
    is the one that would give that mark, if there is any.
    """
    values = {cell: number(cell) for cell in dict.fromkeys(cells)}
    for cell, value in values.items():
        if value is None or math.isinf(value):
            message = f"found {cell[:40]!r} where a finite number belongs; write a plain one"
            raise error(cells.index(cell), message)
    if doubtful := list(filter(has_two_readings, values)):
        decimals, thousands = _marks(values)
        if decimal and not (decimals or thousands):
            decimals, thousands = {decimal}, {_other(decimal)}
        for cell in doubtful:
            whole, mark = cell.replace(cell[-4], ""), cell[-4]
            if (mark in decimals) == (mark in thousands):
                either = f"{whole} or {cell.replace(',', '.')}0"
                fix = "write one of those" + f", or {option}" * bool(option and not decimals)
                raise error(cells.index(cell), f"{cell} could be {either}; {fix}")
            if mark in thousands:
                values[cell] = number(whole)
    return np.array([values[cell] for cell in cells], float)


def _other(mark: str) -> str:
    return "," if mark == "." else "."


def _marks(cells: Iterable[str]) -> tuple[set[str], set[str]]:
    """Which of point and comma the numbers show to be decimal, and which to mark thousands."""
    decimals, thousands = set[str](), set[str]()
    for cell in cells:
        is_marked = ("." in cell or "," in cell) and not (has_two_readings(cell) or is_month(cell))
        if is_marked and number(cell) is not None:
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
