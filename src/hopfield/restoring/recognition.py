"""The search before the network: which picture a damaged probe shows.

1. Shortlist patterns and rough poses by their edges (`shortlist.py`).
2. Refine each pose (`poses.py`).
3. Weigh each candidate by a likelihood that allows for light and for damage (`likelihood.py`).
4. Believe the best only on a clear lead (`belief.py`). Its near copies are not its rivals.
5. Undo the damage at full size (`alignment.py`).
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array
from hopfield.patterns.stored import Patterns
from hopfield.restoring import belief
from hopfield.restoring.alignment import LinedUp, Recognized, light_of, undone
from hopfield.restoring.likelihood import LEVELS, Fits, fitted
from hopfield.restoring.poses import (
    Poses,
    edges_of,
    points_of,
    refined,
    sampled,
    slopes_of,
    smoothed,
)
from hopfield.restoring.shortlist import Thumbnails

_FLAT_WEIGHT = 0.08
"""What a cell far from any edge counts for: such cells repeat their neighbours."""
_MOST_VALUES = 5000
_COST_OF_MOVING = 10
"""In nats: a pose can be bent to fit."""
_NEAR_COPY = 0.02
"""Patterns whose difference is this share of their contrast, as a variance, are one picture."""
_CLOSE = 0.8
_SPOILED = 0.04
"""The share of a binary picture's cells from which blots or specks are worth removing."""
_GRAINY = 0.06
_APART = np.s_[::2, ::3]
"""Cells whose noise is still their own after smoothing."""
_FEWEST_SMOOTHED = 300


class _Candidates(NamedTuple):
    """The shortlist, with each one's pose and `slopes_of`; and the probe's edges and weights."""

    indices: Array
    patterns: Array
    poses: Poses
    slopes: Array
    edges: Array
    weights: Array


class Aligner:
    """Lines probes up with these pictures. A probe is a row of their numbers, NaN where unknown."""

    def __init__(self, patterns: Patterns) -> None:
        self._patterns, self._thumbnails = patterns, Thumbnails(patterns)
        self._is_ink = self._thumbnails.is_binary and self._thumbnails.factor <= 2
        """A binary picture that is reduced further has shades."""

    def lined_up(self, probe: Array, closest: int) -> LinedUp | None:
        """The probe with its damage undone, or None if it shows none of the pictures."""
        seen = self.recognized(probe, closest)
        return seen and undone(probe, seen, self._patterns, self._thumbnails)

    def recognized(self, probe: Array, closest: int) -> Recognized | None:
        """The candidate to believe, if there is one. The `closest` pattern is always weighed."""
        picture = self._thumbnails.reduced(probe)[0]
        known = picture[~np.isnan(picture)]
        if not (known.size and np.ptp(known) > 1e-6 and abs(known).max() < 1e6):
            return None
        is_ink = self._is_ink and (self._thumbnails.factor > 1 or np.isin(known, (0, 1)).all())
        return (self._in_ink if is_ink else self._in_shades)(picture, closest)

    def _in_ink(self, picture: Array, closest: int) -> Recognized | None:
        for each in _readings(picture, self._thumbnails.ink):
            found = self._candidates(each, closest)
            blurred = _blurred(found.patterns)
            seen, clues = self._best(
                found, each, found.patterns, blurred, _in_runs(each), as_ink=True
            )
            if belief.in_ink(clues) > 0:
                return seen
        return None

    def _in_shades(self, picture: Array, closest: int) -> Recognized | None:
        """Cell by cell, and then, if it is grainy, with both smoothed, which shows a faint one."""
        found = self._candidates(picture, closest)
        blurred = _blurred(found.patterns)
        seen, clues = self._best(found, picture, found.patterns, blurred, _in_runs(picture))
        if belief.in_shades(clues) > 0:
            return seen
        if not _is_grainy(picture, smooth := _blurred_probe(picture)):
            return None
        cells = np.arange(picture[..., 0].size).reshape(picture.shape[:2])[_APART].ravel()
        seen, clues = self._best(found, smooth, blurred, _blurred(blurred), cells)
        return seen if belief.in_shades(clues, smoothed=True) > 0 else None

    def _candidates(self, picture: Array, closest: int) -> _Candidates:
        slopes = slopes_of(picture)
        edges = edges_of(slopes)
        busy = smoothed(np.square(edges).sum(axis=2))
        weights = np.minimum(2 * busy / (busy.max() + 1e-9) + _FLAT_WEIGHT, 1)
        moved, rough, in_place = self._thumbnails.shortlist(picture, edges, weights)
        indices = np.concatenate([moved, np.union1d(in_place, [closest])])
        patterns = np.array([self._thumbnails.picture(self._patterns, index) for index in indices])
        their_slopes, some = slopes_of(patterns), slice(len(moved))
        poses = Poses(np.ones(len(indices), complex), np.zeros(len(indices), complex))
        poses.turn[some], poses.shift[some] = refined(slopes, their_slopes[some], rough)
        return _Candidates(indices, patterns, poses, their_slopes, edges, weights)

    def _best(
        self,
        found: _Candidates,
        picture: Array,
        patterns: Array,
        blurred: Array,
        cells: Array,
        as_ink: bool = False,
    ) -> tuple[Recognized, belief.Clues]:
        """Weigh the candidates, as these `patterns`, on some `cells` of the probe."""
        height, width, channels = picture.shape
        points = points_of(height, width).ravel()
        values = picture.reshape(-1, channels)[cells].T.ravel()
        known = np.flatnonzero(~np.isnan(values))
        views = sampled(
            np.concatenate([patterns, blurred - patterns], 3), found.poses, points[cells]
        )
        views = views.reshape(len(patterns), 2, -1).take(known, axis=2)
        values, weights = values[known], np.tile(found.weights.ravel()[cells], channels)[known]
        fits = fitted(values, weights, views)
        moves = abs(found.poses.turn - 1) / 3 + abs(found.poses.shift) / math.sqrt(height * width)
        evidence = fits.evidence - _COST_OF_MOVING * (moves > 0)
        best = int(evidence.argmax())
        differences = np.square(found.patterns - found.patterns[best]).mean(axis=(1, 2, 3))
        rivals = differences > _NEAR_COPY * found.patterns[best].var()
        if self._thumbnails.factor > 1:
            # A close race in the reduced pictures is settled at full size.
            rivals &= ~np.isin(found.indices, found.indices[evidence > _CLOSE * evidence[best]])
        own = slice(best, best + 1)
        pose = found.poses.take(own)
        gain, offset = light_of(values, views[best, 0], fits.intact[best] * weights)
        reshaped = stray = 0.0
        if self._thumbnails.is_two_toned:
            lit = picture if as_ink else (picture - offset) / gain
            pair = lit, sampled(patterns[own], pose, points).transpose(0, 2, 1).reshape(lit.shape)
            reshaped, stray = _ink_apart(self._thumbnails.inked(np.stack(pair).mean(axis=3)))
        entropy = fits.entropy + 1e-9
        clues = belief.Clues(
            entropy=entropy,
            evidence=evidence[best] / entropy,
            lead=max(evidence[best] - evidence[rivals].max(initial=0), 0) / entropy,
            edges=_cosine(found.edges, sampled(edges_of(found.slopes[own]), pose, points)[0]),
            noise=fits.noise[best],
            grain=float(
                np.median(abs(np.diff(values, append=0))) * LEVELS / (np.ptp(values) + 1e-9)
            ),
            patchiness=_patchiness(fits, best, weights),
            move=moves[best],
            reshaped=reshaped,
            stray=stray,
        )
        copies = np.append(found.indices[best], found.indices[~rivals])
        return Recognized(copies, pose, gain, offset), clues


