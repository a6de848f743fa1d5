"""Bytes to a grid of text cells: a file for each format. `detect.py` picks one."""
