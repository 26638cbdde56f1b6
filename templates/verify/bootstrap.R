# ---- The bootstrap ----
# R draws other resamples than planlock did, so the limits can be compared only within Monte Carlo error.

RESAMPLE_COUNT <- 2000

# Returns the defined values of `compute(drawn)`, where `drawn` indexes a resample of the `units` of `sides`.
resample_units <- function(units, compute, sides, spec) {
  require_package("boot")
  strata <- rep(1, length(units))
  if (isTRUE(spec$plan$bootstrap$stratify)) {
    get_all <- function(column) unlist(lapply(sides, function(side) side[[column]]))
    strata <- as.vector(tapply(replace(get_all("y"), is.na(get_all("y")), -1), factor(get_all("unit"), units), max))
  }
  set.seed(1)
  is_large <- length(units) > 10000
  fit <- boot::boot(units, function(units, drawn) compute(drawn), RESAMPLE_COUNT, strata = strata, simple = is_large)
  fit$t[!is.na(fit$t)]
}

# Returns the estimate in each resample of subjects.
draw_replicates <- function(sides, spec) {
  spec$is_resample <- TRUE
  query <- paste0("query.", spec$name)
  # The text of the data file is not needed, and is slow to copy.
  sides <- lapply(sides, function(side) side[!grepl("^(source|included|result|classification)[.]", names(side))])
  units <- unique(unlist(lapply(sides, function(side) side$unit)))
  records_by_unit <- lapply(sides, function(side) split(seq_len(nrow(side)), factor(side$unit, units)))
  compute_estimate <- function(drawn) combine_estimates(Map(function(side, records) {
    resample <- side[unlist(records[drawn], use.names = FALSE), ]
    resample$unit <- rep(seq_along(drawn), lengths(records[drawn]))
    # A query that is drawn twice counts as two.
    if (query %in% names(side)) resample[[query]] <- get_numbers(resample, query) * length(drawn) + resample$unit
    build_statistic(resample, spec)
  }, sides, records_by_unit), spec)
  resample_units(units, compute_estimate, sides, spec)
}

# The quantiles of `replicates` at `levels`. Their tolerance spans 4 standard errors of the difference between the two
# programs' levels, taken on the normal scale.
build_quantile_interval <- function(replicates, levels, sides, spec, error_factor = 1) {
  variances <- levels * (1 - levels) * (1 / length(replicates) + 1 / spec$plan$bootstrap$resamples)
  margins <- 4 * error_factor * sqrt(variances) / dnorm(qnorm(levels))
  get_quantiles <- function(shifts) quantile(replicates, pnorm(qnorm(levels) + shifts), names = FALSE, type = 1)
  # planlock moves a limit that ties with the estimate to the next value that it happened to draw.
  estimate <- combine_estimates(lapply(sides, attr, "statistic"), spec)
  if (any(abs(get_quantiles(c(1, -1) * margins) - estimate) < 1e-12)) stop_uncovered("a limit ties with the estimate")
  limits <- get_quantiles(0)
  # Far in a tail the margin passes the last replicate, so it is also extrapolated from the distance to the median.
  extrapolated <- margins * (limits - median(replicates)) / qnorm(levels)
  tolerance <- pmax(limits - get_quantiles(-margins), get_quantiles(margins) - limits, extrapolated, na.rm = TRUE)
  build_interval(limits, "boot::boot", monte_carlo_error = tolerance)
}

define_interval("bootstrap_percentile", function(spec) TRUE, function(sides, spec) {
  build_quantile_interval(draw_replicates(sides, spec), pnorm(c(-1, 1) * get_critical_value(spec)), sides, spec)
})

# The studentised bootstrap (Davison and Hinkley 1997, section 5.2), from each subject's total and number of records.
define_interval("bootstrap_t", function(spec) spec$comparison_kind == "single", function(sides, spec) {
  statistic <- attr(sides[[1]], "statistic")
  units <- unique(statistic$unit)
  totals <- sum_by_unit(statistic$values, statistic$unit)
  sizes <- sum_by_unit(1 + 0 * statistic$unit, statistic$unit)
  compute_error <- function(drawn, mean) sqrt(sum((totals[drawn] - mean * sizes[drawn])^2)) / sum(sizes[drawn])
  pivots <- resample_units(units, function(drawn) {
    mean <- sum(totals[drawn]) / sum(sizes[drawn])
    if (mean == statistic$estimate) 0 else (mean - statistic$estimate) / compute_error(drawn, mean)
  }, sides, spec)
  replicates <- statistic$estimate - compute_error(seq_along(units), statistic$estimate) * pivots
  levels <- pnorm(c(-1, 1) * get_critical_value(spec))
  build_quantile_interval(clip_values(replicates, get_bounds(spec)), levels, sides, spec)
})

# Efron 1987. The acceleration comes from the subjects' influences.
define_interval("bootstrap_bca", function(spec) TRUE, function(sides, spec) {
  statistics <- lapply(sides, attr, "statistic")
  replicates <- draw_replicates(sides, spec)
  differences <- round(replicates - combine_estimates(statistics, spec), 12)
  bias <- qnorm(mean(differences < 0) + mean(differences == 0) / 2)
  if (is.null(statistics[[1]]$influence)) stop_uncovered("this script has no influences for ", spec$endpoint$metric)
  influence <- sum_by_unit(statistics[[1]]$influence, statistics[[1]]$unit)
  if (length(sides) == 2) {
    gradient <- get_gradient(statistics[[1]], statistics[[2]], spec)
    influence <- get_side_influences(statistics[[1]], statistics[[2]]) %*% (gradient * c(1, -1))
  }
  acceleration <- if (any(influence != 0)) sum(influence^3) / (6 * sum(influence^2)^1.5) else 0
  shifted <- bias + c(-1, 1) * get_critical_value(spec)
  # The bias is estimated from the resamples too, which adds to the error.
  levels <- pnorm(bias + shifted / (1 - acceleration * shifted))
  build_quantile_interval(replicates, levels, sides, spec, error_factor = 1.4)
})
