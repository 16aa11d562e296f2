"""The solvers beside the annealers of dwave-samplers and OpenJij, and the best known answers."""

import csv
import statistics
import time

import dimod
import numpy as np
import openjij
from dwave.samplers import SimulatedAnnealingSampler
from scipy import sparse

import hopfield as hf
from benchmarks.harness import DATA, duration, in_fresh_process, ratio, table

PROBLEMS = DATA / "problems"
BUDGETS = (0.2, 2, 10)
OPENJIJ_BUDGETS = (0.5, 2)
SEEDS = range(5)
PEERS_SCHEDULE = (0.6, 0.08)

METHOD = """\
One thread. The peer is dwave-samplers' `SimulatedAnnealingSampler`, with the best schedule known
for it here: temperature linear from 0.6 s to 0.08 s, where s^2 is the mean over units of the sum of
squared couplings. Its model is built before its clock starts; our times are whole public calls. An
update is one unit visited in one replica, in 32 reads of ours and 4 of the peer's, at equal sweeps.

"a / b" is our cut in a quarter of the time that the peer took (for the random graphs, half), and
the peer's cut from one long read. It is the mean of five seeds at 0.2 s, and otherwise one run. The
gap to the best known cut is that of our run in the last such column, of about 2.5 s. The tours come
from `solve_tsp` under its defaults.

OpenJij's `SASampler` has one long read too, under its own schedule and under the one above, and we
have half of its time."""


class Peer:
    """dwave-samplers on the Max-Cut problem of a symmetric matrix."""

    def __init__(self, adjacency):
        edges = sparse.coo_array(sparse.triu(sparse.coo_array(adjacency), 1))
        self.size, self.total = edges.shape[0], edges.sum()
        self.scale = np.sqrt(2 * (edges.data**2.0).sum() / self.size)
        couplings = (edges.row, edges.col, edges.data.astype(float))
        self.model = dimod.BQM.from_numpy_vectors(np.zeros(self.size), couplings, 0, "SPIN")

    def run(self, sweeps, reads=1, seed=0):
        """The cut, and the seconds that it took."""
        betas = 1 / (self.scale * np.linspace(*PEERS_SCHEDULE, sweeps))
        options = {"beta_schedule_type": "custom", "beta_schedule": betas, "num_reads": reads}
        found, seconds = timed(SimulatedAnnealingSampler().sample, self.model, seed=seed, **options)
        return (self.total - found.first.energy) / 2, seconds


class OpenJij(Peer):
    """OpenJij on the same problem, with the same schedule or its own."""

    def __init__(self, adjacency, own_schedule):
        super().__init__(adjacency)
        linear, quadratic = dict(self.model.linear), dict(self.model.quadratic)
        self.model = openjij.BinaryQuadraticModel(linear, quadratic, 0, "SPIN", sparse=True)
        self.own_schedule = own_schedule

    def run(self, sweeps, seed=0):
        steps = min(sweeps, 500)
        betas = 1 / (self.scale * np.linspace(*PEERS_SCHEDULE, steps))
        schedule = [[beta, round(sweeps / steps)] for beta in betas.tolist()]
        options = {"num_sweeps": sweeps} if self.own_schedule else {"schedule": schedule}
        found, seconds = timed(openjij.SASampler().sample, self.model, seed=seed + 1, **options)
        return (self.total - found.first.energy) / 2, seconds


def timed(job, *arguments, **options):
    start = time.perf_counter()
    return job(*arguments, **options), time.perf_counter() - start


