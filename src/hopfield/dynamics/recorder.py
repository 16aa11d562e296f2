"""Keeping the states, energies and single updates of a descent."""

import numpy as np

from hopfield.core.aliases import Array, Mask, Signs
from hopfield.core.rows import rows_of
from hopfield.core.runs import Recorder, Update
from hopfield.core.threads import interruptible_slices
from hopfield.dynamics.advance import Batch
from hopfield.dynamics.landscape import Landscape

_BYTES_AN_UPDATE = 200
_REPLAYED_AT_ONCE = 256


class SweepRecorder(Recorder):
    """Each probe's state and energy at the start and after each sweep, and its single `updates`."""

    def __init__(self, landscape: Landscape, probes: Signs) -> None:
        super().__init__()
        self._landscape = landscape
        self._states, self._energies = probes.copy(), landscape.energies(probes)
        self._sweeps = np.zeros(len(probes), np.int64)
        self.add(np.arange(len(probes)), probes.copy(), self._energies.copy())
        self.updates: list[list[Update]] = [[] for _ in probes]

    def catch_up(self, batch: Batch, simultaneous: bool, caches: Array | None = None) -> None:
        """Record the probes that have finished a sweep since the last call."""
        rows = np.flatnonzero(batch.sweeps > self._sweeps)
        self._sweeps[:] = batch.sweeps
        states = batch.states[rows]
        # A state's energy is worked out once, so that rounding cannot seem to raise it.
        moved = rows[(states != self._states[rows]).any(axis=1)]
        energies = self._energies.copy()
        if len(moved):
            own = None if caches is None else caches[moved]
            energies[moved] = self._landscape.for_probes(moved).energies(batch.states[moved], own)
        for row in rows.tolist() if batch.logs.size else ():
            log = batch.logs[row]
            self._add_updates(
                row, log[log[:, 0] >= 0], energies.item(row) if simultaneous else None
            )
            log[:] = -1
        self._states[rows], self._energies = states, energies
        self.add(rows, states, energies[rows])
        self.count_bytes(len(rows) * batch.logs.shape[1] * _BYTES_AN_UPDATE)

    def amend(self, probes: Mask, *columns: Array) -> None:
        self._states[probes], self._energies[probes] = (column[probes] for column in columns)
        super().amend(probes, *columns)

    def _add_updates(self, row: int, log: Array, energy: float | None) -> None:
        units, states = log[:, 0].astype(int).tolist(), log[:, 2].astype(int).tolist()
        energies = self._replay(row, units, states) if energy is None else [energy] * len(log)
        is_tie = abs(log[:, 1]) <= rows_of(self._landscape.slack, slice(row, row + 1))[0, units]
        fields = np.where(is_tie, 0.0, log[:, 1] / self._landscape.divisor).tolist()
        sweep, off = self._sweeps.item(row), self._landscape.off_value
        self.updates[row] += [
            Update(sweep, unit, field, max(state, off), after)
            for unit, field, state, after in zip(units, fields, states, energies, strict=True)
        ]

    def _replay(self, row: int, units: list[int], states: list[int]) -> list[float]:
        """The energy after each update of a sweep."""
        landscape = self._landscape.for_probes(slice(row, row + 1))
        state, passed, changes = self._states[row].copy(), [], []
        for unit, new in zip(units, states, strict=True):
            if state[unit] != new:
                state[unit] = new
                passed.append(state.copy())
            changes.append(len(passed))
        energies = [self.updates[row][-1].energy if self.updates[row] else self._energies.item(row)]
        for part in interruptible_slices(len(passed), _REPLAYED_AT_ONCE):
            energies += landscape.energies(np.array(passed[part])).tolist()
        return [energies[change] for change in changes]
