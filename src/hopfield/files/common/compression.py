"""Opening users' files, gzipped or not, and the limit on how much one may unpack to."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from hopfield.core.aliases import FilePath
from hopfield.core.errors import HopfieldError, InputError, LimitError, accessing, describe_bytes

MAX_UNPACKED = 2**30
"""The most bytes in a text file, or in a compressed file once it is unpacked."""


@contextmanager
def open_decompressed(path: FilePath) -> Iterator[BufferedIOBase]:
    """The file's bytes as a stream, unpacked if it is gzipped."""
    with accessing(path), Path(path).open("rb") as file:
        if not file.peek(2).startswith(b"\x1f\x8b"):
            yield file
            return
        try:
            yield gzip.GzipFile(fileobj=file)
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise InputError(f"{path}: the gzip file is damaged; fetch it again") from error


@contextmanager
def decoding(path: FilePath, kind: str) -> Iterator[None]:
    """Report whatever another library's decoder raises as damage to the file."""
    try:
        yield
    except HopfieldError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:80] or type(error).__name__
        raise InputError(f"{path}: the {kind} is damaged ({cause}); save it again") from error


def read_bytes(path: FilePath) -> bytes:
    """All of a file, which is measured before any of it is kept."""
    with open_decompressed(path) as file:
        if isinstance(file, gzip.GzipFile):
            require_small(file.seek(MAX_UNPACKED + 1), path)
            file.seek(0)
        require_small(Path(path).stat().st_size, path)
        return file.read(None if Path(path).is_file() else MAX_UNPACKED)


def require_small(size: int, path: FilePath) -> None:
    """Refuse a text or compressed file that holds, or claims to hold, `size` bytes too many."""
    if size > MAX_UNPACKED:
        raise LimitError(
            f"{path}: holds more than {describe_bytes(MAX_UNPACKED)}, the limit for a text or "
            "compressed file; split it, or save it as .npy"
        )
