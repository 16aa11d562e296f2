"""A batch of runs: the chunks that threads share, where each run ended, and what it went through.

A model's run gives `Columns`, to which judging and restoring add their own. Every run has `states`,
`status` and `sweeps`; a `Result` shows each column under the same name.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.errors import require_room
from hopfield.core.threads import Lock, in_chunks, single_threaded_blas

STATUSES = np.array(["fixed_point", "cycle", "limit"])
FIXED_POINT, CYCLE, LIMIT, RUNNING = range(4)

MATCHES = np.array(["stored", "inverse", "mixture", "spurious", "unfamiliar", "silent", "similar"])
STORED, INVERSE, MIXTURE, SPURIOUS, UNFAMILIAR, SILENT, SIMILAR = range(7)

NEAR = 0.9
"""The least correlation with a pattern at which a state counts as near it."""

_allocating = Lock()


class Chunk(NamedTuple):
    """The probes that one thread runs together, their clamped cells, and their place in a batch."""

    rows: Array
    held: Mask | None
    part: slice | Array

    def subset(self, rows: Array) -> "Chunk":
        """Some of these probes, by their places in this chunk."""
        part = self.part.start + rows if isinstance(self.part, slice) else self.part[rows]
        return Chunk(self.rows[rows], None if self.held is None else self.held[rows], part)


class Update(NamedTuple):
    """One unit's turn: the field that it saw, the value that it took, and the energy after."""

    sweep: int
    unit: int
    field: float
    state: int
    energy: float


class Columns(dict[str, Any]):
    """Arrays by name, each with an entry for each probe. A record, being ragged, is a list."""

    def take(self, part: slice | Array) -> "Columns":
        """The entries of some probes."""
        taken = Columns()
        for name, column in self.items():
            is_picked = isinstance(column, list) and not isinstance(part, slice)
            picked = [column[row] for row in cast(Array, part)] if is_picked else None
            taken[name] = picked if is_picked or column is None else column[part]
        return taken

    def put(self, part: slice | Array, other: "Columns") -> None:
        """Give some probes the entries of `other`. Threads may put different probes at once."""
        for name, new in other.items():
            if np.ma.isMaskedArray(new):
                with _allocating:
                    if not np.ma.isMaskedArray(self[name]):
                        self[name] = np.ma.masked_array(self[name], mask=False)
            if isinstance(new, list) and not isinstance(part, slice):
                for row, entry in zip(part.tolist(), new, strict=True):
                    self[name][row] = entry
            else:
                self[name][part] = new


def gathered(
    run: Callable[[slice], Columns], count: int, size: int, threads: int | None
) -> Columns:
    """The columns of a whole batch, from `run` on each chunk. An empty batch has them too."""
    if count <= size:
        with single_threaded_blas:
            return run(slice(0, count))
    whole = Columns()

    def fill(part: slice) -> None:
        some = run(part)
        with _allocating:
            for name, column in () if whole else some.items():
                is_list = isinstance(column, list)
                whole[name] = (
                    [None] * count
                    if is_list
                    else np.empty((count, *column.shape[1:]), column.dtype)
                )
        whole.put(part, some)

    in_chunks(fill, count, size, threads, "Recalling")
    return whole


class Recorder:
    """A list of frames. A frame is some probes, with a state and perhaps more for each of them."""

    def __init__(self) -> None:
        self._frames: list[tuple[Array, ...]] = []
        self._bytes = 0

    def add(self, rows: Array, *columns: Array) -> None:
        """Keep one more step of these probes. The columns must not be changed afterwards."""
        self._frames.append((rows, *columns))
        self.count_bytes(sum(column.nbytes for column in columns))

    def count_bytes(self, size: int) -> None:
        """Refuse a record that grows past the limit on memory."""
        self._bytes += size
        require_room(self._bytes, "the record of this run", "lower max_sweeps=, or record less")

    def amend(self, probes: Mask, *columns: Array) -> None:
        """Count a change made between steps as part of the last one, and never of the start."""
        left = probes.copy()
        for rows, *kept in reversed(self._frames[1:]):
            due = left[rows]
            for old, new in zip(kept, columns, strict=True):
                old[due] = new[rows[due]]
            left[rows] = False
        self.add(np.flatnonzero(left), *(column[left] for column in columns))

    def restart(self, rows: Array) -> None:
        """Drop all but the start of these probes' runs."""
        for place, frame in enumerate(self._frames[1:], 1):
            kept = ~np.isin(frame[0], rows)
            self._frames[place] = tuple(column[kept] for column in frame)

    def runs(self) -> list[list[Array]]:
        """For each column, each probe's steps."""
        rows, *columns = map(np.concatenate, zip(*self._frames, strict=True))
        order, lengths = rows.argsort(kind="stable"), np.bincount(rows)
        return [split_runs(column[order], lengths) for column in columns]


def split_runs(steps: Array, lengths: Array) -> list[Array]:
    """The steps of several runs, end to end, as an array for each."""
    ends = lengths.cumsum().tolist()
    return [steps[start:end] for start, end in zip([0, *ends], ends, strict=False)]
