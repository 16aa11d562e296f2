"""Redraw the figures and tables of docs/reproduction.md: `python -m benchmarks.reproduce`.

Each part runs its experiments and returns a figure, with its rows: the quantity, its reference
value, what theory computes, and what was measured. Rows with no theory go to simulations.md.
"""

import re
import sys
import time
from pathlib import Path

import numpy as np
from scipy import special, stats

import hopfield as hf
from benchmarks.harness import table
from hopfield.experiments.figures import AXIS_NAMES, draw_curve
from hopfield.plot.style import COLORS, INK, new_figure, save_figure

DOCS = Path(__file__).parents[1] / "docs"
SIMULATIONS = Path(__file__).with_name("simulations.md")
HEADER = ["Quantity", "Reference", "Theory", "Measured (95% interval)"]

TRIALS_BY_SIZE = {1024: 600, 2000: 300, 4096: 120, 8192: 50, 16384: 30}
OVERLAPS = {0.05: "0.999992", 0.10: "0.997999", 0.12: "0.993223", 0.13: "0.987212"}
SHARES_AT_2000 = {0.14: "0.92", 0.16: "0.40", 0.18: "0.04"}
ONE_STEP_ERRORS = {0.105: "0.001", 0.138: "0.0036", 0.185: "0.01", 0.37: "0.05", 0.609: "0.1"}
TEMPERATURES = {0.01: "0.801", 0.05: "0.542", 0.10: "0.315", 0.13: "0.149"}
GARDNER = {0: "2", 0.5: "0.961", 1: "0.520", 2: "0.200"}
BASINS = {
    "hebb": {0.1: 0.36},
    "storkey": {0.1: 0.23, 0.2: 0.41, 0.3: 0.60, 0.4: 0.78},
    "projection": {0.1: 0.23, 0.2: 0.40, 0.3: 0.55, 0.4: 0.68, 0.6: 0.87},
    "mpf": {0.1: 0.22, 0.2: 0.39, 0.3: 0.53, 0.4: 0.67, 0.6: 0.82},
}
DENSE_SIZES = {2: [100, 200, 400, 800], 3: [25, 50, 100, 200], 4: [25, 40, 64, 100]}
SEQUENCE_SIZES = [1024, 4096]
BEST_DECAY = 8.44
SHARES_WITH_HALF_CUT = {0.08: "1.00", 0.10: "0.64", 0.14: "0.00"}
MIRRORED = ("", ""), ("_low", "_high"), ("_high", "_low")
"""The ends of an interval change places in a quantity that falls as the measured one rises."""

theory, experiments = hf.theory, hf.experiments


def collapse(trials_by_size=TRIALS_BY_SIZE):
    loads = [0.05, 0.10, 0.12, 0.13, 0.135, 0.14, 0.145, 0.15, 0.155, 0.16, 0.17, 0.18]
    runs = {
        size: experiments.capacity(size, loads, trials=trials, threshold=0.9, max_sweeps=50)
        for size, trials in trials_by_size.items()
    }
    figure, (left, right) = two_panels()
    for at, (size, run) in enumerate(runs.items()):
        draw_curve(left, run.table, "load", "retrieved", at, f"N = {size:,}")
    left.axvline(theory.capacity(), color=INK, linestyle="--", linewidth=1, label="Theory, 0.138")
    left.set(xlim=(0.115, 0.182), xlabel=AXIS_NAMES["load"], ylabel=AXIS_NAMES["retrieved"])
    left.legend(frameon=False, fontsize="small")
    limit = draw_extrapolation(right, runs)
    size, largest = max(runs.items())
    rows = [
        ("Hebb's capacity", "0.1379", f"{theory.capacity():.4f}", f"{limit}, extrapolated in N"),
        ("Overlap at that capacity", "0.9674", f"{theory.overlap(theory.capacity()):.4f}", ""),
    ]
    for load, reference in OVERLAPS.items():
        measured = f"{measured_at(largest.table, load, 'overlap', 6)}, N = {size:,}"
        rows.append((f"Overlap at load {load}", reference, f"{theory.overlap(load):.6f}", measured))
    for load, reference in SHARES_AT_2000.items():
        measured = measured_at(runs[2000].table, load, "retrieved", 2)
        rows.append((f"Share retrieved at load {load}, N = 2,000", reference, "", measured))
    return figure, rows


