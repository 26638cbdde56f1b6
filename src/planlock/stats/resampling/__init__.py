"""The bootstrap. Import `engine` and `kernels` lazily, so that a plan that does not resample never loads numba."""