def _blurred(pictures: Array) -> Array:
    return smoothed(pictures.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)


def _blurred_probe(picture: Array) -> Array:
    return np.where(np.isnan(picture), picture, _blurred(picture[None])[0])


def _readings(picture: Array, ink: int) -> Iterator[Array]:
    """A binary picture without its blots, as it is, and without its specks, where these differ."""
    is_ink = picture == ink
    solid = _blurred(_blurred(_blurred(is_ink[None].astype(np.float32)))) > 0.995
    near = _blurred(_blurred(_blurred(solid.astype(np.float32))))[0] > 0.002
    if (blots := near & is_ink).mean() > _SPOILED and (is_ink & ~blots).any():
        yield np.where(blots, np.nan, picture)
    yield picture
    cleaned = np.rint(_blurred_probe(picture))
    if np.nanmean(abs(cleaned - picture)) > _SPOILED and np.nanstd(cleaned):
        yield cleaned


def _in_runs(picture: Array) -> Array:
    """Known cells, or some of them. Neighbours stay together, to tell noise from patches."""
    cells = np.flatnonzero(~np.isnan(picture).all(axis=2))
    one_in = len(cells) * picture.shape[2] // _MOST_VALUES + 1
    return np.asarray(cells[np.arange(len(cells)) // 4 % one_in == 0])


def _is_grainy(picture: Array, smooth: Array) -> bool:
    """Whether a usual cell is far from its neighbours, next to the picture's own contrast."""
    known = ~np.isnan(smooth[..., 0])
    if np.count_nonzero(known[_APART]) * picture.shape[2] < _FEWEST_SMOOTHED:
        return False
    low, high = np.quantile(smooth[..., 0][known], [0.25, 0.75])
    return bool(np.median(abs(picture - smooth)[..., 0][known]) > _GRAINY * (high - low))


def _cosine(edges: Array, theirs: Array) -> float:
    """Between the probe's edges and a candidate's, which are [channel, cell]."""
    own, theirs = edges.reshape(-1, 2).T.ravel(), np.nan_to_num(theirs).ravel()
    return float(theirs @ own / math.sqrt((theirs @ theirs) * (own @ own) + 1e-9))


def _ink_apart(pair: Array) -> tuple[float, float]:
    """The clues `reshaped` and `stray`, for the probe and the pattern laid over it.

    A tear only takes ink away, and a scribble only adds it. A drawing of a letter has all of its
    strokes, however they bend. Another sign is like neither.
    """
    ink = np.nan_to_num(pair) * ~np.isnan(pair[0])
    unmatched, far = (
        (ink * is_bare[::-1]).sum(axis=(1, 2)) / (ink.sum(axis=(1, 2)) + 1e-9)
        for is_bare in (ink < 0.5, smoothed(ink) < 0.05)
    )
    return float(unmatched.min()), float(far.max())


def _patchiness(fits: Fits, best: int, weights: Array) -> float:
    """Among the cells that the candidate explains. Rounding counts as noise."""
    trust = fits.intact[best] * weights
    residuals = fits.residuals[best]
    pairs = trust[1:] * trust[:-1]
    squares = np.square(residuals[1:]) + np.square(residuals[:-1])
    return float(2 * pairs @ (residuals[1:] * residuals[:-1]) / (pairs @ (squares + 2) + 1e-9))
