# ---- Intervals on a transformed scale, and on the cluster jackknife ----

# With fewer subjects than this in a class, planlock's documentation names a fallback for several methods.
MIN_SUBJECT_COUNT <- 20
# clubSandwich forms a matrix of clusters by clusters.
MAX_CLUBSANDWICH_CLUSTER_COUNT <- 1500

is_inside_bounds <- function(estimates, bounds) all(estimates > bounds[1] + 1e-12 & estimates < bounds[2] - 1e-12)
has_few_clusters <- function(...) min(sapply(list(...), function(side) count_units(side$unit))) < MIN_SUBJECT_COUNT
count_smallest_class <- function(statistic) {
  classes <- if (is.null(statistic$parts)) statistic$is_positive %||% 1 else statistic$side$y
  min(sapply(split(statistic$unit, classes), count_units))
}
apply_fallback <- function(method, statistics, spec) {
  sides <- lapply(statistics, function(statistic) structure(list(), statistic = statistic))
  interval <- find_interval(method, spec)$compute(sides, spec)
  interval$source <- paste0(interval$source, " (the fallback ", method, ")")
  interval
}

# The t interval on the log scale if there is no upper bound, and otherwise on the logit scale within `bounds`.
compute_link_limits <- function(estimate, variance, spec, df, bounds = 0:1) {
  if (bounds[2] == Inf) return(exp(compute_wald_limits(log(estimate), variance / estimate^2, spec, df)))
  position <- (estimate - bounds[1]) / diff(bounds)
  logit_variance <- variance / (diff(bounds) * position * (1 - position))^2
  bounds[1] + diff(bounds) * plogis(compute_wald_limits(qlogis(position), logit_variance, spec, df))
}

# The cluster jackknife (CR3) variance of the sum of `coefficients` times `means`, with Satterthwaite's degrees of
# freedom (Bell and McCaffrey 2002).
compute_jackknife_variance <- function(means, coefficients = 1) {
  unit <- unlist(lapply(means, function(mean) mean$unit))
  values <- as.numeric(unlist(lapply(means, function(mean) mean$values)))
  is_first <- seq_along(unit) <= length(means[[1]]$unit)
  if (count_units(unit) <= MAX_CLUBSANDWICH_CLUSTER_COUNT && var(values) > 0) {
    require_package("clubSandwich")
    # In this design the first coefficient is the requested sum.
    design <- cbind(is_first / coefficients[1])
    if (length(means) == 2) design <- cbind(design, (!is_first) - is_first * coefficients[2] / coefficients[1])
    fit <- clubSandwich::conf_int(lm(values ~ 0 + design), vcov = "CR3", cluster = unit, test = "Satterthwaite")
    return(list(variance = fit$SE[1]^2, df = fit$df[1], source = "clubSandwich::conf_int"))
  }
  sum_by_cluster <- function(get_values) {
    sapply(means, function(mean) sum_by_unit(get_values(mean), mean$unit, unique(unit)))
  }
  sizes <- sum_by_cluster(function(mean) 1 + 0 * mean$unit)
  totals <- colSums(sizes)[col(sizes)]
  factors <- coefficients[col(sizes)] / (1 - sizes / totals)
  diagonal <- rowSums((factors / totals)^2 * sizes)
  vectors <- factors * sizes / totals^1.5
  squares <- rowSums(vectors^2)
  list(
    variance = sum(rowSums(factors * sum_by_cluster(function(mean) mean$influence))^2),
    df = sum(diagonal - squares)^2 / (sum(diagonal * (diagonal - 2 * squares)) + sum(crossprod(vectors)^2)),
    source = PLAIN_R
  )
}

define_method("jackknife_logit", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  p <- proportion$estimate
  if (has_few_clusters(proportion)) return(apply_fallback("guarded_wilson", list(proportion), spec))
  if (p %in% 0:1) return(apply_fallback("clopper_pearson", list(proportion), spec))
  jackknife <- compute_jackknife_variance(list(proportion))
  variance <- max(jackknife$variance, p * (1 - p) / length(proportion$unit))
  build_interval(compute_link_limits(p, variance, spec, jackknife$df), jackknife$source)
})
define_method("jackknife_logit", "single", "mean", function(statistic, spec) {
  bounds <- get_bounds(spec)
  if (!has_few_clusters(statistic) && compute_sandwich_variance(statistic) > 1e-24) {
    jackknife <- compute_jackknife_variance(list(statistic))
    limits <- compute_link_limits(statistic$estimate, jackknife$variance, spec, jackknife$df, bounds)
    return(build_interval(limits, jackknife$source))
  }
  rescaled <- build_mean_statistic((statistic$values - bounds[1]) / diff(bounds), statistic$unit)
  interval <- apply_fallback("betting", list(rescaled), spec)
  build_interval(bounds[1] + diff(bounds) * interval$limits, interval$source)
})
define_method("jackknife", c("paired", "unpaired"), c(PROPORTION_FAMILIES, "mean"), function(first, second, spec) {
  jackknife <- compute_jackknife_variance(list(first, second), get_gradient(first, second, spec) * c(1, -1))
  build_interval(compute_contrast_limits(first, second, spec, jackknife$variance, jackknife$df), jackknife$source)
})

