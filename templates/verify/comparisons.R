# ---- Comparisons of two models or two arms ----

COMPARISONS <- c("paired", "unpaired")
get_estimates <- function(first, second) c(first$estimate, second$estimate)

# The absolute derivatives, by each estimate, of their difference or of the logarithm of their ratio.
get_gradient <- function(first, second, spec) if (spec$scale == "ratio") 1 / get_estimates(first, second) else c(1, 1)
# Each unit's influence on the two estimates, as two columns.
get_side_influences <- function(first, second) {
  units <- union(first$unit, second$unit)
  cbind(sum_by_unit(first$influence, first$unit, units), sum_by_unit(second$influence, second$unit, units))
}
compute_side_correlation <- function(first, second) {
  products <- crossprod(get_side_influences(first, second))
  if (prod(diag(products)) > 0) clip_values(products[1, 2] / sqrt(prod(diag(products))), c(-1, 1)) else 0
}
# Wald limits for the difference or ratio. `variance` is that of the difference, or of the logarithm of the ratio.
compute_contrast_limits <- function(first, second, spec, variance, df = Inf) {
  if (spec$scale == "ratio") return(exp(compute_wald_limits(log(first$estimate / second$estimate), variance, spec, df)))
  compute_wald_limits(first$estimate - second$estimate, variance, spec, df)
}

# The method of variance estimates recovery (Zou and Donner 2008), from each side's own limits.
compute_mover_limits <- function(estimates, first_limits, second_limits, spec, correlation = 0) {
  compute_lower_limit <- function(estimates, lower, upper) {
    distances <- pmax(c(estimates[1] - lower, upper - estimates[2]), 0)
    if (spec$scale != "ratio") {
      if (any(distances == Inf)) return(-Inf)
      return(estimates[1] - estimates[2] - sqrt(max(sum(distances^2) - 2 * correlation * prod(distances), 0)))
    }
    if (distances[1] >= estimates[1] || distances[2] == Inf) return(0)
    squares <- estimates^2 - distances^2
    product <- prod(estimates) - correlation * prod(distances)
    squares[1] / (product + sqrt(max(product^2 - prod(squares), 0)))
  }
  swapped <- compute_lower_limit(rev(estimates), second_limits[1], first_limits[2])
  lower <- compute_lower_limit(estimates, first_limits[1], second_limits[2])
  c(lower, if (spec$scale == "ratio") 1 / swapped else -swapped)
}

# Tango's (1998) limits for a paired difference, or Nam and Blackwelder's (2002) for a ratio, with counts over `effect`.
compute_paired_score_limits <- function(first, second, spec, effect = 1, df = Inf) {
  n <- length(first$values) / effect
  both <- sum(first$values & second$values) / effect
  solve_quadratic <- function(a, b, c) (sqrt(b^2 - 4 * a * c) - b) / (2 * a)
  compute_tango_z <- function(null, only) {
    if (null < 0) return(-compute_tango_z(-null, rev(only)))
    fitted <- solve_quadratic(2 * n, (2 * n - only[1] + only[2]) * null - sum(only), -only[2] * null * (1 - null))
    (only[1] - only[2] - n * null) / sqrt(max(n * (2 * fitted + null * (1 - null)), 1e-300))
  }
  compute_ratio_z <- function(null, only) {
    if (null < 1) return(-compute_ratio_z(1 / null, rev(only)))
    either <- both + sum(only)
    linear_term <- (both + only[2]) * null^2 - either - only[2]
    fitted <- solve_quadratic(n * (1 + null), linear_term, only[2] * (1 - null) * either / n)
    (both + only[1] - null * (both + only[2])) / sqrt(max(n * (1 + null) * fitted + either * (null - 1), 1e-300))
  }
  only <- c(sum(first$values), sum(second$values)) / effect - both
  compute_z <- if (spec$scale == "ratio") compute_ratio_z else compute_tango_z
  estimate <- combine_estimates(list(first, second), spec)
  invert_test(function(null) compute_z(null, only), estimate, get_estimand_bounds(spec), get_critical_value(spec, df))
}
for (method in c("tango", "nam_blackwelder")) {
  define_method(method, "paired", "proportion", function(first, second, spec) {
    build_interval(compute_paired_score_limits(first, second, spec), PLAIN_R)
  })
}

