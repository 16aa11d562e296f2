"""Tables of numbers: a pattern a row, unless the shape or blank lines make grids of the rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.core.wording import describe_shape, printable
from hopfield.files.common.formulas import unescape_formula
from hopfield.files.common.interface import (
    LabelPlace,
    Request,
    Source,
    Style,
    is_grid,
    may_be_stacked,
)
from hopfield.files.common.labels import (
    NAMES,
    as_labels,
    label_place,
    may_have_labels,
    split_labels,
)
from hopfield.files.text.blocks import CAPTION, ROW, Grid, TextLayout
from hopfield.files.text.lines import csv_text, rstrip_cells, split_cells
from hopfield.files.text.named_table import Field, HeadedStyle, label_column
from hopfield.files.text.numbers import downcast, is_count, is_data, number
from hopfield.files.text.symbols import UNKNOWN
from hopfield.files.text.table import Cells, Table
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import Header, is_identifier


@dataclass(frozen=True)
class TableStyle:
    """A table's separator and arrangement."""

    separator: str = ","
    grid_width: int | None = None
    labels_last: bool = False
    header: bool | None = None
    """By default there is one if there are labels, or if bare rows could be read another way."""

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """A row for each pattern, or a grid for each with blank lines between."""
        cells = values.astype(np.uint8) if values.dtype == bool else values
        unknown = np.ma.getmaskarray(cells) | np.isnan(np.ma.getdata(cells))
        if unknown.any():
            cells = np.ma.getdata(cells).astype(object)
            cells[unknown] = UNKNOWN
        names = labels and ["" if label is None else label for label in labels]
        if self.grid_width and cells[0].size % self.grid_width == 0:
            rows = self._grids(cells.reshape(len(cells), -1, self.grid_width).tolist(), names)
        else:
            has_header = self.header
            if has_header is None:
                has_header = bool(labels) or not _are_plain_rows(values.reshape(len(values), -1))
            rows = self._rows(cells.reshape(len(cells), -1).tolist(), names)[not has_header :]
        return csv_text(rows, self.separator).encode()

    def _rows(self, rows: list[list[Any]], labels: list[Label] | None) -> list[list[Any]]:
        header: list[Any] = [f"c{column + 1}" for column in range(len(rows[0]))]
        if labels:
            for row, label in zip([header, *rows], ["label", *labels], strict=True):
                text = printable(label) if isinstance(label, str) else label
                row.insert(len(row) if self.labels_last else 0, text)
        return [header, *rows]

    def _grids(self, grids: list[list[list[Any]]], labels: list[Label] | None) -> list[list[Any]]:
        rows: list[list[Any]] = []
        for at, grid in enumerate(grids):
            caption: list[list[Any]] = [[f"label: {printable(labels[at])}"]] if labels else []
            rows += [[], *grid, *caption] if self.labels_last else [[], *caption, *grid]
        return rows[1:]


def _are_plain_rows(rows: Array) -> bool:
    """Whether rows could pass for nothing else: a drawing, weights, sizes, a header or labels."""
    if rows.shape[1] == 1:
        return True  # Patterns of one cell need shape= in any case.
    if rows.shape[1] == len(rows) or np.ma.is_masked(rows) or np.isnan(rows).any():
        return False
    if is_binary(rows):
        return not may_be_stacked(rows)
    first, ends = rows[0].astype(float), rows[:, [0, -1]].astype(float)
    if (first % 1).any() and (ends % 1).any(axis=0).all():
        return True
    counts = (np.diff(first[1:-1]) == 1).all()
    return len(first) > 5 and len(np.unique(first)) > 2 and not counts and not may_have_labels(rows)


def read_by_name(table: Table, header: Header, request: Request) -> Source:
    """The columns that `header` names, in its order, and unknown where the table lacks them."""
    names, rows = table.header, table.rows
    places = header.places(names, table.path)
    cell_of = {at: cell for cell, at in enumerate(places) if at is not None}
    others = [at for at in range(len(names)) if at not in cell_of]
    numbers, texts = table.read(rows, len(names), others)
    _name_skipped_lines(table.layout)
    rows, (numbers, texts) = _without_totals(table, Cells(numbers, texts), others[:1] + others[-1:])
    missing = [Field(header.names[cell], cell) for cell, at in enumerate(places) if at is None]
    cells = (
        np.full((len(rows), len(places)), np.nan) if missing else numbers[:, : len(places)].copy()
    )
    cells[:, list(cell_of.values())] = numbers[:, list(cell_of)]
    label = label_column(table, others, header.label, request.labels)
    labels = None if label is None else as_labels(texts.pop(label))
    fields = [Field(name, cell_of.get(at), texts.get(at)) for at, name in enumerate(names)]
    # One column shows no separator, but the columns that it lacks will need one.
    is_lone = len(names) == 1 and table.path.suffix.lower() != ".tsv"
    style = HeadedStyle(
        "," if is_lone else table.separator, fields + missing, header.label or "label"
    )
    gap, stray = _first_faults(cells, rows)
    gap = f"the missing column {missing[0].name!r}" if missing else gap
    source = Source(table.path, downcast(cells), style, labels, False, gap, stray)
    return source._replace(columns=list(header.names), label_column=header.label)


