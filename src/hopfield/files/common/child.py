"""Running a compiled decoder in a child process, so that a damaged file cannot crash this one.

One child serves every file, as starting it takes longer than reading most. It ends when its input
closes. `multiprocessing` would not do: it runs the user's script again, and its own workers may
have no children.
"""

import atexit
import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from hopfield.core.threads import Lock

T = TypeVar("T")

_MAX_MEMORY = 6 * 2**30
"""A file can claim any size, and the decoders believe it."""
_START = (
    "import signal, sys; signal.signal(signal.SIGINT, signal.SIG_IGN); sys.path[:] = sys.argv[1:]; "
    f"from {__name__} import _serve; _serve()"
)
"""Ctrl-C reaches the child too, but it is for the parent to stop it."""
_children: dict[int, subprocess.Popen[bytes]] = {}
_turns = Lock()
"""Both by the id of the parent, so that a fork has its own."""


def in_child(function: Callable[..., T], *arguments: Any) -> T:
    """What `function(*arguments)` returns or raises; `ChildProcessError` if it crashes."""
    with _turns:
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
        pickle.dump(_answer(*pickle.load(sys.stdin.buffer)), answers)
        answers.flush()


def _answer(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return error
