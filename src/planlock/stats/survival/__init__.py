"""Estimators for right-censored outcomes, with or without competing events."""
