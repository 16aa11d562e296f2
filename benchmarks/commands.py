"""Whole commands, from a new process to its exit, beside what any program on Numba must spend."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import hopfield as hf
from benchmarks.harness import best_time, duration, mnist, table

BARE = """
import numba
numba.njit(cache=True)(lambda number: number + 1)(1)
"""
PICTURE = """
from matplotlib import pyplot
pyplot.plot([0, 1])
pyplot.savefig("bare.png")
"""
COMMANDS = [
    ("--help", "import typer.rich_utils"),
    ("demo", BARE + PICTURE),
    ("store letters -o letters.npz --force", BARE),
    ("recall letters.npz letters/A.png --noise 0.2", BARE),
    ("recall letters.npz letters --noise 0.2 -o out --force --plot a.png", BARE + PICTURE),
    ("recall letters.npz letters/A.png --noise 0.2 --gif a.gif", BARE + PICTURE),
    ("check letters.npz", BARE),
    ("store digits.csv -o digits.npz --force", BARE + "{table}"),
    ("recall digits.npz digits.csv --noise 0.2 -o out.csv", BARE + "{table}{written}"),
    ("solve qubo q.csv", BARE),
]
FIRST = [command for command, _ in COMMANDS[2:4]]
TABLE = "import numpy\ncells = numpy.loadtxt('digits.csv', 'uint8', delimiter=',')\n"
WRITTEN = "numpy.savetxt('bare.csv', cells, '%d', ',')\n"


def report():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        hf.write_patterns(folder / "letters", *hf.letters())
        np.savetxt(folder / "digits.csv", mnist()[0].reshape(5000, -1), "%d", ",")
        np.savetxt(folder / "q.csv", np.random.default_rng(0).normal(size=(77, 77)), delimiter=",")
        rows = [_row(folder, number, *command) for number, command in enumerate(COMMANDS)]
        first = sum(_timed(folder, "shared", "-m", "hopfield", *each.split()) for each in FIRST)
    return (
        "Wall time of a new process on all cores: first with no kernel compiled, and then warm. "
        "The floor is a script that loads one cached Numba function, and draws a bare plot or "
        "reads and writes the table with NumPy if the command does. `digits.csv` has 5,000 grey "
        "digits."
        "\n\n"
        + table(["`hopfield`", "First run", "Warm", "Floor", "Over the floor"], rows)
        + f"\n\nOn a new machine, the first `store` of the letters and the `recall` after it take "
        f"{duration(first)} together."
    )


def _timed(folder, cache, *arguments):
    """Seconds for a new interpreter, with the kernels' cache of that name."""
    caches = {"XDG_CACHE_HOME": str(folder), "NUMBA_CACHE_DIR": str(folder / f"cache{cache}")}
    options = {"cwd": folder, "env": os.environ | caches, "capture_output": True}
    start = time.perf_counter()
    subprocess.run([sys.executable, *arguments], check=True, **options)
    return time.perf_counter() - start


def _row(folder, number, command, floor):
    def run(*arguments):
        return _timed(folder, number, *arguments)

    (folder / "bare.py").write_text(floor.format(table=TABLE, written=WRITTEN))
    least = best_time(lambda: run("bare.py"), repeats=2)
    cold = run("-m", "hopfield", *command.split())
    warm = best_time(lambda: run("-m", "hopfield", *command.split()), repeats=2)
    return f"`{command}`", duration(cold), duration(warm), duration(least), f"{warm / least:.1f}x"
