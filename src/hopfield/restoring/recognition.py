"""Which stored picture a damaged probe shows, and how good the evidence is.

1. Shortlist patterns and rough poses by their edges (`shortlist.py`), and refine each (`poses.py`).
2. Weigh each candidate cell by cell (`likelihood.py`).
3. Set the best against its rivals: the other candidates, and itself when moved by one cell. A copy
   wins nearly everywhere, while a look-alike loses in many places. The odds are what it wins over
   what it loses, each plus 1 nat.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.restoring.evidence import BY_CHANCE
from hopfield.restoring.likelihood import cell_evidence
from hopfield.restoring.poses import (
    Poses,
    bends_at,
    edges_of,
    points_of,
    refined,
    sampled,
    slopes_of,
    smoothed,
)
from hopfield.restoring.shortlist import Thumbnails
from hopfield.restoring.verdict import sampled_count

_FLAT_WEIGHT = 0.08
"""What a cell far from any edge counts for: such cells repeat their neighbours."""
_COST_OF_MOVING = 10
"""In nats: a pose can be bent to fit."""
_NEAR_COPY = 0.02
"""Patterns whose difference is this share of their contrast, as a variance, are one picture."""
_CLOSE = 0.8
"""With this share of the best's evidence when reduced, a candidate is compared at full size."""
_POOLED = 1.5
"""The cells over which evidence is averaged, so that noise does not count as losing."""
_SPOILED = 0.04
"""The share of a binary picture's cells from which blots or specks are worth removing."""
_GRAINY = 0.06
"""Grain of this share of a picture's contrast is worth one more reading, smoothed."""
_APART = np.s_[::2, ::3]
"""Cells whose noise is still their own after smoothing."""
_FEWEST_SMOOTHED = 300
"""Fewer leave too few at each of the 64 levels by which cells are weighed."""


class Recognized(NamedTuple):
    """The pattern that a probe shows, first among its near copies.

    Attributes:
        pose: in the reduced pictures.
        intact: the chance of that for each cell of the reduced probe.
        odds: 0 if the fit is no better than chance.
    """

    copies: Array
    pose: Poses
    intact: Array
    odds: float


class _Candidates(NamedTuple):
    """The shortlist, with each one's reduced picture and pose; and what each cell counts for."""

    indices: Array
    patterns: Array
    poses: Poses
    weights: Array


def recognitions(
    thumbnails: Thumbnails, picture: Array, among: Mask, hints: list[int]
) -> Iterator[Recognized]:
    """The best of the patterns that are `among` these, under each reading of a reduced probe.

    The plainest reading comes first. The `hints` are always weighed, as they lie.
    """
    if thumbnails.is_ink and (
        thumbnails.factor > 1 or np.isin(picture[picture == picture], (0, 1)).all()
    ):
        for each in _readings(picture, thumbnails.ink):
            found = _candidates(thumbnails, each, among, hints)
            yield _best(thumbnails, found, each, found.patterns, is_lit=False)
        return
    found = _candidates(thumbnails, picture, among, hints)
    yield _best(thumbnails, found, picture, found.patterns)
    grey, patterns = (each.mean(axis=-1, keepdims=True) for each in (picture, found.patterns))
    if picture.shape[2] > 1 and np.nanmax(grey) > np.nanmin(grey):
        yield _best(thumbnails, found, grey, patterns)
    if _is_grainy(picture, smooth := _blurred_probe(picture)):
        apart = np.full_like(smooth, np.nan)
        apart[_APART] = smooth[_APART]
        yield _best(thumbnails, found, apart, _blurred(found.patterns))


def _candidates(
    thumbnails: Thumbnails, picture: Array, among: Mask, hints: list[int]
) -> _Candidates:
    edges = edges_of(slopes := slopes_of(picture))
    busy = smoothed(np.square(edges).sum(axis=2))
    weights = np.minimum(2 * busy / (busy.max() + 1e-9) + _FLAT_WEIGHT, 1)
    moved, rough, in_place = thumbnails.shortlist(picture, edges, weights, among)
    indices = np.concatenate([moved, np.union1d(in_place, np.array(hints, int))])
    patterns, some = np.array([thumbnails.picture(index) for index in indices]), slice(len(moved))
    poses = Poses(np.ones(len(indices), complex), np.zeros(len(indices), complex))
    poses.turn[some], poses.shift[some] = refined(slopes, slopes_of(patterns[some]), rough)
    return _Candidates(indices, patterns, poses, weights)


