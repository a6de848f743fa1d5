"""For each task, what the pages show: its tabs, its figures and its words. Start reading at `base.py`."""
