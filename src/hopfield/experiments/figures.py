"""An experiment's figure: the data with its 95% intervals, and the theory over it in black."""

import itertools
import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield.analysis import theory
from hopfield.core.errors import InputError
from hopfield.core.options import one_of
from hopfield.experiments.draws import RandomPatterns
from hopfield.experiments.variants import Variant
from hopfield.models.base import Theory
from hopfield.plot.style import COLORS, INK, PAPER, figure_and_panels, fit_titles, plain

if TYPE_CHECKING:
    from hopfield.experiments.measurements import ColumnDict, Experiment

AXIS_NAMES = {
    "load": "Load (patterns per unit)",
    "noise": "Noise (share of cells changed)",
    "temperature": "Temperature",
    "retrieved": "Share retrieved",
    "overlap": "Final overlap",
    "correlation": "Final correlation",
}
_CURVE_NAMES = {"model": "{}", "size": "N = {:,}", "load": "load {:.3g}", "noise": "noise {:.3g}"}
_CAPACITIES: dict[Theory, tuple[str, Callable[[Variant, int], float]]] = {
    "hebb": ("Hebb's capacity, 0.138 N", lambda *_: theory.capacity()),
    "gardner": ("Gardner's bound, 2 N", lambda *_: theory.gardner_bound()),
    "bam": ("BAM capacity, 0.2 N", lambda *_: theory.bam_capacity()),
    "dense": (
        "Theory, for no error",
        lambda model, size: theory.dense_capacity(size, model.options["degree"]) / size,
    ),
}
"""Each theory's name in a legend, and the load that it predicts for a model at a size."""
_MARKERS = "os^Dv<>P"
_LINES = "--", ":", "-."
_LOGARITHMIC_FROM = 50
_MOST_IN_A_LEGEND = 24


def draw(result: "Experiment", ax: Axes | None, measure: str | None) -> Figure:
    """See `Experiment.plot`."""
    design, is_capacity = result.design, result.scanned == "load"
    known = [name for name in AXIS_NAMES if name in design.measures.names]
    one_of("measure", measure, [None, *known] + ["capacity"] * is_capacity)
    usual = design.measures.threshold_of
    if result.scanned == "temperature":
        return _draw_phases(result, ax, measure or usual)
    if is_capacity and len(design.models) > 1 and np.ptp(result.table["size"]):
        measure = measure or "capacity"
    measures = [measure or "retrieved"] if ax or measure else ["retrieved", usual]
    figure, panels = _panels(ax, len(measures), extra_width=1.8)
    for panel, name in zip(panels, measures, strict=True):
        if name == "capacity":
            _draw_capacities(result, panel)
        else:
            _draw_curves(result, panel, name)
    _add_legend(figure, panels, ax, "outside right upper")
    return figure


