"""Blocks to HTML, PDF, Word and CSV. It imports no study design."""
