"""A small network's state graph: where each state goes, with the basins side by side."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from hopfield.analysis import attractors
from hopfield.analysis.graphs import StateGraph
from hopfield.analysis.stability import NetworkLike, as_network
from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import known_options, one_of
from hopfield.core.wording import counted
from hopfield.plot.chances import as_cube, by_energy
from hopfield.plot.style import COLORS, GREY, INK, arrow, figure_and_axes, number

MOST_UNITS = 6

_ROUNDING = 1e-13


@known_options
def state_graph(
    net: NetworkLike,
    update: str = "sequential",
    order: Any = None,
    *,
    layout: str | None = None,
    ax: Axes | None = None,
) -> Figure:
    """Every state of up to 6 units with its energy, and arrows to where one step can take it.

    A step is one sweep; for "random" one unit's update, and for "greedy" one flip. Each attractor
    has a colour, and a state has it in proportion to its chance of ending there.

    Args:
        net: a `Hopfield` network, or a square matrix of weights.
        update: "sequential", "sync", "greedy", "random" or "async".
        order: the units' order in a "sequential" sweep.
        layout: "basins" gives each basin a band, "energy" puts high energies above low ones, and
            "cube" puts the states of three units on its corners. By default a deterministic
            dynamics is drawn by basins, and a random one as a cube, or else by energy.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> figure = hf.plot.state_graph([[0, 1], [1, 0]], "sync")
        >>> cube = hf.plot.state_graph(hf.Hopfield([[1, -1, 1]], rule="hebb"), "random")
    """
    net = as_network(net)
    if net.size > MOST_UNITS:
        raise LimitError(
            f"a state graph has room for {MOST_UNITS} units, and this network has {net.size:,}; "
            "list its basins with hf.attractors"
        )
    graph = attractors.state_graph(net, update, order)
    if layout is None:
        layout = "basins" if graph.deterministic else "cube" if net.size == 3 else "energy"
    one_of("layout", layout, ("basins", "energy", "cube"))
    if layout == "cube" and net.size != 3:
        raise InputError(f'a cube shows 3 units, not {net.size}; use layout="energy"')
    if layout == "basins" and not graph.deterministic:
        raise InputError(f'under update="{update}" the basins overlap; use layout="energy"')
    names = [_spelled(signs, net.units) for signs in graph.states]
    energies = graph.energies * (abs(graph.energies) > _ROUNDING * abs(graph.energies).max())
    draw = {"basins": _by_basin, "energy": by_energy, "cube": as_cube}[layout]
    return draw(graph, names, energies, ax)


def _by_basin(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
    """Each basin has a band of its own, and ends on the right in its attractor."""
    depths, lines = _layout(graph)
    columns, rows = depths.max() + 1, lines.max() + 1
    figure, ax = figure_and_axes(ax, 2.4 * columns + 1.6, 0.3 * rows + 0.5)
    boxes = [
        ax.text(
            -depths[state],
            lines[state],
            f"{name}  E = {number(energies[state])}",
            ha="center",
            va="center",
            family="monospace",
            size=9,
            weight="normal" if depths[state] else "bold",
            bbox={
                "boxstyle": "round,pad=0.25",
                "facecolor": to_rgba(COLORS[graph.basins[state] % len(COLORS)], 0.35),
                "edgecolor": "none" if depths[state] else INK,
            },
        )
        for state, name in enumerate(names)
    ]
    for state, successor in enumerate(graph.successors):
        if successor != state:
            start, end = boxes[state], boxes[successor]
            if depths[state]:
                arrow(ax, start, end, 0, (1, 0), color=GREY)
            else:
                side = int(lines[successor] < lines[state])
                arrow(ax, start, end, 0.7, (side, side), color=INK, mutation_scale=8)
    for basin, size in enumerate(graph.basin_sizes):
        members = graph.members(basin)
        kind = "fixed point" if len(members) == 1 else "cycle"
        note = f"{kind}, {counted(size, 'state')}"
        ax.text(0.45, lines[members].mean(), note, va="center", size=9)
    ax.set(xlim=(0.6 - columns, 1.1), ylim=(rows - 0.4, -0.6))
    ax.set_axis_off()
    return figure


def _layout(graph: StateGraph) -> tuple[Array, Array]:
    """Each state's steps from its attractor, and its line: midway among those that lead to it."""
    depths, lines = np.zeros(len(graph.successors), int), np.zeros(len(graph.successors))
    line = 0.0

    def place(state: int, depth: int, cycle: Array) -> None:
        nonlocal line
        sources = np.setdiff1d(np.flatnonzero(graph.successors == state), cycle)
        for source in sources:
            place(source, depth + 1, cycle)
        depths[state], lines[state] = depth, lines[sources].mean() if len(sources) else line
        line += not len(sources)

    for basin in range(len(graph.basin_sizes)):
        cycle = graph.members(basin)
        for state in cycle:
            place(state, 0, cycle)
        line += 0.4
    return depths, lines


def _spelled(signs: Array, units: str) -> str:
    marks = "01" if units == "binary" else "\N{MINUS SIGN}+"
    return "".join(marks[int(sign > 0)] for sign in signs)
