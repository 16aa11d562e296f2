"""Two layers that correct each other (Kosko 1988). A sweep goes there and back:

    y <- sign(F x),  then  x <- sign(B y)          a unit whose field is 0 keeps its state

No unit is joined to its own layer, so a whole layer of a whole batch is one matrix product.

Graded sweeps use clip(GAIN h, -1, 1) in place of sign(h). A cell in doubt then counts for little
until the other layer has decided it, where a sign would turn its noise into a full error.
"""

from collections.abc import Sequence

import numpy as np

from hopfield.core.arrays import Array, Mask, Signs
from hopfield.core.limits import require_room
from hopfield.core.links import Link, signs_beyond
from hopfield.core.results import CYCLE, FIXED_POINT, LIMIT
from hopfield.core.threads import check_interrupt
from hopfield.dynamics.descent import draw_undecided

GAIN = 1.2
MAX_GRADED_SWEEPS = 30

_AT_REST = 1e-3


class Exchange:
    """One chunk of cues on one thread. Each sequence has an item for each layer.

    Layer 1 moves first, and `links[k]` leads into layer k. After `settle`, `layers` holds where the
    cues ended, and `frames` each one's states along the way, if they are recorded.
    """

    def __init__(
        self,
        links: Sequence[Link],
        cues: Sequence[Signs],
        held: Sequence[Mask | None],
        max_sweeps: int,
        record: bool,
    ) -> None:
        self._links, self._held, self._max_sweeps = links, held, max_sweeps
        self.layers = [cue.copy() for cue in cues]
        self.sweeps = np.zeros(len(cues[0]), np.int64)
        self.status = np.full(len(cues[0]), LIMIT, np.int8)
        self._everyone = np.arange(len(cues[0]))
        self._record, self._recorded_bytes = record, 0
        self.frames = [[self._frame(row)] for row in range(len(cues[0]))] if record else []

    def relax(self) -> None:
        """Graded sweeps: first with the known cells of a partial cue held, then with all free."""
        known = [layer != 0 for layer in self.layers]
        partial = [cells.any(axis=1) & ~cells.all(axis=1) for cells in known]
        self._relax(np.flatnonzero(partial[0] | partial[1]), known)
        self._relax(self._everyone, self._held)

    def settle(self, seeds: Array) -> None:
        """Sweep until nothing changes. Cells still undecided are drawn, and their runs go on."""
        self._alternate(self._everyone)
        # One layer at a time: its undecided cells have no field, so the draw costs no energy.
        for side, layer in enumerate(self.layers):
            if len(drawn := draw_undecided(layer, seeds + np.uint64(side))):
                for row in drawn if self._record else ():
                    self.frames[row][-1] = self._frame(row)
                self._alternate(drawn)

    def _alternate(self, rows: Array) -> None:
        # A layer is stale if the other has changed since its turn; no other layer needs its fields.
        stale = np.ones((2, len(self.sweeps)), bool)
        self.status[rows], done = LIMIT, 0
        marks = [layer.copy() for layer in self.layers]
        while len(rows):
            spent = self.sweeps[rows] >= self._max_sweeps
            self._judge(rows[spent])
            rows, done = rows[~spent], done + 1
            changed = np.zeros(len(self.sweeps), bool)
            for side in (1, 0):
                due = rows[stale[side, rows]]
                new = self._wanted(side, due)
                moved = due[(new != self.layers[side][due]).any(axis=1)]
                self.layers[side][due], stale[side, due] = new, False
                changed[moved] = stale[1 - side, moved] = True
            self._count_sweep(rows)
            self.status[rows[~changed[rows]]] = FIXED_POINT
            rows = self._without_cycles(rows[changed[rows]], marks, done)

    def _wanted(self, side: int, rows: Array) -> Signs:
        new, now = self._links[side].mapped(self.layers[1 - side][rows]), self.layers[side][rows]
        if (held := self._held[side]) is not None:
            new *= ~held[rows]
        new += (new == 0) * now
        return new

    def _judge(self, rows: Array) -> None:
        """Runs that are out of sweeps may yet be at a fixed point."""
        if len(rows):
            still = [(self._wanted(k, rows) == self.layers[k][rows]).all(axis=1) for k in (0, 1)]
            self.status[rows[still[0] & still[1]]] = FIXED_POINT

    def _without_cycles(self, rows: Array, marks: list[Signs], done: int) -> Array:
        """A state marked at each power of two comes back in any cycle (Brent 1980)."""
        now = [layer[rows] for layer in self.layers]
        back = (now[0] == marks[0][rows]).all(axis=1) & (now[1] == marks[1][rows]).all(axis=1)
        self.status[rows[back]] = CYCLE
        if done & (done - 1) == 0:
            marks[0][rows], marks[1][rows] = now
        return np.asarray(rows[~back])

    def _relax(self, rows: Array, held: Sequence[Mask | None]) -> None:
        rows = rows[self.sweeps[rows] < self._max_sweeps]
        graded = [layer[rows].astype(np.float32) for layer in self.layers]
        for step in range(MAX_GRADED_SWEEPS):
            if not len(rows):
                return
            before = graded[0]
            for side in (1, 0):
                drive = self._links[side].sums(graded[1 - side])
                if step == 0 and side == 1:
                    # The layer that moves first would otherwise lose its own cue unread.
                    drive += graded[1]
                drive *= GAIN
                drive.clip(-1, 1, out=drive)
                if (cells := held[side]) is not None:
                    np.copyto(drive, graded[side], where=cells[rows])
                signs = signs_beyond(drive, _AT_REST)
                signs += (signs == 0) * self.layers[side][rows]
                graded[side], self.layers[side][rows] = drive, signs
            self._count_sweep(rows)
            going = (abs(graded[0]).min(axis=1) < 1) & (self.sweeps[rows] < self._max_sweeps)
            going[going] = abs(graded[0][going] - before[going]).max(axis=1) > _AT_REST
            rows, graded = rows[going], [layer[going] for layer in graded]

    def _count_sweep(self, rows: Array) -> None:
        check_interrupt()
        self.sweeps[rows] += 1
        if self._record:
            self._recorded_bytes += len(rows) * sum(layer.shape[1] for layer in self.layers)
            require_room(self._recorded_bytes, "the record of this run", "lower max_sweeps=")
            for row in rows:
                self.frames[row].append(self._frame(row))

    def _frame(self, row: int) -> list[Signs]:
        return [layer[row].copy() for layer in self.layers]
