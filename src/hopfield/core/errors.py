"""Every error that the library raises. A message says what was wrong, where, and what to do.

Messages name options as Python spells them (`shape=`, `rule="hebb"`); the command line respells
them (`--shape`, `--rule hebb`).
"""

from collections.abc import Iterator
from contextlib import contextmanager

from hopfield.core.aliases import FilePath


class HopfieldError(Exception):
    """The base of all the library's errors. Its message says what was wrong, and what to do.

    Example:
        >>> try:
        ...     hf.load("missing.npz")
        ... except hf.HopfieldError as error:
        ...     print(error)
        missing.npz: no such file or folder; check the path
    """


class InputError(HopfieldError, ValueError):
    """Data or an option that cannot be used. It is a `ValueError` too.

    Example:
        >>> hf.corrupt([1, -1], noise=20)
        Traceback (most recent call last):
        hopfield.core.errors.InputError: noise= must be a number from 0 to 1, not 20
    """


class OptionError(InputError, TypeError):
    """A keyword that the call does not have."""


class CapacityError(InputError):
    """More patterns than this memory can hold. The message names one that holds more.

    Example:
        >>> hf.Hopfield(np.random.default_rng(0).choice([-1, 1], (50, 10)))
        Traceback (most recent call last):
        hopfield.core.errors.CapacityError: ...
    """


class LimitError(InputError):
    """A job past a stated limit, refused before it allocates.

    Example:
        >>> hf.attractors(np.zeros((30, 30)))
        Traceback (most recent call last):
        hopfield.core.errors.LimitError: every state is visited for up to 24 units, ...
    """


class FileError(HopfieldError, OSError):
    """A file that the system would not read or write."""


class MissingFileError(FileError, FileNotFoundError):
    """A file or folder that does not exist."""


class MissingExtraError(HopfieldError, ImportError):
    """A feature whose optional dependencies are not installed."""


@contextmanager
def accessing(path: FilePath) -> Iterator[None]:
    """Turn the system's complaints about `path` into one-line errors."""
    try:
        yield
    except HopfieldError:
        raise
    except FileNotFoundError as error:
        raise MissingFileError(f"{path}: no such file or folder; check the path") from error
    except OSError as error:
        raise FileError(f"{path}: {error.strerror or error}") from error


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wrap the imports of an optional feature."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"this needs {error.name}, which is not installed; "
            f'in the hopfield source folder, run: pip install ".[{extra}]"'
        ) from error


MAX_BYTES = 4 * 2**30
"""The one limit on memory: no single array may be larger."""


def require_room(size: float, what: str, fix: str) -> None:
    """Refuse to allocate `size` bytes for `what`, if that is past the limit."""
    if size > MAX_BYTES:
        raise LimitError(
            f"{what} would take {describe_bytes(size)} of memory, "
            f"and the limit is {describe_bytes(MAX_BYTES)}; {fix}"
        )


def require_room_for_overlaps(states: int, patterns: int) -> None:
    """Refuse a table of every state's overlap with every pattern, if that is past the limit."""
    require_room(8 * states * patterns, "the overlaps", "ask for fewer states at a time")


def describe_bytes(size: float) -> str:
    """`8.8 TB`."""
    from rich.filesize import decimal

    return decimal(int(size))
