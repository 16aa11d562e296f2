"""The patterns in a table of text, and writing one. A pattern is a row, or else a grid of rows."""

from collections import UserString
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.errors import InputError
from hopfield.core.wording import describe_shape, printable
from hopfield.files.sources import (
    Request,
    Source,
    downcast,
    is_grid,
    may_be_stacked,
    refuse_weights,
    split_labels,
)
from hopfield.files.text.delimited import TextTable, table_under_header
from hopfield.files.text.layout import CAPTION, ROW, Grid
from hopfield.files.text.lines import (
    UNKNOWN,
    as_labels,
    csv_text,
    escaped_label,
    rstrip_cells,
    split_cells,
    unescaped,
)
from hopfield.patterns.coding import is_binary
from hopfield.patterns.columns import Table
from hopfield.patterns.numerals import is_word, number
from hopfield.patterns.tables import (
    YEARS,
    Header,
    Selection,
    folded,
    is_id_name,
    is_label_name,
    select,
)

_BITS = {-1, 0, 1, 255}
_LONG_COUNT = 8
"""A shorter row of 1, 2, 3, ... is the usual first row of an exercise."""


def read_table(text: TextTable, lines: list[str], request: Request) -> Source:
    """The patterns in a table that was found in `lines`."""
    if not text.header and request.header:
        raise text.error(text.rows[0], "is no header over the rows below it; leave out header=")
    if not text.header and request.header is None:
        _refuse_short_header(text, lines)
        if _has_header_of_numbers(text, request):
            text = table_under_header(text.path, lines, is_sure=True) or text
    text = replace(text, mark=request.decimal)
    span = _span(text, request)
    if grids := _grids(text, lines, len(span), request):
        return _read_grids(text, grids, span, request)
    table = text.read(text.rows, span.stop, _not_cells(text, span, request))
    table = _without_margin(table, span)
    own = request.columns if Header.of(text.header) else None
    found = select(table, request.labels, own, probes=request.probes, size=request.size)
    return _read_rows(text, found, request)


def _has_header_of_numbers(text: TextTable, request: Request) -> bool:
    """Whether a first row such as 0, 1, 2 or 2019, 2020 is a header. In doubt, it is refused."""
    first = text.cells(text.rows[0])
    label = {"first": 0, "last": len(first) - 1}.get(request.labels or "")
    places = [at for at, cell in enumerate(first) if cell and number(cell) is not None]
    values = [number(first[at]) or 0 for at in places if at != label]
    others = [cells for cells in text.samples if rstrip_cells(cells) != first]
    is_row = len(set(values)) < max(2, len(values)) or set(values) <= _BITS
    if is_row or not others or len(first) > len(others[0]):
        return False
    below = {cells[at] for cells in others for at in places if at != label}
    are_bits, are_decimals = set(map(number, below)) <= _BITS, all("." in cell for cell in below)
    is_labelled = any(_has_names(text, end) for end in (0, -1))
    has_corner = is_label_name(first[-1]) or is_label_name(first[0]) or is_id_name(first[0])
    are_years = set(values) <= YEARS and not set(map(number, below)) <= YEARS
    are_whole = all(value % 1 == 0 for value in values) and len(values) >= len(first) - 2
    counts = are_whole and _step(first) == 1 and values[0] in (0, 1)
    if (counts and (are_bits or (are_decimals and not values[0]))) or (
        has_corner and (counts or are_years)
    ):
        return True
    # Such as wavelengths, times or the numbers of questions.
    are_steps = is_labelled and (has_corner or _step(first) not in (0, _step(others[0])))
    are_apart = are_whole and are_decimals and len(values) > 3 and values == sorted(values)
    is_exercise = values[0] == 1 and len(values) < _LONG_COUNT
    if are_years or are_steps or ((counts or are_apart) and not is_exercise):
        if request.bits:
            return True
        fix = "say which with header=True or header=False"
        raise text.error(text.rows[0], f"could be a header or a pattern; {fix}")
    return False


def _step(cells: list[str]) -> float:
    """The step between three or more evenly spaced numbers; else 0."""
    values = [value for cell in cells if cell and (value := number(cell)) is not None]
    steps = {round(after - before, 9) for before, after in pairwise(values)}
    return steps.pop() if len(values) > 2 and len(steps) == 1 else 0


def _refuse_short_header(text: TextTable, lines: list[str]) -> None:
    """Rows outgrow their header where a comma that belongs to a number has cut it in two."""
    top, width = text.rows[0], len(text.cells(text.rows[0]))
    names = split_cells(lines[top - 1], ",") if top and text.separator == "," else []
    if max(2, width / 2) < len(names) < width and all(map(is_word, names)):
        raise text.error(
            top,
            f"this row has {width} cells, but the line above names {len(names)}; put numbers that "
            "have commas in quotes, or skip that line with header=False",
        )


