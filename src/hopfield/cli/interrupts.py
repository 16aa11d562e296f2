"""Ending on Ctrl-C even within a long library call, such as one eigendecomposition.

Python sees a signal only between calls. So a thread hears of it too, and ends the process if
Python has not. That loses nothing, since a file takes its name only once it is whole.
"""

import math
import os
import signal
import socket
import threading
import time

INTERRUPTED = 130

_PATIENCE = 0.6
_WINDING_UP = 1.0


def watch_for_ctrl_c() -> None:
    """Call this once, from the main thread."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    seen, last = threading.Event(), -math.inf

    def interrupt(*_: object) -> None:
        nonlocal last
        seen.set()
        # A double press, or `timeout`'s two signals, must not cut short a solver's last answer.
        if time.monotonic() - last > _WINDING_UP:
            last = time.monotonic()
            raise KeyboardInterrupt

    def watch() -> None:
        with reader, writer:
            while number := reader.recv(1):
                # A server brings a handler of its own.
                is_ours = signal.getsignal(number[0]) is interrupt
                if is_ours and not seen.wait(_PATIENCE):
                    os._exit(INTERRUPTED)

    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    signal.signal(signal.SIGINT, interrupt)
    threading.Thread(target=watch, daemon=True).start()
