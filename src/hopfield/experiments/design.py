"""An experiment's checked settings, and the grid of points that they span."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import joblib
import numpy as np

from hopfield.core.aliases import Array, Seed
from hopfield.core.errors import InputError, LimitError, require_room
from hopfield.core.options import numbers, positive_number, real_number, whole_number
from hopfield.core.threads import cached, single_threaded_blas
from hopfield.core.version import __version__
from hopfield.dynamics.plan import Plan
from hopfield.experiments.draws import DrawnPatterns, OwnPatterns, RandomPatterns, Source, padded
from hopfield.experiments.measures import Measures
from hopfield.experiments.trials import Condition, Setup
from hopfield.experiments.variants import Variant, takes_arguments, variants_from
from hopfield.memory.memory import Memory
from hopfield.patterns.samples import corrupt
from hopfield.rules.base import seed_of
from hopfield.rules.hebb import Hebb

POINT_COLUMNS = ("model", "size", "count", "load", "noise", "temperature")
MAX_POINTS = 100_000
_LARGEST_DIGESTED = 2048
"""A larger network's weights show only in its energies, since their matrix would be too large."""


@dataclass(frozen=True, eq=False)
class Design:
    """A *point* is one row of the table: a setup, under one of its conditions."""

    experiment: str
    source: Source
    setups: list[Setup]
    trials: int
    noise: list[float]

    @classmethod
    def checked(
        cls,
        experiment: str,
        sizes: Any,
        loads: Any,
        counts: Any,
        noise: Any,
        temperatures: Any = 0.0,
        *,
        model: Any = "hopfield",
        rule: Any = "hebb",
        degree: Any = "exp",
        update: Any = None,
        patterns: Any = None,
        outputs: Any = None,
        activity: float = 0.5,
        trials: int = 20,
        probes: int = 1,
        threshold: float = 0.95,
        max_sweeps: int | None = None,
        rng: Seed = 0,
    ) -> Self:
        """The design that an experiment's arguments stand for."""
        models = variants_from(model, rule, degree, update)
        if experiment == "phase":
            models = [each.for_temperature() for each in models]
        if temperatures is None:
            # Under "exp" a pattern's overlap is tanh(1 / T), which is still a half at T = 1.8.
            is_hardy = any(each.options.get("degree") == "exp" for each in models)
            temperatures = np.arange(15) * (0.2 if is_hardy else 0.1)
        source = source_from(patterns, outputs, activity)
        grid = grid_from(source, sizes, loads, counts, *_usual_grid(experiment, models))
        shares = [real_number("noise", share, most=1) for share in listed("noise", noise)]
        heats = [real_number("temperatures", t) for t in listed("temperatures", temperatures)]
        _require_few(len(models) * len(grid) * len(shares) * len(heats))
        shared = (
            whole_number("probes", probes),
            real_number("threshold", threshold, most=1),
            None if max_sweeps is None else whole_number("max_sweeps", max_sweeps),
            seed_of(rng),
            Measures("overlap" if source == RandomPatterns() else "correlation"),
        )
        setups = []
        for each, (size, count) in itertools.product(models, grid):
            require_room(4 * size * padded(count), "one trial", "use fewer or smaller patterns")
            require_room(16 * size * probes, "one trial's probes", "lower probes=")
            flips = sorted({round(share * size) for share in shares})
            conditions = tuple(itertools.starmap(Condition, itertools.product(flips, heats)))
            unit = each.model.published_temperature(size) if each.model and max(heats) else 1
            setups.append(Setup(each, size, count, conditions, *shared, unit))
        for each in models:
            Plan.checked(1, update=each.update, temperature=max(heats) or None, max_sweeps=1)
        paired = isinstance(source, OwnPatterns) and source.outputs
        if paired and not all(each.takes_pairs for each in models):
            raise InputError('outputs= needs a memory of pairs, such as model="hetero"')
        return cls(experiment, source, setups, whole_number("trials", trials), shares)

    @property
    def models(self) -> list[Variant]:
        return list(dict.fromkeys(setup.model for setup in self.setups))

    def points(self) -> Iterator[tuple[Any, ...]]:
        """Each point's values of `POINT_COLUMNS`."""
        for setup in self.setups:
            load = round(setup.count / setup.size, 6)
            for flips, temperature in setup.conditions:
                noise = round(flips / setup.size, 6)
                yield setup.model.label, setup.size, setup.count, load, noise, temperature

    def settings(self) -> dict[str, Any]:
        """All that the results depend on, as plain values."""
        first = self.setups[0]
        own = [setup for setup in self.setups if setup.model is first.model]
        settings = {
            "experiment": self.experiment,
            "version": __version__,
            "seed": first.seed,
            "models": [model.describe() for model in self.models],
            "patterns": self.source.describe(),
            "sizes_and_counts": [[setup.size, setup.count] for setup in own],
            "noise": sorted({point[4] for point in self.points()}),
            "temperatures": sorted({condition.temperature for condition in first.conditions}),
            "trials": self.trials,
            "probes": first.probes,
            "threshold": first.threshold,
            "max_sweeps": first.max_sweeps,
        }
        if self.measures.threshold_of != "overlap":
            settings["threshold_of"] = self.measures.threshold_of
        if any(setup.temperature_unit != 1 for setup in self.setups):
            settings["temperature_unit"] = "degree / size"
        return settings

    @property
    def measures(self) -> Measures:
        return self.setups[0].measures

    def as_begun(self, saved: dict[str, Any]) -> Self:
        """A folder from an earlier release keeps the measure and the temperatures of its trials."""
        earlier: dict[str, Any] = {} if "temperature_unit" in saved else {"temperature_unit": 1}
        if "threshold_of" not in saved and self.measures.threshold_of != "overlap":
            earlier["measures"] = Measures("overlap", by_variance=True)
        return replace(self, setups=[replace(setup, **earlier) for setup in self.setups])

    @cached
    def saved_settings(self) -> dict[str, Any]:
        """What a folder must hold for its trials to count as this design's."""
        return self.settings() | {"digests": self._digests()}

    def _digests(self) -> list[str]:
        """What the user's own functions build for the first trial of their first and last setups.

        That tells an edited function from the old one, where its name would not.
        """
        prints, trial = [], np.zeros(1, np.int64)
        if isinstance(self.source, DrawnPatterns):
            for setup in (self.setups[0], self.setups[-1]):
                prints.append(self.source.draw(setup.seeds(trial), setup.size, setup.count).digest)
        for model in (model for model in self.models if not model.is_ours):
            own = [setup for setup in self.setups if setup.model is model]
            for setup in dict.fromkeys([own[0], own[-1]]):
                drawn = self.source.draw(setup.seeds(trial), setup.size, setup.count)
                with single_threaded_blas:
                    memory = setup.memory(drawn, trial)[0]
                prints.append(
                    joblib.hash(None if memory is None else _behaviour(memory, drawn.rows))
                )
        return prints


