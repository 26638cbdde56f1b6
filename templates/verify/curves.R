# ---- Metrics of the ROC and precision-recall curves ----

build_proc_curve <- function(side) {
  pROC::roc(side$y, side$x, levels = 0:1, direction = "<", quiet = TRUE)
}

# The counts of each class at each distinct score from the highest down, and the rates after each, starting from 0.
tabulate_curve <- function(side) {
  rank <- match(side$x, sort(unique(side$x), decreasing = TRUE))
  positives <- tabulate(rank[side$y == 1], max(rank))
  negatives <- tabulate(rank[side$y == 0], max(rank))
  list(
    rank = rank, positives = positives, negatives = negatives,
    true_rates = c(0, cumsum(positives)) / sum(positives), false_rates = c(0, cumsum(negatives)) / sum(negatives)
  )
}

# `positive_slopes` and `negative_slopes` are the derivatives of `estimate` by each score's proportion of its class.
build_curve_statistic <- function(estimate, side, curve, positive_slopes, negative_slopes) {
  slopes <- ifelse(side$y == 1, positive_slopes[curve$rank], negative_slopes[curve$rank])
  influence <- (slopes - ave(slopes, side$y)) / ave(slopes, side$y, FUN = length)
  list(estimate = estimate, unit = side$unit, influence = influence, is_positive = side$y == 1, curve = curve)
}
get_midpoints <- function(rates) (rates[-1] + rates[-length(rates)]) / 2
has_both_classes <- function(side) all(0:1 %in% side$y)

# The slopes of the AUC are the placements of DeLong et al. (1988).
define_statistic("auc", function(side, spec) {
  if (!has_both_classes(side)) return(list(estimate = NaN, unit = side$unit))
  curve <- tabulate_curve(side)
  require_package("pROC")
  placements <- 1 - get_midpoints(curve$false_rates)
  area <- weighted.mean(placements, curve$positives)
  # pROC is too slow for thousands of resamples.
  if (!isTRUE(spec$is_resample)) area <- pROC::auc(build_proc_curve(side))
  build_curve_statistic(as.numeric(area), side, curve, placements, get_midpoints(curve$true_rates))
})

define_statistic("partial_auc", function(side, spec) {
  if (!has_both_classes(side)) return(list(estimate = NaN, unit = side$unit))
  require_package("pROC")
  specificity <- spec$endpoint$min_specificity
  area <- as.numeric(pROC::auc(build_proc_curve(side), partial.auc = c(1, specificity)))
  curve <- tabulate_curve(side)
  # The fraction of each piece of the curve that is in range, and the middle of that part.
  remaining <- round(1 - specificity - head(curve$false_rates, -1), 12)
  run <- diff(curve$false_rates)
  inside <- ifelse(run > 0, clip_values(remaining / run, 0:1), remaining > 0)
  height <- head(curve$true_rates, -1) + inside * diff(curve$true_rates) / 2
  top <- weighted.mean(inside, curve$positives)
  build_curve_statistic(area, side, curve, inside * (remaining - inside * run / 2), inside * (height - top))
})

define_statistic("average_precision", function(side, spec) {
  if (!has_both_classes(side)) return(list(estimate = NaN, unit = side$unit))
  curve <- tabulate_curve(side)
  called <- cumsum(curve$positives + curve$negatives)
  precision <- cumsum(curve$positives) / called
  estimate <- weighted.mean(precision, curve$positives)
  sum_below <- function(values) rev(cumsum(rev(values * curve$positives / called)))
  positive_slopes <- precision - estimate + sum_below(1 - precision)
  influence <- ifelse(side$y == 1, positive_slopes[curve$rank], -sum_below(precision)[curve$rank]) / sum(side$y)
  # The same mean without each positive in its own precision, which removes its upward bias.
  unbiased <- weighted.mean(ifelse(called > 1, (cumsum(curve$positives) - 1) / (called - 1), 1), curve$positives)
  list(estimate = estimate, unit = side$unit, influence = influence, is_positive = side$y == 1, unbiased = unbiased)
})

