"""The columns of `data.derive`."""