def read_pattern_table(table: Table, lines: list[str], request: Request) -> Source:
    """The patterns in a table of numbers, which was found in `lines`."""
    table = _without_numbered_header(table)
    skipped, length = (0, len(table.header)) if table.literal else _columns(table, request)
    columns = range(skipped, _before_remarks(table, skipped, length))
    place = _named_place(table, columns.start, columns.stop, request)
    are_rows = table.literal and request.size in (None, len(columns))
    if not (place or are_rows) and (request.size or not _names_its_columns(table)):
        grids = _grids(table.layout, lines, len(columns), table.separator, request)
        if grids:
            return _read_as_grids(table, grids, columns, length, request)
    return _read_as_rows(table, place, columns, length, request)


def _read_as_grids(
    table: Table, grids: list[Grid], columns: range, length: int, request: Request
) -> Source:
    layout, rows = table.layout, [at for grid in grids for at in grid]
    cells = _cells(table, rows, columns, length).numbers
    labels, after = layout.labels(grids, len(columns), request.labels)
    if request.labels != "none" and (labels is None or None in labels):
        _refuse_lone_numbers(layout)
    is_flat = 1 in (len(columns), len(grids[0]))
    values = downcast(cells).reshape(len(grids), *([-1] if is_flat else [-1, len(columns)]))
    style = TableStyle(table.separator, len(columns), after)
    return Source(layout.path, values, style, labels, False, *_first_faults(cells, rows))


def _read_as_rows(
    table: Table, place: LabelPlace, columns: range, length: int, request: Request
) -> Source:
    layout, path, rows = table.layout, table.path, table.rows
    if place and len(columns) < 2:
        raise InputError(f"{path}: has one column, so no room for labels; leave out labels=")
    titles = _titles(table, columns, place)
    label = {"first": columns[0], "last": columns[-1]}.get(place or "")
    kept = [at for at in columns if at != label]
    if request.size != len(kept) > 1:
        kept = [at for at in kept if not _skip_numbering(table, at, titles.get(at, ""))] or kept
    cells, texts = _cells(table, rows, kept, length)
    if label is not None:
        rows, (cells, texts) = _without_totals(table, Cells(cells, texts), [label])
        labels = as_labels(texts.pop(label))
    else:
        is_settled = table.literal and request.size in (None, cells.shape[1])
        place = request.labels if is_settled else label_place(cells, request, path)
        cells, labels = split_labels(cells, place, request, path)
        kept = kept[place == "first" :][: cells.shape[1]]
    _refuse_lone_numbers(layout)
    _name_skipped_lines(layout)
    is_settled = table.literal and request.size is None
    values = downcast(cells if is_settled else _as_patterns(cells, request, layout, rows[0]))
    if labels and len(labels) != len(values):
        labels = None  # They named the cells of patterns that stand in columns.
    style: Style = TableStyle(
        table.separator, None, place in ("last", "one-hot"), bool(table.header)
    )
    as_rows = values.shape == cells.shape
    header = _column_names(table, kept, titles) if as_rows else None
    bare = as_rows and not (place or Header.of(header))
    title = None
    if header and place != "one-hot":
        cell_of = {at: cell for cell, at in enumerate(kept)}
        fields = [
            Field(titles.get(at, ""), cell_of.get(at), texts.get(at))
            for at in sorted({*texts, *columns})
        ]
        style = HeadedStyle(table.separator, fields)
        title = next((field.name for field in fields if field.is_label), None)
    source = Source(path, values, style, labels, False, *_first_faults(cells, rows), header, bare)
    return source._replace(label_column=title, literal=table.literal)


def _titles(table: Table, columns: range, place: LabelPlace) -> dict[int, str]:
    """What the header calls each column. R has no name for the column of row names."""
    lacks_first = place == "first" and len(table.header) == columns.stop - 1
    return dict(enumerate(map(unescape_formula, table.header), lacks_first))


def _skip_numbering(table: Table, column: int, name: str) -> bool:
    """Whether a column only numbers the rows, with a notice if so."""
    rows = (cells for cells in table.samples if cells[0].lower() != "total")
    if found := is_identifier(name, (number("".join(row[column : column + 1])) for row in rows)):
        log.info("%s: skipped the column %r, which numbers the rows", table.path, name)
    return found


