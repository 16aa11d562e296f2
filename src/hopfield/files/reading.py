"""Reading users' files of patterns and probes. docs/formats.md states the rules."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from hopfield.core.aliases import Array, Label, Shape
from hopfield.core.errors import InputError, require_room
from hopfield.core.options import as_shape, known_options
from hopfield.core.threads import cached
from hopfield.core.wording import counted, describe_shape
from hopfield.files.formats import Paths, arranged, read_sources
from hopfield.files.images.codec import MAX_PIXELS, PictureStyle
from hopfield.files.images.resizing import ImageBatch, resized, threshold_at_midrange
from hopfield.files.sources import Request, Source, holds, with_unknown
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import FILL_IN, Header


@dataclass(frozen=True, eq=False, repr=False)
class PatternFiles:
    """Patterns as they were read from files: what `read_patterns` and `read_probes` return.

    `len()` counts the patterns, and NumPy takes it as the array of its values.

    Attributes:
        values: the first axis counts the patterns. Ink is True; numbers are as the file has them.
        labels: a label for each pattern, or None if no pattern has one.
        names: where each came from, as `A.png`, or `digits.csv:3` for the third of several.
        columns: the names that a table's header gives to its columns of cells, or None.
        sources: each file as it was, so that `write_patterns(like=)` can write its like.

    Example:
        >>> _ = hf.write_patterns("two.csv", [[1, -1, 1], [-1, 1, 1]], ["a", "b"])
        >>> read = hf.read_patterns("two.csv")
        >>> len(read), read.labels, read.names
        (2, ['a', 'b'], ['two.csv:1', 'two.csv:2'])
    """

    values: Array
    sources: list[Source] = field(default_factory=list)

    @cached
    def labels(self) -> list[Label] | None:
        """A label for each pattern, or None if no pattern has one."""
        several = len(self.sources) > 1
        labels: list[Label] = []
        for source in self.sources:
            count = len(source.values)
            by_name = isinstance(source.style, PictureStyle) or (several and count == 1)
            labels += source.labels or [source.path.stem if by_name else None] * count
        return labels if any(label is not None for label in labels) else None

    @cached
    def names(self) -> list[str]:
        """`A.png` for a file's only pattern, and `digits.csv:3` for the third of several."""
        return [
            source.path.name + f":{at + 1}" * (len(source.values) > 1)
            for source in self.sources
            for at in range(len(source.values))
        ]

    @cached
    def header(self) -> Header | None:
        """What a memory keeps of the tables' header: the `columns`, and the name of the labels'."""
        header = next((source.header for source in self.sources if source.header), None)
        return header and header.fitting(self.values[0].size)

    @property
    def columns(self) -> list[str] | None:
        """The names of the columns of cells, if the files have a header."""
        return list(self.header.names) if self.header else None

    def require_complete(self, real: bool = False) -> None:
        """Refuse unknown cells by file and line, and unless `real`, a slip among binary ones."""
        for source in self.sources:
            if source.gap:
                fix = "only a probe may have one, so fill it in" if source.drawn else FILL_IN
                raise InputError(
                    f"{source.path}, {source.gap}: has an empty or unknown cell; {fix}"
                )
            if source.loss:
                fix = "or store all the pictures anew with `hopfield store`"
                raise InputError(f"{source.path}: {source.loss}, {fix}")
            if source.stray and not real and not is_binary(self.values):
                raise InputError(
                    f'{source.path}, {source.stray}; mend it, or for grey levels use model="modern"'
                )

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.values, dtype, copy=copy)

    def __len__(self) -> int:
        return len(self.values)

    def __repr__(self) -> str:
        kind = "binary" if is_binary(self.values) else self.values.dtype.name
        return (
            f"<{counted(len(self), f'{kind} pattern')} of {describe_shape(self.values.shape[1:])} "
            f"from {counted(len(self.sources), 'file')}>"
        )


@known_options
def read_patterns(
    path_or_paths: Paths,
    shape: Shape | int | None = None,
    *,
    resize: Shape | None = None,
    binarize: bool = False,
    labels: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    array: str | None = None,
    keep_levels: bool = False,
) -> PatternFiles:
    r"""Read the patterns in pictures, text drawings, tables and array files, or folders of those.

    A file's contents tell its format, not its name. docs/formats.md states the rules.

    Args:
        path_or_paths: a file, a folder, or a list of either.
        shape: of one pattern as the files hold it, where they leave that in doubt.
        resize: (height, width) to scale every pattern to.
        binarize: make grey levels and colours binary.
        labels: the name of their column, or "first", "last", "one-hot" or "none".
        header: whether a table's first row is a header, where that is a row of numbers.
        decimal: a table's decimal mark, "." or ",", where only numbers such as 1.250 show one.
        array: the name of the array that holds the patterns, in a .npz or .mat file.
        keep_levels: read even pictures of two colours as grey levels or colours.

    Returns:
        A `PatternFiles`, with `.values`, whose first axis counts the patterns, `.labels` (or
        None), `.names` and `.columns` (a table's header, or None).
        Ink comes as bools, and numbers as the file has them.

    Raises:
        InputError: if a file is malformed, or can be read in two ways. The message names the
            file, and the option that settles it.

    Example:
        >>> from pathlib import Path
        >>> _ = Path("bars.csv").write_text("left,1,-1,1,-1\ntop,1,1,-1,-1")
        >>> bars = hf.read_patterns("bars.csv", shape=(2, 2))
        >>> bars.labels, bars.values[0].tolist()
        (['left', 'top'], [[1, -1], [1, -1]])
    """
    ink = False if keep_levels else None
    how: dict[str, Any] = {"labels": labels, "header": header, "decimal": decimal, "array": array}
    return read_to_store(path_or_paths, shape, ink, resize=resize, binarize=binarize, **how)


