"""The continuous network beside SciPy's `solve_ivp`, at equal accuracy."""

import numpy as np
from scipy.integrate import solve_ivp

import hopfield as hf
from benchmarks.harness import best_time, duration, random_patterns, ratio, table

PEER_PROBES = 4
METHODS = "RK45", "DOP853", "LSODA"


def report():
    patterns = random_patterns(25, 256)
    memory = hf.ContinuousHopfield(patterns)
    upper = np.triu(np.random.default_rng(0).normal(size=(256, 256)), 1) / 16
    from_weights = hf.ContinuousHopfield.from_weights
    steep, large = hf.ContinuousHopfield(patterns, gain=100), random_patterns(100, 1024)
    rows = [
        _row("25 patterns", memory, patterns, 1000),
        _row("25 patterns", steep, patterns, 1000),
        _row("The same, as a matrix", from_weights(memory.weights, gain=3), patterns, 1000),
        _row("A random matrix", from_weights(upper + upper.T, gain=20), patterns, 128),
        _row("25 patterns", memory, patterns, 1),
        _row("100 patterns", hf.ContinuousHopfield(large), large, 100),
    ]
    header = ["Network", "N", "Gain", "Probes", "Error", "Time", "`solve_ivp`", "Method", "Ratio"]
    return f"""\
Each probe runs until it comes to rest, on one thread, and times are for each probe. The error is
the largest in any output at any step of the first {PEER_PROBES} probes, against DOP853 at a
tolerance of 1e-12. `solve_ivp` takes those probes one by one, to the same end times, with the
weights as a matrix, and its time is scaled by the batch's mean number of steps over theirs. It gets
the quickest of {", ".join(METHODS)}, at the loosest tolerance that is as accurate.

{table(header, rows)}
"""


def _row(name, net, patterns, batch):
    probes = hf.corrupt(patterns[np.arange(batch) % len(patterns)], noise=0.2, rng=0)
    probes = probes * np.random.default_rng(0).uniform(0.1, 0.9, probes.shape)
    runs = list(net.recall(probes[:PEER_PROBES], record=True))
    solve = _solver(net, runs)
    truths = solve("DOP853", 1e-12, dense_output=True)

    def error(courses):
        return max(
            abs(outputs - np.tanh(net.gain * truth.sol(times))).max()
            for (times, outputs), truth in zip(courses, truths, strict=True)
        )

    def peer_time(method):
        for tolerance in 10 ** np.arange(-6, -12, -0.5):
            if error((s.t, np.tanh(net.gain * s.y)) for s in solve(method, tolerance)) <= ours:
                break
        return best_time(lambda: solve(method, tolerance), repeats=2, budget=1) / len(runs)

    ours = error((run.times, run.trajectory.T) for run in runs)
    typical = net.recall(probes).sweeps.mean() / np.mean([run.sweeps for run in runs])
    peer, method = min((peer_time(method) * typical, method) for method in METHODS)
    time = best_time(lambda: net.recall(probes, threads=1), repeats=3) / batch
    timings = duration(time), duration(peer), method, ratio(peer / time)
    return name, net.size, f"{net.gain:g}", f"{batch:,}", f"{ours:.0e}", *timings


def _solver(net, runs):
    weights, gain = np.ascontiguousarray(net.weights), net.gain

    def rates(_, potentials):
        return weights @ np.tanh(gain * potentials) - potentials

    def solve(method, tolerance, **options):
        options |= {"method": method, "rtol": tolerance, "atol": tolerance / gain}
        return [
            solve_ivp(rates, (0, run.time), np.arctanh(run.trajectory[0]) / gain, **options)
            for run in runs
        ]

    return solve
