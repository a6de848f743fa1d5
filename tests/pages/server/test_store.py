import numpy as np

from pages.ui.server.store import Store


def test_the_store_is_bounded_and_releases_an_owner():
    store, someone = Store(3_000_000), frozenset(["someone"])
    for number in range(20):
        store.add(number, np.zeros(100_000), someone)
        assert store.size <= 3_000_000
    assert 19 in store
    store.add("sample", shared := np.zeros(1000))
    store.add("view", [shared[:10]], someone)
    store.release("someone")
    assert store.size == shared.nbytes + 200
