"""Loads a protocol: validates it across keys, resolves its defaults and collects warnings."""
