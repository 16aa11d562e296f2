"""Between the user's numbers and a model's: real values, and the outputs of graded units."""

from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.errors import InputError
from hopfield.core.options import first_offender, one_of
from hopfield.core.rows import signs_beyond
from hopfield.patterns.coding import Coding, Zero
from hopfield.patterns.stored import RealPatterns


class Codec(Protocol):
    """Between the user's numbers and a model's: a binary `Coding`, `Values` or `Levels`."""

    @property
    def itemsize(self) -> int:
        """The bytes in a decoded cell."""

    def read_probes(self, probes: Array, zero: Zero, name: str, threads: int | None) -> Array:
        """The model's numbers for these cells. Errors call them `name`."""

    def known(self, rows: Array) -> Mask:
        """Which of the model's numbers stand for known cells."""

    def cells(self, rows: Array, /) -> Array:
        """The model's numbers as the patterns': signs with 0 if unknown, or values with NaN."""

    @property
    def span(self) -> tuple[float, float] | None:
        """A decoded cell when it is fully off and fully on; None if it may take any value."""

    def decode(self, rows: Array, /) -> Array:
        """The user's numbers for the model's, masked if any is unknown."""


@dataclass(frozen=True, eq=False)
class Values:
    """A `Codec` with NaN for unknown cells. It answers in `dtype`."""

    stored: RealPatterns
    dtype: np.dtype[Any]
    as_given: bool
    """The paper's network takes numbers as they are, and does not ask about their units."""

    span = None

    @classmethod
    def of(cls, stored: RealPatterns, blends: bool, as_given: bool) -> Self:
        """Where a state may be a blend, only pictures want it rounded."""
        dtype = stored.rows.dtype
        is_kept = not blends or dtype.kind == "f" or dtype == np.uint8
        return cls(stored, dtype if is_kept else np.dtype(float), as_given)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    def cells(self, rows: Array) -> Array:
        return rows

    def read_probes(self, probes: Array, zero: Zero, name: str, threads: int | None) -> Array:
        if np.count_nonzero(infinite := np.isinf(probes)):
            where = first_offender(name, probes, infinite)
            raise InputError(f"{where}; give a finite number there, or NaN if it is unknown")
        if zero is not None and one_of("zero", zero, (None, "unknown", "off")) == "unknown":
            probes = np.where(probes == 0, np.nan, probes)
        if self.as_given and probes.dtype != bool:
            return probes
        return self.stored.in_own_units(probes, name)

    def known(self, rows: Array) -> Mask:
        return np.asarray(~np.isnan(rows))

    def decode(self, rows: Array) -> Array:
        dtype = self.dtype
        if np.count_nonzero(unknown := np.isnan(rows)):
            return np.ma.masked_array(self.decode(np.where(unknown, 0, rows)), unknown)
        if dtype.kind == "f" or rows.dtype == dtype:
            return rows.astype(dtype, copy=False)
        low, high = (0, 1) if dtype.kind == "b" else (np.iinfo(dtype).min, np.iinfo(dtype).max)
        # The rounding goes straight into the result, so a large picture needs no float copy.
        if not low <= rows.min(initial=0) <= rows.max(initial=0) <= high:
            rows = rows.clip(low, high)
        return np.rint(rows, out=np.empty(rows.shape, dtype), casting="unsafe")


@dataclass(frozen=True, eq=False)
class Levels:
    """A `Codec` for units whose range is 1 down to 2 x `middle` - 1, with NaN for unknown cells.

    A network from weights has no `coding`, and takes the numbers as they are. One from patterns
    also takes binary states in any coding, and grey levels on the patterns' own scale.
    """

    middle: float
    coding: Coding | None

    itemsize = 8

    def read_probes(self, probes: Array, zero: Zero, name: str, threads: int | None) -> Floats:
        one_of("zero", zero, (None, "unknown", "off"))
        coding, middle, bottom = self.coding, self.middle, 2 * self.middle - 1
        if (coding or zero or probes.dtype == bool) and _is_binary(probes):
            if bottom == 0 and not (probes < 0).any():
                zero = zero or "off"
            signs = (coding or Coding(int(bottom), 1, "int8")).read_probes(probes, zero, name)
            return np.where(signs, middle + (1 - middle) * signs.astype(np.float64), np.nan)
        low, high = _scale_of(probes, bottom, coding)
        if (outside := (probes < low) | (probes > high)).any():
            raise InputError(
                f"{first_offender(name, probes, outside)}, but outputs lie from {low:g} to "
                f"{high:g}; scale or clip it to that range"
            )
        outputs = probes.astype(np.float64)
        if (low, high) == (bottom, 1):
            return outputs
        return bottom + (outputs - low) / (high - low) * (1 - bottom)

    def known(self, rows: Floats) -> Mask:
        return np.asarray(~np.isnan(rows))

    def decode(self, rows: Floats) -> Floats:
        return rows

    def cells(self, rows: Floats) -> Signs:
        return signs_beyond(rows - self.middle)

    @property
    def span(self) -> tuple[float, float]:
        return 2 * self.middle - 1, 1


def _is_binary(array: Array) -> bool:
    return bool(((array == 0) | (abs(array) == 1) | (array == 255) | np.isnan(array)).all())


def _scale_of(array: Array, bottom: float, coding: Coding | None) -> tuple[float, float]:
    """What stands for fully off and fully on: the units' own range, unless the patterns' fits."""
    if coding is None:
        return bottom, 1
    if (array < 0).any():
        return min(bottom, coding.off), 1
    return max(bottom, coding.off), coding.on if (array > 1).any() else 1
