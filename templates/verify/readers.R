# ---- Reader studies (Obuchowski and Rockette 1995; Hillis 2007) ----

allow_keys("reading_design")

build_reader_average <- function(side, spec) {
  spec$readers <- NULL
  readers <- lapply(split(side, get_numbers(side, "reader")), build_statistic, spec)
  get_field <- function(field) unlist(lapply(readers, function(reader) reader[[field]]), use.names = FALSE)
  list(
    estimate = mean(get_field("estimate")), unit = get_field("unit"),
    influence = get_field("influence") / length(readers), readers = readers
  )
}

# A standalone model at each reader's operating point. The readers' side reads results, and the model's side scores.
define_verifier(function(spec) spec$family == "matched_point", function(records, spec) {
  direction <- -get_better_direction(spec)
  has_imputed_outputs <- any(unlist(records[startsWith(names(records), "status.")]) %in% c("missing", "indeterminate"))
  if (identical(spec$endpoint$hypothesis$type, "equivalence") && has_imputed_outputs) {
    stop_uncovered("this script has no code for equivalence with missing outputs here")
  }
  model <- build_model_side(records, spec, spec$endpoint$model, direction)
  readers <- build_model_side(records, replace(spec, "input_kind", "call"), spec$endpoint$versus, -direction)
  model$reader_call <- readers$x
  compute_from_sides(list(model, readers), spec)
})
build_matched_sensitivity <- function(score, is_positive, reader_call, unit) {
  if (is.null(reader_call)) return(build_mean_statistic(ifelse(is_positive, score, NA), unit))
  negative_count <- sum(!is_positive)
  allowed <- sum(reader_call[!is_positive])
  is_called <- score > c(sort(score[!is_positive], decreasing = TRUE), -Inf)[allowed + 1]
  thresholds <- c(Inf, sort(unique(score), decreasing = TRUE))
  compute_rates <- function(scores) vapply(thresholds, function(threshold) mean(scores >= threshold), 0)
  half_width <- 2 * sqrt(allowed * (1 - allowed / negative_count) + 1)
  window <- clip_values((allowed + 2 + c(-1, 1) * half_width) / (negative_count + 4), 0:1)
  heights <- approx(compute_rates(score[!is_positive]), compute_rates(score[is_positive]), window, ties = "ordered")$y
  values <- ifelse(is_positive, is_called, diff(heights) / diff(window) * (reader_call - is_called))
  influence <- ave(values, is_positive, FUN = function(group) (group - mean(group)) / length(group))
  limiting_count <- min(sum(is_positive), negative_count)
  list(estimate = mean(is_called[is_positive]), unit = unit, influence = influence, limiting_count = limiting_count)
}
define_statistic("sensitivity_at_reader_specificity", function(side, spec) {
  build_matched_sensitivity(side$x, side$y == 1, side[["reader_call"]], side$unit)
})
define_statistic("specificity_at_reader_sensitivity", function(side, spec) {
  if (is.null(side[["reader_call"]])) return(build_matched_sensitivity(1 - side$x, side$y == 0, NULL, side$unit))
  build_matched_sensitivity(-side$x, side$y == 0, 1 - side$reader_call, side$unit)
})

# Returns the variance, with its degrees of freedom, of the sum of `coefficients` times the readers' `averages`.
compute_reader_variance <- function(averages, coefficients, spec) {
  cases <- unique(unlist(lapply(averages, function(average) average$unit)))
  # The jackknife over cases. Without one of the m cases of its class, a mean or an AUC moves by m / (m - 1) influences.
  get_deletion_effects <- function(reader) {
    if (!is.null(reader$deletion_effects)) return(sum_by_unit(reader$deletion_effects, unique(reader$unit), cases))
    class_sizes <- ave(reader$unit, reader$is_positive %||% (0 * reader$unit), FUN = length)
    sum_by_unit(reader$influence * class_sizes / (class_sizes - 1), reader$unit, cases)
  }
  combine_sides <- function(get_values) {
    Reduce(`+`, Map(function(average, factor) factor * sapply(average$readers, get_values), averages, coefficients))
  }
  covariances <- crossprod(combine_sides(get_deletion_effects)) * (1 - 1 / length(cases))
  if (spec$readers == "fixed") return(list(variance = mean(covariances), df = Inf))
  values <- combine_sides(function(reader) reader$estimate)
  reader_variance <- var(values) / length(values)
  variance <- reader_variance + max(mean(covariances[upper.tri(covariances)]), 0)
  df <- if (reader_variance > 1e-24) (length(values) - 1) * (variance / reader_variance)^2 else Inf
  list(variance = variance, df = df)
}