def draw_extrapolation(ax, runs):
    """Fit the halfway load as a line in 1 / sqrt(N), and return its intercept in words."""
    x = np.array(list(runs)) ** -0.5
    middle, low, high = np.array([ends(run.halfway, "load", 0) for run in runs.values()]).T
    ax.errorbar(
        x, middle, [middle - low, high - middle], fmt="o", color=COLORS[0], label="Measured"
    )
    line, covariance = np.polyfit(x, middle, 1, w=2 / (high - low), cov="unscaled")
    ax.plot([0, x[0]], np.polyval(line, [0, x[0]]), color=COLORS[0], linewidth=1, label="Fit")
    ax.axhline(theory.capacity(), color=INK, linestyle="--", linewidth=1, label="Theory")
    ax.set(xlim=(0, None), xlabel=r"$1 / \sqrt{N}$", ylabel="Load at which half are retrieved")
    ax.legend(frameon=False, fontsize="small")
    return interval(line[1] + np.array([0, -1, 1]) * covariance[1, 1] ** 0.5, 4)


def phases(size=4000):
    loads, temperatures = np.arange(1, 17) / 100, np.arange(27) / 20
    run = experiments.phase_diagram(size, loads, temperatures, trials=10, max_sweeps=100)
    rows = [
        (
            f"Temperature at which retrieval ends, load {load}",
            reference,
            f"{theory.retrieval_temperature(load):.3f}",
            f"{measured_at(run.halfway, load, 'temperature', 3)}, N = {size:,}",
        )
        for load, reference in TEMPERATURES.items()
    ]
    return run.plot(), rows


def basins(size=400, trials=20):
    loads, noise = [0.1, 0.2, 0.3, 0.4, 0.6], np.arange(21) / 40
    rules = {name: name for name in BASINS} | {"default (graded)": None}
    run = experiments.basins(size, loads, rule=rules, noise=noise, trials=trials, probes=20)
    figure, (left, right) = two_panels()
    rows = []
    for at, name in enumerate(rules):
        curve = select(run.table, model=name, load=0.3)
        draw_curve(left, curve | {"start": 1 - 2 * curve["noise"]}, "start", "retrieved", at, name)
        halfway = select(run.halfway, model=name)
        starts = {"start" + end: 1 - 2 * halfway["noise" + other] for end, other in MIRRORED}
        draw_curve(right, halfway | starts, "load", "start", at, name)
        for load, reference in BASINS.get(name, {}).items():
            measured = measured_at(halfway | starts, load, "start", 2)
            quantity = f"Starting overlap that `{name}` needs, load {load}"
            rows.append((quantity, f"{reference:.2f}", "", measured))
    marks = np.array([point for points in BASINS.values() for point in points.items()])
    right.plot(*marks.T, "x", color=INK, markersize=5, label="reference values")
    left.set(xlabel="Starting overlap", ylabel="Share retrieved at load 0.3")
    right.set(xlabel=AXIS_NAMES["load"], ylabel="Starting overlap from which half are retrieved")
    right.set_ylim(0, 1)
    right.legend(frameon=False, fontsize="small")
    return figure, rows


def dense(sizes_by_degree=DENSE_SIZES):
    figure, (left, right) = two_panels()
    options = {"model": "dense", "threshold": 1, "max_sweeps": 1, "trials": 20, "probes": 10}
    rows = []
    for at, (degree, sizes) in enumerate(sizes_by_degree.items()):
        formula, halves, label = theory.dense_capacity(sizes, degree), [], f"degree {degree}"
        for size, expected in zip(sizes, formula, strict=True):
            counts = np.rint(expected * np.geomspace(0.5, 4, 13)).astype(int)
            run = experiments.capacity(size, counts=counts, degree=degree, **options)
            halves.append(size * ends(run.halfway, "load", 0))
            if size == 100:
                draw_curve(left, run.table, "count", "retrieved", at, label)
                left.axvline(expected, color=INK, linestyle="--", linewidth=1)
                quantity = f"Patterns without error at degree {degree}, N = 100"
                rows.append((quantity, "formula", f"{expected:,.0f}", interval(halves[-1], 0)))
        found = dict(zip(("count", "count_low", "count_high"), np.transpose(halves), strict=True))
        draw_curve(right, found | {"size": sizes}, "size", "count", at, label)
        (line,) = right.plot(sizes, formula, "--", color=INK, linewidth=1)
    line.set_label("theory")
    left.set(xscale="log", xlabel="Patterns in 100 units", ylabel="Share stable")
    right.set(
        xscale="log", yscale="log", xlabel="Units", ylabel="Patterns at which half are stable"
    )
    ticks = 25 * 2 ** np.arange(6)
    right.set_xticks(ticks, list(map(str, ticks)))
    right.set_xticks([], minor=True)
    right.legend(frameon=False, fontsize="small")
    return figure, rows


def changes():
    figure = new_figure(13, 4)
    panels, rows = figure.subplots(1, 3), []
    for part, panel in zip((forgetting, dilution, unlearning), panels, strict=True):
        rows += part(panel)
        panel.spines[["top", "right"]].set_visible(False)
        panel.set(title=part.__name__.capitalize(), ylim=(-0.02, 1.02))
    return figure, rows


