"""The one way in which files are written, so that nothing is lost.

Each output is checked and then drafted under a hidden name. Only when all of a job's drafts are
whole do they take their places. So a refusal, a crash or a full disk leaves the old files whole.

One program at a time may change a memory file or an experiment's folder. The lock is the system's
own, on a hidden file beside it, so it ends with its process. Readers take none.
"""

import filecmp
import hashlib
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from hopfield.core.aliases import FilePath
from hopfield.core.errors import InputError, accessing
from hopfield.core.progress import log
from hopfield.saving.targets import Targets, descriptor_of, is_stream, real_path, status_of


@contextmanager
def replacing(path: FilePath, memory: bool = False) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path`, once the block has ended well.

    Within `writing_together`, it waits for the end of that block. `memory` says that the file is a
    memory, which alone may replace one.
    """
    with writing_together() as job, accessing(path), job.draft(path, memory) as file:
        yield file


@contextmanager
def writing_together(
    inputs: Iterable[FilePath | None] = (), unnamed: Iterable[Path] = (), force: bool = False
) -> Iterator["_Job"]:
    """Make all that the block writes one job: if any file is refused or fails, none is changed.

    A block within another adds to the outer job.

    Args:
        inputs: files that no output may replace.
        unnamed: outputs whose names the user did not give, such as those in a folder. They
            replace a file with other contents only with `force`.
        force: let them.
    """
    with ExitStack() as stack:
        outer = _current.get()
        job = outer or _Job(stack)
        job.targets.spare(inputs)
        job.guarded.update(() if force else unnamed)
        stack.callback(_current.reset, _current.set(job))
        yield job
        if not outer:
            job.finish()


class _Job:
    """The outputs that are drafted, but not yet in their places."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.targets = Targets()
        self.guarded: set[Path] = set()
        self._cleanup = cleanup
        self._files: list[tuple[FilePath, Path, Path]] = []
        self._streams: list[tuple[FilePath, BinaryIO]] = []

    @contextmanager
    def draft(self, path: FilePath, memory: bool) -> Iterator[BinaryIO]:
        self.targets.claim(path, memory)
        if is_stream(path):
            held = self._cleanup.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
            yield held
            self._streams.append((path, held))
            return
        target = real_path(path)
        self._make_folder(target.parent)
        draft = target.parent / f".hopfield-{secrets.token_hex(8)}.tmp"
        self._cleanup.callback(draft.unlink, missing_ok=True)
        with draft.open("xb") as file:
            if target.is_file():
                _copy_rights(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        self._check(path, draft, target)
        self._files.append((path, draft, target))

    def finish(self) -> None:
        # A later output may have made a folder here, or another program a file.
        for path, draft, target in self._files:
            with accessing(path):
                self._check(path, draft, target)
        for path, draft, target in self._files:
            with accessing(path):
                draft.replace(target)
        for path, held in self._streams:
            with accessing(path), _opened(path) as stream:
                held.seek(0)
                shutil.copyfileobj(held, stream)

    def _check(self, path: FilePath, draft: Path, target: Path) -> None:
        if status_of(target) is None:
            return
        if target.is_dir():
            raise InputError(f"{path}: is a folder; name a file")
        if Path(path) in self.guarded and not filecmp.cmp(draft, target, shallow=False):
            raise InputError(
                f"{path}: already exists, with other contents; "
                "replace it with force=True, or write to another place"
            )

    def _make_folder(self, folder: Path) -> None:
        if not folder.exists():
            self._make_folder(folder.parent)
            folder.mkdir(exist_ok=True)
            self._cleanup.callback(_try, folder.rmdir)


_current: ContextVar[_Job | None] = ContextVar("job", default=None)


def _copy_rights(old: Path, new: Path) -> None:
    """The owner, group, permissions and access lists, as far as this user may set them."""
    if sys.platform != "win32":
        found = old.stat()
        for owner, group in ((-1, found.st_gid), (found.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    shutil.copystat(old, new)


def _opened(path: FilePath) -> BinaryIO:
    """A standard stream keeps its place, so that what is printed does not overwrite this."""
    if (descriptor := descriptor_of(path)) is None:
        return Path(path).open("wb")
    sys.stdout.flush()
    return os.fdopen(os.dup(descriptor), "wb")


def _try(remove: Callable[[], None]) -> None:
    """A folder may have been filled, and a lock may be another user's."""
    with suppress(OSError):
        remove()


_SILENT_SECONDS = 2
_ANY_USER = 0o666
"""What one user's killed command leaves behind must not shut out another user."""

_held: ContextVar[frozenset[Path]] = ContextVar("held", default=frozenset())


@contextmanager
def locked(path: FilePath) -> Iterator[None]:
    """Wait until no other process or thread is changing `path`, and keep it so. Blocks may nest."""
    from filelock import FileLock, Timeout

    marker = _marker(real_path(path))
    if marker in _held.get() or is_stream(path):
        yield
        return
    with ExitStack() as stack:
        with accessing(path):
            lock = FileLock(marker, mode=_ANY_USER)
            try:
                stack.enter_context(lock.acquire(_SILENT_SECONDS))
            except Timeout:
                log.info("Waiting for another program to finish with %s.", path)
                stack.enter_context(lock)
        # This runs before the release. Whoever then wins the deleted file's lock tries again.
        stack.callback(_try, marker.unlink)
        stack.callback(_held.reset, _held.set(_held.get() | {marker}))
        yield


def _marker(target: Path) -> Path:
    """A digest is short enough for any name, and many systems do not tell the cases apart."""
    digest = hashlib.sha256(ascii(target.name.casefold()).encode()).hexdigest()
    return target.parent / f".hopfield-{digest[:16]}.lock"