def _best(
    thumbnails: Thumbnails, found: _Candidates, picture: Array, patterns: Array, is_lit: bool = True
) -> Recognized:
    """Weigh the candidates as these `patterns`. Only a picture that `is_lit` has uneven light."""
    height, width, channels = picture.shape
    points, values = points_of(height, width), picture.transpose(2, 0, 1).ravel()
    known = np.flatnonzero(values == values)
    cells = known % points.size
    layers = np.concatenate([patterns, _blurred(patterns) - patterns], 3)
    weights = found.weights.ravel()[cells]
    bends = bends_at(points, height, width)[: None if is_lit else 0, cells]

    def weighed(layers: Array, poses: Poses) -> tuple[Array, Array]:
        views = sampled(layers, poses, points).reshape(len(poses.turn), 2, -1).take(known, axis=2)
        maps = np.zeros((2, len(views), values.size), np.float32)
        maps[..., known] = cell_evidence(values[known], weights, views, bends)
        evidence, intact = maps.reshape(2, -1, channels, height, width).sum(axis=2)
        return evidence, intact / channels

    maps, intact = weighed(layers, found.poses)
    evidence = maps.sum(axis=(1, 2)) - _COST_OF_MOVING * (found.poses.shift != 0)
    pose = found.poses.take(own := slice(best := int(evidence.argmax()), best + 1))
    differences = np.square(patterns - patterns[best]).mean(axis=(1, 2, 3))
    rivals = differences > _NEAR_COPY * patterns[best].var()
    if thumbnails.factor > 1:
        rivals &= ~np.isin(found.indices, found.indices[evidence > _CLOSE * evidence[best]])
    nudged = weighed(layers[own], Poses(pose.turn.repeat(4), pose.shift + 1j ** np.arange(4)))[0]
    maps = smoothed(np.vstack([maps[own], nudged, maps[rivals]]), _POOLED).clip(0)
    leads = maps[0] - maps[1:].max(axis=0)
    odds = (1 + leads.clip(0).sum()) / (1 - leads.clip(max=0).sum())
    tries = sampled_count(len(thumbnails.index.edges))
    is_chance = evidence[best] < math.log(tries / BY_CHANCE) + _COST_OF_MOVING
    copies = np.append(found.indices[best], found.indices[~rivals])
    return Recognized(copies, pose, intact[best], 0.0 if is_chance else float(odds))


def _blurred(pictures: Array) -> Array:
    return smoothed(pictures.transpose(0, 3, 1, 2)).transpose(0, 2, 3, 1)


def _blurred_probe(picture: Array) -> Array:
    return np.where(np.isnan(picture), picture, _blurred(picture[None])[0])


def _readings(picture: Array, ink: int) -> Iterator[Array]:
    """A binary picture without its blots, as it is, and without its specks, where these differ."""
    is_ink = picture == ink
    # A blot is ink too thick for a stroke: a wide blur leaves its core whole. `near` adds its rim.
    solid = _blurred(_blurred(_blurred(is_ink[None].astype(np.float32)))) > 0.995
    near = _blurred(_blurred(_blurred(solid.astype(np.float32))))[0] > 0.002
    if (blots := near & is_ink).mean() > _SPOILED and (is_ink & ~blots).any():
        yield np.where(blots, np.nan, picture)
    yield picture
    cleaned = np.rint(_blurred_probe(picture))
    if np.nanmean(abs(cleaned - picture)) > _SPOILED and np.nanstd(cleaned):
        yield cleaned


def _is_grainy(picture: Array, smooth: Array) -> bool:
    """Whether a usual cell is far from its neighbours, next to the picture's own contrast."""
    known = ~np.isnan(smooth[..., 0])
    if np.count_nonzero(known[_APART]) * picture.shape[2] < _FEWEST_SMOOTHED:
        return False
    low, high = np.quantile(smooth[..., 0][known], [0.25, 0.75])
    return bool(np.median(abs(picture - smooth)[..., 0][known]) > _GRAINY * (high - low))
