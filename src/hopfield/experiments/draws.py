"""Each trial's patterns and noise, which depend on nothing but the seed and its own settings.

A NumPy Generator takes longer to seed than a small trial takes to run, so these are kernels.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Signs
from hopfield.core.errors import InputError
from hopfield.core.options import finite_numbers
from hopfield.core.wording import describe_shape
from hopfield.experiments.ensemble import LANES
from hopfield.kernels.compiled import kernel
from hopfield.kernels.streams import random_below, random_bits, random_share, scramble
from hopfield.patterns.coding import is_binary
from hopfield.patterns.shapes import stack_of_patterns


@dataclass(frozen=True)
class RandomPatterns:
    """Independent cells, each on with the probability `activity`."""

    activity: float = 0.5

    def draw(self, seeds: Array, size: int, count: int) -> "OwnPatterns":
        """The patterns of the one trial in `seeds`."""
        factors = random_factors(seeds, size, count, self.activity)[0]
        return OwnPatterns(np.ascontiguousarray(factors[:, :count].T))

    def describe(self) -> dict[str, Any]:
        return {"kind": "random", "activity": self.activity}


@dataclass(frozen=True, eq=False)
class OwnPatterns:
    """A pattern a row: int8 signs if they are binary, and else floats. Pairs have `outputs` too."""

    rows: Array
    outputs: "OwnPatterns | None" = None

    @classmethod
    def read(cls, patterns: Any, outputs: Any = None, name: str = "patterns") -> Self:
        """Check the user's patterns."""
        stack = finite_numbers(name, stack_of_patterns(patterns, name=name))
        stack = (stack > 0).view(np.int8) * 2 - 1 if is_binary(stack) else stack.astype(np.float64)
        rows = stack.reshape(len(stack), -1)
        paired = None if outputs is None else cls.read(outputs, name="outputs")
        if paired and len(paired.rows) != len(rows):
            raise InputError(
                f"there are {len(rows):,} patterns but {len(paired.rows):,} outputs; "
                "give one output for each pattern"
            )
        return cls(rows, paired)

    @property
    def binary(self) -> bool:
        return bool(self.rows.dtype == np.int8)

    def draw(self, seeds: Array, size: int, count: int) -> "OwnPatterns":
        """The patterns of the one trial in `seeds`: `count` different rows, in a random order."""
        return self.subset(random_order(seeds[0], len(self.rows))[:count])

    @property
    def digest(self) -> str:
        return hashlib.sha256(np.ascontiguousarray(self.rows).data).hexdigest()

    def describe(self) -> dict[str, Any]:
        described = {"kind": "own", "shape": list(self.rows.shape), "sha256": self.digest}
        return described | ({"outputs": self.outputs.describe()} if self.outputs else {})

    def subset(self, picked: Array) -> Self:
        """These rows, with their outputs."""
        outputs = self.outputs and self.outputs.subset(picked)
        return replace(self, rows=self.rows[picked], outputs=outputs)


@dataclass(frozen=True, eq=False)
class DrawnPatterns:
    """Those that the user's `function(count, size, rng)` makes."""

    function: Callable[[int, int, np.random.Generator], Any]

    def draw(self, seeds: Array, size: int, count: int) -> OwnPatterns:
        """The patterns of the one trial in `seeds`."""
        drawn = OwnPatterns.read(self.function(count, size, np.random.default_rng(seeds[0])))
        if drawn.rows.shape != (count, size):
            raise InputError(
                f"patterns= gave {describe_shape(drawn.rows.shape)} cells; as a function it is "
                f"called with (count, size, rng), and must give {count} patterns of {size} here"
            )
        return drawn

    def describe(self) -> dict[str, Any]:
        return {"kind": "drawn"}


Source: TypeAlias = RandomPatterns | OwnPatterns | DrawnPatterns

_LOW_BITS = np.uint64(0x0101010101010101)


def seeds_for(settings: tuple[object, ...], trials: Array, each: int = 1) -> Array:
    """`each` seeds for each of the numbered trials, in one flat array."""
    digest = hashlib.sha256(repr(settings).encode()).digest()
    seeds = np.empty((len(trials), each), np.uint64)
    _derive(np.frombuffer(digest, "<u8")[0], trials, seeds)
    return seeds.ravel()


def random_order(seed: int, count: int) -> Array:
    """The numbers below `count`, shuffled."""
    return np.argsort(seeds_for((int(seed),), np.arange(count)), kind="stable")


def padded(count: int) -> int:
    """The width of the factors of `count` patterns: whole vectors, for quick dot products."""
    return count + -count % LANES


def random_factors(seeds: Array, size: int, count: int, activity: float) -> Signs:
    """For each seed, a row for each unit: its cell in `count` patterns, and then zeros."""
    factors = np.empty((len(seeds), size, padded(count)), np.int8)
    if activity == 0.5:
        used = -(np.arange(padded(count)) < count).astype(np.int8)
        _fill_evenly(seeds.copy(), used.view(np.uint64), factors.view(np.uint64))
    else:
        _fill_unevenly(seeds.copy(), count, activity, factors)
    return factors


def flipped(patterns: Signs, flips: int, seeds: Array) -> Signs:
    """A copy of the patterns, with exactly `flips` cells of each flipped."""
    probes = patterns.copy()
    _flip(patterns, flips, seeds.copy(), probes)
    return probes


@kernel
def _derive(key: np.uint64, trials: Array, seeds: Array) -> None:
    for row in range(len(trials)):
        own = scramble(key + np.uint64(trials[row]))
        for column in range(seeds.shape[1]):
            seeds[row, column] = scramble(own + np.uint64(column))


@kernel
def _fill_evenly(streams: Array, used: Array, words: Array) -> None:
    """Eight cells to a word: the lowest bit of each byte becomes the byte +1 or -1."""
    for network in range(len(words)):
        stream = streams[network : network + 1]
        for unit in range(words.shape[1]):
            for start in range(0, len(used), 4):
                bits = random_bits(stream)
                for step in range(4):
                    ones, at = (bits >> np.uint64(step)) & _LOW_BITS, np.uint64(start + step)
                    words[network, unit, at] = (ones * np.uint64(0xFE) | _LOW_BITS) & used[at]


@kernel
def _fill_unevenly(streams: Array, count: int, activity: float, factors: Signs) -> None:
    for network in range(len(factors)):
        stream = streams[network : network + 1]
        for unit in range(factors.shape[1]):
            for index in range(factors.shape[2]):
                cell = 2 * (random_share(stream) < activity) - 1 if index < count else 0
                factors[network, unit, index] = cell


@kernel
def _flip(patterns: Signs, flips: int, streams: Array, probes: Signs) -> None:
    """Floyd's way to draw distinct cells."""
    size = patterns.shape[1]
    for row in range(len(patterns)):
        for last in range(size - flips, size):
            cell = np.int64(random_below(streams[row : row + 1], last + 1))
            if probes[row, cell] != patterns[row, cell]:
                cell = np.int64(last)
            probes[row, cell] = -patterns[row, cell]
