"""Reading the patterns that a command names: singly, as pairs, or as sequences."""

import re
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

import hopfield as hf
from hopfield.cli.parameters import refuse
from hopfield.core.aliases import Array, Label, Shape
from hopfield.core.errors import InputError
from hopfield.core.wording import counted
from hopfield.files.sources import AmbiguousShapeError, Source, with_unknown

if TYPE_CHECKING:
    from hopfield.files.reading import PatternFiles

_MARKS = r"[01?]+|[-+?]+"
"""Cells that need nothing between them."""


class Outputs(NamedTuple):
    """An output for each input."""

    values: Array
    labels: list[Label] | None


def read_complete(
    paths: Any, shape: Any, how: Mapping[str, Any], real: bool | None, held: Shape | None = None
) -> "PatternFiles":
    """Patterns with no unknown cell, for a memory of `real` values or bits; None if either.

    `held` is the shape of the patterns that the memory has, which stands in for `shape`.
    """
    from hopfield.files.reading import read_to_store

    ink = None if real is None else not real
    read = read_to_store(paths, shape or held, ink, for_memory=bool(held and not shape), **how)
    read.require_complete(bool(real))
    return read


def read_outputs(path: Path, inputs: "PatternFiles", shape: Shape | None, **how: Any) -> Outputs:
    """Each input's output: the one with its label, if each has just one, and else in order."""
    try:
        read = read_complete(path, shape, how, real=False)
    except AmbiguousShapeError as doubt:
        if doubt.rows[0] != len(inputs):  # A row for each input leaves no doubt.
            raise
        read = read_complete(path, doubt.rows[1:], how, real=False)
    places = {str(label): place for place, label in enumerate(read.labels or [])}
    wanted = [str(label) for label in inputs.labels or [None]]
    if len(places) == len(read) and places.keys() >= set(wanted):
        return Outputs(read.values[[places[label] for label in wanted]], inputs.labels)
    if len(read) != len(inputs):
        raise InputError(
            f"{path}: has {counted(len(read), 'pattern')} for {counted(len(inputs), 'input')}; "
            "give one for each input, or one for each of the inputs' labels"
        )
    return Outputs(read.values, read.labels)


def typed_probes(
    texts: list[str], memory: "hf.Memory", reverse: bool, zero: Any, **how: Any
) -> "PatternFiles":
    """Probes such as `1 -1 ? 1`, `[1, 0, ?, 1]` or `+-?+`, as `read_probes` would give them."""
    from hopfield.files.reading import PatternFiles
    from hopfield.files.text.tables import TableStyle

    refuse("probe=", **how)
    cued, sources = memory.stored.answers if reverse else memory.stored.cues, []
    off, on = -1.0, 1.0
    if memory.is_graded and cued.coding:
        off, on = memory.codec.span or cued.coding.span
    marks = {"?": np.nan, "+": on, "-": off}
    for place, text in enumerate(texts, 1):
        name = "probe" + f" {place}" * (len(texts) > 1)
        words = re.findall(r"[^\s,;()\[\]]+", text.replace("\N{MINUS SIGN}", "-"))
        if cued.coding and len(words) != cued.size and re.fullmatch(_MARKS, "".join(words)):
            words = list("".join(words))
        try:
            cells = np.array([float(marks.get(word, word)) for word in words])
        except ValueError:
            raise InputError(
                f'{name} must be numbers, with ? if unknown, as in "1 -1 ? 1"'
            ) from None
        if len(cells) != cued.size:
            raise InputError(
                f"{name} has {counted(len(cells), 'cell')}, but this memory's patterns have "
                f"{cued.size:,}; type ? for each that is unknown"
            )
        cells = cells.reshape(1, *cued.shape)
        if not memory.is_graded and cued.coding:
            signs = cued.coding.read_probes(cells[0], zero, name)[None]
            cells = with_unknown(signs > 0, signs == 0)
        sources.append(Source(Path(name), cells, TableStyle()))
    return PatternFiles(np.concatenate([source.values for source in sources]), sources)


def with_subfolders(paths: list[Path]) -> list[Path]:
    """The paths, with a folder of folders, and of no pictures, replaced by those folders."""
    from hopfield.files.formats import natural_order
    from hopfield.files.images.codec import SUFFIXES

    found = []
    for path in paths:
        entries = sorted(path.glob("[!.]*"), key=lambda entry: natural_order(entry.name))
        folders = [entry for entry in entries if entry.is_dir()]
        has_frames = not folders or any(entry.suffix.lower() in SUFFIXES for entry in entries)
        found += [path] if has_frames else with_subfolders(folders)
    return found


def sequences_in(read: "PatternFiles") -> "list[Array] | PatternFiles":
    """A file of several frames is a sequence. So are the files of one frame in a folder."""
    owners = [
        place if len(source.values) > 1 else source.path.parent
        for place, source in enumerate(read.sources)
        for _ in source.values
    ]
    lengths = [len(list(frames)) for _, frames in groupby(owners)]
    return np.split(read.values, np.cumsum(lengths)[:-1]) if len(lengths) > 1 else read
