"""Writing patterns: in the format that a suffix names, or in that of the files they came from."""

import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from hopfield.core.aliases import Array, FilePath, Label
from hopfield.core.errors import InputError, accessing
from hopfield.core.options import known_options
from hopfield.core.progress import progress
from hopfield.files.arrays import ArrayStyle
from hopfield.files.images.codec import NETPBM_SUFFIXES, SUFFIXES, PictureStyle, as_netpbm
from hopfield.files.reading import PatternFiles
from hopfield.files.sources import Source, Style
from hopfield.files.text.drawings import GridStyle
from hopfield.files.text.tables import TableStyle
from hopfield.patterns.coding import is_binary
from hopfield.patterns.labels import Labels
from hopfield.patterns.shapes import stack_of_patterns
from hopfield.patterns.tables import Header, named
from hopfield.saving.atomic import replacing, writing_together
from hopfield.saving.targets import is_stream

_STYLES: dict[str, Style] = {
    **{suffix: PictureStyle(format) for suffix, format in SUFFIXES.items()},
    **{".txt": GridStyle(), ".dat": GridStyle(), ".csv": TableStyle(), ".tsv": TableStyle("\t")},
    **{".npy": ArrayStyle("npy"), ".npz": ArrayStyle("npz"), ".mat": ArrayStyle("mat")},
    ".idx": ArrayStyle("idx"),
}
_NEVER_WRITTEN = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_UNSAFE = re.compile(r"[^\w +,()=-]|^[ +=-]")
_DEVICES = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


class _Output(NamedTuple):
    path: Path
    style: Style
    part: slice
    source: Source | None


@known_options
def write_patterns(
    path: FilePath,
    values: Any,
    labels: Any = None,
    *,
    columns: Sequence[str] | None = None,
    like: PatternFiles | None = None,
    spare: Iterable[Path] = (),
    force: bool = False,
) -> list[Path]:
    """Write patterns to a file, whose suffix picks the format, or to a folder.

    Args:
        path: a drawing (.txt), a table (.csv, .tsv), an array (.npy, .npz, .mat, .idx), a
            picture (.png, .jpg, .tif and others), or a folder, which gets a file for each
            pattern. Add .gz to compress a text or array file.
        values: the first axis counts the patterns. NaN and masked cells are unknown.
            For a picture file, one picture alone will do.
        labels: one for each pattern. They name the files in a folder.
        columns: a table's header, such as `memory.columns`. A DataFrame brings its own.
        like: what `read_patterns` gave. The output keeps those files' formats, symbols, colours
            and names, and never replaces one of them.
        spare: other input files that must not be replaced.
        force: let files whose names you did not give, such as those in a folder, be replaced by
            other contents. An input, a memory or a read-only file never is.

    Returns:
        The paths written. Several pictures for `out.png` become `out-1.png` and so on.
        If any is refused, none is written.

    Example:
        >>> (path,) = hf.write_patterns("letter.txt", [[[1, 1, 1], [0, 1, 0]]], ["T"])
        >>> print(path.read_text())
        T
        ###
        .#.
    """
    values, labels, header = named(values, labels, "values", holes=True)
    # Several labels say that the first axis counts the patterns, even if the last is 3 long.
    is_counted = np.ndim(labels) == 1 and len(labels) > 1
    stack = _as_stack(values, like, _suffix(Path(path)) in SUFFIXES, is_counted)
    names = Labels.read(labels, len(stack)).as_list()
    if columns is not None:
        if len(header_names := list(map(str, columns))) != stack[0].size:
            raise InputError(f"columns= needs a name for each of the {stack[0].size} cells")
        header = Header.of(header_names)
    sources = like.sources if like else []
    binary = is_binary(stack) and (like is None or not _has_levels(like))
    target = Path(path)
    with accessing(path):
        if names_folder(path):
            outputs = list(_in_folder(target, stack, names, sources))
        else:
            outputs = list(_in_file(target, len(stack), sources))
    inputs = [*spare, *(source.path for source in sources)]
    unnamed = [output.path for output in outputs if output.path != target]
    with writing_together(inputs, unnamed, force), progress("Writing", len(outputs)) as advance:
        for output in outputs:
            part = _coded(stack[output.part], output) if binary else stack[output.part]
            style = output.style
            if isinstance(style, GridStyle) and not (binary and part.ndim <= 3):
                style = TableStyle("\t")
            if isinstance(style, TableStyle) and header and (columns is not None or not like):
                style = style.under(header, names)
            data = _encoded(output.path, style, part, names and names[output.part])
            with replacing(output.path) as file:
                file.write(gzip.compress(data, 6, mtime=0) if _is_packed(output.path) else data)
            advance(1)
    return [output.path for output in outputs]


