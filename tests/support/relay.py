"""A relay between the browser and a test's own server, which can be cut like a network."""

import socket
import threading
from contextlib import contextmanager, suppress


class Relay:
    def __init__(self, listener, port):
        self.url, self._port = f"http://127.0.0.1:{listener.getsockname()[1]}", port
        self._is_cut, self._open = False, []
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    @contextmanager
    def outage(self):
        self._is_cut = True
        self.close()
        yield
        self._is_cut = False

    def close(self):
        while self._open:
            with suppress(OSError), self._open.pop() as end:
                end.shutdown(socket.SHUT_RDWR)

    def _accept(self, listener):
        with suppress(OSError):
            while near := listener.accept()[0]:
                if self._is_cut:
                    near.close()
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=_copy, args=ends, daemon=True).start()


def _copy(source, sink):
    with suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def relay_to(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener, server.port)
        yield relay
        relay.close()
