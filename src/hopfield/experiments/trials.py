"""The work that is sent to a core or a cluster.

A *trial* stores fresh patterns in a fresh memory, and recalls some of them under each *condition*:
a level of noise, and a temperature. It yields the share retrieved and the means of the other
measures of its `Measures`.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, Floats
from hopfield.core.errors import CapacityError, HopfieldError, InputError
from hopfield.core.threads import single_threaded_blas
from hopfield.core.version import __version__
from hopfield.dynamics.descent import Descent
from hopfield.dynamics.plan import Plan
from hopfield.experiments.draws import (
    OwnPatterns,
    RandomPatterns,
    Source,
    flipped,
    padded,
    random_factors,
    random_order,
    seeds_for,
)
from hopfield.experiments.ensemble import ensemble_landscape
from hopfield.experiments.measures import UNIT, Measures
from hopfield.experiments.variants import Variant
from hopfield.memory.describing import name_of
from hopfield.memory.memory import Memory
from hopfield.memory.scoring import Trial

_BLOCK_BYTES = 2**19


class Condition(NamedTuple):
    """How the probes are damaged and run. The noise is a whole number of cells."""

    flips: int
    temperature: float


@dataclass(frozen=True, eq=False)
class Setup:
    """All that the trials of one model at one size and count have in common."""

    model: Variant
    size: int
    count: int
    conditions: tuple[Condition, ...]
    probes: int
    threshold: float
    max_sweeps: int | None
    seed: int
    measures: Measures
    temperature_unit: float

    def runs_at_once(self, source: Source) -> bool:
        """Whether its trials run in blocks, as an `Ensemble`."""
        return self.model.is_textbook and isinstance(source, RandomPatterns)

    def block_size(self, source: Source) -> int:
        """Trials a task: enough to hide the cost of a call, and little to lose in a kill."""
        work = self.size * padded(self.count) * self.probes * len(self.conditions)
        return max(1, _BLOCK_BYTES // work) if self.runs_at_once(source) else 1

    def seeds(self, trials: Array, *purpose: object, each: int = 1) -> Array:
        """The model is left out, so that all models meet the same patterns and probes."""
        return seeds_for((self.seed, self.size, self.count, *purpose), trials, each)

    def memory(self, drawn: OwnPatterns, trials: Array) -> tuple[Memory | None, OwnPatterns]:
        """One trial's memory, or None if it refuses the patterns, and what it should recall."""
        sides = [drawn]
        if self.model.takes_pairs:
            seeds = self.seeds(trials, "outputs")
            sides.append(drawn.outputs or RandomPatterns().draw(seeds, self.size, self.count))
        try:
            return self.model.build(*(side.rows.copy() for side in sides)), sides[-1]
        except CapacityError:
            return None, sides[-1]


class Task:
    """Some trials of one setup.

    It travels as the function to call. Dask would scatter a large argument to one worker, and lose
    it if that worker died.
    """

    def __init__(self, index: int, setup: Setup, source: Source, trials: Array) -> None:
        self.index, self.setup, self.trials = index, setup, trials
        self.version = __version__
        # Only the patterns that this trial needs travel with it.
        own = isinstance(source, OwnPatterns)
        self.source = source.draw(setup.seeds(trials), setup.size, setup.count) if own else source

    def __call__(self) -> tuple[int, Array, Array]:
        """The setup's index, the trials, and the outcomes as [condition, trial, measure]."""
        if self.version != __version__:
            raise HopfieldError(
                f"a worker has hopfield {__version__}, and this machine has {self.version}; "
                "install the same version everywhere"
            )
        setup, source = self.setup, self.source
        with single_threaded_blas:
            if setup.model.is_textbook and isinstance(source, RandomPatterns):
                probes = _in_an_ensemble(setup, source, self.trials)
            else:
                probes = _in_a_memory(setup, source, self.trials)
        means = probes.reshape(*probes.shape[:2], len(self.trials), setup.probes).mean(axis=3)
        return self.index, self.trials, np.rint(means * UNIT).astype(np.int64).swapaxes(1, 2)


