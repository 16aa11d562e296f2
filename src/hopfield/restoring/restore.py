"""Around a first run: weigh each probe, line up the doubtful, and turn strangers away.

Most probes are a pattern plus plain noise, which is the network's job. Nothing here changes them.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol, Self, cast

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.options import one_of
from hopfield.core.rows import signs_beyond
from hopfield.core.runs import INVERSE, LIMIT, STORED, UNFAMILIAR, Chunk, Columns
from hopfield.core.threads import cached, check_interrupt, in_chunks
from hopfield.patterns.stored import Patterns
from hopfield.restoring.alignment import Alignment, LinedUp
from hopfield.restoring.evidence import (
    FEWEST_CELLS,
    NEARER_ANOTHER,
    NO_DOUBT,
    OTHER_SCALE,
    Strides,
    resemblance_of,
    strides_of,
    weigh_real,
    weigh_signs,
)
from hopfield.restoring.recognition import Aligner
from hopfield.search.bits import BitIndex
from hopfield.search.costs import COSINE
from hopfield.search.judging import Index
from hopfield.search.reals import RealIndex

_CELLS_A_GROUP = 2**15
_SEARCHES_A_GROUP = 8
_RECORDS = ("trajectory", "output_trajectory", "energies", "times")
"""The columns that have an entry for each state of a run."""


class Restoring(NamedTuple):
    """Whether probes are lined up, and whether strangers are turned away."""

    align: bool
    reject: bool

    @classmethod
    def usual(cls, is_named: bool) -> Self:
        """Both are on, unless a model from the literature is named."""
        return cls(not is_named, not is_named)

    def unless(self, align: bool | None, reject: bool | None) -> "Restoring":
        """These settings, but for those that the user gives."""
        return Restoring(
            self.align if align is None else bool(one_of("align", align, (None, False, True))),
            self.reject if reject is None else bool(one_of("reject", reject, (None, False, True))),
        )


class Cues(Protocol):
    """A batch of probes, as restoring sees it."""

    held: Mask | None

    def cells(self, rows: slice | Array) -> Array:
        """Some probes as the patterns' numbers: signs with 0 if unknown, or values with NaN."""

    def chunk_with(self, rows: Array, cells: Array) -> Chunk:
        """Those probes for the model, with these cells, which are NaN if unknown, as their own."""


class Restorer:
    """Restoring toward these `patterns`, which `index` searches."""

    def __init__(self, patterns: Patterns, index: Index) -> None:
        self._patterns, self._index, self._strides = patterns, index, strides_of(patterns.shape)

    def applies(self, settings: Restoring) -> bool:
        """Whether these settings give it anything to do."""
        is_wanted = settings.reject or (settings.align and self._strides.down > 0)
        return is_wanted and len(self._patterns) > 0 and self._patterns.size >= FEWEST_CELLS

    def weigh(self, cells: Array, ends: Columns) -> None:
        """Add each probe's `doubt` about its closest pattern."""
        index, closest, rival = self._index, ends["closest"], ends["rival"]
        if isinstance(index, BitIndex):
            ends["doubt"] = weigh_signs(index.patterns, closest, rival, cells, self._strides)
            return
        # The columns of a table that vary are no picture.
        space, strides = index.space, Strides() if index.scaling else self._strides
        family = len(space.rows), 0 if strides.down else self._resemblance
        doubts = ends["doubt"] = weigh_real(
            space.rows, closest, rival, index.placed(cells), strides, space.scale, *family
        )
        if space.kind == COSINE:
            doubts[doubts == OTHER_SCALE] = NO_DOUBT

    def restore(
        self,
        ends: Columns,
        cues: Cues,
        settings: Restoring,
        run: Callable[[Chunk], Columns],
        threads: int | None,
    ) -> None:
        """Amend the `ends` of the first run. `run` gives a chunk's, weighed too."""
        match, doubt = ends["match"], ends["doubt"]
        if settings.align and self._strides.down and doubt.any():
            is_inverse = (match == INVERSE) & (ends["distance"] > 2 / 3)
            wanted = (doubt != NO_DOUBT) & (ends["status"] != LIMIT) & ~is_inverse
            if cues.held is not None:
                wanted &= ~cues.held.any(axis=1)
            self._run_again(ends, cues, np.flatnonzero(wanted), run, threads)
        if settings.reject:
            doubt[(doubt == NO_DOUBT) & (ends["nearest"] != ends["closest"])] = NEARER_ANOTHER
            match[(match == STORED) & (doubt != NO_DOUBT)] = UNFAMILIAR

    def ranked(self, cells: Array, count: int, align: bool) -> Columns:
        """The `index` and `distance` of the nearest patterns to each probe, once it is lined up."""
        ranking = self._index.ranked(cells, count)
        if align and self._strides.down:
            self.weigh(cells, found := self._index.closest(cells))
            for row in np.flatnonzero(found["doubt"]):
                if lined := self._lined_up(cells[row], found["closest"][row]):
                    again = (
                        signs_beyond(lined.cells)
                        if isinstance(self._index, BitIndex)
                        else lined.cells
                    )
                    ranking.put(slice(row, row + 1), self._index.ranked(again[None], count))
        return ranking

    @cached
    def _aligner(self) -> Aligner:
        return Aligner(self._patterns)

    @cached
    def _resemblance(self) -> float:
        space = cast(RealIndex, self._index).space
        return resemblance_of(space.rows, space.scale)

    def _lined_up(self, cells: Array, closest: int) -> LinedUp | None:
        check_interrupt()
        if isinstance(self._index, BitIndex):
            cells = np.where(cells, cells, np.float32("nan"))
        return self._aligner.lined_up(cells, closest)

    def _run_again(
        self,
        ends: Columns,
        cues: Cues,
        doubtful: Array,
        run: Callable[[Chunk], Columns],
        threads: int | None,
    ) -> None:
        """A second run counts only if it ends on the pattern that the probe was lined up with."""
        alignments: list[Alignment | None] = [None] * len(ends["status"])

        def run_group(part: slice) -> None:
            found = {
                row: lined
                for row in doubtful[part].tolist()
                if (
                    lined := self._lined_up(
                        cues.cells(slice(row, row + 1))[0], ends["closest"][row]
                    )
                )
            }
            if not found:
                return
            cells = [lined.cells for lined in found.values()]
            again = run(
                cues.chunk_with(
                    np.array(list(found)), np.array(cells) if cells[1:] else cells[0][None]
                )
            )
            for place, (row, lined) in enumerate(found.items()):
                own = again.take(slice(place, place + 1))
                if own["match"][0] == STORED and own["nearest"][0] in lined.copies:
                    own["closest"][:], own["doubt"][:] = own["nearest"], NO_DOUBT
                    for name in own.keys() & _RECORDS:
                        own[name] = [_joined(ends[name][row][:1], own[name][0])]
                    ends.put(slice(row, row + 1), own)
                    alignments[row] = lined.alignment

        size = min(_SEARCHES_A_GROUP, _CELLS_A_GROUP // self._patterns.size + 1)
        in_chunks(run_group, len(doubtful), size, threads, "Lining up")
        ends["alignment"] = alignments


def _joined(start: Array, run: Array) -> Array:
    steps = np.ma.concatenate([start, run])
    return steps if np.ma.is_masked(steps) else np.asarray(steps)
