"""Start the dashboard."""

import ipaddress
import os
import subprocess
import sys

from knn_core.tables.limits import LIMITS_VARIABLE, LOCAL
from knn_core.tables.samples import APP_FOLDER


def is_this_computer(host: str) -> bool:
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def serve(host: str, port: int | None, browser: bool) -> int:
    # -P keeps the current folder off the import path, where a stray numpy.py would shadow the real one.
    command = [sys.executable, "-P", "-m", "streamlit", "run", str(APP_FOLDER / "app.py"), f"--server.address={host}"]
    command += [f"--server.port={port}"] if port else []
    command += [] if browser else ["--server.headless=true"]
    environment = {LIMITS_VARIABLE: "local" if is_this_computer(host) else "hosted", **os.environ}
    if environment[LIMITS_VARIABLE] == "local":
        command.append(f"--server.maxUploadSize={LOCAL.file_megabytes}")
    if os.name == "posix":  # become the server, so that stopping this process stops it
        os.execve(sys.executable, command, environment)
    return subprocess.call(command, env=environment)
