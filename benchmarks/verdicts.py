"""How often the verdicts on rows are right, on sets of many natures."""

import numpy as np

import hopfield as hf
from benchmarks import sets
from benchmarks.harness import table

COPIES = 400
COLUMNS = ["Nearest is right", "Named rightly", '"stored"', 'Wrong yet "stored"']
COLUMNS += ["Strangers named", 'Strangers "stored"']


def copies(rows, is_table, rng):
    """A quarter each: light noise, heavy noise, 40% hidden, and other noise again."""
    parts = np.split(rows, 4)
    if rows.dtype == bool:
        amounts = zip(parts, [(0.1, 0), (0.2, 0), (0.05, 0.4), (0.03, 0)], strict=True)
        return np.vstack([hf.corrupt(part, *amount, rng) for part, amount in amounts])
    unit = rows.std(axis=0) if is_table else np.sqrt(rows.var(axis=0).mean())
    levels = np.repeat([0.05, 0.15, 0.05, 0.3] if is_table else [0.25, 0.7, 0.1, 0], len(rows) // 4)
    parts = np.split(rows + levels[:, None] * unit * rng.normal(size=rows.shape), 4)
    parts[2] = hf.corrupt(parts[2], hide=0.4, rng=rng)
    parts[3] = parts[3] if is_table else hf.corrupt(parts[3], 0.15, rng=rng)
    return np.vstack(parts)


def figures(patterns, strangers):
    """In the order of `COLUMNS`."""
    rng, memory = np.random.default_rng(1), hf.store(patterns)
    sources = rng.integers(len(patterns), size=COPIES)
    probes = copies(np.asarray(patterns)[sources], hasattr(patterns, "columns"), rng)
    out, others = memory.recall(probes, rng=0), memory.recall(strangers, rng=0)
    right, is_stored = out.index == sources, out.match == "stored"
    shares = [memory.search(probes, 1).index[:, 0] == sources, right, right & is_stored]
    shares += [~right & is_stored, others.index >= 0, others.match == "stored"]
    return [np.mean(each) for each in shares]


def by_group(found, columns, title):
    """A row for each set, and the mean of each group."""
    rows = []
    for group, names in sets.groups(found).items():
        rows += [[name, *found[name]] for name in names]
        rows.append([f"**{group}: the mean**", *np.mean([found[name] for name in names], axis=0)])
    return table([title, *columns], [[name, *(f"{x:.1%}" for x in row)] for name, *row in rows])


def report():
    found = {name: figures(*each) for name, each in sets.rows().items()}
    questions, others = sets.paraphrases()
    named = hf.store(questions).recall(others).index == np.arange(len(others))
    letters, stored = hf.letters()[0], []
    for count in 3, 26:
        probes = hf.corrupt(letters[np.arange(1040) % count], 0.2, rng=0)
        stored.append(np.mean(hf.store(letters[:count]).recall(probes, rng=0).match == "stored"))
    return (
        f"{by_group(found, COLUMNS, 'Rows')}\n\nOf {len(named)} paraphrases, {named.sum()} are "
        f'named rightly. Letters with 20% flipped are "stored" {stored[0]:.1%} of the time among '
        f"3, and {stored[1]:.1%} among 26.\n"
    )
