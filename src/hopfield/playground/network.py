"""What the page asks of a memory, whatever its model."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

import hopfield as hf
from hopfield.core.arrays import Array, Floats
from hopfield.core.errors import InputError
from hopfield.core.results import Result
from hopfield.core.weights import Weights
from hopfield.dynamics.plan import UPDATES
from hopfield.playground.grid import Grid
from hopfield.playground.recipes import hopfield_settings
from hopfield.rules import Hebb

_SAMPLED_UNITS = 32


@dataclass(frozen=True, eq=False)
class Network:
    """A memory, and the grid that shows it."""

    memory: Any
    grid: Grid

    @cached_property
    def report(self) -> dict[str, Any]:
        """Which patterns are stable, and which controls apply."""
        stable = self.memory.stable
        return {
            "stable": None if stable is None else stable.tolist(),
            "updates": self.updates,
            "usual_update": self.usual_update,
            "hottest": self._hottest() if self.updates else 0,
            "has_weights": self._is_pairwise,
        }

    @property
    def updates(self) -> list[str]:
        """The dynamics that the model has a choice of."""
        if self.memory.model == "modern":
            return []
        return [name for name in UPDATES if self._is_pairwise or name != "graded"]

    @property
    def usual_update(self) -> str | None:
        """The dynamics that `recall` uses if it is given none."""
        if not self.updates:
            return None
        return "graded" if self.memory.settings.get("rule") == "default" else "async"

    @property
    def weights(self) -> Weights:
        """The weights, as the network holds them."""
        if not self._is_pairwise:
            raise InputError("this model has no weights between units")
        weights: Weights = self.memory.couplings.weights
        return weights

    def recall(self, probe: Floats, **options: Any) -> Result:
        """One probe's recall."""
        memory = self._heatable if "temperature" in options else self.memory
        result: Result = memory.recall(probe, **options)
        return result

    def overlaps(self, states: Array) -> Floats | None:
        """Each state's overlap with each pattern, or None if there are none."""
        return self.memory.overlaps(states) if self.memory.count else None

    @property
    def _is_pairwise(self) -> bool:
        return isinstance(self.memory, hf.Hopfield)

    @cached_property
    def _heatable(self) -> Any:
        """Hebb's rule takes a temperature only once its scale is stated, so state the one it has."""
        net = self.memory
        if not (self._is_pairwise and net.rule == Hebb()):
            return net
        settings = hopfield_settings(net) | {"rule": replace(net.rule, scale="patterns")}
        return hf.Hopfield(net.patterns, shape=net.shape, **settings)

    def _hottest(self) -> float:
        """The slider's end: about what one flip costs, which is enough to melt any pattern."""
        grid, memory = self.grid, self.memory
        start = memory.patterns[0].ravel() if memory.count else np.full(grid.size, grid.high)
        units = np.random.default_rng(0).permutation(grid.size)[:_SAMPLED_UNITS]
        states = np.tile(start.astype(np.float64), (len(units) + 1, 1))
        states[np.arange(len(units)), units] = grid.low + grid.high - states[-1, units]
        energies = memory.energy(states)
        return _round_up(float(np.abs(energies[:-1] - energies[-1]).mean()) or 1)


def _round_up(number: float) -> float:
    """To 1, 2 or 4 times a power of ten, so that the slider's steps are round numbers too."""
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in (1, 2, 4, 10) if step * power >= number * 0.99)
