"""Running a model of the user's own, which is given by its step or by its energy alone."""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from hopfield.core.aliases import Array, Floats, Mask, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import finite_numbers
from hopfield.core.rows import Bits, signs_beyond
from hopfield.core.runs import CYCLE, FIXED_POINT, LIMIT, Chunk, Columns, Recorder
from hopfield.core.threads import check_interrupt
from hopfield.core.weights import ROUNDING
from hopfield.dynamics.descent import draw_undecided
from hopfield.dynamics.plan import Plan
from hopfield.models.base import BatchModel, Job, Model, Runner

_STILL = 1e-9
"""A state is at rest once no cell moves by this share of the largest."""
_CELLS_A_CHUNK = 2**20


class _Learned(NamedTuple):
    """The model that learned, what it gave, the patterns' count and size, and real ones' mean."""

    model: Model
    own: Any
    patterns: int
    size: int
    mean: Floats | None


@dataclass(frozen=True, eq=False)
class Own(BatchModel):
    """Gives the user's `model` floats, and checks what it gives back."""

    model: Model

    def __post_init__(self) -> None:
        if not (self._has_step or self.has_energy):
            raise InputError(f"{self.name} has neither a step nor an energy; define one or both")

    @classmethod
    def of(cls, model: Any) -> Self:
        """From a model, or from its class. It keeps a copy, which the user cannot change."""
        model = model() if isinstance(model, type) and issubclass(model, Model) else model
        if not isinstance(model, Model):
            raise InputError(f"model= must be an hf.Model here, not {model!r}")
        return cls(copy.deepcopy(model))

    @property
    def name(self) -> str:
        return type(self.model).__name__

    @property
    def has_energy(self) -> bool:
        return type(self.model).energy is not Model.energy

    @property
    def settings(self) -> dict[str, Any]:
        return {"model": copy.deepcopy(self.model)}

    def learn(self, patterns: Bits | Array) -> _Learned:
        rows = patterns.signs() if isinstance(patterns, Bits) else patterns
        if rows is patterns and not self._has_step:
            raise InputError(
                f"an energy alone moves only binary units; give {self.name} a step for real ones"
            )
        require_room(8 * rows.size, "these patterns as floats", "store fewer or smaller ones")
        floats = rows.astype(float)
        floats.flags.writeable = False
        mean = floats.mean(axis=0) if rows is patterns else None
        model = copy.deepcopy(self.model)
        return _Learned(model, model.learn(floats), len(rows), rows.shape[1], mean)

    def energy(self, states: Array, learned: _Learned) -> Floats:
        energies = learned.model.energy(_filled(states, learned), learned.own)
        return self._checked("energy", energies, (len(states),))

    def runner(
        self,
        learned: _Learned,
        job: Job,
        *,
        temperature: Any = None,
        max_sweeps: int | None = None,
        record: bool = False,
    ) -> Runner:
        if self._has_step and temperature is not None:
            raise InputError("temperature= is for a model that has an energy and no step")
        plan = Plan.checked(learned.size, temperature=temperature, max_sweeps=max_sweeps)
        seeds = job.seeds()

        def run(chunk: Chunk) -> Columns:
            return self._settle(learned, plan, chunk, seeds[chunk.part], record)

        return Runner(run, min(256, _CELLS_A_CHUNK // max(learned.size, learned.patterns) + 1))

    @property
    def _has_step(self) -> bool:
        return type(self.model).step is not Model.step

    def _settle(
        self, learned: _Learned, plan: Plan, chunk: Chunk, seeds: Array, record: bool
    ) -> Columns:
        """Sweep until each state stays or comes back. A cycle shows as in Brent (1980)."""
        states, count = _filled(chunk.rows, learned), len(seeds)
        free = np.ones(states.shape, bool) if chunk.held is None else ~chunk.held
        status, (sweeps, period) = np.full(count, LIMIT), np.zeros((2, count), int)
        rows, marked, marked_at, recorder = np.arange(count), states.copy(), 0, Recorder()
        recorder.add(rows, chunk.rows.astype(float))
        for done in range(plan.max_sweeps + 1):
            if not len(rows):
                break
            check_interrupt()
            before = states[rows]
            if self._has_step:
                after = learned.model.step(before.copy(), learned.own)
                after = np.where(free[rows], self._checked("step", after, before.shape), before)
            else:
                heat = plan.temperatures[min(done, len(plan.temperatures) - 1)]
                after = self._sweep(learned, before, free[rows], seeds[rows] + done, heat)
            moves = abs(after - before).max(axis=1)
            is_over = moves <= _STILL * abs(before).max(axis=1)
            is_over &= not any(plan.temperatures[min(done, len(plan.temperatures) - 1) :])
            status[rows[is_over]] = FIXED_POINT
            if done == plan.max_sweeps:
                break  # This sweep only asked whether the states are at rest.
            states[rows], sweeps[rows] = after, done + 1
            if record:
                recorder.add(rows, after)
            if self._has_step:
                cycles = rows[~is_over & (after == marked[rows]).all(axis=1)]
                status[cycles], period[cycles] = CYCLE, done + 1 - marked_at
                if done & (done + 1) == 0:
                    marked, marked_at = states.copy(), done + 1
            rows = rows[status[rows] == LIMIT]
        ends = Columns(states=states, status=status, sweeps=sweeps, period=period)
        return self._finished(learned, ends, seeds, recorder if record else None)

    def _sweep(
        self, learned: _Learned, states: Floats, free: Mask, seeds: Array, heat: float
    ) -> Floats:
        """Each unit in a random order takes the state with the lower energy; unknown ones first."""
        draws = np.array([np.random.default_rng(seed).random((2, learned.size)) for seed in seeds])
        both, rows = np.stack([states, states]), np.arange(len(states))
        for units in (draws[:, 0] + (states != 0)).argsort(axis=1).T:
            before = both[0, rows, units]
            both[:, rows, units] = [[1], [-1]]
            up, down = self.energy(both.reshape(-1, learned.size), learned).reshape(2, -1)
            chance = draws[rows, 1, units]
            saving = down - up - heat * np.log(chance / (1 - chance))
            moves = free[rows, units] & (abs(saving) > ROUNDING * abs(up))
            both[:, rows, units] = np.where(moves, np.sign(saving), before)
        return np.asarray(both[0])

    def _finished(
        self, learned: _Learned, ends: Columns, seeds: Array, recorder: Recorder | None
    ) -> Columns:
        """Among binary patterns a state is read by its signs, and an undecided cell is drawn."""
        if learned.mean is None:
            ends["states"] = signs_beyond(ends["states"])
            draw_undecided(ends["states"], seeds)
        if self.has_energy:
            ends["energy"] = self.energy(ends["states"], learned)
        if recorder:
            recorder.amend(ends["sweeps"] > 0, ends["states"])
            (runs,) = recorder.runs()
            ends["trajectory"] = list(map(signs_beyond, runs)) if learned.mean is None else runs
            if self.has_energy:
                ends["energies"] = [self.energy(run, learned) for run in runs]
        return ends

    def _checked(self, method: str, given: Any, shape: Shape) -> Floats:
        values = finite_numbers(f"{self.name}.{method}(...)", given)
        values = 2.0 * values - 1 if values.dtype == bool else values.astype(float, copy=False)
        if values.shape != shape:
            each = "one number" if len(shape) == 1 else "one row of as many cells"
            raise InputError(
                f"{self.name}.{method} gave an array of shape {values.shape}, not {shape}; "
                f"it gets a row for each state, and gives {each} for each"
            )
        return values


def _filled(rows: Array, learned: _Learned) -> Floats:
    """A copy in floats, with no NaN."""
    if learned.mean is None:
        return rows.astype(float)
    return np.where(np.isnan(rows), learned.mean, rows)