compute_reader_limits <- function(average, spec) {
  with(compute_reader_variance(list(average), 1, spec), compute_wald_limits(average$estimate, variance, spec, df))
}
compute_reader_contrast_limits <- function(first, second, spec) {
  contrast <- compute_reader_variance(list(first, second), get_gradient(first, second, spec) * c(1, -1), spec)
  compute_contrast_limits(first, second, spec, contrast$variance, contrast$df)
}
define_method("obuchowski_rockette", "single", NULL, function(average, spec) {
  build_interval(compute_reader_limits(average, spec), PLAIN_R)
})
define_method("obuchowski_rockette", c("paired", "unpaired"), NULL, function(first, second, spec) {
  build_interval(compute_reader_contrast_limits(first, second, spec), PLAIN_R)
})
define_method("obuchowski_rockette_hall", "single", NULL, function(average, spec) {
  build_interval(range(compute_reader_limits(average, spec), compute_hall_limits(average, spec)), OWN_METHOD)
})
define_method("obuchowski_rockette_skew", "single", NULL, function(average, spec) {
  if (all(abs(sum_by_unit(average$influence, average$unit)) <= 1e-9 * sum_by_unit(abs(average$influence), average$unit))) {
    return(build_interval(compute_reader_limits(average, spec), OWN_METHOD))
  }
  estimated <- compute_reader_variance(list(average), 1, spec)
  build_interval(compute_hall_limits(average, spec, estimated$variance, estimated$df), OWN_METHOD)
})

# Wilson's limits at the guarded size that `variance` implies.
compute_reader_wilson_limits <- function(average, spec, variance, df) {
  count_cases <- function(reader) reader$limiting_count %||% min(table(reader$is_positive %||% (0 * reader$unit)))
  case_counts <- vapply(average$readers, count_cases, 0)
  worst_size <- min(case_counts) * if (spec$family == "auc") 2 else 1
  size <- compute_guarded_size(average$estimate, variance, worst_size, 1 / 8)
  compute_wilson_limits(average$estimate, size, get_critical_value(spec, min(df, max(case_counts) - 1)))
}
define_method("obuchowski_rockette_wilson", "single", NULL, function(average, spec) {
  estimated <- compute_reader_variance(list(average), 1, spec)
  limits <- compute_reader_wilson_limits(average, spec, estimated$variance, estimated$df)
  build_interval(limits, OWN_METHOD)
})

# MOVER on each side's `compute_side_limits`, with the degrees of freedom of the difference, and the correlation that
# gives the difference its variance. Returns the limits as a function of `spec`, which holds the confidence level.
build_reader_mover <- function(first, second, spec, compute_side_limits) {
  averages <- list(first, second)
  difference <- compute_reader_variance(averages, c(1, -1), spec)
  variances <- vapply(averages, function(average) compute_reader_variance(list(average), 1, spec)$variance, 0)
  correlation <- if (prod(variances) > 0) (sum(variances) - difference$variance) / (2 * sqrt(prod(variances))) else 0
  function(spec) {
    own <- Map(compute_side_limits, averages, list(spec), variances, difference$df)
    compute_mover_limits(get_estimates(first, second), own[[1]], own[[2]], spec, clip_values(correlation, c(-1, 1)))
  }
}
define_method("obuchowski_rockette_wilson", c("paired", "unpaired"), NULL, function(first, second, spec) {
  compute_limits <- build_reader_mover(first, second, spec, compute_reader_wilson_limits)
  build_interval(range(compute_limits(spec), compute_reader_contrast_limits(first, second, spec)), OWN_METHOD)
})

compute_reader_logit_limits <- function(average, spec, variance, df) {
  has_logit_limits <- variance > 1e-24 && is_inside_bounds(average$estimate, 0:1)
  if (!has_logit_limits) return(compute_reader_wilson_limits(average, spec, variance, df))
  limits <- compute_link_limits(average$estimate, variance, spec, df)
  # No limit is nearer to an end of the range than that of an average at that end.
  average$estimate <- 1
  cap <- compute_reader_wilson_limits(average, spec, 0, Inf)[1]
  c(min(limits[1], cap), max(limits[2], 1 - cap))
}
define_method("obuchowski_rockette_log", "single", NULL, function(average, spec) {
  estimated <- compute_reader_variance(list(average), 1, spec)
  build_interval(compute_link_limits(average$estimate, estimated$variance, spec, estimated$df, c(0, Inf)), PLAIN_R)
})
define_method("obuchowski_rockette_logit", "single", NULL, function(average, spec) {
  estimated <- compute_reader_variance(list(average), 1, spec)
  build_interval(compute_reader_logit_limits(average, spec, estimated$variance, estimated$df), PLAIN_R)
})
define_method("obuchowski_rockette_logit", c("paired", "unpaired"), NULL, function(first, second, spec) {
  compute_limits <- build_reader_mover(first, second, spec, compute_reader_logit_limits)
  build_interval(compute_nested_limits(compute_limits, spec), PLAIN_R)
})
