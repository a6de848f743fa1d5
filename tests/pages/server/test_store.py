import threading

import numpy as np

from pages.ui.server.store import Store


def test_the_store_is_bounded_and_releases_an_owner():
    store = Store(3_000_000)
    for number in range(20):
        store.get(("someone", number), lambda: np.zeros(100_000), print)
        assert store.size <= 3_000_000
    assert ("someone", 19) in store
    shared = store.get((None, "sample"), lambda: np.zeros(1000), print)
    store.get(("someone", "view"), lambda: [shared[:10]], print)
    store.release("someone")
    assert store.size == shared.nbytes + 200


def test_the_store_computes_once_for_simultaneous_visitors():
    store, calls, waiting = Store(10**6), [], threading.Event()

    def compute():
        calls.append(waiting.wait(10))
        return "answer"

    visitors = [threading.Thread(target=store.get, args=((None,), compute, waiting.set)) for _ in range(4)]
    for visitor in visitors:
        visitor.start()
    for visitor in visitors:
        visitor.join()
    assert calls == [True]
