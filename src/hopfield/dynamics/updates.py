"""The dynamics: which units take their turn in a sweep, and in what order."""

import math
from typing import Any, NamedTuple

from hopfield.core.aliases import Array
from hopfield.dynamics.units import (
    CHANGED,
    QUIET,
    UNFINISHED,
    Probe,
    field_of,
    is_settled,
    note,
    put,
    update_in_order,
    value_of,
    wanted,
)
from hopfield.kernels.compiled import helper
from hopfield.kernels.storage import Storage, self_weight
from hopfield.kernels.streams import random_below, random_share, shuffle


class Asynchronous(NamedTuple):
    """One unit at a time (Hopfield 1982), each sweep in a fresh random order."""

    order: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        # The last sweep changes nothing in any order, so it needs none drawn.
        if not len(probe.log) and is_settled(storage, probe):
            return QUIET
        shuffle(probe.stream, self.order)
        return update_in_order(storage, probe, self.order)


class WithReplacement(NamedTuple):
    """N units a sweep, drawn with replacement, until no unit wants to change."""

    order: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        for step in range(len(self.order)):
            self.order[step] = random_below(probe.stream, len(self.order))
        update_in_order(storage, probe, self.order)
        return QUIET if is_settled(storage, probe) else CHANGED


class Sequential(NamedTuple):
    """Each sweep in the same order."""

    order: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        return update_in_order(storage, probe, self.order)


class Synchronous(NamedTuple):
    """Every unit decides from the old state, and then all change (Little 1974).

    With symmetric weights it ends in a period of 1 or 2.
    """

    decided: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        return _update_together(storage, probe, self.decided, 0.0)


class Little(NamedTuple):
    """Stochastic units that all decide from the old state (Little 1974).

    A unit goes up with probability 1 / (1 + exp(-2 h / T)), or for 0/1 units 1 / (1 + exp(-h / T)).
    `temperatures` are as in `Thermal`.
    """

    decided: Array
    temperatures: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        _update_together(storage, probe, self.decided, _of_this_sweep(self.temperatures, probe))
        return CHANGED


class Greedy(NamedTuple):
    """Of the units that want to change, the one that saves most; of equals, the first.

    A change of d in unit i's value lowers the energy by d h_i + d^2 w_ii / 2.
    """

    flips_a_sweep: int

    def sweep(self, storage: Storage, probe: Probe) -> int:
        best, most = -1, -math.inf
        for unit in range(len(probe.state)):
            field = field_of(storage, probe, unit)
            state = wanted(probe, unit, field)
            if state != probe.state[unit] and probe.free[unit]:
                change = value_of(probe, state) - value_of(probe, probe.state[unit])
                saving = change * field + change**2 * self_weight(storage, unit) / 2
                if saving > most + 4 * probe.slack[unit]:
                    best, most = unit, saving
        flips = probe.cursor[0]
        if best < 0:
            return CHANGED if flips else QUIET
        field = field_of(storage, probe, best)
        put(storage, probe, best, wanted(probe, best, field))
        note(probe, flips, best, field, probe.state[best])
        probe.cursor[0] += 1
        return UNFINISHED if flips + 1 < self.flips_a_sweep else CHANGED


class Thermal(NamedTuple):
    """Stochastic units (Glauber 1963), each sweep in a fresh random order.

    A unit goes up with probability 1 / (1 + exp(-d / T)), where d is the energy that it saves by
    being up. Sweep k has the k-th of `temperatures`, in the storage's raw units, or else the last.
    """

    order: Array
    temperatures: Array

    def sweep(self, storage: Storage, probe: Probe) -> int:
        shuffle(probe.stream, self.order)
        temperature = _of_this_sweep(self.temperatures, probe)
        if temperature == 0:
            # A quiet sweep does not end the run, since a warmer one may follow.
            update_in_order(storage, probe, self.order)
            return CHANGED
        off = probe.off_value
        gain = (1 - off) / temperature
        for step in range(len(self.order)):
            unit = self.order[step]
            if probe.free[unit]:
                field, state = field_of(storage, probe, unit), probe.state[unit]
                own = self_weight(storage, unit) * (value_of(probe, state) - (1 + off) / 2)
                state += state == 0
                if _leaves(state * (field - own) * gain, random_share(probe.stream)):
                    state = -state
                note(probe, step, unit, field, state)
                put(storage, probe, unit, state)
        return CHANGED


@helper
def _update_together(storage: Storage, probe: Probe, decided: Array, temperature: float) -> int:
    for unit in range(len(probe.state)):
        decided[unit] = probe.state[unit]
        if probe.free[unit]:
            field = field_of(storage, probe, unit)
            decided[unit] = wanted(probe, unit, field)
            if temperature:
                cost = field * (1 - probe.off_value) / temperature
                decided[unit] = -1 if _leaves(cost, random_share(probe.stream)) else 1
            note(probe, unit, unit, field, decided[unit])
    outcome = QUIET
    for unit in range(len(probe.state)):
        if put(storage, probe, unit, decided[unit]):
            outcome = CHANGED
    return outcome


@helper
def _of_this_sweep(temperatures: Array, probe: Probe) -> Any:
    return temperatures[min(probe.sweeps[0], len(temperatures) - 1)]


@helper
def _leaves(cost: float, chance: float) -> bool:
    """chance < 1 / (1 + exp(cost)). The start of exp's series, a lower bound, settles most."""
    if chance * (2 + cost * (1 + cost * (1 / 2 + cost / 6))) >= 1:
        return False
    return chance * (1 + math.exp(cost)) < 1