# The jackknife variance of a mean over that for independent records, at least 1 (Rao and Scott 1992).
compute_jackknife_effect <- function(values, unit) {
  jackknife <- compute_jackknife_variance(list(build_mean_statistic(values, unit)))
  jackknife$effect <- max(jackknife$variance * length(values) / mean((values - mean(values))^2), 1, na.rm = TRUE)
  jackknife$source <- paste0(jackknife$source, ", then a score interval in plain R")
  jackknife
}
define_method("rao_scott", "paired", "proportion", function(first, second, spec) {
  if (has_few_clusters(first)) return(apply_fallback("clustered_score", list(first, second), spec))
  weights <- get_score_weights(first, second, spec)
  jackknife <- compute_jackknife_effect(weights[1] * first$values - weights[2] * second$values, first$unit)
  build_interval(compute_paired_score_limits(first, second, spec, jackknife$effect, jackknife$df), jackknife$source)
})
define_method("rao_scott", "unpaired", PROPORTION_FAMILIES, function(first, second, spec) {
  if (has_few_clusters(first, second)) return(apply_fallback("clustered_score", list(first, second), spec))
  sides <- lapply(list(first, second), function(side) compute_jackknife_effect(side$values, side$unit))
  n <- c(length(first$values) / sides[[1]]$effect, length(second$values) / sides[[2]]$effect)
  critical <- get_critical_value(spec, min(sides[[1]]$df, sides[[2]]$df))
  inflation <- compute_covariance_factor(first, second, spec)
  limits <- compute_score_limits(get_estimates(first, second), n, spec$scale, critical, inflation, "full")
  build_interval(limits, sides[[1]]$source)
})

infer_delta_method <- function(statistic, spec) {
  bounds <- get_bounds(spec)
  variance <- compute_sandwich_variance(statistic)
  has_enough_subjects <- count_smallest_class(statistic) >= MIN_SUBJECT_COUNT
  if (is_inside_bounds(statistic$estimate, bounds) && has_enough_subjects && variance > 1e-20) {
    limits <- compute_link_limits(statistic$estimate, variance, spec, get_sandwich_df(statistic), bounds)
    return(build_interval(limits, PLAIN_R))
  }
  fallback <- switch(spec$family,
    f1 = "jaccard_wilson", balanced_accuracy = "mee", likelihood_ratio = , predictive_value_at_prevalence = "koopman",
    "guarded_wilson"
  )
  apply_fallback(fallback, list(statistic), spec)
}
define_method("delta_method", "single", NULL, function(statistic, spec) {
  interval <- infer_delta_method(statistic, spec)
  if (spec$family %in% c("class_kappa", "average_score")) {
    # The lower limit is at most that of an estimate of 1.
    perfect <- modifyList(statistic, list(estimate = 1, influence = 0 * statistic$influence))
    interval$limits[1] <- min(interval$limits[1], apply_fallback("guarded_wilson", list(perfect), spec)$limits[1])
  }
  interval
})
define_method("delta_method", c("paired", "unpaired"), NULL, function(first, second, spec) {
  if (is.null(first$influence)) stop_uncovered("this script has no influences for ", spec$endpoint$metric)
  influence <- get_side_influences(first, second) %*% (get_gradient(first, second, spec) * c(1, -1))
  df <- length(influence) - 1
  build_interval(compute_contrast_limits(first, second, spec, sum(influence^2) * (df + 1) / df, df), PLAIN_R)
})

