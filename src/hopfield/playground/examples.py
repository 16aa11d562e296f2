"""The ready examples in the page's menu."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import hopfield as hf
from hopfield.memory.memory import Memory

_SMALL_LETTERS = {
    "T": "##### ..#.. ..#.. ..#.. ..#..",
    "L": "#.... #.... #.... #.... #####",
    "X": "#...# .#.#. ..#.. .#.#. #...#",
}


class Example(NamedTuple):
    """`name` is the memory's, on the page and in a download; the others are for the menu."""

    name: str
    title: str
    lesson: str
    build: Callable[[], Memory]


def _three_units() -> Memory:
    return hf.Hopfield([[1, -1, 1], [-1, 1, -1]], ["a", "b"], rule=hf.rules.Hebb(scale="neurons"))


def _small_letters() -> Memory:
    marks = np.array([list(map(list, rows.split())) for rows in _SMALL_LETTERS.values()])
    return hf.Hopfield(marks == "#", list(_SMALL_LETTERS), rule=hf.rules.Hebb(scale="neurons"))


def _compass() -> Memory:
    """A needle that goes round."""
    rows, columns = np.mgrid[-7.5:8, -7.5:8]
    turned = (1j * columns - rows) * np.exp(-0.25j * np.pi * np.arange(8))[:, None, None]
    frames = (abs(turned.imag) < 1.5) & (turned.real > -1) & (abs(turned) < 7.5)
    return hf.SequenceMemory(frames, ["N", "NE", "E", "SE", "S", "SW", "W", "NW"], cyclic=True)


_ROWS = (
    Example("three-units", "Three units", "Every weight, sum and state", _three_units),
    Example("small-letters", "5 x 5 letters", "Hebb's rule, flip by flip", _small_letters),
    Example(
        "letters",
        "The alphabet",
        "26 correlated pictures",
        lambda: hf.Hopfield(*hf.letters()),
    ),
    Example("compass", "A sequence", "A frame brings back those that follow", _compass),
)

EXAMPLES = {example.name: example for example in _ROWS}
