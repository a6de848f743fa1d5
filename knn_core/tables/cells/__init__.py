"""Text cells to typed columns: numbers and categories, however they were written."""
