"""Choose the split that tests a model on rows it could not have seen. Start reading at `choice.py`."""
