"""Patterns as pictures. On is ink, grey and colour are themselves, and unknown is sky blue."""

import math
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.image import AxesImage

from hopfield.core.aliases import Array, Shape
from hopfield.core.options import known_options, numbers, whole_number
from hopfield.memory.describing import require_patterns
from hopfield.memory.memory import Memory
from hopfield.patterns.coding import is_binary
from hopfield.patterns.labels import Labels
from hopfield.patterns.shapes import grid_of, is_colour, laid_out, stack_of_patterns
from hopfield.plot.style import (
    GREY,
    INK,
    LINE_HEIGHT,
    PAPER,
    UNKNOWN,
    figure_and_axes,
    fit_titles,
    plain,
    wrapped,
)

MOST_SHOWN = 100

_INCHES_A_PATTERN = 0.9
_LABEL_SIZE = 9
_RULED_UP_TO = 16


@known_options
def patterns(
    values: Any,
    labels: Any = None,
    *,
    shape: Shape | None = None,
    columns: int | None = None,
    ax: Axes | None = None,
) -> Figure:
    """A sheet of the first 100 patterns of an array or a memory, each under its label.

    Args:
        values: one pattern, several, or a memory.
        labels: one for each pattern; by default, the memory's own.
        shape: of one pattern. Without it, a square 2-D array is one picture.
        columns: the patterns in a row; by default, enough to make the sheet twice as wide as tall.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> pictures, labels = hf.letters(16)
        >>> figure = hf.plot.patterns(pictures[:4], labels[:4], columns=2)
    """
    if isinstance(values, Memory):
        require_patterns(values, "draw it with hf.plot.weights")
        labels, shape = values.labels if labels is None else labels, shape or values.shape
        values = values.patterns
    array = numbers("patterns", values)
    is_picture = shape is None and array.ndim == 2 and array.shape[0] == array.shape[1]
    stack = stack_of_patterns(array, array.shape if is_picture else shape)
    names = Labels.read(labels, len(stack)).values
    shown = stack[:MOST_SHOWN]
    painter = Painter.suiting(shown, stack.shape[1:])
    height, width = painter.grid
    side = max(height, width) if height * 4 > width else width / 3
    across, down = width + 0.15 * side, height + (0.15 if labels is None else 0.38) * side
    wanted = math.ceil(math.sqrt(2 * len(shown) * down / across))
    columns = min(len(shown), whole_number("columns", wanted if columns is None else columns))
    rows = math.ceil(len(shown) / columns)
    inches = max(_INCHES_A_PATTERN / side, 4 / max(columns * across, rows * down))
    captions = [
        "" if name is None else wrapped(plain(name, 200), 0.9 * across * inches, _LABEL_SIZE)
        for name in names[: len(shown)]
    ]
    down += max(caption.count("\n") for caption in captions) * _LABEL_SIZE * LINE_HEIGHT / inches
    figure, ax = figure_and_axes(ax, columns * across * inches, rows * down * inches + 0.3)
    for index, pattern in enumerate(shown):
        left, top = index % columns * across, index // columns * down
        painter.draw(ax, pattern, left, top)
        if caption := captions[index]:
            x, y = left + width / 2, top - 0.03 * side
            ax.text(x, y, caption, ha="center", va="bottom", size=_LABEL_SIZE)
    ax.set(
        xlim=(0, (columns - 1) * across + width), ylim=(rows * down - down + height, height - down)
    )
    if len(shown) < len(stack):
        ax.set_title(f"The first {len(shown)} of {len(stack):,} patterns", size=10)
    return fit_titles(figure)


@dataclass(frozen=True)
class Painter:
    """The scale on which the patterns of one picture are drawn, from `low` to `high`."""

    shape: Shape
    low: float
    high: float
    inked: bool
    """Whether the data is binary, and so drawn as ink on paper."""

    @classmethod
    def suiting(cls, values: Any, shape: Shape) -> Self:
        """The scale for data like this. 0 to 1 and 0 to 255 are known as ranges of brightness."""
        array = numbers("patterns", values)
        known = array[np.isfinite(array)]
        low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 1.0)
        if not is_colour(shape) and (is_binary(known) or np.isin(known, (-1, 0, 1)).all()):
            return cls(shape, -1 if low < 0 or low == 1 else 0, max(high, 1), inked=True)
        if low >= 0 and (high <= 1 or array.dtype == np.uint8):
            low, high = 0, 1 if high <= 1 else 255
        return cls(shape, low, high if high > low else low + 1, inked=False)

    @property
    def grid(self) -> tuple[int, int]:
        """Rows and columns."""
        return grid_of(self.shape)

    def pixels(self, pattern: Any) -> Array:
        """One pattern as rows x columns x RGB, from 0 to 1."""
        channels = self.shape[2] if is_colour(self.shape) else 1
        cells = numbers("pattern", pattern).reshape(-1, channels)
        levels = np.clip((cells.astype(np.float64) - self.low) / (self.high - self.low), 0, 1)
        unknown = np.isnan(levels).any(axis=1)
        if self.inked:
            unknown |= (self.low < 0) & (cells[:, 0] == 0)
            colours = levels * to_rgb(INK) + (1 - levels) * to_rgb(PAPER)
        elif levels.shape[1] == 4:
            colours = levels[:, :3] * levels[:, 3:] + (1 - levels[:, 3:])
        else:
            colours = levels * np.ones(3)
        colours[unknown] = to_rgb(UNKNOWN)
        return laid_out(np.clip(colours, 0, 1).astype(np.float32), self.grid, 1)

    def draw(self, ax: Axes, pattern: Any, left: float = 0, top: float = 0) -> AxesImage:
        """Draw one pattern with its corner here, a unit to a cell, and frame it."""
        rows, columns = self.grid
        image = ax.imshow(
            self.pixels(pattern),
            extent=(left, left + columns, top + rows, top),
            interpolation="nearest" if max(rows, columns) <= 128 else "antialiased",
        )
        is_small = rows * columns <= _RULED_UP_TO**2
        across = np.arange(rows + 1) if is_small else np.array([0, rows])
        down = np.arange(columns + 1) if is_small else np.array([0, columns])
        style: dict[str, Any] = {"color": GREY, "linewidth": 0.5, "clip_on": False}
        ax.hlines(top + across, left, left + columns, **style)
        ax.vlines(left + down, top, top + rows, **style)
        ax.set_axis_off()
        return image
