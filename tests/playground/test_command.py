"""`hopfield play` as a process."""

import re
import signal
import socket
import subprocess
import sys

import httpx

import hopfield as hf


def test_it_serves_a_file_on_loopback_and_stops_on_ctrl_c(tmp_path):
    hf.ModernHopfield([[0.1, 0.5, 0.9], [0.7, 0.2, 0.3]]).save(path := tmp_path / "mine.npz")
    command = [sys.executable, "-m", "hopfield", "play", path, "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as server:
        try:
            address = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx.Client(base_url=address, trust_env=False) as client:
                assert "Hopfield playground" in client.get("/").text
                assert client.post("/api/opening", json={}).json()["name"] == "mine"
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.stderr.read()
    assert server.returncode == 0


def test_a_busy_port_gets_a_message(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        error = cli("play", "--port", port, "--no-browser", ok=False).stderr
    assert f"port {port} is in use; choose another with --port" in error


def test_a_file_that_is_no_memory_gets_a_message(cli, tmp_path):
    (tmp_path / "notes.npz").write_text("notes")
    assert "not a hopfield memory" in cli("play", "notes.npz", "--port", 0, ok=False).stderr
