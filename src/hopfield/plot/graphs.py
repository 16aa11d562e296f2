"""A small network's state graph: by basin, by energy, or on the corners of a cube.

In the last two, places are in inches, and a figure of the user's own scales the lettering.
"""

import math
from fractions import Fraction
from itertools import count
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle

from hopfield.analysis import attractors
from hopfield.analysis.graphs import StateGraph
from hopfield.analysis.stability import NetworkLike, as_network
from hopfield.core.aliases import Array, Floats, Mask
from hopfield.core.errors import InputError, LimitError
from hopfield.core.options import known_options, one_of
from hopfield.core.wording import counted
from hopfield.plot.style import (
    COLORS,
    GREY,
    INK,
    PAPER,
    along_arc,
    arrow,
    figure_and_axes,
    fit_titles,
    label_arc,
    number,
)

MOST_UNITS = 6

_ROUNDING = 1e-13
_WIDTH, _HEIGHT = 0.78, 0.38
_CUBE = np.array([[3.0, 0], [0, 3.0], [1.35, 1.05]])
"""Where each unit, when it is on, moves a corner of the cube."""
_BENDS = (0, 0.12, -0.12, 0.24, -0.24, 0.4, -0.4)
_LABELLED_UP_TO = 24
"""With more arrows, their labels run into each other."""
_BELOW = 1.0
_SAME_LEVEL = 1e-9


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
    draw = {"basins": _by_basin, "energy": _by_energy, "cube": _as_cube}[layout]
    return draw(graph, names, energies, ax)


