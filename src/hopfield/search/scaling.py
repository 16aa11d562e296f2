"""`scale="columns"`: the network works on (x - mean) / deviation, so no column's unit matters."""

from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask

Scale: TypeAlias = Literal["columns", "none"]


class Spreads(NamedTuple):
    """Each column's extremes; and for those that vary, their means, ranges and deviations.

    A deviation is a share of its range, since shares can be squared in any unit.
    """

    low: Floats
    high: Floats
    varies: Mask
    means: Floats
    ranges: Floats
    deviations: Floats


def spreads_of(rows: Array) -> Spreads:
    """Holes are left out. A column varies if it has more than one value, rounding apart."""
    low, high = (np.nan_to_num(end.reduce(rows)).astype(float) for end in (np.fmin, np.fmax))
    varies = high - low > 4 * np.finfo(float).eps * np.maximum(abs(low), abs(high))
    ranges = (high - low)[varies]
    shares = (rows[:, varies] - low[varies]) / ranges
    means = low[varies] + ranges * np.nanmean(shares, axis=0)
    return Spreads(low, high, varies, means, ranges, np.nanstd(shares, axis=0))


class Standardized:
    """Rows in standard deviations. A constant column tells no row from another, and is left out.

    Attributes:
        varies: the columns that are kept.
        rows: the patterns in those columns, as the network sees them.
    """

    def __init__(self, rows: Array, from_means: bool) -> None:
        self._own = rows
        low, _, self.varies, self._origin, ranges, deviations = spreads_of(rows)
        self._units = ranges * deviations
        if not from_means:
            # A distance is the same from any origin, and one huge cell would drag a mean away.
            self._origin = np.quantile(
                rows[:, self.varies].astype(float), 0.5, axis=0, method="lower"
            )
        if not self.varies.any():
            self.varies, self._origin = ~self.varies, np.zeros(len(low))
            self._units = np.where(low, abs(low), 1)
        self.rows = self.placed(rows)

    def placed(self, rows: Array) -> Floats:
        """The user's rows as the network sees them."""
        with np.errstate(over="ignore"):
            return np.ascontiguousarray((rows[:, self.varies] - self._origin) / self._units, float)

    def restored(self, states: Floats, nearest: Array, probes: Array, held: Mask | None) -> Floats:
        """States in the user's units. A cell that is its pattern's, or is held, is exactly that."""
        whole = self._own[nearest].astype(float)
        blends = states * self._units + self._origin
        whole[:, self.varies] = np.where(
            states == self.rows[nearest], whole[:, self.varies], blends
        )
        return whole if held is None else np.where(held, probes, whole)
