"""The evidence that a probe s is a copy of the pattern x, and not of its rival y.

Over the n known cells, and less each row's mean unless they are a table's, s is fitted with weights
that are not negative: to x and y, to x alone and to y alone. That leaves the squares A, B and C.

- The fit to x must be better than chance gives to the best of all the patterns.
- The score is sqrt((C - A) / (B - A + 2 A / n)): what only x explains, over what only y does.
  The 2 A / n is what fitting two weights takes from noise alone.
- The probe is x plus plain noise if y explains no more than it would of noise, x explains far more
  than y, and neighbouring cells' errors are unrelated. A tear, a shift and another picture all
  leave patches.

A few cells cannot be fitted, so there the score is the log of how much nearer x is than y. All of
it follows from one row of sums, which binary and real patterns each fill in their own way.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Shape, Signs
from hopfield.core.rows import Bits
from hopfield.core.runs import Columns
from hopfield.core.weights import ROUNDING
from hopfield.kernels.bits import pack_state, popcount
from hopfield.kernels.compiled import helper, kernel, summing_helper
from hopfield.patterns.shapes import SHORTEST_SIDE
from hopfield.restoring.verdict import (
    ASTRAY,
    CHANCE,
    LEVEL,
    NO_DOUBT,
    OTHER_SCALE,
    PATCHES,
    Strangers,
    p_value,
)
from hopfield.search.costs import Measure, offset

FEWEST_CELLS = 64
"""In fewer, even a good copy cannot beat chance."""
OTHER_UNITS = 5.0
"""A probe so many times larger or smaller is in other units, which differ by 10 or more."""

# Significance levels.
BY_CHANCE, _BY_NOISE, _CLEARLY = 0.01, 0.01, 0.001
_PATCHY = 1e-5
"""So low, since each false alarm costs a search that is a thousand times as long as a recall."""
_LEAST_GAIN = 2 / 3
"""Noise that redraws more than a third of the cells is not plain."""
_FAR_NEARER = 3
"""So much nearer than its rival, a pattern leads by more than the whole error."""
_LONGEST = 100
"""A picture's length over its width. A search needs room for the square of that length."""

# A row of sums over the known cells, with the squared distances of s from x and y, and the squares
# of s and x about 0. Then, for cells side by side and again for cells one above the other: their
# count, and the sums of ds ds, dx dx and ds dx for the steps d between them.
_N, _S, _X, _Y, _SS, _XX, _YY, _SX, _SY, _XY, _TO_X, _TO_Y, _S_SIZE, _X_SIZE, _ACROSS = range(15)
_DOWN = _ACROSS + 4
SUMS = _DOWN + 4


class Strides(NamedTuple):
    """How far along a row of cells a cell's neighbours lie. Only a picture has any below."""

    across: int = 1
    down: int = 0


class Family(NamedTuple):
    """What the tests need to know of all the stored patterns.

    Attributes:
        size: the cells in each, and `varied` those of them that are compared.
        has_units: False if only a probe's direction counts.
        has_two_values: whether they are binary, even if they are compared as real numbers.
        trusts_noise: whether few of them pass for another plus plain noise.
        spacing: the median mean square by which one differs from its nearest. Near 0, a probe that
            is no further off may be of any size in the same units.
    """

    patterns: int
    size: int
    varied: int
    strides: Strides
    is_binary: bool
    is_table: bool
    has_units: bool
    strangers: Strangers
    trusts_noise: bool = True
    spacing: float = 0.0
    has_two_values: bool = False


@functools.lru_cache(64)
def strides_of(shape: Shape) -> Strides:
    """A picture has two sides of 16 or more, and then up to four channels. A strip is none."""
    channels, shortest = math.prod(shape[2:]), max(SHORTEST_SIDE, max(shape[:2]) / _LONGEST)
    is_picture = len(shape) in (2, 3) and min(shape[:2]) >= shortest and channels <= 4
    return Strides(channels, shape[1] * channels) if is_picture else Strides()


