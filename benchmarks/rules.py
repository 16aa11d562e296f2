"""How fast the learning rules train, and in how much memory."""

import functools
import time
import tracemalloc

import numpy as np
from scipy import optimize

import hopfield as hf
from benchmarks.harness import best_time, duration, random_patterns, ratio, table
from hopfield.patterns.samples import letters

SIZES = [(40, 400), (120, 400), (240, 400), (100, 1024), (300, 1024)]
DREAMS = 500


def sparse_patterns(count, size, activity=0.05, seed=0):
    """0/1 patterns that each have the same number of cells on."""
    cells = np.tile(np.arange(size) < round(activity * size), (count, 1)).astype(np.int8)
    return np.random.default_rng(seed).permuted(cells, axis=1)


def least_stability(patterns, weights):
    """The least x_i h_i / |w_i|."""
    return (patterns * (patterns @ weights) / np.linalg.norm(weights, axis=1)).min()


def numpy_storkey(patterns):
    size = patterns.shape[1]
    weights = np.zeros((size, size))
    for x in patterns.astype(float):
        change = np.outer(x, x / 2 - weights @ x)
        weights += (change + change.T + 2 * weights) / size
        np.fill_diagonal(weights, 0)
    return weights


def numpy_covariance(patterns):
    activity = patterns.mean()
    departures = patterns - activity
    weights = departures.T @ departures / (patterns.shape[1] * activity * (1 - activity))
    np.fill_diagonal(weights, 0)
    return weights


def numpy_mpf(patterns):
    """L-BFGS on the weights above the diagonal, as far as the library's default tolerance."""
    x, size = patterns.astype(float), patterns.shape[1]
    upper = np.triu(np.ones((size, size), bool), 1)

    def matrix(entries):
        weights = np.zeros((size, size))
        weights[upper] = entries
        return weights + weights.T

    def flow(entries):
        terms = np.exp(-x * (x @ matrix(entries)))
        gradient = x.T @ (terms * x)
        return terms.sum(), -(gradient + gradient.T)[upper]

    def stop(intermediate_result):
        if intermediate_result.fun < hf.rules.MPF().tolerance * x.size:
            raise StopIteration

    start = np.zeros(upper.sum())
    return matrix(optimize.minimize(flow, start, jac=True, method="L-BFGS-B", callback=stop).x)


def numpy_unlearning(patterns, dreams=DREAMS, rate=0.01):
    size, random = patterns.shape[1], np.random.default_rng(0)
    sums = patterns.T.astype(float) @ patterns
    np.fill_diagonal(sums, 0)
    for _ in range(dreams):
        state = random.choice([-1.0, 1.0], size)
        fields = sums @ state
        while len(unstable := np.flatnonzero(fields * state < 0)):
            unit = unstable[int(random.random() * len(unstable))]
            state[unit] *= -1
            fields += 2 * state[unit] * sums[unit]
        sums -= rate * np.outer(state, state)
        np.fill_diagonal(sums, 0)
    return sums / size


def perceptron(patterns):
    from hopfieldkit import PerceptronHopfieldNetwork

    return PerceptronHopfieldNetwork(patterns.shape[1]).fit(patterns, seed=0).weights


def row(rule, patterns, baseline, name=None, with_matrix=False):
    def train():
        net = hf.Hopfield(patterns, rule=rule)
        return net.weights if with_matrix else net

    ours, start = best_time(train, budget=1), time.perf_counter()
    their_weights = baseline(patterns)
    theirs = time.perf_counter() - start
    if theirs < 1:
        theirs = best_time(functools.partial(baseline, patterns), budget=1)
    tracemalloc.start()
    train()
    matrices = tracemalloc.get_traced_memory()[1] / their_weights.nbytes
    tracemalloc.stop()
    stabilities = ""
    if rule in ("margin", "mpf"):
        both = hf.Hopfield(patterns, rule=rule).weights, their_weights
        stabilities = ", ".join(f"{least_stability(patterns, weights):.2f}" for weights in both)
    label = f"`{rule}`" + (f", {name}" if name else "")
    speeds = duration(ours), duration(theirs), ratio(theirs / ours)
    return label, *patterns.shape[::-1], *speeds, f"{matrices:.1f}", stabilities


def report():
    random = [random_patterns(*sizes) for sizes in SIZES]
    sparse = [sparse_patterns(*sizes) for sizes in ((160, 400), (400, 1024))]
    alphabet = np.where(letters(32)[0].reshape(26, -1), 1, -1)
    rows = [
        *(row("storkey", patterns, numpy_storkey) for patterns in random),
        *(row("covariance", patterns, numpy_covariance) for patterns in sparse),
        *(row("covariance", x, numpy_covariance, "and `.weights`", True) for x in sparse),
        *(row("mpf", patterns, numpy_mpf) for patterns in [*random, random_patterns(400, 400)]),
        row("mpf", alphabet, numpy_mpf, "letters"),
        row(f"unlearning:dreams={DREAMS}", random_patterns(120, 400), numpy_unlearning),
        *(row("margin", x, perceptron) for x in [*random, random_patterns(240, 200)]),
        row("margin", alphabet, perceptron, "letters"),
    ]
    header = ["Rule", "N", "P", "hopfield", "Baseline", "Faster by", "Peak memory"]
    return f"""{table([*header, "Least stability: hopfield, baseline"], rows)}

The time is that of `hf.Hopfield(patterns, rule=...)` on one thread, with random patterns unless
the row names others, and memory is in N x N float64 matrices. The baseline for `margin` is
hopfieldkit's perceptron, which stops as soon as every pattern is stable. For the rest
it is the formula in vectorised NumPy, with SciPy's L-BFGS for `mpf`. `covariance` keeps
factors and builds no matrix until one is needed, so it is timed with its matrix too.
"""
