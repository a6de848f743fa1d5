"""Start the dashboard."""

import ipaddress
import os
import subprocess
import sys

from knn_core.tables.limits import LIMITS_VARIABLE, LOCAL
from knn_core.tables.samples import APP_FOLDER


def is_this_computer(host: str) -> bool:
    """Return whether the host is a loopback address, which only this computer can reach."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def serve(host: str, port: int | None, browser: bool) -> int:
    """Run the dashboard's Streamlit server until it is stopped.

    Args:
        port: the port to serve on, or None to let Streamlit choose.
        browser: whether to open a browser.

    Returns:
        The server's exit status. On POSIX the server replaces this process, so the call never returns.
    """
    # -P keeps the current folder off the import path, where a stray numpy.py would shadow the real one.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), f"--server.address={host}"]
    if port:
        command.append(f"--server.port={port}")
    if not browser:
        command.append("--server.headless=true")
    environment = {LIMITS_VARIABLE: "local" if is_this_computer(host) else "hosted", **os.environ}
    if environment[LIMITS_VARIABLE] == "local":
        command.append(f"--server.maxUploadSize={LOCAL.file_megabytes}")
    if os.name == "posix":  # This process becomes the server, so that stopping it stops the server.
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)