def weighed(
    patterns: Bits | Measure, probes: Array, leaders: Array, rivals: Array, family: Family
) -> Columns:
    """Each probe's `doubt` about its leader, and its `p_value`, `score` and `mean_square` from it.

    With no rival, a probe's rival is its leader.
    """
    out, probes = np.empty((4, len(probes))), np.ascontiguousarray(probes)
    if isinstance(patterns, Bits):
        bits = np.empty((2, patterns.words.shape[1]), np.uint64)
        _weigh_signs(patterns.words, probes, leaders, rivals, family, bits, np.zeros(SUMS), out)
    else:
        _weigh_values(patterns, probes, leaders, rivals, family, np.zeros(SUMS), out)
    return Columns(doubt=out[0].astype(np.int8), p_value=out[1], score=out[2], mean_square=out[3])


@helper
def _judge(sums: Floats, family: Family, has_rival: bool, out: Floats) -> None:
    n, to_x, to_y = sums[_N], sums[_TO_X], sums[_TO_Y]
    out[0], out[1], out[2], out[3] = CHANCE, 1, 0, to_x / max(n, 1)
    if not n:
        return
    if to_x < ROUNDING * to_y if has_rival else to_x <= ROUNDING * sums[_X_SIZE]:
        out[0], out[1], out[2] = NO_DOUBT, 0, -math.log(ROUNDING)
        return
    sizes = sums[_S_SIZE] / sums[_X_SIZE] if to_x else 1.0
    is_other = family.has_units and not OTHER_UNITS**-2 < sizes < OTHER_UNITS**2
    is_far_nearer = _FAR_NEARER**2 * to_x < to_y
    is_wide = family.size >= FEWEST_CELLS
    means = 0.0 if family.is_table else 1 / n
    ss, xx = sums[_SS] - sums[_S] ** 2 * means, sums[_XX] - sums[_X] ** 2 * means
    if not is_wide or (xx <= ROUNDING * sums[_XX] and is_far_nearer):
        # A flat pattern cannot be fitted either.
        out[0] = OTHER_SCALE if is_other and not is_wide and out[3] > family.spacing else NO_DOUBT
        out[2] = math.log(to_y / to_x) / 2 * n / family.varied if to_y > to_x else 0
        out[1] = 1 if out[0] else p_value(out[2], family.strangers)
        return
    sx = sums[_SX] - sums[_S] * sums[_X] * means
    alone = max(ss - sx * sx / xx, ROUNDING * ss)
    # This is Student's t for the correlation, as a normal deviate.
    if is_other or not (
        sx > 0 and _is_rare((n - 2.5) * math.log(ss / alone), family.patterns, BY_CHANCE)
    ):
        out[0] = OTHER_SCALE if is_other and ss > ROUNDING * sums[_SS] else CHANCE
        return
    if family.is_binary and to_y < to_x:
        out[0] = ASTRAY
        return
    yy, xy = sums[_YY] - sums[_Y] ** 2 * means, sums[_XY] - sums[_X] * sums[_Y] * means
    sy = sums[_SY] - sums[_S] * sums[_Y] * means
    other = ss - sy * sy / yy if has_rival and sy > 0 else ss
    both, spread = min(alone, other), xx * yy - xy * xy
    if has_rival and spread > ROUNDING * xx * yy and min(sx * yy - sy * xy, sy * xx - sx * xy) > 0:
        both = ss - (sx * sx * yy - 2 * sx * sy * xy + sy * sy * xx) / spread
    noise = max(both, ROUNDING * ss) / n
    only_x, only_y = max(other - both, 0) / noise, max(alone - both, 0) / noise
    score = math.sqrt(only_x / (only_y + 2)) if has_rival else 0.0
    # Of the to_x / 4 flipped cells, two may lie side by side by chance.
    slack = 8 / to_x if family.is_binary and to_x else 0.0
    across = _patchiness(sums[_ACROSS:_DOWN], sx / xx, alone / n, slack)
    patchiness = max(across, _patchiness(sums[_DOWN:], sx / xx, alone / n, slack))
    is_patchy = _is_rare(patchiness, 1, _PATCHY)
    # Under another gain, the nearest by distance may be any pattern of the right brightness.
    # Flipped cells lower the gain too, but unlike fading they leave the probe its contrast.
    is_flipped = family.is_binary or (family.has_two_values and ss > _LEAST_GAIN * xx)
    is_patchy |= not is_flipped and sx < _LEAST_GAIN * xx
    is_noise = not (is_patchy or _is_rare(only_y, 2, _BY_NOISE))
    is_noise &= _is_rare(only_x, family.patterns, _CLEARLY)
    # Heavy noise hides such a gain. Patches too faint to pay for a search still forbid the claim.
    is_noise &= family.is_binary or not _is_rare(patchiness, 2, _BY_NOISE)
    if not (has_rival or family.is_binary or family.strides.down):
        # A new vector of the kind is a lone one, shrunk, plus what looks like noise.
        is_noise &= sx > xx or not _is_rare((xx - sx) ** 2 / xx / noise, 1, _BY_NOISE)
    chance = p_value(score, family.strangers)
    out[1], out[2] = min(chance, LEVEL) if is_noise and family.trusts_noise else chance, score
    is_clear = is_far_nearer and chance <= BY_CHANCE
    out[0] = PATCHES if is_patchy and family.strides.down and not is_clear else NO_DOUBT