# With probability alpha, a sample of n subjects has none of a fraction 1 - alpha^(1/n) that the model ranks last.
compute_exact_auc_limits <- function(auc, spec) {
  factor <- ((1 - spec$confidence) / 2)^(1 / count_smallest_class(auc))
  c(auc$estimate * factor, 1 - (1 - auc$estimate) * factor)
}
get_auc_source <- function(spec) if (spec$clustered) PLAIN_R else "pROC::var, then the limits in plain R"
define_method("capped_logit", "single", "auc", function(auc, spec) {
  build_interval(range(compute_logit_limits(auc, spec), compute_exact_auc_limits(auc, spec)), get_auc_source(spec))
})

# Returns `compute_limits(spec)`, corrected so that no limit moves inward as the confidence level rises. The levels that
# it compares are those at normal quantiles of 0.25, 0.5, and so on.
compute_nested_limits <- function(compute_limits, spec) {
  step_count <- floor(get_critical_value(spec) / 0.25)
  distances <- sapply(c(2 * pnorm(0.25 * seq_len(step_count + 1)) - 1, spec$confidence), function(confidence) {
    c(-1, 1) * compute_limits(replace(spec, "confidence", confidence))
  })
  c(-1, 1) * apply(distances, 1, function(distance) {
    max(min(distance[step_count + 2], max(distance[seq_len(step_count + 1)])), distance[seq_len(step_count)])
  })
}

compute_auc_mover_interval <- function(first, second, spec) {
  aucs <- list(first, second)
  variances <- sapply(aucs, compute_auc_variance)
  correlation <- min(compute_side_correlation(first, second), 1 - 1e-9)
  limits <- compute_nested_limits(function(spec) {
    own <- Map(function(auc, variance) {
      compute_logit_limits(auc, spec, variance) %||% compute_exact_auc_limits(auc, spec)
    }, aucs, variances)
    compute_mover_limits(get_estimates(first, second), own[[1]], own[[2]], spec, correlation)
  }, spec)
  build_interval(limits, get_auc_source(spec))
}
define_method("mover", c("paired", "unpaired"), "auc", compute_auc_mover_interval)

# Krinsky and Robb 1986: quantiles of the contrast if the logits of the two estimates are bivariate normal.
# NULL where an estimate is on a bound, or where a side or the contrast has no variance.
compute_logit_normal_limits <- function(first, second, spec, variances) {
  bounds <- get_bounds(spec)
  estimates <- get_estimates(first, second)
  correlation <- compute_side_correlation(first, second)
  if (min(variances) < 1e-20 || !is_inside_bounds(estimates, bounds) || abs(correlation) >= 1 - 1e-9) return(NULL)
  positions <- (estimates - bounds[1]) / diff(bounds)
  errors <- sqrt(variances) / (diff(bounds) * positions * (1 - positions))
  nodes <- seq(-8, 8, by = 0.05)
  # The normal score of the probability that side `index` minus, or over, the other side is below `null`.
  compute_tail_score <- function(index, null) {
    others <- plogis(qlogis(positions[3 - index]) + errors[3 - index] * nodes)
    thresholds <- clip_values(if (spec$scale == "ratio") others * null else others + null / diff(bounds), 0:1)
    means <- qlogis(positions[index]) + correlation * errors[index] * nodes
    tails <- pnorm(qlogis(thresholds), means, errors[index] * sqrt(1 - correlation^2))
    qnorm(clip_values(weighted.mean(tails, dnorm(nodes)), c(1e-300, 0.5)))
  }
  estimate <- combine_estimates(list(first, second), spec)
  critical <- get_critical_value(spec, min(count_smallest_class(first), count_smallest_class(second)) - 1)
  invert_test(function(null) {
    if (null < estimate) return(-compute_tail_score(1, null))
    compute_tail_score(2, if (spec$scale == "ratio") 1 / null else -null)
  }, estimate, get_estimand_bounds(spec), critical)
}
define_method("logit_normal", c("paired", "unpaired"), NULL, function(first, second, spec) {
  sides <- list(first, second)
  if (spec$family == "auc") {
    limits <- compute_logit_normal_limits(first, second, spec, sapply(sides, compute_auc_variance))
    return(if (is.null(limits)) apply_fallback("mover", sides, spec) else build_interval(limits, get_auc_source(spec)))
  }
  has_enough_subjects <- min(sapply(sides, count_smallest_class)) >= MIN_SUBJECT_COUNT
  variances <- sapply(sides, compute_sandwich_variance)
  limits <- if (has_enough_subjects) compute_logit_normal_limits(first, second, spec, variances)
  if (is.null(limits)) apply_fallback("tilted_score", sides, spec) else build_interval(limits, PLAIN_R)
})