def draw_curve(
    ax: Axes, curve: "ColumnDict", along: str, measure: str, at: int, label: str
) -> None:
    """One curve with its band, in the `at`-th colour and marker."""
    color, marker = COLORS[at % 6], _MARKERS[(at + at // 24) % len(_MARKERS)]
    low, high = curve[f"{measure}_low"], curve[f"{measure}_high"]
    ax.fill_between(curve[along], low, high, color=color, alpha=0.15, linewidth=0)
    ax.plot(curve[along], curve[measure], marker=marker, markersize=3.5, color=color, label=label)


def _panels(ax: Axes | None, count: int, extra_width: float) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / 3)
    columns = math.ceil(count / rows)
    return figure_and_panels(ax, count, columns, 4.4 * columns + extra_width, 3.9 * rows)


def _add_legend(
    figure: Figure, panels: list[Axes], ax: Axes | None, place: str, columns: int = 1
) -> None:
    """One for all the panels, with the theory last. It lies within axes of the user's own."""
    lines = {line.get_label(): line for panel in panels for line in panel.get_lines()}
    named = [line for label, line in lines.items() if not str(label).startswith("_child")]
    named = sorted(named, key=lambda line: line.get_color() == INK)[:_MOST_IN_A_LEGEND]
    style: dict[str, Any] = {"frameon": False, "fontsize": "small"}
    style |= {} if ax else {"loc": place, "ncols": columns}
    (ax or figure).legend(named, [str(line.get_label()) for line in named], **style)


def _draw_capacities(result: "Experiment", ax: Axes) -> None:
    """The count at which half the probes are retrieved, for each model and share of noise."""
    found, shares = result.halfway, result.design.noise
    # Noise is whole cells, so a size has the share that is nearest to the one asked for.
    for at, (model, noise) in enumerate(itertools.product(result.design.models, shares)):
        flips = np.rint(found["noise"] * found["size"])
        rows = (found["model"] == model.label) & (flips == np.rint(noise * found["size"]))
        sizes, label = found["size"][rows], plain(model.label, 60)
        counts = {f"count{end}": found[f"load{end}"][rows] * sizes for end in ("", "_low", "_high")}
        label += f", noise {noise:.3g}" * (len(shares) > 1)
        label += " (partly outside the scan)" * bool(np.isnan(counts["count"]).any())
        draw_curve(ax, counts | {"size": sizes}, "size", "count", at, label)
        if theory_name := _theory_of(result, model):
            words, load = _CAPACITIES[theory_name]
            predicted = [load(model, size) * size for size in sizes.tolist()]
            ax.plot(sizes, predicted, "--", color=COLORS[at % 6], linewidth=1)
            ax.plot([], "--", color=INK, linewidth=1, label=words)
    if np.isnan(found["load"]).all():
        ax.set_ylim(1, 2 * result.table["count"].max())
    ax.set(xscale="log", yscale="log", xlabel="Units, N", ylabel="Capacity (patterns)")
    ax.set_xticks(sizes, [f"{size:,}" for size in sizes])
    ax.set_xticks([], minor=True)


def _draw_curves(result: "Experiment", ax: Axes, measure: str) -> None:
    along, steps = result.scanned, result.table[result.scanned]
    marks: dict[str, dict[float, str]] = {}
    models = {model.label: model for model in result.design.models}
    for at, (curve, label) in enumerate(zip(result.curves(), _curve_labels(result), strict=True)):
        draw_curve(ax, curve, along, measure, at, label)
        words, step = _prediction(result, models[curve["model"][0]], curve)
        if steps.min() / 2 <= step <= steps.max() * 1.25:
            marks.setdefault(words, {})[step] = COLORS[at % 6]
    for (words, colours), style in zip(marks.items(), itertools.cycle(_LINES)):
        ax.plot([], color=INK, linestyle=style, linewidth=1, label=words)
        for step, colour in colours.items():
            ax.axvline(step, color=colour if len(colours) > 1 else INK, ls=style, linewidth=1)
    textbook = any(_theory_of(result, model) == "hebb" for model in models.values())
    if textbook and (along, measure) == ("load", "overlap") and steps.min() < theory.capacity():
        loads = np.linspace(steps.min(), min(steps.max(), theory.capacity()), 40)
        ax.plot(loads, theory.overlap(loads), color=INK, label="Replica-symmetric overlap")
    if along == "load" and steps.max() > _LOGARITHMIC_FROM * steps.min():
        ax.set_xscale("log")
    lowest = min(result.table[measure].min(), 0)
    ax.set(xlabel=AXIS_NAMES[along], ylabel=_name_of(result, measure), ylim=(lowest - 0.03, 1.03))


def _name_of(result: "Experiment", measure: str) -> str:
    is_scaled = measure == "overlap" and result.design.measures.by_variance
    return AXIS_NAMES[measure] + (", scaled by the variance" if is_scaled else "")


def _curve_labels(result: "Experiment") -> list[str]:
    """Each names what sets its curve apart. A load follows from the size, up to rounding."""
    fixed = {name: result.halfway[name] for name in _CURVE_NAMES if name != result.scanned}
    varying = [name for name, column in fixed.items() if len(set(column)) > 1]
    names = varying or ["model", "size"]
    return [
        plain(", ".join(_CURVE_NAMES[name].format(fixed[name][row]) for name in names), 60)
        for row in range(len(fixed["model"]))
    ]


def _prediction(result: "Experiment", model: Variant, curve: "ColumnDict") -> tuple[str, float]:
    """Where theory says that this curve falls, or NaN."""
    name = _theory_of(result, model)
    if name and result.scanned == "load":
        words, load = _CAPACITIES[name]
        return words, load(model, int(curve["size"][0]))
    edge = theory.basin_edge(curve["load"][0]) if name == "hebb" else math.nan
    return "Hebb, after Amari and Maginu", (1 - edge) / 2


def _draw_phases(result: "Experiment", ax: Axes | None, measure: str) -> Figure:
    table = result.table
    maps = list(itertools.product(result.design.models, np.unique(table["size"]).tolist()))
    if ax and len(maps) > 1:
        raise InputError("each model and size needs a panel of its own; leave out ax=")
    figure, panels = _panels(ax, len(maps), extra_width=1.6)
    for panel, (model, size) in zip(panels, maps, strict=True):
        rows = (table["model"] == model.label) & (table["size"] == size)
        loads, temperatures = (np.unique(table[name][rows]) for name in ("load", "temperature"))
        values = table[measure][rows].reshape(len(loads), len(temperatures)).T
        edges = _edges(loads), _edges(temperatures)
        mesh = panel.pcolormesh(*edges, values, cmap="Blues", vmin=0, vmax=1.25, rasterized=True)
        panel.set(xlabel=AXIS_NAMES["load"], ylabel=AXIS_NAMES["temperature"])
        panel.set(xlim=edges[0][[0, -1]], ylim=edges[1][[0, -1]])
        panel.locator_params(axis="x", nbins=5)
        panel.set_title(f"{plain(model.label, 200)}, N = {size:,}", fontsize="medium")
        if _has_hebbs_phases(result, model):
            _draw_phase_lines(panel, edges[0][-1])
        _draw_halfway(panel, result.halfway, model.label, size)
    _add_legend(figure, panels, ax, "outside lower center", columns=2)
    figure.colorbar(mesh, ax=panels, label=_name_of(result, measure)).ax.set_ylim(0, 1)
    return fit_titles(figure)


def _has_hebbs_phases(result: "Experiment", model: Variant) -> bool:
    """Hebb's rule with 1/N has them, and so has degree 2 on the papers' scale."""
    if _theory_of(result, model) == "dense":
        return model.options["degree"] == 2 and "temperature_unit" in result.settings
    return _theory_of(result, model) == "hebb" and model.rule.scale == "neurons"


def _draw_phase_lines(ax: Axes, highest_load: float) -> None:
    loads = np.linspace(0, math.sqrt(highest_load), 40) ** 2
    ax.plot(loads, theory.spin_glass_temperature(loads), "--", color=INK, label="Spin glass below")
    heats = np.linspace(0, 1, 41)
    ax.plot(theory.capacity(heats), heats, color=INK, label="Retrieval below")
    heats = heats[::4]
    ax.plot(theory.global_minimum_load(heats), heats, ":", color=INK, label="Global minima below")


def _draw_halfway(ax: Axes, halfway: "ColumnDict", label: str, size: int) -> None:
    rows = (halfway["model"] == label) & (halfway["size"] == size)
    loads, middle, low, high = (
        halfway[name][rows]
        for name in ("load", "temperature", "temperature_low", "temperature_high")
    )
    ax.vlines(loads, low, high, color=COLORS[3], linewidth=1)
    ax.plot(loads, middle, "o", color=COLORS[3], markeredgecolor=PAPER, label="Half retrieved")


def _edges(centres: Any) -> Any:
    """The borders of cells around these values, none of them below 0."""
    halves = np.diff(centres) / 2 if len(centres) > 1 else [max(centres[0], 0.1) / 10]
    inner = (centres[:-1] + centres[1:]) / 2
    return np.array([max(centres[0] - halves[0], 0), *inner, centres[-1] + halves[-1]])


def _theory_of(result: "Experiment", model: Variant) -> Theory | None:
    return model.theory if result.design.source == RandomPatterns() else None