@helper
def _is_rare(square: float, tries: int, level: float) -> bool:
    """Whether the best of so many normal deviates is seldom above the root of `square`."""
    # Outside 1 to 100 the answer is plain at any level, and the call is spared.
    return square > 100 or (square > 1 and tries * math.erfc(math.sqrt(square / 2)) / 2 <= level)


@helper
def _patchiness(sums: Floats, gain: float, variance: float, slack: float) -> float:
    """The correlation of neighbours' errors, as the square of a normal deviate.

    Steps in white noise have twice its variance, and steps within patches have less. A correlation
    of 0.01 is allowed, since noise that is clipped to the range has as much.
    """
    pairs, ss, xx, sx = sums[0], sums[1], sums[2], sums[3]
    excess = 0.99 - slack - (ss - 2 * gain * sx + gain * gain * xx) / (2 * pairs * variance)
    return float(excess * excess * pairs) if pairs and excess > 0 else 0.0


@kernel
def _weigh_signs(
    patterns: Array,
    probes: Signs,
    leaders: Array,
    rivals: Array,
    family: Family,
    bits: Array,
    sums: Floats,
    out: Floats,
) -> None:
    s, known, (across, down) = bits[0], bits[1], family.strides
    for row in range(len(probes)):
        x, y = patterns[leaders[row]], patterns[rivals[row]]
        pack_state(probes[row], s, known)
        _sum_bits(x, y, s, known, sums)
        _sum_bit_steps(x, s, known, across, sums[_ACROSS:_DOWN])
        if down:
            _sum_bit_steps(x, s, known, down, sums[_DOWN:])
        _judge(sums, family, leaders[row] != rivals[row], out[:, row])


@helper
def _sum_bits(x: Array, y: Array, s: Array, known: Array, sums: Floats) -> None:
    n = on_s = on_x = on_y = not_sx = not_sy = not_xy = 0
    for word in range(len(s)):
        mask = known[word]
        n += popcount(mask)
        on_s += popcount(s[word] & mask)
        on_x += popcount(x[word] & mask)
        on_y += popcount(y[word] & mask)
        not_xy += popcount((x[word] ^ y[word]) & mask)
        not_sx += popcount((s[word] ^ x[word]) & mask)
        not_sy += popcount((s[word] ^ y[word]) & mask)
    sums[_N] = sums[_SS] = sums[_XX] = sums[_YY] = sums[_S_SIZE] = sums[_X_SIZE] = n
    sums[_S], sums[_X], sums[_Y] = 2 * on_s - n, 2 * on_x - n, 2 * on_y - n
    sums[_SX], sums[_SY], sums[_XY] = n - 2 * not_sx, n - 2 * not_sy, n - 2 * not_xy
    sums[_TO_X], sums[_TO_Y] = 4 * not_sx, 4 * not_sy


