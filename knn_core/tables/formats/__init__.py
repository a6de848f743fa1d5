"""Read the bytes of a file into a grid of text cells. Each format has a module, and `detect.py` chooses one."""