# Miettinen and Nurminen 1985: the score interval with its variance times N / (N - 1). With the full correction for
# skewness it is Laud's (2017) SCAS.
define_score_method <- function(method, correction, source) {
  define_method(method, "unpaired", PROPORTION_FAMILIES, function(first, second, spec) {
    n <- c(length(first$values), length(second$values))
    critical <- get_critical_value(spec)
    inflation <- sum(n) / (sum(n) - 1)
    limits <- compute_score_limits(get_estimates(first, second), n, spec$scale, critical, inflation, correction)
    build_interval(limits, source)
  })
}
define_score_method("miettinen_nurminen", "none", PLAIN_R)
define_score_method("scas", "full", PLAIN_R)
define_score_method("guarded_score", "widening", OWN_METHOD)

define_method("newcombe", "unpaired", PROPORTION_FAMILIES, function(first, second, spec) {
  limits <- lapply(list(first, second), compute_effective_wilson_limits, spec)
  build_interval(compute_mover_limits(get_estimates(first, second), limits[[1]], limits[[2]], spec), PLAIN_R)
})
compute_wald_contrast <- function(first, second, spec) {
  influence <- get_side_influences(first, second) %*% (get_gradient(first, second, spec) * c(1, -1))
  build_interval(compute_contrast_limits(first, second, spec, sum(influence^2)), PLAIN_R)
}
for (method in c("wald", "log_wald")) define_method(method, COMPARISONS, PROPORTION_FAMILIES, compute_wald_contrast)

# The variance of a total over subjects divided by that over records, each with one unobserved subject; at least 1.
compute_design_effect <- function(values, unit) {
  statistic <- build_mean_statistic(values, unit)
  by_subject <- compute_sandwich_variance(statistic) * length(unit)^2 + length(unit) / compute_kish_size(unit)
  max(by_subject / (sum((values - mean(values))^2) + 1), 1)
}
get_score_weights <- function(first, second, spec) {
  estimates <- get_estimates(first, second)
  if (spec$scale == "ratio" && all(estimates > 0)) rev(estimates) / max(estimates) else c(1, 1)
}
# The factor by which subjects with records on both sides change the variance.
compute_covariance_factor <- function(first, second, spec) {
  weights <- get_score_weights(first, second, spec)
  errors <- get_side_influences(first, second) %*% diag(weights)
  unobserved <- weights / c(compute_kish_size(first$unit), compute_kish_size(second$unit))
  1 - 2 * sum(errors[, 1] * errors[, 2]) / (sum(errors^2) + sum(unobserved^2))
}
define_method("clustered_score", "paired", "proportion", function(first, second, spec) {
  weights <- get_score_weights(first, second, spec)
  effect <- compute_design_effect(weights[1] * first$values - weights[2] * second$values, first$unit)
  build_interval(compute_paired_score_limits(first, second, spec, effect, get_sandwich_df(first)), OWN_METHOD)
})
define_method("clustered_score", "unpaired", PROPORTION_FAMILIES, function(first, second, spec) {
  sides <- list(first, second)
  n <- vapply(sides, function(side) length(side$values) / compute_design_effect(side$values, side$unit), 0)
  inflation <- compute_covariance_factor(first, second, spec)
  critical <- get_critical_value(spec, min(vapply(sides, get_sandwich_df, 0)))
  limits <- compute_score_limits(get_estimates(first, second), n, spec$scale, critical, inflation, "widening")
  build_interval(limits, OWN_METHOD)
})

