"""Documents that present a plan or its results. Nothing here computes an interval or decides a verdict."""