def _span(text: TextTable, request: Request) -> range:
    """The columns, but for empty ones at either end. Those may be a probe's unknown cells."""
    filled = [cells for cells in [text.header, *text.samples] if any(cells)]
    start = min(next(at for at, cell in enumerate(cells) if cell) for cells in filled)
    stop, length = max(len(rstrip_cells(cells)) for cells in filled), len(text.samples[0])
    if request.size and not text.header:
        needed = request.size + (request.labels in ("first", "last") or _has_names(text, 0))
        if length < needed:
            needed = request.grid[1] if request.grid else length - (length == stop + 1)
        stop = min(length, max(stop, needed))
        start = max(0, min(start, stop - needed))
    return range(start, stop if stop == length or not text.header else length)


def _has_names(text: TextTable, at: int) -> bool:
    return 2 * sum(is_word(cells[at]) for cells in text.samples) > len(text.samples)


def _not_cells(text: TextTable, span: range, request: Request) -> set[int]:
    """The columns that may be labels, or be written back as they came, so their spelling counts."""
    own = request.columns and set(map(folded, request.columns.names))
    found = {
        at
        for at, name in enumerate(text.header)
        if is_label_name(name)
        or is_id_name(name)
        or folded(name) == folded(request.labels or "")
        or (own and folded(name) not in own and Header.of(text.header[:3]))
    }
    ends = {"first": span[:1], "last": span[-1:]}.get(request.labels or "", ())
    return {*found, *ends, *range(span.start)}


def _without_margin(table: Table, span: range) -> Table:
    """The table without its empty columns at the left."""
    start = next((at for at in range(span.start) if any(table.texts(at))), span.start)
    apart = {at - start: column for at, column in table.apart.items() if at >= start}
    return replace(table, names=table.names[start:], block=table.block[:, start:], apart=apart)


def _read_rows(text: TextTable, found: Selection, request: Request) -> Source:
    table, cells, header = found.table, found.values, found.header
    labels = None if found.label is None else as_labels(table.texts(found.label))
    place = None if found.label is None else "last" if found.label else "first"
    if request.labels == "one-hot" or not (place or header):
        cells, labels, place = split_labels(cells, request, text.path)
    skipped = _skipped_lines(text)
    values = downcast(_as_patterns(cells, text, request, header))
    found.report(skipped)
    style = TableStyle(
        text.separator, text.decimal, None, place in ("last", "one-hot"), bool(text.header)
    )
    if values.shape != cells.shape:  # Any labels named the cells of patterns in columns.
        return Source(text.path, values, style, None, False, *_faults(cells, table.places))
    if header and labels == list(header.names) and not request.size:
        refuse_weights(text.path, values)
    if any(table.names) and values.shape == found.values.shape and (header or place):
        # One column shows no separator, but the columns that it lacks will need one.
        lone = "\t" if text.path.suffix.lower() == ".tsv" else ","
        separator = lone if len(table.names) == 1 else text.separator
        style = TableStyle(separator, text.decimal, fields=_fields(found))
    else:
        header = None
    gap, stray = _faults(cells, table.places)
    if header and gap:
        gap += f", column {header.names[np.argwhere(np.isnan(cells))[0, 1]]!r}"
    if header and None in found.cells:
        gap = f"the missing column {header.names[found.cells.index(None)]!r}"
        if not request.probes:
            raise InputError(f"{text.path}: lacks {gap[12:]} of the tables before it; add it")
    return Source(
        text.path, values, style, labels, False, gap, stray, header, not (place or header)
    )


def _fields(found: Selection) -> list["Field"]:
    """The table's own columns, and then those of the memory that it lacks."""
    table, header = found.table, found.header
    cell_of = {at: cell for cell, at in enumerate(found.cells)}
    fields = [
        Field(
            name, cell_of.get(at), None if at in cell_of or at == found.label else table.texts(at)
        )
        for at, name in enumerate(table.names)
    ]
    if header:
        fields += [
            Field(header.names[cell], cell) for cell, at in enumerate(found.cells) if at is None
        ]
    if found.label is None:
        fields.append(Field((header and header.label) or "label", is_spare=True))
    return fields


def _skipped_lines(text: TextTable) -> list[str]:
    """The titles and notes. Below the first row, a lone number is a row that was cut short."""
    captions = [at for at in text.indices(CAPTION) if not text.lines[at].startswith(("#", "%"))]
    for at in captions:
        if at > text.rows[0] and number(text.lines[at]) is not None:
            raise text.error(at, "this row has 1 cell, but the others have more")
    names = " ".join(filter(None, text.header))
    return [f"line {at + 1}" for at in captions if text.lines[at] != names]


