"""`hopfield solve`, as a user runs it."""

import json
import resource
import subprocess
import sys

import pytest

SQUARE = "4 4\n1 2 1\n2 3 1\n3 4 1\n1 4 1\n"
CTRL_C_WHILE_COOLING = """
import os, signal
from hopfield.cli.app import main
from hopfield.optimize import search

def cool_and_interrupt(*arguments, cool=search._cool):
    search._cool = cool
    os.kill(os.getpid(), signal.SIGINT)
    return cool(*arguments)

search._cool = cool_and_interrupt
main()
"""


def test_maxcut_prints_writes_and_plots(cli, tmp_path):
    (tmp_path / "g.txt").write_text(SQUARE)
    done = cli("solve", "maxcut", "g.txt", "--json", "-o", "cut.csv", "--plot", "cut.png")
    found = json.loads(done.stdout)
    assert (found["value"], found["names"]) == (4, ["1", "2", "3", "4"])
    assert (tmp_path / "cut.csv").read_text().split()[1] == f"1,{found['state'][0]}"
    assert (tmp_path / "cut.png").read_bytes().startswith(b"\x89PNG")


def test_a_tour_is_printed_by_name(cli, tmp_path):
    (tmp_path / "c.csv").write_text("name,x,y\na,0,0\nb\x1b,3,4\nc,3,0\nd,0,4\n")
    lines = cli("solve", "tsp", "c.csv", "--reads", 2).stdout.splitlines()
    assert (lines[0], lines[2]) == ("length: 14 (the network alone: 14)", r"tour: a, c, b\x1b, d")


def test_the_problem_is_never_written_over(cli, tmp_path):
    (tmp_path / "g.txt").write_text(SQUARE)
    assert "input file" in cli("solve", "maxcut", "g.txt", "-o", "./g.txt", ok=False).stderr
    assert (tmp_path / "g.txt").read_text() == SQUARE


def test_ctrl_c_prints_the_best_so_far(tmp_path):
    (tmp_path / "g.txt").write_text(SQUARE)
    arguments = ["solve", "maxcut", "g.txt", "--seconds", "1000", "--threads", "2"]
    command = [sys.executable, "-c", CTRL_C_WHILE_COOLING, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout.splitlines()[0]) == (130, "cut: 4")
    assert "best answer so far" in done.stderr


@pytest.mark.parametrize(
    ("kind", "text", "options", "first"),
    [
        ("qubo", "2 3|1 1 4|2 2 -3|1 2 -1", ["--maximize"], "energy: 4"),
        ("qubo", "1|2 3|1 1 4|2 2 -3|1 2 -1", [], "energy: 4"),
        ("qubo", "1|2 3|1 1 4|2 2 -3|1 2 -1", ["--minimize"], "energy: -3"),
        ("ising", "# vartype=SPIN|0 0 1.0|0 1 -2.0|1 1 0.25", [], "energy: -3.25"),
    ],
)
def test_the_sense_of_a_problem(cli, tmp_path, kind, text, options, first):
    (tmp_path / "p").write_text(text.replace("|", "\n"))
    assert cli("solve", kind, "p", *options).stdout.splitlines()[0] == first


def test_kept_states_are_printed_and_written(cli, tmp_path):
    (tmp_path / "q.csv").write_text("i,j,value\na,a,-2\na,b,3\nb,b,-1\n")
    lines = cli("solve", "qubo", "q.csv", "--keep", 3).stdout.splitlines()
    assert lines[2:] == [
        "set to 1: a",
        "energy 2: -1",
        "set to 1: b",
        "energy 3: 0",
        "set to 1: none",
    ]
    found = json.loads(cli("solve", "qubo", "q.csv", "--keep", 3, "--json", "-o", "x.csv").stdout)
    assert (found["states"], found["values"]) == ([[1, 0], [0, 1], [0, 0]], [-2, -1, 0])
    written = (tmp_path / "x.csv").read_text().split()
    assert written == ["name,state,state_2,state_3", "a,1,0,0", "b,0,1,0"]


def test_an_open_tour_goes_between_named_cities(cli, tmp_path):
    (tmp_path / "c.csv").write_text("name,x,y\na,0,0\nb,3,4\nc,3,0\nd,0,4\n")
    lines = cli("solve", "tsp", "c.csv", "--start", "B", "--end", "c").stdout.splitlines()
    assert (lines[0].split()[1], lines[2]) == ("10", "open tour: b, d, a, c")
    assert "choose from a, b" in cli("solve", "tsp", "c.csv", "--end", "x", ok=False).stderr


def test_a_plot_that_fails_keeps_the_old_solution_and_prints_the_new(cli, tmp_path):
    (tmp_path / "g.txt").write_text(SQUARE)
    (tmp_path / "old.csv").write_text("old")
    arguments = ("solve", "maxcut", "g.txt", "-o", "old.csv", "--plot", "p.png")
    done = cli(*arguments, ok=False, preexec_fn=leave_little_room)
    assert "one side: 1, 3" in done.stdout
    assert ((tmp_path / "old.csv").read_text(), (tmp_path / "p.png").exists()) == ("old", False)


def leave_little_room():
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
