"""What the commands print: lines, JSON and small pictures. Users' text stays text in each."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.wording import printable
from hopfield.patterns.shapes import grid_of, laid_out


def say(line: str = "") -> None:
    """Print one line of a result."""
    print(printable(line))


def say_json(fields: Mapping[str, Any]) -> None:
    """Print one JSON object on one line. JSON has no NaN or infinity, so those are null."""
    print(json.dumps(_plain(fields)))


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


_GAP = "   "
_TWO_COLUMNS_A_CELL_UP_TO = 12


def say_side_by_side(pictures: Sequence[tuple[str, Array]]) -> None:
    """Print each title over its pattern. NaN cells are shaded."""
    blocks = [[title, *_lines(pattern)] for title, pattern in pictures]
    widths = [max(map(len, block)) for block in blocks]
    for line in range(max(map(len, blocks))):
        parts = ("".join(block[line : line + 1]) for block in blocks)
        say(_GAP.join(map(str.ljust, parts, widths)).rstrip())


def _lines(pattern: Array) -> list[str]:
    cells = pattern.reshape(-1)
    kinds = laid_out(np.where(np.isnan(cells), 2, cells > 0), grid_of(pattern.shape), 0)
    if max(kinds.shape) <= _TWO_COLUMNS_A_CELL_UP_TO:
        return ["".join(("· ", "██", "? ")[kind] for kind in row) for row in kinds]
    # A character is twice as tall as it is wide, so it holds two rows.
    kinds = np.pad(kinds, ((0, len(kinds) % 2), (0, 0)))
    return ["".join(" ▄░▀█▀░▄░"[pair] for pair in row) for row in 3 * kinds[::2] + kinds[1::2]]
