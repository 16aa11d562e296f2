"""The memory: a model, joined to the user's patterns."""

import math
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, cast

import numpy as np

from hopfield.core.aliases import Array, Contents, FilePath, Floats, Label, Mask, Seed, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import generator, known_options, numbers, real_number, whole_number
from hopfield.core.progress import progress
from hopfield.core.runs import Columns, gathered
from hopfield.core.threads import Lock, in_chunks, interruptible_slices
from hopfield.core.wording import describe_shape
from hopfield.dynamics.descent import chunk_size
from hopfield.memory.contents import contents_of, model_from
from hopfield.memory.describing import settings_in_use
from hopfield.memory.kinds import OWN, Kind
from hopfield.memory.recall import EMPTY, Probes, Snapshot
from hopfield.memory.result import Result
from hopfield.models.base import BatchModel, Model
from hopfield.models.own import Own
from hopfield.patterns.codecs import Codec, Values
from hopfield.patterns.coding import Coding, Zero, is_binary
from hopfield.patterns.shapes import read_only
from hopfield.patterns.stored import BinaryPatterns, Patterns, RealPatterns
from hopfield.patterns.tables import named
from hopfield.restoring.keypoints import keep_saved
from hopfield.restoring.restore import Align, Reject, Restoring
from hopfield.restoring.verdict import Kept
from hopfield.rules.registry import spelled_rule
from hopfield.saving.archive import write_archive
from hopfield.search.bits import KEPT_IN_ORDER

_CELLS_AT_ONCE = 2**22

R = TypeVar("R", bound=Result)


class Neighbours(NamedTuple):
    """The best patterns for a probe, best first. A batch has a row for each probe.

    Attributes:
        index: their places in the memory.
        label: their labels, or None for each.
        distance: from the probe as lined up, as in `Result.distance`. Under "manhattan" it is the
            mean difference, under "cosine" 1 less the cosine, and under "dot" minus the product.
    """

    index: Array  # type: ignore[assignment]
    label: Array
    distance: Floats


