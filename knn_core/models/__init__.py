"""The estimators, and the voting and averaging under them. Start reading at `classifier.py`."""
