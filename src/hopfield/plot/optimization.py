"""Pictures of optimisation: a tour on its map, and the value along one cooling."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield.core.errors import InputError
from hopfield.core.options import finite_numbers, known_options
from hopfield.optimize.matrices import fitting
from hopfield.optimize.solutions import Solution, Tour
from hopfield.plot.style import BLUE, GREY, INK, ORANGE, figure_and_axes, plain

_MOST_NAMES = 60


@known_options
def tour(
    found: Tour, points: Any, names: Sequence[object] | None = None, *, ax: Axes | None = None
) -> Figure:
    """A tour on its map, with a dot on its first city and, if it is open, a square on its last.

    Args:
        found: what `hf.solve_tsp` returned.
        points: a row for each city, whose first two columns are its x and y.
        names: one for each city. They are shown for up to 60 cities.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> corners = [[0, 0], [1, 1], [0, 1], [1, 0]]
        >>> figure = hf.plot.tour(hf.solve_tsp(corners, reads=1, rng=0), corners, list("ABCD"))
    """
    places, count = finite_numbers("points", fitting("points", points)), len(found.tour)
    if places.ndim != 2 or places.shape[0] != count or places.shape[1] < 2:
        raise InputError(f"points must hold an x and a y for each of the tour's {count} cities")
    if names is not None and len(names) != count:
        raise InputError(f"names has {len(names)} entries, but the tour has {count} cities")
    figure, ax = figure_and_axes(ax, 6, 5)
    x, y = places[np.append(found.tour, found.tour[0]) if found.closed else found.tour, :2].T
    ax.plot(x, y, color=BLUE, linewidth=1.5)
    ax.plot(x, y, "o", color=INK, markersize=4 if count <= 200 else 2)
    ax.plot(x[0], y[0], "o", color=ORANGE, markersize=8)
    if not found.closed:
        ax.plot(x[-1], y[-1], "s", color=ORANGE, markersize=8)
    if names is not None and count <= _MOST_NAMES:
        for name, (across, up) in zip(names, places[:, :2], strict=True):
            ax.annotate(plain(name, 20), (across, up), (4, 4), textcoords="offset points", size=7)
    ax.set_aspect("equal", adjustable="datalim")
    ax.margins(0.08)
    ax.set_title(f"Length {found.value:,.7g} (the network alone: {found.network_value:,.7g})")
    return figure


@known_options
def annealing(solution: Solution, label: str = "value", *, ax: Axes | None = None) -> Figure:
    """The energy or cut along a solver's first read, and the best value of all the reads.

    Args:
        solution: of a Max-Cut, Ising or QUBO problem, solved with `record=True`.
        label: for the vertical axis.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> found = hf.solve_maxcut(1 - np.eye(6), sweeps=20, reads=1, rng=0, record=True)
        >>> figure = hf.plot.annealing(found, "cut")
    """
    if solution.trace is None:
        raise InputError("this solution has no trace; solve with record=True")
    figure, ax = figure_and_axes(ax)
    sweeps, values = solution.trace.T
    ax.plot(sweeps, values, color=BLUE, marker="." if len(values) < 20 else "", label="first read")
    best = f"best of {solution.reads:,}: {solution.value:,.10g}"
    ax.axhline(solution.value, color=GREY, linestyle="--", linewidth=1, label=best)
    ax.set(xlabel="sweeps", ylabel=plain(label))
    ax.legend(frameon=False)
    return figure
