"""Tools for running the work: threads, limits on CPU use, and values that are computed on first use."""
