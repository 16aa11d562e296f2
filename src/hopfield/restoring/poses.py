"""Where a pattern lies in a probe, and the edges by which that is found.

A point is a complex number, column + i row, measured from the picture's centre. A *pose* takes the
probe's point q to the pattern's point `turn` q + `shift`, where |turn| undoes a zoom.
"""

import functools
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array
from hopfield.kernels.compiled import kernel

_EDGE_FLOOR = 0.6
"""A slope counts as half an edge at this share of the picture's mean slope."""
_ROUNDS = 7
_FURTHEST_TURN = 0.15
"""A fit that turns or zooms by more has gone past the next rough pose, and has strayed."""
_MOST_POINTS = 1600
"""Above this, the blur is wide enough for every other cell to say as much as all."""
_TINY = 1e-12


class Poses(NamedTuple):
    """Several poses, as two complex arrays."""

    turn: Array
    shift: Array

    def inverse(self) -> "Poses":
        return Poses(1 / self.turn, -self.shift / self.turn)

    def take(self, rows: Array | slice) -> "Poses":
        return Poses(self.turn[rows], self.shift[rows])


UNMOVED = Poses(np.ones(1, complex), np.zeros(1, complex))


def points_of(height: int, width: int, rows: Array | None = None, step: int = 1) -> Array:
    """The cells of a picture as points, [row, column]: those of some `rows`, or every `step`th."""
    rows = np.arange(0, height, step) if rows is None else rows
    across, down = np.arange(0, width, step) - (width - 1) / 2, rows - (height - 1) / 2
    return np.asarray(across + 1j * down[:, None])


def sampled(pictures: Array, poses: Poses, points: Array) -> Array:
    """[pose, channel, point] from [picture, row, column, channel]; NaN outside the frame.

    There is a picture for each pose, or one for all.
    """
    samples = np.empty((len(poses.turn), pictures.shape[3], points.size), np.float32)
    _sample(np.ascontiguousarray(pictures), poses.turn, poses.shift, points.ravel(), samples)
    return samples


def bends_at(points: Array, height: int, width: int) -> Array:
    """The five terms of a quadratic over a picture, but for its constant: [term, point]."""
    across, down = points.real.ravel() / width, points.imag.ravel() / height
    return np.array([across, down, across * across, across * down, down * down], np.float32)


def blur_of(height: int, width: int) -> float:
    """The smoothing, in cells, under which a copy's edges still meet the pattern's."""
    return max(0.8, float(np.sqrt(height * width)) / 50)


def smoothed(planes: Array, cells: float | None = None) -> Array:
    """A Gaussian blur over the last two axes. Unknown cells take the mean of known ones nearby."""
    height, width = planes.shape[-2:]
    down, across = (_gaussian(size, cells or blur_of(height, width)) for size in (height, width))
    if not (unknown := np.isnan(planes)).any():
        return np.asarray(down @ planes @ across.T)
    known = down @ (~unknown).astype(np.float32) @ across.T
    total = down @ np.where(unknown, 0, planes) @ across.T
    return np.asarray(total / np.where(known > 0.2, known, np.nan))


def slopes_of(pictures: Array) -> Array:
    """Each picture in grey and smoothed, with its slopes across and down, as three channels."""
    channels = pictures.shape[-1]
    grey = smoothed(pictures @ np.full(channels, 1 / channels, np.float32))
    down, across = np.gradient(grey, axis=(-2, -1))
    return np.stack([grey, across, down], axis=-1)


def edges_of(slopes: Array) -> Array:
    """The slopes' directions, faded where they are weak: light hardly changes them.

    After Tzimiropoulos, Zafeiriou and Pantic (2011). A tear has no edges within, so adds nothing.
    """
    slope = np.where(np.isnan(slopes[..., 1:]), 0, slopes[..., 1:])
    squares = np.square(slope[..., 0]) + np.square(slope[..., 1])
    squares += np.square(_EDGE_FLOOR * np.sqrt(squares).mean(axis=(-2, -1), keepdims=True)) + _TINY
    return np.asarray(slope / np.sqrt(squares)[..., None])


