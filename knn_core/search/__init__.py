"""Exact nearest-neighbour search, on points alone. Start reading at `index.py`."""
