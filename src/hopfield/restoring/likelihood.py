"""How well each candidate explains each cell of a probe, if some cells may be anything at all.

A cell's shade s is, with the chance `intact`, near mu = a + g x + c x^2 + d blur(x) for the
pattern's cell x. That allows for gamma and focus, and the gain g may vary over the picture as a
quadratic, for uneven light. Otherwise s is drawn from the probe's own histogram q. Against a probe
that is all drawn from q, the cell's evidence in nats is

    log(intact K(s - mu) / Z(mu) + 1 - intact)

where K is a bell of width `noise`, and Z(mu) is the mean of K(s - mu) under q. So a blank tear or a
common background, which q explains by itself, counts for no pattern. Expectation-maximisation
(Dempster, Laird and Rubin 1977) fits the rest, from two starts.
"""

from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.restoring.poses import solved

_LEVELS = 64
"""Shades are counted in this many steps over the probe's own range."""
_ROUNDS, _FITTED_CELLS = 5, 1000
"""These bound the time. A fit has at most nine factors, so each has a hundred cells."""
_APART: Array = abs(np.subtract.outer(np.arange(_LEVELS), np.arange(_LEVELS)))


class _Cells(NamedTuple):
    """The probe's shades in levels, and the terms of mu: [candidate, term, cell]."""

    shades: Array
    terms: Array


class _Fits(NamedTuple):
    """[candidate, start], and for the `factors` of the terms one more axis."""

    factors: Floats
    noise: Floats
    intact: Floats


def cell_evidence(probe: Array, weights: Array, views: Array, bends: Array) -> tuple[Array, Array]:
    """Each cell's evidence for each candidate, and the chance that it is intact.

    `views` are [candidate, (x, blur(x) - x), cell], and the gain may follow each row of `bends`.
    """
    count, low = len(views), probe.min()
    unit = max(probe.max() - low, 1e-6) / (_LEVELS - 1)
    shades, (x, blur) = ((probe - low) / unit).astype(np.float32), views.transpose(1, 0, 2)
    histogram = np.bincount(np.rint(shades).astype(int), weights, _LEVELS) / weights.sum()
    terms = np.stack([x == x, x, x * x, blur, *(x * bend for bend in bends)], 1, dtype=np.float32)
    terms[np.isnan(terms)] = 0
    # The cells that count most are the likeliest to be among those that are fitted.
    luck = np.random.default_rng(0).random(len(weights))
    some = np.sort((luck / weights).argsort()[:_FITTED_CELLS])
    sample = _Cells(shades[some], terms.take(some, axis=2))
    least = (luck / weights)[some].max() ** -1 if len(some) < len(weights) else 0
    counts = np.maximum(weights[some], least, dtype=float)
    # The common shades are a background's, which would make any fit look exact.
    rarity = (1.02 - histogram[np.rint(sample.shades).astype(int)]).astype(np.float32)
    # The first start is the pattern as it is. The second has a bell so wide that all cells count.
    fits = _Fits(
        np.zeros((count, 2, terms.shape[1])),
        np.tile([3.0, 1e4], (count, 1)),
        np.full((count, 2), 0.6),
    )
    fits.factors[..., :2] = -low / unit, 1 / unit
    for done in range(_ROUNDS):
        _, chances, residuals = _expected(sample, fits, histogram)
        trust = chances * counts.astype(np.float32)
        weighted = sample.terms[:, None] * trust[:, :, None]
        factors = solved(
            weighted @ sample.terms.transpose(0, 2, 1)[:, None], weighted @ sample.shades
        )
        noise = np.sqrt((trust * np.square(residuals)) @ rarity / (trust @ rarity + 1e-9)).clip(0.5)
        noise[:, 1] = noise[:, 1] if done else 8
        fits = _Fits(
            factors, noise, (chances.sum(axis=2) + 1) / (sample.terms[:, :1].sum(axis=2) + 2)
        )
    # A negative is not a copy.
    sums = weighted[:, :, :2].sum(axis=3), weighted[:, :, :2] @ sample.shades
    rises = sums[0][..., 0] * sums[1][..., 1] > sums[0][..., 1] * sums[1][..., 0]
    totals = np.where(rises, _expected(sample, fits, histogram)[0] @ counts, -np.inf)
    best = np.arange(count)[:, None], totals.argmax(axis=1)[:, None]
    evidence, chances, _ = _expected(
        _Cells(shades, terms), _Fits(*(each[best] for each in fits)), histogram
    )
    return evidence[:, 0] * weights * rises[best], chances[:, 0]


def _expected(cells: _Cells, fits: _Fits, histogram: Floats) -> tuple[Array, Array, Array]:
    """Each cell's evidence, chance of being intact and residual: [candidate, start, cell]."""
    means, intact = fits.factors.astype(np.float32) @ cells.terms, fits.intact[..., None]
    # A bell is Student's t with nine degrees of freedom, whose tails forgive a cell on an edge.
    bells = (1 + np.square(np.arange(_LEVELS) / fits.noise[..., None]) / 10) ** -5.0
    shares = intact / (bells[..., _APART] @ histogram)
    levels = np.rint(means).clip(0, _LEVELS - 1).astype(np.int32)
    rows = _LEVELS * np.arange(intact.size, dtype=np.int32).reshape(intact.shape)
    apart = abs(np.rint(cells.shades).astype(np.int32) - levels)
    ratios = bells.astype(np.float32).take(rows + apart) * shares.astype(np.float32).take(
        rows + levels
    )
    likelihoods, is_inside = ratios + (1 - intact).astype(np.float32), cells.terms[:, :1]
    return np.log(likelihoods) * is_inside, ratios / likelihoods * is_inside, cells.shades - means
