"""The polynomial dense memory (Krotov and Hopfield 2016), as a `Storage` for every dynamics.

    m_p = sum over i of x_pi s_i        F(m) = (m / N)^n        E = -sum over p of F(m_p)
    h_i = (E with unit i down - E with it up) / 2 = sum over p of x_pi G(m_p - x_pi s_i)

where G(m) = (F(m + 1) - F(m - 1)) / 2. The paper has F(m) = m^n; dividing by N changes no update,
and nothing can overflow. m is whole, so F is a table, and any other F runs as fast. A probe's cache
is its overlaps.
"""

import math
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.weights import ROUNDING
from hopfield.kernels.bits import overlap_sums
from hopfield.kernels.compiled import helper, summing_helper

_TINY = 1e-280


class Polynomial(NamedTuple):
    """Packed patterns as [word, pattern], and F and G at each m from -N to N.

    The `degree` of a user's own F is 0.
    """

    columns: Array
    degree: float
    powers: Floats
    slopes: Floats

    @classmethod
    def of(cls, bits: Array, size: int, degree: int) -> Self:
        overlaps = np.arange(-size, size + 1)
        outer = np.clip(abs(overlaps) + 1, 2, max(size, 2))
        # Subtracting two powers would lose the digits that tell a tie.
        with np.errstate(divide="ignore", under="ignore"):
            slopes = (outer / size) ** degree * np.expm1(degree * np.log1p(-2 / outer)) / -2
            slopes[size] = float(size) ** -degree * (degree % 2)
            powers = (overlaps / size) ** degree
        if degree % 2 == 0:
            slopes *= np.sign(overlaps)
        return cls(bits.view(np.int64).T, float(degree), powers, slopes)

    @classmethod
    def of_table(cls, bits: Array, values: Floats) -> Self:
        slopes = np.pad(values[2:] - values[:-2], 1) / 2
        return cls(bits.view(np.int64).T, 0.0, values, slopes)

    def laid_out(self) -> Self:
        """With each word's patterns side by side, as a descent reads them."""
        return self._replace(columns=np.ascontiguousarray(self.columns))

    def weighted_sum(self, cache: Array, unit: int, value: int) -> Any:
        words, bit = self.columns[np.int64(unit) >> 6], np.int64(unit) & 63
        total, scale = _sum_slopes(self.slopes, words, bit, cache, value)
        if scale < _TINY and self.degree:
            return _underflowed_field(self.degree, words, bit, cache, value)
        return total if abs(total) > ROUNDING * scale else 0.0

    def shift(self, cache: Array, unit: int, change: int) -> None:
        words, bit = self.columns[np.int64(unit) >> 6], np.int64(unit) & 63
        for index in range(len(cache)):
            cache[index] += change * _cell(words[index], bit)

    def self_weight(self, unit: int) -> Any:
        return 0

    def caches(self, source: Array, values: Array) -> Array:
        caches = np.empty((len(values), len(source)), np.int32)
        overlap_sums(source, values, caches)
        return caches

    def energies(self, caches: Array, values: Array) -> Array:
        return np.asarray(-self.powers[caches + values.shape[1]].sum(axis=1))


@summing_helper
def _sum_slopes(
    slopes: Floats, words: Array, bit: Any, overlaps: Array, value: int
) -> tuple[float, float]:
    """The field, and the sum of its terms' sizes."""
    total, scale, size = 0.0, 0.0, len(slopes) // 2
    for index in range(len(overlaps)):
        cell = _cell(words[index], bit)
        slope = slopes[np.uint64(size + overlaps[index] - cell * value)]
        total += slope if cell > 0 else -slope
        scale += abs(slope)
    return total, scale


@helper
def _underflowed_field(degree: float, words: Array, bit: Any, overlaps: Array, value: int) -> float:
    """Where F is too small for a float, the field's sign is found on the top overlap's scale."""
    top, total, scale = 1, 0.0, 0.0
    for index in range(len(overlaps)):
        top = max(top, abs(overlaps[index] - _cell(words[index], bit) * value) + 1)
    for index in range(len(overlaps)):
        cell = _cell(words[index], bit)
        others = overlaps[index] - cell * value
        term = ((others + cell) / top) ** degree - ((others - cell) / top) ** degree
        total, scale = total + term, scale + abs(term)
    return math.copysign(_TINY, total) if abs(total) > ROUNDING * scale else 0.0


@helper
def _cell(word: int, bit: Any) -> Any:
    return 2 * (word >> bit & 1) - 1