def _without_totals(table: Table, cells: Cells, labels: list[int]) -> tuple[list[int], Cells]:
    """The rows and their cells, but for those that these columns rightly label as totals."""
    rows, (numbers, texts) = table.rows, cells
    totals = [at for column in labels for at in _totals(numbers, texts[column])]
    if totals and table.literal:
        log.warning("%s: kept line %d, though it sums the others", table.path, rows[totals[0]] + 1)
    if table.literal or not totals:
        return rows, cells
    log.warning("%s: skipped line %d, which sums the others", table.path, rows[totals[0]] + 1)
    kept = np.delete(np.arange(len(rows)), totals)
    texts = {column: [own[at] for at in kept] for column, own in texts.items()}
    return [rows[at] for at in kept], Cells(numbers[kept], texts)


def _totals(cells: Array, labels: list[str]) -> list[int]:
    """The rows named Total that sum all the others above them, or those since the last such."""
    found: list[int] = []
    for at in [at for at, label in enumerate(labels) if label.lower() == "total" and at > 1]:
        since = cells[found[-1] + 1 if found else 0 : at].sum(axis=0)
        whole = cells[:at].sum(axis=0) - cells[found].sum(axis=0)
        if any(np.allclose(cells[at], sums, rtol=0.01) for sums in (since, whole)):
            found.append(at)
    return found


def _column_names(table: Table, columns: list[int], titles: dict[int, str]) -> list[str] | None:
    """What the header calls the columns of cells."""
    names = [titles[at] for at in columns if at in titles]
    is_size = bool(table.layout.sizes) and is_data(names)
    is_short = len(names) < len(columns) or 2 * names.count("") >= len(columns)
    return None if is_size or is_short else names


def _cells(table: Table, rows: list[int], columns: Sequence[int], length: int) -> Cells:
    """The numbers in `columns`, and the text in the others."""
    numbers, texts = table.read(rows, length, sorted(set(range(length)).difference(columns)))
    span = numbers[:, columns[0] : columns[-1] + 1]
    return Cells(span if span.shape[1] == len(columns) else numbers[:, columns], texts)


def _names_its_columns(table: Table) -> bool:
    """Whether the line above the rows is a header, and no grid's label or size."""
    layout = table.layout
    has_labels = CAPTION in layout.kinds.partition(ROW)[2]
    return len(table.header) >= table.width > 3 and not has_labels and not layout.sizes


def _without_numbered_header(table: Table) -> Table:
    """pandas and spreadsheets name columns 0, 1, 2, which no row of patterns is likely to be."""
    layout, first = table.layout, table.layout.blocks[0].start
    names = split_cells(layout.lines[first], table.separator)
    if not {"0", "1"} & set(names[:2]) or "2" not in names[:4]:
        return table
    counting = [name for name in names if number(name) is not None and name]
    others = [cells for cells in table.samples if cells != names]
    if table.header or not others or len(counting) < 3 or not is_count(counting):
        return table
    if len(rstrip_cells(names)) > len(others[0]) or not all(map(str.isdigit, counting)):
        return table
    below = {cell for cells in others for cell in rstrip_cells(cells)[1:-1]}
    if len(counting) < 16 and all(map(str.isdigit, below)) and not below <= {"0", "1", "255"}:
        return table
    log.info("%s: took line %d, which counts the columns, as a header", layout.path, first + 1)
    return replace(table, layout=layout.without(first), header=names, samples=others)


def _columns(table: Table, request: Request) -> tuple[int, int]:
    """How many columns at the left hold nothing or row numbers, and where the last one ends."""
    width, length = table.width, len(table.samples[0])
    skipped = min(next(at for at, cell in enumerate(cells) if cell) for cells in table.samples)
    if request.size:
        labelled = request.labels in ("first", "last") or table.is_text(0)
        needed = request.size + labelled
        if length < needed:
            needed = request.grid[1] if request.grid else length - (length == width + 1)
        # Empty cells at either end may be a probe's unknown ones.
        width = min(length, max(width, needed))
        skipped = max(0, min(skipped, width - needed))
    elif skipped and table.header[:1] not in ([], [""]):
        skipped = 0
    if len(table.header) > 2 and not skipped:
        first, second = table.header[:2]
        if not first:
            ids = [cells[0] for cells in table.samples if cells[0].lower() != "total"]
            skipped = int(bool(ids) and all(cell.removesuffix(".0").isdigit() for cell in ids))
        elif NAMES.fullmatch(second) or table.is_text(1):  # The labels come after it.
            skipped = int(_skip_numbering(table, 0, first))
    return skipped, width