class Memory:
    """A memory of any kind: what `hf.store` and `hf.load` return, and the base of the others.

    Threads may `add`, `forget` and `recall` at once. A recall sees the memory as at its start.

    Args:
        patterns: one, or several along the first axis; binary in any coding, or real. Any memory
            may start empty, from `[]` and a `shape`.
        labels: a string or number for each.
        model: an `hf.Model` of your own.
        shape: of one pattern, where the array leaves it in doubt.
        align, reject: as in `hf.Hopfield`. Around your own model, both are off by default.
        rng: a seed or Generator for the recalls that bring none.

    Example:
        >>> letters, names = hf.letters(16)
        >>> memory = hf.store(letters[:3], names[:3])
        >>> memory.add(letters[3], "D")
        >>> memory.forget(label="A")
        >>> memory.labels, memory.recall(letters[3]).label
        (['B', 'C', 'D'], 'D')
    """

    kind: ClassVar[Kind] = OWN
    model_type: ClassVar[type[BatchModel]] = Own
    snapshot: Snapshot
    """Its whole state, which a change swaps."""

    @known_options
    def __init__(
        self,
        patterns: Any,
        labels: Any = None,
        *,
        model: Model | type[Model],
        shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        self._start(Own.of(model), _binary_or_real(patterns, labels, shape), align, reject, rng)

    @known_options
    def recall(
        self,
        probes: Any,
        /,
        *,
        temperature: Any = None,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> Result:
        """Let one probe, or a batch, settle. NaN and masked cells are unknown.

        Args:
            probes, max_sweeps, clamp, zero, record, align, reject, rng, threads: as in
                `Hopfield.recall`.
            temperature: likewise, for a model that is given by its energy alone.

        Returns:
            A `Result`, with each final state and which pattern it is.
        """
        now = self._now()
        read = now._read(probes, zero, clamp, threads)
        run = {"temperature": temperature, "max_sweeps": max_sweeps, "record": record}
        return now._recall(Result, read, run, align, reject, rng, threads)

    @known_options
    def energy(self, states: Any, *, zero: Zero = None) -> Any:
        """The energy of one state, or of each in a batch. The memory's class gives its formula.

        Args:
            states: as the probes of `recall` are given. An unknown binary cell counts as 0.
            zero: whether a 0 is "unknown" or "off".
        """
        now = self._now()
        return now._energies(now._read(states, zero, name="state"))

    @known_options
    def overlaps(self, states: Any, *, zero: Zero = None) -> Floats:
        """m = x's / N for each stored pattern x, from 1 (the same) to -1 (its inverse).

        For real patterns it is the cosine of x and s.

        Args:
            states: one, or a batch; in a memory of pairs, inputs. An unknown cell counts as 0.
            zero: whether a 0 is "unknown" or "off".
        """
        now = self._now()._with_patterns()
        read = now._read(states, zero, name="state")
        overlaps = now.snapshot.index.overlaps(read.rows) if len(now) else np.empty((len(read), 0))
        return np.asarray(read.each(overlaps))

    @known_options
    def search(
        self,
        probes: Any,
        k: int = 5,
        *,
        radius: float | None = None,
        align: Align = None,
        zero: Zero = None,
        threads: int | None = None,
    ) -> Neighbours:
        """The patterns nearest to a probe, by the memory's similarity. The network does not run.

        Args:
            probes: one, or a batch, as for `recall`; in a memory of pairs, inputs.
            k: how many to give, if the memory has that many.
            radius: past this `distance`, the index is -1 and the label None.
            align: line a picture up first, as `recall` does. By default the memory's own setting.
            zero: whether a 0 in a probe is "unknown" or "off".
            threads: all cores by default.

        Returns:
            The `.index`, `.label` and `.distance` of each, best first; in rows, for a batch.

        Example:
            >>> letters, names = hf.letters()
            >>> hf.store(letters, names).search(np.roll(letters[16], 2, axis=1), k=3).label
            array(['Q', 'O', 'G'], dtype=object)
        """
        now = self._now()._with_patterns()
        read, count = now._read(probes, zero), min(whole_number("k", k), len(now))
        reach = None if radius is None else real_number("radius", radius, -math.inf)
        require_room(24 * count * len(read), "these neighbours", "lower k=")
        is_aligned = now.snapshot.restoring.unless(align, None).align

        def ranked(part: slice) -> Columns:
            return now.snapshot.restorer(read.cued).ranked(read.cells(part), count, is_aligned)

        index, distance = np.empty((len(read), 0), int), np.empty((len(read), 0))
        if count:
            widest = max(now.size, len(now) * (count > KEPT_IN_ORDER))
            size = min(_CELLS_AT_ONCE // widest + 1, 256)
            index, distance = gathered(ranked, len(read), size, threads).values()
        if reach is not None:
            index[~(distance <= reach)] = -1
        return Neighbours(*map(read.each, (index, now.stored.labels.of(index), distance)))

    @known_options
    def add(self, patterns: Any, labels: Any = None) -> None:
        """Store more patterns. The memory is then the same as one built afresh.

        Args:
            patterns: one, or several along the first axis.
            labels: a string or number for each.
        """

        def joined(stored: Patterns) -> Patterns:
            if self.kind is OWN and not len(stored):
                return _binary_or_real(patterns, labels, stored.shape)
            return stored.joined(patterns, labels)

        self._change(joined, adds=True)

    @known_options
    def forget(self, index: Any = None, *, label: Any = None) -> None:
        """Remove patterns. The memory is then the same as one built afresh.

        Args:
            index: the place of one pattern, or a list of places.
            label: all patterns with this label go, or with any in a list.
        """
        self._change(lambda stored: stored.subset(stored.labels.without(index, label)))

    @known_options
    def save(self, path: FilePath) -> None:
        """Write a file for `hf.load`. If that fails, an old file at `path` is left whole."""
        write_archive(path, contents_of(self.kind, self.snapshot))

    @property
    def model(self) -> str:
        """Its name in a memory file and on the command line, such as "dense"; or else "own"."""
        return self.kind.name

    @property
    def settings(self) -> dict[str, Any]:
        """The keywords with which its class builds the same memory from the same patterns."""
        now = self._now()
        settings = now.snapshot.model.settings | now.snapshot.restoring._asdict()
        if "rule" in settings:
            settings["rule"] = spelled_rule(settings["rule"])
        for name, value in list(settings.items()):
            if isinstance(value, np.ndarray):
                settings[name] = value.tolist() if np.ptp(value) else value.item(0)
        # A square array could be one picture.
        is_in_doubt = now.shape == (now.count,) or not now.count
        return settings | ({"shape": now.shape} if is_in_doubt else {})

    @property
    def stored(self) -> Patterns:
        """Its patterns as it keeps them."""
        return self.snapshot.stored

    @property
    def shape(self) -> Shape:
        """The shape of one pattern; in a memory of pairs, of one input."""
        return self.stored.shape

    @property
    def size(self) -> int:
        """The number of cells in `shape`."""
        return self.stored.size

    @property
    def count(self) -> int:
        """The number of stored patterns, like `len(memory)`; 0 for a network from weights."""
        return len(self.stored)

    @property
    def held(self) -> str:
        """What it holds, in words."""
        return f"{describe_shape(self.shape)} units" if self._is_bare else str(self.stored)

    @property
    def patterns(self) -> Array | None:
        """A copy of the stored patterns, as they were given; None for a network from weights."""
        return None if self._is_bare else self.stored.values()

    @property
    def labels(self) -> list[Label] | None:
        """One label for each pattern, or None if there are none."""
        return self.stored.labels.as_list()

    @property
    def columns(self) -> list[str] | None:
        """The names of a table's columns, by which probes are matched; None if it had none."""
        header = self.stored.cues.header
        return list(header.names) if header else None

    @property
    def codec(self) -> Codec:
        """How it reads probes, and gives states back."""
        cues = self.stored.cues
        if isinstance(cues, RealPatterns):
            return Values.of(cues, blends=True, as_given=True)
        return cast(BinaryPatterns, cues).coding

    @property
    def is_graded(self) -> bool:
        """Whether its states may lie between off and on."""
        return not isinstance(self.codec, Coding)

    @property
    def weights(self) -> Any:
        """W[to, from], read-only; sparse if it was given so. To edit it, take a `.copy()`."""
        now = self.snapshot
        return read_only(now.model.weights(now.learned).matrix())

    @property
    def stable(self) -> Mask | None:
        """Whether each stored pattern is a fixed point; None for a network from weights."""
        now = self._now()
        return None if now._is_bare else now.are_stable(np.arange(now.count))

    def are_stable(self, places: Array) -> Mask:
        """`stable`, for the patterns at these places."""
        now, stable = self._now(), np.empty(len(places), bool)
        with progress("Recalling", len(places)) as advance:
            for part in interruptible_slices(len(places), _CELLS_AT_ONCE // now.size + 1):
                known = now.snapshot.model.stable(now.snapshot.learned, places[part])
                stable[part] = now._come_back(places[part]) if known is None else known
                advance(part.stop - part.start)
        return stable

    @classmethod
    def _opened(cls, contents: Contents) -> Self:
        """The memory whose file has these contents."""
        memory, stored = object.__new__(cls), cls._stored_from(contents)
        model = model_from(cls.model_type, contents["settings"])
        learned = model.relearn(stored.rows, kept) if (kept := contents["learned"]) else None
        memory._start(model, stored, contents["align"], contents["reject"], None, learned)
        if "keypoints" in contents:
            keep_saved(contents["keypoints"], stored, memory.snapshot.kept)
        return memory

    def __len__(self) -> int:
        return len(self.snapshot.stored)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        settings = (f", {name}={value}" for name, value in settings_in_use(self._now()).items())
        return f"<{type(self).__name__}: {self.held}{''.join(settings)}>"

    def _repr_png_(self) -> bytes | None:
        from hopfield.plot.notebook import thumbnail

        return thumbnail(self)

    @staticmethod
    def _stored_from(contents: Contents) -> Patterns:
        kept = contents["patterns"]
        return (BinaryPatterns if "bits" in kept else RealPatterns).from_contents(kept)

    def _start(
        self,
        model: BatchModel,
        stored: Patterns,
        align: Align,
        reject: Reject,
        rng: Seed,
        learned: Any = None,
    ) -> None:
        restoring = Restoring.usual(model.is_named).unless(align, reject)
        random = None if rng is None else generator(rng)
        model = self._suited(model, stored)
        if learned is None:
            learned = model.learn(stored.rows) if len(stored) else model.blank(stored.rows)
        self.snapshot = Snapshot(model, stored, learned, restoring, random, Lock(), Kept())

    def _now(self) -> Self:
        """This memory as it is, whatever other threads add or forget later."""
        now = object.__new__(type(self))
        vars(now).update(vars(self))
        return now

    @property
    def _is_bare(self) -> bool:
        """Whether it is a network from weights."""
        return not (len(self) or self.snapshot.is_empty)

    def _with_patterns(self, or_empty: bool = True) -> Self:
        if self._is_bare:
            raise InputError("a network from weights has no patterns; build one from patterns")
        if not (len(self) or or_empty):
            raise InputError(EMPTY)
        return self

    def _read(
        self,
        probes: Any,
        zero: Zero,
        clamp: Any = False,
        threads: int | None = 1,
        name: str = "probe",
    ) -> Probes:
        return Probes.read(probes, self.stored.cues, self.codec, zero, clamp, threads, name)

    def _recall(
        self,
        result: type[R],
        probes: Probes,
        run: dict[str, Any],
        align: Align,
        reject: Reject,
        rng: Seed,
        threads: int | None,
    ) -> R:
        ends = self.snapshot.recall(probes, run, align, reject, rng, threads)
        return result(ends, self, probes.is_batch)

    def _energies(self, states: Probes) -> Any:
        model, learned = self.snapshot.model, self.snapshot.learned
        size = min(chunk_size(len(states), self.size), _CELLS_AT_ONCE // (self.count + 1) + 1)
        parts = in_chunks(
            lambda part: model.energy(states.rows[part], learned), len(states), size, None
        )
        return states.each(np.concatenate([[], *parts]))

    def _come_back(self, places: Array) -> Mask:
        """Whether a run from each of these patterns comes to rest on it."""
        patterns = self.stored.values(places)
        out = self.recall(patterns, align=False, reject=False, rng=0)
        same = (self.stored.values(out.nearest) == patterns).reshape(len(places), -1).all(axis=1)
        return np.asarray(same & (out.index >= 0) & (out.status == "fixed_point"))

    def _change(self, edit: Callable[[Any], Patterns], adds: bool = False) -> None:
        """A refusal leaves this memory as it was."""
        with self.snapshot.changing:
            now = self._with_patterns(adds).snapshot
            stored = edit(now.stored)
            model = now.model if len(now.stored) else self._suited(now.model, stored)
            if adds and len(now.stored):
                made = model.extended(now.made, stored.rows)
            else:
                made = model.learn(stored.rows) if len(stored) else model.blank(stored.rows)
            kept = Kept(now.kept if adds else None)
            self.snapshot = Snapshot(
                model, stored, made, now.restoring, now.rng, now.changing, kept
            )

    def _suited(self, model: BatchModel, stored: Patterns) -> BatchModel:
        """The model, with any setting that is left to the first patterns."""
        return model


def _binary_or_real(patterns: Any, labels: Any, shape: Shape | int | None) -> Patterns:
    table = named(patterns, labels)
    values = numbers("patterns", table.values)
    kind = BinaryPatterns if values.size and is_binary(values) else RealPatterns
    return kind.read(table if table.header else values, table.labels, shape)
