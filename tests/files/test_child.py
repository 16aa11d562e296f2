"""The child process that decodes MAT-files and workbooks."""

import os
import signal
import subprocess
import sys

import pytest

from hopfield.files.opening import in_child

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and fork")

FORK_WHILE_READING = """
import os, signal, threading, time
from hopfield.files import opening as child

threading.Thread(target=child.in_child, args=(time.sleep, 60), daemon=True).start()
while not child._children:
    time.sleep(0.01)
if not os.fork():
    signal.alarm(60)
    os._exit(child.in_child(abs, -7))
print(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_ctrl_c_between_files_does_not_make_the_next_one_damaged():
    child = in_child(os.getpid)
    os.kill(child, signal.SIGINT)
    assert in_child(os.getpid) == child


def test_a_fork_does_not_wait_for_a_thread_that_it_lacks():
    run = subprocess.run(
        [sys.executable, "-c", FORK_WHILE_READING], capture_output=True, check=True
    )
    assert run.stdout.split() == [b"7"]
