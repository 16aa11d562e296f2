"""A child that is forked while another thread works on a memory does not hang."""

import os
import subprocess
import sys

import pytest

FORKING = """
import os, signal, threading, numpy as np, hopfield as hf

rows = np.random.default_rng(0).random((3000, 100))
shared, going = hf.ModernHopfield(rows), True
bits = hf.random_patterns(50_000, 8, rng=0)
seeded = hf.DenseMemory(bits[:2], rng=0)

def work():
    while going:
        shared.add(rows[0] * 0.5)
        shared.recall(rows[:2])
        seeded.recall(bits)

(thread := threading.Thread(target=work)).start()
try:
    for _ in range(12):
        if not (child := os.fork()):
            signal.alarm(120)
            seeded.recall(bits[0])
            shared.add(rows[1] * 0.5)
            os._exit(shared.recall(rows[1]).index + hf.ModernHopfield(rows).recall(rows[2]).index)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
finally:
    going = False
"""


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system does not fork")
def test_a_forked_child_adds_and_recalls():
    subprocess.run([sys.executable, "-W", "ignore", "-c", FORKING], check=True)
