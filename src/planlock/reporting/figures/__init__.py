"""Forest plots and power curves."""
