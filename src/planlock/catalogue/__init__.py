"""Metrics and interval methods as data. They refer to `planlock.stats` lazily, so importing them loads no numpy."""
