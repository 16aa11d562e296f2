"""From the paths that a user gives to each file's patterns. A file's contents tell its format."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from hopfield.core.aliases import FilePath, Shape
from hopfield.core.errors import InputError, accessing
from hopfield.core.options import one_of
from hopfield.core.progress import log, progress
from hopfield.core.wording import describe_shape
from hopfield.files.arrays import array_format, may_count_last, read_arrays
from hopfield.files.images.codec import SUFFIXES, quietly, read_frames
from hopfield.files.images.resizing import ImageBatch, Picture
from hopfield.files.sources import (
    AmbiguousShapeError,
    NoDataError,
    Request,
    Source,
    is_grid,
    may_be_stacked,
    refuse_weights,
)
from hopfield.files.text.delimited import table_of_numbers, table_under_header
from hopfield.files.text.drawings import (
    find_symbols,
    is_table,
    read_grids,
    read_labelled_rows,
    without_labels,
)
from hopfield.files.text.layout import LABEL_MARK
from hopfield.files.text.lines import find_separator, read_lines, sample, strip_markup
from hopfield.files.text.tables import read_table
from hopfield.patterns.coding import is_binary
from hopfield.patterns.tables import LABEL_PLACES, folded

Paths: TypeAlias = FilePath | Iterable[FilePath]

TEXT_SUFFIXES = (".txt", ".csv", ".tsv", ".dat", ".data")
_DIGITS = re.compile(r"([0-9]+)")
_OTHER_PICTURES = re.compile(r"\.(hei[cf]|avif|jxl|jp2|svg|psd|tga|xbm|pam)").fullmatch


def read_sources(paths: Paths, request: Request, batch: ImageBatch) -> list[Source]:
    """The patterns of each file, and of each file in each folder, in order."""
    found: list[Source | Picture] = []

    def read(path: Path) -> Source:
        nonlocal request
        format = array_format(path)
        source = read_arrays(path, format, request) if format else _read_text(path, request)
        if source.values.size == 1 and request.size != 1:
            raise NoDataError(f"{path}: holds a single cell, which is no pattern")
        if source.header and not request.columns:  # The first table orders the others' columns.
            request = replace(request, columns=source.header)
        return source

    with quietly():
        for path in _as_paths(paths):
            if path.is_dir():
                found += _read_folder(path, read, batch)
            else:
                found.append(_read_picture(path, batch) or read(path))
    if request.labels not in (None, *LABEL_PLACES) and not request.columns:
        one_of("labels", request.labels, LABEL_PLACES)  # No file had columns with names.
    return [
        source
        for item in found
        for source in (batch.sources(item) if isinstance(item, Picture) else [item])
    ]


def _as_paths(paths: Paths) -> list[Path]:
    given = list(paths) if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths]
    if not given or not all(isinstance(path, str | PathLike) and path for path in given):
        raise InputError("give the path of a file or folder of patterns, or a list of such paths")
    found = [Path(path) for path in given]
    for path in found:
        with accessing(path):
            path.stat()
        if not (path.is_file() or path.is_dir()):
            raise InputError(f"{path}: is a pipe or a device; save its contents to a file first")
    return found


def _read_folder(
    folder: Path, read: Callable[[Path], Source], batch: ImageBatch
) -> list[Source | Picture]:
    """Its pictures; or, if it has none, its other files of patterns."""
    with accessing(folder), os.scandir(folder) as entries:
        is_file = {entry.name: entry.is_file() for entry in entries if entry.name[0] != "."}
    found: dict[str, Source | Picture] = {}
    names = sorted(is_file, key=natural_order)
    with progress("Reading", len(names)) as advance:
        for name in names:
            if is_file[name] and (picture := _read_picture(folder / name, batch)):
                found[name] = picture
            advance(1)
    for name in filter(is_file.get, names):
        suffix = Path(name).suffix.lower() if name not in found else ""
        if suffix in SUFFIXES or (_OTHER_PICTURES(suffix) and not found):
            raise InputError(f"{folder / name}: cannot be read as a picture; save it again as PNG")
    kind = "picture that can be read" if found else "file of patterns"
    for name in [] if found else filter(is_file.get, names):
        with suppress(NoDataError):
            found[name] = read(folder / name)
    for name in names:
        if name not in found:
            log.warning("skipped %s, which is not a %s", folder / name, kind)
    if not found:
        raise InputError(f"{folder}: has no pictures or files of patterns; give a folder that has")
    return list(found.values())


def natural_order(name: str) -> tuple[list[str | int], str]:
    """`2.png` before `10.png`, and `a.png` before `a2.png`, whatever the case."""
    parts: list[Any] = _DIGITS.split((name.rpartition(".")[0] or name).casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, name


def _read_picture(path: Path, batch: ImageBatch) -> Picture | None:
    as_text = str(path).lower().endswith(TEXT_SUFFIXES)
    with accessing(path), suppress(NoDataError), path.open("rb") as file:
        return batch.add(path, *read_frames(file, path, as_text))
    return None


def _read_text(path: Path, request: Request) -> Source:
    whole = strip_markup(read_lines(path, request.array))
    lines, labels = without_labels(whole)
    known = request.columns.names if request.columns else ()
    table = None
    if request.header is not False:
        table = table_under_header(path, whole, known, is_sure=bool(request.header))
    if table and len(table.header) > 1 and {*map(folded, table.header)} <= {*map(folded, known)}:
        return read_table(table, whole, request)
    # A drawing's caption may pass for a header between spaces, and so may a row of two marks.
    if labels or not table or table.separator == " " or len(set("".join(table.header))) < 3:
        some = [line for line in sample(lines, 60, 200) if not line.startswith(LABEL_MARK)]
        separator, symbols = find_separator(some), find_symbols(some)
        if labels and symbols:
            return read_labelled_rows(path, lines, labels, symbols, request)
        if symbols and not is_table(some, separator, symbols):
            return read_grids(path, lines, symbols, request)
        table = table or table_of_numbers(path, whole, separator)
    return read_table(table, whole, request)


def arranged(sources: list[Source], any_size: bool) -> list[Source]:
    """The files' patterns when no shape is given. With `any_size`, they will be scaled to one.

    Files that each hold a block are as blocks between blank lines: if two agree, each is a picture.
    """
    for source in sources:
        if source.bare:
            refuse_weights(source.path, source.values.squeeze())
    if not any(source.bare for source in sources):
        return sources
    blocks = [_block(source) for source in sources]
    sizes = Counter(
        block or source.values.shape[1:] for block, source in zip(blocks, sources, strict=True)
    )
    if any(block and (len(sources) if any_size else sizes[block]) > 1 for block in blocks):
        log.info("read each file's block as one picture; for a pattern a row, give shape=")
        sources = [
            source._replace(values=source.values[None], bare=False) if block else source
            for block, source in zip(blocks, sources, strict=True)
        ]
    for source in sources:
        if source.bare:
            _refuse_doubt(source)
    return sources


def _block(source: Source) -> Shape | None:
    """The shape of the one picture, grey or in colour, that a file may be."""
    shape = source.values.shape
    is_picture = source.bare and (len(shape) == 2 or _is_colour(source))
    return shape if is_picture and is_grid(*shape[:2]) else None


def _is_colour(source: Source) -> bool:
    return source.values.shape[2:] in ((3,), (4,)) and not is_binary(source.values)


def _refuse_doubt(source: Source) -> None:
    shape = source.values.shape
    is_square = len(shape) == 2 and shape[0] == shape[1]
    if may_count_last(source) and not _is_colour(source):
        other = f"shape={shape[:-1]} for {shape[-1]} of {describe_shape(shape[:-1])}"
    elif (_block(source) and (is_square or len(shape) > 2)) or may_count_last(source):
        other = f"shape={shape} for one picture"
    elif may_be_stacked(source.values) and not source.gap:
        other = f"shape={shape} for one picture (or the size of each, for several)"
    else:
        return
    weights = "; for weights, use from_weights=" * is_square
    error = AmbiguousShapeError(
        f"{source.path}: a block of {describe_shape(shape)} could be read in two ways; give "
        f"{other}, or shape={shape[1:]} for {shape[0]} of {describe_shape(shape[1:])}{weights}"
    )
    error.rows = shape
    raise error
