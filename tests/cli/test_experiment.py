"""`hopfield experiment` and `hopfield check`."""

import csv
import json

import pytest

import hopfield as hf
from benchmarks.harness import random_patterns


def table(folder):
    return list(csv.DictReader((folder / "table.csv").read_text().splitlines()))


def test_capacity_writes_its_folder_and_refuses_another_seed(cli, tmp_path):
    command = ["experiment", "capacity", "--sizes", "50,100", "--loads", "0.1:0.3:0.1", "-o", "out"]
    assert "half the probes" in cli(*command).stdout
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        *("settings.json", "trials.csv", "table.csv", "halfway.csv", "figure.png", "figure.pdf")
    }
    assert [row["load"] for row in table(tmp_path / "out")] == ["0.1", "0.2", "0.3"] * 2
    assert "seed was 0, and is now 1" in cli(*command, "--seed", 1, ok=False).stderr


def test_basins_on_the_users_patterns(cli, tmp_path):
    hf.write_patterns(tmp_path / "mine.csv", random_patterns(5, 64))
    options = "--patterns mine.csv --rule Hebb,default --noise 0.1 --trials 2 --jobs 1 -o out"
    cli("experiment", "basins", *options.split())
    found = [(row["model"], row["count"], row["retrieved"]) for row in table(tmp_path / "out")]
    assert found == [("hebb", "5", "1.0"), ("default", "5", "1.0")]


def test_outputs_pair_by_label_as_in_store(cli, tmp_path):
    hf.write_patterns(tmp_path / "x.csv", random_patterns(4, 64), list("abab"))
    hf.write_patterns(tmp_path / "y.csv", random_patterns(2, 32), list("ba"))
    options = "--patterns x.csv --outputs y.csv --model hetero --rule default --noise 0.05"
    cli("experiment", "basins", *options.split(), "--trials", 2, "--jobs", 1, "-o", "out")
    assert [row["retrieved"] for row in table(tmp_path / "out")] == ["1.0"]


@pytest.mark.parametrize(
    ("options", "named"),
    [("--loads 0.1:0.3:0", "--loads"), ("--temperatures 1", "phase"), ("--trials 0", "--trials")],
)
def test_bad_options_get_one_line(cli, tmp_path, options, named):
    (line,) = cli(
        "experiment", "capacity", "-o", "out", *options.split(), ok=False
    ).stderr.splitlines()
    assert named in line
    assert not (tmp_path / "out").exists()


def test_check(cli, tmp_path):
    hf.Hopfield(random_patterns(3, 100), list("abc")).save(tmp_path / "m.npz")
    assert "Stable: 3 of 3" in cli("check", "m.npz").stdout
    report = json.loads(cli("check", "m.npz", "--json", "--sample", 2).stdout)
    assert (report["stable"], report["overloaded"]) == ([True] * 3, False)
    assert report["survives"].count(None) == 1
