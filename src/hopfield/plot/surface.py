"""The energy of a two-unit continuous network over its square of outputs, and the flow down it."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield.core.aliases import Floats
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.memory.continuous import ContinuousHopfield
from hopfield.memory.recall import EMPTY
from hopfield.plot.style import INK, PAPER, RED, figure_and_axes, new_figure

_POINTS = 120
_BANDS = 18
_COLOURS = "YlGnBu_r"


@known_options
def energy_surface(
    net: ContinuousHopfield, probes: Any = None, *, ax: Axes | None = None
) -> Figure:
    """The energy as a surface, beside its contours with the flow and the stable states.

    Args:
        net: a continuous network of two units.
        probes: one start or a batch, whose paths are drawn too.
        ax: draws only the contours there; or only the surface, if the axes are 3-D.

    Returns:
        The Matplotlib figure.

    Example:
        >>> net = hf.ContinuousHopfield.from_weights([[0, 1], [1, 0]], gain=1.4)
        >>> figure = hf.plot.energy_surface(net, [0.5, -0.3])
    """
    if not isinstance(net, ContinuousHopfield) or net.size != 2:
        raise InputError(
            "an energy surface needs a ContinuousHopfield of two units; "
            "for others, hf.plot.energies draws the energy along a recorded run"
        )
    if net.snapshot.is_empty:
        raise InputError(EMPTY)
    bottom = net.codec.span[0]
    ticks = np.linspace(bottom, 1, 2 * _POINTS + 1)[1::2]
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1)
    runs = [] if probes is None else list(net.recall(probes, record=True))
    paths = [run.trajectory.reshape(-1, 2) for run in runs]
    energies = np.reshape(net.energy(grid.reshape(-1, 2)), (_POINTS, _POINTS))
    if ax is None:
        figure = new_figure(10, 4.4)
        panels = [figure.add_subplot(121, projection="3d"), figure.add_subplot(122)]
    else:
        figure, panels = figure_and_axes(ax)[0], [ax]
    for panel in panels:
        if panel.name == "3d":
            _draw_surface(panel, grid, energies)
        else:
            _draw_map(panel, net, grid, energies, paths)
        panel.set(xlim=(bottom, 1), ylim=(bottom, 1), xlabel="$v_0$", ylabel="$v_1$")
        panel.locator_params(nbins=4)
    return figure


def _draw_surface(ax: Any, grid: Floats, energies: Floats) -> None:
    capped = np.minimum(energies, _ceiling(energies))
    fineness = {"rcount": _POINTS, "ccount": _POINTS, "antialiased": False}
    ax.plot_surface(grid[..., 0], grid[..., 1], capped, cmap=_COLOURS, **fineness)
    ax.view_init(elev=50, azim=-60)
    ax.set_box_aspect((1, 1, 0.55), zoom=0.92)
    ax.set_title("energy")


def _draw_map(
    ax: Axes, net: ContinuousHopfield, grid: Floats, energies: Floats, paths: list[Floats]
) -> None:
    ticks = grid[0, :, 0]
    low, high = energies.min(), _ceiling(energies)
    # Bands are closer toward the bottom, where a shallow minimum would else go unseen.
    levels = low + (high - low) * np.linspace(0, 1, _BANDS) ** 1.5
    bands = ax.contourf(ticks, ticks, energies, levels, cmap=_COLOURS, extend="max", alpha=0.65)
    ax.figure.colorbar(bands, ax=ax, label="energy", format="%.2g")
    flow = net.velocity(grid.reshape(-1, 2)).reshape(grid.shape)
    ax.streamplot(
        ticks,
        ticks,
        flow[..., 0],
        flow[..., 1],
        density=0.8,
        color=INK,
        linewidth=0.5,
        arrowsize=0.8,
    )
    for path in paths:
        ax.plot(*path.T, color=RED, linewidth=2, marker="o", markevery=[0], markersize=4)
    rests = _stable_states(net, grid)
    on_top: dict[str, Any] = {"clip_on": False, "in_layout": False, "zorder": 4}
    ax.plot(*rests.T, "o", color=PAPER, markeredgecolor=INK, markersize=8, **on_top)
    ax.set_aspect("equal")


def _ceiling(energies: Floats) -> float:
    """At a low gain the energy soars at the edges, and would dwarf the valleys."""
    return float(min(energies.max(), 2 * np.median(energies) - energies.min()))


def _stable_states(net: ContinuousHopfield, grid: Floats) -> Floats:
    """Where runs end from a coarse grid, askew so that none starts on a diagonal's ridge."""
    starts = grid[3::16, 9::15].reshape(-1, 2) + np.array([0, 1e-4])
    out = net.recall(starts, max_time=200 * net.tau, max_sweeps=2000)
    return np.unique(out.states[out.status == "fixed_point"].round(3), axis=0)
