"""Patterns drawn as text, with one symbol for on and another for off.

Where a space is off, an editor may have trimmed the ends of the lines. Then the longest row need
not be the full width, and an empty line may be a row as well as a gap between grids.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Label
from hopfield.core.errors import InputError, require_room
from hopfield.core.progress import log
from hopfield.core.wording import printable
from hopfield.files.sources import NoDataError, Request, Source, with_unknown
from hopfield.files.text.layout import BLANK, CAPTION, LABEL_MARK, ROW, Grid, TextLayout
from hopfield.files.text.lines import (
    UNKNOWN,
    as_labels,
    escape_formula,
    is_data,
    sample,
    split_cells,
)

_NOT_SYMBOLS = frozenset(' \t,;"' + UNKNOWN)

_BLANKS = ".·_-0~'`:□░⬜⚪○"
_FAINT_TO_HEAVY = _BLANKS + "oO+1*xX@#●■▓█⬛⚫"
_COMMENT = re.compile(r"# \w+\s*").fullmatch
_SIZES = re.compile(r"[2-9] [2-9]( [2-9])?\s*").fullmatch
_SPACED_OUT = re.compile(r"\s*\S( +\S)+").fullmatch
_ROW = r"(?P<row>[01?]{6,}|[-.#*Xx?]{4,})"
_LABELLED_ROWS = (
    re.compile(rf"\s*(?P<label>\w{{1,40}})[\s,;:]+{_ROW}\s*").fullmatch,
    re.compile(rf"\s*{_ROW}[\s,;]+(?P<label>\w{{1,40}})\s*").fullmatch,
)
_FORM = (
    f"a drawing has rows of one width in two marks, with {UNKNOWN} for an unknown cell, "
    "and no legend or other line but its sizes and labels"
)
_NOTHING = "has no grid or table of patterns; a table's cells are plain numbers, with no units"


class Symbols(NamedTuple):
    """A drawing's two symbols. A drawing that shows only one has a space for the other."""

    on: str
    off: str
    guessed: bool = False


@dataclass(frozen=True)
class GridStyle:
    """A drawing's symbols, what stands between its cells, and which side its labels are on."""

    on: str = "#"
    off: str = "."
    between: str = ""
    labels_after: bool = False

    def encode(self, values: Array, labels: list[Label] | None) -> bytes:
        """Grids with a blank line between them."""
        cells = np.ma.filled(np.ma.where(values, self.on, self.off), UNKNOWN)
        # Among a few cells, or rows of one mark, a bare label could pass for a row.
        is_clear = cells[0].size > 5 and {self.on, self.off} <= set(cells[0].flat)
        room = values.shape[-1] - 1 if is_clear else 0
        # A first label with no others would pass for a title.
        is_lone = bool(labels) and len(values) > 1 and set((labels or [])[1:]) == {None}
        grids = []
        for at, grid in enumerate(cells.reshape(len(values), -1, values.shape[-1]).tolist()):
            rows = [self.between.join(row) for row in grid]
            label = labels[at] if labels else None
            caption = [] if label is None else [self._caption(label, room, len(rows), is_lone)]
            grids.append("\n".join(rows + caption if self.labels_after else caption + rows) + "\n")
        return "\n".join(grids).encode()

    def _caption(self, label: Label, room: int, height: int, marked: bool) -> str:
        """Bare where it cannot be taken for a row of more than `room` marks, or for a size."""
        text = printable(label)
        plain = not marked and text.isalnum() and self.on not in text and self.off not in text
        plain &= len(text) <= room or len(set(text)) > 2
        plain &= not text[:1].isdigit() or (min(room, height) > 3 and text != str(height))
        text = escape_formula(text) if isinstance(label, str) else text
        return text if plain else LABEL_MARK + text


def without_labels(lines: list[str]) -> tuple[list[str], list[str]]:
    """Rows such as `A 0110` or `0110,A` as the rows alone, and their labels; else no labels."""
    some = sample(lines, 12)
    for layout in _LABELLED_ROWS:
        found = [match for line in some if (match := layout(line))]
        if 2 * len(found) > len(some) and len({len(match["row"]) for match in found}) == 1:
            matches = [layout(line) for line in lines]
            rows = [
                match["row"] if match else line for match, line in zip(matches, lines, strict=True)
            ]
            return rows, [match["label"] for match in matches if match]
    return lines, []