def _as_patterns(rows: Array, text: TextTable, request: Request, header: Header | None) -> Array:
    """A pattern a row; or a pattern a column, if there is one or the shape fits only so."""
    count, width = rows.shape
    is_column = width == 1 and (not header or is_binary(rows))
    if width == request.size or not (request.size or is_column) or request.cuts(rows.shape):
        return rows
    if request.size in (None, count):
        return rows.T
    whose = "this memory's patterns have" if request.probes else "shape= gives"
    shape = f" ({describe_shape(request.shape or ())})" * bool(request.grid)
    fix = "; if one is a label, say which with labels=" * (width - 1 == request.size)
    message = f"this row has {width} cells, but {whose} {request.size}{shape}{fix}"
    raise text.error(text.rows[0], message)


def _grids(text: TextTable, lines: list[str], width: int, request: Request) -> list[Grid] | None:
    """The rows as grids, or None if each row is a pattern."""
    has_captions = CAPTION in text.kinds[text.rows[0] :]
    # Between spaces, the words of a title or a caption may be as many as the columns.
    is_caption = text.separator == " " and (width < 4 or has_captions or bool(text.sizes))
    is_named = Header.of(text.header) and not is_caption
    if is_named and (not request.grid or request.columns or width != request.grid[1]):
        return None
    if any(_has_names(text, end) for end in (0, -1)):
        return None
    if request.labels in ("first", "last"):
        if not (has_captions and len(text.blocks) > 1) and width >= (request.size or 0):
            return None
    elif request.labels not in (None, "none"):
        return None
    captioned = text.kinds.count(CAPTION) >= len(text.blocks) > 1
    if request.size is None:
        height, count = text.heights.most_common(1)[0]
        if declared := text.declared_height(width):
            is_table = declared == len(text.blocks[0]) and len(text.sizes) == 2
            fits = width <= declared if is_table else is_grid(declared, width)
            return text.grids(declared) if fits else None
        are_grids = (captioned and len(text.heights) == 1) or (count > 1 and is_grid(height, width))
        return text.grids(None) if are_grids else None
    if width == request.size:
        return text.grids(1) if captioned and set(text.heights) == {1} else None
    if request.size % width or (request.grid and width not in (1, request.grid[1])):
        return None
    if request.columns and Header.of(text.header) and not has_captions:
        return None
    height = request.size // width
    if any(found % height for found in text.heights):
        marked = text.with_blanks_as_rows(
            lambda at: text.separator in lines[at] and at > text.rows[0]
        )
        if text.separator != " " and not any(found % height for found in marked.heights):
            return marked.grids(height)
        if text.kinds.count(ROW) == request.size:
            return None
    return text.grids(height)


def _read_grids(text: TextTable, grids: list[Grid], span: range, request: Request) -> Source:
    table = text.read([at for grid in grids for at in grid], span.stop)
    cells = table.cells(span)
    labels, after = text.labels(grids, len(span), request.labels)
    if request.labels != "none" and (labels is None or None in labels):
        _skipped_lines(text)
    is_flat = 1 in (len(span), len(grids[0]))
    values = downcast(cells).reshape(len(grids), *([-1] if is_flat else [-1, len(span)]))
    if len(values) == 1 and not request.size:
        refuse_weights(text.path, values[0])
    style = TableStyle(text.separator, text.decimal, len(span), after)
    return Source(text.path, values, style, labels, False, *_faults(cells, table.places))


