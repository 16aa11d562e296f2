"""Tables under a header: finding a memory's columns by name, and writing under the same header."""

from collections import UserString
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.wording import printable
from hopfield.files.common.formulas import unescape_formula
from hopfield.files.common.interface import LabelPlace
from hopfield.files.text.blocks import BLANK, CAPTION, ROW, TextLayout
from hopfield.files.text.lines import SEPARATORS, csv_text, rstrip_cells, sample, split_cells
from hopfield.files.text.numbers import looks_numeric, number
from hopfield.files.text.symbols import UNKNOWN
from hopfield.files.text.table import Table
from hopfield.patterns.tables import LABEL_NAMES, Header, folded

_LINES_ABOVE = 12
"""The header is among this many lines that are not blank."""


class Field(NamedTuple):
    """A column: a pattern's `cell`, or `texts` that are carried through, or else the labels."""

    name: str
    cell: int | None = None
    texts: list[str] | None = None

    @property
    def is_label(self) -> bool:
        return self.cell is None and self.texts is None


@dataclass(frozen=True)
class HeadedStyle:
    """A table's separator and columns, and what to call its labels if it has no column for them."""

    separator: str
    fields: list[Field]
    label_name: str = "label"

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """The header, and a row for each pattern."""
        cells = values.reshape(len(values), -1)
        cells = cells.astype(np.uint8) if cells.dtype == bool else cells
        by_cell, fields = cells.T.tolist(), self.fields
        if sum(field.cell is not None for field in fields) != len(by_cell):
            fields = [Field(f"c{at + 1}", at) for at in range(len(by_cell))]
        if labels and not any(field.is_label for field in fields):
            fields = [*fields, Field(self.label_name)]
        columns = []
        for name, cell, texts in fields:
            if cell is not None:
                columns.append([_text(name), *map(_number, by_cell[cell])])
            elif texts is None:
                given = labels or [None] * len(cells)
                shown = (printable(each) if isinstance(each, str) else each for each in given)
                columns.append([_text(name), *shown])
            elif len(texts) == len(cells):
                columns.append([_text(name), *(_text(unescape_formula(text)) for text in texts)])
        return csv_text(zip(*columns, strict=True), self.separator).encode()

    def followed_by(self, others: list[Any], counts: list[int]) -> Self:
        """For the rows of several files, `counts` from each: with all that any of them carries."""
        carried: dict[tuple[str, int], Field] = {}
        fields, start = [], 0
        for style, count in zip([self, *others], counts, strict=True):
            seen: list[str] = []
            for field in style.fields if isinstance(style, HeadedStyle) else []:
                if field.texts is not None:
                    seen.append(name := folded(field.name))
                    if (key := (name, seen.count(name))) not in carried:
                        carried[key] = field._replace(texts=[""] * sum(counts))
                        fields.append(carried[key])
                    (carried[key].texts or [])[start : start + count] = field.texts
                elif not start:
                    fields.append(field)
            start += count
        return replace(self, fields=fields)

    def reordered(self, places: list[int | None]) -> Self:
        """For patterns whose cell i was this table's cell `places[i]`."""
        moved = {old: new for new, old in enumerate(places)}
        return replace(
            self,
            fields=[f if f.cell is None else f._replace(cell=moved[f.cell]) for f in self.fields],
        )


def table_under(header: Header, path: Path, lines: list[str]) -> Table | None:
    """The table below the line that names most of these columns; None if no line names any."""
    own = set(map(folded, header.names)) - {""}
    top = [at for at, line in enumerate(lines[:1000]) if line.strip(' \t,;"')][:_LINES_ABOVE]
    found = [(at, mark, _names(lines[at], mark)) for at in top[:-1] for mark in SEPARATORS]
    scores = [_fit(names, own) for _, _, names in found]
    if not any(score[0] for score in scores):
        return None
    at, separator, names = found[scores.index(max(scores))]
    kinds = [CAPTION if line.strip(separator + ' "') else BLANK for line in lines]
    for below in range(at + 1, len(lines)):
        if kinds[below] == CAPTION and _is_row(lines[below], lines[at], separator, len(names)):
            kinds[below] = ROW
    rows = [line for line, kind in zip(lines, kinds, strict=True) if kind == ROW]
    if not (samples := [split_cells(line, separator) for line in sample(rows, 24)]):
        return None
    if all(len(rstrip_cells(cells)) == len(names) + 1 for cells in samples):
        names = ["", *names]  # R has no name for the column of row names.
    return Table(TextLayout(path, lines, "".join(kinds)), separator, names, samples)


def label_column(
    table: Table, others: list[int], title: str | None, asked: LabelPlace
) -> int | None:
    """Which of the `others` has the labels, for a memory whose own column of them had `title`."""
    if asked in ("first", "last") and others:
        return others[0 if asked == "first" else -1]
    names = {folded(table.header[at]): at for at in reversed(others)}
    if title:
        return names.get(folded(title), names.get("label"))
    named = [at for at in others if LABEL_NAMES.fullmatch(table.header[at])]
    unnamed = [at for at in others if not table.header[at] and table.is_text(at)]
    return next(iter(named + unnamed), None)


def _names(line: str, separator: str) -> list[str]:
    cells = rstrip_cells(split_cells(line.removeprefix("# ").removeprefix("% "), separator))
    return list(map(unescape_formula, cells))


def _fit(names: list[str], own: set[str]) -> tuple[int, int]:
    """How many of `own` a line names, and how little else. A row of numbers names none."""
    shared = own.intersection(map(folded, names))
    others = [name for name in names if name and folded(name) not in own]
    is_row = sum(map(looks_numeric, others)) >= len(shared)
    if is_row or (all(map(looks_numeric, shared)) and len(shared) < 3):
        return 0, 0
    return len(shared), -len(others)


def _is_row(line: str, header: str, separator: str, width: int) -> bool:
    """Not a comment, the header again, or a note in one cell."""
    if line == header or line.startswith(("# ", "% ")):
        return False
    if line[0].isdigit():
        return True
    first, *rest = split_cells(line, separator)
    return width == 1 or any(rest) or number(first) is not None


def _number(cell: Any) -> Any:
    if cell is None or cell != cell:
        return UNKNOWN
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _text(text: str) -> object:
    """A number keeps its spelling, and its minus sign is not taken for a formula's."""
    return UserString(text) if number(text) is not None and "/" not in text else printable(text)
