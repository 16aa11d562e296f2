"""One recall, for every model: read the probes, run them in chunks, judge the ends, and restore."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Mask, Seed, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import generator, numbers, one_of
from hopfield.core.runs import FIXED_POINT, UNFAMILIAR, Chunk, Columns, gathered, split_runs
from hopfield.core.threads import Lock, cached, thread_count
from hopfield.kernels.streams import new_streams
from hopfield.models.base import BatchModel, Job
from hopfield.patterns.codecs import Codec
from hopfield.patterns.coding import SIGNS, UNSEEN, Coding, Zero
from hopfield.patterns.shapes import held_cells, is_batch
from hopfield.patterns.stored import BinaryPatterns, Patterns
from hopfield.patterns.tables import by_name
from hopfield.restoring.restore import Align, Reject, Restorer, Restoring
from hopfield.restoring.verdict import EMPTY_MEMORY, Kept
from hopfield.search.bits import BitIndex
from hopfield.search.judging import Index, judge

_CELLS_IN_WORK = 2**26
"""A probe's cell may take 35 bytes of work space, so large photographs get fewer threads."""
EMPTY = "this memory is empty; add a pattern first"

_NAMING_A_MODEL = ("update", "order", "temperature", "beta")
"""A recall that is given one of these asks for the network alone."""