def _faults(values: Array, lines: Array) -> tuple[str | None, str | None]:
    """Where the first unknown cell is, and where a binary table has a stray number."""
    gap = stray = None
    if values.dtype.kind == "f" and (unknown := np.isnan(values).any(axis=1)).any():
        gap = f"line {lines[unknown.argmax()]}"
    few = max(1, values.size // 1000)
    head = values[: max(2, len(values) // 100)]
    if values.size >= 8 and np.count_nonzero(np.abs(head) > 1) <= few and not is_binary(values):
        for off, words in ((0, "0s and 1s"), (-1, "-1s and 1s")):
            other = (values != off) & (values != 1) & ~np.isnan(values)
            if 0 < np.count_nonzero(other) <= few and (values == 1).sum() > 2 * other.sum():
                at = lines[other.any(axis=1).argmax()]
                stray = f"line {at}: found {values[other][0]:g} among {words}"
    return gap, stray


class Field(NamedTuple):
    """A column to write: a pattern's `cell`, or `texts` that are carried along, or the labels."""

    name: str
    cell: int | None = None
    texts: list[str] | None = None
    is_spare: bool = False
    """Whether it is left out when there are no labels."""


@dataclass(frozen=True)
class TableStyle:
    """A table's marks and arrangement."""

    separator: str = ","
    decimal: str = "."
    grid_width: int | None = None
    labels_last: bool = False
    header: bool | None = None
    """By default there is one, unless the rows are plainly a pattern each."""
    fields: Sequence[Field] = ()
    """The columns, if they have names of their own."""

    def under(self, header: Header, labels: list[Label] | None) -> Self:
        """With these names. Labels keep theirs only if it makes them the labels when read."""
        title = header.label or ""
        are_words = all(is_word(str(label)) for label in labels or [] if label is not None)
        if any(map(is_label_name, header.names)) or not (is_label_name(title) or are_words):
            title = "label"
        cells = [Field(name, at) for at, name in enumerate(header.names)]
        return replace(self, fields=[*cells, Field(title or "label", is_spare=True)])

    def followed_by(self, others: list[Any], counts: list[int]) -> Self:
        """For the rows of several files, `counts` from each: with all that any of them carries."""
        carried: dict[tuple[str, int], Field] = {}
        fields, start = [], 0
        for style, count in zip([self, *others], counts, strict=True):
            seen: list[str] = []
            for field in getattr(style, "fields", ()):
                if field.texts is not None:
                    seen.append(name := folded(field.name))
                    if (key := (name, seen.count(name))) not in carried:
                        carried[key] = field._replace(texts=[""] * sum(counts))
                        fields.append(carried[key])
                    (carried[key].texts or [])[start : start + count] = field.texts
                elif not start:
                    fields.append(field)
            start += count
        return replace(self, fields=sorted(fields, key=lambda field: field.is_spare))

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """A row for each pattern, or a grid for each with blank lines between."""
        rows = values.reshape(len(values), -1)
        cells = np.ma.getdata(rows.astype(np.uint8) if rows.dtype == bool else rows)
        if (unknown := np.ma.getmaskarray(rows) | np.isnan(cells)).any():
            cells = np.where(unknown, UNKNOWN, cells.astype(object))
        if self.grid_width and cells.shape[1] % self.grid_width == 0:
            lines = self._grids(cells.reshape(len(cells), -1, self.grid_width).tolist(), labels)
        else:
            is_bare = not (labels or self.fields or unknown.any()) and _are_plain_rows(rows)
            lines = self._rows(cells, labels)[is_bare if self.header is None else not self.header :]
        if self.decimal == ",":  # To a spreadsheet that writes so, 1.125 is 1125.
            lines = [list(map(_with_comma, line)) for line in lines]
        return csv_text(lines, self.separator).encode()

    def _rows(self, cells: Array, labels: list[Label] | None) -> list[Sequence[Any]]:
        fields, by_cell = list(self.fields), cells.T.tolist()
        if sum(field.cell is not None for field in fields) == len(by_cell):
            by_cell = [list(map(_shortest, column)) for column in by_cell]
        else:
            fields = [Field(f"c{at + 1}", at) for at in range(len(by_cell))]
            fields.insert(len(fields) * self.labels_last, Field("label", is_spare=True))
        columns = []
        for name, cell, texts, is_spare in fields:
            if cell is not None:
                columns.append([_text(name), *by_cell[cell]])
            elif texts is None and (labels or not is_spare):
                columns.append([_text(name), *map(escaped_label, labels or [None] * len(cells))])
            elif texts and len(texts) == len(cells):
                columns.append([_text(name), *(_text(unescaped(text)) for text in texts)])
        return list(zip(*columns, strict=True))

    def _grids(self, grids: list[Any], labels: list[Label] | None) -> list[Sequence[Any]]:
        rows: list[Sequence[Any]] = []
        for grid, label in zip(grids, labels or [None] * len(grids), strict=True):
            caption = [[f"label: {'' if label is None else printable(label)}"]] if labels else []
            rows += [[], *grid, *caption] if self.labels_last else [[], *caption, *grid]
        return rows[1:]


def _are_plain_rows(rows: Array) -> bool:
    """Whether a block could be nothing but a pattern a row: bits or fractions, and not square."""
    if rows.shape[1] in (1, len(rows)):
        return bool(rows.shape[1] == 1)
    if is_binary(rows):
        return not may_be_stacked(rows)
    return bool((rows[0] % 1).any() and (rows[:, [0, -1]] % 1).any(axis=0).all())


def _shortest(cell: Any) -> Any:
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15 else cell


def _with_comma(cell: Any) -> Any:
    return UserString(str(cell).replace(".", ",")) if isinstance(cell, float) else cell


def _text(text: str) -> object:
    """A number keeps its spelling, and its minus sign is not taken for a formula's."""
    return UserString(text) if number(text) is not None and "/" not in text else printable(text)
