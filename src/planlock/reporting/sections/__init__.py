"""The content that every design's documents share, one module for each topic."""
