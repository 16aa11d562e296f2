"""The memory file: a `.npz` with no pickle, which docs/memory-file.md describes.

A memory's contents are a nested dict. Its arrays become entries named by their path, such as
`patterns.bits`, and the rest goes as JSON into the entry `header`.
"""

import json
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from hopfield.core.aliases import Contents, FilePath
from hopfield.core.errors import InputError, LimitError, accessing, require_room
from hopfield.saving.atomic import locked, replacing
from hopfield.saving.targets import check_outputs, is_memory_file

FORMAT_VERSION = 3

_OTHER_FORMATS = re.compile(
    r"\.(txt|dat|[ct]sv|json|md|py|html|xlsx?|ods|npy|mat|idx|gz|tour|tsp|"
    r"png|jpe?g|gif|bmp|p[bgpn]m|tiff?|webp|svg|pdf)",
    re.IGNORECASE,
)
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, TokenError, SyntaxError),
    *(LookupError, TypeError, ValueError, AttributeError, ArithmeticError, MemoryError),
)


def write_archive(path: FilePath, contents: Contents) -> None:
    """Write a memory's contents, leaving any old file whole until the new one is."""
    arrays: dict[str, Any] = {}
    header = {"format": "hopfield", "version": FORMAT_VERSION, **_split(contents, arrays, "")}
    check_memory_path(path)
    with locked(path), replacing(path, memory=True) as file:
        np.savez(file, header=np.array(json.dumps(header)), **arrays)


def check_memory_path(path: FilePath, inputs: Iterable[FilePath | None] = ()) -> None:
    """Refuse a path that a memory may not be saved to. One that is there already keeps its name."""
    check_outputs(inputs, path, memory=True)
    if _OTHER_FORMATS.fullmatch(suffix := Path(path).suffix) and not is_memory_file(path):
        raise InputError(f"{path}: a memory is not a {suffix} file; end its name with .npz")


@contextmanager
def reading_archive(path: FilePath) -> Iterator[Contents]:
    """Yield a file's contents. What goes wrong in the block is reported as damage to the file."""
    with accessing(path), Path(path).open("rb") as file:
        is_zip = file.read(2) in (b"PK", b"P", b"")
        file.seek(0)
        with _damage_reported(path):
            archive: Any = np.lib.npyio.NpzFile(file) if is_zip else {}
            header = _header(archive)
        if header.get("format") != "hopfield":
            raise InputError(
                f"{path} is not a hopfield memory file; make one with `hopfield store` or .save()"
            )
        if isinstance(version := header.get("version"), int) and version > FORMAT_VERSION:
            raise InputError(
                f"{path} was saved by a newer hopfield (format {version}, and this one reads up "
                f"to {FORMAT_VERSION}); upgrade hopfield to open it"
            )
        with _damage_reported(path):
            for entry in archive.zip.infolist():
                require_room(entry.file_size, f"{path}: {entry.filename}", "store fewer patterns")
            yield _join(header, archive)


def _header(archive: Any) -> Contents:
    if "header" not in archive:
        return {}
    text = archive["header"]
    is_ours = text.dtype.kind == "U" and text.ndim == 0 and str(text).startswith("{")
    return dict(json.loads(str(text))) if is_ours else {}


@contextmanager
def _damage_reported(path: FilePath) -> Iterator[None]:
    try:
        yield
    except LimitError:
        raise
    except _DAMAGE as error:
        raise InputError(
            f"{path} is damaged ({str(error)[:100]}); restore a copy, or store the patterns again"
        ) from error


def _split(contents: Contents, arrays: Contents, prefix: str) -> Contents:
    """Move the arrays out of `contents`, leaving `{"array": name}` in the place of each."""
    header = dict(contents)
    for key, value in contents.items():
        if isinstance(value, np.ndarray):
            arrays[prefix + key] = value
            header[key] = {"array": prefix + key}
        elif isinstance(value, dict):
            header[key] = _split(value, arrays, f"{prefix}{key}.")
    return header


def _join(header: Any, archive: Any) -> Any:
    if not isinstance(header, dict):
        return header
    if header.keys() == {"array"}:
        return archive[header["array"]]
    return {key: _join(value, archive) for key, value in header.items()}
