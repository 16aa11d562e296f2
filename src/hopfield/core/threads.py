"""Splitting a job over threads, so that the result does not depend on their number.

The caller fixes the size of a chunk and BLAS is held to one thread, so each chunk's arithmetic is
the same however many threads share the chunks.
"""

import functools
import os
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, cast

from threadpoolctl import ThreadpoolController

from hopfield.core.options import whole_number
from hopfield.core.progress import progress

T = TypeVar("T")


def in_chunks(
    task: Callable[[slice], T], count: int, size: int, threads: int | None, doing: str = "Working"
) -> list[T]:
    """`task` on each slice of `size` out of `count` items, with the results in order.

    A task that can run for long calls `check_interrupt` every tenth of a second or so.
    """
    workers = thread_count(threads)
    with single_threaded_blas:
        if 0 < count <= size:
            return [task(slice(0, count))]
        chunks = [slice(start, min(start + size, count)) for start in range(0, count, size)]
        results = []
        with progress(doing, len(chunks)) as advance, _mapper(workers) as map_tasks:
            for result in map_tasks(task, chunks):
                results.append(result)
                advance(1)
        return results


def thread_count(threads: int | None) -> int:
    """The number that `threads=` stands for: by default, the cores that this process may use."""
    if threads is not None:
        return whole_number("threads", threads)
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def check_interrupt() -> None:
    """End this worker's task if its job has been abandoned, as by Ctrl-C."""
    if _worker.abandoned is not None and _worker.abandoned.is_set():
        raise CancelledError


def interruptible_slices(count: int, size: int) -> Iterator[slice]:
    """Each slice of `size` out of `count` items, with `check_interrupt` before it."""
    for start in range(0, count, size):
        check_interrupt()
        yield slice(start, min(start + size, count))


class _Worker(threading.local):
    abandoned: threading.Event | None = None


_worker = _Worker()


@contextmanager
def _mapper(workers: int) -> Iterator[Callable[..., Iterator[Any]]]:
    if workers == 1:
        yield map
        return
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(workers, "hopfield", lambda: setattr(_worker, "abandoned", abandoned))
    try:
        yield pool.map
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


class _SingleThreadedBlas(threading.local):
    """BLAS's thread count belongs to the process, so the caller that lowered it restores it."""

    def __init__(self) -> None:
        self._lowered: list[list[tuple[Any, int]]] = []

    def __enter__(self) -> None:
        lowered = []
        for library in _blas_libraries("scipy.linalg" in sys.modules):
            if (threads := library.get_num_threads()) != 1:
                library.set_num_threads(1)
                lowered.append((library, threads))
        self._lowered.append(lowered)

    def __exit__(self, *error: object) -> None:
        for library, threads in self._lowered.pop():
            library.set_num_threads(threads)


single_threaded_blas = _SingleThreadedBlas()


@functools.cache
def _blas_libraries(with_scipy: bool) -> list[Any]:
    """The search takes milliseconds, so it is repeated only when SciPy brings its own BLAS."""
    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


class Lock:
    """A lock that is free in a forked child, whichever of the parent's threads held it."""

    def __init__(self) -> None:
        self._by_process: dict[int, threading.Lock] = {}

    def __enter__(self) -> None:
        self._by_process.setdefault(os.getpid(), threading.Lock()).acquire()

    def __exit__(self, *error: object) -> None:
        self._by_process[os.getpid()].release()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Lock, ()


def forks_wait_for(lock: Any) -> None:
    """For work that holds another library's lock, which in a forked child would never be freed."""
    if hasattr(os, "register_at_fork"):
        free = lock.release
        os.register_at_fork(before=lock.acquire, after_in_parent=free, after_in_child=free)


class cached(Generic[T]):
    """A property that is worked out once, on first use, however many threads ask at the same time.

    In Python 3.11, `functools.cached_property` holds a lock that a forked child waits on for ever.
    """

    def __init__(self, function: Callable[[Any], T]) -> None:
        self._function, self.__doc__ = function, function.__doc__

    def __get__(self, owner: object, _: object = None) -> T:
        if owner is None:
            return cast(T, self)
        own, name = vars(owner), self._function.__name__
        with own.setdefault(f"{name} lock", Lock()):
            if name not in own:
                own[name] = self._function(owner)
        own.pop(f"{name} lock", None)
        return cast(T, own[name])
