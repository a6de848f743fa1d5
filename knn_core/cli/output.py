"""Where a command's file goes. It is checked before the work, and written whole or not at all."""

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
    def __init__(self, name: str, inputs: Iterable[str | None]) -> None:
        self.name, self._path = name, Path(os.path.realpath(name))  # a link is written through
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
        """Or a pipe: something that cannot be replaced by a file."""
        return os.path.exists(self.name) and not os.path.isfile(self.name)

    def write(self, content: bytes) -> None:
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
        draft = self._path.parent / f".{uuid.uuid4().hex}.part"
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise KNNLabError(f"{quoted(self.name, 200)} cannot be written: {error.strerror}.") from None
