"""From lines of text to a table: which are its header and its rows, and what their cells hold.

Nothing here says what a column means. Rows are known by the index of their line, from 0.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, filterfalse, islice
from pathlib import Path

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.errors import require_room
from hopfield.core.options import one_of
from hopfield.core.progress import progress
from hopfield.core.threads import cached
from hopfield.core.wording import counted
from hopfield.files.sources import NoDataError, downcast
from hopfield.files.text.layout import BLANK, CAPTION, ROW, TextLayout
from hopfield.files.text.lines import (
    SEPARATORS,
    find_separator,
    rstrip_cells,
    sample,
    split_cells,
    unescaped,
)
from hopfield.patterns.columns import Table
from hopfield.patterns.numerals import (
    UNIT,
    decimal_mark,
    has_two_readings,
    is_grouped,
    is_month,
    is_overflow,
    is_surely_month,
    is_word,
    number,
)
from hopfield.patterns.tables import YEARS, folded, is_total

_PLAIN = re.compile(r"[-+\d][-+\d.,;\s]*").fullmatch
_DATES = re.compile(r"\b(\d+(?:-\d+)+|\d+\.\d+\.\d+|0\d\.\d{4})").findall
"""Or ranges, in a line that is `_PLAIN`. One is a label, and several are names of columns."""
_SIZE = re.compile(r"[1-9][0-9]{0,8}").fullmatch
_UNIT = re.compile(rf"-|\(\D.*\)|\[.*\]|{UNIT}").fullmatch
"""A cell of a row of units, which stands between the header and the numbers."""
_MARKED = (re.compile(r"[.,]\d").search, re.compile(r'\.\d|"[^",]*,\d').search)
"""Find a mark within a number. Between commas, one with a comma is quoted."""
_MOST_SIZES = 4
_TOP = 20
"""A header is among this many lines that are not blank."""
_LONG = 400
"""So many cells say enough about a line, and a line of so many characters is no caption."""
_CHUNK_CELLS = 2**19


@dataclass(frozen=True)
class TextTable(TextLayout):
    """A table's lines, which are cut into cells and read as numbers only on demand."""

    separator: str
    header: list[str]
    """The names of the columns, if it has them."""
    samples: list[list[str]]
    """The cells of a few rows of the usual length."""
    mark: str | None = None
    """The decimal mark, if the user gave it."""
    may_be_padded: bool = False
    """Whether `31.000` is 31 where nothing shows otherwise."""

    @cached
    def rows(self) -> Sequence[int]:
        """The lines that hold data."""
        return self.blocks[0] if len(self.blocks) == 1 else self.indices(ROW)

    @cached
    def decimal(self) -> str:
        """The decimal mark of a column that shows none; "" if that is in doubt."""
        lines, separator = self.lines, self.separator
        comma = '"' if separator == "," else ","
        marked = (row for row in self.rows if "." in lines[row] or comma in lines[row])
        rows = (self.cells(row) for row in marked if _MARKED[separator == ","](lines[row]))
        if one_of("decimal", self.mark, (None, ".", ",")) or not (first := next(rows, None)):
            return self.mark or "."
        cells = chain.from_iterable(chain([first], rows, self.samples))
        may_be_padded = self.may_be_padded or separator == " "  # No spreadsheet saves so.
        return decimal_mark(cells, "," if separator == ";" else ".", may_be_padded)

    def cells(self, row: int) -> list[str]:
        """The cells of one line, up to the last that is filled."""
        return rstrip_cells(split_cells(self.lines[row], self.separator))

    def read(self, rows: Sequence[int], width: int, as_text: Collection[int] = ()) -> Table:
        """Rows of `width` cells. A column stays text if asked, or unless it is plainly numbers."""
        require_room(8 * len(rows) * width, f"{self.path}: its table", "split the file")
        ends = [*enumerate(self.samples[0]), *enumerate(self.samples[-1])]
        worded = [at for at, cell in ends if number(cell) is None or is_month(cell)]
        as_text = {at for at in {*as_text, *worded} if at < width}
        texts: dict[int, list[str]] = {at: [] for at in as_text}
        step, parts, odd = max(1, _CHUNK_CELLS // width), [], set[int]()
        with progress("Reading", len(rows)) as advance:
            for start in range(0, len(rows), step):
                chunk = rows[start : start + step]
                part = self._by_numpy(chunk, width, texts)
                parts.append(self._by_cell(chunk, width, texts, odd) if part is None else part)
                advance(step)
        if odd:
            return self.read(rows, width, as_text | odd)
        apart = {at: np.array(cells, object) for at, cells in texts.items()}
        names = [*self.header, *[""] * width][:width]
        lines = np.arange(rows.start, rows.stop) if isinstance(rows, range) else np.array(rows)
        block = np.concatenate(parts)
        return Table(str(self.path), names, block, apart, lines + 1, "line", self.decimal)

    def _by_numpy(
        self, rows: Sequence[int], width: int, texts: dict[int, list[str]]
    ) -> Array | None:
        """By `numpy.loadtxt`, or None if a cell or a row is not to its taste."""
        is_run, separator = isinstance(rows, range), self.separator
        lines = self.lines[rows[0] : rows[-1] + 1] if is_run else [self.lines[row] for row in rows]
        if self.decimal != "." and any("." in line for line in lines):
            return None
        if lines[0].endswith(separator) and lines[0].count(separator) >= width:
            lines = [line.rstrip(separator) for line in lines]
        found: dict[int, list[str]] = {at: [] for at in texts}
        try:
            numbers = np.loadtxt(
                lines,
                comments=None,
                delimiter=None if separator == " " else separator,
                converters={at: _keeper(column) for at, column in found.items()},
                ndmin=2,
                quotechar='"',
            )
        except ValueError:
            return None
        if numbers.shape != (len(lines), width) or np.isinf(numbers).any():
            return None
        for at, column in found.items():
            texts[at] += column
        return downcast(numbers)

    def _by_cell(
        self, rows: Sequence[int], width: int, texts: dict[int, list[str]], odd: set[int]
    ) -> Array:
        """The same for any cells. A column with one that is no plain number is added to `odd`."""
        numbers = np.empty((len(rows), width))
        value_of = cache(partial(_plain_number, self.decimal))
        for found, row in zip(numbers, rows, strict=True):
            cells = split_cells(self.lines[row], self.separator)
            if len(cells) < width or any(cells[width:]):
                has = counted(len(rstrip_cells(cells)), "cell")
                raise self.error(row, f"this row has {has}, but the others have {width}")
            for at, kept in texts.items():
                kept.append(cells[at])
                cells[at] = "0"
            found[:] = list(map(value_of, cells[:width]))
        odd.update(np.flatnonzero(np.isinf(numbers).any(axis=0)).tolist())
        return downcast(numbers)


def _plain_number(decimal: str, cell: str) -> float:
    """A cell's number; infinite if it has none, or if the rest of its column has a say in it."""
    value = number(cell)
    is_plain = not is_grouped(cell) or (has_two_readings(cell) and cell[-4] == decimal)
    return value if value is not None and is_plain else math.inf


def _keeper(column: list[str]) -> Callable[[str], int]:
    def keep(text: str) -> int:
        column.append(text.strip())
        return 0

    return keep


def table_under_header(
    path: Path, lines: list[str], known: Collection[str] = (), is_sure: bool = False
) -> TextTable | None:
    """The table below a line of names, if there is one.

    Names that are `known` may be numbers, and so may any if a header `is_sure` to be there.
    """
    top = list(islice((at for at, line in enumerate(lines) if line.strip(' \t,;"')), _TOP))
    known = set(map(folded, known))
    starts = [lines[at][:_LONG] for at in top]
    if not (known or is_sure) and all(_PLAIN(line) and not _DATES(line)[1:] for line in starts):
        return None
    for separator in SEPARATORS:
        samples = _samples(lines, separator)
        if not samples or (len(samples[0]) == 1 and separator != " "):
            continue
        # Spaces also cut titles and labels, and any line can be taken as one cell.
        is_last_resort = separator == " " and find_separator(lines) in ",;"
        if is_last_resort and not any(folded(lines[at]) in known for at in top):
            continue
        candidates = {at: lines[at] for at in top[:-1]}
        if found := _lines_of_names(candidates, separator, samples, known, is_sure):
            # A title or a row of units has fewer different names than the header.
            at = max(found, key=lambda at: (len({*filterfalse(_UNIT, found[at]), ""}), at))
            names, start = found[at], max(found) + 1
            samples = [cells for cells in samples if cells != names] or samples
            table = _table(path, lines, separator, samples, names, at, start)
            notes = table.kinds.count(CAPTION, start)
            return table if table.rows and notes < 3 + len(table.rows) else None
    return None


def table_of_numbers(path: Path, lines: list[str], separator: str) -> TextTable:
    """The table with no header whose rows are mostly numbers."""
    samples = _samples(lines, separator, most=True)
    width = max((len(rstrip_cells(cells)) for cells in samples), default=0)
    others = {cell for cells in samples[1:] if width <= _MOST_SIZES for cell in cells}
    is_binary = bool(others) and all(number(cell) in (-1, 0, 1) for cell in others - {"", "?"})
    for start, line in enumerate(lines if samples else []):
        cells = split_cells(line, separator)
        is_sizes = _gives_sizes(rstrip_cells(cells), width, len(lines), is_binary)
        if any(cells) and _is_row(cells, separator, width) and not is_sizes:
            return _table(path, lines, separator, samples, [], -1, start)
    raise NoDataError(
        f"{path}: has no grid or table of numbers, such as 1,-1,0.5 on each line, with no units; "
        "if numbers name its columns, give header=True"
    )


def _lines_of_names(
    top: dict[int, str],
    separator: str,
    samples: list[list[str]],
    known: Collection[str],
    is_sure: bool,
) -> dict[int, list[str]]:
    """The lines above the first row that have words where the rows have numbers."""
    row = max(reversed(samples), key=lambda cells: len(_numeric(cells)))
    numeric, found = _numeric(row), dict[int, list[str]]()
    for at, line in top.items():
        names = _fitted(line, separator, row)
        heads = {column: names[column] for column in numeric if names and names[column]}
        words = sum(map(is_word, heads.values()))
        is_full = 2 * len(heads) > len(numeric)
        # A title may have numbers, and so may a line that groups the columns.
        is_row = is_full and (found or not (words or (row[0] and not names[0])))
        if not found:  # The first may have names that are known, years, months, or such as 10%.
            words += sum(
                folded(name) in known
                or (number(name) in YEARS and words > 0)
                or (is_surely_month(name) and not is_month(row[column]))
                or (number(name) is None and number(row[column]) is not None)
                for column, name in heads.items()
                if not is_word(name)
            )
        are_units = found and heads and all(map(_UNIT, heads.values()))
        if are_units or (2 * words > len(heads) and 2 * words >= len(numeric)):
            found[at] = names
        elif is_sure and not found and is_full:
            return {at: names}
        elif is_row:
            break
    return found


def _samples(lines: list[str], separator: str, most: bool = False) -> list[list[str]]:
    """Some rows of the usual length that have a number; with `most`, that are mostly numbers."""
    cut = [split_cells(line, separator) for line in sample(lines, 24)]
    rows = [cells for cells in cut if _numeric(cells) and not _is_comment(cells, separator)]
    rows = [cells for cells in rows if not most or _is_row(cells, separator)]
    lengths = Counter(map(len, rows))
    length = max(lengths, key=lambda size: (size * lengths[size], size), default=0)
    return [cells for cells in rows if len(cells) == length]


def _numeric(cells: list[str]) -> list[int]:
    are_plain = _PLAIN(" ".join(cells := cells[:_LONG]))
    return [at for at, cell in enumerate(cells) if cell and (are_plain or not is_word(cell))]


def _fitted(line: str, separator: str, row: list[str]) -> list[str]:
    """The cells of `line` as a name for each of the row's; none if they do not fit it."""
    cells, width = split_cells(re.sub("^[#%] ", "", line), separator), len(rstrip_cells(row))
    is_by_r = '"' in line or (separator in " \t" and is_word(row[0]))
    if len(cells) == len(row) - 1 > 0 and is_by_r and row[-1]:
        cells.insert(0, "")  # R has no name for the column of row names.
    names = list(map(unescaped, rstrip_cells(cells)))
    fits = min(2, width) <= len(names) <= len(row) and len(cells) >= width
    return names + [""] * (len(row) - len(names)) if fits else []


def _table(
    path: Path,
    lines: list[str],
    separator: str,
    samples: list[list[str]],
    header: list[str],
    header_line: int,
    start: int,
) -> TextTable:
    """The rows are from `start` on. Every other line is a blank or a caption."""
    padding, length = separator + ' \t"', len(samples[0])
    width = max(len(rstrip_cells(cells)) for cells in samples)

    def kind(line: str) -> str:
        if not (inner := line.strip(padding)):
            return BLANK
        is_usual = is_headed and line.count(separator) == length - 1 and line[0].isalnum()
        is_plain = (is_usual and inner[-1].isdigit()) or _PLAIN(inner[:_LONG])
        if is_plain and separator in inner and line != repeated:
            return ROW
        cells = split_cells(line, separator)
        filled = rstrip_cells(cells)
        if line == repeated or (is_total(cells[0]) and len(cells) < length and line != body[0]):
            return CAPTION
        if is_headed:
            is_full = len(cells) >= length and (len(filled) > 1 or number(cells[0]) is not None)
            is_row = (is_full or bool(_numeric(cells))) and not _is_comment(cells, separator)
        else:
            is_full = len(filled) == width > 2 and bool(_numeric(cells))
            is_row = is_full and not _is_comment(cells, separator)
            is_row = is_row or _is_row(cells, separator, width)
        return ROW if is_row else CAPTION

    repeated, is_headed = lines[header_line] if header else None, header and separator != " "
    above = [CAPTION if line.strip(padding) else BLANK for line in lines[:start]]
    if is_headed:
        above[header_line] = BLANK
    body = lines[start:]
    below = ROW * len(body) if _is_block(body, separator, length) else "".join(map(kind, body))
    kinds = "".join(above) + below
    shown = list(lines) if CAPTION in kinds else lines
    for caption in re.finditer(CAPTION, kinds):
        at = caption.start()
        shown[at] = " ".join(filter(None, split_cells(lines[at], separator)))
    return TextTable(path, shown, kinds, separator, header, samples)


def _is_block(lines: list[str], separator: str, length: int) -> bool:
    """Whether the lines hold only numbers, in full rows, so that none needs a look of its own."""
    if length < 3 or len(lines[0]) > _LONG:
        return False
    text = "\n".join(lines)
    is_full = text.count(separator) == (length - 1) * len(lines) and separator * 2 not in text
    return is_full and not text.encode().translate(None, b"0123456789+-.e\n" + separator.encode())


def _is_row(cells: list[str], separator: str, width: int = 1) -> bool:
    """Whether most of the cells are numbers, or all but a label at one end."""
    filled = rstrip_cells(cells)
    if len(filled) <= 1 < width:
        # Among empty cells, a 0 or a 1 is a probe's one known cell, and no label.
        return len(cells) > 1 and number(cells[0]) in (-1, 0, 1)
    count = sum(map(bool, cells[:_LONG]))
    return 2 * len(_numeric(cells)) > count and not _is_comment(cells, separator)


def _is_comment(cells: list[str], separator: str) -> bool:
    """A label or a cell of `###` starts with # too, but then there are numbers beside it."""
    if is_overflow(cells[0]) and separator != " ":
        return not _numeric(cells)
    is_marked = cells[0].startswith(("#", "%")) and is_word(cells[0])
    return is_marked and (len(cells[0]) == 1 or 2 * len(_numeric(cells)) < len(cells))


def _gives_sizes(cells: list[str], width: int, lines: int, is_binary: bool) -> bool:
    """Whether a row above the others is a size header, such as `100 10 10`."""
    is_like_a_row = len(cells) == width and not is_binary
    if len(cells) > _MOST_SIZES or is_like_a_row or not all(map(_SIZE, cells)):
        return False
    sizes = [int(cell) for cell in cells]
    products = {math.prod(sizes[at : at + 2]) for at in range(len(sizes))}
    if sum(size > 1 for size in sizes) < min(2, len(sizes)):
        return False
    return bool({width, width - 1, lines - 1} & {*sizes, *products})
