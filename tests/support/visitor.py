"""A visitor without a browser: it speaks Streamlit's websocket protocol to a server on this machine."""

import time
from contextlib import contextmanager

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect


@contextmanager
def visiting(server, resuming=None):
    http = requests.Session()
    http.get(f"{server.url}/_stcore/health", timeout=60)
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    with (
        http,
        connect(
            address,
            subprotocols=["streamlit", *(["none", resuming.session] if resuming else [])],
            max_size=None,
            ping_interval=None,
            open_timeout=120,
            close_timeout=1,
            proxy=None,
        ) as socket,
    ):
        yield Visitor(server.url, http, socket)


class Visitor:
    def __init__(self, url, http, socket):
        self._url, self._http, self._socket = url, http, socket
        self._ids, self._states, self.session = {}, {}, None
        self.page, self.query, self.errors, self.elements = "", "", [], []

    def set(self, label, value):
        """Move a slider, flip a toggle, or choose an option."""
        state = self._states[label] = WidgetState(id=self._ids[label])
        if isinstance(value, bool):
            state.bool_value = value
        elif isinstance(value, str):
            state.string_value = value
        else:
            state.double_array_value.data.append(value)

    def choose_tab(self, name):
        self._states["tabs"] = WidgetState(id=self._ids["tabs"], string_value=name)

    def upload(self, content):
        request = BackMsg()
        request.file_urls_request.session_id = self.session
        request.file_urls_request.file_names.append("table.csv")
        self._socket.send(request.SerializeToString())
        while not (message := self._receive(120)).HasField("file_urls_response"):
            pass
        urls = message.file_urls_response.file_urls[0]
        token = {"X-Xsrftoken": self._http.cookies.get("_streamlit_xsrf", "")}
        if earlier := self._states.get("Upload a table"):
            gone = earlier.file_uploader_state_value.uploaded_file_info[0].file_urls.delete_url
            self._http.delete(self._url + gone, headers=token, timeout=120)
        self._http.put(
            self._url + urls.upload_url, files={"file": ("table.csv", content)}, headers=token, timeout=120
        ).raise_for_status()
        state = self._states["Upload a table"] = WidgetState(id=self._ids["Upload a table"])
        state.file_uploader_state_value.uploaded_file_info.add(
            name="table.csv", size=len(content), file_id=urls.file_id, file_urls=urls
        )
        self.set("Data", "Your file")

    def start(self, click=None):
        message = BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = self.page, self.query
        message.rerun_script.widget_states.widgets.extend(self._states.values())
        if click:
            message.rerun_script.widget_states.widgets.add(id=self._ids[click], trigger_value=True)
        self._socket.send(message.SerializeToString())

    def run(self, timeout=120, click=None):
        """Rerun the page. Returns the seconds it took; raises TimeoutError if it does not finish."""
        began = time.perf_counter()
        self.start(click)
        while self.next_element(began + timeout - time.perf_counter()) != "finished":
            pass
        return time.perf_counter() - began

    def next_element(self, timeout):
        """The kind of the next element drawn, "finished", or None for any other message."""
        message = self._receive(max(timeout, 0))
        if message.HasField("new_session"):
            self.session, self.elements = message.new_session.initialize.session_id, []
        if message.HasField("script_finished"):
            return "finished" if message.script_finished == ForwardMsg.FINISHED_SUCCESSFULLY else None
        if message.delta.add_block.tab_container.id:
            self._ids["tabs"] = message.delta.add_block.tab_container.id
        if kind := message.delta.new_element.WhichOneof("type"):
            element = getattr(message.delta.new_element, kind)
            self.elements.append((kind, element))
            if kind == "exception":
                self.errors.append(element.message)
            elif hasattr(element, "id") and hasattr(element, "label"):
                self._ids[element.label] = element.id
        return kind

    def alerts(self):
        return [element.body for kind, element in self.elements if kind == "alert"]

    def _receive(self, timeout):
        return ForwardMsg.FromString(self._socket.recv(timeout))
