"""Whether a probe s is its nearest pattern x plus plain noise, which is the usual case.

Fit s = gain x + offset over the known cells. The probe is a noisy copy of x if

1. the fit is better than chance gives to the best of P patterns, which static and blanks are not;
2. what is left over does not point toward the runner-up y. Noise points nowhere, while a new
   pattern of the same family lies between the stored ones;
3. in a picture, what is left over is alike in neighbouring cells no more than chance allows. A
   tear, a shift and another picture all leave patches.

A new embedding is as long as the stored ones, and about as like its nearest as they are like
theirs. A vector that looks so gets a stricter test 2.

All three follow from one row of sums, which binary and real patterns each fill in their own way.
"""

import functools
import math
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats, Shape, Signs
from hopfield.core.rows import Bits
from hopfield.kernels.bits import pack_state, popcount
from hopfield.kernels.compiled import helper, kernel, summing_helper
from hopfield.patterns.shapes import SHORTEST_SIDE
from hopfield.search.costs import offset

DOUBTS = (
    None,
    "it is no more like it than chance would make it",
    "it is partly like another too",
    "it differs in patches that no shift, tear or light explains",
    "its values are on another scale",
    "another is nearer",
)
"""Why a probe is not a noisy copy of the pattern that its run ended on."""
NO_DOUBT, CHANCE, BETWEEN, PATCHES, OTHER_SCALE, NEARER_ANOTHER = range(6)

FEWEST_CELLS = 64
"""Smaller patterns give too little evidence, and are never rejected."""

# A row of sums over the known cells. Then, for cells side by side and again for cells one above
# the other: their count, and the sums of ds ds, dx dx and ds dx for the steps d between them.
_N, _S, _X, _Y, _SS, _XX, _YY, _SX, _SY, _XY, _ACROSS = range(11)
_DOWN = _ACROSS + 4
SUMS = _DOWN + 4

_FALSE_ALARMS = 1e-3
"""The chance that static passes test 1, in the fewest cells. It falls as there are more."""
_RIVALS_SHARE = 0.2
_PATCHY_SIGMAS = 4.3
_FAR_BETTER = 0.1
_GAINS = 0.05, 20.0
"""Beyond these, a probe is in other units than the patterns."""
_USUAL_SPREAD, _SHRUNK = 1.3, 0.92
"""Added noise gives a probe more variance than this, or leaves it more gain."""
_FEWEST_RIVALS = 30
_STRANGERS, _OTHERS, _SAMPLED_CELLS = 64, 2048, 2**20
_ROUNDING = 1e-12


class Strides(NamedTuple):
    """How far along a row of cells a picture's neighbours lie. 0 if it is no picture."""

    across: int = 0
    down: int = 0


class Family(NamedTuple):
    """What the tests need to know of all the stored patterns."""

    patterns: int
    resemblance: float
    is_binary: bool


