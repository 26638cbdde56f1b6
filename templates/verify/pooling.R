# ---- Random-effects pooling over the levels of a subgroup ----

get_pooling_link <- function(spec) {
  bounds <- get_estimand_bounds(spec)
  if (spec$comparison_kind != "single" && spec$scale == "difference") return(list(forward = identity, inverse = identity))
  if (spec$comparison_kind != "single" || identical(as.numeric(bounds), c(0, Inf))) return(list(forward = log, inverse = exp))
  if (!all(is.finite(bounds))) return(list(forward = identity, inverse = identity))
  if (all(bounds == c(-1, 1))) return(list(forward = atanh, inverse = tanh))
  list(forward = function(value) qlogis((value - bounds[1]) / diff(bounds)), inverse = function(value) bounds[1] + diff(bounds) * plogis(value))
}

# Counts are divided by any design effect. At 0% or 100% each subject counts once, and both counts gain one half.
compute_logit_proportion <- function(statistic) {
  p <- statistic$estimate
  size <- count_units(statistic$unit)
  if (p > 0 && p < 1 && size > 1) {
    size <- if (anyDuplicated(statistic$unit)) min(p * (1 - p) / compute_sandwich_variance(statistic), length(statistic$unit)) else size
  }
  counts <- size * c(p, 1 - p) + 0.5 * (p %in% 0:1)
  c(log(counts[1] / counts[2]), sum(1 / counts))
}

# Returns a level's estimate on the pooling scale and its variance. Unless both are finite, the level is omitted.
compute_level_estimate <- function(records, spec, result, link) {
  if (!nrow(records) || is.null(result$estimate)) return(c(NA, NA))
  level_spec <- replace(spec, "confidence", 0.95)
  recomputed <- find_verifier(spec)$compute(records, level_spec)
  if (diff(range(recomputed$estimate)) > 0) stop_uncovered("it imputes missing values in two directions")
  is_plain <- spec$comparison_kind == "single" && !spec$weighted
  if (is_plain && spec$family %in% c("proportion", "predictive_value")) return(compute_logit_proportion(get_level_statistic(recomputed)))
  if (is.null(result$lower) && is.null(result$upper)) return(c(NA, NA))
  estimate <- recomputed$estimate[1]
  centre <- link$forward(estimate)
  if (is_plain && spec$family == "auc") {
    return(c(centre, compute_placement_variance(get_level_statistic(recomputed))$variance / (estimate * (1 - estimate))^2))
  }
  interval <- recomputed$interval()
  is_bootstrap <- !is.null(interval$monte_carlo_error)
  if (is_bootstrap) {
    if (result$confidence != 0.95) stop_uncovered("its variances come from 95% bootstrap limits, which the results lack")
    reported_limits <- as.numeric(c(result$lower %||% NA, result$upper %||% NA))
    # R draws other resamples, so a level's reported limits are used if they agree within Monte Carlo error.
    if (are_equal(interval$limits, reported_limits, interval$monte_carlo_error)) interval$limits <- reported_limits
  }
  distances <- abs(link$forward(interval$limits) - centre)
  structure(c(centre, (mean(distances[is.finite(distances)]) / qnorm(0.975))^2), is_bootstrap = is_bootstrap)
}
get_level_statistic <- function(recomputed) {
  recomputed$statistics[[1]] %||% stop_uncovered("this script has no variance of a level in this design")
}

# REML. The criterion can have several local minima, so a grid brackets the least.
estimate_tau2 <- function(estimates, variances) {
  compute_deviance <- function(tau2) {
    weights <- 1 / (variances + tau2)
    log(sum(weights)) + sum(weights * (estimates - weighted.mean(estimates, weights))^2 - log(weights))
  }
  grid <- c(0, exp(seq(log(1e-4 * min(variances)), log(4 * (diff(range(estimates))^2 + max(variances))), length.out = 400)))
  bracket <- grid[clip_values(which.min(sapply(grid, compute_deviance)) + c(-1, 1), c(1, length(grid)))]
  tau2 <- optimize(compute_deviance, bracket, tol = 1e-12 * min(variances))$minimum
  if (tau2 < 1e-9 * min(variances)) 0 else tau2
}

# Hartung and Knapp's interval with at least Wald's standard error, and the prediction interval of Higgins et al. 2009.
verify_pooled_estimate <- function(listing, spec, results) {
  subgroup <- results$subgroups[[spec$pooling$subgroup]]
  result <- subgroup$pooled[[spec$name]]
  if (is.null(result)) stop_on_input("results.json has no ", spec$pooling$label)
  if (is.null(result$estimate)) stop_uncovered("the results have no pooled estimate")
  records <- select_records(listing, spec)
  record_levels <- get_texts(records, "subgroup", spec$pooling$subgroup)
  link <- get_pooling_link(spec)
  level_estimates <- lapply(unlist(spec$pooling$levels), function(level) {
    compute_level_estimate(records[record_levels == level, ], spec, subgroup$levels[[level]][[spec$name]], link)
  })
  inputs <- do.call(cbind, level_estimates)
  is_pooled <- is.finite(colSums(inputs)) & inputs[2, ] > 0
  estimates <- inputs[1, is_pooled]
  variances <- inputs[2, is_pooled]
  df <- length(estimates) - 1
  tau2 <- estimate_tau2(estimates, variances)
  weights <- 1 / (variances + tau2)
  centre <- weighted.mean(estimates, weights)
  variance <- max(sum(weights * (estimates - centre)^2) / df, 1) / sum(weights)
  cochran_q <- sum((estimates - weighted.mean(estimates, 1 / variances))^2 / variances)
  prediction <- if (df > 1) compute_wald_limits(centre, tau2 + variance, spec, df - 1) else c(NA, NA)
  values <- link$inverse(c(centre, compute_wald_limits(centre, variance, spec, df), prediction))
  bounds <- if (identical(spec$scale, "odds_ratio")) c(0, Inf) else get_estimand_bounds(spec)
  recomputed <- c(clip_values(values, bounds), tau2, 1 - df / max(cochran_q, df))
  keys <- c("estimate", "lower", "upper", "prediction_lower", "prediction_upper", "tau2", "i2")
  reported <- vapply(keys, function(key) as.numeric(result[[key]] %||% NA), 0)
  format_fit <- function(values) sprintf(
    "%s, prediction %.7g to %.7g, tau2 %.5g, I2 %.5g", format_values(values[1], values[2:3]), values[4], values[5], values[6], values[7]
  )
  # The errors of the levels' limits carry over to tau2 and I2 on the scale of the variances.
  is_equal <- are_equal(recomputed, reported, c(rep(1e-6 * abs(reported[3] - reported[2]), 5), 1e-5 * (tau2 + min(variances)), 1e-5))
  details <- c(paste("planlock:", format_fit(reported)), paste("R:       ", format_fit(recomputed)))
  status <- if (any(unlist(lapply(level_estimates, attr, "is_bootstrap")))) "MONTE CARLO" else "VERIFIED"
  list(status = if (is_equal) status else "DIFFERENT", details = details)
}
