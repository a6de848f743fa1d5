"""What differs between classification, regression and finding similar rows. Start reading at `base.py`."""
