"""How well each candidate explains a probe, if some cells may be anything at all.

A cell's shade s is, with the chance `intact`, near mu = a + b x + c x^2 + d blur(x) for the
pattern's cell x: that allows for light, gamma and focus. Otherwise it is drawn from the probe's own
histogram q. Against a probe that is all drawn from q, the evidence in nats is

    sum over cells of weight x log(intact K(s - mu) / Z(mu) + 1 - intact)

where K is a bell of width `noise`, and Z(mu) is the mean of K(s - mu) under q. So a blank tear or a
common background, which q explains by itself, counts for no pattern. Expectation-maximisation
(Dempster, Laird and Rubin 1977) fits the rest, from two starts.
"""

import math
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.kernels.compiled import kernel
from hopfield.restoring.poses import solved

LEVELS = 64
"""Shades are counted in this many steps over the probe's own range."""

_ROUNDS = 5
_LEAST_NOISE = 0.5
_APART = abs(np.subtract.outer(np.arange(LEVELS), np.arange(LEVELS)))
# What one pass over the cells adds up, before the normal equations.
_EVIDENCE, _COUNT, _INTACT, _SQUARES, _SQUARES_WEIGHT, _TOTALS = range(6)


class Fits(NamedTuple):
    """For each candidate; `intact` and `residuals` are [candidate, cell], in `LEVELS`."""

    evidence: Floats
    noise: Floats
    intact: Array
    residuals: Array
    entropy: float
    """The evidence that a perfect fit would have."""


def fitted(probe: Array, weights: Array, views: Array) -> Fits:
    """Fit each of `views`, [candidate, (x, blur(x) - x), cell], to the probe's known cells."""
    count, low = len(views), probe.min()
    unit = max(probe.max() - low, 1e-6) / (LEVELS - 1)
    shades = ((probe - low) / unit).astype(np.float32)
    levels = np.rint(shades).astype(np.uint8)
    histogram = np.bincount(levels, weights, LEVELS) / weights.sum()
    # The common shades are a background's, which would make any fit look exact.
    rarity = (1.02 - histogram[levels]).astype(np.float32)
    # The first start is the pattern as it is. The second has a bell so wide that all cells count.
    terms = np.tile([-low / unit, 1 / unit, 0, 0], (2 * count, 1))
    noise, intact = np.repeat([3.0, 1e4], count), np.full(2 * count, 0.6)
    totals, products = np.empty((2 * count, _TOTALS)), np.empty((2 * count, 4, 5))
    chances, residuals = np.empty((2, 2 * count, len(probe)), np.float32)
    for done in range(_ROUNDS + 1):
        bells = (1 + np.square(np.arange(LEVELS) / noise[:, None]) / 10) ** -5.0
        shares = intact[:, None] / (bells[:, _APART] @ histogram)
        cells = shades, levels, weights, rarity
        tables, out = (terms, intact, bells, shares), (totals, products, chances, residuals)
        _expect(views, *cells, *tables, done == _ROUNDS, *out)
        if done < _ROUNDS:
            terms = solved(products[:, :, :4], products[:, :, 4])
            variance = totals[:, _SQUARES] / (totals[:, _SQUARES_WEIGHT] + 1e-9)
            noise = np.maximum(np.sqrt(variance), _LEAST_NOISE)
            noise[count:] = noise[count:] if done else 8
            intact = (totals[:, _INTACT] + 1) / (totals[:, _COUNT] + 2)
    # A negative is not a copy.
    rising = products[:, 0, 0] * products[:, 1, 4] > products[:, 0, 1] * products[:, 0, 4]
    evidence = np.where(rising, totals[:, _EVIDENCE], 0)
    best = np.arange(count) + count * (evidence[count:] > evidence[:count])
    entropy = -float(weights @ np.log(histogram[levels]))
    return Fits(evidence[best], noise[best], chances[best], residuals[best], entropy)


@kernel
def _expect(
    views: Array,
    shades: Array,
    levels: Array,
    weights: Array,
    rarity: Array,
    terms: Floats,
    intact: Floats,
    bells: Floats,
    shares: Floats,
    is_last: bool,
    totals: Floats,
    products: Floats,
    chances: Array,
    residuals: Array,
) -> None:
    """Each cell's chance of being intact, and the sums that the next fit needs."""
    for fit in range(len(terms)):
        view, own, sums = views[fit % len(views)], totals[fit], products[fit]
        a, b, c, d = terms[fit, 0], terms[fit, 1], terms[fit, 2], terms[fit, 3]
        own[:], sums[:] = 0, 0
        for cell in range(len(shades)):
            x, blur = np.float64(view[0, cell]), np.float64(view[1, cell])
            chances[fit, cell] = residuals[fit, cell] = 0
            if x != x:
                continue
            mean = a + (b + c * x) * x + d * blur
            level, residual = int(min(max(mean + 0.5, 0), LEVELS - 1)), shades[cell] - mean
            ratio = bells[fit, abs(np.int64(levels[cell]) - level)] * shares[fit, level]
            chance = ratio / (ratio + 1 - intact[fit])
            chances[fit, cell], residuals[fit, cell] = chance, residual
            if is_last:
                own[_EVIDENCE] += weights[cell] * math.log(ratio + 1 - intact[fit])
            weight, row = chance * weights[cell], (1.0, x, x * x, blur, np.float64(shades[cell]))
            own[_COUNT] += 1
            own[_INTACT] += chance
            own[_SQUARES] += weight * rarity[cell] * residual * residual
            own[_SQUARES_WEIGHT] += weight * rarity[cell]
            for first in range(4):
                for second in range(5):
                    sums[first, second] += weight * row[first] * row[second]
