"""The stages of a recall: fill in the unknown cells, descend, and draw any still undecided."""

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Signs
from hopfield.core.rows import has_zero
from hopfield.core.runs import FIXED_POINT, LIMIT, RUNNING, Columns
from hopfield.core.threads import check_interrupt
from hopfield.dynamics.advance import REMEMBERED_STATES, Batch, advance
from hopfield.dynamics.graded import Relaxation, relax
from hopfield.dynamics.landscape import Landscape
from hopfield.dynamics.plan import Plan
from hopfield.dynamics.recorder import SweepRecorder

_STEPS_A_CALL = 2**29


class Descent:
    """One chunk of probes on one thread. After `run`, `batch` holds where they ended."""

    def __init__(self, landscape: Landscape, plan: Plan, probes: Signs, seeds: Array) -> None:
        self.landscape, self.plan = landscape, plan
        self.recorder = SweepRecorder(landscape, probes) if plan.record else None
        self.batch = new_batch(landscape, plan, probes, seeds)
        self._arrived = np.zeros(len(probes), bool)
        """The probes that a relaxation has taken to a goal. They need nothing more."""
        self._goal_energy = 0.0
        self._graded = np.zeros(len(probes), int)

    def run(self, held: Mask | None = None, relaxation: Relaxation | None = None) -> None:
        """Descend, with the `held` cells fixed. Any `relaxation` comes first."""
        states, plan = self.batch.states, self.plan
        free, partial = True if held is None else ~held, has_zero(states)
        if relaxation is not None:
            if partial:
                self._relax(relaxation, (unknown := states == 0).any(axis=1), unknown)
            self._relax(relaxation, ~self._arrived, free)
            self._graded, self._goal_energy = self.batch.sweeps.copy(), relaxation.energy
            if self._arrived.all():
                return
        self._refresh()
        if partial and relaxation is None and plan.kind.fills_first:
            unknown = states == 0
            self._descend(unknown.any(axis=1), unknown, 1 if plan.temperature else None)
        self._descend(~self._arrived, free)
        if partial and not states.all():
            self._descend(self._draw_undecided(), free)
        if plan.temperatures[-1]:
            self.batch.status[:] = LIMIT
        elif not plan.visits_each_once:
            # A quiet sweep says nothing of the units that it left out.
            self._descend(self.batch.status == FIXED_POINT, free, limit=0)

    def columns(self) -> Columns:
        """Where the probes ended, and the record of their runs if one was kept."""
        batch = self.batch
        ends = Columns(
            states=batch.states, status=batch.status, sweeps=batch.sweeps, period=batch.periods
        )
        if self.recorder is None:
            ends["energy"] = self.energies()
        else:
            ends["trajectory"], ends["energies"] = self.recorder.runs()
            ends["energy"] = np.array([run[-1] for run in ends["energies"]])
            ends["graded_steps"] = self._graded
            if self.plan.record == "updates":
                ends["updates"] = self.recorder.updates
        return ends

    def energies(self) -> Floats:
        """The energy of each probe's present state."""
        if self._arrived.all():
            return np.full(len(self._arrived), self._goal_energy)
        energies = self.landscape.energies(self.batch.states, self.batch.caches)
        energies[self._arrived] = self._goal_energy
        return energies

    def _descend(self, probes: Mask, free: Mask | bool, limit: int | None = None) -> None:
        batch, plan = self.batch, self.plan
        batch.status[probes], batch.free[:] = RUNNING, free
        batch.seen.fill(0)
        limit = plan.max_sweeps if limit is None else min(limit, plan.max_sweeps)
        size, width = max(batch.states.shape[1], len(plan.order)), batch.caches.shape[1]
        budget = _STEPS_A_CALL // (size * (width + 128)) + 1
        pace, left = (1 if self.recorder else budget), True
        dynamics = plan.dynamics(self.landscape.divisor)
        while left:
            check_interrupt()
            left = advance(dynamics, self.landscape.storage, batch, limit, pace, budget)
            if self.recorder:
                self.recorder.catch_up(batch, plan.kind.simultaneous, batch.caches)

    def _relax(self, relaxation: Relaxation, probes: Mask, free: Mask | bool) -> None:
        batch, limit = self.batch, self.plan.max_sweeps
        batch.free[:], rows = free, (probes & (batch.sweeps < limit)).nonzero()[0]
        for _ in relax(self.landscape, relaxation, batch, rows, self._arrived, limit):
            check_interrupt()
            if self.recorder:
                self.recorder.catch_up(batch, simultaneous=True)

    def _draw_undecided(self) -> Mask:
        """Give each undecided cell a random state, and return the probes that had any."""
        states = self.batch.states
        probes: Mask = np.asarray(~states.all(axis=1))
        draw_undecided(states, self.batch.seeds)
        self._refresh()
        if self.recorder:
            self.recorder.amend(probes, states, self.energies())
        return probes

    def _refresh(self) -> None:
        caches = some = self.landscape.caches(self.batch.states[~self._arrived])
        if len(some) < len(self._arrived):
            caches = np.zeros((len(self._arrived), some.shape[1]), some.dtype)
            caches[~self._arrived] = some
        self.batch = self.batch._replace(caches=caches)


def new_batch(landscape: Landscape, plan: Plan, probes: Signs, seeds: Array) -> Batch:
    """Copies of the probes before their first sweep, with no caches yet."""
    count = len(probes)
    states, caches, free = probes.copy(), np.empty(0), np.empty(probes.shape, bool)
    streams, cursors = np.empty(count, np.uint64), np.zeros(count, int)
    sweeps, status, periods = np.zeros(count, int), np.zeros(count, np.int8), np.zeros(count, int)
    can_cycle = plan.kind.deterministic and not plan.temperature
    seen = np.zeros((count, REMEMBERED_STATES * can_cycle), np.uint64)
    is_logged = plan.record == "updates"
    logs = np.full((count, len(plan.order), 3), -1.0) if is_logged else np.empty((count, 0, 3))
    return Batch(
        states,
        caches,
        landscape.bias,
        landscape.slack,
        free,
        seeds,
        streams,
        cursors,
        logs,
        seen,
        sweeps,
        status,
        periods,
        landscape.off_value,
        landscape.tie_up,
    )


def draw_undecided(states: Signs, seeds: Array) -> Array:
    """Give each undecided cell a random state, and return the rows that had any."""
    rows = np.flatnonzero(~states.all(axis=1))
    for row in rows:
        cells = states[row] == 0
        states[row, cells] = np.random.default_rng(seeds[row]).choice((-1, 1), cells.sum())
    return rows


def chunk_size(count: int, size: int) -> int:
    """Probes a chunk: enough to feed BLAS, few enough to stay in cache and to share out."""
    roomy = min(max(2**18 // size, 64), 2**22 // size)
    return max(1, min(roomy, max(count // 8, 2**16 // size)))
