"""`hf.SequenceMemory`, and what a cue brought back."""

import math
from typing import Any, cast

import numpy as np

from hopfield.core.aliases import Array, Contents, Seed, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import known_options, numbers, one_of, whole_number
from hopfield.core.rows import Bits
from hopfield.core.runs import SIMILAR, STORED
from hopfield.core.wording import counted, describe_shape
from hopfield.memory.frames import Frames
from hopfield.memory.kinds import KINDS
from hopfield.memory.memory import Memory
from hopfield.memory.result import Bulky, Field, Result, Scalar
from hopfield.models.sequence import Replay
from hopfield.patterns.coding import Zero
from hopfield.patterns.labels import Labels
from hopfield.patterns.stored import BinaryPatterns
from hopfield.restoring.restore import Align, Reject
from hopfield.rules.hebb import Hebb
from hopfield.rules.registry import chosen_rule, refuse_rule_as_labels
from hopfield.search.bits import BitIndex


class SequenceResult(Result):
    """A `Result` with the `frames` that followed the cue.

    `index`, `label` and `nearest` name the frame that the cue shows, and `states` is that frame.
    Hebb's network moves on without restoring its cue, so there `states` is frame number `length`
    of the run, `overlap` compares that with the frame which was due, and `match` is "stored" if
    the two are the same.

    Attributes:
        shape, is_batch: as in `Result`.
        steps: as it was given to `recall`.

    Example:
        >>> letters, names = hf.letters(16)
        >>> out = hf.SequenceMemory(letters, names).recall(letters[22])
        >>> out.label, out.labels.tolist(), out.indices, out.frames.shape
        ('W', ['X', 'Y', 'Z'], array([23, 24, 25]), (3, 16, 16))
    """

    steps: int | None
    _kept: tuple[Array, BinaryPatterns]

    @Bulky
    def frames(self) -> Any:
        """What followed the cue: (steps, ...), or for a batch (cues, steps, ...).

        After its end a sequence stays on its last frame. A cue that was not recognised is followed
        by blank frames. Hebb's network goes wherever its weights take it.
        """
        due, (places, shown) = self.indices, self._shown()
        size = due.size * shown.size * shown.coding.itemsize
        require_room(size, "these frames", "lower steps=")
        if self._is_hebbian:
            frames = shown.coding.decode(self._played(due.shape[1]).signs())
        else:
            blank = np.full((1, *shown.shape), shown.coding.off, shown.coding.dtype)
            frames = np.vstack([blank, shown.values()]).take(places.searchsorted(due, "right"), 0)
        return frames.reshape(*due.shape, *self.states.shape[1:])

    @Bulky
    def indices(self) -> Any:
        """The place of each of `frames` among the stored ones; -1 where a frame is not stored."""
        return self._indices[:, : self.length.max(initial=0) if self.steps is None else self.steps]

    @Bulky
    def labels(self) -> Any:
        """The label of each of `frames`; None where it has none, or is not stored."""
        places, shown = self._shown()
        return shown.labels.of(places.searchsorted(self.indices, "right") - 1)

    @Scalar
    def sequence(self) -> Any:
        """Which sequence the cue is from; -1 unless `match` is "stored" or "similar"."""
        return np.where(self.index < 0, -1, self._memory.stored.rows.owners(self.index))

    @Scalar
    def length(self) -> Any:
        """How many of `frames` come before the sequence is over; 0 if there are none to play."""
        lengths, plays = np.zeros(len(self), int), self._starts >= 0
        lengths[plays] = self._memory.stored.rows.steps_within(self._starts[plays], self.steps)
        return lengths

    @Scalar
    def ambiguous(self) -> Any:
        """Whether the cue was equally near two frames, or its frame could go on in two ways."""
        return self._columns["ambiguous"] | self._columns.get("forks", False)

    @Scalar
    def status(self) -> Any:
        """The default restores a cue to a "fixed_point". Hebb's run goes on to its "limit"."""
        return np.full(len(self), "limit" if self._is_hebbian else "fixed_point")

    @property
    def replayed(self) -> Any:
        """The same as `indices`."""
        return self.indices

    @property
    def layers(self) -> dict[str, Any]:
        """What pictures and traces show of a recorded run: the cue, and then its `frames`."""
        if self.is_batch:
            return {"state": self.trajectory and [run.layers["state"] for run in self]}
        if self.trajectory is None or self._is_hebbian or not self.length:
            return {"state": self.trajectory}
        return {"state": np.ma.concatenate([self.trajectory[:-1], self.frames[: self.length]])}

    def due(self, places: Array) -> Array:
        return self._memory.stored.rows.after(places, self.sweeps) if self._is_hebbian else places

    def _verdict(self) -> str:
        if self.match == "spurious" and self._is_hebbian:
            steps = counted(self.length, "step")
            return f"after {steps}, an overlap of {self.overlap:.3f} with the frame that was due"
        cue = super()._verdict().removesuffix(", not settled")
        if self.index < 0:
            return cue
        if not self.length:
            return f"{cue}, which ends its sequence"
        doubt = ", though it could go on in another way" * any(self._columns.get("forks", ()))
        return f"{cue}, then {counted(self.length, 'frame')}{doubt}"

    @property
    def _is_hebbian(self) -> bool:
        return "played" in self._columns

    @property
    def _starts(self) -> Any:
        """The place that each run goes on from, or -1 if nothing is played."""
        return self.nearest if self._is_hebbian else self.index

    @Field
    def _indices(self) -> Any:
        width = int(self.length.max(initial=0)) if self.steps is None else self.steps
        require_room(16 * len(self) * width, "these frames", "lower steps=")
        stored, indices = self._memory.stored.rows, np.full((len(self), width), -1)
        plays = self._starts >= 0
        indices[plays] = stored.after(self._starts[plays, None], np.arange(1, width + 1))
        if self._is_hebbian:
            played, flat = self._played(width), indices.reshape(-1)
            astray = (played.words != stored.words[flat]).any(axis=1)
            flat[astray] = BitIndex(stored).index_of_equal(played.signs(astray))
        return indices

    def _shown(self) -> tuple[Array, BinaryPatterns]:
        """The places of the stored frames that it plays, and those. A pickle keeps no others."""
        if "_memory" not in vars(self):
            return self._kept
        stored, indices = cast(Frames, self._memory.stored), self._as_batch()._indices
        places = np.flatnonzero(np.bincount(indices.ravel() + 1)[1:])
        labels = Labels(stored.labels.values[places])
        return places, BinaryPatterns(
            stored.rows[places], stored.shape, labels, None, stored.coding
        )

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"_kept": self._shown()}

    def _played(self, width: int) -> Bits:
        played = self._columns["played"]
        return Bits(played[:, :width].reshape(-1, played.shape[2]), math.prod(self.shape))


