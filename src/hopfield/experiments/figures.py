"""An experiment's figure: the data with its 95% intervals, and the theory over it in black."""

import itertools
import math
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hopfield.analysis import theory
from hopfield.core.errors import InputError
from hopfield.core.options import one_of
from hopfield.experiments.draws import RandomPatterns
from hopfield.experiments.variants import Variant
from hopfield.plot.style import COLORS, INK, PAPER, figure_and_axes, fit_titles, new_figure, plain
from hopfield.rules import Hebb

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
_MARKERS = "os^Dv<>P"
_LINES = "--", ":", "-."
_LOGARITHMIC_FROM = 50
_MOST_IN_A_LEGEND = 24


def draw(result: "Experiment", ax: Axes | None, measure: str | None) -> Figure:
    """See `Experiment.plot`."""
    one_of(
        "measure", measure, (None, *(name for name in AXIS_NAMES if name in result.design.measures))
    )
    likeness = result.design.likeness
    if result.scanned == "temperature":
        return _draw_phases(result, ax, measure or likeness)
    measures = [measure or "retrieved"] if ax or measure else ["retrieved", likeness]
    figure, panels = _panels(ax, len(measures), extra_width=1.8)
    for panel, name in zip(panels, measures, strict=True):
        _draw_curves(result, panel, name)
    handles, labels = _legend_entries(panels)
    place: dict[str, Any] = {"frameon": False, "fontsize": "small"}
    if ax:
        ax.legend(handles, labels, **place)
    else:
        figure.legend(handles, labels, loc="outside right upper", **place)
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
    if ax:
        return figure_and_axes(ax)[0], [ax]
    columns = min(count, 3)
    rows = math.ceil(count / columns)
    figure = new_figure(4.4 * columns + extra_width, 3.9 * rows)
    panels = [figure.add_subplot(rows, columns, at + 1) for at in range(count)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def _legend_entries(panels: list[Axes]) -> tuple[list[Any], list[str]]:
    entries = {line.get_label(): line for panel in panels for line in panel.get_lines()}
    labels = [str(label) for label in entries if not str(label).startswith("_child")]
    return [entries[label] for label in labels[:_MOST_IN_A_LEGEND]], labels[:_MOST_IN_A_LEGEND]


def _draw_curves(result: "Experiment", ax: Axes, measure: str) -> None:
    along = result.scanned
    marks: dict[str, float] = {}
    models = {model.label: model for model in result.design.models}
    for at, (curve, label) in enumerate(zip(result.curves(), _curve_labels(result), strict=True)):
        draw_curve(ax, curve, along, measure, at, label)
        if _has_theory(result):
            marks |= _predictions(models[curve["model"][0]], curve, along)
    steps = result.table[along]
    for (label, step), style in zip(marks.items(), itertools.cycle(_LINES)):
        if steps.min() / 2 <= step <= steps.max() * 1.25:
            ax.axvline(step, color=INK, linestyle=style, linewidth=1, label=label)
    textbook = _has_theory(result) and any(map(_is_hebbian, models.values()))
    if textbook and (along, measure) == ("load", "overlap") and steps.min() < theory.capacity():
        loads = np.linspace(steps.min(), min(steps.max(), theory.capacity()), 40)
        ax.plot(loads, theory.overlap(loads), color=INK, label="Replica-symmetric overlap")
    if along == "load" and steps.max() > _LOGARITHMIC_FROM * steps.min():
        ax.set_xscale("log")
    lowest = min(result.table[measure].min(), 0)
    ax.set(xlabel=AXIS_NAMES[along], ylabel=_name_of(result, measure), ylim=(lowest - 0.03, 1.03))


def _name_of(result: "Experiment", measure: str) -> str:
    is_scaled = measure == "overlap" and result.design.setups[0].measures.by_variance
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


def _predictions(model: Variant, curve: "ColumnDict", along: str) -> dict[str, float]:
    """Where theory says that this curve falls."""
    size, load, degree = int(curve["size"][0]), curve["load"][0], model.options.get("degree")
    if along == "noise":
        edge = (1 - theory.basin_edge(load)) / 2
        return (
            {f"Hebb, after Amari and Maginu, load {load:.3g}": edge} if _is_hebbian(model) else {}
        )
    if _is_hebbian(model):
        return {f"Hebb's capacity, {theory.capacity():.3f}": theory.capacity()}
    if model.name == "bam" and isinstance(model.rule, Hebb):
        return {f"BAM capacity, {theory.bam_capacity():.4f}": theory.bam_capacity()}
    if model.name == "dense" and isinstance(degree, int):
        errorless = theory.dense_capacity(size, degree) / size
        return {f"No error: degree {degree}, N = {size:,}": errorless}
    return {"Gardner's bound": theory.gardner_bound()} if model.name == "hopfield" else {}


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
        panel.set_title(f"{plain(model.label, 200)}, N = {size:,}", fontsize="medium")
        if _has_theory(result) and _is_hebbian(model) and model.rule.scale == "neurons":
            _draw_phase_lines(panel, edges[0][-1])
        _draw_halfway(panel, result.halfway, model.label, size)
        panel.legend(frameon=False, fontsize="x-small", loc="center right")
    figure.colorbar(mesh, ax=panels, label=_name_of(result, measure)).ax.set_ylim(0, 1)
    return fit_titles(figure)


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


def _has_theory(result: "Experiment") -> bool:
    return result.design.source == RandomPatterns()


def _is_hebbian(model: Variant) -> bool:
    return model.name == "hopfield" and model.has_plain_hebb
