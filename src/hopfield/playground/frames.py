"""A recall as frames for the page, each with its energy and its overlap with every pattern."""

import itertools
from typing import Any, NamedTuple, cast

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.runs import Update
from hopfield.dynamics.plan import UPDATES
from hopfield.memory.result import Result
from hopfield.memory.sequence import SequenceResult
from hopfield.playground.bounds import MAX_SWEEPS
from hopfield.playground.heatmaps import whole_matrix
from hopfield.playground.view import MemoryView

MAX_FRAMES = 120

_HEATED_SWEEPS = 60
_MAX_TRACED_UPDATES = 2**15
_MAX_TRACED_CELLS = 2**22


class Frame(NamedTuple):
    """One moment of a recall, and the `turns` of the units that led to it, where they are known."""

    state: Array
    energy: float | None
    sweep: int
    turns: tuple[dict[str, Any], ...] = ()


def still_frame(view: MemoryView, probe: Floats) -> dict[str, Any]:
    """The one frame of a probe that has not moved yet."""
    return _shown(view, [_measured(view, probe)])


def turn_frames(view: MemoryView, probe: Floats, units: list[int]) -> dict[str, Any]:
    """A run in which the user chooses whose turn it is."""
    network, frames = view.pairwise, [_measured(view, probe)]
    for unit in units:
        state = frames[-1].state
        update = update_of(view, state, unit)
        turns = (written(view, state, update),)
        frames.append(_measured(view, after(view, state, update))._replace(turns=turns))
    rest = network.recall(frames[-1].state, update="async", max_sweeps=0)
    return _shown(view, frames) | {"result": _ending(view, rest, frames[-1]) | {"by_hand": True}}


def recall_frames(
    view: MemoryView,
    probe: Floats,
    *,
    update: str | None,
    temperature: float,
    align: bool,
    seed: int,
) -> dict[str, Any]:
    """One recall: update by update where that is cheap and of use, else sweep by sweep."""
    options: dict[str, Any] = {"max_sweeps": MAX_SWEEPS, "rng": seed}
    options |= {"align": align, "reject": align}
    if temperature:
        options |= {"temperature": temperature, "max_sweeps": _HEATED_SWEEPS}
    elif update is not None:
        options["update"] = update
    result = view.recall(probe, record=True, **options)
    given, frames = _by_sweep(result)
    if isinstance(result, SequenceResult):
        frames += _played_on(result, frames[-1])
    if update and not temperature and _has_turns_to_show(view, update, frames):
        updates = cast("list[Update]", view.recall(probe, record="updates", **options).updates)
        frames = (_with_sums if UPDATES[update].simultaneous else _by_update)(view, frames, updates)
    ending = _ending(view, result, frames[0]) | {"heated": bool(temperature)}
    return _shown(view, given + _moving(view, frames), len(given)) | {"result": ending}


def _measured(view: MemoryView, state: Floats) -> Frame:
    return Frame(state, float(view.memory.energy(state)) if view.model.has_energy else None, 0)


def _by_sweep(result: Result) -> tuple[list[Frame], list[Frame]]:
    """The probe as it was given, if it was then lined up; and the network's own run."""
    states = np.ma.filled(cast(Array, result.trajectory).astype(np.float64), np.nan)
    start = 0 if result.alignment is None else 1
    sweeps = [0] * start + list(range(len(states) - start))
    energies = [None] * len(states) if result.energies is None else list(result.energies)
    frames = list(map(Frame, states, cast("list[float | None]", energies), sweeps))
    return frames[:start], frames[start:]


def _played_on(result: SequenceResult, cue: Frame) -> list[Frame]:
    """The frames after a cue that was restored. The record of Hebb's network has them already."""
    following = result.frames if result.status == "fixed_point" else ()
    return [Frame(frame, None, cue.sweep + step) for step, frame in enumerate(following, 1)]


def _by_update(view: MemoryView, sweeps: list[Frame], updates: list[Update]) -> list[Frame]:
    """A frame for each flip; in a small network, for each turn."""
    frames = sweeps[:1]
    for update in updates:
        state = frames[-1].state
        if view.is_small or state[update.unit] != view.grid.value_of(update.state):
            turn = written(view, state, update)
            if view.is_small or turn["flips"]:
                moved = after(view, state, update)
                frames.append(Frame(moved, update.energy, update.sweep, (turn,)))
    return [*frames, sweeps[-1]]


