"""Classify every pixel of a plane, exactly, without a search for each. Start reading at `painter.py`."""