# The highest sensitivity among the thresholds whose specificity reaches the target.
build_point_statistic <- function(side, spec) {
  if (!has_both_classes(side)) return(list(estimate = NaN, unit = side$unit))
  curve <- tabulate_curve(side)
  allowed <- 1 - spec$endpoint$target
  is_called <- curve$false_rates[-1] <= allowed + 1e-12
  window <- clip_values(allowed + c(-2, 2) * sqrt(allowed * (1 - allowed) / sum(curve$negatives)), 0:1)
  slope <- diff(approx(curve$false_rates, curve$true_rates, window, ties = "ordered")$y) / diff(window)
  statistic <- build_curve_statistic(curve$true_rates[1 + sum(is_called)], side, curve, is_called, -slope * is_called)
  c(statistic, list(is_called = is_called[curve$rank], window = window))
}
define_statistic("sensitivity_at_specificity", build_point_statistic)
define_statistic("specificity_at_sensitivity", function(side, spec) {
  side[c("y", "x")] <- list(1 - side$y, -side$x)
  build_point_statistic(side, spec)
})

# Among tied scores the relevant records rank last, or first for a side that imputation favours.
define_statistic("recall_at_k", function(side, spec) {
  side$query <- get_numbers(side, "query", spec$name)
  side <- side[order(side$query, -side$x, ifelse(side$is_favoured, -side$y, side$y)), ]
  is_retrieved <- sequence(rle(side$query)$lengths) <= spec$endpoint$k
  recalls <- rowsum(side$y * is_retrieved, side$query) / rowsum(side$y, side$query)
  build_mean_statistic(recalls, side$unit[!duplicated(side$query)])
})

# Obuchowski's (1997) variance from the records' `influence`, with Welch's degrees of freedom.
# Without clusters it is DeLong's.
compute_placement_variance <- function(auc, influence = auc$influence) {
  sums <- rowsum(influence * cbind(auc$is_positive, !auc$is_positive), auc$unit)
  counts <- c(count_units(auc$unit[auc$is_positive]), count_units(auc$unit[!auc$is_positive]))
  parts <- colSums(sums^2) * counts / (counts - 1)
  list(
    variance = sum(parts) + 2 * sum(sums[, 1] * sums[, 2]) * nrow(sums) / (nrow(sums) - 1),
    df = min(sum(parts)^2 / sum(parts^2 / (counts - 1)), nrow(sums) - 1), counts = counts
  )
}
compute_auc_variance <- function(auc) {
  if (anyDuplicated(auc$unit)) return(compute_placement_variance(auc)$variance)
  pROC::var(build_proc_curve(auc$side), method = "delong")
}
# NULL where the variance is zero.
compute_logit_limits <- function(auc, spec, variance = compute_auc_variance(auc)) {
  if (variance < 1e-20) return(NULL)
  compute_link_limits(auc$estimate, variance, spec, compute_placement_variance(auc)$df)
}
# Method 5 of Newcombe 2006, for classes of `sizes`.
compute_newcombe_limits <- function(area, sizes, spec) invert_test(function(null) {
  factor <- 1 + (mean(sizes) - 1) * ((1 - null) / (2 - null) + null / (1 + null))
  (area - null) / sqrt(null * (1 - null) * factor / prod(sizes))
}, area, 0:1, get_critical_value(spec))

define_method("delong", "single", "auc", function(auc, spec) {
  limits <- pROC::ci.auc(build_proc_curve(auc$side), conf.level = spec$confidence, method = "delong")
  build_interval(limits[c(1, 3)], "pROC::ci.auc")
})
define_method("obuchowski", "single", "auc", function(auc, spec) {
  build_interval(compute_wald_limits(auc$estimate, compute_auc_variance(auc), spec), PLAIN_R)
})
define_method("newcombe", "single", "auc", function(auc, spec) {
  build_interval(compute_newcombe_limits(auc$estimate, as.numeric(table(auc$is_positive)), spec), PLAIN_R)
})
# The logit interval, widened to Newcombe's at each class's size over its design effect.
for (method in c("delong_logit", "obuchowski_logit")) define_method(method, "single", "auc", function(auc, spec) {
  sizes <- vapply(list(auc$is_positive, !auc$is_positive), function(class) {
    deviations <- auc$influence[class] * sum(class)
    typical_count <- sum(class) / compute_kish_size(auc$unit[class])
    by_subject <- sum(rowsum(deviations, auc$unit[class])^2) + typical_count^2 / 8
    sum(class) / max(by_subject / (sum(deviations^2) + typical_count / 8), 1)
  }, 0)
  build_interval(range(compute_logit_limits(auc, spec), compute_newcombe_limits(auc$estimate, sizes, spec)), OWN_METHOD)
})

