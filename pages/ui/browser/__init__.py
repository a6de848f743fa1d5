"""Scripts and styles, and the Python that sends them."""
