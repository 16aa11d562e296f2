"""`hopfield experiment`: capacity, basins and the phase diagram, saved to a folder."""

from decimal import Decimal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import hopfield as hf
from hopfield.cli import parameters as shared
from hopfield.cli.console import say
from hopfield.cli.sources import read_complete, read_outputs
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.memory.kinds import KINDS

_MOST_STEPS = 100_000


class Kind(StrEnum):
    """What is scanned: the load, the noise or the temperature."""

    capacity = "capacity"
    basins = "basins"
    phase = "phase"


def _several(*names: str, help: str) -> Any:
    return Option(*names, help=help, metavar="LIST", show_default=False)


List = list[str] | None


def experiment(
    kind: Annotated[Kind, Argument(case_sensitive=False, help="The experiment.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    sizes: Annotated[List, _several("--sizes", "--size", help="Units.")] = None,
    loads: Annotated[List, _several("--loads", "--load", help="Patterns per unit.")] = None,
    counts: Annotated[List, _several("--counts", help="Patterns, in place of --loads.")] = None,
    noise: Annotated[List, _several(help="Shares of a probe's cells to change.")] = None,
    temperatures: Annotated[List, _several(help="For the phase diagram.")] = None,
    model: Annotated[List, _several(help=f"{shared.choices(KINDS)}.")] = None,
    rule: Annotated[
        List, _several(help=f"{shared.RULES}; hebb if not given. 'default' is the model's own.")
    ] = None,
    degree: Annotated[List, _several(help="Of a dense memory: exp, or 2 and up.")] = None,
    update: Annotated[List, _several(help=f"{shared.UPDATES}.")] = None,
    activity: Annotated[float, Option(help="The share of random cells that are on.")] = 0.5,
    patterns: Annotated[list[Path] | None, Option(help="Your own, as a file or folder.")] = None,
    outputs: shared.Outputs = None,
    shape: shared.Shape = None,
    resize: shared.Resize = None,
    binarize: shared.Binarize = False,
    labels: shared.LabelPlace = None,
    header: shared.HasHeader = None,
    decimal: shared.DecimalMark = None,
    array: shared.ArrayName = None,
    trials: Annotated[int | None, Option(help="Fresh memories at each point.")] = None,
    probes: Annotated[int | None, Option(help="Probes in each trial.")] = None,
    threshold: Annotated[float | None, Option(help="The overlap that counts as retrieved.")] = None,
    max_sweeps: Annotated[int | None, Option(help="Bounds each recall.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same table.")] = 0,
    jobs: shared.Cores = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's cluster.")
    ] = None,
) -> None:
    """Measure capacity, basins or the phase diagram. The same command resumes a killed run.

    A LIST is a,b,c, and a range of numbers in it is FIRST:LAST:STEP.

    A rule of your own is a function, so give it to hf.experiments in Python.
    """
    if temperatures and kind is not Kind.phase:
        raise InputError("temperatures= is for `hopfield experiment phase`; leave it out")
    scans = {"sizes": sizes, "loads": loads, "counts": counts}
    scans |= {"noise": noise, "temperatures": temperatures}
    options: dict[str, Any] = {name: _numbers(name, texts) for name, texts in scans.items()}
    options |= {"model": _words(model), "rule": _words(rule), "update": _words(update)}
    options["degree"] = [int(word) if word.isdecimal() else word for word in _words(degree)]
    options |= {"trials": trials, "probes": probes, "threshold": threshold, "rng": seed}
    options |= {"max_sweeps": max_sweeps, "activity": activity, "jobs": jobs}
    options = {name: value for name, value in options.items() if value not in (None, [])}
    how = shared.reading(resize, binarize, labels, array, header, decimal)
    if patterns:
        takes_real = {row.name for row in KINDS.values() if not row.binary}
        real = bool(model) and takes_real.issuperset(_words(model))
        read = read_complete(patterns, shared.sizes("shape", shape), how, real)
        options["patterns"] = read.values
        if outputs:
            options["outputs"] = read_outputs(outputs, read, None, binarize=binarize).values
    else:
        shared.refuse("random patterns", outputs=outputs, shape=shape, **how)
    scan = getattr(hf.experiments, "phase_diagram" if kind is Kind.phase else kind.value)
    for line in str(scan(folder=output, scheduler=scheduler, **options)).splitlines():
        say(line)
    log.info("The tables, the settings and the figure are in %s.", output)


def _words(texts: List) -> list[str]:
    return [word.lower() for text in texts or [] for word in text.replace(",", " ").split()]


def _numbers(name: str, texts: List) -> list[int | float]:
    try:
        values = [value for word in _words(texts) for value in _steps(word)]
        return [int(value) if value == int(value) else float(value) for value in values]
    except (ArithmeticError, ValueError) as error:
        raise InputError(
            f"{name}= takes numbers as 1,2,3, or as FIRST:LAST:STEP in up to {_MOST_STEPS:,} steps"
        ) from error


def _steps(word: str) -> list[Decimal]:
    """Decimals keep a range's last value from being lost to rounding."""
    if ":" not in word:
        return [Decimal(word)]
    first, last, step = map(Decimal, word.split(":"))
    if not 0 <= (steps := (last - first) / step) <= _MOST_STEPS:
        raise ValueError(word)
    return [first + step * at for at in range(int(steps) + 1)]
