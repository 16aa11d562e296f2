"""Problems with constraints, as plain QUBO matrices, beside dwave-samplers' two heuristics.

Each problem is a function of a generator, a size and `slack`, the factor by which its penalty
exceeds one that is just safe. It gives Q, and the constant that x'Qx leaves out. So for a valid
state, x'Qx plus that constant is the problem's own cost.
"""

import dimod
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler, TabuSampler
from scipy import sparse
from scipy.linalg import block_diag
from scipy.optimize import LinearConstraint, milp
from scipy.spatial import distance_matrix

import hopfield as hf
from benchmarks.harness import duration, table
from benchmarks.optimize import timed

SECONDS = 0.4
INSTANCES = 3
PENALTIES = {"tight": 1, "loose": 10}

METHOD = f"""\
Problems with constraints, each given to `solve_qubo` as a plain matrix, on one thread. The peers
are dwave-samplers' `SimulatedAnnealingSampler` and `TabuSampler` under their defaults, with twice
our time, and their model built before the clock starts. A figure is the mean over {INSTANCES}
random instances, with any penalty that is still owed. A tight penalty is about the least that is
sure to keep the optimum valid, and a loose one is ten times that."""

RUNS = range(15)
INEQUALITIES = f"""\
Assignment with inequalities: 20 jobs go to 4 machines. Each pair has a cost of 10 to 50 and a size
of 5 to 25, and a machine holds 20 to 25% of the sum of its sizes. The QUBO has binary slack bits
and a penalty of 1,000. There is one run on each of {len(RUNS)} random instances. SciPy's `milp` is
given the constraints themselves, and proves the optimum."""


def equalities(rows, totals, penalty):
    """Q and the constant of penalty |rows x - totals|^2."""
    totals = np.broadcast_to(totals, len(rows))
    return penalty * (rows.T @ rows - 2 * np.diag(totals @ rows)), penalty * (totals @ totals)


def one_of_each(groups, choices):
    """The rows that count the choices made in each group."""
    return np.kron(np.eye(groups), np.ones(choices))


def permutations(size, penalty):
    columns = np.kron(np.ones(size), np.eye(size))
    return equalities(np.vstack([one_of_each(size, size), columns]), 1, penalty)


def graph(rng, size, degree):
    """The upper triangle of a random graph."""
    return np.triu(rng.random((size, size)) < degree / (size - 1), 1).astype(float)


def tour(rng, size, slack):
    cities = rng.random((size, 2))
    distances = distance_matrix(cities, cities)
    Q, constant = permutations(size, slack * distances.max())
    return Q + np.kron(np.roll(np.eye(size), 1, axis=1), distances), constant


def assignment(rng, size, slack):
    Q, constant = permutations(size, slack * 100)
    return Q + np.diag(rng.integers(1, 100, size * size)), constant


def colouring(rng, size, slack, colours=5):
    Q, constant = equalities(one_of_each(size, colours), 1, slack * 2)
    return Q + np.kron(graph(rng, size, 16), np.eye(colours)), constant


def independent_set(rng, size, slack):
    return slack * 21 * graph(rng, size, 20) - np.diag(rng.integers(1, 21, size)), 0


