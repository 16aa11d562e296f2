"""Pictures of a recall: from the probe to the result, with the energy on the way."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.memory.recall import EMPTY
from hopfield.memory.result import Result
from hopfield.plot.sheets import Painter
from hopfield.plot.style import (
    BLUE,
    COLORS,
    INK,
    LINE_HEIGHT,
    PAPER,
    RED,
    figure_and_axes,
    fit_titles,
    new_figure,
    plain,
    wrapped,
)

MOST_RECALLS = 8

_STAGES = 5
_INCHES_A_PATTERN = 1.35
_LONGEST_VERDICT = 400

FAINT = 0.35
"""The opacity of a pattern that the run ended on, but that is not given as the answer."""


class _Panel(NamedTuple):
    title: str
    painter: Painter
    state: Array
    is_refused: bool = False


@known_options
def recall(result: Result) -> Figure:
    """A row for each of the first 8 probes: the probe, states on the way, the result, the energy.

    A probe that was lined up is shown as it came and then as the network got it. The pattern that
    an unfamiliar probe ended on is faint. A line under either row says what was undone, or why.

    Args:
        result: of any memory's recall. Without `record=True` it has kept only the final states, so
            only they are drawn.

    Returns:
        The Matplotlib figure.

    Example:
        >>> pictures, labels = hf.letters(16)
        >>> probe = hf.corrupt(pictures[0], noise=0.2, rng=0)
        >>> figure = hf.plot.recall(hf.Hopfield(pictures, labels).recall(probe, record=True))
    """
    runs = first_runs(result)
    rows = [_panels(run) for run in runs]
    columns, has_energy = max(map(len, rows)), runs[0].energies is not None
    if not (is_recorded := runs[0].trajectory is not None):
        rows, columns = [[panel for row in rows for panel in row]], columns * len(rows)
    tallness = max(panel.painter.grid[0] / panel.painter.grid[1] for panel in rows[0])
    height = _INCHES_A_PATTERN * min(max(tallness, 0.8 * has_energy), 1.4) + 0.35
    widths = [1.0] * columns + [1.9] * has_energy
    width = _INCHES_A_PATTERN * sum(widths) + 0.1
    captions = [
        wrapped(account(run), width - 0.3, 9) if is_recorded and _was_screened(run) else ""
        for run in runs[: len(rows)]
    ]
    heights = []
    for caption in captions:
        heights += [height, (caption.count("\n") + 2) * 9 * LINE_HEIGHT] if caption else [height]
    figure = new_figure(width, sum(heights) + 0.3 * (has_energy + sum(map(bool, captions))))
    grid = figure.add_gridspec(
        len(heights), len(widths), width_ratios=widths, height_ratios=heights
    )
    row = 0
    for run, panels, caption in zip(runs, rows, captions, strict=False):
        # Probes line up on the left, and results on the right.
        left = 1 + (is_recorded and run.alignment is not None)
        places = [*range(left), *range(columns - len(panels) + left, columns)]
        for column, panel in zip(places, panels, strict=True):
            ax = figure.add_subplot(grid[row, column])
            panel.painter.draw(ax, panel.state).set_alpha(FAINT if panel.is_refused else None)
            ax.set_title(panel.title, size=9, color=RED if panel.is_refused else INK)
        if has_energy:
            ax = figure.add_subplot(grid[row, -1])
            energies(run, ax=ax)
            ax.set_xlabel("sweep" if run is runs[-1] else "", size=9)
        if caption:  # It runs on past its panel: one that spanned the row would narrow the others.
            ax = figure.add_subplot(grid[row + 1, 0])
            ax.text(0, 1, caption, va="top", size=9, transform=ax.transAxes, in_layout=False)
            ax.set_axis_off()
        row += 1 + bool(caption)
    return fit_titles(figure)


@known_options
def energies(result: Result, *, ax: Axes | None = None) -> Figure:
    """The energy after each sweep of a recorded recall, for the first 8 probes.

    Sweep 0 is the probe as the network got it, after any lining up. Graded steps are dotted and
    hollow: they come before the descent, and may raise the energy.

    Args:
        result: of a recall with `record=True`.
        ax: the axes to draw on; by default, those of a new figure.

    Returns:
        The Matplotlib figure.

    Example:
        >>> out = hf.Hopfield([[1, 1, -1, -1]]).recall([1, 1, 1, -1], record=True)
        >>> figure = hf.plot.energies(out)
    """
    runs = first_runs(result)
    if runs[0].energies is None:
        raise unrecorded(runs[0], "energies, if its memory has any")
    figure, ax = figure_and_axes(ax, 4.5, 3)
    for index, run in enumerate(runs):
        colour = COLORS[index % len(COLORS)] if result.is_batch else BLUE
        passed = run.energies[start_of(run) :]
        style: dict[str, Any] = {"marker": "." * (len(passed) <= 40), "color": colour}
        graded = np.count_nonzero(run.stages == "graded")
        ax.plot(range(graded, len(passed)), passed[graded:], linewidth=1.2, **style)
        if graded:
            ax.plot(passed[: graded + 1], ls=":", lw=1, mfc=PAPER, mew=0.6, **style)
            key = Line2D([], [], ls=":", color=INK, label="graded steps,\noutside the descent")
            ax.legend(handles=[key], frameon=False, fontsize=7)
    ax.spines[["top", "right"]].set_visible(False)
    ax.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    ax.yaxis.set_major_locator(MaxNLocator(4))
    ax.tick_params(labelsize=8)
    ax.yaxis.get_offset_text().set_fontsize(8)
    ax.set_xlabel("sweep", size=9)
    ax.set_ylabel("energy", size=9)
    return figure


def first_runs(result: Result) -> list[Result]:
    """The results of the probes that a picture has room for."""
    if not isinstance(result, Result) or not (runs := list(islice(result, MOST_RECALLS))):
        raise InputError("give what a memory's recall returned, for at least one probe")
    return runs


def unrecorded(run: Result, wanted: str) -> InputError:
    """The error for a result that lacks its record. An empty memory runs nothing to record."""
    return InputError(
        EMPTY if run.nearest == -1 else f"recall with record=True to keep the {wanted}"
    )


def start_of(run: Result) -> int:
    """Where the network's own run starts in the record. Before it is the probe as it came."""
    return int(run.alignment is not None)


