"""Cells as coloured pixels. On is ink, grey and colour are themselves, and unknown is sky blue."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.image import AxesImage

from hopfield.core.aliases import Array, Shape
from hopfield.core.options import numbers
from hopfield.patterns.coding import is_binary
from hopfield.patterns.shapes import grid_of, is_colour, laid_out
from hopfield.plot.style import GREY, INK, PAPER, UNKNOWN

_RULED_UP_TO = 16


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
        cells = numbers("pattern", pattern).reshape(-1, self.shape[2] if self._in_colour else 1)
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

    @property
    def _in_colour(self) -> bool:
        return is_colour(self.shape)
