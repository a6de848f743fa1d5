"""Parts of pages. Each module draws one thing."""
