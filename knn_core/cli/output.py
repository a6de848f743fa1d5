"""Write a command's output file. The place is checked before the work, and the file is written whole or not at all."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from knn_core.errors import KNNLabError, quoted

STANDARD_OUTPUT = "-"


class Output:
    """An output is the place that a command writes to: a file, a device, or `-` for standard output."""

    def __init__(self, name: str, inputs: Iterable[str | None]) -> None:
        """Check that `name` can be written, and that it is none of the command's `inputs`."""
        self.name, self._path = name, Path(os.path.realpath(name))  # A symbolic link is followed, not replaced.
        if name == STANDARD_OUTPUT:
            return
        with self._explained():
            if self._path.exists() and any(
                os.path.exists(given) and self._path.samefile(given) for given in filter(None, inputs)
            ):
                raise KNNLabError(f"{quoted(name, 200)} is one of the inputs; choose another name for the output.")
            if self._path.is_file() or self._path.is_dir():
                self._path.open("ab").close()
            if not self._is_device:
                with self._draft() as draft:
                    draft.touch()

    @property
    def _is_device(self) -> bool:
        """Return whether the output is a device or a pipe, which cannot be replaced by a file."""
        return os.path.exists(self.name) and not os.path.isfile(self.name)

    def write(self, content: bytes) -> None:
        """Write the content. A file is written as a draft and then renamed, so that a failure leaves the old one."""
        if self.name == STANDARD_OUTPUT:
            sys.stdout.buffer.write(content)
            return
        with self._explained():
            if self._is_device:
                Path(self.name).write_bytes(content)
                return
            with self._draft() as draft:
                draft.touch()
                if self._path.exists():
                    shutil.copymode(self._path, draft)
                draft.write_bytes(content)
                os.replace(draft, self._path)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        """Give a temporary path beside the output, and remove any file that is left there afterwards."""
        draft = self._path.parent / f".{uuid.uuid4().hex}.part"
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn an OSError into a KNNLabError that names the output."""
        try:
            yield
        except OSError as error:
            raise KNNLabError(f"{quoted(self.name, 200)} cannot be written: {error.strerror}.") from None