def _with_sums(view: MemoryView, sweeps: list[Frame], updates: list[Update]) -> list[Frame]:
    """Where all units move at once, each sweep with all their turns."""
    frames = sweeps[:1]
    for before, frame in itertools.pairwise(sweeps):
        own = (update for update in updates if update.sweep == frame.sweep)
        frames.append(frame._replace(turns=tuple(written(view, before.state, one) for one in own)))
    return frames


def _has_turns_to_show(view: MemoryView, update: str, frames: list[Frame]) -> bool:
    scheme = UPDATES[update]
    too_many_at_once = scheme.simultaneous and not view.is_small
    is_recorded = view.model.records_updates and not scheme.graded
    return is_recorded and not too_many_at_once and _is_cheap_to_trace(frames)


def _is_cheap_to_trace(frames: list[Frame]) -> bool:
    """A trace has a record for each update, and works out a whole state's energy for each flip."""
    states = np.nan_to_num(np.array([frame.state for frame in frames]), nan=0.5)
    flips = int(np.count_nonzero(np.diff(states, axis=0)))
    size: int = states.shape[1]
    return states.size <= _MAX_TRACED_UPDATES and flips * size <= _MAX_TRACED_CELLS


def _moving(view: MemoryView, frames: list[Frame]) -> list[Frame]:
    """Without the frames that show nothing new, so that each step does something."""
    return frames[:1] + [
        frame
        for before, frame in itertools.pairwise(frames)
        if frame.turns or view.grid.encode(frame.state) != view.grid.encode(before.state)
    ]


def _ending(view: MemoryView, result: Result, start: Frame) -> dict[str, Any]:
    """What the run came to. In a tie, `rival` is the other pattern that was nearest its start."""
    ending = {name: getattr(result, name) for name in ("status", "match", "nearest")}
    ending["undone"] = None if result.alignment is None else str(result.alignment)
    if isinstance(result, SequenceResult):
        return ending | {"length": result.length, "forks": result.ambiguous}
    if result.ambiguous:
        ranking = np.argsort(-view.memory.overlaps(start.state), kind="stable")
        stored = cast(Array, view.memory.patterns)
        others = (at for at in ranking if not np.array_equal(stored[at], stored[result.nearest]))
        ending["rival"] = int(next(others))
    return ending


def _shown(view: MemoryView, frames: list[Frame], start: int = 0) -> dict[str, Any]:
    """A long run is thinned evenly, from `start` on."""
    thinned = np.linspace(start, len(frames) - 1, min(len(frames), MAX_FRAMES) - start)
    picks = [*range(start), *thinned.round().astype(int)]
    states, energies, sweeps, turns = zip(*(frames[pick] for pick in picks), strict=True)
    batch = np.reshape(states, (-1, *view.memory.shape))
    overlaps = view.memory.overlaps(batch) if view.memory.count else None
    return {
        "frames": [view.grid.encode(state) for state in states],
        "energies": energies if view.model.has_energy else None,
        "sweeps": sweeps,
        "turns": turns,
        "overlaps": None if overlaps is None else overlaps.round(3).tolist(),
    }


def update_of(view: MemoryView, state: Floats, unit: int) -> Update:
    """What the network itself does at this unit's turn, ties and thresholds included."""
    units = np.arange(len(state))
    held = (units != unit) & ~np.isnan(state)
    options = {"order": np.roll(units, -unit), "clamp": held, "max_sweeps": 1}
    return cast("list[Update]", view.recall(state, record="updates", **options).updates)[0]


def after(view: MemoryView, state: Floats, update: Update) -> Floats:
    """The state once `update` is made. An unknown unit with no field stays unknown."""
    moved = state.copy()
    if not (update.state == 0 == update.field and np.isnan(state[update.unit])):
        moved[update.unit] = view.grid.value_of(update.state)
    return moved


def written(view: MemoryView, state: Floats, update: Update) -> dict[str, Any]:
    """The update from `state`; in a small network, with each term of its sum."""
    moved = after(view, state, update)
    turn = {
        "unit": update.unit,
        "field": update.field,
        "on": update.state > 0,
        "flips": not np.array_equal(moved, state, equal_nan=True),
    }
    if not (view.is_pairwise and view.is_small):
        return turn
    network = view.pairwise
    signs = np.where(np.isnan(state), 0, np.where(state == view.grid.high, 1, -1)).astype(np.int8)
    weights = whole_matrix(view.weights)[update.unit]
    values = network.network.couplings.values(signs)
    return turn | {
        "terms": [
            {"weight": weights.item(other), "value": values.item(other)}
            for other in range(len(state))
            if other != update.unit or weights[other]
        ],
        "bias": (network.external_input - network.thresholds).item(update.unit),
    }