@helper
def _sum_bit_steps(x: Array, s: Array, known: Array, step: int, sums: Floats) -> None:
    pairs = in_s = in_x = in_both = opposed = 0
    for word in range(len(s) - (step >> 6)):
        mask = known[word] & _ahead(known, word, step)
        ds, dx = (s[word] ^ _ahead(s, word, step)) & mask, (x[word] ^ _ahead(x, word, step)) & mask
        pairs, in_s, in_x = pairs + popcount(mask), in_s + popcount(ds), in_x + popcount(dx)
        in_both += popcount(ds & dx)
        opposed += popcount(ds & dx & (s[word] ^ x[word]))
    sums[0], sums[1], sums[2], sums[3] = pairs, 4 * in_s, 4 * in_x, 4 * (in_both - 2 * opposed)


@helper
def _ahead(bits: Array, word: int, step: int) -> np.uint64:
    """The word of cells that lie `step` further on."""
    first, shift = word + (step >> 6), np.uint64(step & 63)
    rest = np.uint64(bits[first + 1]) if first + 1 < len(bits) else np.uint64(0)
    return np.uint64(bits[first]) >> shift | rest << np.uint64(1) << (np.uint64(63) - shift)


@kernel
def _weigh_values(
    patterns: Measure,
    probes: Floats,
    leaders: Array,
    rivals: Array,
    family: Family,
    sums: Floats,
    out: Floats,
) -> None:
    scale, (across, down) = patterns.scale, family.strides
    for row in range(len(probes)):
        x, y, s = patterns.rows[leaders[row]], patterns.rows[rivals[row]], probes[row]
        # Cells are measured from one of the pattern's, so that an offset costs no digits.
        _sum_values(x, y, s, 0.0 if family.is_table else np.float64(x[0]), scale, sums)
        if family.size >= FEWEST_CELLS and not family.is_table:
            _sum_value_steps(x, s, across, scale, sums[_ACROSS:_DOWN])
        if down:
            _sum_value_steps(x, s, down, scale, sums[_DOWN:])
        _judge(sums, family, leaders[row] != rivals[row], out[:, row])


@summing_helper
def _sum_values(
    pattern: Array, rival: Array, probe: Floats, origin: float, scale: float, sums: Floats
) -> None:
    n = sum_s = sum_x = sum_y = ss = xx = yy = to_x = to_y = xy = 0.0
    for cell in range(len(probe)):
        is_known = probe[cell] == probe[cell]
        s = offset(probe[cell], origin, scale) if is_known else 0.0
        x = offset(pattern[cell], origin, scale) if is_known else 0.0
        y = offset(rival[cell], origin, scale) if is_known else 0.0
        n, sum_s, sum_x, sum_y = n + (1.0 if is_known else 0.0), sum_s + s, sum_x + x, sum_y + y
        ss, xx, yy = ss + s * s, xx + x * x, yy + y * y
        to_x, to_y, xy = to_x + (s - x) ** 2, to_y + (s - y) ** 2, xy + x * y
    sums[_N], sums[_S], sums[_X], sums[_Y] = n, sum_s, sum_x, sum_y
    sums[_SS], sums[_XX], sums[_YY], sums[_XY] = ss, xx, yy, xy
    sums[_SX], sums[_SY] = (ss + xx - to_x) / 2, (ss + yy - to_y) / 2
    sums[_TO_X], sums[_TO_Y], zero = to_x, to_y, origin * scale
    sums[_S_SIZE] = ss + (2 * sum_s + n * zero) * zero
    sums[_X_SIZE] = xx + (2 * sum_x + n * zero) * zero


@summing_helper
def _sum_value_steps(pattern: Array, probe: Floats, step: int, scale: float, sums: Floats) -> None:
    pairs = ss = xx = sx = 0.0
    next_x, next_s = pattern[step:], probe[step:]
    for cell in range(len(next_s)):
        ds = offset(next_s[cell], np.float64(probe[cell]), scale)
        dx = offset(next_x[cell], np.float64(pattern[cell]), scale) if ds == ds else 0.0
        pairs += 1.0 if ds == ds else 0.0
        ds = ds if ds == ds else 0.0
        ss, xx, sx = ss + ds * ds, xx + dx * dx, sx + ds * dx
    sums[0], sums[1], sums[2], sums[3] = pairs, ss, xx, sx