def refined(probe: Array, patterns: Array, start: Poses) -> Poses:
    """The poses that fit best, by Gauss-Newton steps (Lucas and Kanade 1981), from `slopes_of`.

    A gain and an offset are fitted too. A cell counts only as far as the two slopes agree there.
    """
    height, width = probe.shape[:2]
    step = 1 + (height * width > _MOST_POINTS)
    cells = probe[::step, ::step].reshape(-1, 3)
    steepness = np.nan_to_num(np.hypot(cells[:, 1], cells[:, 2]))
    used = (steepness > 0.1 * steepness.mean()) & ~np.isnan(cells[:, 0])
    points, steepness = points_of(height, width, step=step).ravel()[used], steepness[used]
    (values, own_across, own_down), poses, fit = cells[used].T, start, None
    column, row = points.real.astype(np.float32), points.imag.astype(np.float32)
    for _ in range(_ROUNDS):
        samples = sampled(patterns, poses, points)
        shade, across, down = np.where(np.isnan(samples), 0, samples).transpose(1, 0, 2)
        lengths = np.sqrt(across * across + down * down) * steepness + _TINY
        agreement = np.maximum(across * own_across + down * own_down, 0) / lengths
        weights = np.square(np.square(agreement))
        if fit is not None:
            misfit = abs(values - fit[:, :1] * shade - fit[:, 1:2])
            usual = np.vecdot(weights, misfit) / (weights.sum(axis=1) + _TINY)
            weights /= np.square(1 + np.square(misfit / (usual[:, None] + 1e-6)) / 2)
        zooming, turning = across * column + down * row, down * column - across * row
        terms = np.stack([shade, np.ones_like(shade), across, down, zooming, turning], axis=1)
        weighted = terms * weights[:, None]
        fit = solved(weighted @ terms.transpose(0, 2, 1), weighted @ values).astype(np.float32)
        moves = (fit[:, 2::2] + 1j * fit[:, 3::2]) / np.maximum(fit[:, :1], 1e-3)
        # The slopes say nothing of what lies further off than the blur.
        reach = abs(moves[:, 0]) + abs(moves[:, 1]) * width / 3
        moves *= np.minimum(1, 1.5 * blur_of(height, width) / (reach + _TINY))[:, None]
        poses = Poses(poses.turn + moves[:, 1], poses.shift + moves[:, 0])
    strayed = ~(abs(poses.turn / start.turn - 1) < _FURTHEST_TURN)
    return Poses(*(np.where(strayed, old, new) for old, new in zip(start, poses, strict=True)))


def solved(products: Array, targets: Array) -> Array:
    """Several least-squares fits from their normal equations, steadied where a term is idle."""
    products = products.astype(float)
    products += np.eye(products.shape[-1]) * (1e-5 * products + 1e-9)
    return np.linalg.solve(products, targets[..., None])[..., 0]


@functools.lru_cache(16)
def _gaussian(size: int, deviation: float) -> Array:
    apart = np.subtract.outer(np.arange(size), np.arange(size)) / deviation
    weights = np.where(abs(apart) < 5, np.exp(-apart * apart / 2), 0)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


@kernel
def _sample(pictures: Array, turns: Array, shifts: Array, points: Array, samples: Array) -> None:
    """Bilinear. An unknown cell spreads to the points that it has a share in."""
    height, width, channels = pictures.shape[1:]
    for pose in range(len(samples)):
        picture, out = pictures[min(pose, len(pictures) - 1)], samples[pose]
        for place in range(len(points)):
            point = turns[pose] * points[place] + shifts[pose]
            x, y = point.real + (width - 1) / 2, point.imag + (height - 1) / 2
            is_inside = -0.51 < x < width - 0.49 and -0.51 < y < height - 0.49
            x, y = (min(max(x, 0.0), width - 1.0), min(max(y, 0.0), height - 1.0))
            left, top = (np.uint64(x), np.uint64(y)) if is_inside else (np.uint64(0), np.uint64(0))
            across, down = np.float32(x - left), np.float32(y - top)
            right, bottom = left + np.uint64(across > 0), top + np.uint64(down > 0)
            for channel in range(channels):
                upper, lower = picture[top, left, channel], picture[bottom, left, channel]
                upper += across * (picture[top, right, channel] - upper)
                lower += across * (picture[bottom, right, channel] - lower)
                out[channel, place] = upper + down * (lower - upper) if is_inside else np.nan
