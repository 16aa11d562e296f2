"""The search before the network: which readings of a doubtful picture to try, and which to take."""

import math
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.threads import cached, check_interrupt
from hopfield.patterns.stored import Patterns
from hopfield.restoring.alignment import LinedUp, undone
from hopfield.restoring.evidence import BY_CHANCE
from hopfield.restoring.keypoints import keypoints_of
from hopfield.restoring.outlines import (
    FLIPS,
    cut_inside,
    flipped,
    has_strokes,
    is_drawing,
    outlines_of,
    scribbles,
    seen_through,
    view_between,
)
from hopfield.restoring.poses import UNMOVED
from hopfield.restoring.recognition import Recognized, recognitions
from hopfield.restoring.shortlist import Thumbnails
from hopfield.restoring.verdict import LEVEL, Kept, Strangers, p_value, sampled_count

_LEAST_ODDS = 0.5
"""At these, a picture loses twice as much as it wins, and is unfamiliar."""
_BEHIND = 1.5
"""An outline that is half again as far off as the nearest is far behind."""
_STRANGERS = 30
"""So many stored pictures are searched for among the rest: enough for a p-value below 0.05."""


class _Reading(NamedTuple):
    """What was `seen` in the probe's `shades`, which have been through any `view`."""

    seen: Recognized
    shades: Array
    view: Array | None


