"""What the page asks of a memory."""

import math
from dataclasses import replace
from typing import Any, cast

import numpy as np

from hopfield.analysis.check import causes
from hopfield.core.aliases import Floats, Mask
from hopfield.core.errors import InputError
from hopfield.core.threads import cached
from hopfield.core.weights import Weights
from hopfield.memory.hopfield import Hopfield
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.playground import bounds
from hopfield.playground.grid import Grid
from hopfield.rules import Hebb

_SAMPLED_UNITS = 32


class MemoryView:
    """A memory, and the grid of its states, whose range may differ from that of its patterns."""

    def __init__(self, memory: Memory, grid: Grid) -> None:
        low, high = memory.codec.span or (grid.low, grid.high)
        self.model = memory.snapshot.model
        self.memory, self.grid = memory, replace(grid, low=low, high=high)

    @cached
    def report(self) -> dict[str, Any]:
        """Which patterns are stable, why some are not, and which controls apply."""
        stable, kind = self._stable(), self.memory.kind
        all_hold = stable is None or stable.all()
        rule = getattr(self.memory, "rule", None)
        return {
            "stable": None if stable is None else stable.tolist(),
            "causes": [] if all_hold else causes(self.memory, np.random.default_rng(0)),
            "scale": (rule.scale or "patterns") if isinstance(rule, Hebb) else None,
            "updates": self.model.updates,
            "usual_update": self.model.default_update,
            "hottest": self._hottest() if "temperature" in kind.recall_options else 0,
            "has_weights": self._has_weights,
            "ordered": kind.holds == "frames",
            "has_turns": self.is_pairwise,
        }

    @property
    def is_small(self) -> bool:
        """Whether its sums can be written out."""
        return self.grid.size <= bounds.MAX_SUMMED_UNITS

    @property
    def is_pairwise(self) -> bool:
        """Whether each unit, at its turn, takes the sign of a weighted sum."""
        return isinstance(self.memory, Hopfield)

    @property
    def pairwise(self) -> Hopfield:
        """The memory, if it `is_pairwise`."""
        if not isinstance(self.memory, Hopfield):
            raise InputError("only the Hopfield model's units take turns at a weighted sum")
        return self.memory

    @property
    def weights(self) -> Weights:
        """The weights, as the network holds them."""
        if not self._has_weights:
            raise InputError("this model has no weights between units")
        return cast(Weights, self.model.weights(self.memory.snapshot.learned))

    def recall(self, probe: Floats, **options: Any) -> Result:
        """One probe's recall."""
        memory = self._with_stated_scale if "temperature" in options else self.memory
        return memory.recall(probe, **options)

    @property
    def _has_weights(self) -> bool:
        """A sequence's come only as a whole matrix."""
        is_too_large = self.grid.size > bounds.MAX_TRAINED_CELLS
        return self.model.has_weights and not (is_too_large and self.memory.kind.holds == "frames")

    @cached
    def _with_stated_scale(self) -> Memory:
        """Hebb's rule takes a temperature only with a stated scale, so state the one it has."""
        memory = self.memory
        if not isinstance(rule := self.model.settings.get("rule"), Hebb) or rule.scale:
            return memory
        stated = {"rule": replace(rule, scale="patterns"), "shape": memory.shape}
        return memory.kind.build(memory.patterns, **memory.settings | stated)

    def _stable(self) -> Mask | None:
        """The memory's own check; in continuous time, with a bound on each pattern's run."""
        if "max_time" not in self.memory.kind.recall_options:
            return self.memory.stable
        patterns = self.memory.patterns
        if patterns is None or patterns.size > bounds.MAX_INTEGRATED_CELLS:
            return None
        ends = self.memory.recall(patterns, max_sweeps=bounds.MAX_SWEEPS)
        same = (patterns[ends.nearest] == patterns).reshape(len(patterns), -1).all(axis=1)
        return np.asarray(same & (ends.match == "stored"))

    def _hottest(self) -> float:
        """The slider's end: about what one flip costs, which is enough to melt any pattern."""
        grid, stored = self.grid, self.memory.stored
        start = stored.values(slice(1)).ravel() if stored else np.full(grid.size, grid.high)
        units = np.random.default_rng(0).permutation(grid.size)[:_SAMPLED_UNITS]
        states = np.tile(start.astype(np.float64), (len(units) + 1, 1))
        states[np.arange(len(units)), units] = grid.low + grid.high - states[-1, units]
        energies = np.asarray(self.memory.energy(states))
        return _round_up(float(np.abs(energies[:-1] - energies[-1]).mean()) or 1)


def _round_up(number: float) -> float:
    """To 1, 2 or 4 times a power of ten, so that the slider's steps are round numbers too."""
    power = 10.0 ** math.floor(math.log10(number))
    return next(step * power for step in (1, 2, 4, 10) if step * power >= number * 0.99)
