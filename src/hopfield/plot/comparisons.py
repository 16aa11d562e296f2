"""Pictures of overlaps: a run's with each pattern, and the patterns' with each other."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import InputError
from hopfield.core.options import known_options, one_of
from hopfield.core.rows import directions
from hopfield.memory.describing import require_patterns
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.patterns.stored import BinaryPatterns
from hopfield.plot.recalls import account, first_runs, start_of, unrecorded
from hopfield.plot.style import (
    COLORS,
    DIVERGING,
    GREY,
    INK,
    PAPER,
    figure_and_axes,
    figure_and_panels,
    fit_titles,
    plain,
)

MOST_COMPARED = 500

_NAMED_LINES = 6
_GREY_LINES = 500
_NAMED_UP_TO = 40
_NUMBERED_UP_TO = 12
_PATTERNS_AT_ONCE = 1024
_SPARSE = 0.15
"""Below this activity, unrelated patterns have an overlap of a half or more."""


@known_options
def overlaps(
    shown: Result | Memory, *, measure: str | None = None, ax: Axes | None = None
) -> Figure:
    """Each pattern's overlap against time, for a result; pattern against pattern, for a memory.

    The overlap is the memory's own `overlaps`: for binary patterns, m = x's / N. Sparse ones agree
    in most cells by chance, so for them it draws Pearson's correlation, and the axis says so.

    Args:
        shown: the result of a recall with `record=True`, or a memory. Each of the first 8 probes
            has a panel, which names the pattern nearest to the probe and 5 more that the run came
            nearest to. A probe that was lined up is shown as it came too, before sweep 0. Of a
            memory, the first 500 patterns are compared.
        measure: "overlap" or "correlation". By default it is the correlation for binary patterns
            with under 15% of their cells on, or under 15% off.
        ax: the axes to draw on, for a memory or one probe; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> letters, names = hf.letters(16)
        >>> net = hf.Hopfield(letters[:5], names[:5])
        >>> matrix = hf.plot.overlaps(net)
        >>> run = hf.plot.overlaps(net.recall(hf.corrupt(letters[0], noise=0.3), record=True))
    """
    if not isinstance(shown, Memory | Result):
        raise InputError("give a memory, such as hf.store(patterns), or what its recall returned")
    memory = shown if isinstance(shown, Memory) else vars(shown).get("_memory")
    if not isinstance(memory, Memory):
        raise InputError("a copied or unpickled result has left its memory behind; recall again")
    require_patterns(memory, "draw its run with hf.plot.energies")
    measure = one_of("measure", measure, (None, "overlap", "correlation")) or _suiting(memory)
    if isinstance(shown, Memory):
        return fit_titles(_between_patterns(shown, measure, ax))
    runs = first_runs(shown)
    if runs[0].trajectory is None:
        raise unrecorded(runs[0], "states")
    if ax and len(runs) > 1:
        raise InputError("each probe needs a panel of its own; give result[0], or leave out ax=")
    columns, rows = min(len(runs), 2), math.ceil(len(runs) / 2)
    figure, panels = figure_and_panels(ax, len(runs), columns, 5.6 * columns, 2.6 * rows + 0.6)
    for panel, run in zip(panels, runs, strict=True):
        _against_time(panel, run, memory, measure)
    return fit_titles(figure)


def _suiting(memory: Memory) -> str:
    if not isinstance(patterns := memory.stored.cues, BinaryPatterns):
        return "overlap"
    activity = np.bitwise_count(patterns.rows.words).sum() / (memory.count * patterns.size)
    return "correlation" if min(activity, 1 - activity) < _SPARSE else "overlap"


def _compared(states: Array, memory: Memory, measure: str) -> Floats:
    """[state, pattern]."""
    if measure == "overlap":
        return memory.overlaps(states.reshape(-1, *memory.shape)).reshape(len(states), -1)
    ends, starts = _departures(states), range(0, memory.count, _PATTERNS_AT_ONCE)
    parts = (memory.stored.cues.values(slice(at, at + _PATTERNS_AT_ONCE)) for at in starts)
    return np.hstack([ends @ _departures(part).T for part in parts])


def _departures(states: Array) -> Floats:
    """The direction of each from its own mean, which is where an unknown cell lies."""
    rows = np.ma.masked_invalid(states.reshape(len(states), -1).astype(np.float64))
    return directions(np.ma.filled(rows - rows.mean(axis=1, keepdims=True), 0))


def _against_time(ax: Axes, run: Result, memory: Memory, measure: str) -> None:
    states = next(iter(run.layers.values()))
    passed = _compared(states, memory, measure).T
    start = start_of(run)
    came, passed = passed[:, 0], passed[:, start:]
    is_probes_own = np.arange(len(passed)) == passed[:, 0].argmax()
    nearest = np.lexsort((-abs(passed[:, -1]), -abs(passed).max(axis=1), ~is_probes_own))
    named, others = np.sort(nearest[:_NAMED_LINES]), nearest[_NAMED_LINES:]
    lines = [
        ax.plot(passed[pattern], ".-" if len(states) <= 40 else "-", color=colour, linewidth=1.4)[0]
        for pattern, colour in zip(named, COLORS, strict=False)
    ]
    names = _names(memory, named.tolist())
    if len(others):
        drawn = others[np.linspace(0, len(others) - 1, min(len(others), _GREY_LINES), dtype=int)]
        paths = [np.column_stack([np.arange(len(line)), line]) for line in passed[drawn]]
        ax.add_collection(LineCollection(paths, color=GREY, linewidth=0.5, alpha=0.5, zorder=1))
        lines += ax.plot([], color=GREY, linewidth=0.5)
        part = f"{len(drawn)} of " * (len(drawn) < len(others))
        names.append(f"{part}{len(others):,} more")
    ax.legend(lines, names, loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize=8)
    ax.spines[["top", "right"]].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    if start:
        _show_lining_up(ax, came[named], passed[named])
    ax.set(xlabel="sweep", ylabel=measure)
    ax.set_ylim(min(passed.min(), came.min(), 0) - 0.05, max(passed.max(), 1) + 0.05)
    ax.set_title(account(run), size=10)


def _show_lining_up(ax: Axes, came: Floats, passed: Floats) -> None:
    """A dotted step, on a grey band, from the probe's overlaps as it came to those of sweep 0."""
    last = passed.shape[1] - 1
    before = -max(1, last / 4)
    ax.axvspan(before, 0, color=GREY, alpha=0.15, linewidth=0)
    for first, line, colour in zip(came, passed, COLORS, strict=False):
        ax.plot([before, 0], [first, line[0]], ".:", color=colour, linewidth=1.2)
    sweeps = range(0, last + 1, last // 6 + 1)
    ax.set_xticks([before, *sweeps], ["probe", "0\nlined up", *map(str, sweeps[1:])])


def _between_patterns(memory: Memory, measure: str, ax: Axes | None) -> Figure:
    count = min(memory.count, MOST_COMPARED)
    matrix = _compared(memory.stored.cues.values(slice(count)), memory, measure)[:, :count]
    figure, ax = figure_and_axes(ax, 6.4, 5.2)
    image = ax.imshow(matrix, cmap=DIVERGING, vmin=-1, vmax=1)
    ax.figure.colorbar(image, ax=ax, label=measure)
    if count <= _NUMBERED_UP_TO:
        for (row, column), overlap in np.ndenumerate(matrix):
            text = f"{round(overlap, 2) + 0:.2f}".replace("-", "\N{MINUS SIGN}")
            colour, size = PAPER if abs(overlap) > 0.6 else INK, min(11, 85 / count)
            ax.text(column, row, text, ha="center", va="center", color=colour, size=size)
    if count <= _NAMED_UP_TO:
        names, size = _names(memory, list(range(count)), ""), min(10, 240 / count)
        ax.set_xticks(range(count), names, size=size, rotation=90 * (max(map(len, names)) > 2))
        ax.set_yticks(range(count), names, size=size)
    ax.set(xlabel="pattern", ylabel="pattern")
    if count < memory.count:
        ax.set_title(f"The first {count} of {memory.count:,} patterns", size=10)
    return figure


def _names(memory: Memory, patterns: list[int], word: str = "pattern ") -> list[str]:
    """Each pattern's label, with its place if it has none or shares it."""
    labels = memory.labels or [None] * memory.count
    return [
        f"{word}{place}"
        if labels[place] is None
        else plain(labels[place], 24) + f" (#{place})" * (labels.count(labels[place]) > 1)
        for place in patterns
    ]
