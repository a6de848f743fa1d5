"""The `knn-lab` command."""

import io
import os
import sys
from collections.abc import Sequence

from knn_core.cli.arguments import parse
from knn_core.cli.commands import COMMANDS
from knn_core.cli.dashboard import serve
from knn_core.errors import KNNLabError


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a terminal that lacks a character must not end the run
    try:
        arguments = parse(argv)
        if arguments.command is None:
            return serve(arguments.host, arguments.port, arguments.browser)
        COMMANDS[arguments.command](arguments)
        sys.stdout.flush()
    except KNNLabError as error:
        print(f"knn-lab: {error}", file=sys.stderr)
        return 2
    except MemoryError:
        print("knn-lab: There is not enough memory for this table and these settings.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0
