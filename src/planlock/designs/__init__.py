"""Study designs: one package for each outcome type and each study layout."""