compute_partial_auc_limits <- function(statistic, spec) {
  width <- 1 - spec$endpoint$min_specificity
  worst_size <- min(compute_class_kish_sizes(statistic) * c(1, width))
  compute_guarded_wilson_limits(statistic, spec, c(0, width), worst_size)
}
define_method("guarded_wilson", "single", "partial_auc", function(statistic, spec) {
  build_interval(compute_partial_auc_limits(statistic, spec), OWN_METHOD)
})

# Clopper and Pearson's limits at the guarded size, around the estimate and around its unbiased form.
compute_guarded_beta_limits <- function(statistic, spec, worst_size) {
  size <- compute_guarded_size(statistic$estimate, compute_sandwich_variance(statistic), worst_size, 1 / 4)
  critical <- get_critical_value(spec, get_sandwich_df(statistic))
  range(sapply(c(statistic$estimate, statistic$unbiased), compute_beta_limits, size, critical))
}
define_method("guarded_beta", "single", "average_precision", function(statistic, spec) {
  build_interval(compute_guarded_beta_limits(statistic, spec, min(compute_class_kish_sizes(statistic))), OWN_METHOD)
})

# Inverts the smallest sum, over thresholds, of the two classes' squared score statistics.
compute_profile_limits <- function(point, spec) with(point$curve, {
  allowed <- 1 - spec$endpoint$target
  sizes <- lapply(list(point$is_positive, !point$is_positive), function(class) {
    compute_effective_size(point$is_called[class], point$unit[class])
  })
  square_score <- function(gaps, p, size) pmax(gaps, 0)^2 * size$n / (p * (1 - p))
  invert_test(function(null) {
    above <- square_score(true_rates - null, null, sizes[[1]]) +
      square_score(allowed - c(false_rates[-1], 1), allowed, sizes[[2]])
    below <- square_score(null - true_rates, null, sizes[[1]]) +
      square_score(false_rates - allowed, allowed, sizes[[2]])
    sqrt(min(above)) - sqrt(min(below))
  }, point$estimate, 0:1, get_critical_value(spec, min(sizes[[1]]$df, sizes[[2]]$df)))
})
define_method("profile_score", "single", "curve_point", function(point, spec) {
  build_interval(compute_profile_limits(point, spec), OWN_METHOD)
})

# The subjects whose records are all of `class` and in no concordant pair with the other class, the most wrong first.
find_total_failures <- function(side, class) {
  error_rank <- tabulate_curve(side)$rank * (2 * class - 1)
  is_failure <- side$y == class & error_rank >= max(error_rank[side$y != class])
  sums <- rowsum(cbind(1, is_failure, error_rank), side$unit)
  sums <- sums[sums[, 1] == sums[, 2], , drop = FALSE]
  head(rownames(sums)[order(-sums[, 3] / sums[, 1], -sums[, 1])], max(count_units(side$unit[side$y == class]) - 2, 0))
}
# Lowers the lower limit to its minimum without up to 8 total failures.
compute_monotone_limits <- function(statistic, spec, compute_limits) {
  side <- statistic$side
  failures <- lapply(1:0, find_total_failures, side = side)
  limits <- compute_limits(statistic)
  for (i in 0:min(length(failures[[1]]), 8)) for (j in 0:min(length(failures[[2]]), 8 - i)) if (i + j > 0) {
    is_kept <- !as.character(side$unit) %in% c(head(failures[[1]], i), head(failures[[2]], j))
    limits[1] <- min(limits[1], compute_limits(METRICS[[spec$endpoint$metric]](side[is_kept, ], spec))[1])
  }
  limits
}
define_method("monotone_beta", "single", "average_precision", function(statistic, spec) {
  compute_limits <- function(part) compute_guarded_beta_limits(part, spec, min(compute_class_kish_sizes(part)))
  build_interval(compute_monotone_limits(statistic, spec, compute_limits), OWN_METHOD)
})
define_method("monotone_wilson", "single", "partial_auc", function(statistic, spec) {
  compute_limits <- function(part) compute_partial_auc_limits(part, spec)
  build_interval(compute_monotone_limits(statistic, spec, compute_limits), OWN_METHOD)
})
define_method("monotone_profile_score", "single", "curve_point", function(point, spec) {
  build_interval(compute_monotone_limits(point, spec, function(part) compute_profile_limits(part, spec)), OWN_METHOD)
})
