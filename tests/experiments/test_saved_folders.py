"""Folders that release 0.1.0 wrote, kept without their figures, open whole."""

import json
import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import hopfield as hf
from hopfield.experiments import design, trials
from hopfield.experiments.scans import basins, capacity
from hopfield.models.dense.model import Dense

SAVED = Path(__file__).parents[1] / "saved" / "experiments-0.1"
RANDOM = np.random.default_rng(0)
OWN, REAL = np.where(RANDOM.random((12, 40)) < 0.3, 1, -1), RANDOM.random((12, 10))


def outer(patterns):
    return patterns.T.astype(float) @ patterns


SCANS = {
    "plain": partial(capacity, 40, [0.1, 0.4]),
    "rule": partial(capacity, 40, [0.1, 0.4], rule=outer),
    "sparse": partial(capacity, 40, [0.1, 0.4], activity=0.1),
    "covariance": partial(capacity, 40, [0.1, 0.6], activity=0.1, rule="covariance"),
    "own": partial(capacity, patterns=OWN, counts=[2, 10]),
    "real": partial(basins, patterns=REAL, counts=10, noise=[0.1, 0.6], model="modern"),
    "pairs": partial(capacity, patterns=OWN, outputs=OWN[::-1, :20], counts=[2, 10], model="bam"),
}


def scan(name, folder, **changes):
    return SCANS[name](trials=3, probes=2, jobs=1, folder=folder, **changes)


def lines(folder, name):
    return sorted((folder / name).read_text().splitlines())


@pytest.fixture(params=SCANS)
def folder(request, tmp_path, monkeypatch):
    monkeypatch.setattr(design, "__version__", "99.0")
    return shutil.copytree(SAVED / request.param, tmp_path / request.param)


def test_a_finished_folder_opens_with_no_trial_run_again(folder, monkeypatch):
    monkeypatch.delattr(trials.Task, "__call__")
    found = scan(folder.name, folder)
    for name in ("settings.json", "trials.csv", "halfway.csv"):
        assert lines(folder, name) == lines(SAVED / folder.name, name)
    table = np.genfromtxt(SAVED / folder.name / "table.csv", delimiter=",", names=True)
    assert tuple(found.table) == table.dtype.names
    for name in table.dtype.names[1:]:
        # The textbook's overlap cannot be below -1, so neither is its interval.
        lowest = -1 if folder.name in ("plain", "rule") else None
        assert found.table[name].tolist() == table[name].clip(lowest).tolist()


def test_a_killed_run_goes_on_unless_its_measure_is_gone(folder):
    kept = (folder / "trials.csv").read_bytes().splitlines(keepends=True)[:2]
    (folder / "trials.csv").write_bytes(b"".join(kept))
    for name in ("table.csv", "halfway.csv"):
        (folder / name).unlink()
    if folder.name in ("plain", "rule"):
        scan(folder.name, folder)
        assert lines(folder, "trials.csv") == lines(SAVED / folder.name, "trials.csv")
    else:
        with pytest.raises(hf.InputError, match="use a new folder"):
            scan(folder.name, folder)
        assert (folder / "trials.csv").read_bytes() == b"".join(kept)


def test_the_two_measures_never_share_a_folder(tmp_path):
    old, new = shutil.copytree(SAVED / "sparse", tmp_path / "old"), tmp_path / "new"
    by_variance, by_correlation = scan("sparse", old), scan("sparse", new)
    assert by_variance.plot().axes[1].get_ylabel() == "Final overlap, scaled by the variance"
    assert json.loads((new / "settings.json").read_text())["threshold_of"] == "correlation"
    for found, other in (by_variance, new), (by_correlation, old):
        with pytest.raises(hf.InputError, match="overlap of release"):
            found.save(other)
    with pytest.raises(hf.InputError, match="seed was 0"):
        scan("sparse", old, rng=1)


def test_an_old_folder_does_not_go_on_with_an_edited_function(tmp_path):
    folder = shutil.copytree(SAVED / "rule", tmp_path / "rule")
    kept = (folder / "trials.csv").read_text().splitlines(keepends=True)
    (folder / "trials.csv").write_text("".join(kept[:-1]))
    with pytest.raises(hf.InputError, match="no longer gives"):
        scan("rule", folder, rule={"outer": lambda patterns: -outer(patterns)})
    scan("rule", folder)
    assert lines(folder, "trials.csv") == lines(SAVED / "rule", "trials.csv")


def test_a_dense_phase_diagram_keeps_the_temperatures_that_it_began_with(tmp_path, monkeypatch):
    options = {"counts": 2, "model": "dense", "degree": 3, "trials": 2, "jobs": 1}
    melt = partial(hf.experiments.phase_diagram, 60, temperatures=[0.001, 0.2], **options)
    with monkeypatch.context() as earlier:
        earlier.setattr(Dense, "published_temperature", lambda *_: 1)
        assert melt(folder=tmp_path).table["retrieved"].tolist() == [1, 0]
    assert melt(folder=tmp_path).table["retrieved"].tolist() == [1, 0]
    new = melt()
    assert new.table["retrieved"].tolist() == [1, 1]
    with pytest.raises(hf.InputError, match="temperature_unit"):
        new.save(tmp_path)
