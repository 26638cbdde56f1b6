"""Synthetic populations, studies and tables that follow the assumptions of a plan."""
