"""A sheet of patterns."""

import math
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield.core.aliases import Shape
from hopfield.core.options import known_options, numbers, whole_number
from hopfield.memory.describing import require_patterns
from hopfield.memory.memory import Memory
from hopfield.patterns.labels import Labels
from hopfield.patterns.shapes import stack_of_patterns
from hopfield.plot.cells import Painter
from hopfield.plot.style import LINE_HEIGHT, figure_and_axes, fit_titles, plain, wrapped

MOST_SHOWN = 100

_INCHES_A_PATTERN = 0.9
_LABEL_SIZE = 9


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