def account(run: Result) -> str:
    """The verdict, and how far a probe that was lined up still was, as text for Matplotlib."""
    distance = f"; then at a distance of {run.distance:.3g}" if start_of(run) else ""
    return plain(run.verdict(), _LONGEST_VERDICT if _was_screened(run) else 200) + distance


def layers(run: Result) -> list[tuple[Painter, Array]]:
    """Each layer's painter and states; a memory of pairs has two. One state if not recorded."""
    ends = [(run.states, run.shape), (run.answers, run.answer_shape)]
    return [
        (Painter.suiting(final, shape), final[None] if states is None else states)
        for (final, shape), states in zip(ends, run.layers.values(), strict=False)
    ]


def _was_screened(run: Result) -> bool:
    return run.alignment is not None or run.match in ("similar", "unfamiliar")


def _panels(run: Result) -> list[_Panel]:
    sides = layers(run)
    # A BAM that was given only its outputs is shown from that side.
    is_reversed = len(sides) == 2 and np.ma.count(sides[0][1][0]) == 0
    (painter, states), *outputs = sides[::-1] if is_reversed else sides
    panels, verdict, is_refused = [], account(run), run.match == "unfamiliar"
    if run.trajectory is not None:
        start = start_of(run)
        panels = [_Panel("probe", painter, states[0])]
        panels += [_Panel("lined up", painter, states[1])] if start else []
        for sweep in _milestones(states[start:]):
            panels.append(_Panel(f"sweep {sweep}", painter, states[start + sweep]))
        if _was_screened(run):  # The caption has the rest.
            name = f"pattern {run.index}" if run.label is None else plain(run.label, 200)
            verdict = (
                "unfamiliar" if is_refused else "similar to " * (run.match == "similar") + name
            )
    title = ("output" if is_reversed else "input") if outputs else verdict
    panels.append(_Panel(title, painter, states[-1], is_refused))
    return panels + [_Panel(verdict, side, passed[-1], is_refused) for side, passed in outputs]


def _milestones(states: Array) -> list[int]:
    """A few sweeps that changed something, short of the final state."""
    changes = [
        sweep
        for sweep in range(1, len(states))
        if not np.array_equal(np.ma.filled(states[sweep], 0), np.ma.filled(states[sweep - 1], 0))
    ][:-1]
    places = np.linspace(0, len(changes) - 1, min(len(changes), _STAGES - 2))
    return [changes[round(place)] for place in places]
