"""Comparisons of trial arms: adjusted, stratified, cluster-randomised, by rates and by ranks."""
