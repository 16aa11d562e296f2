"""What `hopfield recall -o` writes. A new probe is never replaced by a stored pattern."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from hopfield.cli.recall_report import answer_of
from hopfield.core.aliases import Array, Label, Mask
from hopfield.core.errors import InputError, accessing
from hopfield.core.wording import counted
from hopfield.files.images.codec import PictureStyle
from hopfield.files.reading import PatternFiles
from hopfield.files.writing import names_folder, recalled_labels, write_patterns
from hopfield.memory.memory import Memory
from hopfield.memory.result import Result
from hopfield.patterns.coding import is_binary
from hopfield.saving.atomic import replacing, writing_together
from hopfield.saving.targets import is_stream


def write_results(
    path: str,
    memory: Memory,
    batches: list[Result],
    read: PatternFiles,
    damaged: Array | None,
    holes: Mask,
    *,
    reverse: bool,
    force: bool,
) -> tuple[list[Path], str | None]:
    """Returns the files, and a notice about the unfamiliar probes, if there are any.

    `damaged` holds the probes, if the command itself changed them after they were `read`, and
    `holes` the cells that the recall took as unknown.
    """
    answers = np.concatenate([answer_of(batch, reverse) for batch in batches])
    span = memory.codec.span
    if memory.is_graded and span and all(source.drawn for source in read.sources):
        answers = answers > np.mean(span)
    unfamiliar, similar = (_where(batches, match) for match in ("unfamiliar", "similar"))
    count = int(unfamiliar.sum())
    probes = counted(count, "unfamiliar probe")
    if memory.stored.answers is not memory.stored.cues:
        names = [re.sub(r"\.\w+", "", name) for name in read.names] if names_folder(path) else None
        written = write_patterns(path, _replaced(answers, unfamiliar, np.nan), names, force=force)
        return written, f"wrote unknown cells as the answer to {probes}" if count else None
    given, notices = read.values if damaged is None else damaged, []
    # A similar row may be a new record, so only its holes are filled, and it takes no other's name.
    similar = similar & (len(memory.shape) == 1)
    named = (label for run in batches for label in np.asarray(run.label))
    labels = zip(read.labels or [None] * len(read), named, similar | unfamiliar, strict=True)
    recalled = memory.labels and [own if is_new else other for own, other, is_new in labels]
    if similar.any():
        came = _coded_like(answers, given[similar], memory)
        answers = _replaced(answers, similar, np.where(holes[similar], answers[similar], came))
        notices.append(f"kept the known cells of {counted(int(similar.sum()), 'similar row')}")
    if count:
        answers = _replaced(answers, unfamiliar, _coded_like(answers, given[unfamiliar], memory))
        notices.append(f"wrote {probes} as {'it' if count == 1 else 'they'} came, not restored")
    copies = _copies(path, read, unfamiliar) if count and damaged is None else {}
    written = _write_with_copies(
        path, answers, recalled_labels(read, recalled), read, copies, force
    )
    return written, "; ".join(notices) or None


def write_frames(path: str, batches: list[Result], force: bool) -> list[Path]:
    """What followed the one cue, with each file named by its step."""
    runs: list[Any] = [run for batch in batches for run in batch]
    if len(runs) > 1:
        raise InputError(f"output= takes the frames that follow one cue, but there are {len(runs)}")
    if not runs[0].length:
        raise InputError(f"there are no frames to write, since the cue is {runs[0].verdict()}")
    steps = [f"{step:0{len(str(runs[0].length))}}" for step in range(1, runs[0].length + 1)]
    names = steps if names_folder(path) else None
    return write_patterns(path, runs[0].frames[: runs[0].length], names, force=force)


def strays_notice(batches: list[Result]) -> str | None:
    """A notice if the network's own state was written, where that is no stored pattern."""
    ends = [np.asarray(batch.match) for batch in batches if batch.match is not None]
    count = sum(
        int(np.isin(end, ("stored", "similar", "unfamiliar"), invert=True).sum()) for end in ends
    )
    if not count:
        return None
    return (
        f"{counted(count, 'probe')} ended on no stored pattern; "
        "wrote what the network gave, which is not a restored copy"
    )


def _where(batches: list[Result], match: str) -> Mask:
    return np.concatenate([np.broadcast_to(each.match == match, len(each)) for each in batches])


def _replaced(answers: Array, rows: Mask, cells: Array | float) -> Array:
    if not rows.any():
        return answers
    mixed = answers.astype(np.result_type(answers, cells))
    mixed[rows] = cells
    return mixed


def _coded_like(answers: Array, probes: Array, memory: Memory) -> Array:
    """Binary probes may have other numbers for off and on than the memory has."""
    if (coding := memory.stored.coding) is None or not is_binary(probes):
        return probes
    off, on = (0, 1) if answers.dtype == bool else coding.span
    cells, unknown = np.where(probes > 0, on, off).astype(answers.dtype), np.isnan(probes)
    return np.where(unknown, np.nan, cells) if unknown.any() else cells


def _copies(path: str, read: PatternFiles, unfamiliar: Mask) -> dict[int, Path]:
    """Where each unfamiliar picture goes, by its source's place, if it can go byte for byte.

    Reading may have scaled it, or taken its colours, and a JPEG would lose more when written.
    """
    target, sources = Path(path), read.sources
    if is_stream(target):
        return {}
    if names_folder(path):
        targets = [target / source.path.name for source in sources]
    elif len(sources) == 1 and target.suffix.lower() == sources[0].path.suffix.lower():
        targets = [target]
    else:
        return {}
    if len({each.name.casefold() for each in targets}) < len(targets):
        return {}
    parts = np.split(unfamiliar, np.cumsum([len(source.values) for source in sources]))
    return {
        place: targets[place]
        for place, source in enumerate(sources)
        if isinstance(source.style, PictureStyle) and parts[place].all()
    }


def _write_with_copies(
    path: str,
    answers: Array,
    labels: list[Label] | None,
    read: PatternFiles,
    copies: dict[int, Path],
    force: bool,
) -> list[Path]:
    if not copies:
        return write_patterns(path, answers, labels, like=read, force=force)
    with writing_together([], [copy for copy in copies.values() if copy != Path(path)], force):
        for place, copy in copies.items():
            with accessing(original := read.sources[place].path):
                data = original.read_bytes()
            with replacing(copy) as file:
                file.write(data)
    others = [source for place, source in enumerate(read.sources) if place not in copies]
    if not others:
        return list(copies.values())
    lengths = [len(source.values) for source in read.sources]
    kept = np.repeat([place not in copies for place in range(len(lengths))], lengths)
    like = PatternFiles(read.values[kept], others)
    labels = labels and [labels[at] for at in np.flatnonzero(kept)]
    written = write_patterns(path, answers[kept], labels, like=like, force=force)
    return sorted([*written, *copies.values()])
