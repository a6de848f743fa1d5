"""Turn columns of any kind into the numbers between which distances are measured."""
