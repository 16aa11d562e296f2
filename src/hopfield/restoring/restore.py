"""Around a first run: weigh each probe, line up the doubtful pictures, and give the verdicts.

Most probes are a pattern plus plain noise, which is the network's job. Nothing here changes them.
"""

import math
from collections.abc import Callable
from typing import Any, Literal, NamedTuple, Protocol, Self, TypeAlias

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.options import one_of, real_number
from hopfield.core.rows import signs_beyond
from hopfield.core.runs import INVERSE, LIMIT, MIXTURE, STORED, Chunk, Columns
from hopfield.core.threads import cached, check_interrupt, in_chunks
from hopfield.patterns.coding import is_binary
from hopfield.patterns.stored import Patterns
from hopfield.restoring.aligner import Aligner
from hopfield.restoring.alignment import Alignment, LinedUp
from hopfield.restoring.coincidence import cell_hashes, coincidences
from hopfield.restoring.evidence import (
    FEWEST_CELLS,
    OTHER_UNITS,
    Family,
    Strides,
    strides_of,
    weighed,
)
from hopfield.restoring.keypoints import opencv
from hopfield.restoring.verdict import (
    LEVEL,
    NO_DOUBT,
    OTHER_SCALE,
    PATCHES,
    Kept,
    Strangers,
    give_verdicts,
    sampled_count,
)
from hopfield.search.bits import BitIndex
from hopfield.search.costs import COSINE
from hopfield.search.judging import Index
from hopfield.search.reals import RealIndex

_CELLS_A_GROUP = 2**15
_SEARCHES_A_GROUP = 8
"""Pictures that are lined up share one second run, so long as they are small."""
_STRANGERS, _STRANGERS_CELLS = 200, 2**22
"""So many stored patterns are scored against the rest, or fewer if they are large."""
_RECORDS = ("trajectory", "output_trajectory", "energies", "times")
"""The columns that have an entry for each state of a run."""

Align: TypeAlias = bool | Literal["keypoints"] | None
Reject: TypeAlias = bool | float | None


class Restoring(NamedTuple):
    """How probes are lined up, and which are turned away."""

    align: bool | Literal["keypoints"]
    reject: bool | float

    @classmethod
    def usual(cls, is_named: bool) -> Self:
        """Both are on, unless a model from the literature is named."""
        return cls(not is_named, not is_named)

    def unless(self, align: Align, reject: Reject) -> "Restoring":
        """These settings, but for those that the user gives."""
        if align is reject is None:
            return self
        if one_of("align", align, (None, False, True, "keypoints")) == "keypoints":
            opencv()
        if isinstance(reject, bool | np.bool_):
            reject = bool(reject)
        elif reject is not None:
            reject = real_number("reject", reject, most=1)
        return Restoring(
            self.align if align is None else "keypoints" if align == "keypoints" else bool(align),
            self.reject if reject is None else reject,
        )


class Cues(Protocol):
    """A batch of probes, as restoring sees it."""

    held: Mask | None

    def cells(self, rows: slice | Array) -> Array:
        """Some probes as the patterns' numbers: signs with 0 if unknown, or values with NaN."""

    def chunk_with(self, rows: Array, cells: Array) -> Chunk:
        """Those probes for the model, with these cells, which are NaN if unknown, as their own."""


