"""The covariance rule: factors while the patterns are few, and else a matrix."""

from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Signs
from hopfield.core.couplings import Couplings
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import known_options, real_number
from hopfield.core.weights import ROUNDING, Factors, Weights, computed_matrix
from hopfield.rules.base import Rule, variation
from hopfield.rules.projection import gram_matrix


@known_options
@dataclass(frozen=True, repr=False)
class Covariance(Rule):
    """Hebb's rule on the cells' departures from their mean (Tsodyks and Feigelman 1988).

    It is for sparse patterns, and its units are 0/1. For patterns x with a share a of N cells on,

        W = sum of (x - a)(x - a)' / (N a (1 - a)), without its diagonal      thresholds = 1/2 - a

    A stored pattern gives its on cells a weighted sum near 1 - a and the others one near -a, and
    the threshold lies midway. Global inhibition g raises it as more cells come on:

        each weight less g / (N a)      thresholds = 1/2 - a - g

    Args:
        activity: the share of cells that are on; by default, as measured over all the patterns.
        inhibition: g. About 0.25 keeps a run from spreading over the network when the patterns'
            activity varies. It takes an N x N matrix.

    Example:
        >>> patterns = np.repeat(np.eye(10, dtype=int), 10, axis=1)  # a tenth of each is on
        >>> net = hf.Hopfield(patterns, rule=hf.rules.Covariance())
        >>> int(net.stable.sum()), float(net.thresholds[0])
        (10, 0.4)
    """

    activity: float | None = None
    inhibition: float = variation(0.0)

    name = "covariance"
    units = "binary"

    def __post_init__(self) -> None:
        object.__setattr__(self, "inhibition", real_number("inhibition", self.inhibition))
        if self.activity is not None:
            object.__setattr__(self, "activity", real_number("activity", self.activity, most=1))
            if self.activity in (0, 1):
                raise InputError("activity= must be between 0 and 1; leave it out to measure it")

    def learn(self, patterns: Signs) -> Couplings:
        count, size = patterns.shape
        as_factors = count <= size and not self.inhibition
        columns = count if as_factors else size
        require_room(8 * size * columns, "the covariance", "store fewer or smaller patterns")
        cells = (patterns > 0).view(np.int8)
        activity = self.activity or np.count_nonzero(cells) / cells.size
        # If no cell ever differs from the mean, every weight is 0 whatever divides it.
        divisor = size * activity * (1 - activity) or 1
        inhibition = self.inhibition if 0 < activity < 1 else 0
        weights: Weights
        if as_factors:
            departures = np.ascontiguousarray(cells.T) - float(activity)
            weights = Factors(departures, divisor, ROUNDING * size * count**0.5)
        else:
            totals = activity * (cells.sum(axis=0) - count * activity / 2)
            products = gram_matrix(cells) - np.add.outer(totals, totals)
            products -= inhibition * (1 - activity)
            np.fill_diagonal(products, 0)
            weights = computed_matrix(products.T / divisor, typical=1 / divisor)
        return Couplings(weights, 0.5 - float(activity) - inhibition, self.units)
