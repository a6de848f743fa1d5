"""Turn cells of text into columns of numbers or categories, however they were written."""
