"""Everything that a descent needs to know about a network, in the storage's raw units."""

from dataclasses import dataclass, replace
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Floats, Signs
from hopfield.core.couplings import OFF_VALUE, Couplings
from hopfield.core.rows import rows_of
from hopfield.core.threads import cached
from hopfield.core.weights import ROUNDING
from hopfield.kernels.storage import Storage, storage_of

Tie: TypeAlias = Literal["keep", "up"]


@dataclass(frozen=True, eq=False)
class Landscape:
    """A storage with its biases. `bias` and `slack` have one row, or one for each probe.

    `source` is what the storage was made of. A raw field or energy is `divisor` times the true one.
    """

    storage: Storage
    source: Any
    bias: Floats
    slack: Floats
    divisor: float = 1.0
    off_value: int = -1
    tie_up: bool = False

    @classmethod
    def of(cls, couplings: Couplings, external_input: Array, tie: Tie) -> Self:
        """The landscape of a pairwise network, for one row of external input or for several."""
        weights, thresholds = couplings.weights, couplings.thresholds
        outside = np.ascontiguousarray(external_input, dtype=np.float64)
        bias = (outside - thresholds) * weights.divisor
        slack = weights.rounding + (abs(outside) + np.abs(thresholds)) * ROUNDING * weights.divisor
        off_value = OFF_VALUE[couplings.units]
        return cls(
            storage_of(weights), weights, bias, slack, weights.divisor, off_value, tie == "up"
        )

    def for_probes(self, part: slice | Array) -> Self:
        """The landscape that some of the probes see."""
        if len(self.bias) == 1:
            return self
        return replace(self, bias=rows_of(self.bias, part), slack=rows_of(self.slack, part))

    def caches(self, states: Signs) -> Array:
        """The storage's cache for each state."""
        return self.storage.caches(self.source, self._values(states))

    def energies(self, states: Signs, caches: Array | None = None) -> Floats:
        """The true energy of each state."""
        values = self._values(states)
        raw = self.storage.energies(self.caches(states) if caches is None else caches, values)
        if self.is_biased:
            raw = raw - np.einsum("...i,...i", values, self.bias)
        return np.asarray(raw / self.divisor + 0.0)

    @cached
    def is_biased(self) -> bool:
        """Whether any unit has a threshold or an input."""
        return bool(self.bias.any())

    def _values(self, states: Signs) -> Signs:
        return states if self.off_value else (states > 0).view(np.int8)
