"""The three experiments. They differ in what they scan: the load, the noise or the temperature."""

from typing import Any, TypedDict, Unpack

import numpy as np

from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError
from hopfield.core.options import known_options
from hopfield.experiments.measurements import Experiment
from hopfield.experiments.runner import run


class Options(TypedDict, total=False):
    """What all the experiments take; `capacity` describes each, and `Design` checks them."""

    model: Any
    rule: Any
    degree: Any
    update: Any
    patterns: Any
    outputs: Any
    activity: float
    trials: int
    probes: int
    threshold: float
    max_sweeps: int | None
    rng: int | np.random.Generator | None
    folder: FilePath | None
    jobs: int | None
    scheduler: str | None


@known_options
def capacity(
    sizes: Any = None,
    loads: Any = None,
    *,
    counts: Any = None,
    noise: Any = 0.0,
    **options: Unpack[Options],
) -> Experiment:
    """How many patterns a memory holds: the share retrieved, as the load grows.

    Args:
        sizes: the number of units, or several.
        loads, counts: the patterns to store, for each unit or in all. By default the size and
            loads suit the model, or the counts run up to all of your own patterns.
        noise: the share of each probe's cells to flip.
        model: a name such as "dense", an `hf.Model` of your own, a memory's class, or a function
            from patterns to a memory.
        rule: a name, an object or a function; "hebb" by default, and None for the memory's own.
        degree: of a dense memory.
        update: the dynamics. This and the three above take a list too, or a dict with labels.
        patterns, outputs: your own, from which each trial picks at random. `patterns` may also be
            a function `draw(count, size, rng)`, which makes each trial's from that Generator.
        activity: the share of a random pattern's cells that are on.
        trials: at each point. Each has fresh patterns in a fresh memory.
        probes: in each trial, each from another stored pattern.
        threshold: the final overlap from which a probe counts as retrieved, or for biased or own
            patterns the correlation; 1 asks for no error.
        max_sweeps: bounds each recall.
        rng: the experiment's seed, which with a trial's own settings fixes that trial. A Generator
            or None draws one, and the settings keep it.
        folder: keeps the trials as they finish, and then the tables and the figure. The same call
            goes on where a killed run stopped.
        jobs: all cores by default. The table is the same for any number.
        scheduler: the address of a Dask scheduler, to run on its cluster.

    Returns:
        An `Experiment`, whose curves run along the load.

    Example:
        >>> found = hf.experiments.capacity(100, [0.02, 0.5], trials=5)
        >>> found.table["retrieved"].tolist()
        [1.0, 0.0]
    """
    return run("capacity", sizes, loads, counts, noise, **options)


@known_options
def basins(
    sizes: Any = None,
    loads: Any = None,
    *,
    counts: Any = None,
    noise: Any = None,
    **options: Unpack[Options],
) -> Experiment:
    """How much damage a memory repairs: the share retrieved, as the noise grows.

    Args:
        sizes: the number of units, or several; 400 by default.
        loads, counts: the patterns to store, for each unit or in all. By default the load is 0.1,
            or all of your own patterns are stored.
        noise: the shares of each probe's cells to flip; from 0 to 0.5 by default.
        options: those of `capacity`, from `model` on. Here a trial has 10 `probes` by default.

    Returns:
        An `Experiment`, whose curves run along the noise.

    Example:
        >>> found = hf.experiments.basins(100, 0.03, noise=[0.1, 0.9], trials=5)
        >>> found.table["retrieved"].tolist()
        [1.0, 0.0]
    """
    noise = np.arange(21) * 0.025 if noise is None else noise
    options = {"probes": 10, **options}
    return run("basins", sizes, loads, counts, noise, **options)


@known_options
def phase_diagram(
    sizes: Any = None,
    loads: Any = None,
    temperatures: Any = None,
    *,
    counts: Any = None,
    noise: float = 0.0,
    **options: Unpack[Options],
) -> Experiment:
    """Where a pattern survives heat: the overlap after `max_sweeps`, by load and temperature.

    Hebb's rule is scaled by 1/N unless it states another scale, as in the phase diagram of Amit,
    Gutfreund and Sompolinsky (1985). Likewise a dense memory of degree n has the papers' energy,
    -(N / n) times the sum of m^n for overlaps m from -1 to 1, so that degree 2 is Hebb's network.

    Args:
        sizes: the number of units, or several; 1,000 by default.
        loads, counts: the patterns to store, for each unit or in all. By default the loads run from
            0.01 to 0.19.
        temperatures: from 0 to 1.4 by default, or to 2.8 with a dense memory of degree "exp".
        noise: one share of each probe's cells to flip.
        options: those of `capacity`, from `model` on. Here the defaults are 10 `trials`, 100
            `max_sweeps` and a `threshold` of 0.5.

    Returns:
        An `Experiment`, whose curves run along the temperature.

    Example:
        >>> found = hf.experiments.phase_diagram(200, 0.01, [0.2, 3.0], trials=3)
        >>> found.table["retrieved"].tolist()
        [1.0, 0.0]
    """
    if np.size(noise) != 1:
        raise InputError("a phase diagram takes one level of noise=; run it once for each")
    options = {"trials": 10, "threshold": 0.5, **options}
    if options.get("max_sweeps") is None:
        options["max_sweeps"] = 100
    return run("phase", sizes, loads, counts, noise, temperatures, **options)
