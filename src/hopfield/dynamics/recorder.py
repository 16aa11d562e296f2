"""Keeping the states, energies and single updates of a descent."""

import numpy as np

from hopfield.core.arrays import Array, Floats, Mask, Signs
from hopfield.core.limits import require_room
from hopfield.core.results import Update
from hopfield.core.threads import check_interrupt
from hopfield.dynamics.advance import Batch
from hopfield.dynamics.landscape import Landscape

_BYTES_AN_UPDATE = 200
_REPLAYED_AT_ONCE = 256


class Recorder:
    """For each probe, a list of its states, one of their energies, and one of its updates."""

    def __init__(self, landscape: Landscape, probes: Signs) -> None:
        self._landscape = landscape
        self._sweeps = np.zeros(len(probes), np.int64)
        self._bytes = 0
        self.states = [[probe] for probe in probes.copy()]
        self.energies = [[energy] for energy in landscape.energies(probes).tolist()]
        self.updates: list[list[Update]] = [[] for _ in probes]

    def catch_up(self, batch: Batch, energies: Floats, simultaneous: bool) -> None:
        """Record the probes that have finished a sweep since the last call."""
        for row in np.flatnonzero(batch.sweeps > self._sweeps).tolist():
            state, log = batch.states[row].copy(), batch.logs[row]
            # A state's energy is worked out once, so that rounding cannot seem to raise it.
            same = np.array_equal(state, self.states[row][-1])
            energy = self.energies[row][-1] if same else energies.item(row)
            if len(log):
                self._add_updates(row, log[log[:, 0] >= 0], energy if simultaneous else None)
                log[:] = -1
            self.states[row].append(state)
            self.energies[row].append(energy)
            self._bytes += len(state) + len(log) * _BYTES_AN_UPDATE
        self._sweeps[:] = batch.sweeps
        require_room(self._bytes, "the record of this run", "lower max_sweeps=, or record less")

    def amend(self, probes: Mask, states: Signs, energies: Floats) -> None:
        """Count a change made between sweeps as part of the last one, and never of the probe."""
        for row in np.flatnonzero(probes):
            if len(self.states[row]) == 1:
                self.states[row].append(states[row])
                self.energies[row].append(0.0)
            self.states[row][-1], self.energies[row][-1] = states[row].copy(), energies.item(row)

    def _add_updates(self, row: int, log: Array, energy: float | None) -> None:
        units, states = log[:, 0].astype(int).tolist(), log[:, 2].astype(int).tolist()
        energies = self._replay(row, units, states) if energy is None else [energy] * len(log)
        fields = (log[:, 1] / self._landscape.divisor + 0.0).tolist()
        sweep, off = len(self.states[row]), self._landscape.off_value
        self.updates[row] += [
            Update(sweep, unit, field, max(state, off), after)
            for unit, field, state, after in zip(units, fields, states, energies, strict=True)
        ]

    def _replay(self, row: int, units: list[int], states: list[int]) -> list[float]:
        """The energy after each update of a sweep."""
        landscape = self._landscape.for_probes(slice(row, row + 1))
        state, passed, changes = self.states[row][-1].copy(), [], []
        for unit, new in zip(units, states, strict=True):
            if state[unit] != new:
                state[unit] = new
                passed.append(state.copy())
            changes.append(len(passed))
        energies = [self.updates[row][-1].energy if self.updates[row] else self.energies[row][-1]]
        for start in range(0, len(passed), _REPLAYED_AT_ONCE):
            check_interrupt()
            block = np.array(passed[start : start + _REPLAYED_AT_ONCE])
            energies += landscape.energies(block).tolist()
        return [energies[change] for change in changes]