def find_symbols(lines: Sequence[str]) -> str:
    """The one or two visible symbols that most of `lines` are drawn with, the commoner first."""
    drawn = [(symbols, line) for line in lines if 0 < len(symbols := set(line) - _NOT_SYMBOLS) <= 2]
    drawn = [entry for entry in drawn if not (_is_rule(entry[1], drawn) or _COMMENT(entry[1]))]
    if not drawn:
        return "#" if any(UNKNOWN * 2 in line for line in lines) else ""
    counts = Counter(symbol for symbols, line in drawn for symbol in line if symbol in symbols)
    first = counts.most_common(1)[0][0]
    alone = [line.rstrip() for symbols, line in drawn if symbols == {first}]
    partners: Counter[str] = Counter()
    longest = max(len(line.rstrip()) for symbols, line in drawn if first in symbols)
    for symbols, line in drawn:
        fills_row = len(line.strip()) == longest and not _SIZES(line)
        if len(other := symbols - {first}) == 1 and (first in symbols or fills_row):
            partners[other.pop()] += len(line)
    spaced = sum(len(line) for line in alone if " " in line.strip() and not _SPACED_OUT(line))
    for second, weight in partners.most_common(1):
        if 2 * weight > spaced and 20 * weight > counts[first] * (" " in "".join(alone)):
            return first + second
    return first


def _on_and_off(symbols: str, has_spaces: bool) -> Symbols:
    """A space is off. Of two visible symbols the heavier is on, or, if both are new, the rarer."""
    if len(symbols) == 1:
        return (
            Symbols("#", symbols)
            if symbols in _BLANKS and not has_spaces
            else Symbols(symbols, " ")
        )
    middle = _FAINT_TO_HEAVY.index("O") + 0.5
    weights = [
        _FAINT_TO_HEAVY.index(symbol) if symbol in _FAINT_TO_HEAVY else middle for symbol in symbols
    ]
    off, on = list(symbols if weights[0] <= weights[1] else symbols[::-1])
    return Symbols(on, off, guessed=weights[0] == weights[1])


def is_table(lines: Sequence[str], separator: str, symbols: str) -> bool:
    """Whether more of `lines` is numbers than drawing. `1 1 1` could be either."""
    numbers = drawing = 0
    widths: set[int] = set()
    either: Counter[int] = Counter()
    for line in lines:
        cells, used = split_cells(line, separator), set(line) - _NOT_SYMBOLS
        numeric = is_data(cells) and not (len(cells) < 3 and _has_bits(cells))
        is_row = len(cells) > 1 and (
            separator in ",;\t" or (len(symbols) == 2 and symbols.isdigit())
        )
        if numeric and (len(used) > 1 or is_row):
            numbers += len(line)
            widths.add(len(cells))
        elif numeric and max(map(len, cells)) == 1:
            either[len(cells)] += len(line)
        elif used <= set(symbols) and line.strip(" \t,;"):
            drawing += len(line)
    as_numbers = sum(weight for width, weight in either.items() if width in widths)
    return numbers + as_numbers > drawing + either.total() - as_numbers


def _has_bits(cells: list[str]) -> bool:
    """`0110` is a row of a drawing; `10` and `100` could be numbers, if there are others."""
    for cell in cells:
        digits = set(cell) - {UNKNOWN}
        is_bits = digits <= {"0", "1"} and (len(cells) == 1 or not cell.startswith("1"))
        if len(cell) > (1 if is_bits else 3) and len(digits) <= 2 and all(map(str.isdigit, digits)):
            return True
    return False


def _is_rule(line: str, drawn: list[tuple[set[str], str]]) -> bool:
    """Whether `line` is a run of dashes or the like, among rows that have no such symbol."""
    symbol = line.strip()[0]
    if symbol not in "-=" or line.strip(symbol + " "):
        return False
    others = [symbols for symbols, _ in drawn if symbols != {symbol}]
    if any(symbol in symbols for symbols in others):
        return False
    return any(len(symbols) == 2 for symbols in others) or any(
        " " in row.strip() for _, row in drawn
    )