# Welch's interval from each side's variance. Subjects with records on both sides add a covariance.
compute_welch_limits <- function(first, second, spec, variances) {
  variances <- variances * get_gradient(first, second, spec)^2
  df <- sum(variances)^2 / sum(variances^2 / c(get_sandwich_df(first), get_sandwich_df(second)))
  variance <- sum(variances) - 2 * compute_side_correlation(first, second) * sqrt(prod(variances))
  compute_contrast_limits(first, second, spec, variance, min(df, count_units(c(first$unit, second$unit)) - 1))
}
define_method("t", COMPARISONS, "mean", function(first, second, spec) {
  is_paired <- spec$comparison_kind == "paired"
  if (spec$scale == "difference" && !spec$clustered) {
    test <- t.test(first$values, second$values, paired = is_paired, conf.level = spec$confidence)
    return(build_interval(test$conf.int, "stats::t.test"))
  }
  if (!is_paired) {
    variances <- sapply(list(first, second), function(side) compute_clustered_mean_variance(side$values, side$unit))
    return(build_interval(compute_welch_limits(first, second, spec, variances), "sandwich::vcovCL"))
  }
  gradient <- get_gradient(first, second, spec)
  variance <- compute_clustered_mean_variance(gradient[1] * first$values - gradient[2] * second$values, first$unit)
  build_interval(compute_contrast_limits(first, second, spec, variance, get_sandwich_df(first)), "sandwich::vcovCL")
})

define_method("guarded_t", COMPARISONS, "mean", function(first, second, spec) {
  influence <- get_side_influences(first, second) %*% (get_gradient(first, second, spec) * c(1, -1))
  limits <- if (spec$comparison_kind == "paired") {
    n <- length(influence)
    compute_contrast_limits(first, second, spec, sum(influence^2) * n / (n - 1), n - 1)
  } else {
    compute_welch_limits(first, second, spec, sapply(list(first, second), function(side) var(side$values) / length(side$values)))
  }
  build_interval(limits * exp(range(influence) * if (spec$comparison_kind == "paired") 2 / 3 else 1 / 2), OWN_METHOD)
})

for (method in c("delong", "obuchowski")) define_method(method, COMPARISONS, "auc", function(first, second, spec) {
  if (spec$comparison_kind == "unpaired") {
    limits <- compute_welch_limits(first, second, spec, c(compute_auc_variance(first), compute_auc_variance(second)))
    return(build_interval(limits, if (spec$clustered) PLAIN_R else "pROC::var"))
  }
  if (spec$scale == "difference" && !spec$clustered) {
    curves <- lapply(list(first$side, second$side), build_proc_curve)
    test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE, conf.level = spec$confidence)
    return(build_interval(test$conf.int, "pROC::roc.test"))
  }
  gradient <- get_gradient(first, second, spec)
  variance <- compute_placement_variance(first, gradient[1] * first$influence - gradient[2] * second$influence)$variance
  build_interval(compute_contrast_limits(first, second, spec, variance), PLAIN_R)
})

define_method("opposite_limits", COMPARISONS, "ece", function(first, second, spec) {
  limits <- lapply(list(first, second), compute_folded_normal_limits, spec)
  build_interval(compute_mover_limits(get_estimates(first, second), limits[[1]], limits[[2]], spec, -1), OWN_METHOD)
})

# ---- planlock's tilted score interval ----

split_units_by_class <- function(statistic) {
  if (is.null(statistic$is_positive)) return(list(statistic$unit))
  list(statistic$unit[statistic$is_positive], statistic$unit[!statistic$is_positive])
}

# The change in the estimate if the outputs of one subject became incorrect.
compute_max_influence <- function(statistic, spec) {
  if (!is.null(statistic$max_influence)) return(statistic$max_influence)
  units <- split_units_by_class(statistic)
  fractions <- vapply(units, function(unit) if (length(unit)) 1 / compute_kish_size(unit) else 0, 0)
  influence <- sum_by_unit(statistic$influence, statistic$unit)
  observed <- max(abs(influence - median(influence)))
  if (!is.null(statistic$parts)) {
    return(max(observed, statistic$class_weights * vapply(statistic$parts, compute_max_influence, 0, spec)))
  }
  if (isTRUE(statistic$is_table)) {
    # In each class, the smaller of the changes that reversing one result makes.
    counts <- colSums(statistic$terms)
    changes <- vapply(list(c(-1, 1, 0, 0), c(1, -1, 0, 0), c(0, 0, 1, -1), c(0, 0, -1, 1)), function(flip) {
      if (any(counts + flip < 0)) NA else abs(statistic$formula(counts + flip) - statistic$estimate)
    }, 0)
    steps <- pmin(changes[c(1, 3)], changes[c(2, 4)], na.rm = TRUE)
    return(max(ifelse(is.finite(steps), steps, 0) * fractions * lengths(units)))
  }
  switch(spec$endpoint$metric,
    auc = max(fractions) / 2,
    partial_auc = max(fractions) * (1 - spec$endpoint$min_specificity),
    average_precision = fractions[1],
    sensitivity_at_specificity = , specificity_at_sensitivity = max(fractions[1], observed),
    if (is.logical(statistic$values)) fractions[1] else observed
  )
}

