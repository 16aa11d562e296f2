"""The stored pictures, reduced for searching, and the shortlist of those that a probe may show."""

import math
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.threads import interruptible_slices
from hopfield.patterns.shapes import SHORTEST_SIDE
from hopfield.patterns.stored import Patterns
from hopfield.restoring.poses import Poses, edges_of, points_of, sampled, slopes_of

_REDUCED_CELLS = 72 * 72
_EDGE_POINTS = 300
_SHADES = 800
_EQUAL = 7
"""Of 255: shades this near are the same."""
_BY_EDGES, _IN_PLACE = 8, 3
_AT_ONCE = 2**18
_TILE = 1024


class Shortlist(NamedTuple):
    """Patterns that may be `moved`, each with a rough pose, and ones that may lie `in_place`."""

    moved: Array
    poses: Poses
    in_place: Array


class Thumbnails:
    """For each picture, its edges at a few points and its shades in a few cells: 1.4 kB.

    A reduced picture is [row, column, channel] in float32, from 0 to 1 over the patterns' range.
    Its cell stands for `factor` x `factor` of the picture's.
    """

    def __init__(self, patterns: Patterns) -> None:
        self.shape = height, width, channels = (*patterns.shape, 1)[:3]
        self.low, high = patterns.number_range
        self.span = (high - self.low) or 1.0
        wanted = math.ceil(math.sqrt(height * width / _REDUCED_CELLS))
        self.factor = min(wanted, min(height, width) // SHORTEST_SIDE)
        self.sides = rows, columns = height // self.factor, width // self.factor
        step = math.sqrt(max(1, rows * columns / _EDGE_POINTS))
        grid = np.ix_(*(_spread(1, side - 2, round(side / step)) for side in self.sides))
        self._points = points_of(rows, columns)[grid]
        size = rows * columns * channels
        self._cells = np.sort(np.random.default_rng(0).permutation(size)[:_SHADES])
        self._edges = np.empty((len(patterns), 2 * self._points.size), np.int8)
        self._shades = np.empty((len(patterns), len(self._cells)), np.uint8)
        self._kept: list[Array] = []
        """The reduced pictures, where they are far smaller than the whole ones."""
        outlines = np.zeros(self.sides)
        for part in interruptible_slices(len(patterns), _AT_ONCE // patterns.size + 1):
            pictures = self.reduced(patterns.numbers(part))
            self._kept += list(pictures.astype(np.float16)) if self.factor > 5 else []
            edges = edges_of(slopes_of(pictures))
            outlines += np.square(edges).sum(axis=(0, 3))
            kept = edges[:, grid[0], grid[1]].transpose(0, 3, 1, 2).reshape(len(edges), -1)
            self._edges[part] = np.rint(kept * 127)
            self._shades[part] = np.rint(pictures.reshape(len(edges), -1)[:, self._cells] * 255)
        squares = np.einsum("pi,pi->p", self._edges, self._edges, dtype=np.float32)
        self._lengths = np.sqrt(np.maximum(squares, 1))
        self.is_binary = getattr(patterns, "coding", None) is not None
        shades = self._shades[:: len(patterns) // _TILE + 1]
        dark, light = np.quantile(shades, [0.03, 0.97]) if not self.is_binary else (0, 255)
        self.is_two_toned = (
            self.is_binary or np.mean(abs(shades - (dark + light) / 2) > (light - dark) / 3) > 0.8
        )
        """Whether they are ink on paper, though perhaps with soft edges."""
        self._tones = dark / 255, max(light - dark, 1) / 255
        self.ink = int(np.mean(shades > (dark + light) / 2) < 0.5)
        """Of those, the rarer shade."""
        self._extent = _extent(outlines)
        self._poses = _poses_to_try(rows, columns)

    def reduced(self, rows: Array) -> Array:
        """Rows of numbers as reduced pictures. A cell is NaN if all that it stands for are."""
        pictures, factor = rows.reshape(-1, *self.shape), self.factor
        if factor == 1:
            return self.shaded(pictures)
        (down, across), (height, width, channels) = self.sides, self.shape
        top, left = (height - down * factor) // 2, (width - across * factor) // 2
        blocks = pictures[:, top : top + down * factor, left : left + across * factor]
        blocks = blocks.reshape(len(pictures), down, factor, across, factor, channels)
        means = blocks.sum(axis=2, dtype=np.int32 if blocks.itemsize == 1 else float).mean(axis=3)
        means /= factor
        if np.isnan(means).any():
            known = ~np.isnan(blocks)
            counts = known.sum(axis=2, dtype=np.float32).sum(axis=3)
            totals = blocks.sum(axis=2, dtype=float, where=known).sum(axis=3)
            means = totals / np.where(counts, counts, np.nan)
        return self.shaded(means)

    def picture(self, patterns: Patterns, index: int) -> Array:
        """One stored picture, reduced."""
        if self._kept:
            return self._kept[index].astype(np.float32)
        return np.asarray(self.reduced(patterns.numbers(slice(index, index + 1)))[0])

    def shaded(self, cells: Array) -> Array:
        """Numbers in float32, from 0 to 1 over the patterns' range."""
        shades = np.subtract(cells, self.low, dtype=np.result_type(cells, np.float32))
        shades /= self.span
        return np.asarray(shades.clip(-1e9, 1e9, out=shades), np.float32)

    def inked(self, shades: Array) -> Array:
        """How much ink each shade is, from 0 to 1, with the paper's grain left out."""
        dark, contrast = self._tones
        light = (2 * (shades - dark) / contrast - 0.5).clip(0, 1)
        return np.asarray(light if self.ink else 1 - light)

    def shortlist(self, picture: Array, edges: Array, weights: Array) -> Shortlist:
        """The best by their edges under any pose, and those with most cells just like the probe's.

        All poses against all patterns are one matrix product. `weights` says which cells matter.
        """
        poses = Poses(*map(np.concatenate, zip(self._poses, self._fitting(edges), strict=True)))
        views = sampled(edges[None], poses, self._points).reshape(len(poses.turn), -1)
        views[np.isnan(views)] = 0
        views /= np.maximum(np.sqrt(np.vecdot(views, views)), 1e-6)[:, None]
        shades = picture.ravel()[self._cells] * 255
        weights = np.repeat(weights.ravel(), picture.shape[2])[self._cells] * ~np.isnan(shades)
        shades = np.rint(np.nan_to_num(shades).clip(-255, 510)).astype(np.int16)
        count = len(self._edges)
        best, unmoved, equal = np.empty((3, count), np.float32)
        for part in interruptible_slices(count, _TILE):
            cosines = views @ self._edges[part].astype(np.float32).T
            best[part], unmoved[part] = cosines.max(axis=0), cosines[0]
            equal[part] = (abs(self._shades[part] - shades) <= _EQUAL).astype(np.float32) @ weights
        moved = _top(best / self._lengths, _BY_EDGES)
        found = poses.take((views @ self._edges[moved].astype(np.float32).T).argmax(axis=0))
        in_place = np.union1d(_top(unmoved / self._lengths, _IN_PLACE), _top(equal, _IN_PLACE))
        return Shortlist(moved, found.inverse(), in_place)

    def _fitting(self, edges: Array) -> Poses:
        """Poses that lay the usual pattern over the probe's edges, as for a drawing of any size."""
        centre, radius = _extent(np.square(edges).sum(axis=2))
        zooms = np.clip(radius / self._extent[1], 0.4, 2) * np.repeat([0.9, 1, 1.1], 9) + 0j
        shifts = np.tile(_shifts(*self.sides, 1), 3) * zooms
        return Poses(zooms, centre - zooms * self._extent[0] + shifts)


def _poses_to_try(height: int, width: int) -> Poses:
    """Pattern to probe: no move first, then shifts to 12%, or to 6% with a turn or zoom."""
    far, near = _shifts(height, width, 4), _shifts(height, width, 2)
    turns = np.outer([1, 0.93, 1.07], np.exp(0.11j * np.array([0, -1, 1]))).ravel()[1:]
    return Poses(
        np.concatenate([np.ones(len(far)), np.repeat(turns, len(near))]),
        np.concatenate([far[abs(far).argsort()], np.tile(near, len(turns))]),
    )


def _shifts(height: int, width: int, steps: int) -> Array:
    shares = 0.03 * np.arange(-steps, steps + 1)
    return np.asarray(shares * width + 1j * height * shares[:, None]).ravel()


def _extent(strengths: Floats) -> tuple[complex, float]:
    """The centre of a picture's edges, and their distance from it."""
    points, shares = points_of(*strengths.shape), strengths + 1e-9
    centre = np.average(points, weights=shares)
    return complex(centre), math.sqrt(np.average(np.square(abs(points - centre)), weights=shares))


def _spread(first: int, last: int, most: int) -> Array:
    return np.unique(np.rint(np.linspace(first, last, max(most, 2))).astype(np.intp))


def _top(scores: Array, count: int) -> Array:
    return np.argsort(-scores, kind="stable")[:count]
