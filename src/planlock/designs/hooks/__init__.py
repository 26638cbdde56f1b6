"""The base classes through which a driver calls a design: one module for each concern."""
