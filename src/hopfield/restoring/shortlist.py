"""The stored pictures, reduced for searching, and the shortlist of those that a probe may show."""

import functools
import math
from typing import NamedTuple, cast

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.rows import grown
from hopfield.core.threads import interruptible_slices
from hopfield.patterns.shapes import SHORTEST_SIDE
from hopfield.patterns.stored import BinaryPatterns, Patterns
from hopfield.restoring.outlines import cut_out, outlines_of
from hopfield.restoring.poses import Poses, edges_of, points_of, sampled, slopes_of
from hopfield.restoring.verdict import Kept, sampled_count

_REDUCED_CELLS, _EDGE_POINTS, _SHADES = 72 * 72, 300, 800
"""These bound the time of a search, and the size of the index, whatever the pictures' size."""
_EQUAL = 7
"""Of 255: shades this near are the same."""
_BY_EDGES, _IN_PLACE = 8, 3
"""The lengths of the shortlists. Each candidate costs a fit of its pose and of its cells."""
_AT_ONCE = 2**18
_TILE = 1024


class Shortlist(NamedTuple):
    """Patterns that may be `moved`, each with a rough pose, and ones that may lie `in_place`."""

    moved: Array
    poses: Poses
    in_place: Array


class _Index(NamedTuple):
    """An entry for each picture, over the `number_range` of them all.

    Attributes:
        edges, lengths: at a few points, and the length of that row.
        shades: in a few cells.
        moments: of the strength of its edges: the total, and the sums of q and |q|^2 over points q.
        outlines: of what lies in its `boxes`.
        reduced: the reduced pictures, where they are far smaller than the whole ones.
    """

    edges: Array
    lengths: Array
    shades: Array
    moments: Array
    outlines: Array
    boxes: Array
    reduced: Array


