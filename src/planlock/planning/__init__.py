"""Sample size, power, simulated studies and the synthetic table of a rehearsal."""
