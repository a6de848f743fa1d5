"""Describe the file behind a dataset: its text, the options it was read with, and the questions about it."""
