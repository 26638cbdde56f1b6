"""A document, or its tables alone, as a Word file."""
