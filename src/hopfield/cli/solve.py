"""`hopfield solve`: Max-Cut, QUBO, Ising and travelling-salesman problems from files."""

from enum import StrEnum
from pathlib import Path
from time import perf_counter, process_time
from typing import Annotated, Any

import typer
from typer import Argument, Option

import hopfield as hf
from hopfield.cli.console import say, say_json
from hopfield.cli.interrupts import INTERRUPTED
from hopfield.cli.parameters import Cores, spare
from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.core.wording import counted
from hopfield.saving.atomic import writing_together


class Kind(StrEnum):
    """The problems that have a file format."""

    maxcut = "maxcut"
    qubo = "qubo"
    ising = "ising"
    tsp = "tsp"


def solve(
    kind: Annotated[Kind, Argument(case_sensitive=False, help="The kind of problem.")],
    file: Annotated[Path, Argument(help="The problem, in any of the usual formats.")],
    maximize: Annotated[
        bool | None,
        Option("--maximize/--minimize", help="For qubo and ising. By default, as the format says."),
    ] = None,
    keep: Annotated[int | None, Option(help="Give so many of the best distinct states.")] = None,
    start: Annotated[str | None, Option(help="The name of the tour's first city.")] = None,
    end: Annotated[str | None, Option(help="The name of an open tour's last city.")] = None,
    closed: Annotated[
        bool | None, Option("--closed/--open", help="Return to the start, as without --end.")
    ] = None,
    any_start: Annotated[bool, Option("--any-start", help="Start an open tour anywhere.")] = False,
    seconds: Annotated[float | None, Option(help="Time for the whole command.")] = None,
    sweeps: Annotated[int | None, Option(help="Sweeps in each cooling.")] = None,
    reads: Annotated[int | None, Option(help="The number of coolings.")] = None,
    seed: Annotated[int | None, Option(min=0, help="Repeats a run that is not by time.")] = None,
    threads: Cores = None,
    polish: Annotated[bool, Option(help="Shorten the network's tours by local search.")] = True,
    layout: Annotated[
        str | None, Option(help="What a tiny CSV file holds: edges, points or matrix.")
    ] = None,
    array: Annotated[str | None, Option(help="The matrix's name in a .npz or .mat file.")] = None,
    instance: Annotated[
        int | None, Option(help="Which problem of an OR-Library file, from 1.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the solution, as .csv or .tour.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the tour, or the value as it cools.")] = None,
    json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Solve a Max-Cut, QUBO, Ising or travelling-salesman problem. Ctrl-C gives the best yet."""
    started = perf_counter() - process_time()  # Python's own start counts too
    from hopfield.files.problems.writing import solution_format
    from hopfield.optimize.search import seconds_left

    # A bad name is refused before the search, and not after it.
    if output:
        solution_format(output, tour=kind is Kind.tsp)
    if plot:
        hf.plot.picture_format(plot)
    spare([file], output, plot)
    _check_options(kind, maximize, keep, any_start or (start, end, closed) != (None,) * 3)
    problem = hf.read_problem(file, kind.value, layout, array=array, instance=instance)
    if plot and kind is Kind.tsp and problem.points is None:
        raise InputError(f"{file}: has distances but no coordinates to draw; leave out plot=")
    solver = getattr(hf, f"solve_{kind}")
    options: dict[str, Any] = {"sweeps": sweeps, "reads": reads, "rng": seed, "threads": threads}
    if kind is Kind.tsp:
        options |= _route(problem.names, start, end, closed, any_start)
        options |= {"distances": problem.matrix, "polish": polish}
    else:
        options |= _quadratic(kind, problem, maximize)
        options |= {"keep": 1 if keep is None else keep, "record": plot is not None}
    if seconds is not None:
        options["seconds"] = seconds_left(seconds, started)
    interrupted = False
    try:
        found = solver(**options)
    except hf.Interrupted as interruption:
        found, interrupted = interruption.best, True
        log.warning("Interrupted; this is the best answer so far.")

    is_saved = False
    try:
        with writing_together([file]):
            if output:
                hf.write_solution(output, found, problem.names)
            if plot:
                _draw(kind, found, problem, plot)
        is_saved = output is not None
    finally:  # A long search is not lost to a full disk.
        if json:
            hidden = ("trace",) if keep else ("trace", "states", "values")
            fields = {name: value for name, value in vars(found).items() if name not in hidden}
            fields |= {"names": problem.names, "interrupted": interrupted}
            say_json({"problem": kind, **fields})
        else:
            _show(kind, found, problem.names, in_full=not is_saved)
    if interrupted:
        raise typer.Exit(INTERRUPTED)


def _check_options(kind: Kind, maximize: bool | None, keep: int | None, routed: bool) -> None:
    """Refuse an option that this kind of problem would ignore."""
    if kind is Kind.tsp and keep is not None:
        raise InputError("a search gives one tour; leave out --keep")
    if kind is not Kind.tsp and routed:
        raise InputError("--start, --end, --open and --any-start are for tsp; leave them out")
    if (kind, maximize) in ((Kind.maxcut, False), (Kind.tsp, True)):
        flag = "--maximize" if maximize else "--minimize"
        raise InputError(f"{flag} is for qubo and ising; leave it out")


def _quadratic(kind: Kind, problem: "hf.Problem", maximize: bool | None) -> dict[str, Any]:
    """The problem, as its solver's arguments."""
    if kind is Kind.maxcut:
        return {"adjacency": problem.matrix}
    if maximize is None and problem.maximize:
        log.warning("OR-Library's problems are maximised; --minimize would seek the lowest value.")
    sense = {"maximize": problem.maximize if maximize is None else maximize}
    if kind is Kind.qubo:
        return {"Q": problem.matrix, **sense}
    return {"J": problem.matrix, "h": problem.fields, **sense}


def _route(
    names: list[str], start: str | None, end: str | None, closed: bool | None, any_start: bool
) -> dict[str, Any]:
    """A tour's ends, as its solver's arguments."""
    if any_start and start is not None:
        raise InputError("give either --start or --any-start")
    first = None if any_start else 0 if start is None else _city(names, start)
    last = None if end is None else _city(names, end)
    if closed and last not in (None, first):
        raise InputError("a closed tour ends where it starts; leave out --end or --closed")
    if start is None and first == last == 0 and not closed:
        raise InputError(f"{end} is also the start, as the first city; give --start or --any-start")
    if closed is None:
        closed = last in (None, first) and not any_start
    return {"start": first, "end": last, "closed": closed}


def _city(names: list[str], name: str) -> int:
    """The index of a city by its name, in any letter case if that leaves no doubt."""
    found = [at for at, other in enumerate(names) if other == name]
    found = found or [at for at, other in enumerate(names) if other.casefold() == name.casefold()]
    if not found:
        listed = ", ".join(names[:8]) + ", ..." * (len(names) > 8)
        raise InputError(f"no city is named {name!r}; choose from {listed}")
    if len(found) > 1:
        raise InputError(f"{len(found)} cities are named {name!r}; give each a name of its own")
    return found[0]


def _show(kind: Kind, found: "hf.Solution | hf.Tour", names: list[str], in_full: bool) -> None:
    search = f"search: {counted(found.reads, 'read')} of {counted(found.sweeps, 'sweep')}"
    if isinstance(found, hf.Tour):
        say(f"length: {_digits(found.value)} (the network alone: {_digits(found.network_value)})")
        say(search)
        if in_full:
            say(f"{'tour' if found.closed else 'open tour'}: {_listed(names, found.tour)}")
        return
    measure = "cut" if kind is Kind.maxcut else "energy"
    say(f"{measure}: {_digits(found.value)}")
    say(search)
    title = "one side" if kind is Kind.maxcut else "set to 1"
    for rank, (state, value) in enumerate(zip(found.states, found.values, strict=True)):
        if rank:
            say(f"{measure} {rank + 1}: {_digits(value)}")
        if in_full:
            chosen = state[0] if kind is Kind.maxcut else 1
            say(f"{title}: {_listed(names, (state == chosen).nonzero()[0])}")


def _listed(names: list[str], indices: Array) -> str:
    return ", ".join(names[index] for index in indices.tolist()) or "none"


def _digits(value: float) -> str:
    return str(value) if isinstance(value, int) else f"{value:.12g}"


def _draw(kind: Kind, found: "hf.Solution | hf.Tour", problem: "hf.Problem", path: Path) -> None:
    if isinstance(found, hf.Tour):
        figure = hf.plot.tour(found, problem.points, problem.names)
    else:
        figure = hf.plot.annealing(found, "cut" if kind is Kind.maxcut else "energy")
    hf.plot.save_figure(figure, path)
