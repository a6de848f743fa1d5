"""Tricks that make the search faster and never change its result. `python -m benchmarks tricks` shows their worth."""