# The second derivative of the estimate by t under the weights 1 + t `errors`, which has one value for each record.
compute_curvature <- function(statistic, errors, largest_error) {
  if (!is.null(statistic$values)) {
    statistic$terms <- cbind(statistic$values, 1)
    statistic$formula <- function(totals) totals[1] / totals[2]
  }
  if (is.null(statistic$terms) || largest_error == 0) return(0)
  step <- 0.01 / largest_error
  estimates <- vapply(-1:1, function(t) statistic$formula(colSums(statistic$terms * (1 + t * step * errors))), 0)
  sum(c(1, -2, 1) * estimates) / step^2
}

# Whether one step of a median or of a point of the ROC curve, near the estimate, spans a standard error.
has_large_step <- function(statistic, spec) {
  if (spec$family == "median") {
    x <- sort(statistic$side$x)
    ends <- x[1 + round((length(x) - 1) * clip_values(0.5 + c(-1, 1) / sqrt(length(x)), 0:1))]
    return(max(rle(x[x >= ends[1] & x <= ends[2]])$lengths) - 1 >= sqrt(length(x)) / 2)
  }
  with(statistic$curve, {
    is_near <- false_rates[-1] >= statistic$window[1] & head(false_rates, -1) <= statistic$window[2] & negatives > 0
    max(positives[is_near], 0) >= sqrt(sum(positives)) / 2
  })
}

# Inverts x / sqrt(V + k |x|), where x is the estimate minus the null value and k the growth of the variance toward it.
define_method("tilted_score", COMPARISONS, NULL, function(first, second, spec) {
  sides <- list(first, second)
  gradient <- get_gradient(first, second, spec)
  counts <- vapply(sides, function(side) min(vapply(split_units_by_class(side), count_units, 0)), 0)
  influences <- get_side_influences(first, second) %*% diag(gradient * sqrt(counts / (counts - 1)))
  errors <- influences[, 1] - influences[, 2]
  variance <- sum(errors^2)
  max_influence <- max(gradient * vapply(sides, compute_max_influence, 0, spec))
  units <- union(first$unit, second$unit)
  curvatures <- sapply(sides, function(side) compute_curvature(side, errors[match(side$unit, units)], max(abs(errors))))
  curvature <- sum(c(1, -1) * gradient * curvatures)
  if (spec$scale == "ratio") curvature <- curvature - variance * sum(errors * rowSums(influences))
  growth <- pmax((max_influence^3 + c(-1, 1) * (sum(errors^3) + 2 * curvature)) / (variance + max_influence^2), 0)
  # The positive root of x^2 = t^2 (V + k x), on each side.
  square <- get_critical_value(spec, min(counts) - 1)^2
  shifts <- c(-1, 1) * (square * growth / 2 + sqrt((square * growth / 2)^2 + square * variance))
  estimate <- combine_estimates(sides, spec)
  limits <- if (spec$scale == "ratio") estimate * exp(shifts) else estimate + shifts
  if (spec$family %in% c("median", "curve_point") && any(vapply(sides, has_large_step, TRUE, spec))) {
    own <- lapply(sides, if (spec$family == "median") compute_order_limits else compute_profile_limits, spec)
    limits <- range(limits, compute_mover_limits(get_estimates(first, second), own[[1]], own[[2]], spec, -1))
  }
  build_interval(limits, OWN_METHOD)
})
