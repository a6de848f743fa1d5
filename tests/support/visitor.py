"""A visitor without a browser: it speaks Streamlit's websocket protocol to a server on this machine."""

import json
import time
from contextlib import contextmanager, suppress

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

# As in static/frames.js.
NEAR, _BATCH, _BYTES_AHEAD, _QUIET_SECONDS = 5, 4, 300_000, 0.6
_ENDINGS = {ForwardMsg.FINISHED_SUCCESSFULLY: "finished", ForwardMsg.FINISHED_FRAGMENT_RUN_SUCCESSFULLY: "batch"}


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
        self._stepped = set()  # the sliders that have a list of stops
        self.board, self.frames, self.frame_bytes = None, {}, 0
        self.page, self.query, self.errors, self.elements = "", "", [], []

    def set(self, label, value):
        """Move a slider, flip a toggle, or choose an option."""
        state = self._states[label] = WidgetState(id=self._ids[label])
        if isinstance(value, bool):
            state.bool_value = value
        elif isinstance(value, str):
            state.string_value = value
        elif label in self._stepped:
            state.string_array_value.data.append(str(value))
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
        message, self.board, self.elements = BackMsg(), None, []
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
        """The kind of the next element drawn, "finished", "batch" once frames have come, or else None."""
        message = self._receive(max(timeout, 0))
        if message.HasField("new_session"):
            self.session = message.new_session.initialize.session_id
        if message.HasField("script_finished"):
            return _ENDINGS.get(message.script_finished)
        if message.delta.add_block.tab_container.id:
            self._ids["tabs"] = message.delta.add_block.tab_container.id
        if kind := message.delta.new_element.WhichOneof("type"):
            element = getattr(message.delta.new_element, kind)
            self.elements.append((kind, element))
            if kind == "exception":
                self.errors.append(element.message)
            elif kind == "bidi_component":
                self._take_component(element, message.delta.fragment_id)
            elif hasattr(element, "id") and hasattr(element, "label"):
                self._ids[element.label] = element.id
                if kind == "slider" and element.options:
                    self._stepped.add(element.label)
        return kind

    def missing_ks(self):
        """Those that static/frames.js would still ask for, nearest first."""
        offered = self.board["offered"] if self.board else []
        place = sum(k < self.board["k"] for k in offered)
        nearest_first = sorted(offered, key=lambda k: abs(offered.index(k) - place))
        held = sum(len(frame) for layer in self.frames.values() for frame in layer.values())
        wanted = nearest_first if held < _BYTES_AHEAD else nearest_first[:NEAR]
        return [k for k in wanted if not all(k in layer for layer in self.frames.values())]

    def ask_for_frames(self):
        """Send the request for the next batch, as a browser does."""
        ks, message = self.missing_ks()[:_BATCH], BackMsg()
        wanted = {name: [k for k in ks if k not in layer] for name, layer in self.frames.items()}
        value = {"layers": wanted, "held": min(map(len, self.frames.values())), "ticket": time.monotonic_ns()}
        request = message.rerun_script
        request.page_name, request.query_string, request.fragment_id = self.page, self.query, self._fragment
        request.widget_states.widgets.extend(self._states.values())
        request.widget_states.widgets.add(
            id=f"$$STREAMLIT_INTERNAL_KEY_{self._ids['frames']}__events",
            json_trigger_value=json.dumps([{"event": "wants", "value": value}]),
        )
        self._socket.send(message.SerializeToString())

    def idle(self, seconds, until=lambda: False, quiet=_QUIET_SECONDS):
        """Do what a browser does between two gestures: wait a moment, and then fetch frames."""
        end = time.perf_counter() + seconds
        time.sleep(max(min(seconds, quiet), 0))
        with suppress(TimeoutError):
            while self.missing_ks() and not until() and time.perf_counter() < end:
                self.ask_for_frames()
                while self.next_element(end - time.perf_counter()) != "batch":
                    pass
        if not until():
            time.sleep(max(end - time.perf_counter(), 0))

    def _take_component(self, element, fragment):
        if element.component_name == "knn_board":
            self.board = json.loads(element.json)
            k, layers = self.board["k"], self.board["layers"]
            self.frames = {name: self.frames.get(name, {}) | {k: frame} for name, frame in layers.items()}
        elif element.component_name == "knn_frames":
            self._ids["frames"], self._fragment = element.id, fragment
            self.frame_bytes += len(element.json)
            for name, batch in (json.loads(element.json or "{}").get("layers") or {}).items():
                self.frames.get(name, {}).update({int(k): frame for k, frame in batch.items()})

    def alerts(self):
        return [element.body for kind, element in self.elements if kind == "alert"]

    def _receive(self, timeout):
        return ForwardMsg.FromString(self._socket.recv(timeout))
