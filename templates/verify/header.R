# Recomputes each endpoint of a study from its line listing, without planlock, and compares it with the results.
#
#     Rscript verify.R LISTING.csv
#
# It reads output/results.json, and the endpoints' definitions in verify.json, from the directory of this file.
# Exit status: 0 if nothing differs, 1 if a recomputed value differs, 2 if the inputs cannot be read.
#
# From the listing it takes which records each endpoint includes (the columns included.*), and their reference values,
# scores and per-case measures, which it compares with the cells of the data file (source.*). It applies thresholds,
# imputation and roll-up itself, and reads none of the columns result.*, classification.* and rolled_up.*.
# It does not check exclusions, derived columns, measures from masks, p-values or verdicts. Of the subgroups it
# checks only the pooled estimates.
#
# Each endpoint is reported as one of:
#     VERIFIED       the estimate and both limits agree
#     MONTE CARLO    the estimate agrees, and the bootstrap limits agree within Monte Carlo error
#     ESTIMATE ONLY  the estimate agrees, and the interval was not recomputed
#     NOT COVERED    nothing was recomputed
#     DIFFERENT      a value differs
