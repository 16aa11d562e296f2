"""Hebb's rule. The patterns themselves are its factors, so it needs no matrix."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from hopfield.core.aliases import Floats, Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import known_options, one_of, real_number
from hopfield.core.weights import ROUNDING, Factors, Matrix, Weights
from hopfield.rules.base import WeightsOnly, variation

_FORGOTTEN = 1e-20


@known_options
@dataclass(frozen=True, repr=False)
class Hebb(WeightsOnly):
    """The textbook rule (Hopfield 1982), which holds about 0.14 N random patterns in N units.

        w_ij = (sum over the patterns x of x_i x_j) / divisor        w_ii = 0

    Args:
        scale: divide the sum by the number of "patterns" (the default) or of "neurons", or by
            "none".
        self_connections: keep the diagonal, w_ii > 0, which holds each unit where it is.
        decay: the share of the sum that is lost before each new pattern is added. The network then
            keeps its latest patterns, however many came before: most of them, about 0.05 N, at a
            decay near 8.4 / N.

    Example:
        >>> rule = hf.rules.Hebb(scale="none")
        >>> hf.Hopfield([[1, 1, -1], [1, 1, 1]], rule=rule).weights[0].tolist()
        [0.0, 2.0, 0.0]
    """

    scale: Literal["patterns", "neurons", "none"] | None = None
    self_connections: bool = variation(False)
    decay: float = variation(0.0)

    name = "hebb"

    def __post_init__(self) -> None:
        one_of("scale", self.scale, ("patterns", "neurons", "none", None))
        connected = one_of("self_connections", self.self_connections, (False, True))
        object.__setattr__(self, "self_connections", bool(connected))
        object.__setattr__(self, "decay", real_number("decay", self.decay, most=1))

    @property
    def is_plain(self) -> bool:
        """Whether this is the textbook's sum at some scale, which theory and shortcuts assume."""
        return not (self.self_connections or self.decay)

    def strengths(self, count: int) -> Floats:
        """What decay leaves of the latest patterns, oldest first. Those before them are gone."""
        strengths = np.power(1 - self.decay, np.arange(count)[::-1], dtype=np.float64)
        return strengths[strengths > _FORGOTTEN]

    def divisor(self, count: int, size: int) -> int:
        """What the sum over `count` patterns of `size` cells is divided by."""
        return {"neurons": size, "none": 1}.get(self.scale or "", count)

    def learn(self, patterns: Signs) -> Couplings:
        divisor = self.divisor(*patterns.shape)
        factors = self._decayed(patterns, divisor) if self.decay else Factors(patterns.T, divisor)
        return Couplings(_with_diagonal(factors) if self.self_connections else factors)

    def for_temperature(self) -> Self:
        return replace(self, scale=self.scale or "neurons")

    def check_temperature(self) -> None:
        if self.scale is None:
            raise InputError(
                "a temperature depends on the weights' scale, and published ones assume 1/N; "
                'build the network with rule="hebb:scale=neurons", or state another scale'
            )

    def _decayed(self, patterns: Signs, divisor: int) -> Factors:
        strengths, size = self.strengths(len(patterns)), patterns.shape[1]
        require_room(8 * size * len(strengths), "Hebb's rule with decay", "store fewer patterns")
        factors = np.multiply(patterns[-len(strengths) :].T, np.sqrt(strengths), order="C")
        return Factors(factors, divisor, ROUNDING * size * float(strengths.sum()))


def is_plain_hebb(rule: object) -> bool:
    """Whether this is the textbook's sum, with no setting but its scale and no user's code."""
    return type(rule) is Hebb and rule.is_plain


def _with_diagonal(factors: Factors) -> Weights:
    require_room(8 * factors.size**2, "weights with self-connections", "leave those out")
    raw = factors.outgoing().astype(np.float64, copy=False)
    np.fill_diagonal(raw, factors.diagonal)
    return Matrix(raw.T, divisor=factors.divisor, computed=True)
