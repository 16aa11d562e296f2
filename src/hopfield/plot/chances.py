"""A state graph with its probabilities: by energy, or on the corners of a cube.

Places are in inches, and a figure of the user's own scales the lettering with them.
"""

import math
from fractions import Fraction
from itertools import count
from math import factorial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle

from hopfield.analysis.graphs import StateGraph
from hopfield.core.aliases import Array, Floats, Mask
from hopfield.plot.style import (
    COLORS,
    GREY,
    INK,
    PAPER,
    along_arc,
    figure_and_axes,
    fit_titles,
    label_arc,
    number,
)

_WIDTH, _HEIGHT = 0.78, 0.38
_CUBE = np.array([[3.0, 0], [0, 3.0], [1.35, 1.05]])
"""Where each unit, when it is on, moves a corner of the cube."""
_BENDS = (0, 0.12, -0.12, 0.24, -0.24, 0.4, -0.4)
_LABELLED_UP_TO = 24
_BELOW = 1.0


def as_cube(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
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


def by_energy(graph: StateGraph, names: list[str], energies: Floats, ax: Axes | None) -> Figure:
    """A row for each energy, with the highest on top. The rows are evenly spaced."""
    levels, heights = levels_of(energies)
    rise = float(np.clip(7 / len(heights), 0.6, 1.4))
    places = places_in_levels(levels, graph.transitions.toarray() > 0, (_WIDTH + 0.26, rise))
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
    return str(Fraction(round(chance * factorial(size)), factorial(size)))


_ROUNDING = 1e-9
_PASSES = 3


def levels_of(energies: Floats) -> tuple[Array, Floats]:
    """Each state's row, from the lowest, and each row's energy."""
    rounded = np.round(energies / (abs(energies).max() or 1) / _ROUNDING)
    _, firsts, levels = np.unique(rounded, return_index=True, return_inverse=True)
    return levels, energies[firsts]


def places_in_levels(levels: Array, joined: Mask, spacing: tuple[float, float]) -> Floats:
    """An x and a y for each state. `joined` says which have an arrow between them."""
    joined = (joined | joined.T) & ~np.eye(len(levels), dtype=bool)
    columns = max(np.bincount(levels).max(), round(1.6 * math.sqrt(len(levels))))
    # The slowest mode of the graph's Laplacian, the constant apart, keeps each basin together.
    x = np.linalg.eigh(np.diag(joined.sum(axis=1)) - joined + 1.0)[1][:, 0]
    rows = [np.flatnonzero(levels == level) for level in range(levels.max() + 1)]
    for row in rows:
        x[row[x[row].argsort()]] = (np.arange(len(row)) + 0.5) * columns // len(row)
    places: Floats = np.column_stack([x, levels]) * spacing
    edges = np.argwhere(np.triu(joined))
    least = _untidiness(places, edges)
    for _ in range(_PASSES):
        for state, column in np.ndindex(len(levels), columns):
            moved, row = places.copy(), rows[levels[state]]
            moved[row[places[row, 0] == column * spacing[0]], 0] = places[state, 0]
            moved[state, 0] = column * spacing[0]
            if (cost := _untidiness(moved, edges)) < least:
                places, least = moved, cost
    return places


def _untidiness(places: Floats, edges: Array) -> float:
    """The arrows' squared lengths, and a price for each that passes close by another state."""
    points = places[:, 0] + 1j * places[:, 1]
    starts, spans = points[edges[:, :1]], np.diff(points[edges])
    seen = (points - starts) / spans
    is_beside = (seen.real > 0.01) & (seen.real < 0.99)
    in_the_way = is_beside & (abs(seen.imag) * abs(spans) < 0.4)
    return float((spans.real**2).sum() + 8 * in_the_way.sum())
