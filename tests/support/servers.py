"""A real server on this machine, for the tests and the benchmarks."""

import os
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlparse

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Server:
    url: str
    pid: int

    @property
    def port(self):
        return urlparse(self.url).port


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def streamlit_command(script=ROOT / "app.py", python=sys.executable):
    return lambda port: [
        python,
        "-m",
        "streamlit",
        "run",
        str(script),
        "--server.address=127.0.0.1",
        f"--server.port={port}",
        "--server.headless=true",
        "--browser.gatherUsageStats=false",
    ]


@contextmanager
def serve(command=None, cwd=ROOT, env=None, port=None, prefix=""):
    """Start a cold server, by default on a free port. `command` turns the port into a command line."""
    port = port or free_port()
    words = (command or streamlit_command())(port)
    process = subprocess.Popen(words, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL)
    try:
        url, deadline = f"http://127.0.0.1:{port}{prefix}", time.monotonic() + 90
        while not _answers(url):
            assert process.poll() is None, "the server stopped"
            assert time.monotonic() < deadline, "the server did not start"
            time.sleep(0.02)
        yield Server(url, process.pid)
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        urllib.request.urlopen(f"{url}/_stcore/health", timeout=5).close()
    except OSError:
        return False
    return True
