"""A recall as an animation."""

import io
from collections.abc import Callable
from typing import cast

import numpy as np
from matplotlib import pyplot
from matplotlib.animation import FuncAnimation
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from PIL import Image

from hopfield.core.aliases import Array, FilePath
from hopfield.core.options import known_options
from hopfield.core.runs import Update
from hopfield.memory.result import Result
from hopfield.plot.recalls import FAINT, account, energies, first_runs, layers, start_of, unrecorded
from hopfield.plot.style import RED, fit_titles, new_figure, wrapped
from hopfield.saving.atomic import replacing
from hopfield.saving.targets import check_suffix

MOST_FRAMES = 40

_FRAME_MS, _PAUSE_MS = 150, 1200


@known_options
def animation(result: Result) -> FuncAnimation:
    """The first probe's recorded recall, as an animation.

    Args:
        result: of a recall with `record=True`, which goes sweep by sweep, or with
            `record="updates"`, which goes flip by flip.

    Returns:
        A Matplotlib animation, to show in a window or with `.to_jshtml()`.

    Example:
        >>> out = hf.Hopfield([[1, 1, -1, -1]]).recall([1, 1, 1, -1], record=True)
        >>> page = hf.plot.animation(out).to_jshtml()
    """
    figure, show, count = _film(result)
    return FuncAnimation(figure, show, count, interval=_FRAME_MS, repeat_delay=_PAUSE_MS)


@known_options
def save_gif(result: Result, path: FilePath) -> None:
    """Write the first probe's recorded recall as a GIF, which pauses on the probe and the result.

    If the probe was lined up, that is a frame of its own, with a pause, before the first sweep.

    Args:
        result: of a recall with `record=True`, or with `record="updates"` to go flip by flip.
        path: the file to write or replace.

    Example:
        >>> out = hf.Hopfield([[1, 1, -1, -1]]).recall([1, 1, 1, -1], record=True)
        >>> hf.plot.save_gif(out, "recall.gif")
    """
    check_suffix(path, "an animation", ".gif")
    figure, show, count = _film(result)
    frames = []
    for frame in range(count):
        show(frame)
        figure.savefig(pixels := io.BytesIO(), format="rgba", dpi=figure.dpi)
        figure.set_layout_engine(None)
        size = figure.canvas.get_width_height(physical=True)
        frames.append(Image.frombytes("RGBA", size, pixels.getvalue()).convert("RGB"))
    pyplot.close(figure)
    pauses = (0, start_of(first_runs(result)[0]), count - 1)
    durations = [_PAUSE_MS if frame in pauses else _FRAME_MS for frame in range(count)]
    with replacing(path) as file:
        frames[0].save(
            file, "GIF", save_all=True, append_images=frames[1:], duration=durations, loop=0
        )


def _film(result: Result) -> tuple[Figure, Callable[[int], list[AxesImage]], int]:
    """A figure, a function that sets it to a frame, and the number of frames."""
    run = first_runs(result)[0]
    if run.trajectory is None:
        raise unrecorded(run, "states to animate")
    sides, has_energy = layers(run), run.energies is not None
    figure = new_figure(3.0 * len(sides) + 3.4 * has_energy, 3.2)
    axes = figure.subplots(1, len(sides) + has_energy, squeeze=False)[0]
    images = [
        painter.draw(ax, states[0]) for ax, (painter, states) in zip(axes, sides, strict=False)
    ]
    # Only a single layer is shown flip by flip.
    updates = cast(list[Update], run.updates) if run.updates and len(sides) == 1 else []
    start = start_of(run)
    # The probe as it came lies one step before the network's time begins.
    recorded = max(len(states) for _, states in sides) - start
    # What was played is the answer itself, so none of it is skipped.
    times = [-1] * start + list(
        _times(updates, recorded) if run.replayed is None else range(recorded)
    )
    title = figure.suptitle(account(run))
    fit_titles(figure)
    verdict = title.get_text()
    lined_up = wrapped(f"lined up: undid {run.alignment}", 0.9 * figure.get_figwidth(), 12)
    if has_energy:
        energies(run, ax=axes[-1])
        marker = axes[-1].axvline(0, color=RED, linewidth=1)

    def show(frame: int) -> list[AxesImage]:
        time, is_last = times[frame], frame == len(times) - 1
        for image, (painter, states) in zip(images, sides, strict=True):
            state = states[0] if time < 0 else _state_at(time, states[start:], updates)
            image.set_data(painter.pixels(state))
            image.set_alpha(FAINT if is_last and run.match == "unfamiliar" else None)
        if has_energy:
            marker.set(xdata=[max(time, 0)], visible=time >= 0)
        stage = f"sweep {np.ceil(time):g}" if frame > start else lined_up if frame else "probe"
        # Every frame keeps room for the lines of the last one.
        room = "\n " * (verdict.count("\n") - stage.count("\n"))
        title.set_text(verdict if is_last else stage + room)
        return images

    return figure, show, len(times)


def _times(updates: list[Update], recorded: int) -> Array:
    """When each frame is, in sweeps. A fraction is part of the way through one."""
    by_flip = updates and recorded < MOST_FRAMES / 4
    count = min(MOST_FRAMES, len(updates) + 1 if by_flip else recorded)
    times = np.linspace(0, recorded - 1, count)
    return times if by_flip else np.rint(times)


def _state_at(time: float, states: Array, updates: list[Update]) -> Array:
    sweep = min(int(time), len(states) - 1)
    state = np.ma.array(states[sweep], copy=True).reshape(-1)
    if time > sweep and sweep + 1 < len(states):
        turns = [update.unit for update in updates if update.sweep == sweep + 1]
        done = turns[: round((time - sweep) * len(turns))]
        state[done] = states[sweep + 1].reshape(-1)[done]
    return state
