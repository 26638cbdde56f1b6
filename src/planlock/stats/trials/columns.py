"""The keys of `Sample.columns` that comparisons of arms read."""

COVARIATES_COLUMN = "covariates"
"""A design matrix of shape (rows, terms), without the intercept and the arm. It has no missing value."""
STRATUM_COLUMN = "stratum"
"""Each row's stratum code."""
EXPOSURE_COLUMN = "exposure"
"""Each row's non-negative time at risk."""
