"""Whether text is a drawing or a table of numbers, and which of a drawing's symbols is on."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from hopfield.files.text.lines import is_data, sample, split_cells

UNKNOWN = "?"
NOT_SYMBOLS = frozenset(' \t,;"' + UNKNOWN)

_BLANKS = ".·_-0~'`:□░⬜⚪○"
_FAINT_TO_HEAVY = _BLANKS + "oO+1*xX@#●■▓█⬛⚫"
_COMMENT = re.compile(r"# \w+\s*").fullmatch
_SIZES = re.compile(r"[2-9] [2-9]( [2-9])?\s*").fullmatch
_ROW = r"(?P<row>[01?]{6,}|[-.#*Xx?]{4,})"
_LABELLED_ROWS = (
    re.compile(rf"\s*(?P<label>\w{{1,40}})[\s,;:]+{_ROW}\s*").fullmatch,
    re.compile(rf"\s*{_ROW}[\s,;]+(?P<label>\w{{1,40}})\s*").fullmatch,
)


class Symbols(NamedTuple):
    """A drawing's two symbols. A drawing that shows only one has a space for the other."""

    on: str
    off: str
    guessed: bool = False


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
    drawn = [(symbols, line) for line in lines if 0 < len(symbols := set(line) - NOT_SYMBOLS) <= 2]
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
    spaced = sum(len(line) for line in alone if " " in line.strip() and not _is_spaced_out(line))
    for second, weight in partners.most_common(1):
        if 2 * weight > spaced and 20 * weight > counts[first] * (" " in "".join(alone)):
            return first + second
    return first


def on_and_off(symbols: str, has_spaces: bool) -> Symbols:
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
        cells, used = split_cells(line, separator), set(line) - NOT_SYMBOLS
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


def _is_spaced_out(line: str) -> bool:
    return re.fullmatch(r"\S( +\S)+", line.strip()) is not None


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
