"""The loop over probes and sweeps, and how a run is seen to end.

All of a run's progress lives in arrays, so the kernel can return at any sweep and be called again.
That is how Ctrl-C is seen, and how states are recorded.

A deterministic run is in a cycle once it comes back to a state that it was in. A row of `seen`
holds hashes. The first is renewed at each power of two, which shows any cycle (Brent 1980). The
others, if there are any, are the latest states, which show a short one at once.
"""

from typing import NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Signs
from hopfield.core.runs import CYCLE, FIXED_POINT, LIMIT, RUNNING
from hopfield.dynamics.units import QUIET, UNFINISHED, Dynamics, Probe, is_settled, sweep
from hopfield.kernels.compiled import helper, kernel
from hopfield.kernels.storage import Storage
from hopfield.kernels.streams import scramble


class Batch(NamedTuple):
    """A row for each probe; `bias` and `slack` may have one row for all. See `Probe`."""

    states: Array
    caches: Array
    bias: Array
    slack: Array
    free: Array
    seeds: Array
    streams: Array
    cursors: Array
    logs: Array
    seen: Array
    """Hashes of earlier states; no columns if the dynamics is random."""
    sweeps: Array
    status: Array
    periods: Array
    off_value: int
    tie_up: bool


@kernel
def advance(
    dynamics: Dynamics, storage: Storage, batch: Batch, max_sweeps: int, pace: int, budget: int
) -> bool:
    """Run each running probe for up to `pace` sweeps, and `budget` in all. True if any is left."""
    left = False
    for row in range(len(batch.states)):
        probe, seen, stop = probe_at(batch, row), batch.seen[row], batch.sweeps[row] + pace
        while batch.status[row] == RUNNING:
            done = batch.sweeps[row]
            if done >= max_sweeps:
                batch.status[row] = FIXED_POINT if is_settled(storage, probe) else LIMIT
            elif done >= stop or budget <= 0:
                left = True
                break
            else:
                if len(seen) and not probe.cursor[0]:
                    remember(seen, probe.state, done)
                # A sweep's random numbers do not depend on how many the earlier sweeps drew.
                probe.stream[0] = scramble(batch.seeds[row] + np.uint64(done))
                outcome = sweep(dynamics, storage, probe)
                budget -= 1
                if outcome != UNFINISHED:
                    batch.sweeps[row], probe.cursor[0] = done + 1, 0
                    if outcome == QUIET:
                        batch.status[row] = FIXED_POINT
                    elif len(seen) and has_returned(seen, probe.state):
                        batch.status[row] = CYCLE
                        batch.periods[row] = period_of(seen, probe.state, done + 1)
    return left


@helper
def probe_at(batch: Batch, row: int) -> Probe:
    shared = min(row, len(batch.bias) - 1)
    return Probe(
        batch.states[row],
        batch.caches[row],
        batch.bias[shared],
        batch.slack[shared],
        batch.free[row],
        batch.streams[row : row + 1],
        batch.cursors[row : row + 1],
        batch.sweeps[row : row + 1],
        batch.logs[row],
        batch.off_value,
        batch.tie_up,
    )


REMEMBERED_STATES = 32


@helper
def remember(seen: Array, state: Signs, sweeps: int) -> None:
    """Note the state after this many sweeps."""
    mark = _hash(state)
    if len(seen) > 1:
        seen[1 + sweeps % (len(seen) - 1)] = mark
    if sweeps & (sweeps - 1) == 0:
        seen[0] = mark


@helper
def has_returned(seen: Array, state: Signs) -> bool:
    mark, found = _hash(state), False
    for index in range(len(seen)):
        found |= seen[index] == mark
    return found


@helper
def period_of(seen: Array, state: Signs, sweeps: int) -> int:
    """For a state that `has_returned` after this many sweeps, how many ago it was noted."""
    mark = _hash(state)
    for lag in range(1, min(len(seen), sweeps + 1)):
        if seen[1 + (sweeps - lag) % (len(seen) - 1)] == mark:
            return lag
    renewed = 1
    while 2 * renewed < sweeps:
        renewed *= 2
    return max(sweeps - renewed, 1)


@kernel
def find_periods(seen: Array, rows: Array, states: Signs, sweeps: int, periods: Array) -> None:
    """Each state's period, or 0 if it has not returned; then `remember` it in its row of `seen`."""
    for place in range(len(rows)):
        own, state = seen[rows[place]], states[place]
        periods[place] = period_of(own, state, sweeps) if has_returned(own, state) else 0
        remember(own, state, sweeps)


@helper
def _hash(state: Signs) -> np.uint64:
    total = np.uint64(0)
    for unit in range(len(state)):
        total += scramble(np.uint64(4 * unit + 2 + state[unit]))
    return total
