"""Method comparison: limits of agreement, correlation coefficients, and regression with errors in both variables."""
