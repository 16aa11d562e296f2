"""`hopfield recall`: restore probes from files."""

import re
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Argument, Option

import hopfield as hf
from hopfield.cli import parameters as shared
from hopfield.cli.parameters import given_to, reading, refuse, sizes, spare
from hopfield.cli.sources import typed_probes
from hopfield.core.aliases import Array
from hopfield.core.errors import InputError
from hopfield.core.progress import log
from hopfield.saving.atomic import writing_together
from hopfield.saving.targets import check_suffix

DamageOption = partial(Option, rich_help_panel="Damage the probes first")
RestoringOption = partial(
    Option, rich_help_panel="Around the network (by default, as the memory's settings say)"
)
RunOption = partial(Option, rich_help_panel="How the network runs")
_ANIMATED_BY_FLIP_UP_TO = 4096


def recall(
    memory_file: shared.MemoryFile,
    probes: Annotated[
        list[Path] | None, Argument(metavar="PROBE...", help="Files or folders.")
    ] = None,
    probe: Annotated[
        list[str] | None, Option(metavar="CELLS", help='In place of a file, such as "1 -1 ? 1".')
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="PATH", help="A file, in its suffix's format, or a folder."
        ),
    ] = None,
    force: shared.Force = False,
    trace: Annotated[bool, Option("--trace", help="Print each update, or each sweep.")] = False,
    plot: Annotated[Path | None, Option(help="Draw the first 8 recalls.")] = None,
    gif: Annotated[Path | None, Option(help="Animate the first recall.")] = None,
    json: shared.Json = False,
    noise: Annotated[float, DamageOption(help="Share of cells to change.")] = 0,
    hide: Annotated[float, DamageOption(help="Share to make unknown.")] = 0,
    align: Annotated[
        bool | None,
        RestoringOption(
            "--align/--no-align", help="First undo a picture's shift, turn, light and tears."
        ),
    ] = None,
    reject: Annotated[
        bool | None,
        RestoringOption(
            "--reject/--no-reject", help="Say whether a probe is stored, similar or unfamiliar."
        ),
    ] = None,
    keypoints: shared.Keypoints = False,
    strict: shared.Strict = False,
    update: Annotated[str | None, RunOption(help=f"{shared.UPDATES}.")] = None,
    order: Annotated[
        str | None, RunOption(metavar="I,J,...", help="The units in turn, from 0.")
    ] = None,
    temperature: Annotated[
        str | None,
        RunOption(
            metavar="T,...",
            help="Makes units random: one for each sweep, or one with --max-sweeps.",
        ),
    ] = None,
    beta: Annotated[float | None, RunOption(help="A modern network's inverse temperature.")] = None,
    max_sweeps: Annotated[int | None, RunOption(help="Bounds the run.")] = None,
    clamp: Annotated[bool, RunOption("--clamp", help="Hold the known cells.")] = False,
    reverse: Annotated[
        bool, RunOption("--reverse", help="From a BAM's outputs to its inputs.")
    ] = False,
    steps: Annotated[int | None, RunOption(help="The frames of a sequence to play.")] = None,
    clip: Annotated[
        bool, RunOption("--clip", help="The probes are one cue, oldest first.")
    ] = False,
    seed: Annotated[int | None, RunOption(min=0, help="Repeats a run.")] = None,
    threads: Annotated[int | None, RunOption(help="By default, all.")] = None,
    zero: Annotated[
        str | None, shared.ReadingOption(metavar="unknown|off", help="What 0 means.")
    ] = None,
    unknown: Annotated[
        str | None,
        shared.ReadingOption(
            metavar="white|black", help="The colour of a photograph's missing parts."
        ),
    ] = None,
    mask: Annotated[
        Path | None,
        shared.ReadingOption(
            metavar="FILE", help="Marks unknown cells: white in a picture, 1 in an array."
        ),
    ] = None,
    shape: shared.Shape = None,
    resize: shared.Resize = None,
    binarize: shared.Binarize = False,
    labels: shared.LabelPlace = None,
    header: shared.HasHeader = None,
    decimal: shared.DecimalMark = None,
    array: shared.ArrayName = None,
) -> None:
    """Restore noisy or partial probes, and say what each one came to."""
    from hopfield.cli.masks import masked
    from hopfield.cli.recall_output import strays_notice, write_frames, write_results
    from hopfield.cli.recall_report import report, report_frames, report_json

    if plot:
        hf.plot.picture_format(plot)
    if gif:
        check_suffix(gif, "an animation", ".gif")
    memory = hf.load(memory_file)
    kind, what = memory.kind, f"a {memory.model} memory"
    if "outputs" not in kind.recall_options:
        refuse(f'{what}, unlike model="bam"', reverse=reverse)
    run: dict[str, Any] = {"update": update, "order": _units(order)}
    run["temperature"] = _temperatures(temperature)
    run |= {"max_sweeps": max_sweeps, "clamp": clamp or None, "threads": threads}
    run |= {"beta": beta, **shared.restoring(align, keypoints, reject, strict)}
    run |= {"steps": steps, "clip": clip or None}
    run = given_to(what, kind.recall_options, **run)
    how = reading(resize, binarize, labels, array, header, decimal)
    how |= {"unknown": unknown and unknown.lower(), "align": run.get("align")}
    # Binary probes settle what 0 means file by file, as they are read.
    meaning = zero and zero.lower()
    how["zero"], run["zero"] = (None, meaning) if memory.is_graded else (meaning, "off")
    if bool(probes) == bool(probe):
        raise InputError("give either files of probes, or a probe's cells with probe=")
    if probe:
        read = typed_probes(probe, memory, reverse, shape=shape, **how)
    else:
        read = hf.read_probes(
            probes or [], memory, shape=sizes("shape", shape), reverse=reverse, **how
        )
    inputs = [memory_file, *(source.path for source in read.sources), *filter(None, [mask])]
    spare(inputs, plot, gif, file_or_folder=output)

    random = np.random.default_rng(seed)
    damaged = hf.corrupt(read.values, noise, hide, random) if noise or hide else None
    values = read.values if damaged is None else damaged
    if mask:
        values = masked(values, mask, bool(resize), read.header)
    names, values = (read.names[-1:], values[None]) if clip else (read.names, values)
    # Only the probes that will be shown are recorded.
    shown = len(values) if trace else hf.plot.MOST_RECALLS if plot or gif else 0
    by_update = trace or (gif and values[0].size <= _ANIMATED_BY_FLIP_UP_TO)
    record = "updates" if by_update and memory.snapshot.model.records_updates else True

    def recalled(cues: Array, **options: Any) -> "hf.Result":
        if reverse:
            options["outputs"] = cues
        return memory.recall(None if reverse else cues, **run, **options, rng=random)

    parts = [(values[:shown], record), (values[shown:], False)]
    batches = [recalled(part, record=kept) for part, kept in parts if len(part)]

    with writing_together(inputs):
        if output and kind.holds == "frames":
            written, notice = write_frames(output, batches, force), None
        elif output:
            holes = np.isnan(values) | ((values == 0) & (run["zero"] == "unknown"))
            written, notice = write_results(
                output, memory, batches, read, damaged, holes, reverse=reverse, force=force
            )
        if plot:
            hf.plot.save_figure(hf.plot.recall(batches[0]), plot)
        if gif:
            hf.plot.save_gif(batches[0], gif)
    if output and written != [Path(output)]:
        several = f"{len(written):,} files, from {written[0]} to {written[-1]}"
        log.info("wrote %s", written[0] if len(written) == 1 else several)
    for line in filter(None, [notice, strays_notice(batches)] if output else []):
        log.info("%s", line)
    if json:
        report_json(names, batches, trace)
    elif kind.holds == "frames" and not trace:
        report_frames(names, batches)
    else:
        values = values[:, -1] if clip else values
        report(names, values, batches, reverse, trace, sketch=not (memory.is_graded or output))


def _temperatures(text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        heats = [float(word) for word in re.split(r"[,; ]+", text.strip())]
    except ValueError:
        raise InputError(
            f"temperature= must be a number, or one for each sweep such as 1,0.5,0, not {text!r}"
        ) from None
    return heats[0] if len(heats) == 1 else heats


def _units(order: str | None) -> list[int] | None:
    if order is not None and not re.fullmatch(r"\d{1,9}([,; ]+\d{1,9})*", order.strip()):
        raise InputError(f"order= must list units from 0, such as 0,3,2,1, not {order!r}")
    return None if order is None else list(map(int, re.findall(r"\d+", order)))