def instances(kind):
    with (PROBLEMS / "best_known.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["problem"] == kind]
    for row in rows:
        path = PROBLEMS / row["file"]
        yield path.stem, hf.read_problem(path, kind).matrix, int(row["best_known"])


def rates(adjacency, peer, sweeps):
    """Our updates a second, and the peer's."""
    hf.solve_maxcut(adjacency, sweeps=sweeps, reads=32, threads=1)  # compiles what it needs
    _, ours = timed(hf.solve_maxcut, adjacency, sweeps=sweeps, reads=32, rng=0, threads=1)
    _, theirs = peer.run(sweeps, reads=4)
    return 32 * sweeps * peer.size / ours, 4 * sweeps * peer.size / theirs


def race(adjacency, peer, rate, budget, share):
    """Our cut and the peer's, with it given about `budget` seconds and us a share of its time."""
    cuts = []
    for seed in SEEDS if budget < 1 else SEEDS[:1]:
        theirs, seconds = peer.run(max(10, int(rate * budget / peer.size)), seed=seed)
        ours = hf.solve_maxcut(adjacency, seconds=seconds * share, rng=seed, threads=1)
        cuts.append((ours.value, theirs))
    return np.mean(cuts, axis=0)


def both(cuts):
    ours, theirs = cuts
    return f"{ours:,.1f} / {theirs:,.1f}".replace(".0", "")


def millions(rate):
    return f"{rate / 1e6:,.0f}"


def gset():
    rows, ratios = [], []
    for name, adjacency, best in instances("maxcut"):
        peer = Peer(adjacency)
        ours, theirs = rates(adjacency, peer, 2000)
        ratios.append(ours / theirs)
        races = [race(adjacency, peer, theirs, budget, 1 / 4) for budget in BUDGETS]
        gap = 1 - races[-1][0] / best
        speeds = millions(ours), millions(theirs), ratio(ratios[-1])
        rows.append([name, *speeds, *map(both, races), f"{gap:.2%}"])
    mean = ratio(statistics.geometric_mean(ratios))
    rows.append(["Geometric mean", "", "", mean, *[""] * (len(BUDGETS) + 1)])
    header = ["Gset", "Million updates a second", "The peer's", "Ratio"]
    return table([*header, *(f"Peer at {s:g} s" for s in BUDGETS), "Below the best known"], rows)


def gset_beside_openjij():
    rows = []
    for name, adjacency, _ in instances("maxcut"):
        hf.solve_maxcut(adjacency, seconds=0.3, threads=1)  # compiles what it needs
        rows.append([name])
        for own_schedule in (True, False):
            peer = OpenJij(adjacency, own_schedule)
            rate = 20_000 * peer.size / peer.run(20_000)[1]
            rows[-1] += [both(race(adjacency, peer, rate, s, 1 / 2)) for s in OPENJIJ_BUDGETS]
    titles = ("OpenJij's schedule", "The schedule above")
    return table(
        ["Gset", *(f"{title}, {s:g} s" for title in titles for s in OPENJIJ_BUDGETS)], rows
    )


def random_graph(size, degree, draw):
    rng = np.random.default_rng(0)
    if degree >= size:
        return np.triu(draw(rng, (size, size)), 1)
    ends = np.sort(rng.integers(size, size=(2, size * degree // 2)), axis=0)
    return sparse.csr_array((draw(rng, ends.shape[1]), tuple(ends)), shape=(size, size))


def signs(rng, shape):
    return rng.choice([-1, 1], shape)


def normal(rng, shape):
    return rng.normal(size=shape)


def other_graphs():
    rows = []
    for name, size, degree, draw, sweeps in [
        ("2,000 nodes of degree 20, real weights", 2000, 20, normal, 2000),
        ("50,000 nodes of degree 6, real weights", 50_000, 6, normal, 100),
        ("100 nodes, complete, real weights", 100, 100, normal, 5000),
        ("1,000 nodes, complete, real weights", 1000, 1000, normal, 1000),
        ("2,000 nodes, complete, weights of ±1", 2000, 2000, signs, 300),
    ]:
        adjacency = random_graph(size, degree, draw)
        peer = Peer(adjacency)
        ours, theirs = rates(adjacency, peer, sweeps)
        speeds = millions(ours), millions(theirs), ratio(ours / theirs)
        rows.append([name, *speeds, both(race(adjacency, peer, theirs, 2, 1 / 2))])
    header = ["Random graph", "Million updates a second", "The peer's", "Ratio"]
    return table([*header, "Peer at 2 s"], rows)


def million_nodes():
    rows = []
    for degree in (3, 6, 12):
        printed, peak = in_fresh_process(
            "import hopfield as hf\n"
            "from benchmarks.optimize import random_graph, signs, timed\n"
            f"edges = random_graph(10**6, {degree}, signs)\n"
            "found, seconds = timed(hf.solve_maxcut, edges, seconds=5, rng=0, threads=1)\n"
            "print(seconds, found.sweeps)"
        )
        seconds, sweeps = printed.split()
        taken = duration(float(seconds))
        rows.append([f"{degree / 2:g} million edges", f"{peak / 1e6:,.0f} MB", taken, sweeps])
    return table(["A million nodes", "The process's peak", "Given 5 s, took", "Sweeps"], rows)


def bqp():
    rows = []
    for name, Q, best in instances("qubo"):
        value = hf.solve_qubo(Q, seconds=1, rng=0, threads=1).value
        rows.append([name, f"{best:,}", f"{value:,}"])
    return table(["QUBO", "Best known", "In 1 s"], rows)


def tsplib():
    rows, gaps = [], []
    hf.solve_tsp(np.eye(3, 2))
    for name, distances, best in instances("tsp"):
        found, seconds = timed(hf.solve_tsp, distances=distances, rng=0, threads=1)
        gaps.append((found.network_value / best - 1, found.value / best - 1))
        taken = duration(seconds)
        rows.append([name, f"{best:,}", *(f"{gap:.1%}" for gap in gaps[-1]), taken])
    rows.append(["Mean", "", *(f"{gap:.2%}" for gap in np.mean(gaps, axis=0)), ""])
    return table(["TSPLIB", "Optimum", "The network alone, above it", "Polished", "Time"], rows)


def report():
    sections = [other_graphs, million_nodes]
    if PROBLEMS.is_dir():
        sections = [gset, gset_beside_openjij, *sections, bqp, tsplib]
    return "\n\n".join([METHOD, *(section() for section in sections)])
