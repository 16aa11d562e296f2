"""What every solver does: cool a network from fresh starts until the budget is spent.

A read is one replica, cooled once. A network runs its replicas in groups of a fixed width, and each
group has its own seed, so a run by sweeps and reads does not depend on the number of threads.
"""

import itertools
import math
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from time import perf_counter
from typing import Generic, Protocol, TypeVar

import numpy as np

from hopfield.core.aliases import Floats
from hopfield.core.errors import InputError
from hopfield.core.options import positive_number, whole_number
from hopfield.core.progress import progress
from hopfield.core.threads import check_interrupt, in_chunks, thread_count

_LEAST_SHARE = 0.08
"""So much of the time goes to the search, however long the preparations took."""
_ONCE_LATE = 0.1
"""Seconds for the search where the deadline is lost already, so that the answer is not too."""
_STRIDE = 0.02
"""Seconds between looks at the clock, at most."""
_GRACE = 0.15
"""Seconds that an interrupted group gets for the rest of its cooling, and again for its descent."""


class Budget:
    """The checked options, and a clock that starts with the call: compiling counts too."""

    def __init__(
        self, seconds: float | None, sweeps: int | None, reads: int | None, threads: int | None
    ) -> None:
        self.started = perf_counter()
        if seconds is not None and (sweeps is not None or reads is not None):
            raise InputError("give either seconds=, or sweeps= and reads=, but not both")
        self.timed = seconds is not None
        self.seconds = math.inf if seconds is None else positive_number("seconds", seconds)
        self.sweeps = None if sweeps is None else whole_number("sweeps", sweeps, least=0)
        self.reads = None if reads is None else whole_number("reads", reads)
        self.threads = thread_count(threads)
        self.held_back = 0.0
        """Seconds for the work that follows the last cooling."""
        self._end = self.started + self.seconds

    @property
    def deadline(self) -> float:
        """When cooling must end."""
        return self._end - self.held_back

    def is_spent(self, but_for: float = 0) -> bool:
        """Whether the whole call is due to end, within `but_for` seconds."""
        return perf_counter() + but_for >= self._end

    def leave_some_time(self) -> None:
        """Put off the end, if the preparations have used up the time."""
        if self.timed:
            self._end = perf_counter() + seconds_left(self.seconds, self.started)


def seconds_left(seconds: float, started: float) -> float:
    """What remains of `seconds` since `perf_counter()` read `started`, and at least a little."""
    least = positive_number("seconds", seconds) * _LEAST_SHARE
    left = started + seconds - perf_counter()
    return max(least, left if left > 0 else min(seconds, _ONCE_LATE))


class Group(Protocol):
    """Replicas of a network that move together."""

    def sweep(self, temperatures: Floats) -> object:
        """Update every unit once at each temperature."""


G = TypeVar("G", bound=Group)


class Search(Generic[G]):
    """Runs groups made by `start(rng, reads)`, and hands each to `finish(group, reads)`.

    `reads` is the range of reads that the group stands for. Once it is cold, `descend(group)` is
    called for as long as it gives True. After Ctrl-C, the groups under way cool quickly and are
    handed over too, and then `run` raises KeyboardInterrupt.
    """

    def __init__(
        self,
        start: Callable[[np.random.Generator, range], G],
        finish: Callable[[G, range], None],
        width: int,
        budget: Budget,
        descend: Callable[[G], bool] = lambda group: False,
    ) -> None:
        self._start, self._finish, self._width, self._budget = start, finish, width, budget
        self._descend, self._lock = descend, threading.Lock()
        self._all_sweeps = 0
        self._advance: Callable[[float], None] = lambda amount: None
        self.reads = 0
        self.stopped = False
        """Set this to start no more groups."""

    @property
    def sweeps(self) -> int:
        """The mean number of sweeps in a finished read."""
        return round(self._all_sweeps / max(self.reads, 1))

    def run(
        self,
        schedule: Floats,
        sweeps: int,
        reads: int | None,
        rng: np.random.Generator,
        share: float = 1,
    ) -> None:
        """Spread `schedule` over `sweeps`, for each of `reads` more.

        It takes at most this `share` of the time left. With `reads` of None, it fills that time.
        """
        budget, seed, now = self._budget, int(rng.integers(2**63)), perf_counter()
        deadline, end = now + share * (budget.deadline - now), self.reads + (reads or 0)
        firsts = itertools.count(self.reads, self._width)
        groups = -(-(reads or 0) // self._width)
        workers = budget.threads if reads is None else min(budget.threads, groups)

        def work(_: slice) -> None:
            while not self.stopped and perf_counter() < deadline:
                check_interrupt()
                first = next(firsts)
                last = first + self._width if reads is None else min(first + self._width, end)
                if first >= last:
                    break
                own = range(first, last)
                group = self._start(np.random.default_rng([seed, first]), own)
                if self._anneal(group, own, schedule, sweeps, deadline) < sweeps:
                    break  # the clock ended it, so only scraps of time are left

        total = (deadline - now) * workers if budget.timed else groups * sweeps
        with progress("Annealing", total) as self._advance:
            in_chunks(work, workers, 1, workers)

    def _anneal(
        self, group: G, reads: range, schedule: Floats, sweeps: int, deadline: float
    ) -> int:
        done, reached, interruption = 0, 0, None
        try:
            for count, reached, seconds in _cool(group, schedule, sweeps, deadline):  # noqa: B007
                done += count
                with self._lock:
                    self._advance(seconds if self._budget.timed else count)
                check_interrupt()
            while self._descend(group):
                check_interrupt()
        except (KeyboardInterrupt, CancelledError) as error:
            interruption = error
            hurry = _cool(group, schedule[reached:], sweeps - done, perf_counter() + _GRACE)
            done += sum(count for count, _, _ in hurry)
            end = perf_counter() + _GRACE
            while self._descend(group) and perf_counter() < end:
                pass
        with self._lock:
            self._finish(group, reads)
            self.reads += len(reads)
            self._all_sweeps += done * len(reads)
        if interruption:
            raise interruption
        return done


def _cool(
    group: Group, schedule: Floats, sweeps: int, deadline: float
) -> Iterator[tuple[int, int, float]]:
    """Follow `schedule` to its end in `sweeps`, or by `deadline` if that comes first.

    After each stride, yields its sweeps, the place reached in the schedule, and its seconds.
    """
    started = now = perf_counter()
    span = deadline - started
    done, count, pace = 0, 1, 0.0
    while done < sweeps and now + pace < deadline:
        ahead = np.arange(min(count, sweeps - done))
        places = (done + ahead + 1) * (len(schedule) / sweeps) - 1e-6
        if span < math.inf:
            by_clock = (now - started + pace * (ahead + 1)) * (len(schedule) / span)
            places = np.minimum(np.maximum(places, by_clock), len(schedule) - 1)
        places = places.astype(np.intp)
        group.sweep(schedule[places])
        before, now = now, perf_counter()
        done, pace = done + len(ahead), (now - before + 1e-9) / len(ahead)
        stride = min(_STRIDE, span / 20, deadline - now)
        count = max(1, int(stride / pace))
        yield len(ahead), places[-1], now - before
