"""Exact nearest-neighbour search. Start reading at `index.py`."""