def read_grids(path: Path, lines: list[str], visible: str, request: Request) -> Source:
    """The grids in `lines`, which are drawn with the one or two `visible` symbols."""
    lines, between = _without_separators(lines, visible, request)
    is_row = re.compile(f"[ ?{re.escape(visible)}]+").fullmatch
    spaced = len(visible) == 1 and any(" " in line for line in sample(lines, 200) if is_row(line))
    symbols = _on_and_off(visible, spaced)
    if len(visible) == 2:
        lines = [line.strip() for line in lines]
    kinds = "".join(
        [BLANK if not line.strip() else ROW if is_row(line) else CAPTION for line in lines]
    )
    layout = _without_false_rows(TextLayout(path, lines, kinds), visible)
    if symbols.off == " " and (spaced or _widths(layout).total() > max(_widths(layout).values())):
        grids, width = _grids_with_spaces(layout, request)
    else:
        grids, width = _grids_of_one_width(layout, symbols, request)
    if symbols.guessed:
        log.warning(
            "%s: took %r, the rarer mark, as on, and %r as off", path, symbols.on, symbols.off
        )
    labels, after = layout.labels(grids, width, request.labels)
    values, gap = _cells(layout, grids, width, symbols, bool(between.strip(" ")))
    style = GridStyle(symbols.on, symbols.off, between, after)
    return Source(path, values, style, labels, drawn=True, gap=gap)


def read_labelled_rows(
    path: Path, lines: list[str], labels: list[str], visible: str, request: Request
) -> Source:
    """Patterns that are each drawn on one line, from which `labels` were taken."""
    width = Counter(map(len, filter(None, lines))).most_common(1)[0][0]
    source = read_grids(path, lines, visible, replace(request, shape=request.shape or (width,)))
    if len(source.values) != len(labels):
        raise InputError(f"{path}: give each pattern one line, with a label on every line or none")
    return source._replace(labels=as_labels(labels))


def _without_separators(lines: list[str], visible: str, request: Request) -> tuple[list[str], str]:
    """The lines without what stands between their cells, as in `X . X` or `X,,X`; and that."""
    symbol = f"[?{re.escape(visible)}]"
    drawn = re.compile(f'[ \t,;"?{re.escape(visible)}]+').fullmatch
    rows = [line for line in sample(lines, 200) if drawn(line)]
    if not rows or 4 * sum(map(len, rows)) < sum(map(len, sample(lines, 200, 40))):
        return lines, ""
    touching = re.compile(symbol * 2).search
    if 2 * sum(len(row) for row in rows if touching(row)) > sum(map(len, rows)) / 2:
        return [line.rstrip("\t,;") for line in lines], ""
    for between in "\t;,":
        if 2 * sum(between in row for row in rows) > len(rows):
            return [_joined(line, between, bool(drawn(line))) for line in lines], between
    columns = {re.sub(symbol, "x", row.rstrip()) for row in rows if len(row.rstrip()) > 1}
    fits_as_it_is = request.grid is not None and max(map(len, rows)) == request.grid[1]
    if len(visible) == 2 or (len(columns) == 1 and visible in "01+-" and not fits_as_it_is):
        closed = [line.replace(" ", "") if drawn(line) else line for line in lines]
        return closed, " " if any(" " in row.strip() for row in columns) else ""
    return lines, ""


def _joined(line: str, between: str, is_drawn: bool) -> str:
    """A spreadsheet's row as a drawing, with a space for an empty cell."""
    cells = split_cells(line, between)
    if is_drawn and any(cells):
        return "".join(cell or " " for cell in cells)
    return " ".join(filter(None, cells))


def _widths(layout: TextLayout) -> Counter[int]:
    return Counter(len(layout.lines[at]) for block in layout.blocks for at in block)


def _without_false_rows(layout: TextLayout, visible: str) -> TextLayout:
    """Labels such as `X` and `1`, and headers such as `10 10`, are made of symbols too."""
    if not layout.blocks:
        raise NoDataError(f"{layout.path}: {_NOTHING}")
    widths = _widths(layout)
    width = max(widths, key=lambda size: size * widths[size])
    fixed = len(visible) == 2 or (
        widths[width] > 0.75 * widths.total()
        and any(layout.lines[at].endswith(" ") for block in layout.blocks for at in block)
    )
    kinds = list(layout.kinds)
    for at, (kind, line) in enumerate(zip(layout.kinds, layout.lines, strict=True)):
        if kind == CAPTION:
            kinds[at] = _kind_of_caption(layout, at, visible, width)
        elif kind == ROW and fixed and len(line) != width and _reads_as_caption(line, width):
            kinds[at] = CAPTION
    if not fixed:
        for at in _missing_captions("".join(kinds)):
            if kinds[at] == ROW and len(label := layout.lines[at]) < 3 and label.isalnum():
                kinds[at] = CAPTION
    if ROW not in kinds or 3 * kinds.count(ROW) < kinds.count(CAPTION) - 20:
        raise NoDataError(f"{layout.path}: {_NOTHING}")
    return replace(layout, kinds="".join(kinds))


