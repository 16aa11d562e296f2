"""What `hopfield recall` prints."""

from collections import Counter
from itertools import chain
from typing import Any, cast

import numpy as np

from hopfield.cli.console import say, say_json, say_side_by_side
from hopfield.core.aliases import Array, Floats, Shape
from hopfield.core.progress import log
from hopfield.core.runs import Update
from hopfield.core.wording import counted
from hopfield.memory.result import Result
from hopfield.patterns.shapes import grid_of

_PROBES_SKETCHED = 4
_FRAMES_NAMED = 30
_WIDEST_SKETCH = 64
_LONGEST_VECTOR = 64
_ROUNDING = 1e-13


def answer_of(result: Result, reverse: bool) -> Array:
    """What was asked for: the other side of a pair, or else the final states."""
    return np.asarray(result.states if reverse else result.answers)


def report_json(names: list[str], batches: list[Result], trace: bool) -> None:
    """One object for each probe."""
    for name, run in zip(names, chain(*batches), strict=True):
        fields = {"probe": name, **run.scalars(), "alignment": run.alignment, "reason": run.reason}
        if run.replayed is not None:
            fields["indices"] = run.replayed
        if trace:
            fields |= {"energies": run.energies, "stages": run.stages, "updates": run.updates}
        say_json(fields)


def report(
    names: list[str], probes: Array, batches: list[Result], reverse: bool, trace: bool, sketch: bool
) -> None:
    """A line for each probe, with a short state on it, or a few small pictures under it."""
    for name, probe, run in zip(names, probes, chain(*batches), strict=True):
        if trace:
            _say_trace(run)
        answer = answer_of(run, reverse)
        if run.match == "unfamiliar":
            hint = "; --no-reject recalls it anyway" * bool(run.nearest >= 0)
            say(f"{name}: {run.verdict()}{hint}")
            continue
        is_short = _is_short(answer)
        cells = f" -> {_spelled(answer)}" if is_short else ""
        say(f"{name}: {_outcome(run)}{cells}")
        if sketch and len(names) <= _PROBES_SKETCHED and not is_short and _fits(answer.shape):
            pictures = [("probe", probe), ("recalled", answer)]
            say_side_by_side([(title, cells) for title, cells in pictures if _fits(cells.shape)])
    if len(names) > 1:
        ends = (batch.status if batch.match is None else batch.match for batch in batches)
        kinds = Counter(chain(*ends))
        tally = ", ".join(f"{count:,} {kind}" for kind, count in kinds.most_common())
        log.info("%s: %s", counted(len(names), "probe"), tally.replace("_", " "))


def report_frames(names: list[str], batches: list[Any]) -> None:
    """A line for each cue. A frame goes by its label or its place, and is ? if it is not stored."""
    for name, run in zip(names, chain(*batches), strict=True):
        shown = min(int(run.length), _FRAMES_NAMED)
        labels, places = run.labels[:shown].tolist(), run.indices[:shown].tolist()
        # All the frames of a GIF have its name.
        by_label = None not in labels and set(labels) != {run.label}
        frames = labels if by_label else [f"#{place}" if place >= 0 else "?" for place in places]
        listed = ", ".join(map(str, frames)) + ", ..." * bool(run.length > shown)
        hint = "; --no-reject plays it anyway" * (run.match == "unfamiliar" and run.nearest >= 0)
        say(f"{name}: {run.verdict()}{f' -> {listed}' if shown else hint}")


def _outcome(run: Result) -> str:
    details = [counted(int(run.sweeps), "sweep")]
    # A short state is printed whole.
    if run.distance and run.distance > 0 and not _is_short(run.states):
        details.insert(0, f"distance {run.distance:.3g}")
    if run.energy is not None and not np.isnan(run.energy):
        details.append(f"energy {run.energy:.6g}")
    return f"{run.verdict()} ({', '.join(details)})"


def _fits(shape: Shape) -> bool:
    return len(shape) <= 2 and max(grid_of(shape)) <= _WIDEST_SKETCH


def _is_short(state: Array) -> bool:
    return state.ndim == 1 and state.size <= _LONGEST_VECTOR


def _spelled(state: Array) -> str:
    return " ".join("?" if cell is None else f"{cell:.4g}" for cell in state.tolist())


def _say_trace(run: Result) -> None:
    """The network's run. Lining up comes before its sweep 0."""
    if start := int(run.alignment is not None):
        say(f"lined up, outside the descent: undid {run.alignment}")
    if (updates := cast("list[Update] | None", run.updates)) is None:
        _say_sweeps(run, start)
        return
    rows = [(0, "", "", "", float(cast(Floats, run.energies)[start])), *updates]
    # A tie must read as 0, and not as the 1e-16 that sums of decimals leave.
    noise = _ROUNDING * max(abs(cell) for row in rows for cell in row if isinstance(cell, float))
    _say_row("sweep", "unit", "field", "state", "energy")
    for row in rows:
        cells = (0 if isinstance(cell, float) and abs(cell) < noise else cell for cell in row)
        is_graded = run.stages[start + row[0]] == "graded"
        _say_row(*cells, *[" graded, outside the descent"] * bool(is_graded))


def _say_sweeps(run: Result, start: int) -> None:
    """Each sweep's energy, and the state of each layer that is short."""
    energies = cast("Floats | None", run.energies)
    columns = [] if energies is None else [["energy", *energies[start:].tolist()]]
    for title, states in cast("dict[str, Array]", run.layers).items():
        if _is_short(states[0]):
            texts = [title, *map(_spelled, states[start:])]
            width = max(map(len, texts)) + 2
            columns.append([text.rjust(width) for text in texts])
    for sweep, row in enumerate(zip(*columns, strict=True), -1):
        _say_row("sweep" if sweep < 0 else sweep, *row)


def _say_row(*cells: object) -> None:
    say(" ".join(f"{cell:>9.6g}" if isinstance(cell, float) else f"{cell!s:>9}" for cell in cells))
