"""Bytes -> cells -> typed columns -> Dataset. Start reading at `load.py`."""
