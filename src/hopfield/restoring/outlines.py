"""A picture's outline, which is the same wherever it lies on a plain ground, and at any size.

What lies in the box around its content is scaled to a small square. The outline is the strength of
its edges in eight directions, blurred so that strokes may bend (Liu et al. 2004). It names a
freehand drawing, and it shows how a picture was flipped, turned or framed.

A *view* is a 3 x 3 matrix that takes a pattern's point (column, row, 1) to the probe's.
"""

import functools

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.threads import interruptible_slices
from hopfield.patterns.shapes import SHORTEST_SIDE
from hopfield.restoring.poses import UNMOVED, points_of, sampled, smoothed

_SIDE, _BLUR, _STEP = 24, 2.0, 3
"""The square is read at 8 x 8 places, each blurred far enough to meet the next."""
_PLAIN = 0.1
"""A border is plain if it keeps within this share of the picture's range, as JPEG's ripples do."""
_SCRIBBLES = 100
"""Enough to show what one in a hundred reaches."""
_DIRECTIONS = np.exp(0.25j * np.pi * np.arange(8))[:, None, None]

FLIPS = [
    np.array(matrix) * signs
    for matrix in ([[1, 0], [0, 1]], [[0, 1], [1, 0]])
    for signs in ([1, 1], [-1, 1], [1, -1], [-1, -1])
]
"""The eight ways to lay a square on itself, with no change first."""


def cut_out(picture: Array, paper: int | None) -> tuple[Array, Array]:
    """The box around a picture's content, and what lies in it as a small grey square with a margin.

    The box has its centre and its sides, each as (column, row). The ground is the `paper`, or else
    what three corners share. In the square, the shorter side is sqrt(sin(r pi / 2)) of the longer
    for a ratio of sides r, so that an I stays narrower than an O.
    """
    corners = picture[[0, 0, -1, -1], [0, -1, 0, -1]]
    slack = _PLAIN * np.ptp(np.nan_to_num(picture))
    ground = np.sort(corners, axis=0)[1] if paper is None else np.full(picture.shape[2], paper)
    content = np.nan_to_num(abs(picture - ground).max(axis=2))
    if paper is None and (abs(corners - ground).max(axis=1) > slack).sum() > 1:
        content[:], ground = 1, np.nan
    profiles = content.max(axis=0), content.max(axis=1)
    ends = np.array([[_margin(each[::way], slack) for each in profiles] for way in (1, -1)])
    centre, sides = (ends[0] - ends[1]) / 2, np.maximum(picture.shape[1::-1] - ends.sum(axis=0), 1)
    across, down = sides / np.sqrt(np.sin(sides / sides.max() * np.pi / 2)) / _SIDE
    grid = points_of(_SIDE + 4, _SIDE + 4)
    points = complex(*centre) + grid.real * across + 1j * grid.imag * down
    grey = smoothed(picture.mean(axis=2), round(4 * sides.max() / _SIDE + 1) / 8)
    square = sampled(grey[None, ..., None], UNMOVED, points).reshape(grid.shape)
    return np.array([centre, sides]), np.nan_to_num(square, nan=np.mean(ground))


def cut_inside(picture: Array, box: Array) -> list[Array]:
    """The square of what lies within a border, if the `box` could be one's."""
    frame = np.array(picture.shape[1::-1])
    if (box[1] == frame).all() or box[1].min() < SHORTEST_SIDE / 2:
        return []
    # Almost a cell goes from each side, since it may be partly border.
    ends = box[0] + (frame + np.outer([-1, 1], box[1] - 1.9)) / 2
    (left, top), (right, bottom) = np.rint(ends).astype(int)
    return [cut_out(picture[top:bottom, left:right], None)[1]]


def is_drawing(picture: Array) -> bool:
    """Whether it has strokes, most of its rim is paper, and most other cells are fully ink."""
    grey = picture.mean(axis=2)
    rim = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    ink = abs(grey - np.median(rim)) / (np.ptp(grey) + 1e-9)
    has_paper = np.mean(abs(rim - np.median(rim)) < _PLAIN * np.ptp(grey)) > 3 / 4
    is_solid = 2 * np.count_nonzero(ink > 2 / 3) > np.count_nonzero(ink > _PLAIN)
    return bool(has_paper and is_solid and has_strokes(picture))


def has_strokes(picture: Array) -> bool:
    """Whether a blur leaves twice as much of it as it would of static."""
    grey = np.nan_to_num(picture.mean(axis=2), nan=float(np.nanmean(picture)))
    return bool(smoothed(grey, 1).var() > grey.var() / (2 * np.pi))


@functools.cache
def scribbles() -> Array:
    """The outlines of some lines through a few random points."""
    random, squares = np.random.default_rng(0), []
    for turns in np.resize(range(4, 12), _SCRIBBLES):
        points, picture = random.random((2, turns)) * 46, np.zeros((48, 48, 1), np.float32)
        path = [
            np.interp(np.arange(0, turns, 0.01), range(turns), each).astype(int) for each in points
        ]
        picture[*path] = picture[path[0] + 1, path[1]] = picture[path[0], path[1] + 1] = 1
        squares.append(cut_out(picture, 0)[1])
    return outlines_of(np.array(squares))


def outlines_of(squares: Array) -> Array:
    """Rows of length 1 and mean 0, whose products are correlations."""
    down, across = np.nan_to_num(np.gradient(squares, axis=(1, 2)))
    slopes = (across + 1j * down)[:, None] / _DIRECTIONS
    # A slope is shared between the two directions that it lies between.
    planes = (slopes.real - abs(slopes.imag)).clip(0).astype(np.float32)
    roots = np.sqrt(smoothed(planes, _BLUR)[..., ::_STEP, ::_STEP]).reshape(len(squares), -1)
    roots -= roots.mean(axis=1, keepdims=True)
    return np.asarray(roots / (np.linalg.norm(roots, axis=1, keepdims=True) + 1e-9))


def flipped(square: Array) -> Array:
    """As its pattern would be under each of `FLIPS`."""
    return np.array(
        [
            (square.T if flip[0, 1] else square)[:: flip[:, 1].sum(), :: flip[:, 0].sum()]
            for flip in FLIPS
        ]
    )


def view_between(own: Array, flip: Array, probes: Array) -> Array:
    """The view that takes a pattern's box to a probe's."""
    view = np.eye(3)
    view[:2, :2] = probes[1, :, None] * flip / own[1]
    view[:2, 2] = probes[0] - view[:2, :2] @ own[0]
    return view


def seen_through(view: Array, picture: Array, is_binary: bool) -> Array:
    """The probe in its pattern's frame, with NaN where it does not reach."""
    height, width, channels = picture.shape
    seen = np.empty(picture.shape, np.float32)
    for band in interruptible_slices(height, 2**16 // width + 1):
        points = points_of(height, width, np.arange(height)[band])
        across, down, depth = (row[0] * points.real + row[1] * points.imag + row[2] for row in view)
        points = (across + 1j * down) / np.maximum(depth, 1e-9)
        seen[band] = sampled(picture[None], UNMOVED, points)[0].T.reshape(-1, width, channels)
    return np.rint(seen) if is_binary else seen


def _margin(profile: Array, slack: float) -> float:
    """The lines before the content starts. One that is fainter than the next is partly margin."""
    first = int((profile > slack).argmax())
    return first + 1 - float(profile[first] / profile[first : first + 2].max()) if first else 0.0