def halving(rng, size, slack):
    edges = graph(rng, size, 15)
    edges += edges.T
    Q, constant = equalities(np.ones((1, size)), size // 2, slack * 5)
    return Q + np.diag(edges.sum(axis=1)) - edges, constant


def knapsack(rng, size, slack):
    weights, values = rng.integers(1, 51, (2, size))
    capacity = int(weights.sum()) // 2
    spare = 2 ** np.arange(capacity.bit_length())
    Q, constant = equalities(np.append(weights, spare)[None], capacity, slack * 51.0)
    return Q - np.diag(np.append(values, 0 * spare)), constant


KINDS = [
    ("A tour of 20 cities: its length", tour, 20),
    ("Assigning 30 jobs: the cost", assignment, 30),
    ("Five colours for 150 nodes: the clashes", colouring, 150),
    ("An independent set among 800 nodes: minus its weight", independent_set, 800),
    ("Halving 300 nodes: the cut", halving, 300),
    ("Halving 1,000 nodes: the cut", halving, 1000),
    ("A knapsack of 60 items: minus its value", knapsack, 60),
]


def ours(Q, seed, **options):
    """A solver gives its best state, and its seconds."""
    found, seconds = timed(hf.solve_qubo, Q, rng=seed, threads=1, **options)
    return found.state, seconds


def peer(sampler, model, **options):
    samples, seconds = timed(sampler.sample, model, **options)
    best = samples.first.sample
    return np.array([best[unit] for unit in range(len(best))], int), seconds


def annealer(model, seed):
    """The best of four reads under its own schedule, with sweeps that fill the time."""
    sampler = SimulatedAnnealingSampler()
    short, long = (peer(sampler, model, num_sweeps=sweeps)[1] for sweeps in (100, 1100))
    sweeps = int(1000 * SECONDS / max(long - short, long / 10) / 4)
    return peer(sampler, model, num_sweeps=sweeps, num_reads=4, seed=seed)


def tabu(model, seed):
    return peer(TabuSampler(), model, timeout=int(1000 * SECONDS), seed=seed)


def costs(Q, seed):
    """Ours in half the time, the two peers', and ours under no options, with its seconds."""
    model = dimod.BQM(Q, "BINARY")
    hf.solve_qubo(Q, sweeps=300, rng=seed, threads=1)  # loads the kernels
    default = ours(Q, seed)
    runs = ours(Q, seed, seconds=SECONDS / 2), annealer(model, seed), tabu(model, seed), default
    return np.array([state @ Q @ state for state, _ in runs]), default[1]


def row(name, problem, size, penalty):
    found, times = [], []
    for seed in range(INSTANCES):
        Q, constant = problem(np.random.default_rng(seed), size, PENALTIES[penalty])
        values, seconds = costs(Q, seed)
        found.append(values + constant)
        times.append(seconds)
    means = (f"{mean:,.5g}" for mean in np.mean(found, axis=0))
    return [name, penalty, *means, duration(np.mean(times))]


def machines(rng, jobs=20, count=4, penalty=1000):
    """Q, its constant, and the same problem as `milp`'s arguments. The slack bits come last."""
    prices, sizes = rng.integers(10, 51, count * jobs), rng.integers(5, 26, (count, jobs))
    room = (sizes.sum(axis=1) * rng.uniform(0.8, 1, count) / count).astype(int)
    once, loads = np.tile(np.eye(jobs), count), block_diag(*sizes)
    spare = block_diag(*(2 ** np.arange(most.bit_length()) for most in room.tolist()))
    rows = np.block([[once, np.zeros((jobs, spare.shape[1]))], [loads, spare]])
    Q, constant = equalities(rows, np.append(np.ones(jobs), room), penalty)
    constraints = [LinearConstraint(once, 1, 1), LinearConstraint(loads, ub=room)]
    linear = {"c": prices, "constraints": constraints, "integrality": 1, "bounds": (0, 1)}
    return Q + np.diag(np.append(prices, np.zeros(spare.shape[1]))), constant, linear


def excess(state, linear, optimum):
    """The share by which a state costs more than the optimum, or NaN if it breaks a constraint."""
    chosen = np.asarray(state)[: len(linear["c"])]
    valid = all(np.min(rule.residual(chosen)) >= 0 for rule in linear["constraints"])
    return linear["c"] @ chosen / optimum - 1 if valid else np.nan


def inequalities():
    runs = {}
    for seed in RUNS:
        Q, _, linear = machines(np.random.default_rng(seed))
        model = dimod.BQM(Q, "BINARY")
        hf.solve_qubo(Q, rng=seed, threads=1)  # loads the kernels
        exact, proving = timed(milp, **linear)
        results = {
            f"Ours, {SECONDS / 2:g} s": ours(Q, seed, seconds=SECONDS / 2),
            "Ours, no options": ours(Q, seed),
            "Annealer": annealer(model, seed),
            "Tabu": tabu(model, seed),
            "`milp`": (exact.x.round(), proving),
        }
        for name, (state, seconds) in results.items():
            runs.setdefault(name, []).append((excess(state, linear, round(exact.fun)), seconds))
    rows = []
    for name, results in runs.items():
        gaps, times = np.transpose(results)
        valid = gaps[~np.isnan(gaps)]
        above = [f"{gap:.1%}" for gap in (valid.mean(), valid.max())] if valid.size else ["", ""]
        rows.append([name, len(valid), (valid == 0).sum(), *above, duration(times.mean())])
    header = ["Solver", "Valid", "Optimal", "The valid, above the optimum", "At worst", "Time"]
    return table(header, rows)


def chains(size=200_000):
    rng, rows = np.random.default_rng(0), []
    for name, weights in [("Equal", np.ones(size - 1)), ("Normal", rng.normal(size=size - 1))]:
        J = sparse.diags_array(weights, offsets=1)
        hf.solve_ising(J=J, sweeps=1, reads=1)
        found, seconds = timed(hf.solve_ising, J=J, rng=0, threads=1)
        gap = abs(1 + found.value / abs(weights).sum())
        rows.append([f"{name} couplings", f"{gap:.2%}", duration(seconds)])
    return table([f"A chain of {size:,} spins, with no options", "Above the optimum", "Time"], rows)


def report():
    header = ["Problem, and what is to be low", "Penalty", f"Ours, {SECONDS / 2:g} s"]
    header += [f"Annealer, {SECONDS:g} s", f"Tabu, {SECONDS:g} s", "Ours, no options", "Its time"]
    rows = [row(*kind, penalty) for kind in KINDS for penalty in PENALTIES]
    return "\n\n".join([METHOD, table(header, rows), INEQUALITIES, inequalities(), chains()])