@dataclass(eq=False)
class Probes:
    """One probe a row, in the model's numbers, and the cells that `clamp=` holds.

    Attributes:
        shape: of one probe as it came: the patterns' shape, or flat.
        cued: the patterns that the probes are copies of.
        side: the cells of a row that show those: all, or one side of a pair.
    """

    rows: Array
    held: Mask | None
    codec: Codec
    shape: Shape
    is_batch: bool
    cued: Patterns
    side: slice

    @classmethod
    def read(
        cls,
        probes: Any,
        cued: Patterns,
        codec: Codec,
        zero: Zero = None,
        clamp: Any = False,
        threads: int | None = 1,
        name: str = "probe",
    ) -> "Probes":
        """Check the user's probe, or batch of them. Columns that have names are matched by them."""
        array = numbers(name, by_name(probes, cued.header, name))
        batch = is_batch(array, cued.shape, name)
        require_room(array.size * codec.itemsize, f"these {name}s", "give fewer at a time")
        if codec == UNSEEN and not len(cued):
            codec = SIGNS if (array < 0).any() else Coding(0, 255 if 255 in array else 1, "int64")
        rows = codec.read_probes(array, zero, name, threads).reshape(-1, cued.size)
        held = None
        if clamp is not False:
            mask = by_name(clamp, cued.header, "clamp", missing=False)
            held = held_cells(mask, codec.known(rows), cued.shape)
        return Probes(rows, held, codec, array.shape[batch:], batch, cued, slice(None))

    def __len__(self) -> int:
        return len(self.rows)

    def chunk(self, part: slice) -> Chunk:
        return Chunk(self.rows[part], None if self.held is None else self.held[part], part)

    def cells(self, rows: slice | Array) -> Array:
        """Some probes as the `cued` patterns' numbers."""
        return self.codec.cells(self.rows[rows])[:, self.side]

    def chunk_with(self, rows: Array, cells: Array) -> Chunk:
        """Those probes with these cells, which are NaN if unknown, in place of their own."""
        if not isinstance(self.cued, BinaryPatterns):
            return Chunk(cells, None, rows)
        whole = self.rows[rows]
        whole[:, self.side] = self.codec.read_probes(cells, "unknown", "probe", 1)
        return Chunk(whole, None, rows)

    def each(self, column: Array) -> Any:
        """A batch's column, or one probe's entry."""
        if self.is_batch:
            return column
        return column.item() if column.ndim == 1 else column[0]

    def decode(self, ends: Columns) -> None:
        """Put the states in the probes' shape and the patterns' coding."""
        ends["states"] = states = self.codec.decode(ends["states"]).reshape(-1, *self.shape)
        low, high = self.cued.number_range
        if max(-low, high) >= 2**53 and states.dtype.kind in "iu":
            # A run's float64 rounds such whole numbers, so the patterns supply their own.
            own = self.cued.values(ends["nearest"]).reshape(states.shape)
            np.copyto(states, own, where=own.astype(float) == states.astype(float))
        if "trajectory" in ends:
            ends["trajectory"] = decoded_runs(ends["trajectory"], self.codec.decode, self.shape)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A memory's whole state. A change makes a new one, so a recall needs no lock.

    Attributes:
        made: what the model made of the stored rows.
        rng: for the recalls that bring none.
        changing: lets one thread at a time go from a snapshot to the next.
        kept: what restoring has worked out from the stored cues, or from the first of them.
    """

    model: BatchModel
    stored: Patterns
    made: Any
    restoring: Restoring
    rng: np.random.Generator | None
    changing: Lock
    kept: Kept
    _restorers: dict[Patterns, Restorer] = field(default_factory=dict, init=False)

    @property
    def learned(self) -> Any:
        """`made`, for all that an empty memory cannot do."""
        if self.made is None:
            raise InputError(EMPTY)
        return self.made

    @property
    def is_empty(self) -> bool:
        """False for a network from weights, which runs with no patterns."""
        return not (len(self.stored) or self.model.is_given)

    @cached
    def index(self) -> Index:
        """What probes are compared with."""
        return self.model.index(self.stored.cues.rows, self.learned)

    def restorer(self, cued: Patterns) -> Restorer:
        """Toward the patterns, or toward one side of the pairs."""
        if cued not in self._restorers:
            is_own = cued is self.stored.cues
            index, kept = (self.index, self.kept) if is_own else (BitIndex(cued.rows), Kept())
            self._restorers.setdefault(cued, Restorer(cued, index, kept))
        return self._restorers[cued]

    def recall(
        self,
        probes: Probes,
        options: dict[str, Any],
        align: Align,
        reject: Reject,
        rng: Seed,
        threads: int | None,
    ) -> Columns:
        """The columns of a `Result`. The `options` are for the model's run."""
        is_named = any(options.get(name) is not None for name in _NAMING_A_MODEL)
        usual = Restoring.usual(is_named) if is_named else self.restoring
        restoring = usual.unless(align, reject)
        if not self.model.records_updates:
            one_of("record", options["record"], (False, True))
        if self.is_empty:
            return _strangers(probes)
        restorer = self.restorer(probes.cued)
        is_restored = restorer.applies(restoring)
        if not (rng is None or (isinstance(rng, int) and rng >= 0)):
            generator(rng)  # A bad one is refused even by a run that draws nothing.
        streams = partial(new_streams, self.rng if rng is None else rng)
        run, size = self.model.runner(
            self.learned, Job(len(probes), streams, is_restored), **options
        )

        def finished(chunk: Chunk) -> Columns:
            ends = run(chunk)
            if len(self.stored):
                judge(self.index, cells := probes.codec.cells(chunk.rows), ends)
                if is_restored:
                    restorer.weigh(cells[:, probes.side], ends)
            probes.decode(ends)
            return ends

        if threads is not None or len(probes) > 1:
            threads = min(thread_count(threads), _CELLS_IN_WORK // probes.rows.shape[1] + 1)
        ends = gathered(lambda part: finished(probes.chunk(part)), len(probes), size, threads)
        if is_restored:
            restorer.restore(ends, probes, restoring, finished, threads)
        return ends


def _strangers(probes: Probes) -> Columns:
    """What an empty memory makes of any probes: it leaves them as they are."""
    none = np.zeros(len(probes), int)
    ends = Columns(states=probes.rows.copy(), status=none + FIXED_POINT, sweeps=none, wrong=none)
    ends.update(match=none + UNFAMILIAR, nearest=none - 1, closest=none - 1)
    ends.update(rival=none - 1, p_value=none + 1.0, doubt=none + EMPTY_MEMORY)
    ends.update(ambiguous=none < 0, repeated=none < 0)
    ends.update(dict.fromkeys(("energy", "overlap", "correlation", "distance"), none + np.nan))
    probes.decode(ends)
    return ends


def decoded_runs(runs: list[Array], decode: Callable[[Array], Array], shape: Shape) -> list[Array]:
    """All the runs through one call of `decode`. Only a run with unknown cells is masked."""
    if not runs:
        return []
    states = decode(np.concatenate(runs)).reshape(-1, *shape)
    decoded = split_runs(states, np.array([len(run) for run in runs]))
    if np.ma.isMaskedArray(states):
        return [run if np.ma.is_masked(run) else np.asarray(run) for run in decoded]
    return decoded
