"""Which paths an output may go to. docs/command-line.md states the rules."""

import os
import stat
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from hopfield.core.aliases import FilePath
from hopfield.core.errors import FileError, InputError, accessing

_WRITABLE = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


class Targets:
    """The paths that one job reads and writes. Claiming a path touches nothing."""

    def __init__(self, inputs: Iterable[FilePath | None] = ()) -> None:
        self._inputs: set[object] = set()
        self._outputs: set[object] = set()
        self.spare(inputs)

    def spare(self, inputs: Iterable[FilePath | None]) -> None:
        """Keep outputs off these files, under any of their names."""
        self._inputs.update(map(_identity, filter(None, inputs)))

    def claim(self, path: FilePath, memory: bool = False) -> None:
        """Take `path` for one output, or refuse it. Only a `memory` may replace a memory."""
        if is_stream(path):
            return
        identity = _identity(path)
        if identity in self._inputs:
            raise InputError(f"{path}: is one of the input files; write to another place")
        if identity in self._outputs:
            raise InputError(f"{path}: is named for two outputs; give each its own file")
        self._outputs.add(identity)
        found = status_of(path)
        if found:
            _check_old_file(path, found, memory)
        with accessing(path):
            _check_folder(path, found)


def check_outputs(
    inputs: Iterable[FilePath | None], *outputs: FilePath | None, memory: bool = False
) -> None:
    """Refuse before a long job the paths that would be refused after it."""
    targets = Targets(inputs)
    for output in filter(None, outputs):
        targets.claim(output, memory)


def check_suffix(path: FilePath, what: str, *suffixes: str) -> str:
    """The suffix in lower case, if it is one of those that fit the format of `what`.

    A stream that has none, such as /dev/stdout, gets the first.
    """
    if not (suffix := Path(path).suffix.lower()) and is_stream(path):
        return suffixes[0]
    if suffix not in suffixes:
        raise InputError(f"{path}: not a name for {what}; end it with {' or '.join(suffixes)}")
    return suffix


def status_of(path: FilePath) -> os.stat_result | None:
    """That of the file which `path` leads to, or None if there is none yet."""
    with accessing(path):
        # A pipe's link leads to no name, and `new/../old` to no file until `new` is made.
        with suppress(FileNotFoundError):
            return Path(path).stat()
        with suppress(FileNotFoundError):
            return real_path(path).stat()
    return None


def real_path(path: FilePath) -> Path:
    """Where a file is or will be, past any links."""
    return Path(os.path.realpath(path))


def is_stream(path: FilePath) -> bool:
    """Whether this is written into and never replaced: a pipe, a device, or a standard stream."""
    found = status_of(path)
    if found is None or stat.S_ISDIR(found.st_mode):
        return False
    return not stat.S_ISREG(found.st_mode) or descriptor_of(path) is not None


def descriptor_of(path: FilePath) -> int | None:
    """1 or 2, if `path` is where standard output or standard error goes."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(Path(path).stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_memory_file(path: FilePath) -> bool:
    """Whether a file is a whole archive with a header, as memory files of any version are."""
    target = real_path(path)
    with accessing(path), suppress(zipfile.BadZipFile, NotImplementedError, ValueError):
        if target.is_file():
            with zipfile.ZipFile(target) as archive:
                return "header.npy" in archive.namelist()
    return False


def _check_old_file(path: FilePath, found: os.stat_result, memory: bool) -> None:
    if stat.S_ISDIR(found.st_mode):
        raise InputError(f"{path}: is a folder; name a file, which may be in it")
    if not memory and is_memory_file(path):
        raise InputError(f"{path}: is a memory file; write to another place")
    # The system lets root write anything, but a file is made read-only to keep it.
    if not (found.st_mode & _WRITABLE and os.access(path, os.W_OK)):
        raise FileError(f"{path}: is read-only; make it writable, or write to another place")


def _check_folder(path: FilePath, found: os.stat_result | None) -> None:
    """A file is drafted beside its place and then renamed, so its folder must allow both."""
    target = real_path(path)
    folder = next((parent for parent in target.parents if parent.exists()), target)
    if not os.access(folder, os.W_OK):
        raise FileError(f"{path}: you may not write in {folder}; write to another folder")
    shared = folder.stat()
    is_sticky = shared.st_mode & stat.S_ISVTX
    if found and is_sticky and os.geteuid() not in (0, found.st_uid, shared.st_uid):
        raise FileError(f"{path}: only its owner may replace it in {folder}; use your own file")


def _identity(path: FilePath) -> object:
    """What all names of a file have in common. Many systems do not tell the cases apart."""
    found = status_of(path)
    return (found.st_dev, found.st_ino) if found else str(real_path(path)).casefold()
