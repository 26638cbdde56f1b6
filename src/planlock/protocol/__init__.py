"""The stored models of a protocol, and the YAML parser. This package imports no design."""