def names_folder(path: FilePath) -> bool:
    """Whether patterns for this path go into a folder, which need not be there yet."""
    target = Path(path)
    is_marked = str(path).endswith(("/", "\\"))
    return not is_stream(target) and (target.is_dir() or is_marked or not _suffix(target))


def recalled_labels(probes: PatternFiles, recalled: list[Label] | None) -> list[Label] | None:
    """The labels to write recalled probes under. `recalled` is None if the memory has none.

    A table with a header or labels gets the recalled ones. A drawing keeps its caption as its name.
    """
    labels: list[Label] = []
    has_room = False
    for source in probes.sources:
        part = slice(len(labels), len(labels) + len(source.values))
        has_room |= bool(source.header or source.labels)
        if recalled and isinstance(source.style, TableStyle | ArrayStyle):
            labels += recalled[part]
        else:
            labels += (probes.labels or [None] * len(probes))[part]
    return labels if has_room else None


def _as_stack(values: Any, like: PatternFiles | None, as_pictures: bool, is_counted: bool) -> Array:
    """The patterns, with the shape of the pictures that they came from, if they were flat."""
    stack = stack_of_patterns(values, name="values")
    if like is None:
        is_colour = stack.shape[2:] == (3,) and not (is_counted or is_binary(stack))
        return stack[None] if as_pictures and (stack.ndim == 2 or is_colour) else stack
    if stack.shape == like.values.shape[1:]:
        stack = stack[None]
    shape = max((source.values.shape[1:] for source in like.sources), key=len)
    return stack.reshape(-1, *shape) if stack.shape[1:] == (np.prod(shape),) else stack


def _has_levels(like: PatternFiles) -> bool:
    """Whether 0 and 255 are black and white here, and not off and on."""
    pictures = all(isinstance(source.style, PictureStyle) for source in like.sources)
    return pictures and not any(source.drawn for source in like.sources)


def _suffix(path: Path) -> str:
    name = path.name.lower().removesuffix(".gz")
    return ".idx" if name.endswith("-ubyte") else Path(name).suffix


def _is_packed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _style(path: Path, sources: list[Source]) -> tuple[Style, Source | None]:
    """The format that the suffix names, in the manner of a source that has that format."""
    suffix = _suffix(path)
    source = next((source for source in sources if _suffix(source.path) == suffix), None)
    style, first = _STYLES.get(suffix), sources[0].style if sources else None
    if isinstance(style, PictureStyle):
        if isinstance(first, PictureStyle):
            style = first._replace(format=style.format)
    elif source and _fits(source.style, suffix):
        style = source.style
    elif isinstance(style, GridStyle) and isinstance(first, GridStyle):
        style = first
    if isinstance(style, TableStyle) and isinstance(first, TableStyle) and first.fields:
        others, counts = (
            [each.style for each in sources[1:]],
            [len(each.values) for each in sources],
        )
        style = replace(first, separator=style.separator).followed_by(others, counts)
    if style is None:
        raise InputError(
            f"{path}: cannot write {suffix}; use one of {' '.join(_STYLES)}, or a folder"
        )
    return style, source


def _fits(own: Style, suffix: str) -> bool:
    """Whether a file's format may be written under its suffix. Any text will do for text."""
    if suffix in _NEVER_WRITTEN:
        return False
    named = None if suffix == ".dat" else _STYLES.get(suffix)
    if isinstance(named, ArrayStyle):
        return isinstance(own, ArrayStyle) and own.format == named.format
    return named is None or not isinstance(own, ArrayStyle | PictureStyle)