class Thumbnails:
    """For each picture, its edges at a few points, its shades in a few cells and its outline: 5 kB.

    A reduced picture is [row, column, channel] in float32, from 0 to 1 over the patterns' range.
    Its cell stands for `factor` x `factor` of the picture's.
    """

    def __init__(self, patterns: Patterns, kept: Kept) -> None:
        self.shape = height, width, channels = (*patterns.shape, 1)[:3]
        self.low, high = self._range = patterns.number_range
        self.span, self._patterns = (high - self.low) or 1.0, patterns
        wanted = math.ceil(math.sqrt(height * width / _REDUCED_CELLS))
        self.factor = min(wanted, min(height, width) // SHORTEST_SIDE)
        self.is_binary = isinstance(patterns, BinaryPatterns)
        self.is_ink = self.is_binary and self.factor <= 2
        """A binary picture that is reduced further has shades."""
        self.sides = rows, columns = height // self.factor, width // self.factor
        step = math.sqrt(max(1, rows * columns / _EDGE_POINTS))
        self._grid = np.ix_(*(_spread(1, side - 2, round(side / step)) for side in self.sides))
        self._points = points_of(rows, columns)[self._grid]
        self._poses = _poses_to_try(rows, columns)
        self._cells = np.sort(
            np.random.default_rng(0).permutation(rows * columns * channels)[:_SHADES]
        )
        _, self.index = kept.get("thumbnails", (len(patterns), self._range), self._indexed)
        count = sampled_count(len(patterns))
        self._extent, self.ink = kept.get(
            "looks", (count, self._range), lambda _: self._looks(count)
        )

    def reduced(self, rows: Array) -> Array:
        """Rows of numbers as reduced pictures."""
        return self.shaded(self.pooled(rows))

    def pooled(self, rows: Array) -> Array:
        """The means of their blocks of cells. A mean is NaN if all of its cells are."""
        pictures, factor = rows.reshape(-1, *self.shape), self.factor
        if factor == 1:
            return pictures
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
        return np.asarray(means)

    def picture(self, index: int) -> Array:
        """One stored picture, reduced."""
        if self.index.reduced.size:
            return np.asarray(self.index.reduced[index], np.float32)
        return np.asarray(self.reduced(self._patterns.numbers(slice(index, index + 1)))[0])

    def cut_out(self, picture: Array) -> tuple[Array, Array]:
        """A reduced picture's box, and its content. Binary paper is the commoner of its shades."""
        return cut_out(picture, int(np.nanmean(picture) > 0.5) if self.is_ink else None)

    def shaded(self, cells: Array) -> Array:
        """Numbers in float32, from 0 to 1 over the patterns' range."""
        shades = np.subtract(cells, self.low, dtype=np.result_type(cells, np.float32))
        shades /= self.span
        return np.asarray(shades.clip(-1e9, 1e9, out=shades), np.float32)

    def shortlist(self, picture: Array, edges: Array, weights: Array, among: Mask) -> Shortlist:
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
        index, (best, unmoved, equal) = self.index, np.empty((3, len(among)), np.float32)
        for part in interruptible_slices(len(among), _TILE):
            cosines = views @ index.edges[part].astype(np.float32).T / index.lengths[part]
            best[part], unmoved[part] = cosines.max(axis=0), cosines[0]
            equal[part] = (abs(index.shades[part] - shades) <= _EQUAL).astype(np.float32) @ weights
        moved = _top(best, among, _BY_EDGES)
        found = poses.take((views @ index.edges[moved].astype(np.float32).T).argmax(axis=0))
        in_place = np.union1d(_top(unmoved, among, _IN_PLACE), _top(equal, among, _IN_PLACE))
        return Shortlist(moved, found.inverse(), in_place)

    def _indexed(self, before: tuple[object, _Index] | None) -> tuple[object, _Index]:
        """Only the new pictures are read, unless they have widened the range."""
        index = before[1] if before and before[0] == self._range else None
        done, step = len(index.edges) if index else 0, _AT_ONCE // self._patterns.size + 1
        for part in interruptible_slices(len(self._patterns) - done, step):
            pictures = self.reduced(
                self._patterns.numbers(slice(done + part.start, done + part.stop))
            )
            edges, count = edges_of(slopes_of(pictures)), len(pictures)
            some = edges[:, self._grid[0], self._grid[1]].transpose(0, 3, 1, 2).reshape(count, -1)
            boxes, squares = map(np.array, zip(*map(self.cut_out, pictures), strict=True))
            new = _Index(
                np.rint(some * 127).astype(np.int8),
                np.sqrt(np.maximum(np.vecdot(some, some), 1)),
                np.rint(pictures.reshape(count, -1)[:, self._cells] * 255).astype(np.uint8),
                _moments(edges),
                outlines_of(squares),
                boxes,
                pictures[:, : None if self.factor > 5 else 0].astype(np.float16),
            )
            index = _Index(*map(grown, index or [each[:0] for each in new], new))
        return self._range, cast(_Index, index)

    def _looks(self, count: int) -> tuple[tuple[complex, float], int]:
        """Where the edges of the first so many lie, and the end of the range that they use less."""
        shades = self.index.shades[:count]
        return _extent(self.index.moments[:count].sum(axis=0)), int(shades.mean() < 128)

    def _fitting(self, edges: Array) -> Poses:
        """Poses that lay the usual pattern over the probe's edges, as for a drawing of any size."""
        centre, radius = _extent(_moments(edges[None])[0])
        zooms = np.clip(radius / self._extent[1], 0.4, 2) * np.repeat([0.9, 1, 1.1], 9) + 0j
        shifts = np.tile(_shifts(*self.sides, 1), 3) * zooms
        return Poses(zooms, centre - zooms * self._extent[0] + shifts)


@functools.lru_cache(16)
def _poses_to_try(height: int, width: int) -> Poses:
    """Pattern to probe: no move first, then shifts to 12%, or to 6% with a turn or zoom.

    They lie about as far apart as edges are blurred, so that `refined` can reach any pose between.
    """
    far, near = _shifts(height, width, 4), _shifts(height, width, 2)
    turns = np.outer([1, 0.93, 1.07], np.exp(0.11j * np.array([0, -1, 1]))).ravel()[1:]
    return Poses(
        np.concatenate([np.ones(len(far)), np.repeat(turns, len(near))]),
        np.concatenate([far[abs(far).argsort()], np.tile(near, len(turns))]),
    )


def _shifts(height: int, width: int, steps: int) -> Array:
    shares = 0.03 * np.arange(-steps, steps + 1)
    return np.asarray(shares * width + 1j * height * shares[:, None]).ravel()


def _moments(edges: Array) -> Array:
    points, strengths = points_of(*edges.shape[1:3]).ravel(), np.square(edges).sum(axis=3) + 1e-9
    return np.asarray(
        strengths.reshape(len(edges), -1) @ np.transpose([points**0, points, abs(points) ** 2])
    )


def _extent(moments: Array) -> tuple[complex, float]:
    """The centre of some edges, and their distance from it."""
    _, centre, square = moments / moments[0]
    return complex(centre), math.sqrt(max(square.real - abs(centre) ** 2, 1e-9))


def _spread(first: int, last: int, most: int) -> Array:
    return np.unique(np.rint(np.linspace(first, last, max(most, 2))).astype(np.intp))


def _top(scores: Array, among: Mask, count: int) -> Array:
    places = np.flatnonzero(among)
    return places[np.argsort(-scores[places], kind="stable")[:count]]
