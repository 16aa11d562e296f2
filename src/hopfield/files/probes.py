"""Probe files, read to suit a memory. `hopfield recall` and `hf.read_probes` are this one call."""

import math
from typing import Any, Literal

import numpy as np

from hopfield.core.aliases import Array, Shape
from hopfield.core.errors import InputError
from hopfield.core.options import as_shape, known_options, one_of
from hopfield.core.wording import describe_shape
from hopfield.files.formats import Paths, read_sources
from hopfield.files.images.binarization import luminance
from hopfield.files.images.resizing import ImageBatch, threshold_at_midrange
from hopfield.files.reading import PatternFiles, as_size, joined, shaped
from hopfield.files.sources import Request, Source, holds, with_unknown
from hopfield.memory.memory import Memory
from hopfield.patterns.coding import Coding, Zero, is_binary
from hopfield.patterns.shapes import is_colour
from hopfield.restoring.restore import Align

_NEARLY = 0.05  # of the range of levels: scanners and JPEG leave no white or black pure


@known_options
def read_probes(
    path_or_paths: Paths,
    memory: Memory,
    *,
    shape: Shape | int | None = None,
    resize: Shape | None = None,
    binarize: bool = False,
    labels: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    array: str | None = None,
    zero: Zero = None,
    unknown: Literal["white", "black"] | None = None,
    reverse: bool = False,
    align: Align = None,
) -> PatternFiles:
    """Read the probes in files or folders, to suit the memory that will recall them.

    Pictures become ink for a memory of binary patterns, and else take its channels and depth.
    One of another size is scaled to the memory's, if their proportions agree.
    `?` is an unknown cell, and in a table so is an empty one. A table's columns are matched to
    `memory.columns` by name, and one that it lacks is unknown.

    Args:
        path_or_paths: a file, a folder, or a list of either, in any format of `read_patterns`.
        memory: gives the probes their shape and coding.
        shape: of one probe as the files hold it, if `resize` is to change that.
        resize: (height, width) to scale every probe to.
        binarize: make grey levels and colours binary.
        labels: the name of their column, or "first", "last", "one-hot" or "none".
        header: whether a table's first row is a header, where that is a row of numbers.
        decimal: a table's decimal mark, "." or ",", where only numbers such as 1.250 show one.
        array: the name of the array that holds the probes, in a .npz or .mat file.
        zero: what 0 means among numbers, to a binary memory: "unknown" or "off".
        unknown: the colour of what is missing from photographs, such as a torn corner:
            "white" or "black".
        reverse: read cues for the outputs of a memory of pairs.
        align: what the recall will be given. Under "keypoints", a picture of any proportions is
            scaled to fit inside the memory's.

    Returns:
        A `PatternFiles`, with `.labels`, `.names`, `.columns`, and `.values` that are ready
        for `memory.recall`, with NaN for unknown cells.

    Example:
        >>> from pathlib import Path
        >>> memory = hf.Hopfield([[1, 1, -1, -1], [1, -1, 1, -1]])
        >>> _ = Path("probe.csv").write_text("1,1,?,-1")
        >>> hf.read_probes("probe.csv", memory).values.tolist()
        [[1.0, 1.0, nan, -1.0]]
    """
    if not isinstance(memory, Memory):
        raise InputError("give the probes' files, and then the memory that will recall them")
    one_of("unknown", unknown, (None, "white", "black"))
    one_of("zero", zero, (None, "unknown", "off"))
    if zero is not None and memory.is_graded:
        raise InputError("for a memory of real values, give zero= to its recall")
    if reverse and memory.stored.answers is memory.stored.cues:
        raise InputError("reverse= is for a memory of pairs; leave it out")
    cued = memory.stored.answers if reverse else memory.stored.cues
    coding, size = None if memory.is_graded else cued.coding, as_size(resize)
    held = None if size else cued.shape  # A probe's shape as its file holds it.
    held = held if shape is None else as_shape(shape)
    request = Request(
        held, labels, array, probes=True, columns=cued.header, header=header, decimal=decimal
    )
    fit = held[:2] if held == cued.shape and len(held) > 1 else None
    any_proportions = memory.snapshot.restoring.unless(align, None).align == "keypoints"
    dtype = _dtype_of_pictures(memory)
    depth = np.dtype(dtype) if dtype in (np.uint8, np.uint16) else None
    as_ink = bool(coding) or dtype == np.bool_ or binarize
    batch = ImageBatch(size, as_ink, depth, fit, any_proportions)
    sources = read_sources(path_or_paths, request, batch)
    batch.report(binarize)
    stacks = []
    for at, source in enumerate(sources):
        stack = shaped(source, held, size) if size else source.values
        if binarize:
            stack = threshold_at_midrange(stack)
        if stack.shape[3:] == (3,) and math.prod(stack.shape[1:3]) == cued.size:
            loss = "is in colour, but this memory is grey; make the picture grey"
            stack, sources[at] = luminance(stack), source._replace(loss=loss)
        stack = _fitted(stack, source, cued.shape)
        if coding:
            stack = _binary_probes(stack, source, coding, zero)
        elif source.drawn and source.gap:
            stack = (stack + 1) / 2
        stacks.append(stack)
    values = joined(stacks, sources, real=not coding)
    if unknown and (not memory.is_graded or values.dtype not in (np.uint8, np.uint16)):
        raise InputError("unknown= is for grey or colour pictures and their memory; leave it out")
    return PatternFiles(_without(unknown, values) if unknown else values, sources)


def _dtype_of_pictures(memory: Memory) -> Any:
    """bool if they are read as ink. Patterns of 0/255 may well be levels, with 0 for black."""
    if memory.codec.span or (memory.stored.coding and memory.stored.coding.on == 1):
        return np.bool_
    return memory.stored.values(slice(1)).dtype if len(memory) else None


def _fitted(stack: Array, source: Source, shape: Shape) -> Array:
    """Probes in the memory's shape, in colour if it is."""
    if len(found := stack.shape[1:]) == 2 and shape == (*found, 3):
        stack = np.stack([stack] * 3, -1)
    if not holds(stack.shape[1:], shape):
        size_wanted = shape[:2] if len(shape) > 1 else ""
        fix = f"; to scale it, use resize={size_wanted}" if len(found) > 1 else ""
        raise InputError(
            f"{source.path}: a probe is {describe_shape(found)}, "
            f"but this memory's patterns are {describe_shape(shape)}{fix}"
        )
    return stack.reshape(-1, *shape)


def _binary_probes(stack: Array, source: Source, coding: Coding, zero: Zero) -> Array:
    """Probes in which no 0 is left in doubt."""
    if source.drawn or stack.dtype == bool:
        return stack
    known = stack[~np.isnan(stack)] if stack.dtype.kind == "f" else stack
    if not (is_binary(known) or np.isin(known, (-1, 0, 1)).all()):
        where = f", {source.stray}" if source.stray else ": has grey levels"
        raise InputError(
            f"{source.path}{where}, but this memory is binary; to make it so, use binarize="
        )
    signs = coding.read_probes(stack, zero, str(source.path))
    return with_unknown(signs > 0, signs == 0)


def _without(colour: str, pictures: Array) -> Array:
    white = np.iinfo(pictures.dtype).max
    missing: Any = (white - pictures if colour == "white" else pictures) <= _NEARLY * white
    if is_colour(pictures.shape[1:]):
        missing = missing.all(axis=-1, keepdims=True)
    return np.where(missing, np.float32("nan"), pictures)
