"""The rules for outputs, held over every one of Python's writers."""

import os
import stat
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import hopfield as hf
from hopfield.files.problems.matrices import write_matrix
from hopfield.saving.atomic import locked, replacing, writing_together

PATTERNS = [[1, 1, -1, -1], [1, -1, 1, -1]]


def memory():
    return hf.ModernHopfield(PATTERNS)


def solution():
    return hf.solve_qubo([[-1, 3], [0, -2]], rng=0)


WRITERS = {
    "patterns.csv": lambda path: hf.write_patterns(path, PATTERNS, force=True),
    "solution.csv": lambda path: hf.write_solution(path, solution()),
    "matrix.npz": lambda path: write_matrix(path, np.eye(2)),
    "memory.npz": lambda path: memory().save(path),
    "figure.png": lambda path: hf.plot.save_figure(hf.plot.patterns(PATTERNS), path, dpi=10),
    "film.gif": lambda path: hf.plot.save_gif(memory().recall(PATTERNS[0], record=True), path),
}
each_writer = pytest.mark.parametrize("name", WRITERS)


@each_writer
def test_a_read_only_file_is_kept(tmp_path, name):
    (path := tmp_path / name).write_text("mine")
    path.chmod(0o444)
    with pytest.raises(hf.HopfieldError, match="read-only"):
        WRITERS[name](path)
    assert (path.read_text(), [*tmp_path.iterdir()]) == ("mine", [path])


@each_writer
def test_the_owner_the_mode_and_a_link_are_kept(tmp_path, name):
    (path := tmp_path / "real").write_text("old")
    owner = (1234, 5678) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    os.chown(path, *owner)
    path.chmod(0o640)
    os.utime(path, (0, 0))
    (link := tmp_path / name).symlink_to(path)
    WRITERS[name](link)
    found = path.stat()
    assert (found.st_uid, found.st_gid, stat.S_IMODE(found.st_mode)) == (*owner, 0o640)
    assert found.st_mtime > 0
    assert link.read_bytes() == path.read_bytes() != b"old"
    assert {*tmp_path.iterdir()} == {path, link}


@each_writer
def test_a_pipe_is_written_into(tmp_path, name):
    os.mkfifo(pipe := tmp_path / name)
    received = []
    reader = threading.Thread(target=lambda: received.append(pipe.read_bytes()), daemon=True)
    reader.start()
    WRITERS[name](pipe)
    reader.join(10)
    WRITERS[name](file := tmp_path / "files" / name)
    assert pipe.is_fifo()
    assert received == [file.read_bytes()]


@each_writer
def test_a_loop_of_links_is_an_error_of_ours(tmp_path, name):
    (path := tmp_path / name).symlink_to(name)
    with pytest.raises(hf.HopfieldError, match="symbolic links"):
        WRITERS[name](path)


@each_writer
def test_a_suffix_must_fit(tmp_path, name):
    (path := tmp_path / "notes.md").write_text("mine")
    with pytest.raises(hf.InputError, match=name[-4:]):
        WRITERS[name](path)
    assert path.read_text() == "mine"


@pytest.mark.parametrize("name", sorted(WRITERS.keys() - {"memory.npz"}))
def test_only_a_memory_replaces_a_memory(tmp_path, name):
    memory().save(tmp_path / "m.npz")
    (path := tmp_path / name).symlink_to("m.npz")
    with pytest.raises(hf.InputError, match="is a memory file"):
        WRITERS[name](path)
    assert hf.load(path).count == 2
    memory().save(path)


@pytest.mark.parametrize(("mode", "cause"), [(0o755, "may not write in"), (0o1777, "its owner")])
def test_a_folder_that_forbids_replacing_stops_the_whole_job(mode, cause):
    if os.geteuid() != 0:
        pytest.skip("only root can act as another user")

    def write(*paths):
        with writing_together():
            for path in paths:
                with replacing(path) as file:
                    file.write(b"new")

    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).chmod(mode)
        (own := folder / "own").mkdir()
        os.chown(own, 1234, -1)
        (theirs := folder / "theirs").write_text("old")
        theirs.chmod(0o666)
        os.setresuid(1234, 1234, 0)
        try:
            with pytest.raises(hf.HopfieldError, match=cause):
                write(own / "first", theirs)
        finally:
            os.setresuid(0, 0, 0)
        assert ([*own.iterdir()], theirs.read_text()) == ([], "old")


def test_a_stream_needs_no_suffix(capfd):
    hf.write_solution("/dev/stdout", solution())
    write_matrix("/dev/stdout", np.eye(2))
    assert capfd.readouterr().out.split() == ["name,state", "1,0", "2,1", "1,0", "0,1"]


def test_a_failed_job_leaves_no_trace(tmp_path):
    (old := tmp_path / "old").write_text("old")

    def write(*paths):
        with writing_together():
            for path in paths:
                with replacing(path) as file:
                    file.write(b"new")

    with pytest.raises(hf.InputError, match="two outputs"):
        write(old, tmp_path / "a" / "b" / "c", tmp_path / "a" / ".." / "old")
    with pytest.raises(hf.InputError, match="is a folder"):
        write(old, tmp_path / "a", tmp_path / "a" / "b")
    assert ([*tmp_path.iterdir()], old.read_text()) == ([old], "old")


def test_the_lock_lets_one_in_at_a_time_under_any_name(tmp_path):
    (path := tmp_path / "count").write_text("0")
    (link := tmp_path / "link").symlink_to(path)

    def count(name):
        with locked(name), locked(path):
            path.write_text(str(int(path.read_text()) + 1))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(count, [path, link] * 100))
    assert (path.read_text(), {*tmp_path.iterdir()}) == ("200", {path, link})


def test_a_solution_s_names_cannot_steer_a_terminal(tmp_path):
    path = tmp_path / "s.csv"
    hf.write_solution(path, solution(), ["\x1b[2J\x9b\r", "São\xa0Paulo"])
    assert path.read_text("utf-8") == "name,state\n\\x1b[2J\\x9b\\r,0\nSão\xa0Paulo,1\n"
