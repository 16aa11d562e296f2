"""Finding a picture that is cropped, turned or seen from aside, by SIFT (Lowe 2004) and RANSAC."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Contents
from hopfield.core.errors import InputError, needs_extra
from hopfield.core.rows import grown
from hopfield.core.threads import check_interrupt
from hopfield.patterns.stored import Patterns
from hopfield.restoring.verdict import Kept
from hopfield.search.space import Space

_SIDES = 256, 640
"""A picture is scaled until its longer side is within these: small ones have too few keypoints."""
_MOST = 400
"""Keypoints in a stored picture, which keeps its part of the index to 55 kB.

A probe keeps all of its own, since the strongest may belong to whatever surrounds the picture.
"""
_RATIO = 0.8
"""Lowe's: a match is kept if it is this much nearer than the next."""
_COMPARED, _FEWEST_MATCHES = 5, 5
"""Any four matches fit a homography, so another must bear it out."""
_ERROR = 3
"""The cells by which a match may miss, as is OpenCV's default."""


class Keypoints(NamedTuple):
    """Each one's point and SIFT's 128 bytes, and how many there are up to each picture's last."""

    points: Array
    descriptors: Array
    ends: Array

    def views(self, probe: Array) -> Iterator[tuple[int, Array]]:
        """The picture with the most keypoints that one view takes to the probe's, and that view."""
        points, descriptors = _detected(probe)
        if min(len(points), len(self.points)) < _FEWEST_MATCHES:
            return
        nearest = Space(self.descriptors, "euclidean").nearest(descriptors.astype(float))
        leads = 1 - nearest.cost[:, 0] / (nearest.cost[:, 1] + 1e-9)
        votes, found = np.bincount(self.ends.searchsorted(nearest.index[:, 0], "right"), leads), []
        for index in np.argsort(-votes, kind="stable")[:_COMPARED].tolist():
            own = slice(self.ends[index - 1] if index else 0, self.ends[index])
            pairs = opencv().BFMatcher().knnMatch(descriptors, self.descriptors[own], 2)
            good = [
                pair[0]
                for pair in pairs
                if pair[1:] and pair[0].distance < _RATIO * pair[1].distance
            ]
            if len(good) >= _FEWEST_MATCHES:
                sources = self.points[own][[each.trainIdx for each in good]]
                targets = points[[each.queryIdx for each in good]]
                view, fits = opencv().findHomography(
                    sources, targets, opencv().USAC_MAGSAC, _ERROR / _zoom(probe)
                )
                found += [] if view is None else [(int(fits.sum()), index, view)]
        for count, index, view in sorted(found, key=lambda each: -each[0])[:1]:
            if count >= _FEWEST_MATCHES:
                yield index, view / view[2, 2]


def keypoints_of(patterns: Patterns, kept: Kept) -> Keypoints:
    """Those of these pictures. Only the ones that are not yet `kept` are read."""

    def extended(before: Keypoints | None) -> Keypoints:
        found = before or Keypoints(
            np.empty((0, 2), np.float32), np.empty((0, 128), np.uint8), np.empty(0, int)
        )
        for index in range(len(found.ends), len(patterns)):
            check_interrupt()
            picture = patterns.numbers(slice(index, index + 1)).reshape(*patterns.shape[:2], -1)
            points, descriptors = _detected(picture, _MOST)
            end = np.array([len(found.points) + len(points)])
            found = Keypoints(*map(grown, found, (points, descriptors, end)))
        return found

    return kept.get("keypoints", len(patterns), extended)


def keep_saved(saved: Contents, patterns: Patterns, kept: Kept) -> None:
    """Take the keypoints of these pictures from a memory file."""
    points, descriptors, ends = found = Keypoints(**saved)
    shapes = points.shape, descriptors.shape, ends.shape
    if shapes != ((count := ends.max(initial=0), 2), (count, 128), (len(patterns),)):
        raise InputError("its keypoints do not fit its pictures")
    kept.get("keypoints", len(patterns), lambda _: found)


def opencv() -> Any:
    """OpenCV, which is imported only when it is wanted."""
    with needs_extra("photos"):
        import cv2
    return cv2


def _zoom(picture: Array) -> float:
    return float(np.clip(side := max(picture.shape[:2]), *_SIDES) / side)


def _detected(picture: Array, most: int = 0) -> tuple[Array, Array]:
    """(Column, row) from the centre, and descriptor, of the `most` strongest keypoints, or all."""
    cv2, zoom, grey = opencv(), _zoom(picture), picture.mean(axis=2, dtype=float)
    grey = np.nan_to_num(grey - np.nanmean(grey))
    grey = (grey / (np.ptp(grey) or 1)).astype(np.float32)
    how = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=how)
    levels = cv2.normalize(grey, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)
    sift = cv2.SIFT_create(most, enable_precise_upscale=True)
    found, descriptors = sift.detectAndCompute(levels, None)
    points = (np.reshape([each.pt for each in found], (-1, 2)) + 0.5) / zoom
    points -= np.array(picture.shape[1::-1]) / 2
    descriptors = np.array(descriptors if found else (), np.uint8).reshape(-1, 128)
    return points.astype(np.float32), descriptors