def _encoded(path: Path, style: Style, values: Array, labels: list[Label] | None) -> bytes:
    if isinstance(style, PictureStyle):
        if _is_packed(path):
            raise InputError(f"{path}: only text and arrays are compressed; leave out .gz")
        if len(values) > 1 and style.format not in ("TIFF", "GIF", "PNG", "WEBP"):
            fix = "write .tif, or a folder"
            raise InputError(f"{path}: takes one picture, not {len(values)}; {fix}")
        if (suffix := _suffix(path)) in NETPBM_SUFFIXES:  # Ink keeps its colours only in a .ppm.
            style = style if suffix == ".ppm" else PictureStyle("PPM")
            return as_netpbm(style.encode(values, labels), path)
    return style.encode(values, labels)


def _in_file(path: Path, count: int, sources: list[Source]) -> Iterator[_Output]:
    """A stream takes all as one file; under a name such as /dev/stdout, as a table."""
    style, source = _style(path if _suffix(path) else path.with_suffix(".csv"), sources)
    is_single = isinstance(style, PictureStyle) and style.format != "TIFF"
    if is_single and count > 1 and not is_stream(path):
        for at in range(count):
            numbered = path.with_stem(f"{path.stem}-{at + 1}")
            yield _Output(numbered, style, slice(at, at + 1), None)
    else:
        yield _Output(path, style, slice(None), source)


def _in_folder(
    folder: Path, stack: Array, labels: list[Label] | None, sources: list[Source]
) -> Iterator[_Output]:
    """A file like each of the sources; without those, a picture or a table for each pattern."""
    taken: dict[str, int] = {}
    if sum(len(source.values) for source in sources) == len(stack):
        start = 0
        for source in sources:
            part = slice(start, start := start + len(source.values))
            path = folder / _unused(source.path.stem, _suffix_like(source, stack[part]), taken)
            style = _style(path, [source])[0] if _suffix(path) in _STYLES else source.style
            yield _Output(path, style, part, source)
        return
    is_picture = stack.ndim > 2 and (stack.dtype in (np.uint8, np.uint16) or is_binary(stack))
    suffix = ".png" if is_picture else ".npy" if stack.ndim > 2 else ".csv"
    for at, label in enumerate(labels or [None] * len(stack)):
        stem = str(at + 1) if label is None else _file_name(label)
        yield _Output(
            folder / _unused(stem, suffix, taken), _STYLES[suffix], slice(at, at + 1), None
        )


def _suffix_like(source: Source, values: Array) -> str:
    """The source's own suffix, unless that format cannot hold these values."""
    suffix = _suffix(source.path)
    if suffix in _NEVER_WRITTEN:
        return ".csv"
    if suffix in NETPBM_SUFFIXES:
        if len(values) > 1:
            return ".tif"
        if suffix != ".ppm" and values.shape[3:] == (3,):
            return ".ppm"
        if suffix == ".pbm" and (np.isnan(values).any() or not is_binary(values)):
            return ".pgm"
    return source.path.suffix


def _file_name(label: Label) -> str:
    """A label as a name that is visible, stays in its folder and is allowed on any system."""
    name = _UNSAFE.sub("_", str(label))[:60].rstrip() or "_"
    return f"{name}_" if _DEVICES.fullmatch(name) else name


def _unused(stem: str, suffix: str, taken: dict[str, int]) -> str:
    """`A.png`, then `a-2.png`: many systems do not tell the cases apart."""
    name = stem + suffix
    key = name.casefold()
    while name.casefold() in taken:
        taken[key] += 1
        name = f"{stem}-{taken[key]}{suffix}"
    taken[name.casefold()] = 1
    return name


def _coded(values: Array, output: _Output) -> Array:
    """Binary patterns as ink for a drawing, and else as the numbers that the source used."""
    on, unknown = values > 0, np.isnan(values)
    model = output.source.values if output.source and not output.source.drawn else values
    if not (model < 0).any() and not (is_binary(model) and (model == 0).any()):
        model = values
    coded: Array = on
    if not isinstance(output.style, PictureStyle | GridStyle):
        levels = (-1, 1) if (model < 0).any() else (0, 255 if (model == 255).any() else 1)
        kept = isinstance(output.style, ArrayStyle)
        coded = np.array(levels, model.dtype if kept else int)[on.astype(np.uint8)]
    return np.ma.masked_array(coded, unknown) if unknown.any() else coded
