"""`hopfield demo`: restore damaged letters and postcards, and turn a stranger away."""

import colorsys
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

import hopfield as hf
from hopfield.cli.console import say, say_side_by_side
from hopfield.core.aliases import Array
from hopfield.saving.atomic import writing_together

_NOISE = 0.2
_CARDS, _WORN = 20, 3
_PICTURE = "hopfield-demo.png"


def demo(
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help=f"Where {_PICTURE} goes.")
    ] = Path(),
    force: Annotated[bool, Option("--force", help="Replace another picture there.")] = False,
) -> None:
    """Restore noisy letters and a torn, faded and shifted picture, and turn a stranger away."""
    _letters()
    say()
    shown = _postcards()
    with writing_together(unnamed=[output / _PICTURE], force=force):
        hf.plot.save_figure(hf.plot.recall(shown), output / _PICTURE)
    say(f"See them in {output / _PICTURE}")


def _letters() -> None:
    letters, labels = hf.letters(24)
    net = hf.Hopfield(letters, labels)
    say(f"Stored {net.held}.")
    noisy, halves = hf.corrupt(letters, noise=_NOISE, rng=0), letters.astype(float)
    halves[:, :, letters.shape[2] // 2 :] = np.nan
    damages = {"R": (f"{_NOISE:.0%} flipped", noisy), "K": ("half hidden", halves)}
    chosen = np.array([probes[labels.index(name)] for name, (_, probes) in damages.items()])
    shown = net.recall(chosen, rng=0)
    for (name, (damage, _)), probe, run in zip(damages.items(), chosen, shown, strict=True):
        say()
        stored = ("stored", letters[labels.index(name)])
        say_side_by_side([stored, (damage, probe), (f"recalled: {run.verdict()}", run.states)])

    say()
    textbook = hf.Hopfield(letters, labels, rule="hebb")
    for name, memory in {"The default rule": net, "Hebb's rule": textbook}.items():
        restored = [
            np.count_nonzero(memory.recall(probes, rng=0).index == np.arange(len(letters)))
            for probes in (letters, noisy, halves)
        ]
        say(
            "{} keeps {} of the 26 letters, and restores {} noisy and {} half-hidden ones.".format(
                name, *restored
            )
        )
    say("Hebb's rule needs patterns that are unlike each other, and letters share most cells.")


def _postcards() -> "hf.Result":
    cards = np.array([postcard(seed) for seed in range(_CARDS)])
    album = hf.ModernHopfield(cards, [f"postcard {place}" for place in range(_CARDS)])
    say(f"Stored {album.held}: postcards in colour.")
    probes = {
        f"Postcard {_WORN}, torn, faded and shifted": worn(cards[_WORN]),
        "A postcard that was never stored": postcard(_CARDS),
    }
    shown = album.recall(np.array(list(probes.values())), record=True)
    for name, run in zip(probes, shown, strict=True):
        say(f"{name}:")
        say(f"  {run.verdict()}")
    return shown


_SIDE = 96
_RIDGES = 4
_CREAM = (245, 235, 205)


def postcard(seed: int) -> Array:
    """A sky, a sun and ridges of hills, as rows x columns x RGB bytes."""
    random = np.random.default_rng(seed)
    down, across = np.mgrid[0 : 1 : _SIDE * 1j, 0 : 1 : _SIDE * 1j]
    zenith = colorsys.hsv_to_rgb(random.uniform(0.55, 0.8), 0.7, random.uniform(0.5, 0.9))
    horizon = colorsys.hsv_to_rgb(random.uniform(0, 0.14), 0.6, 1)
    picture = _painted(np.array(zenith), horizon, 2 * down)
    row, column, radius = random.uniform([0.14, 0.15, 0.06], [0.3, 0.85, 0.11])
    sun = radius - np.hypot(down - row, across - column)
    picture = _painted(picture, (1, 0.96, 0.75), _SIDE * sun)
    hue = random.uniform(0.25, 0.75)
    for depth in np.linspace(0, 1, _RIDGES):
        corners = random.integers(6, 12)
        peaks = 0.42 + 0.44 * depth + random.uniform(-0.13, 0.13, corners)
        ridge = np.interp(across, np.linspace(0, 1, corners), peaks)
        colour = colorsys.hsv_to_rgb(hue, 0.35 + 0.4 * depth, 0.72 - 0.56 * depth)
        picture = _painted(picture, colour, _SIDE * (down - ridge))
    return np.asarray(np.rint(255 * picture), np.uint8)


def worn(picture: Array) -> Array:
    """A copy that lies 4 cells down and 6 to the right, has faded, and has lost a corner."""
    shifted = np.pad(picture, ((4, 0), (6, 0), (0, 0)), "edge")[:_SIDE, :_SIDE]
    faded: Array = np.rint(0.6 * shifted + 85).astype(np.uint8)
    rows, columns = np.indices((_SIDE, _SIDE))
    ragged = np.random.default_rng(0).integers(-2, 3, _SIDE).cumsum()
    faded[rows + columns + ragged[:, None] > 1.35 * _SIDE] = _CREAM
    return faded


def _painted(picture: Array, colour: tuple[float, float, float], cover: Array) -> Array:
    share = cover.clip(0, 1)[..., None]
    return np.asarray((1 - share) * picture + share * np.array(colour))
