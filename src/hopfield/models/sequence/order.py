"""The frames of some sequences, one after another, and which follows which.

A frame's place is its index among them all. Frames that look the same have places of their own.
"""

from dataclasses import dataclass

import numpy as np

from hopfield.core.aliases import Array, Mask
from hopfield.core.rows import Bits
from hopfield.core.threads import cached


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
        futures, jump = (
            np.unique_inverse(self.first_copies).inverse_indices,
            self.after(np.arange(len(self)), 1),
        )
        while True:
            finer = np.unique_inverse(futures * len(self) + futures[jump]).inverse_indices
            if finer.max() == futures.max():
                return futures
            futures, jump = finer, jump[jump]

    @cached
    def _forks(self) -> Mask:
        differs = self._futures != self._futures[self._meant]
        return np.isin(self.first_copies, self.first_copies[differs])
