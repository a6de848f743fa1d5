"""Every private name of Streamlit's Python that the app relies on. A test tries each against a real server."""

import streamlit as st
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx


def session_id() -> str:
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else ""


def forget_upload(file_id: str) -> None:
    """Delete Streamlit's copy of an upload. Streamlit would keep its own copy for as long as the session lasts."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_file(context.session_id, file_id)  # type: ignore[attr-defined]


def is_connected(session: str) -> bool:
    server = runtime.Runtime._instance  # read once, because AppTest's comes and goes
    return server is None or server.is_active_session(session)


def end_session(session: str) -> None:
    """End a closed tab's session now. Streamlit would keep it until some later visitor comes or goes."""
    runtime.get_instance().clear_user_info_for_session(session)  # the one thread-safe way


def reconnect_seconds() -> float:
    return float(st.get_option("server.disconnectedSessionTTL"))
