"""`hopfield info` and `hopfield check`: what a memory file holds, and how well it holds it."""

from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

import hopfield as hf
from hopfield.cli import parameters as shared
from hopfield.cli.console import say, say_json
from hopfield.cli.parameters import spare
from hopfield.core.errors import InputError
from hopfield.core.options import one_of
from hopfield.patterns.tables import Named
from hopfield.saving.atomic import writing_together

_PICTURES = ("patterns", "weights", "network", "state-graph")
_LABELS_SHOWN = 40
EXERCISE_CELLS = 64
"""Patterns with fewer cells are a textbook's exercise."""


def info(
    memory_file: shared.MemoryFile,
    weights: Annotated[
        Path | None, Option(help="Write the weights as .csv or .npy; row i leads to unit i.")
    ] = None,
    patterns: Annotated[
        str | None, Option(metavar="PATH", help="Write the patterns to a file or folder.")
    ] = None,
    plot: Annotated[Path | None, Option(help="Draw the memory, as .png, .svg or .pdf.")] = None,
    picture: Annotated[
        str | None, Option(help=f"What --plot draws: {', '.join(_PICTURES)}.")
    ] = None,
    update: Annotated[
        str | None,
        Option(help="For state-graph: sequential (the default), sync, greedy, random or async."),
    ] = None,
    json: shared.Json = False,
    force: shared.Force = False,
) -> None:
    """Say what a memory holds, and write out or draw its weights or patterns."""
    from hopfield.files.problems.matrices import write_matrix
    from hopfield.memory.describing import require_patterns, settings_in_use

    spare([memory_file], weights, plot, file_or_folder=patterns)
    if picture and not plot:
        raise InputError("picture= says what plot= draws; give that a file too")
    if update and (picture or "").lower() != "state-graph":
        raise InputError('update= goes with picture="state-graph"; give that too')
    memory = hf.load(memory_file)
    if patterns or (weights and memory.snapshot.is_empty):
        require_patterns(memory, "leave out patterns=")
    if weights and not memory.snapshot.model.has_weights:
        fix = textbook_hint(memory) or "Leave out weights=."
        raise InputError(f"{memory.kind.title} has no weight matrix. {fix}")
    with writing_together([memory_file]):
        if weights:
            write_matrix(weights, memory.weights)
        if patterns:
            labels = memory.labels or [None] * memory.count
            table = Named(memory.stored.values(), labels, memory.stored.header)
            hf.write_patterns(
                patterns, table if table.header else table.values, labels, force=force
            )
        if plot:
            _draw(memory, picture or ("patterns" if memory.count else "weights"), plot, update)
    if json:
        fields = {"model": memory.model, "count": memory.count, "shape": memory.shape}
        if memory.stored.answers is not memory.stored.cues:
            fields["output_shape"] = memory.stored.answers.shape
        say_json(fields | {"labels": memory.labels} | memory.settings)
        return
    say(summary(memory))
    for name, value in {"model": memory.model, **settings_in_use(memory, str)}.items():
        say(f"{name}: {value}")
    if labels := [str(label) for label in dict.fromkeys(memory.labels or []) if label is not None]:
        say(f"labels: {', '.join(labels[:_LABELS_SHOWN])}{', ...' * (len(labels) > _LABELS_SHOWN)}")


def _draw(memory: "hf.Memory", picture: str, path: Path, update: str | None) -> None:
    draw = getattr(hf.plot, one_of("picture", picture.lower(), _PICTURES).replace("-", "_"))
    hf.plot.save_figure(draw(memory, update) if update else draw(memory), path)


def check(
    memory: shared.MemoryFile,
    probes: Annotated[int, Option(help="For each pattern at each level of noise.")] = 20,
    sample: Annotated[int, Option(help="The most patterns to try with noise.")] = 200,
    seed: Annotated[int, Option(min=0, help="Another seed draws other probes.")] = 0,
    threads: shared.Cores = None,
    json: shared.Json = False,
) -> None:
    """Say which patterns are stable, how much noise each survives, and which get confused."""
    report = hf.check(hf.load(memory), probes=probes, sample=sample, rng=seed, threads=threads)
    if json:
        say_json(vars(report))
    else:
        for line in str(report).splitlines():
            say(line)


def textbook_hint(memory: "hf.Memory") -> str | None:
    """For a few binary cells that were left to the defaults, and may well be from lecture notes."""
    is_small = memory.kind.holds == "patterns" and memory.size < EXERCISE_CELLS
    if memory.snapshot.model.is_named or not (is_small and memory.stored.coding):
        return None
    return 'For the textbook\'s network, store the patterns with rule="hebb".'


def summary(memory: "hf.Memory") -> str:
    """`26 patterns of 32 x 32, 26 stable`."""
    if memory.snapshot.is_empty:
        return f"{memory.held}; the memory is empty"
    if not memory.count:
        # The analysis of whether weights settle is for binary units.
        return memory.held if memory.is_graded else f"{memory.held}; {hf.stability(memory)}"
    from hopfield.memory.scoring import stable_sample

    stable = stable_sample(memory)
    sample = f" in a sample of {np.ma.count(stable):,}" if np.ma.is_masked(stable) else ""
    return f"{memory.held}, {stable.sum():,} stable{sample}"
