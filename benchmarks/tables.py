"""`HopfieldImputer` and `HopfieldClassifier` beside scikit-learn's nearest-neighbour estimators."""

import time
import tracemalloc

import numpy as np
from sklearn import datasets
from sklearn.impute import KNNImputer
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from benchmarks.harness import duration, mnist, ratio, table
from hopfield.integrations.sklearn import HopfieldClassifier, HopfieldImputer

IMPUTED = ("wine", "breast_cancer", "diabetes", "iris", "digits")
CLASSIFIED = ("wine", "breast_cancer", "iris", "MNIST")
SEEDS, MNIST_SEEDS = 5, 3
ROWS, COLUMNS = 20_000, 10


def report():
    return f"""\
Each cell is missing with a chance of a fifth, and the error is the root mean square over those
cells, in their columns' standard deviations: the mean of {SEEDS} seeds. `KNNImputer` gets
standardised columns. "Own rows" fills the table that was fitted; "new rows" fits 70% of the rows,
holes and all, and fills the others.

{_imputing()}

Accuracy on 30% of the rows after fitting the others: the mean of {SEEDS} stratified splits, or
{MNIST_SEEDS} for the 5,000 MNIST digits. `KNeighborsClassifier` gets standardised columns, but raw
pixels. Times are for `fit` and `predict`, which for `HopfieldClassifier` includes choosing beta.

{_classifying()}

`fit_transform` of {ROWS:,} rows of {COLUMNS} correlated columns, with a fifth of the cells missing,
on one thread. Memory is the peak that `tracemalloc` sees.

{_speed()}
"""


def load(name):
    if name == "MNIST":
        pictures, classes = mnist()
        return pictures.reshape(len(pictures), -1), classes
    return getattr(datasets, f"load_{name}")(return_X_y=True)


def with_holes(rows, seed):
    return np.where(np.random.default_rng(seed).random(rows.shape) < 0.2, np.nan, rows)


def imputing_errors(rows, seed, new_rows=False):
    """Of `HopfieldImputer`, and of `KNNImputer`."""
    holed = with_holes(rows, seed)
    train = test = np.arange(len(rows))
    if new_rows:
        train, test = train_test_split(train, test_size=0.3, random_state=seed)
    ours = HopfieldImputer(threads=1).fit(holed[train]).transform(holed[test])
    peer = make_pipeline(StandardScaler(), KNNImputer()).fit(holed[train])
    theirs = peer[0].inverse_transform(peer.transform(holed[test]))
    deviations, holes = StandardScaler().fit(rows).scale_, np.isnan(holed[test])
    return [_rms(((filled - rows[test]) / deviations)[holes]) for filled in (ours, theirs)]


def accuracies(rows, classes, seed, raw=False):
    """The accuracy and seconds of `HopfieldClassifier`, and those of `KNeighborsClassifier`."""
    train, test, known, wanted = train_test_split(
        rows, classes, test_size=0.3, random_state=seed, stratify=classes
    )
    peer = make_pipeline(None if raw else StandardScaler(), KNeighborsClassifier())
    found = []
    for classifier in (HopfieldClassifier(threads=1), peer):
        start = time.perf_counter()
        found += [classifier.fit(train, known).score(test, wanted), time.perf_counter() - start]
    return found


def _imputing():
    lines, ratios = [], []
    for name in IMPUTED:
        rows, line = load(name)[0], [name.replace("_", " ")]
        for new_rows in (False, True):
            errors = [imputing_errors(rows, seed, new_rows) for seed in range(SEEDS)]
            ours, theirs = np.mean(errors, axis=0)
            ratios.append(ours / theirs)
            line += [f"{ours:.3f}", f"{theirs:.3f}", f"{ours / theirs:.3f}"]
        lines.append(line)
    own, new = (f"{np.mean(ratios[first::2]):.3f}" for first in (0, 1))
    header = ["Data", "Own rows", "`KNNImputer`", "Ratio", "New rows", "`KNNImputer`", "Ratio"]
    return table(header, [*lines, ["mean", "", "", own, "", "", new]])


def _classifying():
    lines, scores = [], []
    for name in CLASSIFIED:
        data, raw = load(name), name == "MNIST"
        found = [accuracies(*data, seed, raw) for seed in range(MNIST_SEEDS if raw else SEEDS)]
        ours, our_time, theirs, their_time = np.mean(found, axis=0)
        scores.append((ours, theirs))
        times = duration(our_time), duration(their_time)
        lines.append([name.replace("_", " "), f"{ours:.1%}", times[0], f"{theirs:.1%}", times[1]])
    ours, theirs = np.mean(scores, axis=0)
    mean = ["mean", f"{ours:.1%}", "", f"{theirs:.1%}", ""]
    header = ["Data", "`HopfieldClassifier`", "Time", "`KNeighborsClassifier`", "Time"]
    return table(header, [*lines, mean])


def _speed():
    rows = StandardScaler().fit_transform(
        datasets.make_low_rank_matrix(ROWS, COLUMNS, effective_rank=2, random_state=0)
    )
    holed, lines, times = with_holes(rows, 0), [], []
    for imputer in (KNNImputer(), HopfieldImputer(threads=1)):
        tracemalloc.start()
        start = time.perf_counter()
        filled = imputer.fit_transform(holed)
        times.append(time.perf_counter() - start)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        error = _rms((filled - rows)[np.isnan(holed)])
        name = f"`{type(imputer).__name__}`"
        lines.append([name, f"{error:.3f}", f"{peak / 1e6:,.0f} MB", duration(times[-1]), ""])
    lines[-1][-1] = ratio(times[0] / times[1])
    return table(["Imputer", "Error", "Memory", "Time", "Ratio"], lines)


def _rms(values):
    return np.sqrt(np.square(values).mean())