class Restorer:
    """Restoring toward these `patterns`, which `index` searches.

    What it works out goes into `kept`, which may hold the same for the first of these patterns.
    """

    def __init__(self, patterns: Patterns, index: Index, kept: Kept) -> None:
        self._patterns, self._index, self._kept = patterns, index, kept
        self._is_picture = strides_of(patterns.shape).down > 0

    def applies(self, settings: Restoring) -> bool:
        """Whether these settings give it anything to do. Small binary patterns are exercises."""
        if self._patterns.size < FEWEST_CELLS and isinstance(self._index, BitIndex):
            return False
        is_wanted = settings.reject is not False or (bool(settings.align) and self._is_picture)
        return is_wanted and len(self._patterns) > 0

    def weigh(self, cells: Array, ends: Columns) -> None:
        """Add each probe's `doubt` and `p_value`: about where it ended, or else its closest."""
        leaders, rivals = ends["closest"], ends["rival"]
        if (differ := ends["nearest"] != leaders).any():
            differ &= ends["match"] == STORED
            leaders, rivals = np.where(differ, [ends["nearest"], leaders], [leaders, rivals])
        found = self._weighed(cells, leaders, rivals, self._family)
        ends.update(doubt=found["doubt"], p_value=found["p_value"])
        if not found["p_value"].all():
            # A probe may equal a pattern in a few known cells by coincidence.
            known = cells != 0 if isinstance(self._index, BitIndex) else cells == cells
            is_few = known.sum(axis=1) < min(FEWEST_CELLS, self._patterns.size)
            if len(rows := np.flatnonzero(is_few & (found["p_value"] == 0))):
                ends["p_value"][rows] = coincidences(self._hashes, known[rows], len(self._patterns))

    def restore(
        self,
        ends: Columns,
        cues: Cues,
        settings: Restoring,
        run: Callable[[Chunk], Columns],
        threads: int | None,
    ) -> None:
        """Amend the `ends` of the first run. `run` gives a chunk's, weighed too."""
        doubt = ends["doubt"]
        if doubt.any():
            is_inverse = self._are_inverses(ends, cues)
            doubt[is_inverse & (ends["match"] != STORED)] = NO_DOUBT
            is_searched = (doubt != NO_DOUBT) & (ends["status"] != LIMIT) & ~is_inverse
            is_searched &= bool(settings.align and self._is_picture)
            if cues.held is not None:
                is_searched &= ~cues.held.any(axis=1)
            doubt[~is_searched & (doubt == PATCHES)] = NO_DOUBT
            if len(rows := np.flatnonzero(is_searched)):
                self._run_again(ends, cues, rows, settings.align == "keypoints", run, threads)
                self._spare_mixtures(ends, rows[doubt[rows] == PATCHES])
            ends["p_value"][doubt != NO_DOUBT] = 1
        if settings.reject is False:
            del ends["p_value"]
        else:
            give_verdicts(ends["match"], doubt, ends["p_value"], settings.reject)

    def ranked(self, cells: Array, count: int, align: Align) -> Columns:
        """The `index` and `distance` of the nearest patterns to each probe, once it is lined up."""
        ranking = self._index.ranked(cells, count)
        if align and self._is_picture:
            found = self._index.closest(cells)
            doubt = self._weighed(cells, found["closest"], found["rival"], self._family)["doubt"]
            for row in np.flatnonzero(doubt):
                if lined := self._lined_up(cells[row], found["closest"][row], align == "keypoints"):
                    has_bits = isinstance(self._index, BitIndex)
                    again = signs_beyond(lined.cells) if has_bits else lined.cells
                    ranking.put(slice(row, row + 1), self._index.ranked(again[None], count))
        return ranking

    @cached
    def _aligner(self) -> Aligner:
        return Aligner(self._patterns, self._kept)

    @cached
    def _hashes(self) -> Array:
        """Of a sample with 50 pairs for each pattern, where one pair of twins is a chance of 2%."""
        count = len(self._patterns)
        wanted = min(count, math.isqrt(100 * count), _STRANGERS_CELLS // self._patterns.size)
        places = np.random.default_rng(0).choice(count, wanted, replace=False)
        return cell_hashes(self._patterns.numbers(places))

    @cached
    def _family(self) -> Family:
        index, patterns = self._index, self._patterns
        space = None if isinstance(index, BitIndex) else index.space
        is_table = isinstance(index, RealIndex) and index.scaling is not None
        family = Family(
            len(patterns),
            patterns.size,
            space.rows.shape[1] if space else patterns.size,
            Strides() if is_table else strides_of(patterns.shape),
            is_binary=space is None,
            is_table=is_table,
            has_units=space is not None and space.kind != COSINE,
            strangers=Strangers.of(np.empty(0)),
        )
        count = sampled_count(len(patterns))
        units = space and (space.scale, is_table * len(patterns))
        sample = self._kept.get("rows", (count, units), lambda _: self._sampled(family, count))
        return family._replace(**sample)

    def _sampled(self, family: Family, count: int) -> dict[str, Any]:
        """How some of the first `count` patterns fare as probes among the rest of those."""
        wanted = min(count, _STRANGERS, _STRANGERS_CELLS // family.size)
        places = np.random.default_rng(0).choice(count, wanted, replace=False)
        cells, first = self._patterns.numbers(places), self._index.first(count)
        # The nearest to each is itself. Copies count once.
        near, rows = np.unique(first.neighbours(cells, 3), return_index=True, axis=0)
        rows, near = rows[near[:, 1] >= 0], near[near[:, 1] >= 0]
        leaders, rivals = near[:, 1], np.where(near[:, 2] < 0, near[:, 1], near[:, 2])
        family = family._replace(patterns=count, has_two_values=is_binary(cells))
        found = self._weighed(cells[rows], leaders.copy(), rivals, family)
        return {
            "has_two_values": family.has_two_values,
            "strangers": Strangers.of(found["score"][leaders != rivals]),
            "trusts_noise": bool(np.sum(found["p_value"] <= LEVEL) <= LEVEL * len(rows)),
            "spacing": float(np.median(found["mean_square"])) if len(rows) else 0.0,
        }

    def _weighed(self, cells: Array, leaders: Array, rivals: Array, family: Family) -> Columns:
        if isinstance(index := self._index, BitIndex):
            return weighed(index.patterns, cells, leaders, rivals, family)
        found = weighed(index.space.measure, index.placed(cells), leaders, rivals, family)
        if index.scaling and family.has_units:
            # Scaling moves the origin, and so hides a probe whose values are all far too small.
            own, theirs = (
                np.nansum(abs(each + 0.0 * cells), axis=1)
                for each in (cells, index.patterns[leaders])
            )
            is_small = (OTHER_UNITS * own < theirs) & (found["mean_square"] > family.spacing)
            found["doubt"][is_small] = OTHER_SCALE
        return found

    def _are_inverses(self, ends: Columns, cues: Cues) -> Mask:
        """Which doubtful probes are like the inverse of a pattern, and so are no damaged copy."""
        is_inverse, rows = np.zeros(len(ends["doubt"]), bool), np.flatnonzero(ends["doubt"])
        if isinstance(self._index, BitIndex):
            found = self._index.closest(cells := -cues.cells(rows))
            doubt = self._weighed(cells, found["closest"], found["rival"], self._family)["doubt"]
            # Twice as many cells side with the inverse as against it.
            is_mostly = self._index.distances(cells, found["closest"]) < 1 / 3
            is_mostly &= (doubt == PATCHES) & (ends["match"][rows] == INVERSE)
            is_inverse[rows] = (doubt == NO_DOUBT) | is_mostly
        return is_inverse

    def _spare_mixtures(self, ends: Columns, rows: Array) -> None:
        """A mixture of pictures differs from each of them in patches, and is no stranger."""
        ends["doubt"][rows[ends["match"][rows] == MIXTURE]] = NO_DOUBT

    def _lined_up(self, cells: Array, closest: int, by_keypoints: bool) -> LinedUp | None:
        check_interrupt()
        if isinstance(self._index, BitIndex):
            cells = np.where(cells, cells, np.float32("nan"))
        return self._aligner.lined_up(cells, closest, by_keypoints)

    def _run_again(
        self,
        ends: Columns,
        cues: Cues,
        doubtful: Array,
        by_keypoints: bool,
        run: Callable[[Chunk], Columns],
        threads: int | None,
    ) -> None:
        """A second run counts only if it ends on the pattern that the probe was lined up with."""
        alignments: list[Alignment | None] = [None] * len(ends["status"])

        def run_group(part: slice) -> None:
            found = {}
            for row in doubtful[part].tolist():
                cells = cues.cells(slice(row, row + 1))[0]
                if lined := self._lined_up(cells, ends["closest"][row], by_keypoints):
                    found[row] = lined
            if not found:
                return
            probes = [lined.cells for lined in found.values()]
            stack = np.array(probes) if probes[1:] else probes[0][None]
            again = run(cues.chunk_with(np.array(list(found)), stack))
            for place, (row, lined) in enumerate(found.items()):
                own = again.take(slice(place, place + 1))
                if own["match"][0] == STORED and own["nearest"][0] in lined.copies:
                    own["closest"][:], own["doubt"][:] = own["nearest"], NO_DOUBT
                    own["p_value"][:] = 1 if own["ambiguous"][0] else lined.p_value
                    for name in own.keys() & _RECORDS:
                        own[name] = [_joined(ends[name][row][:1], own[name][0])]
                    ends.put(slice(row, row + 1), own)
                    alignments[row] = lined.alignment
                elif ends["match"][row] != STORED or ends["nearest"][row] in lined.copies:
                    ends["doubt"][row], ends["p_value"][row] = NO_DOUBT, lined.p_value

        size = min(_SEARCHES_A_GROUP, _CELLS_A_GROUP // self._patterns.size + 1)
        in_chunks(run_group, len(doubtful), size, threads, "Lining up")
        ends["alignment"] = alignments


def _joined(start: Array, run: Array) -> Array:
    steps = np.ma.concatenate([start, run])
    return steps if np.ma.is_masked(steps) else np.asarray(steps)
