"""Pictures of a network's weights: as a matrix, and as a diagram."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from hopfield.analysis.stability import NetworkLike, as_network
from hopfield.core.aliases import Array
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import finite_numbers, known_options
from hopfield.memory.describing import name_of
from hopfield.memory.memory import Memory
from hopfield.memory.recall import EMPTY
from hopfield.plot.style import (
    BLUE,
    DIVERGING,
    INK,
    PAPER,
    RED,
    along_arc,
    arrow,
    figure_and_axes,
    label_arc,
    number,
)

MOST_UNITS = 12

_NUMBERED_UP_TO = 12
_MOST_PIXELS = 1024
_RADIUS = 0.12
_NEGLIGIBLE = 1e-9


@known_options
def weights(net: NetworkLike, *, ax: Axes | None = None) -> Figure:
    """W[to, from] as a picture, in red above 0 and blue below.

    Args:
        net: a memory that has weights, or a matrix, dense or sparse. Of more than 1,024 units,
            evenly spaced ones are shown.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> figure = hf.plot.weights(hf.Hopfield([[1, 1, -1, -1]], rule="hebb"))
    """
    if isinstance(net, Memory) and net.snapshot.is_empty:
        raise InputError(EMPTY)
    if isinstance(net, Memory) and not net.snapshot.model.has_weights:
        raise InputError(f"{name_of(net)} has no weight matrix; draw its patterns instead")
    matrix: Any = net.weights if isinstance(net, Memory) else net
    is_sparse = hasattr(matrix, "tocsr")
    matrix = matrix.tocsr() if is_sparse else finite_numbers("weights", matrix)
    if matrix.ndim != 2 or 0 in matrix.shape:
        raise InputError(f"weights must be a matrix, but its shape is {matrix.shape}")
    rows, columns = matrix.shape
    shown: Any = matrix[:: -(-rows // _MOST_PIXELS), :: -(-columns // _MOST_PIXELS)]
    shown = (shown.toarray() if is_sparse else shown).astype(np.float64)
    sizes = np.abs(shown[shown != 0])
    # A few outliers would otherwise leave the rest white.
    reach = np.quantile(sizes, 0.995 if sizes.size > 1000 else 1) if sizes.size else 1.0
    figure, ax = figure_and_axes(ax, 5.8, 4.5)
    image = ax.imshow(
        shown,
        cmap=DIVERGING,
        vmin=-reach,
        vmax=reach,
        extent=(-0.5, columns - 0.5, rows - 0.5, -0.5),
        aspect="equal" if max(rows, columns) <= 4 * min(rows, columns) else "auto",
    )
    clipped = sizes.size and sizes.max() > reach
    ax.figure.colorbar(image, ax=ax, label="weight", extend="both" if clipped else "neither")
    if max(rows, columns) <= _NUMBERED_UP_TO:
        for (to, source), weight in np.ndenumerate(shown):
            colour = PAPER if abs(weight) > 0.6 * reach else INK
            size = min(11, 80 / columns)
            ax.text(source, to, number(weight), ha="center", va="center", color=colour, size=size)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(12 if columns <= 12 else 6, integer=True, min_n_ticks=1))
    ax.set(xlabel="from unit", ylabel="to unit")
    return figure


@known_options
def network(net: NetworkLike, *, ax: Axes | None = None) -> Figure:
    """A diagram of up to 12 units, with each weight that is not 0 on its arc.

    Positive weights are red and solid, and negative ones blue and dashed. Unequal weights between
    two units get an arrow each.

    Args:
        net: a `Hopfield` network, or a square matrix of weights.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> figure = hf.plot.network([[0, 1, -2], [1, 0, 1], [-2, 1, 0]])
    """
    net = as_network(net)
    if net.size > MOST_UNITS:
        raise LimitError(
            f"a diagram has room for {MOST_UNITS} units, and this network has {net.size:,}; "
            "draw it with hf.plot.weights"
        )
    matrix = net.weights
    matrix = matrix.toarray() if hasattr(matrix, "toarray") else matrix
    inches = 3.2 + 0.4 * net.size
    figure, ax = figure_and_axes(ax, inches, inches)
    angles = 2 * np.pi * np.arange(net.size) / net.size
    places = np.stack([np.sin(angles), np.cos(angles)], axis=1)
    units = [Circle(place, _RADIUS, facecolor=PAPER, edgecolor=INK, zorder=3) for place in places]
    for unit, (circle, threshold) in enumerate(zip(units, net.thresholds, strict=True)):
        ax.add_patch(circle)
        x, y = places[unit]
        ax.text(x, y, str(unit), ha="center", va="center_baseline", size=12, zorder=4)
        notes = {"θ": threshold, "input": net.external_input[unit], "self": matrix[unit, unit]}
        text = "\n".join(f"{name} = {number(value)}" for name, value in notes.items() if value)
        ax.text(1.32 * x, 1.32 * y, text, ha="center", va="center", size=9)
    _draw_arcs(ax, matrix, units)
    ax.set(xlim=(-1.5, 1.5), ylim=(-1.5, 1.5), aspect="equal")
    ax.set_axis_off()
    return figure


def _draw_arcs(ax: Axes, matrix: Array, units: list[Circle]) -> None:
    reach = np.abs(matrix).max()
    for (to, source), weight in np.ndenumerate(matrix):
        mutual = abs(weight - matrix[source, to]) <= _NEGLIGIBLE * reach
        if to == source or abs(weight) <= _NEGLIGIBLE * reach or (mutual and to > source):
            continue
        colour, bend = RED if weight > 0 else BLUE, 0.0 if mutual else 0.14
        arrow(
            ax,
            units[source],
            units[to],
            bend,
            arrowstyle="-" if mutual else "-|>",
            color=colour,
            linestyle="-" if weight > 0 else "--",
            linewidth=0.8 + 1.4 * abs(weight) / reach,
        )
        # Among an even number of units, arcs cross at their middles.
        point = along_arc(
            units[source].center, units[to].center, bend, 0.5 if len(units) % 2 else 0.41
        )
        label_arc(ax, point, number(weight), color=colour, size=9)