class SequenceMemory(Memory):
    """A memory of binary frames in order: a cue brings back what followed it.

        default        s(t+1) = x(k+1), for the frame x(k) that has the largest overlap with s(t)
        rule="hebb"    s(t+1) = sign(W s(t)),  W = sum over k of x(k+1) x(k)'

    The default is the dense sequence memory (Chaudhry et al. 2023) at its steepest. It also keeps
    its place as it plays, so frames may be alike or occur twice. Hebb's asymmetric network (Amari
    1972) holds 0.269 N random frames in N units (During, Coolen and Sherrington 1998).

    Args:
        frames: one sequence, whose first axis is time, or a list of sequences. Cells are -1/+1,
            0/1, 0/255 or bool.
        labels: a string or number for each frame, or for each sequence.
        rule: None or "hebb".
        cyclic: whether each sequence starts again after its last frame.
        shape: of one frame, where the arrays leave it in doubt.
        align, reject: as in `hf.Hopfield`.
        rng: as in other memories. Neither rule draws anything at random.

    Example:
        >>> letters, names = hf.letters()
        >>> film = hf.SequenceMemory(letters, names)
        >>> film.recall(hf.corrupt(letters[7], 0.15, rng=0), steps=3).labels.tolist()
        ['I', 'J', 'K']
    """

    kind, model_type = KINDS["sequence"], Replay

    @known_options
    def __init__(
        self,
        frames: Any,
        labels: Any = None,
        *,
        rule: str | Hebb | None = None,
        cyclic: bool = False,
        shape: Shape | int | None = None,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
    ) -> None:
        refuse_rule_as_labels(labels)
        model, cyclic = Replay(chosen_rule(rule)), bool(one_of("cyclic", cyclic, (False, True)))
        self._start(model, Frames.given(frames, labels, shape, cyclic), align, reject, rng)

    @known_options
    def recall(  # type: ignore[override]
        self,
        cues: Any,
        steps: int | None = None,
        *,
        clip: bool = False,
        max_sweeps: int | None = None,
        clamp: Any = False,
        zero: Zero = None,
        record: bool = False,
        align: Align = None,
        reject: Reject = None,
        rng: Seed = None,
        threads: int | None = None,
    ) -> SequenceResult:
        """Play what followed one cue, or each in a batch. NaN and masked cells are unknown.

        Args:
            cues: a frame, or a batch of frames.
            steps: how many frames to play. By default the rest of the sequence, or one lap.
            clip: a cue is the last few frames, oldest first, which tell apart the places of a
                frame that occurs twice. A batch of clips has one more axis.
            max_sweeps: bounds the steps of Hebb's network, each of which is a sweep.
            clamp, zero, record, align, reject, rng, threads: as in `Hopfield.recall`.

        Returns:
            A `SequenceResult`, with the `frames` and their `indices`. It is `ambiguous` if the
            cue could go on in two ways, of which it plays the first.

        Example:
            >>> a, b, c, d = hf.letters()[0][:4]
            >>> film = hf.SequenceMemory([a, b, c, b, d], list("ABCBD"))
            >>> film.recall(b).ambiguous, film.recall([c, b], clip=True).labels.tolist()
            (True, ['D'])
        """
        now, earlier = self._now(), None
        steps = None if steps is None else whole_number("steps", steps)
        most = None if max_sweeps is None else whole_number("max_sweeps", max_sweeps)
        frames, is_hebbian = now.stored.rows, now.snapshot.model.is_named
        if is_hebbian and most and most < (steps or frames.longest):
            steps = most

        def seen(cues: Any, clamp: Any = False, record: bool = False) -> SequenceResult:
            read, run = now._read(cues, zero, clamp, threads), {"steps": steps, "record": record}
            return now._recall(SequenceResult, read, run, align, reject, rng, threads)

        if one_of("clip", clip, (False, True)):
            if is_hebbian:
                raise InputError(
                    "Hebb's network sees one frame at a time; leave out clip= or rule="
                )
            cues, before = _split_clips(cues, now.shape)
            known = seen(before.reshape(-1, now.size))
            earlier = np.where(known.ambiguous, -1, known.index).reshape(before.shape[:2])
        out = seen(cues, clamp, record)
        out.steps, ends = steps, out._columns
        if (ends["repeated"] | ends["ambiguous"] | (ends["nearest"] != ends["closest"])).any():
            is_closest = ends["nearest"] == ends["closest"]
            ends["nearest"], forks = frames.located(ends["nearest"], earlier)
            ends["closest"][is_closest] = ends["nearest"][is_closest]
            ends["forks"] = forks & (np.isin(ends["match"], (STORED, SIMILAR)) | is_hebbian)
        return out

    @known_options
    def add(self, patterns: Any, labels: Any = None, *, extend: bool | None = None) -> None:
        """Store another sequence, or a list of them.

        Args:
            patterns: frames, as for a new memory.
            labels: a string or number for each frame, or for each sequence.
            extend: put the frames at the end of the last sequence. By default only a lone frame
                goes there.
        """
        one_of("extend", extend, (None, False, True))
        self._change(lambda stored: stored.longer(patterns, labels, extend), adds=True)

    @property
    def sequences(self) -> list[Array]:
        """A copy of each sequence's frames. `patterns` has them all, one after another."""
        return list(self.stored.as_given()[0])

    @property
    def cyclic(self) -> bool:
        """Whether each sequence starts again after its last frame."""
        return bool(self.stored.rows.cyclic)

    @property
    def settings(self) -> dict[str, Any]:
        return super().settings | {"cyclic": self.cyclic, "shape": self.shape}

    @staticmethod
    def _stored_from(contents: Contents) -> Frames:
        return Frames.from_contents(contents["patterns"])


def _split_clips(clips: Any, shape: Shape) -> tuple[Array, Array]:
    """The last frame of the clip, or of each in a batch; and the others, as [clip, frame, ...]."""
    array, forms = numbers("cue", clips), (shape, (math.prod(shape),))
    if array.shape in forms:
        array = array[None]
    is_batch = array.shape[1:] not in forms
    batch = array if is_batch else array[None]
    if batch.shape[2:] not in forms or not batch.shape[1]:
        raise InputError(
            f"a cue of {describe_shape(array.shape)} is no clip; give one or more frames of "
            f"{describe_shape(shape)} along the first axis, or a batch of such clips"
        )
    return batch[:, -1] if is_batch else array[-1], batch[:, :-1]