def read_to_store(
    path_or_paths: Paths,
    shape: Shape | int | None,
    ink: bool | None,
    *,
    for_memory: bool = False,
    resize: Shape | None = None,
    binarize: bool = False,
    **how: Any,
) -> PatternFiles:
    """`read_patterns`, where `ink` says whether pictures are binary, if the memory settles that.

    With `for_memory`, the shape is a memory's own, so a longer row is a misfit and is not cut.
    `how` has the other fields of a `Request`.
    """
    wanted = None if shape is None else as_shape(shape)
    request = Request(wanted, probes=for_memory, bits=bool(ink) and not binarize, **how)
    size = as_size(resize)
    batch = ImageBatch(size, bool(binarize) or ink)
    sources = read_sources(path_or_paths, request, batch)
    batch.report(binarize)
    if wanted is None:
        sources = arranged(sources, any_size=bool(size))
    else:
        sources = [_cut(source, request) for source in sources]
    stacks = [shaped(source, wanted, size) for source in sources]
    if binarize:
        stacks = [threshold_at_midrange(stack) for stack in stacks]
    if request.labels == "none":
        sources = [source._replace(labels=[None] * len(source.values)) for source in sources]
    return PatternFiles(joined(stacks, sources, real=batch.binary is False), sources)


def as_size(resize: Any) -> Shape | None:
    """The height and the width that `resize=` gives, if any."""
    if resize is None:
        return None
    size = as_shape(resize, "resize")
    if len(size) != 2 or math.prod(size) > MAX_PIXELS:
        raise InputError(
            f"resize= must be a height and a width of at most {MAX_PIXELS:,} cells in all, "
            f"not {describe_shape(size)}"
        )
    return size


def _cut(source: Source, request: Request) -> Source:
    """One long row, or an array of grids one below the other, as patterns of the given shape."""
    values, grid = source.values, request.grid
    if values.ndim != 2 or source.labels or values.shape[1] == request.size:
        return source
    in_grids = grid and values.shape[1] == grid[1] and len(values) % grid[0] == 0
    if not (in_grids or request.cuts(values.shape)):
        return source
    return source._replace(values=values.reshape(-1, *request.shape or ()), header=None)


def shaped(source: Source, shape: Shape | None, size: Shape | None) -> Array:
    """A file's patterns in the `shape` that the user gave, and then scaled to `size`."""
    stack, is_picture = source.values, isinstance(source.style, PictureStyle)
    if shape and not (is_picture and (size or stack.shape[1:3] == shape)):
        if not holds(stack.shape[1:], shape):
            fix = f"; to scale it, use resize={shape[:2]}" if is_picture else "; check shape="
            raise InputError(
                f"{source.path}: a pattern is {describe_shape(stack.shape[1:])}, "
                f"but {describe_shape(shape)} is wanted{fix}"
            )
        stack = stack.reshape(-1, *shape)
    if size is None or stack.shape[1:3] == size:
        return stack
    if stack.ndim not in (3, 4):
        raise InputError(f"{source.path}: for resize=, give the patterns' present size with shape=")
    cells = len(stack) * math.prod(size + stack.shape[3:])
    require_room(cells * stack.itemsize, f"{source.path}, resized,", "give a smaller resize=")
    return resized(stack, size)


def joined(stacks: list[Array], sources: list[Source], real: bool = False) -> Array:
    """All files' patterns as one array. Binary files of different codings become bools."""
    if len(stacks) == 1:
        return np.require(stacks[0], requirements=["C", "W"])
    shape = _one_shape([stack.shape[1:] for stack in stacks], sources)
    values = np.concatenate([stack.reshape(-1, *shape) for stack in stacks])
    if real or values.dtype == bool:
        return values
    agree = len({stack.dtype for stack in stacks}) == 1 and is_binary(values)
    if agree or not all(map(is_binary, stacks)):
        return values
    return with_unknown(values > 0, np.isnan(values))


def _one_shape(shapes: list[Shape], sources: list[Source]) -> Shape:
    """The shape of all the files' patterns, which flat ones of as many cells take on too."""
    counts = Counter(shapes)
    shape = max(counts, key=lambda one: (len(one), counts[one]))
    odd = [at for at, found in enumerate(shapes) if found not in (shape, (math.prod(shape),))]
    if not odd:
        return shape
    named = [shapes.index(shape), *odd[:5]]
    listed = ", ".join(f"{sources[at].path} is {describe_shape(shapes[at])}" for at in named)
    more = f", and {len(odd) - 5} more differ" * (len(odd) > 5)
    raise InputError(
        f"the patterns differ in size: {listed}{more}; scale them with resize=, or give shape="
    )
