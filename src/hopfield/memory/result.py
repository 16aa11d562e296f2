"""What a recall returns. Each field is declared once, and worked out when it is first read."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from hopfield.core.aliases import Array
from hopfield.core.runs import MATCHES, NEAR, SIMILAR, STATUSES, STORED, UNFAMILIAR, Columns
from hopfield.core.wording import counted
from hopfield.restoring.verdict import DOUBTS

if TYPE_CHECKING:
    from hopfield.memory.memory import Memory


class Field:
    """A field of a result: a column for a batch, and that column's entry for one probe.

    Given its description, it shows the run's column of the same name, or None if there is none. As
    a decorator, it shows the column that the function makes of the whole batch.
    """

    def __init__(self, source: str | Callable[[Any], Any]) -> None:
        self._compute = None if isinstance(source, str) else source
        self.__doc__ = source if isinstance(source, str) else source.__doc__

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, result: "Result | None", _: object = None) -> Any:
        if result is None:
            return self
        if self._compute is None:
            column = result._columns.get(self._name)
        elif self._name in result._computed:
            column = result._computed[self._name]
        else:
            column = result._computed[self._name] = self._compute(result._as_batch())
        if column is None or result.is_batch:
            return column
        return entry.item() if isinstance(entry := column[0], np.generic) else entry

    def __set__(self, result: "Result", value: object) -> None:
        raise AttributeError(f"a result's {self._name} cannot be set")


class Scalar(Field):
    """A field with one value a probe, which `scalars()` gives."""


class Bulky(Field):
    """A field that is far larger than those that it is made of, and so is never pickled."""


class Result:
    """What `recall` returns: scalars for one probe, and arrays for a batch.

    A batch has a `len`. `result[i]` is probe i's own result, `result[2:5]` is a smaller batch, and
    a loop gives each probe's in turn. The fields that compare with stored patterns are None for a
    network from weights.

    Attributes:
        shape: of one pattern.
        is_batch: whether this is the result of a batch of probes.

    Example:
        >>> net = hf.Hopfield([[1, 1, 1, 1, -1, -1], [1, -1, 1, -1, 1, -1]], ["a", "b"])
        >>> out = net.recall([1, 1, 1, np.nan, -1, -1], rng=0)
        >>> out.match, out.label, out.states
        ('stored', 'a', array([ 1,  1,  1,  1, -1, -1]))
    """

    def __init__(self, _columns: Columns, _memory: "Memory", is_batch: bool) -> None:
        self._columns, self._computed = _columns, Columns()
        self._memory = _memory
        """The memory as it was at the recall. A pickled result leaves it behind."""
        self.shape, self.is_batch = _memory.shape, is_batch
        self.answer_shape = _memory.stored.answers.shape
        """The shape of one stored answer, even if the probes came flat."""

    states = Field("The final states, in the probes' shape and the patterns' coding.")

    @Scalar
    def status(self) -> Any:
        """How the run ended: "fixed_point", "cycle", or "limit" if it stopped unsettled."""
        return STATUSES[self._columns["status"]]

    sweeps = Scalar("How many sweeps were run, counting the last, which may have changed nothing.")
    energy = Scalar("The final state's energy; None in a memory that has none.")

    @Scalar
    def match(self) -> Any:
        """What the run came to. On a stored pattern it is one of three verdicts:

        - "stored": the probe is a copy of that pattern, with a `p_value` of 0.05 or less;
        - "similar": that is the best answer, but the probe may be another pattern like it;
        - "unfamiliar": nothing stored is like the probe, wherever the run ended.

        With `reject=False` all three are "stored". Other states are "inverse", "mixture",
        "spurious", or "silent" if no unit is on, in a memory whose patterns are all mostly off.
        """
        return MATCHES[self._columns["match"]] if "match" in self._columns else None

    @Scalar
    def index(self) -> Any:
        """The pattern recalled; -1 unless `match` is "stored" or "similar"."""
        if self.nearest is None:
            return None
        match = self._columns["match"]
        return np.where((match == STORED) | (match == SIMILAR), self.nearest, -1)

    @Scalar
    def label(self) -> Any:
        """The label of the pattern recalled; None unless `match` is "stored" or "similar"."""
        return None if self.index is None else self._memory.stored.labels.of(self.index)

    p_value = Scalar(
        """The chance that a new pattern, of the stored ones' kind, fits its nearest as well.

        It is None with `reject=False`, and for binary patterns of under 64 cells.
        """
    )
    nearest = Scalar("The pattern most like the final state, or the one that it is the inverse of.")
    overlap = Scalar(
        """How like `nearest` the final state is, from 1 (the same) to -1 (its inverse).

        For binary patterns it is the textbook's m = x's / N. Sparse ones agree in most cells by
        chance, so read their `correlation`.
        """
    )
    ambiguous = Scalar("Whether the probe was equally near two patterns, and none was nearer.")
    distance = Scalar(
        """From the probe, as lined up, to `nearest`, over the probe's known cells.

        It is the root mean square in the patterns' units, or for binary patterns the share of
        those cells that differ. With no known cell it is NaN.
        """
    )

    @Scalar
    def period(self) -> Any:
        """The sweeps in one round of a cycle; 1 at a fixed point, and 0 at the limit."""
        is_cycle, is_fixed = self.status == "cycle", self.status == "fixed_point"
        return np.where(is_cycle, self._columns.get("period", 0), is_fixed.astype(int))

    correlation = Scalar(
        """Pearson's, over the cells of the final state and `nearest`: the overlap less chance.

        It is 1 at the pattern, about 0 at an unrelated one of any activity, and 0 if silent.
        """
    )

    @Scalar
    def reason(self) -> Any:
        """Why the probe is "unfamiliar", in words; None if it is not. A batch has a list."""
        if self.nearest is None:
            return None
        doubts = self._columns.get("doubt", 0) * (self._columns["match"] == UNFAMILIAR)
        return [DOUBTS[doubt] for doubt in doubts.tolist()]

    @Field
    def alignment(self) -> Any:
        """What was undone before the network ran; None where nothing was. A batch has a list."""
        return self._columns.get("alignment") or [None] * len(self)

    trajectory = Field(
        """With `record=`, the probe and then the state after each sweep; masked where unknown.

        If there is an `alignment`, the probe as it came is followed by the probe as lined up. A
        batch has a list, since runs differ in length.
        """
    )
    energies = Field("With `record=`, the energy of each state in `trajectory`.")

    @Field
    def stages(self) -> Any:
        """What led to each of the `energies`: "probe", "lined up", "graded" or "update".

        Only the network's own updates are a descent. Lining up and the graded steps come before it,
        and may raise the energy.
        """
        if self.energies is None:
            return None
        graded = self._columns.get("graded_steps", [0] * len(self))
        stages = []
        for energies, moved, steps in zip(self.energies, self.alignment, graded, strict=True):
            first = ["probe"] + ["lined up"] * (moved is not None) + ["graded"] * steps
            stages.append(np.array(first + ["update"] * (len(energies) - len(first))))
        return stages

    updates = Field(
        'With `record="updates"`, each one\'s `sweep`, `unit`, `field`, `state` and `energy`.'
    )

    @property
    def answers(self) -> Any:
        """What the probes called up: `states`, or the other side of a pair."""
        return self.states

    @property
    def layers(self) -> dict[str, Any]:
        """The trajectory of each layer of units, by its name."""
        return {"state": self.trajectory}

    @property
    def replayed(self) -> Any:
        """The places of the frames that followed the cue; None unless it is from a sequence."""
        return None

    def due(self, places: Array) -> Array:
        """The patterns that `answers` should be, if the probes were made of those at `places`."""
        return places

    def scalars(self) -> dict[str, Any]:
        """The fields with one value a probe, by name. A batch's are columns that pandas takes."""
        return {name: getattr(self, name) for name in self._fields(Scalar)}

    def verdict(self) -> Any:
        """What one probe came to, in plain words. A batch has a list."""
        return [each._verdict() for each in self] if self.is_batch else self._verdict()

    def __len__(self) -> int:
        if not self.is_batch:
            raise TypeError("this is the result of one probe; read its fields, such as .states")
        return len(self._columns["status"])

    def __bool__(self) -> bool:
        return True

    def __getitem__(self, probes: Any) -> Self:
        if isinstance(probes, int | np.integer) and not -len(self) <= probes < len(self):
            raise IndexError(f"there is no probe {probes} among these {len(self):,}")
        rows = range(len(self))[probes] if isinstance(probes, int | np.integer | slice) else None
        part = slice(rows, rows + 1) if isinstance(rows, int) else probes
        part = np.arange(len(self))[part] if rows is None else part
        some = self._as_batch(copy=True)
        some._columns, some.is_batch = self._columns.take(part), not isinstance(rows, int)
        # What is worked out afresh fits the part: a sequence's frames are as many as it needs.
        some._computed = Columns() if "_memory" in vars(self) else self._essentials().take(part)
        return some

    def __iter__(self) -> Iterator[Self]:
        return (self[probe] for probe in range(len(self))) if self.is_batch else iter([self])

    def __copy__(self) -> Self:
        return self

    def __getstate__(self) -> dict[str, Any]:
        state = {name: value for name, value in vars(self).items() if name != "_memory"}
        return state | {"_computed": self._essentials()}

    def __repr__(self) -> str:
        if not self.is_batch:
            energy = "" if self.energy is None else f", energy {self.energy:.6g}"
            return f"<Result: {self.verdict()!r} after {counted(self.sweeps, 'sweep')}{energy}>"
        kinds = np.unique_counts(self.status if self.match is None else self.match)
        tally = "".join(f", {count:,} {kind}" for kind, count in zip(*kinds, strict=True))
        return f"<Result: {counted(len(self), 'probe')}{tally}>"

    def _repr_png_(self) -> bytes | None:
        from hopfield.plot.notebook import thumbnail

        return thumbnail(self)

    @Field
    def _names(self) -> Any:
        """What a verdict calls `nearest`, the pattern closest to the probe, and its rival."""
        if self.nearest is None:
            return None
        places = np.stack([self._columns[name] for name in ("nearest", "closest", "rival")], axis=1)
        labels = self._memory.stored.labels.of(places)
        return [
            [
                f"pattern {place}" if label is None else str(label)
                for place, label in zip(*own, strict=True)
            ]
            for own in zip(places.tolist(), labels, strict=True)
        ]

    def _essentials(self) -> Columns:
        """The fields that need the memory, all worked out."""
        bulky = self._fields(Bulky)
        for name in self._fields(Field):
            if name not in bulky:
                getattr(self._as_batch(), name)
        return Columns({name: each for name, each in self._computed.items() if name not in bulky})

    def _verdict(self) -> str:
        if self.match is None:
            ends = {"fixed_point": "a fixed point", "cycle": "a cycle", "limit": "not settled"}
            return ends[self.status]
        if self.nearest < 0:
            return f"unfamiliar: {self.reason}"
        (name, closest, rival), ends = self._names, self._columns
        if self.match == "unfamiliar":
            return f"unfamiliar: the nearest is {closest}, but {self.reason}"
        verdict: str = {
            "stored": name,
            "similar": f"similar to {name}",
            "inverse": f"the inverse of {name}",
            "silent": "silent, with no unit on",
            "mixture": "a mixture",
            "spurious": "a spurious state",
        }[self.match]
        if (wrong := ends["wrong"].item()) and self.correlation >= NEAR:
            verdict += f", {counted(wrong, 'cell')} from {name}"
        if self.alignment is not None:
            verdict += f", after undoing {self.alignment}"
        if ends["ambiguous"].item():
            tied = (closest, rival) if ends["closest"] < ends["rival"] else (rival, closest)
            verdict += f", though the probe was equally near {' and '.join(tied)}"
        elif self.index >= 0 and self.index != ends["closest"].item():
            verdict += f", though the probe was nearer to {closest}"
        elif self.match == "similar":
            verdict += ", but it may be another pattern like it"
        return verdict + {"cycle": ", in a cycle", "limit": ", not settled"}.get(self.status, "")

    def _as_batch(self, copy: bool = False) -> Self:
        """The same columns, as those of a batch."""
        if self.is_batch and not copy:
            return self
        batch = object.__new__(type(self))
        vars(batch).update(vars(self), is_batch=True)
        return batch

    @classmethod
    def _fields(cls, kind: type) -> list[str]:
        declared = {name: each for base in cls.__mro__[::-1] for name, each in vars(base).items()}
        return [name for name, each in declared.items() if isinstance(each, kind)]