def source_from(patterns: Any, outputs: Any, activity: float) -> Source:
    """The source that `patterns=`, `outputs=` and `activity=` stand for."""
    if not 0 < real_number("activity", activity, most=1) < 1:
        raise InputError("activity= must lie between 0 and 1, or all the patterns are the same")
    if outputs is not None and (patterns is None or callable(patterns)):
        raise InputError("outputs= goes with an array of patterns=, the inputs; give both")
    if patterns is None:
        return RandomPatterns(float(activity))
    if activity != 0.5:
        raise InputError("activity= is for random patterns; leave it out, or leave out patterns=")
    if not callable(patterns):
        return OwnPatterns.read(patterns, outputs)
    if not takes_arguments(patterns, 3):
        raise InputError("a function given as patterns= must take (count, size, rng)")
    return DrawnPatterns(patterns)


def grid_from(
    source: Source, sizes: Any, loads: Any, counts: Any, usual_size: Any, usual_loads: Any
) -> list[tuple[int, int]]:
    """Each size with each count of patterns. A load is rounded to a whole pattern."""
    if loads is not None and counts is not None:
        raise InputError("give either loads= or counts=, not both")
    most = np.inf
    if isinstance(source, OwnPatterns):
        most, cells = source.rows.shape
        if sizes is not None and listed("sizes", sizes) != [cells]:
            raise InputError(
                f"these patterns have {cells:,} cells, which is the size; leave it out"
            )
        sizes = cells
        if loads is None and counts is None:
            counts = np.rint(np.linspace(0, most, np.size(usual_loads) + 1)[1:]).clip(1).astype(int)
    sizes = [whole_number("sizes", n, 2) for n in listed("sizes", usual_size, sizes)]
    if counts is None:
        shares = [positive_number("loads", load) for load in listed("loads", usual_loads, loads)]
        _require_few(len(sizes) * len(shares))
        grid = sorted({(n, max(1, round(load * n))) for n in sizes for load in shares})
    else:
        wanted = [whole_number("counts", count) for count in listed("counts", counts)]
        _require_few(len(sizes) * len(wanted))
        grid = list(itertools.product(sizes, wanted))
    if (needed := grid[-1][1]) > most:
        raise InputError(
            f"a trial would need {needed:,} patterns, and there are {most:,}; "
            f"give counts= of at most {most}"
        )
    return grid


def _usual_grid(experiment: str, models: list[Variant]) -> tuple[int, Any]:
    """A size that is quick, and loads. Those of `capacity` reach past what the models hold."""
    if experiment == "basins":
        return 400, 0.1
    if experiment == "phase":
        return 1000, np.arange(1, 20, 2) * 0.01
    if any(model.kind and "rule" not in model.options for model in models):
        return 50, 2 ** np.arange(-4, 7.5, 0.5)
    if all(isinstance(model.rule, Hebb) for model in models):
        return 500, np.arange(1, 16) * 0.02
    return 100, np.arange(1, 25) * 0.05


def listed(name: str, usual: Any, given: Any = None) -> list[Any]:
    """A number or several, in rising order and without repeats."""
    values = np.unique(numbers(f"{name}=", usual if given is None else given)).tolist()
    if not values:
        raise InputError(f"{name}= is empty; give at least one")
    # Rounding lets 0.1 + 0.2 have the same trials as 0.3.
    return [round(value, 12) if isinstance(value, float) else value for value in values]


def _require_few(points: int) -> None:
    if points > MAX_POINTS:
        raise LimitError(
            f"the table would have {points:,} rows, and the limit is {MAX_POINTS:,}; "
            "use a coarser grid"
        )


def _behaviour(memory: Memory, patterns: Array) -> list[bytes]:
    """Its settings, its weights and one noisy recall. Single precision hides most rounding."""
    out = memory.recall(corrupt(patterns[:8], 0.3, rng=0), max_sweeps=2, rng=0, threads=1)
    plain = [
        each
        for each in memory.settings.items()
        if not callable(each[1]) and " at 0x" not in repr(each)
    ]
    is_shown = memory.snapshot.model.has_weights and memory.size <= _LARGEST_DIGESTED
    weights = memory.weights if is_shown else 0
    arrays = out.answers, 0 if out.energy is None else out.energy, getattr(weights, "data", weights)
    return [repr(plain).encode(), *(np.asarray(each, np.float32).tobytes() for each in arrays)]
