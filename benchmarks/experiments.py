"""A capacity scan beside hopfieldkit's, and how the trials scale."""

import functools

import numpy as np
from hopfieldkit.capacity import empirical_capacity_scan

import hopfield as hf
from benchmarks.harness import best_times, duration, in_fresh_process, ratio, table

LOADS = np.array([0.05, 0.1, 0.15, 0.2, 0.25])
SCANS = [(20, 30), (100, 30), (100, 300), (250, 30), (500, 10), (1024, 3)]
NOISE = 0.15


def scan_row(size, trials):
    counts = np.rint(LOADS * size).astype(int).tolist()
    peer = functools.partial(empirical_capacity_scan, size, counts, trials, NOISE, seed=0)
    options = {"noise": int(NOISE * size) / size, "threshold": 1, "max_sweeps": 200, "jobs": 1}
    ours = functools.partial(hf.experiments.capacity, size, counts=counts, trials=trials, **options)
    theirs, mine = best_times(peer, ours, budget=4)
    return f"{size:,}", trials, duration(theirs), duration(mine), ratio(theirs / mine)


def scaling_row(trials):
    code = f"import hopfield as hf; hf.experiments.capacity(100, 0.1, trials={trials}, jobs=1)"
    return f"{trials:,}", f"{in_fresh_process(code)[1] / 1e6:.0f} MB"


def report():
    scans = [scan_row(*scan) for scan in SCANS]
    return "\n\n".join(
        [
            "`hf.experiments.capacity` beside hopfieldkit's `empirical_capacity_scan`, each on one "
            "thread. Both scan five loads from 0.05 to 0.25, and in each trial store new patterns "
            "by Hebb's rule and recall one of them from 15% noise.",
            table(["Units", "Trials at each load", "hopfieldkit", "hopfield", "Ratio"], scans),
            "The peak memory of a whole process, at 100 units:",
            table(["Trials", "Peak memory"], map(scaling_row, (10_000, 1_000_000))),
        ]
    )
