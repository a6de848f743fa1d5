"""A relay between the browser and a test's own server, which can be slowed or cut like a network."""

import queue
import random
import socket
import threading
import time
from contextlib import contextmanager, suppress


class Relay:
    def __init__(self, listener, port):
        self.url, self._port = f"http://127.0.0.1:{listener.getsockname()[1]}", port
        self._is_cut, self._open = False, []
        self._delay = lambda: 0
        threading.Thread(target=self._accept, args=[listener], daemon=True).start()

    def slow_down(self, least=0.05, most=0.5, seed=0):
        """From now on, everything takes so many seconds longer in each direction. Nothing overtakes."""
        rng = random.Random(seed)
        self._delay = lambda: rng.uniform(least, most)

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
                for source, sink in ((near, far), (far, near)):
                    on_the_way = queue.SimpleQueue()
                    threading.Thread(target=self._take, args=[source, on_the_way], daemon=True).start()
                    threading.Thread(target=_deliver, args=[on_the_way, sink], daemon=True).start()

    def _take(self, source, on_the_way):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                on_the_way.put((time.monotonic() + self._delay(), data))
        on_the_way.put(None)


def _deliver(on_the_way, sink):
    with suppress(OSError):
        for due, data in iter(on_the_way.get, None):
            time.sleep(max(due - time.monotonic(), 0))
            sink.sendall(data)
        sink.shutdown(socket.SHUT_WR)


@contextmanager
def relay_to(server):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        relay = Relay(listener, server.port)
        yield relay
        relay.close()
