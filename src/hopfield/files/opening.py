"""Opening users' files: gzipped or not, within a limit, and with no crash if one is damaged.

A compiled decoder runs in a child process. One child serves every file, as starting it takes longer
than reading most, and it ends when its input closes. `multiprocessing` would not do: it runs the
user's script again, and its own workers may have no children.
"""

import atexit
import gzip
import os
import pickle
import re
import subprocess
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedIOBase
from pathlib import Path
from typing import Any, TypeVar

from hopfield.core.aliases import FilePath
from hopfield.core.errors import HopfieldError, InputError, LimitError, accessing, describe_bytes
from hopfield.core.threads import Lock
from hopfield.files.sources import NoDataError, line_error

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


_AS_PNG, _AS_ARRAY = "save it as PNG", "save its array with numpy.save"
_KINDS = {
    rb"%PDF|%!PS": ("a PDF or PostScript document", "save its pictures as PNG"),
    rb"(?s).{4}ftyp(hei|mif|avi)": ("a HEIC or AVIF picture", _AS_PNG),
    rb"8BPS|gimp xcf|\0\0\0\x0cjP|\xff\x0a|\0\0\x01\0": ("a picture of another format", _AS_PNG),
    rb"(?s)\s*<.*<svg|\s*<svg": ("an SVG drawing", _AS_PNG),
    rb"\xff\xd8\xff|GIF8[79]a": ("a damaged picture", "save it again"),
    rb"\x89HDF": ("an HDF5 file", _AS_ARRAY),
    rb"\x80[\x02-\x05]": ("a Python pickle, which is never loaded", _AS_ARRAY),
    rb"(?s)PK\x03\x04.*data\.pkl": ("a PyTorch file", _AS_ARRAY),
    rb"PAR1\x15|ARROW1|SQLite format": ("a Parquet, Arrow or SQLite file", "export it as CSV"),
    rb"(?s)PK\x03\x04.*(Content_Types|mimetype)|\{\\rtf|\xd0\xcf\x11\xe0": (
        "an office document",
        "save it as plain text",
    ),
    rb"(?s)PK\x03\x04|BZh\d1AY|\xfd7zXZ|7z\xbc|Rar!\x1a|.{257}ustar": ("an archive", "unpack it"),
    rb"(?i)\s*<(\?xml|!doctype|html)": ("an XML or HTML document", "save its table as CSV"),
    rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:|\[\[[^\n]*\], ?\[': ("JSON", _AS_ARRAY),
    rb"(?sm).*^ +(Columns \d+ through \d+|1\.0e[-+]\d+ \*)\s*$": (
        "MATLAB's display of a matrix, which is cut up or scaled",
        "write it with save or writematrix",
    ),
}
_BINARY = (
    "binary data with no header",
    "read it with numpy.fromfile (and numpy.unpackbits, for packed bits), and save it as .npy",
)
_CONTROL = re.compile(r"[\0-\x06\x0e-\x19\x81]")


def require_text(path: FilePath, data: bytes, text: str) -> None:
    """Refuse a file whose bytes, decoded as `text`, are something else."""
    found = next((kind for start, kind in _KINDS.items() if re.match(start, data[:1024])), None)
    if not (found or "\0" in text or _CONTROL.search(text, 0, 1024)):
        return
    if not found and text.count("\0") == 1 and text.isascii() and "\n" in text:
        line = text.count("\n", 0, text.index("\0"))
        raise line_error(path, line, "has a NUL character; remove it")
    what, fix = found or _BINARY
    raise NoDataError(f"{path}: is {what}; {fix}")


T = TypeVar("T")

_MAX_MEMORY = 6 * 2**30
"""A file can claim any size, and the decoders believe it."""
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import _serve; _serve()"
)
"""Ctrl-C reaches the child too, but it is for the parent to stop it."""
_children: dict[int, subprocess.Popen[bytes]] = {}
"""By the id of the parent, so that a fork has its own."""
_lock = Lock()


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    """What `function(*arguments)` returns or raises; `ChildProcessError` if it crashes."""
    with _lock:
        child: Any = _children.get(os.getpid())
        if child is None or child.poll() is not None:
            command, pipe = [sys.executable, "-c", _START, *sys.path], subprocess.PIPE
            child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            _children[os.getpid()] = child
        try:
            pickle.dump((function, arguments), child.stdin)
            child.stdin.flush()
            answer: T | Exception = pickle.load(child.stdout)
        except BaseException as error:
            _stop()
            if isinstance(error, Exception):
                raise ChildProcessError("its decoder crashed") from error
            raise
    if isinstance(answer, Exception):
        raise answer
    return answer


@atexit.register
def _stop() -> None:
    if child := _children.pop(os.getpid(), None):
        with suppress(OSError), child:
            child.kill()


def _serve() -> None:
    if sys.platform == "linux":
        import resource

        with suppress(ValueError):  # The limit is lower already.
            resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    while True:
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            answer = function(*arguments)
        except Exception as error:
            answer = error
        pickle.dump(answer, answers)
        answers.flush()
