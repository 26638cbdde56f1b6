"""Bytes to typed columns: file formats, header detection and cell parsing."""
