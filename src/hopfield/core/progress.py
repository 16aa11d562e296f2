"""Telling the user what goes on: notices through `logging`, and a bar for long jobs."""

import logging
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

log = logging.getLogger("hopfield")
"""Warnings reach standard error everywhere; the command line shows `log.info` too."""

_PATIENCE = 1.0
_terminal = threading.Lock()


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`.

    A bar with the time left appears only on a terminal, only once the job has run for a second,
    and only for the outermost job.
    """
    if not (sys.stderr and sys.stderr.isatty() and _terminal.acquire(blocking=False)):
        yield lambda amount: None
        return
    start, done = time.monotonic(), 0.0
    bar: Progress | None = None

    def advance(amount: float) -> None:
        nonlocal done, bar
        done += amount
        if bar is None and time.monotonic() - start > _PATIENCE:
            bar = stack.enter_context(_new_bar())
            bar.add_task(description, total=total, completed=int(done))
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        stack.callback(_terminal.release)
        yield advance


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import Progress

    return Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