def _reads_as_caption(line: str, width: int) -> bool:
    text = line.strip()
    if re.fullmatch(r"[1-9]\d{0,3}( +[1-9]\d{0,3})+", text):
        return "0" in text
    return text.isalnum() and (
        len(text) == 1 or (text.isdigit() and len(text) <= min(4, width - 2))
    )


def _kind_of_caption(layout: TextLayout, at: int, visible: str, width: int) -> str:
    """A line of dashes is as good as a blank one, and a row with a slip in it is an error."""
    line = layout.lines[at]
    strays = [symbol for symbol in line if symbol not in visible + " ?"]
    if len(line) == width > 2 and len(strays) <= (len(line.replace(" ", "")) - 1) // 3:
        raise layout.error(
            at,
            f"found {strays[0]!r} in a grid drawn with {' and '.join(map(repr, visible))}; "
            + _FORM,
        )
    return CAPTION if line.strip("-=_~*+ \t") else BLANK


def _missing_captions(kinds: str) -> Sequence[int]:
    """The lines at which captions would come, if they came at even steps."""
    found = [at for at, kind in enumerate(kinds) if kind == CAPTION]
    steps = Counter(later - earlier for earlier, later in pairwise(found) if later - earlier > 2)
    if not steps:
        return []
    step = steps.most_common(1)[0][0]
    return range(found[-1] % step, len(kinds), step)


def _grids_of_one_width(
    layout: TextLayout, symbols: Symbols, request: Request
) -> tuple[list[Grid], int]:
    widths = _widths(layout)
    width = widths.most_common(1)[0][0]
    if request.size == width or request.cuts((widths.total(), width)):
        height: int | None = 1
    elif request.grid and (width > 1 or symbols.off == " "):
        height, width = request.grid
    elif request.size and request.size % width == 0:
        height = request.size // width
    else:
        height = layout.declared_height(width)
    if request.grid and symbols.off == " " and height != 1 and max(widths) < width:
        return _grids_with_spaces(layout, request)
    for at in layout.indices(ROW) if set(widths) != {width} else ():
        if (found := len(layout.lines[at])) != width:
            others = "the shape has" if request.grid else "the others have"
            raise layout.error(at, f"this row has {found} cells, but {others} {width}; {_FORM}")
    return layout.grids(height), width


def _cells(
    layout: TextLayout, grids: list[Grid], width: int, symbols: Symbols, from_table: bool
) -> tuple[Array, str | None]:
    """The grids' cells, and where the first unknown one is."""
    indices = [at for grid in grids for at in grid]
    require_room(16 * len(indices) * width, f"{layout.path}: reading its grids", "split the file")
    rows = [layout.lines[at] if at < len(layout.lines) else "" for at in indices]
    codes = np.array(rows, f"U{width}").view(np.uint32).reshape(len(rows), width)
    unknown = codes == ord(UNKNOWN)
    if symbols.off != " " and (spaces := codes == ord(" ")).any():
        if not from_table:
            raise layout.error(
                indices[spaces.any(axis=1).argmax()],
                f"found a space in a grid drawn with {symbols.on!r} and {symbols.off!r}; " + _FORM,
            )
        unknown |= spaces
    gap = f"line {indices[unknown.any(axis=1).argmax()] + 1}" if unknown.any() else None
    values = with_unknown(codes == ord(symbols.on), unknown).reshape(len(grids), -1, width)
    return values.reshape(len(grids), -1) if 1 in values.shape[1:] else values, gap


_GAPS = (1, 2, 3, 0)
"""The numbers of blank lines that people leave between grids, the likeliest first."""