def resemblance_of(patterns: Array, scale: float) -> float:
    """The correlation that few strangers reach with their nearest pattern.

    A stored pattern is a stranger to the others. Few of them give a rough figure, so it is raised.
    """
    if len(patterns) < 2:
        return 0.0
    most = min(_OTHERS, max(_SAMPLED_CELLS // patterns.shape[1], 8))
    rows = patterns[:: -(-len(patterns) // most)] * np.float64(scale)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-300)
    correlations = rows[:: len(rows) // _STRANGERS + 1] @ rows.T
    # A pattern's own correlation, and its copies', say nothing of strangers.
    nearest = np.where(correlations < 0.999, correlations, 0).max(axis=1)
    usual = float(np.quantile(nearest, 0.9))
    return usual + 0.6 * (1 - usual) / math.sqrt(len(patterns))


@functools.lru_cache(64)
def strides_of(shape: Shape) -> Strides:
    """A picture has two sides of 16 or more, and then up to four channels."""
    channels = math.prod(shape[2:])
    is_picture = len(shape) in (2, 3) and min(shape[:2]) >= SHORTEST_SIDE and channels <= 4
    return Strides(channels, shape[1] * channels) if is_picture else Strides()


def weigh_signs(
    patterns: Bits, closest: Array, rivals: Array, probes: Signs, strides: Strides
) -> Array:
    """Each probe's doubt about its `closest` pattern."""
    doubts, bits = np.empty(len(probes), np.int8), np.empty((2, patterns.words.shape[1]), np.uint64)
    probes, sums = np.ascontiguousarray(probes), np.empty(SUMS)
    _weigh_signs(patterns.words, closest, rivals, probes, *strides, bits, sums, doubts)
    return doubts


@kernel
def _weigh_signs(
    patterns: Array,
    closest: Array,
    rivals: Array,
    probes: Signs,
    across: int,
    down: int,
    bits: Array,
    sums: Floats,
    doubts: Array,
) -> None:
    for row in range(len(probes)):
        pack_state(probes[row], bits[0], bits[1])
        doubts[row] = weigh_bits(
            patterns, closest[row], rivals[row], bits[0], bits[1], Strides(across, down), sums
        )


def weigh_real(
    patterns: Array,
    closest: Array,
    rivals: Array,
    probes: Floats,
    strides: Strides,
    scale: float,
    count: int,
    resemblance: float = 0.0,
) -> Array:
    """Each probe's doubt about its `closest` of `count` patterns. `scale` brings cells near 1.

    `resemblance` is `resemblance_of` the patterns, which matters only if they are not pictures.
    """
    doubts = np.zeros(len(probes), np.int8)
    if patterns.shape[1] >= FEWEST_CELLS:
        family, sums = Family(count, 0.0 if strides.down else resemblance, False), np.empty(SUMS)
        _weigh_real(patterns, closest, rivals, probes, strides, scale, family, sums, doubts)
    return doubts


@helper
def doubt_of(sums: Floats, family: Family, has_rival: bool, strides: Strides) -> int:
    """The test that the best of the patterns fails, or `NO_DOUBT`."""
    n, (count, resemblance, is_binary) = sums[_N], family
    if not n:
        return CHANCE
    ss, xx = sums[_SS] - sums[_S] ** 2 / n, sums[_XX] - sums[_X] ** 2 / n
    sx = sums[_SX] - sums[_S] * sums[_X] / n
    apart = sums[_SS] - 2 * sums[_SX] + sums[_XX]
    rival_apart = sums[_SS] - 2 * sums[_SY] + sums[_YY]
    if apart <= _ROUNDING * sums[_SS]:
        # A blank that fits several patterns says nothing.
        return NO_DOUBT if ss > 0 or rival_apart > 0 or not has_rival else CHANCE
    if xx <= _ROUNDING * sums[_XX]:
        # A flat pattern has no gain to fit.
        return NO_DOUBT if apart < _FAR_BETTER * rival_apart else CHANCE
    gain = sx / xx
    left = max(ss - gain * sx, _ROUNDING * ss)
    # Flipping pulls the mean toward 0 as it does the gain, which static has no reason to do.
    is_flipped = is_binary and (sums[_S] - gain * sums[_X]) ** 2 < 16 * n
    is_flipped = is_flipped and sums[_SX] ** 2 > n * (16 + 2 * math.log(count))
    if gain <= 0 or left <= 0 or not _beats_chance(n, ss / left, count, is_flipped):
        return CHANCE
    if not _GAINS[0] < gain < _GAINS[1]:
        return CHANCE if _GAINS[0] ** 2 < ss / xx < _GAINS[1] ** 2 else OTHER_SCALE
    if apart < _FAR_BETTER * rival_apart:
        return NO_DOUBT
    looks_new = ss < _USUAL_SPREAD * xx and gain < _SHRUNK and gain * sx < resemblance**2 * ss
    if (looks_new and count < _FEWEST_RIVALS) or _points_to_rival(
        sums, xx, sx, left, count, looks_new
    ):
        return BETWEEN
    # A few flipped cells can lie side by side by chance.
    limit = 0.01 + (8 / apart if is_binary else 0)
    is_patchy = strides.down and (
        _is_patchy(sums[_ACROSS:_DOWN], gain, left / n, limit)
        or _is_patchy(sums[_DOWN:], gain, left / n, limit)
    )
    return PATCHES if is_patchy else NO_DOUBT


@helper
def _beats_chance(n: float, ratio: float, count: int, is_likely: bool) -> bool:
    """By the likelihood ratio. A normal tail of e^-L starts at z^2 = 2 L - log(4 pi L)."""
    if (n - 2) * (1 - 1 / ratio) > 64:
        return True
    alarms = 0.05 if is_likely else _FALSE_ALARMS / min(max(n / FEWEST_CELLS, 1), 100) ** 1.5
    rarity = math.log(count / alarms)
    return (n - 2) * math.log(ratio) > 2 * rarity - math.log(4 * math.pi * rarity)


@helper
def _points_to_rival(
    sums: Floats, xx: float, sx: float, left: float, count: int, is_strict: bool
) -> bool:
    """Fit s to x and y together: does y take a large share, and more than chance would give it?"""
    n = sums[_N]
    xy, sy = sums[_XY] - sums[_X] * sums[_Y] / n, sums[_SY] - sums[_S] * sums[_Y] / n
    new = sums[_YY] - sums[_Y] ** 2 / n - xy * xy / xx
    if new <= _ROUNDING * sums[_YY]:
        return False
    pull = (sy - sx * xy / xx) / new
    if pull <= (0 if is_strict else _RIVALS_SHARE * (pull + (sx - pull * xy) / xx)):
        return False
    by_chance = 1.1 * math.log(count) if is_strict else 2 * math.log(count) + 9
    return bool(n * pull * pull * new > left * by_chance)


@helper
def _is_patchy(sums: Floats, gain: float, variance: float, limit: float) -> bool:
    """Strides in white noise have twice its variance, and steps within patches have less."""
    pairs, ss, xx, sx = sums[0], sums[1], sums[2], sums[3]
    if not pairs:
        return False
    correlation = 1 - (ss - 2 * gain * sx + gain * gain * xx) / (2 * pairs * variance)
    return bool(correlation > limit + _PATCHY_SIGMAS / math.sqrt(pairs))


@helper
def weigh_bits(
    patterns: Array,
    closest: int,
    rival: int,
    s: Array,
    known: Array,
    strides: Strides,
    sums: Floats,
) -> int:
    """The doubt about a probe of packed cells. With no rival, `rival` is `closest`."""
    x, y = patterns[closest], patterns[rival]
    n = on_s = on_x = on_y = not_sx = not_sy = not_xy = 0
    for word in range(len(s)):
        mask = known[word]
        n += popcount(mask)
        on_s, on_x = on_s + popcount(s[word] & mask), on_x + popcount(x[word] & mask)
        on_y, not_xy = (
            on_y + popcount(y[word] & mask),
            not_xy + popcount((x[word] ^ y[word]) & mask),
        )
        not_sx += popcount((s[word] ^ x[word]) & mask)
        not_sy += popcount((s[word] ^ y[word]) & mask)
    sums[_N] = sums[_SS] = sums[_XX] = sums[_YY] = n
    sums[_S], sums[_X], sums[_Y] = 2 * on_s - n, 2 * on_x - n, 2 * on_y - n
    sums[_SX], sums[_SY], sums[_XY] = n - 2 * not_sx, n - 2 * not_sy, n - 2 * not_xy
    if strides.down:
        _sum_bit_steps(x, s, known, strides.across, sums[_ACROSS:_DOWN])
        _sum_bit_steps(x, s, known, strides.down, sums[_DOWN:])
    return doubt_of(sums, Family(len(patterns), 0.0, True), rival != closest, strides)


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
def _weigh_real(
    patterns: Array,
    closest: Array,
    rivals: Array,
    probes: Floats,
    strides: Strides,
    scale: float,
    family: Family,
    sums: Floats,
    doubts: Array,
) -> None:
    for row in range(len(probes)):
        x, y, s = patterns[closest[row]], patterns[rivals[row]], probes[row]
        _sum_values(x, y, s, scale, sums)
        if strides.down:
            _sum_value_steps(x, s, strides.across, scale, sums[_ACROSS:_DOWN])
            _sum_value_steps(x, s, strides.down, scale, sums[_DOWN:])
        doubts[row] = doubt_of(sums, family, rivals[row] != closest[row], strides)


@summing_helper
def _sum_values(pattern: Array, rival: Array, probe: Floats, scale: float, sums: Floats) -> None:
    """Cells are measured from one of the pattern's, so that an offset costs no digits."""
    origin = np.float64(pattern[0])
    n = sum_s = sum_x = sum_y = ss = xx = yy = sx = sy = xy = 0.0
    for cell in range(len(probe)):
        is_known = probe[cell] == probe[cell]
        s = offset(probe[cell], origin, scale) if is_known else 0.0
        x = offset(pattern[cell], origin, scale) if is_known else 0.0
        y = offset(rival[cell], origin, scale) if is_known else 0.0
        n, sum_s, sum_x, sum_y = n + (1.0 if is_known else 0.0), sum_s + s, sum_x + x, sum_y + y
        ss, xx, yy = ss + s * s, xx + x * x, yy + y * y
        sx, sy, xy = sx + s * x, sy + s * y, xy + x * y
    sums[_N], sums[_S], sums[_X], sums[_Y] = n, sum_s, sum_x, sum_y
    sums[_SS], sums[_XX], sums[_YY], sums[_SX], sums[_SY], sums[_XY] = ss, xx, yy, sx, sy, xy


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
