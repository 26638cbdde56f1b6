"""The checks of an audit. Each compares a file of the output directory with evidence from outside that file."""