def _in_a_memory(setup: Setup, source: Source, trial: Array) -> Floats:
    """[condition, measure, probe], through the memory's public calls."""
    drawn = source if isinstance(source, OwnPatterns) else None
    drawn = drawn or source.draw(setup.seeds(trial), setup.size, setup.count)
    # Storkey's rule favours recent patterns, so those that are probed go anywhere in the order.
    order = random_order(setup.seeds(trial, "order")[0], setup.count)
    drawn, picked = drawn.subset(order), order.argsort()[np.arange(setup.probes) % setup.count]
    memory, answers = setup.memory(drawn, trial)
    outcomes = np.zeros((len(setup.conditions), len(setup.measures.names), setup.probes))
    if memory is None:
        return outcomes
    scoring = Trial(drawn.rows, answers.rows)
    for condition, outcome in zip(setup.conditions, outcomes, strict=True):
        if drawn.binary:
            probes = _flipped(setup, drawn.rows[picked], condition, trial)
        else:
            seed = int(setup.seeds(trial, "noise", condition.flips)[0])
            probes = scoring.probes(picked, condition.flips / setup.size, seed)
        options = _options(setup, condition)
        for name in options:
            if name not in memory.kind.recall_options:
                raise InputError(
                    f"{name_of(memory)} has no {name}; choose another model= for this experiment"
                )
        seed = int(setup.seeds(trial, "recall", *condition)[0])
        score = scoring.score(memory, picked, probes, **options, rng=seed, threads=1)
        targets = answers.rows[score.result.due(picked)]
        recalled = score.result.answers.reshape(targets.shape)
        if answers.binary:
            recalled = np.where(recalled > np.mean(memory.codec.span or 0), 1, -1)
        found = _measured(setup, recalled, targets, score.result.sweeps)
        if not condition.flips:
            # Under projection past a load of 1, a pattern stays only because any state does.
            found["retrieved"] &= memory.snapshot.model.has_field(memory.snapshot.learned, probes)
        if not isinstance(source, RandomPatterns):
            # Real patterns can be so alike that the wrong one passes the threshold.
            found["retrieved"] &= score.near
        outcome[:] = [found[name] for name in setup.measures.names]
    return outcomes


def _in_an_ensemble(setup: Setup, source: RandomPatterns, trials: Array) -> Floats:
    """The same for Hebb's rule, with the probes of many trials side by side."""
    size, count = setup.size, setup.count
    factors = random_factors(setup.seeds(trials), size, count, source.activity)
    networks, turns = np.divmod(np.arange(len(trials) * setup.probes), setup.probes)
    targets = factors[networks, :, turns % count]
    landscape = ensemble_landscape(factors, count, networks, setup.model.rule.divisor(count, size))
    outcomes = np.empty((len(setup.conditions), len(setup.measures.names), len(targets)))
    for condition, outcome in zip(setup.conditions, outcomes, strict=True):
        probes = _flipped(setup, targets, condition, trials)
        plan = Plan.checked(size, **_options(setup, condition))
        seeds = setup.seeds(trials, "recall", *condition, each=setup.probes)
        descent = Descent(landscape, plan, probes, seeds)
        descent.run()
        found = _measured(setup, descent.batch.states, targets, descent.batch.sweeps)
        outcome[:] = [found[name] for name in setup.measures.names]
    return outcomes


def _flipped(setup: Setup, patterns: Array, condition: Condition, trials: Array) -> Array:
    seeds = setup.seeds(trials, "noise", condition.flips, each=setup.probes)
    return flipped(patterns, condition.flips, seeds)


def _options(setup: Setup, condition: Condition) -> dict[str, Any]:
    options = {
        "update": setup.model.update,
        "temperature": condition.temperature * setup.temperature_unit or None,
        "max_sweeps": setup.max_sweeps,
    }
    return {name: value for name, value in options.items() if value is not None}


def _measured(setup: Setup, states: Array, targets: Array, sweeps: Any) -> dict[str, Array]:
    found = setup.measures.compared(states, targets)
    retrieved = found[setup.measures.threshold_of] >= setup.threshold - 1e-12
    return {"retrieved": retrieved, "sweeps": sweeps, **found}
