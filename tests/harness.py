"""A real server and a real browser, for the tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import sync_playwright

ROOT = Path(__file__).resolve().parents[1]
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
LAPTOP = {"viewport": {"width": 1366, "height": 768}}
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}

_SETTLED = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  const busy = document.querySelector('[data-testid=stApp]')?.dataset.testScriptState !== 'notRunning'
    || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    || all('[data-testid=stSkeleton]').length
    || all('[data-testid=stMain] [class*=st-key-chart-]').some((frame) => {
      const chart = frame.querySelector('.knn-chart');
      return !chart?.dataset.drawn || chart.dataset.drawn !== chart.getAttribute('aria-label');
    });
  if (busy) window.quietSince = performance.now();
  return performance.now() - window.quietSince > 450;
}"""


@dataclass
class Server:
    url: str
    pid: int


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
def serve(command=None, cwd=ROOT, env=None):
    """Start a cold server on a free port. `command` turns the port into a command line."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    words = (command or streamlit_command())(port)
    process = subprocess.Popen(words, cwd=cwd, env=os.environ | (env or {}), stdout=subprocess.DEVNULL)
    try:
        url, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 90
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


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-background-networking"])
        yield browser
        browser.close()


def settle(page, timeout=90):
    """Wait until the script has finished and every chart is drawn, and it has stayed so for a moment."""
    page.evaluate("window.quietSince = performance.now()")
    page.wait_for_function(_SETTLED, timeout=timeout * 1000, polling=25)


def slider(page, label):
    return page.locator(f'input[type=range][aria-label="{label}"]')


def upload(page, path, which=0):
    """0 is the data, 1 the test file, and 2 the Predict page's new rows."""
    with page.expect_response(lambda response: "upload_file" in response.url and response.request.method == "PUT"):
        page.locator("input[type=file]").nth(which).set_input_files(path)
    settle(page)
