"""`hopfield solve`, as a user runs it."""

import json
import subprocess
import sys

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
