"""Threads, and good manners towards the computer that runs the code."""
