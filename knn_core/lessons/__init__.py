"""Compute the numbers behind the Learn page. Each lesson makes its own data from a seed."""
