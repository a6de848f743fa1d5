"""Run the `knn-lab` command."""

import io
import os
import sys
from collections.abc import Sequence

from knn_core.errors import KNNLabError


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command with these arguments, or with those of the process, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows would give a pipe its local code page. A terminal that lacks a character must not end the run.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
    try:
        # Loading these takes a moment, in which Ctrl-C must be as quiet as later.
        from knn_core.cli import arguments, commands, dashboard

        given = arguments.parse(argv)
        if given.command is None:
            return dashboard.serve(given.host, given.port, given.browser)
        commands.COMMANDS[given.command](given)
        sys.stdout.flush()
    except KNNLabError as error:
        return _fail(str(error))
    except MemoryError:
        return _fail("There is not enough memory for this table and these settings.")
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # The output is sent nowhere from here on, or Python would try to flush it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):  # A broken pipe only means that a reader like `head` has stopped.
            return _fail(f"The output cannot be written: {error.strerror}.")
    return 0


def _fail(message: str) -> int:
    print(f"knn-lab: {message}", file=sys.stderr)
    return 2
