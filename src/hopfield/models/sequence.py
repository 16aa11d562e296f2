"""The sequence memory. By default, the frame that has the largest overlap with the cue wins.

Hebb's rule gives the textbook's asymmetric network (Amari 1972), with all units updated at once:

    W = sum over t of x(t+1) x(t)'        s <- sign(W s)

W s is the sum of each x(t+1), weighted by the overlap of s with x(t), so no matrix is needed.

A frame's place is its index among them all. Frames that look the same have places of their own.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.errors import InputError, require_room
from hopfield.core.rows import Bits, correlations, directions
from hopfield.core.runs import FIXED_POINT, SPURIOUS, Chunk, Columns
from hopfield.core.threads import cached, interruptible_slices
from hopfield.core.weights import Matrix
from hopfield.kernels.bits import bits_set, blend, known_distance, pack_state
from hopfield.kernels.compiled import kernel
from hopfield.models.base import BatchModel, Job, Runner
from hopfield.rules.hebb import is_plain_hebb
from hopfield.search.bits import BitIndex
from hopfield.search.judging import landed

_PRODUCTS_AT_ONCE = 2**28
_MOST_CUES = 256
_WORDS_AT_ONCE = 2**24
"""Of the frames, summed over the cues of a chunk."""


@dataclass(frozen=True, eq=False)
class Sequences(Bits):
    """`starts` has the place of each sequence's first frame, which if `cyclic` follows its last."""

    starts: Array
    cyclic: bool

    @property
    def lengths(self) -> Array:
        """How many frames each sequence has."""
        return np.diff(self.starts, append=len(self))

    @property
    def longest(self) -> int:
        """The most frames that follow any."""
        return int(self.remaining(self.starts).max(initial=0))

    def steps_within(self, places: Array, steps: int | None) -> Array:
        """How many of so many steps stay in the sequence. With None, all that remain, or a lap."""
        if steps is not None and self.cyclic:
            return np.full(len(places), steps)
        left = self.remaining(places)
        return left if steps is None else np.minimum(left, steps)

    def owners(self, places: Array) -> Array:
        """The sequence that each of these frames is in."""
        return np.asarray(self.starts.searchsorted(places, "right") - 1)

    def remaining(self, places: Array) -> Array:
        """How many frames follow each before its sequence ends, or until it has come round."""
        start, stop = self._bounds(places)
        return stop - start if self.cyclic else stop - 1 - places

    def after(self, places: Array, steps: Array | int) -> Array:
        """The places so many steps later. A sequence that has ended stays on its last frame."""
        start, stop = self._bounds(places)
        if self.cyclic:
            return np.asarray(start + (places - start + steps) % (stop - start))
        return np.asarray(np.minimum(places + steps, stop - 1))

    def located(self, found: Array, earlier: Array | None = None) -> tuple[Array, Mask]:
        """Which copy of each `found` frame is meant, and whether another would go on differently.

        A row of `earlier` has the frames that were seen before it, with -1 for one that was not
        recognised. The latest counts most, and one that fits no copy is passed over.
        """
        places, forks = self._meant[found], self._forks[found]
        if earlier is None:
            return places, forks
        for row in np.flatnonzero(forks).tolist():
            copies = self._by_look[
                self.first_copies[self._by_look] == self.first_copies[found[row]]
            ]
            for back, seen in enumerate(earlier[row, ::-1].tolist(), 1):
                before = self.after(copies, -back)
                fits = before >= self._bounds(copies)[0]
                fits[fits] = self.first_copies[before[fits]] == self.first_copies[seen]
                if seen >= 0 and fits.any():
                    copies = copies[fits]
            places[row], forks[row] = copies[0], np.ptp(self._futures[copies]) > 0
        return places, forks

    def _bounds(self, places: Array) -> tuple[Array, Array]:
        owners = self.owners(places)
        stops = self.starts.take(owners + 1, mode="clip")
        return self.starts[owners], np.where(owners + 1 < len(self.starts), stops, len(self))

    @cached
    def _by_look(self) -> Array:
        """The places, with copies together. Among those, one that ends a sequence comes last."""
        return np.lexsort((self.remaining(np.arange(len(self))) == 0, self.first_copies))

    @cached
    def _meant(self) -> Array:
        return self._by_look[np.searchsorted(self.first_copies[self._by_look], self.first_copies)]

    @cached
    def _futures(self) -> Array:
        """A number that two places share if all that follows them looks the same.

        Each round looks twice as far ahead, until that tells no more places apart.
        """
        futures = np.unique_inverse(self.first_copies).inverse_indices
        jump = self.after(np.arange(len(self)), 1)
        while True:
            finer = np.unique_inverse(futures * len(self) + futures[jump]).inverse_indices
            if finer.max() == futures.max():
                return futures
            futures, jump = finer, jump[jump]

    @cached
    def _forks(self) -> Mask:
        differs = self._futures != self._futures[self._meant]
        return np.isin(self.first_copies, self.first_copies[differs])


