"""Questions asked of an Experiment. Each answer is a frozen result that a figure or the command line shows."""