def _grids_with_spaces(layout: TextLayout, request: Request) -> tuple[list[Grid], int]:
    """The grids, and their width."""
    rows = {at: layout.lines[at] for at in layout.indices(ROW)}
    longest = max(len(row.rstrip()) for row in rows.values())
    length, *other_lengths = set(map(len, rows.values()))
    intact = not other_lengths and any(row.endswith(" ") for row in rows.values())
    marked = layout.with_blanks_as_rows(lambda at: intact and layout.lines[at] == " " * length)
    if request.grid:
        height, width = request.grid
    elif request.size:
        width = _likely_width(request.size, length if intact else longest, max(marked.heights))
        height = request.size // width
    elif intact:
        grids = marked.grids(marked.declared_height(length))
        # Spaces past the last symbol of square grids are no cells.
        return grids, longest if longest == len(grids[0]) else length
    else:
        return _of_unknown_size(layout, longest, all(row[0] == " " for row in rows.values()))
    for at, row in rows.items():
        if (found := len(row.rstrip())) > width:
            raise layout.error(at, f"this row has {found} cells, but the shape has {width}")
    if intact:
        return marked.grids(height), width
    return _placed(layout, height, may_end_early=True) or layout.grids(height), width


def _likely_width(size: int, longest: int, tallest: int) -> int:
    """For a pattern of `size` cells and no shape of its own."""
    if size % tallest == 0 and size // tallest >= longest:
        return size // tallest
    return next((width for width in range(longest, 2 * longest) if size % width == 0), size)


def _of_unknown_size(layout: TextLayout, longest: int, has_margin: bool) -> tuple[list[Grid], int]:
    tallest = max(layout.heights)
    declared = [shape for shape in layout.declared_shapes() if longest <= shape[1] <= 2 * longest]
    if height := layout.declared_height(longest):
        declared.append((height, longest))
    for height, width in sorted(declared, key=lambda shape: (shape[0] != tallest, shape[1])):
        may_cut_blocks = len(layout.sizes) > 1
        if (may_cut_blocks or height >= tallest) and (grids := _placed(layout, height)):
            return grids, width
    grids = _placed(layout, tallest) or layout.grids(None)
    ragged = len({len(layout.lines[at]) for at in layout.indices(ROW)}) > 1
    if has_margin or (ragged and longest == tallest - 1):
        raise InputError(
            f"{layout.path}: its lines have lost the spaces at their ends, so the grids of "
            f"{tallest} rows may be wider than {longest}; give their size with shape="
        )
    if ragged and longest != tallest:
        log.warning(
            "%s: took the longest row, of %d cells, as the width; if the grids are wider, "
            "give shape=",
            layout.path,
            longest,
        )
    return grids, longest


def _placed(layout: TextLayout, height: int, may_end_early: bool = False) -> list[Grid]:
    """Grids of `height` at even steps that take in every row, or none if there are no such."""
    if all(found % height == 0 for found in layout.heights):
        return layout.grids(height)
    stretches = [run for run in re.finditer(f"[^{CAPTION}]+", layout.kinds) if ROW in run[0]]
    grids: list[Grid] = []
    for run in stretches:
        after_header = len(stretches) == 1 and run.start() > 0
        overrun = height if may_end_early and run.end() == len(layout.kinds) else 0
        starts = _starts(run[0], height, int(after_header), overrun)
        if not starts:
            return []
        grids += [range(run.start() + start, run.start() + start + height) for start in starts]
    log.info("%s: took some empty lines as rows, to make grids of %d rows", layout.path, height)
    return grids


def _starts(kinds: str, height: int, likely_start: int, overrun: int) -> range:
    """Where grids start, if every line between them is blank. The best layout fills `kinds`."""
    first, last = kinds.index(ROW), kinds.rindex(ROW)
    layouts = []
    for start in range(max(0, first - min(height, 1000) + 1), first + 1):
        for rank, gap in enumerate(_GAPS):
            starts = range(start, last + 1, height + gap)
            left = len(kinds) - starts[-1] - height
            gaps = (kinds[start + height + line :: starts.step] for line in range(gap))
            if (left >= -overrun if gap else left == 0) and not any(ROW in gap for gap in gaps):
                misfit = not 0 <= left <= gap
                layouts.append(((not gap, misfit, abs(start - likely_start), rank), starts))
    return min(layouts, key=lambda layout: layout[0])[1] if layouts else range(0)