def _by_basin(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
    """Each basin has a band of its own, and ends on the right in its attractor."""
    depths, lines = _trees(graph)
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


def _trees(graph: StateGraph) -> tuple[Array, Array]:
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


def _as_cube(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
    """The eight states of three units, each joined to those that differ in one unit."""
    places = (graph.states > 0) @ _CUBE
    figure, ax, scale = _canvas(places, ax)
    for state, bit in np.ndindex(8, 3):
        if not state >> bit & 1:
            edge = places[[state, state | 1 << bit]].T
            ax.plot(*edge, ":", color=GREY, linewidth=0.7, zorder=0)
    texts = [f"{name}\nE = {number(energy)}" for name, energy in zip(names, energies, strict=True)]
    _draw(ax, graph, places, texts, _HEIGHT + 0.16, scale)
    _explain(ax, graph, names, scale)
    ax.set_axis_off()
    return fit_titles(figure)


def _by_energy(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
    """A row for each energy, with the highest on top. The rows are evenly spaced."""
    rounded = np.round(energies / (abs(energies).max() or 1) / _SAME_LEVEL)
    _, firsts, levels = np.unique(rounded, return_index=True, return_inverse=True)
    heights, columns = energies[firsts], _columns(levels, graph.transitions.toarray() > 0)
    rise = float(np.clip(7 / len(heights), 0.6, 1.4))
    places = np.column_stack([columns * (_WIDTH + 0.26), levels * rise])
    figure, ax, scale = _canvas(places, ax)
    _draw(ax, graph, places, names, _HEIGHT, scale)
    _explain(ax, graph, names, scale)
    digits = next(d for d in count(3) if len({number(h, d) for h in heights}) == len(heights))
    ticks = [number(height, digits) for height in heights]
    ax.set_yticks(rise * np.arange(len(heights)), ticks, size=9 * scale)
    ax.set(xticks=[], ylabel="energy")
    ax.spines[:].set_visible(False)
    ax.grid(axis="y", color=GREY, alpha=0.25, linewidth=0.5)
    ax.set_axisbelow(True)
    return fit_titles(figure)


def _canvas(places: Floats, ax: Axes | None) -> tuple[Figure, Axes, float]:
    """Axes around these places, and how large an inch of the drawing comes out on them."""
    low, high = places.min(axis=0) - (0.6, 0.45), places.max(axis=0) + np.array([0.6, 0.45])
    width, height = high - low
    is_new = ax is None
    figure, ax = figure_and_axes(ax, max(width + 0.9, 6.8), height + _BELOW)
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    # A layout engine will give the axes the figure's margins too.
    growth = 1.15 if figure.get_layout_engine() else 1
    room = growth * np.multiply(ax.get_position().size, figure.get_size_inches())
    ax.set_aspect("equal")
    return figure, ax, 1.0 if is_new else min(1, *(room / (width, height + _BELOW / 2)))


def _draw(
    ax: Axes, graph: StateGraph, places: Floats, texts: list[str], height: float, scale: float
) -> None:
    steps = graph.transitions.toarray()
    ends = np.concatenate([graph.members(end) for end in range(len(graph.basin_sizes))])
    boxes = []
    for state, ((x, y), text) in enumerate(zip(places, texts, strict=True)):
        left, bottom = x - _WIDTH / 2, y - height / 2
        ax.add_patch(Rectangle((left, bottom), _WIDTH, height, facecolor=PAPER, zorder=3))
        shares = _WIDTH * graph.chances[state]
        for end in np.flatnonzero(shares).tolist():
            corner = (left + shares[:end].sum(), bottom)
            ax.add_patch(Rectangle(corner, shares[end], height, facecolor=_tint(end), zorder=3))
        colour, line = (INK, 1.6) if state in ends else (GREY, 0.6)
        box = Rectangle((left, bottom), _WIDTH, height, fill=False, ec=colour, lw=line, zorder=3)
        boxes.append(ax.add_patch(box))
        if steps[state, state] and not graph.deterministic:
            text += f"\nstays {_chance(steps[state, state], graph)}"
        ax.text(x, y, text, ha="center", va="center", family="monospace", size=8 * scale, zorder=4)
    np.fill_diagonal(steps, 0)
    is_labelled = np.count_nonzero(steps) <= _LABELLED_UP_TO and not graph.deterministic
    for source, target in np.argwhere(steps):
        bend = _bend(places, source, target, is_mutual=steps[target, source] > 0)
        chance = steps[source, target]
        arrow = FancyArrowPatch(
            places[source],
            places[target],
            patchA=boxes[source],
            patchB=boxes[target],
            arrowstyle="-|>",
            connectionstyle=f"arc3,rad={bend}",
            mutation_scale=10 * scale,
            linewidth=(0.4 + 1.4 * chance) * scale,
            color=to_rgba(INK, min(1, 0.2 + 3 * chance)),
        )
        ax.add_patch(arrow)
        if is_labelled:
            label_arc(
                ax,
                along_arc(places[source], places[target], bend, 0.45),
                _chance(chance, graph),
                size=8 * scale,
            )


def _bend(places: Floats, source: int, target: int, is_mutual: bool) -> float:
    """The least bend that takes an arrow past the other states, and past the arrow back."""
    bends = [bend for bend in _BENDS if bend > 0 or not is_mutual]
    others = np.delete(places, [source, target], axis=0)
    paths = [
        along_arc(places[source], places[target], bend, np.linspace(0, 1, 29)[:, None])
        for bend in bends
    ]
    room = [min(_clearance(path[:, None] - others, _HEIGHT).min(), 0.05) for path in paths]
    left, right = places[:, 0].min() - _WIDTH / 2, places[:, 0].max() + _WIDTH / 2
    is_inside = [left <= path[:, 0].min() and path[:, 0].max() <= right for path in paths]
    return bends[int(np.argmax(np.add(room, is_inside)))]


def _clearance(offsets: Floats, height: float) -> Array:
    """How far each point is outside the nearest box, from its offsets to their centres."""
    return np.asarray((abs(offsets) - (_WIDTH / 2, height / 2)).max(axis=2).min(axis=1, initial=1))


def _explain(ax: Axes, graph: StateGraph, names: list[str], scale: float) -> None:
    """A title that says what an arrow is, and a key to the attractors' colours."""
    title = {
        "random": f"One unit updated at random: each arrow has a chance of 1/{len(names[0])}",
        "async": "One sweep in a random order: the bolder an arrow, the likelier",
        "greedy": "One greedy flip",
    }.get(graph.update, f"One {graph.update} sweep")
    ax.set_title(title, size=10 * scale)
    keys = []
    for end, size in enumerate(graph.basin_sizes[: len(COLORS)]):
        first, *rest = graph.members(end)
        name = names[first] + f" and {len(rest)} more" * bool(rest)
        keys.append(Patch(facecolor=_tint(end), label=f"{name}: {number(size)}"))
    if len(others := graph.basin_sizes[len(COLORS) :]):
        label = f"{len(others)} more: {number(others.sum())}"
        keys.append(Patch(facecolor=_tint(len(COLORS)), label=label))
    ax.legend(
        handles=keys,
        title=f"Where a state ends: {'' if graph.deterministic else 'expected '}size of each basin",
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        ncols=4 if max(len(str(key.get_label())) for key in keys) <= 12 else 2,
        frameon=False,
        prop={"family": "monospace", "size": 8 * scale},
        title_fontsize=9 * scale,
    )


def _tint(attractor: int) -> tuple[float, float, float, float]:
    return to_rgba(COLORS[attractor] if attractor < len(COLORS) else GREY, 0.4)


def _chance(chance: float, graph: StateGraph) -> str:
    """As a fraction: of the N units, or in its lowest terms, of the N! orders."""
    size = graph.states.shape[1]
    if graph.update == "random" and chance < 1 - 0.5 / size:
        return f"{round(chance * size)}/{size}"
    return str(Fraction(chance).limit_denominator(math.factorial(size)))


def _columns(levels: Array, joined: Mask) -> Array:
    """Each state's place in its row. `joined` says which have an arrow between them."""
    from scipy.optimize import linear_sum_assignment  # Slow to load, and no other picture needs it.

    joined = joined | joined.T
    width = max(np.bincount(levels).max(), round(1.6 * math.sqrt(len(levels))))
    # The slowest mode of the graph's Laplacian, the constant apart, keeps each basin together.
    mode = np.linalg.eigh(np.diag(joined.sum(axis=1)) - joined + 1.0)[1][:, 0]
    wanted = mode.argsort().argsort() * (width - 1) / (len(mode) - 1)
    columns = np.empty(len(levels), int)
    for level in np.unique(levels):
        row = levels == level
        columns[row] = linear_sum_assignment((wanted[row, None] - np.arange(width)) ** 2)[1]
    return columns