def _before_remarks(table: Table, skipped: int, length: int) -> int:
    """Where the columns end, but for named ones of words that come after the labels."""
    width = length
    if len(table.header) >= length:
        while width - skipped > 2 and table.is_text(width - 1):
            width -= 1
        has_labels = table.is_text(skipped) or NAMES.fullmatch(table.header[skipped])
        width = min(length, width + (not has_labels))
    for name in table.header[width:length]:
        log.warning("%s: skipped the column %r, which has no numbers", table.path, name)
    return width


def _named_place(table: Table, skipped: int, width: int, request: Request) -> LabelPlace:
    """The end at which the user, the header or words in the column put the labels."""
    if request.labels in ("first", "last"):
        is_short = request.size and width - skipped < request.size
        has_captions = CAPTION in table.layout.kinds[table.layout.blocks[0].start :]
        return (
            None if is_short or (has_captions and len(table.layout.blocks) > 1) else request.labels
        )
    if request.labels or width - skipped < 2:
        return None
    names = table.header if len(table.header) >= width else [""] * width
    ends: dict[LabelPlace, int] = {"first": skipped, "last": width - 1}
    for place, column in ends.items():
        if table.is_text(column):
            return place
    for place, column in ends.items():
        # `y` after `x` is a coordinate.
        if NAMES.fullmatch(names[column]) and names[column].lower() != "y":
            return place
    return None


def _grids(
    layout: TextLayout, lines: list[str], width: int, separator: str, request: Request
) -> list[Grid] | None:
    """The rows as grids, or None if each row is a pattern."""
    if request.labels == "one-hot":
        return None
    captioned = layout.kinds.count(CAPTION) >= len(layout.blocks) > 1
    if request.size is None:
        height, count = layout.heights.most_common(1)[0]
        if declared := layout.declared_height(width):
            is_table = declared == len(layout.blocks[0]) and len(layout.sizes) == 2
            fits = width <= declared if is_table else is_grid(declared, width)
            return layout.grids(declared) if fits else None
        if captioned and len(layout.heights) == 1:
            return layout.grids(None)
        if count > 1 and is_grid(height, width):
            return layout.grids(None)
        return None
    if width == request.size:
        return layout.grids(1) if captioned and set(layout.heights) == {1} else None
    if request.size % width or (request.grid and width not in (1, request.grid[1])):
        return None
    height = request.size // width
    if any(found % height for found in layout.heights):
        marked = layout.with_blanks_as_rows(lambda at: separator in lines[at])
        if separator != " " and not any(found % height for found in marked.heights):
            return marked.grids(height)
        if layout.kinds.count(ROW) == request.size:
            return None
    return layout.grids(height)


def _as_patterns(rows: Array, request: Request, layout: TextLayout, first: int) -> Array:
    """A pattern a row; or a pattern a column, if there is one or the shape fits only so."""
    count, width = rows.shape
    if width == request.size or (request.size is None and width > 1) or request.cuts(rows.shape):
        return rows
    if request.size in (None, count):
        return rows.T
    whose = "this memory's patterns have" if request.probes else "shape= gives"
    shape = f" ({describe_shape(request.shape or ())})" * bool(request.grid)
    raise layout.error(first, f"this row has {width} cells, but {whose} {request.size}{shape}")


def _refuse_lone_numbers(layout: TextLayout) -> None:
    """Below the first row, a number that is no label is a row that was cut short."""
    for at in layout.indices(CAPTION, layout.blocks[0].start):
        if number(layout.lines[at]) is not None:
            raise layout.error(at, "this row has 1 cell, but the others have more")


def _name_skipped_lines(layout: TextLayout) -> None:
    captions = layout.indices(CAPTION, layout.blocks[0].start)
    if notes := [at for at in captions if not layout.lines[at].startswith(("#", "%"))]:
        more = f" and {len(notes) - 1} more" * (len(notes) > 1)
        log.warning("%s: skipped line %d%s, which is no pattern", layout.path, notes[0] + 1, more)


def _first_faults(values: Array, rows: list[int]) -> tuple[str | None, str | None]:
    """Where the first unknown cell is, and where a binary table has a stray number."""
    gap = stray = None
    if values.dtype.kind == "f" and (unknown := np.isnan(values).any(axis=1)).any():
        gap = f"line {rows[unknown.argmax()] + 1}"
    few = max(1, values.size // 1000)
    head = values[: max(2, len(values) // 100)]
    if values.size >= 8 and np.count_nonzero(np.abs(head) > 1) <= few and not is_binary(values):
        for off, words in ((0, "0s and 1s"), (-1, "-1s and 1s")):
            other = (values != off) & (values != 1) & ~np.isnan(values)
            if 0 < np.count_nonzero(other) <= few and (values == 1).sum() > 2 * other.sum():
                at = rows[other.any(axis=1).argmax()]
                stray = f"line {at + 1}: found {values[other][0]:g} among {words}"
    return gap, stray