@dataclass(frozen=True, eq=False)
class Replay(BatchModel):
    """`rule` is Hebb's, or None. What the default plays after a cue follows from its frame."""

    rule: Any = None

    has_energy = False

    def __post_init__(self) -> None:
        if self.rule and not is_plain_hebb(self.rule):
            raise InputError(f'a sequence memory takes rule="hebb" or no rule, not {self.rule!r}')

    @property
    def is_named(self) -> bool:
        return self.rule is not None

    @property
    def has_weights(self) -> bool:
        return self.rule is not None

    def learn(self, patterns: Sequences) -> "Transitions":
        if self.rule:
            require_room(len(patterns) * patterns.size, "Hebb's rule", "leave rule= out")
        return Transitions(patterns)

    def energy(self, states: Signs, learned: "Transitions") -> Floats:
        raise InputError("a sequence memory moves on, and so has no energy; use overlaps")

    def weights(self, learned: "Transitions") -> Matrix:
        if self.rule is None:
            raise AttributeError('a sequence memory has a weight matrix only under rule="hebb"')
        sources = learned.sources
        require_room(8 * sources.size**2, "the weights", "use smaller frames")
        sums = learned.targets.T.astype(float) @ sources.signs()
        return Matrix(sums, divisor=self.rule.divisor(max(len(sources), 1), sources.size))

    def runner(
        self, learned: "Transitions", job: Job, *, steps: int | None = None, record: bool = False
    ) -> Runner:
        frames = learned.frames
        size = min(_MOST_CUES, _WORDS_AT_ONCE // frames.words.size + 1)
        if self.rule is None:
            return Runner(partial(_to_nearest, frames, record), size)
        width = steps or frames.longest
        each = frames.words[0].nbytes + record * 8 * frames.size
        require_room(job.probes * width * each, "these frames", "lower steps=")
        return Runner(partial(_follow_weights, learned, steps, width, record), size)

    def stable(self, learned: "Transitions", places: Array) -> Mask:
        """Whether each frame leads exactly to the next, if it has one."""
        if self.rule is None:
            return np.ones(len(places), bool)
        frames = learned.frames
        following = frames.words[frames.after(places, 1)]
        same = learned.run(frames.signs(places), None, 1)[:, 0] == following
        return np.asarray(same.all(axis=1) | (frames.remaining(places) == 0))


def _to_nearest(frames: Sequences, record: bool, chunk: Chunk) -> Columns:
    ends, once = BitIndex(frames).closest(chunk.rows), np.ones(len(chunk.rows), int)
    ends.update(states=frames.signs(ends["closest"]), status=once * FIXED_POINT, sweeps=once)
    if chunk.held is None:
        ends.update(landed(ends["closest"]))
    else:
        np.copyto(ends["states"], chunk.rows, where=chunk.held)
    if record:
        ends["trajectory"] = list(np.stack([chunk.rows, ends["states"]], axis=1))
    return ends


def _follow_weights(
    learned: "Transitions", steps: int | None, width: int, record: bool, chunk: Chunk
) -> Columns:
    """Hebb's run, judged by its last frame within the sequence that the cue is nearest to.

    `played` has all its states as bits: [cue, step, word].
    """
    frames, cues = learned.frames, chunk.rows
    played, ends = learned.run(cues, chunk.held, width), BitIndex(frames).closest(cues)
    starts = frames.located(ends["closest"])[0]
    lengths, states = frames.steps_within(starts, steps), np.where(cues, cues, np.int8(-1))
    moved = np.flatnonzero(lengths)
    states[moved] = Bits(played[moved, lengths[moved] - 1], frames.size).signs()
    due = frames.signs(frames.after(starts, lengths))
    ends.update(landed(ends["closest"]), overlap=(states * due).mean(axis=1))
    off = ends["overlap"] < 1
    ends["match"][off] = SPURIOUS
    ends["correlation"][off] = correlations(
        directions(states[off]), directions(due[off]), ends["overlap"][off]
    )
    ends.update(
        states=states, status=np.full(len(cues), FIXED_POINT), sweeps=lengths, played=played
    )
    if record:
        runs = (
            Bits(words[:n], frames.size).signs() for words, n in zip(played, lengths, strict=True)
        )
        ends["trajectory"] = [np.vstack(run) for run in zip(cues, runs, strict=True)]
    return ends


@dataclass(frozen=True, eq=False)
class Transitions:
    """The frames, and the steps between them that Hebb's rule sums."""

    frames: Sequences

    @cached
    def sources(self) -> Bits:
        """Each frame that has a successor."""
        return self.frames[self._followed]

    @cached
    def targets(self) -> Signs:
        """Those successors."""
        return self.frames.signs(self.frames.after(self._followed, 1))

    @property
    def _followed(self) -> Array:
        return np.flatnonzero(self.frames.remaining(np.arange(len(self.frames))))

    def run(self, cues: Signs, held: Mask | None, steps: int) -> Array:
        """The states after each step, as bits: [cue, step, word]."""
        (count, words), size = self.sources.words.shape, cues.shape[1]
        played, states = np.empty((len(cues), steps, words), np.uint64), cues.copy()
        free = np.ones(cues.shape, bool) if held is None else ~held
        # No field passes count x size, and narrow sums fill more vector lanes.
        dtype = np.int16 if count * size < 2**15 else np.int32
        bits, zeros = np.empty((2, words), np.uint64), np.zeros((1, size), np.int8)
        work = bits, zeros, np.empty((1, count), dtype), np.empty((1, size), dtype)
        turns, at_once = len(cues) * steps, _PRODUCTS_AT_ONCE // ((count + 64) * size) + 1
        for part in interruptible_slices(turns, at_once):
            _play(
                self.sources.words, self.targets, states, free, played, part.start, part.stop, *work
            )
        return played


@kernel
def _play(
    sources: Array,
    targets: Signs,
    states: Signs,
    free: Mask,
    played: Array,
    first: int,
    last: int,
    bits: Array,
    zeros: Signs,
    overlaps: Array,
    fields: Array,
) -> None:
    """Make steps `first` to `last`, counted through the runs one after another."""
    on, known = bits[0], bits[1]
    for turn in range(first, last):
        row, step = divmod(turn, played.shape[1])
        state = states[row]
        if turn == first or not step:
            pack_state(state, on, known)
        cells = bits_set(known)
        for index in range(len(sources)):
            overlaps[0, index] = cells - 2 * known_distance(sources[index], on, known)
        blend(targets, overlaps, zeros, fields)
        # At a field of 0 a unit keeps its state, or if that is unknown goes off.
        for unit in range(len(state)):
            moves = free[row, unit] & (fields[0, unit] != 0)
            is_on = (moves & (fields[0, unit] > 0)) | ((not moves) & (state[unit] > 0))
            state[unit] = 1 if is_on else -1
        pack_state(state, on, known)
        for word in range(len(on)):
            played[row, step, word] = on[word]
