"""Uploaders. Each is only a way in: the State names the file and the Visitor holds it, so it outlives the widget."""

import zlib
from contextlib import suppress
from dataclasses import replace

import streamlit as st
from streamlit.typing import UploadedFile

from knn_core.errors import KNNLabError, quoted
from knn_core.settings import MAX_K
from knn_core.tables.limits import dashboard_limits
from knn_core.tables.runs import is_run, read_run
from pages.ui import controls, state
from pages.ui.browser import internals
from pages.ui.choices import UPLOAD, File, Table
from pages.ui.text import literal


def inlet(name: str, label: str, show_file: bool = True, show_label: bool = False) -> None:
    """Draw an uploader, and a button that removes its file."""
    with st.container(key=f"inlet-{name}", gap="xsmall"):
        key = state.report(state.renewed_key(name), lambda upload: _receive(name, upload))
        st.file_uploader(label, label_visibility="visible" if show_label else "collapsed", key=key)
        if show_file and (file := state.current().file_at(name)):
            controls.button(
                literal(quoted(file.name, 26)),
                f"remove-{name}-{file.digest[:16]}",
                lambda: _remove(name, file),
                help="Remove this file",
                icon=":material/close:",
                type="tertiary",
            )


def adopt(name: str, file: File) -> None:
    """Put an uploaded file into the State.

    The same bytes again, as after a reload, keep the choices made about them.
    """
    state.renew(name)
    if name == "file":
        state.change(data=UPLOAD)
    known = state.current().file_at(name)
    if known and file.digest and known.digest == file.digest:
        state.update(lambda now: now.put(**{name: file}))
    else:
        state.change(**{name: file})


def _remove(name: str, file: File) -> None:
    if state.current().file_at(name) == file:
        state.change(**{name: None})


def _receive(name: str, upload: object) -> None:
    if not isinstance(upload, UploadedFile):  # it was removed, or it went to a session that has ended
        return
    content = upload.getvalue()
    internals.forget_upload(upload.file_id)
    upload.close()
    visitor, known = state.session().visitor, state.current().file_at(name)
    earlier = known and visitor.file(known.digest)
    is_awaited = known is not None and not earlier
    file_name = upload.name.replace("%22", '"')  # browsers escape this one mark
    file = File(visitor.take(content), len(content), file_name, f"{len(content)}-{zlib.crc32(content)}")
    reading = state.current().tables.get(UPLOAD, Table()).reading
    adopt(name, file)
    if name == "file" and earlier and _have_one_header(content, earlier.content()):
        state.update(lambda now: now.put(**vars(reading)))  # a corrected file keeps its label and columns
    if name == "file" and is_run(content) and visitor.file(file.digest) and not (is_awaited and file == known):
        with suppress(KNNLabError):  # the page says what is wrong with it
            run = read_run(content, dashboard_limits())
            settings = replace(run.settings, k=min(run.settings.k, MAX_K))
            state.update(lambda now: now.put(**vars(run.reading), has_saved_test=run.test is not None))
            state.update(lambda now: now.with_settings(settings))


def _have_one_header(first: bytes, second: bytes) -> bool:
    """Return whether two files start with the same header line.

    Workbooks and archives never count, because they start alike whatever they hold. Nor does JSON that starts with a
    lone `[`.
    """
    line = first[: first.find(b"\n") + 1]
    return len(line) > 3 and b"\0" not in first[:1024] and second.startswith(line)
