import numpy as np

from pages.ui.server.store import Store

SOMEONE = frozenset(["someone"])


def megabyte():
    return np.zeros(125_000)


def test_the_store_is_bounded_and_releases_an_owner():
    store = Store(lambda: 3_500_000)
    for number in range(20):
        store.add(number, megabyte(), SOMEONE)
        assert store.size <= 3_500_000
    assert [number for number in range(20) if number in store] == [17, 18, 19]
    store.add("sample", np.zeros(1000))
    store.release("someone")
    assert "sample" in store
    assert 8000 < store.size < 12_000


def test_what_a_result_shares_with_its_parent_counts_once_and_goes_with_it():
    store = Store(lambda: 2_500_000)
    store.add("table", table := megabyte())
    store.add("view", [table[:10]], parent="table")
    assert store.size < 1_010_000
    store.add("second", megabyte())
    store.add("third", megabyte())
    assert "table" not in store
    assert "view" not in store


def test_models_go_first_and_the_store_shrinks_with_its_room():
    room = [3_500_000]
    store = Store(lambda: room[0])
    store.add("old", megabyte())
    store.add("model", megabyte(), is_model=True)
    store.add("new", megabyte())
    room[0] = 2_500_000
    store.trim()
    assert ["old" in store, "model" in store, "new" in store] == [True, False, True]
