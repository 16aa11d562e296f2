"""Running tasks on the cluster of a Dask scheduler.

joblib's own Dask back end runs the tasks on this machine if the cluster has a single thread, and
never returns from a task that keeps killing its workers. So an address gets a client of its own.
"""

import itertools
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import CancelledError
from typing import TypeVar

from hopfield.core.errors import HopfieldError, InputError, needs_extra
from hopfield.core.progress import log

with needs_extra("dask"):
    from distributed import Client, KilledWorker, as_completed
    from distributed.comm import CommClosedError

T = TypeVar("T")

_CONNECT_SECONDS = 10
_TASKS_A_THREAD = 8


def on_cluster(address: str, tasks: Iterator[Callable[[], T]]) -> Generator[T, None, None]:
    """Each task's result, as it comes. Dask runs a task again if its worker dies."""
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, TypeError, ValueError) as error:
        raise InputError(
            f"no Dask scheduler answers at {address}; give scheduler= the address that it prints"
        ) from error
    with client:
        if not client.nthreads():
            log.warning("The cluster at %s has no workers yet, so the trials wait.", address)
        try:
            yield from _results(client, tasks)
        except (KilledWorker, CancelledError, CommClosedError) as error:
            cause = "a trial kept killing its workers" * isinstance(error, KilledWorker)
            raise HopfieldError(
                f"the cluster at {address} failed: {cause or 'its scheduler is gone'}; "
                "a run with a folder goes on from here when you start it again"
            ) from error


def _results(client: Client, tasks: Iterator[Callable[[], T]]) -> Iterator[T]:
    running = as_completed(loop=client.loop, with_results=True, raise_errors=False)
    while True:
        room = _TASKS_A_THREAD * max(1, sum(client.nthreads().values())) - running.count()
        for task in itertools.islice(tasks, max(room, 0)):
            running.add(client.submit(task, pure=False))
        if running.is_empty():
            return
        for future, result in running.next_batch():
            # A future may be pending again, if its worker has died since; its result stands.
            yield future.result() if future.status in ("error", "cancelled") else result
