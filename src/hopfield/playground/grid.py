"""A memory's cells as the page sees them: rows and columns of levels.

A level is one byte, from 1 (off, or the least value) to 255 (on, or the greatest), with 0 for an
unknown cell. A picture travels as the base64 of its levels.
"""

import base64
import math
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from hopfield.core.aliases import Array, Floats, Seed, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import real_number
from hopfield.patterns.coding import Coding, is_binary
from hopfield.patterns.samples import corrupt
from hopfield.patterns.shapes import grid_of, is_colour

_MIDDLE, _REACH = 128, 127


@dataclass(frozen=True)
class Grid:
    """`size` cells, `channels` to a place. The last row of a flat pattern may be short."""

    rows: int
    columns: int
    channels: int
    size: int
    low: float
    high: float
    grey: bool
    """Whether a pattern may have values between `low` and `high`."""

    @classmethod
    def of(cls, shape: Shape, patterns: Array | None) -> Self:
        """The grid for these patterns; with none, for -1/+1 units."""
        grey = patterns is not None and not is_binary(patterns)
        low, high = (-1, 1) if patterns is None else _range_of(patterns, grey)
        channels = shape[2] if is_colour(shape) else 1
        return cls(*grid_of(shape), channels, math.prod(shape), low, high, grey)

    def value_of(self, sign: int) -> float:
        """What the memory calls a unit that is on, if `sign` is positive, or else off."""
        return self.high if sign > 0 else self.low

    def encode(self, values: Array) -> str:
        """One picture, in the memory's own values, as the page takes it."""
        cells = np.ma.filled(values.astype(np.float64), np.nan)
        return encode_signed((cells - self.low) / (self.high - self.low) * 2 - 1)

    def decode(self, text: Any) -> Floats:
        """A picture from the page as a flat vector of the memory's values, with NaN for unknown."""
        try:
            levels = np.frombuffer(base64.b64decode(text, validate=True), np.uint8)
        except (TypeError, ValueError):
            levels = np.empty(0, np.uint8)
        if len(levels) != self.size:
            raise InputError(f"a picture must be the base64 of {self.size} bytes; reload the page")
        shares = (levels - 1.0) / (2 * _REACH) if self.grey else levels > _MIDDLE
        return np.where(levels, self.low + shares * (self.high - self.low), np.nan)

    def with_noise(self, text: Any, share: Any, rng: Seed = None) -> str:
        """A picture with a share of its cells changed; on a small board, one at least."""
        share = max(real_number("share", share, most=1), 1 / self.size)
        # In 0/255, a blank board would not show `corrupt` what its on is.
        signed = replace(self, low=-1, high=1)
        return signed.encode(corrupt(signed.decode(text), noise=share, rng=rng))


def encode_signed(numbers: Array) -> str:
    """Numbers from -1 to 1, or NaN, as levels."""
    levels = np.nan_to_num(np.rint(numbers.clip(-1, 1) * _REACH) + _MIDDLE)
    return base64.b64encode(levels.astype(np.uint8).tobytes()).decode()


def _range_of(patterns: Array, grey: bool) -> tuple[float, float]:
    """The coding of binary patterns, a usual range of brightness, or the values' own range."""
    if not grey:
        coding = Coding.of(patterns)
        return coding.off, coding.on
    low, high = float(patterns.min()), float(patterns.max())
    if patterns.dtype == np.uint8 and high > _REACH:
        return 0, 255
    return low, high if high > low else low + abs(low) + 1
