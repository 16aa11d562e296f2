"""Judging a run: which pattern it ended on, and which were nearest to its probe."""

from typing import TypeAlias

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.runs import Columns
from hopfield.search.bits import BitIndex
from hopfield.search.reals import RealIndex

Index: TypeAlias = BitIndex | RealIndex


def judge(index: Index, probes: Array, ends: Columns) -> Columns:
    """Add to a run's columns all that the run did not find out on its way.

    Of the final states: `match`, the `nearest` pattern, the cells that are `wrong`, `overlap` and
    `correlation`. Of the probes: the `closest` pattern, its `rival`, whether the two are
    `ambiguous`, and the `distance` to `nearest`.
    """
    if "match" not in ends:
        ends.update(index.compare(ends["states"]))
    if "closest" not in ends:
        ends.update(index.closest(probes))
    if "distance" not in ends:
        nearest, closest = ends["nearest"], ends["closest"]
        ends["distance"] = index.distances(probes, nearest)
        # Of patterns that are equally near the probe, the one that the run chose is the closest.
        if len(rows := (ends["ambiguous"] & (nearest != closest)).nonzero()[0]):
            is_level = ends["distance"][rows] == index.distances(probes[rows], closest[rows])
            rows = rows[is_level | (nearest == ends["rival"])[rows]]
            ends["rival"][rows], closest[rows] = closest[rows], nearest[rows]
    return ends


def landed(indices: Array) -> Columns:
    """What a run hands over if its final states are exactly these patterns."""
    match, wrong = np.zeros((2, len(indices)), int)
    overlap, correlation = np.ones((2, len(indices)))
    return Columns(
        match=match, nearest=indices.copy(), wrong=wrong, overlap=overlap, correlation=correlation
    )
