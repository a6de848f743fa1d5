"""Split the rows into training and test rows. `plan.py` has the kinds of split, and `choice.py` picks one."""