def forgetting(ax, size=2000, trials=8):
    retrieved = []
    for trial in range(trials):
        patterns = hf.random_patterns(size, size, rng=trial)
        net = hf.Hopfield(patterns, rule=hf.rules.Hebb(decay=BEST_DECAY / size))
        latest = patterns[::-1][: size // 10]
        states = net.recall(latest, max_sweeps=50, rng=trial).states
        retrieved.append((states * latest).mean(axis=1) >= 0.9)
    ages = (np.arange(size // 10) / size).reshape(20, -1).mean(axis=1)
    ax.plot(ages, np.reshape(retrieved, (trials, 20, -1)).mean(axis=(0, 2)), "o-", color=COLORS[0])
    ax.axvline(oldest_retrieved(BEST_DECAY), color=INK, linestyle="--", linewidth=1)
    ax.set(xlabel="Age (later patterns / N)", ylabel=AXIS_NAMES["retrieved"])
    measured = f"{mean_of(np.sum(retrieved, axis=1) / size, 3)}, N = {size:,}"
    quantity = f"Latest patterns kept per unit, at a decay of {BEST_DECAY} / N"
    return [(quantity, "", f"{oldest_retrieved(BEST_DECAY):.4f}", measured)]


def oldest_retrieved(decay):
    """The replica-symmetric limit on age / N at temperature 0, for a decay of `decay` / N.

    A pattern of strength L has m = erf(y), where y = L m / sqrt(2 R). The noise R is the integral
    over all ages of (L / (1 - C L))^2, and the susceptibility is C = sqrt(2 / (pi R)) exp(-y^2).
    """
    c = np.linspace(0.001, 0.5, 5000)
    noise = (np.log1p(-c) + c / (1 - c)) / (decay * c**2)
    y = np.sqrt(-np.log(c * np.sqrt(np.pi * noise / 2)))
    return -np.log((y * np.sqrt(2 * noise) / special.erf(y)).min()) / decay


def dilution(ax, size=2000, keep=0.5):
    loads, rule = np.arange(7, 15) / 100, hf.rules.Diluted(keep=keep, rng=0)
    options = {"trials": 8, "probes": 20, "threshold": 0.9, "max_sweeps": 50}
    run = experiments.capacity(size, loads, rule=rule, **options)
    draw_curve(ax, run.table, "load", "retrieved", 0, "diluted")
    ax.axvline(diluted_capacity(keep), color=INK, linestyle="--", linewidth=1)
    ax.set(xlabel=AXIS_NAMES["load"], ylabel=AXIS_NAMES["retrieved"])
    measured = f"{interval(ends(run.halfway, 'load', 0), 3)}, N = {size:,}"
    rows = [("Capacity with half the pairs cut", "", f"{diluted_capacity(keep):.4f}", measured)]
    for load, reference in SHARES_WITH_HALF_CUT.items():
        quantity = f"Share retrieved with half cut, load {load}, N = {size:,}"
        rows.append((quantity, reference, "", measured_at(run.table, load, "retrieved", 2)))
    return rows


def diluted_capacity(keep):
    """Hebb's replica-symmetric limit, with the cuts as noise of variance load (1 - keep) / keep."""
    y = np.linspace(0.5, 3, 5000)
    overlap = special.erf(y)
    susceptibility = 2 * y * np.exp(-(y**2)) / (np.sqrt(np.pi) * overlap)
    return (overlap**2 / (2 * y**2 * ((1 - susceptibility) ** -2 + (1 - keep) / keep))).max()


def unlearning(ax, size=200, trials=8):
    loads, limits = np.arange(25, 38) / 50, []
    for trial in range(trials):
        patterns, rule = hf.random_patterns(size, size, rng=trial), hf.rules.Unlearning(rng=trial)
        nets = (hf.Hopfield(patterns[: round(load * size)], rule=rule) for load in loads)
        failed = next(at for at, net in enumerate(nets) if not net.stable.all())
        limits.append(loads[failed] - (loads[1] - loads[0]) / 2)
    ax.plot(loads, (loads[:, None] < limits).mean(axis=1), "o-", color=COLORS[0])
    ax.set(xlabel=AXIS_NAMES["load"], ylabel="Share of networks with every pattern stable")
    measured = f"{mean_of(limits, 3)}, N = {size:,}"
    return [("Load up to which unlearning holds every pattern", "", "", measured)]


def sequences(sizes=SEQUENCE_SIZES, trials=12, steps=300):
    loads, halves = np.arange(44, 60) / 200, []
    figure, (left, right) = two_panels()
    for at, size in enumerate(sizes):
        overlaps = np.array(
            [[late_overlap(size, load, steps, trial) for load in loads] for trial in range(trials)]
        )
        kept = overlaps > 0.5
        left.plot(loads, overlaps.mean(axis=0), "o-", color=COLORS[at], label=f"N = {size:,}")
        right.plot(loads, kept.mean(axis=0), "o-", color=COLORS[at])
        # The area under a run's step from kept to lost is the load at which it falls.
        halves.append(loads[0] + (kept.sum(axis=1) - 0.5) * (loads[1] - loads[0]))
    for panel, name in (left, f"Overlap after {steps} steps"), (right, "Share still in step"):
        panel.axvline(sequence_capacity(), color=INK, linestyle="--", linewidth=1, label="Theory")
        panel.set(xlabel="Load (frames / N)", ylabel=name, ylim=(-0.05, 1.02))
    left.legend(frameon=False, fontsize="small")
    measured = f"{mean_of(halves[-1], 3)}, N = {sizes[-1]:,}"
    return figure, [("Capacity for a sequence", "0.269", f"{sequence_capacity():.4f}", measured)]


def late_overlap(size, load, steps, trial):
    count = round(load * size)
    frames = hf.random_patterns(count, size, rng=np.random.default_rng([size, count, trial]))
    return hf.SequenceMemory(frames, rule="hebb", cyclic=True).recall(frames[0], steps).overlap


def sequence_capacity():
    """The largest load with m = erf(y) > 0, for y = m / sqrt(2 load / (1 - C^2)).

    The susceptibility is C = 2 y exp(-y^2) / (sqrt(pi) m) (During, Coolen and Sherrington 1998).
    """
    y = np.linspace(0.5, 3, 5000)
    return ((special.erf(y) ** 2 - 4 * y**2 * np.exp(-2 * y**2) / np.pi) / (2 * y**2)).max()


def other_rows(size=2000):
    run = experiments.capacity(size, list(ONE_STEP_ERRORS), update="sync", max_sweeps=1, trials=200)
    wrong = {"wrong" + end: (1 - run.table["overlap" + other]) / 2 for end, other in MIRRORED}
    rows = [
        (
            f"Cells wrong after one step, load {load}",
            reference,
            f"{theory.one_step_error(load):.4f}",
            f"{measured_at(run.table | wrong, load, 'wrong', 4)}, N = {size:,}",
        )
        for load, reference in ONE_STEP_ERRORS.items()
    ]
    loads = np.arange(18, 30) / 100
    bam = experiments.capacity(size, loads, model="bam", threshold=0.8, trials=8, probes=8)
    measured = f"{interval(ends(bam.halfway, 'load', 0), 3)}, N = {size:,}"
    return [
        *rows,
        ("BAM capacity, equal layers", "0.1998", f"{theory.bam_capacity():.4f}", measured),
        ("Global minima below load", "0.0519", f"{theory.global_minimum_load():.4f}", ""),
        ("Mixtures stable below temperature", "0.4598", f"{theory.mixture_temperature():.4f}", ""),
        *(
            (f"Gardner's bound at margin {k}", reference, f"{theory.gardner_bound(k):.3f}", "")
            for k, reference in GARDNER.items()
        ),
    ]


def two_panels():
    figure = new_figure(10, 4)
    panels = figure.subplots(1, 2)
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, panels


def select(columns, **wanted):
    rows = np.all([columns[name] == value for name, value in wanted.items()], axis=0)
    return {name: column[rows] for name, column in columns.items()}


def ends(columns, name, row):
    return np.array([columns[name + end][row] for end in ("", "_low", "_high")])


def measured_at(columns, load, name, digits):
    return interval(ends(columns, name, abs(columns["load"] - load).argmin()), digits)


def mean_of(values, digits):
    mean = np.mean(values)
    return interval(
        [mean, *stats.t.interval(0.95, len(values) - 1, mean, stats.sem(values))], digits
    )


def interval(values, digits):
    middle, low, high = (f"{value:,.{digits}f}".replace("nan", "off the scan") for value in values)
    return f"{middle} ({low} to {high})"


def rewrite_table(page, rows):
    text, section = table(HEADER, rows), r"(?<=<!-- table -->\n).*(?=<!-- /table -->)"
    old = page.read_text(encoding="utf-8")
    page.write_text(re.sub(section, lambda _: text + "\n", old, flags=re.S), encoding="utf-8")
    print(text)


def main():
    start, rows = time.perf_counter(), []
    for part in (collapse, phases, basins, dense, changes, sequences):
        figure, own_rows = part()
        save_figure(figure, DOCS / "images" / f"reproduce-{part.__name__}.png", dpi=110)
        rows += own_rows
        print(f"{part.__name__}: drawn after {time.perf_counter() - start:.0f} s", file=sys.stderr)
    rows += other_rows()
    rewrite_table(DOCS / "reproduction.md", [row for row in rows if row[2]])
    rewrite_table(SIMULATIONS, [row for row in rows if not row[2]])
    print(f"Done in {time.perf_counter() - start:.0f} s.", file=sys.stderr)


if __name__ == "__main__":
    main()