class Aligner:
    """Lines probes up with these pictures. A probe is a row of their numbers, NaN where unknown."""

    def __init__(self, patterns: Patterns, kept: Kept) -> None:
        self._patterns, self._thumbnails, self._kept = patterns, Thumbnails(patterns, kept), kept
        self._sample = sampled_count(len(patterns)), patterns.number_range

    def lined_up(self, probe: Array, closest: int, by_keypoints: bool) -> LinedUp | None:
        """The probe with its damage undone, or None if it shows none of the pictures.

        It takes the first reading that is sure, or else a drawing's, or else the best.
        """
        thumbnails, everything = self._thumbnails, np.ones(len(self._patterns), bool)
        if not _has_content(picture := thumbnails.reduced(probe)[0]):
            return None
        whole = thumbnails.shaded(probe).reshape(thumbnails.shape)
        readings, found = self._readings(whole, picture, everything, [closest]), []
        if by_keypoints:
            views = keypoints_of(self._patterns, self._kept).views(whole)
            readings = chain(readings, self._through(views, whole, everything))
        odds = _LEAST_ODDS
        for reading in readings:
            if reading.seen.odds > odds:
                odds = reading.seen.odds
                chance = p_value.py_func(math.log1p(odds), self._strangers)  # type: ignore[attr-defined]
                found.append((reading, chance))
                if chance <= LEVEL:
                    break
        else:
            if drawing := self._drawing(whole, picture, found[-1][0].seen if found else None):
                found.append((drawing, 1.0))
        for (seen, shades, view), chance in reversed(found):
            if lined := undone(shades, seen, self._patterns, thumbnails, view):
                return lined._replace(p_value=chance)
        return None

    def _readings(
        self, whole: Array, picture: Array, among: Mask, hints: list[int]
    ) -> Iterator[_Reading]:
        """As the probe lies; and then, if it has shades, flipped, turned or out of its border."""
        for seen in recognitions(self._thumbnails, picture, among, hints):
            yield _Reading(seen, whole, None)
        if self._thumbnails.is_ink:
            return
        # A plain ground may be the picture's own, or else a border around it.
        index, (box, square) = self._thumbnails.index, self._thumbnails.cut_out(picture)
        outlines = outlines_of(
            np.vstack([flipped(each) for each in (square, *cut_inside(picture, box))])
        )
        alike = np.where(among[:, None], index.outlines[: len(among)] @ outlines.T, -1)
        best, way = divmod(int(alike.argmax()), len(outlines))
        own = index.boxes[best] if way < len(FLIPS) else np.array([(0, 0), picture.shape[1::-1]])
        factor = len(whole) // len(picture)
        view = view_between(own * factor, FLIPS[way % len(FLIPS)], box * factor)
        if not np.allclose(view, np.eye(3)):
            yield from self._through([(best, view)], whole, among)

    def _through(
        self, views: Iterable[tuple[int, Array]], whole: Array, among: Mask
    ) -> Iterator[_Reading]:
        """The readings through each view, which a pattern has proposed."""
        is_binary = self._thumbnails.is_binary and whole.size == self._patterns.size
        for index, view in views:
            picture = shades = seen_through(view, whole, is_binary)
            if shades.shape[:2] != self._thumbnails.sides:
                picture = self._thumbnails.pooled(shades)[0].astype(np.float32)
            if _has_content(picture):
                for seen in recognitions(self._thumbnails, picture, among, [index]):
                    yield _Reading(seen, shades, view)

    def _drawing(self, whole: Array, picture: Array, rival: Recognized | None) -> _Reading | None:
        """A drawing whose outline is more like a stored drawing's than a scribble's would be.

        To overrule a `rival` reading, it must be as like as one pattern usually is to the next,
        and the rival must lose more than it wins or be far behind in its outline.
        """
        thumbnails = self._thumbnails
        box, square = thumbnails.cut_out(picture)
        alike = thumbnails.index.outlines @ outlines_of(square[None])[0]
        pattern = thumbnails.picture(best := int(alike.argmax()))
        if not (is_drawing(pattern) and has_strokes(picture)):
            return None
        if alike[best] <= max(self._by_chance[: 2 if rival else 1]):
            return None
        if rival and rival.odds > 1 and 1 - alike[rival.copies[0]] < _BEHIND * (1 - alike[best]):
            return None
        view = view_between(
            thumbnails.index.boxes[best] * thumbnails.factor, FLIPS[0], box * thumbnails.factor
        )
        seen = Recognized(np.array([best]), UNMOVED, np.ones(picture.shape[:2]), 0)
        return _Reading(seen, seen_through(view, whole, thumbnails.is_binary), view)

    @cached
    def _by_chance(self) -> tuple[float, float]:
        """The correlations of outlines that few scribbles reach, and that half the patterns do."""

        def quantile(_: object) -> tuple[float, float]:
            outlines = self._thumbnails.index.outlines[: self._sample[0]]
            alike = outlines @ outlines[:: len(outlines) // _STRANGERS + 1].T
            # An outline that is all but the same is the pattern's own, or a copy's.
            usual = np.median(alike.max(axis=0, where=alike < 0.999, initial=0))
            return np.quantile((outlines @ scribbles().T).max(axis=0), 1 - BY_CHANCE), usual

        return self._kept.get("scribbles", self._sample, quantile)

    @cached
    def _strangers(self) -> Strangers:
        return self._kept.get("pictures", self._sample, self._scored)

    def _scored(self, _: object) -> Strangers:
        """Some of the first pictures, each among those that differ from it. Copies count once."""
        count, thumbnails, scores = self._sample[0], self._thumbnails, []
        is_new, cells = np.ones(count, bool), (thumbnails.index.edges, thumbnails.index.shades)
        for index in np.random.default_rng(0).permutation(count)[:_STRANGERS].tolist():
            check_interrupt()
            others = np.any([(each[:count] != each[index]).any(axis=1) for each in cells], axis=0)
            if (
                is_new[index]
                and others.any()
                and _has_content(picture := thumbnails.picture(index))
            ):
                readings = self._readings(picture, picture, others, [])
                scores.append(math.log1p(max(each.seen.odds for each in readings)))
            is_new &= others
        return Strangers.of(np.array(scores))


def _has_content(picture: Array) -> bool:
    """Whether its shades vary, within the six digits that float32 keeps."""
    known = picture[picture == picture]
    return bool(known.size and np.ptp(known) > 1e-6 and abs(known).max() < 1e6)
