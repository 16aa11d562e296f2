"""The examples run in an empty folder, and print and write what they should."""

import csv
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLES = Path(__file__).parents[1] / "examples"


def run(name, folder):
    command = [sys.executable, EXAMPLES / f"{name}.py"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def levels(path):
    with Image.open(path) as picture:
        return np.asarray(picture, float)


def test_the_student_gets_the_hand_calculation(tmp_path):
    lines = run("student", tmp_path)
    first_sweep = [[float(cell) for cell in line.split()] for line in lines[2:5]]
    assert first_sweep == [[0, -0.4, 0, 0], [1, 0, 1, 0], [2, 0.6, 1, -0.6]]
    assert "ends at [0 1 1]" in lines
    assert "filled in: [ 1  1  1 -1 -1] is pattern 0" in lines
    assert lines[-1] == "pair: [1 1 1 0 0 0] [1 0 1 0] with energy -6.0"
    for name in ("network", "states", "weights", "recall"):
        assert levels(tmp_path / f"{name}.png").std() > 0


def test_the_researcher_finds_that_clipping_costs_capacity(tmp_path):
    lines = run("researcher", tmp_path)
    assert sum(line.startswith("clipped") for line in lines) == 2
    assert lines[-1].endswith("0.138")
    load = {row["model"]: float(row["load"]) for row in rows(tmp_path / "capacity/halfway.csv")}
    noise = {row["model"]: float(row["noise"]) for row in rows(tmp_path / "basins/halfway.csv")}
    assert 0.1 < load["clipped"] < load["hebb"] < 0.2 < load["storkey"]
    assert 0.3 < noise["clipped"] < noise["storkey"] < 0.5
    for folder in ("capacity", "basins"):
        assert levels(tmp_path / folder / "figure.png").std() > 0


def test_the_engineer_gets_the_originals_and_the_optimum(tmp_path):
    lines = run("engineer", tmp_path)
    assert lines[:2] == [
        "scans, in a hopfield memory: A B C D E F",
        "photos, in a modern memory: A B C D E F",
    ]
    for name in "ABCDEF":
        scan, ink, photo, restored = (
            levels(tmp_path / folder / f"{name}.jpg")
            for folder in ("scans", "scans-restored", "photos", "photos-restored")
        )
        assert ((scan < 128) == (ink < 128)).mean() > 0.99
        assert np.abs(photo - restored).mean() < 8

    matrix = np.loadtxt(tmp_path / "qubo.csv", int, delimiter=",")
    states = np.array(list(itertools.product([0, 1], repeat=len(matrix))))
    least = (states @ matrix * states).sum(axis=1).min()
    assert lines[2:] == [f"QUBO from the matrix: {least}", f"QUBO from the file: {least}"]
    state = np.array([int(row["state"]) for row in rows(tmp_path / "solution.csv")])
    assert state @ matrix @ state == least


def test_a_rectified_energy_holds_more_at_each_degree(tmp_path):
    loads = [float(line.split()[4]) for line in run("dense_capacity", tmp_path)[2:]]
    assert len(loads) == 4
    assert (np.diff(np.log(loads)) > np.log(4)).all()
    assert levels(tmp_path / "dense_capacity.png").std() > 0


def test_a_new_model_and_a_new_rule_are_measured_beside_hebbs(tmp_path):
    hebb, pruned, vote = (float(line.split()[-3]) for line in run("own_model", tmp_path)[2:])
    assert pruned < hebb < vote
    assert levels(tmp_path / "own_model.png").std() > 0
