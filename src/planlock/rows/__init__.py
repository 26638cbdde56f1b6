"""The typed rows of a test set, and the helpers that drivers and designs share to work on them."""
