"""Guess what a file does not say: where its table is, and which column plays which role."""
