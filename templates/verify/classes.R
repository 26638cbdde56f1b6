# ---- Several classes ----

# With `class`, returns the binary side of that class against the rest. Otherwise `y` is the index of the reference
# class from 1, and `x` is a matrix with a column for each class against the rest.
build_class_side <- function(records, spec, model_name, direction) {
  classes <- unlist(spec$plan$reference$classes)
  reference <- get_numbers(records, "reference") + 1
  output <- read_output(records, spec, model_name)
  predicted <- output$values + 1
  if (length(spec$plan$models[[model_name]][["probabilities"]])) {
    columns <- lapply(classes, function(class) get_numbers(records, "probability", model_name, class))
    probabilities <- do.call(cbind, columns)
    predicted <- max.col(probabilities, ties.method = "first")
  }
  build_binary_side <- function(index) {
    output$values <- if (spec$input_kind == "call") as.numeric(predicted == index) else probabilities[, index]
    output$values[is.na(predicted)] <- NA
    build_side(records, spec, output, as.numeric(reference == index), direction)
  }
  if (!is.null(spec$endpoint[["class"]])) return(build_binary_side(match(spec$endpoint$class, classes)))
  sides <- lapply(seq_along(classes), build_binary_side)
  side <- sides[[1]]
  side$y <- reference
  side$x <- do.call(cbind, lapply(sides, function(side) side$x))
  side
}

# The macro or prevalence-weighted mean of a binary metric of each class against the rest.
build_class_average <- function(side, spec, build_part) {
  class_count <- ncol(side$x)
  is_weighted <- spec$endpoint$average == "weighted"
  weights <- if (is_weighted) tabulate(side$y, class_count) / nrow(side) else rep(1 / class_count, class_count)
  indices <- which(weights > 0)
  parts <- lapply(indices, function(index) {
    part_side <- data.frame(y = as.numeric(side$y == index), x = side$x[, index], unit = seq_len(nrow(side)))
    part <- c(build_part(part_side, spec), list(side = part_side))
    part$record_influence <- sum_by_unit(part$influence %||% (0 * part$unit), part$unit, part_side$unit)
    part$unit <- side$unit[part$unit]
    part
  })
  compute_weighted_sum <- function(field) {
    Reduce(`+`, Map(function(part, weight) weight * part[[field]], parts, weights[indices]))
  }
  estimate <- compute_weighted_sum("estimate")
  influence <- compute_weighted_sum("record_influence")
  if (is_weighted) {
    class_estimates <- vapply(parts, function(part) part$estimate, 0)
    influence <- influence + (class_estimates[match(side$y, indices)] - estimate) / nrow(side)
  }
  list(
    estimate = estimate, unit = side$unit, influence = influence, parts = parts, class_weights = weights[indices],
    indices = indices, unbiased = min(compute_weighted_sum("unbiased"), 1)
  )
}

# Cohen's kappa: 1 - the observed over the chance disagreement, where a disagreement costs 1, |i - j| or (i - j)^2.
build_class_kappa <- function(side, spec) {
  indices <- seq_len(ncol(side$x))
  distances <- abs(outer(indices, indices, "-"))
  costs <- switch(spec$endpoint[["weights"]] %||% "none", linear = distances, quadratic = distances^2, sign(distances))
  predicted <- max.col(side$x, ties.method = "first")
  observed <- costs[cbind(side$y, predicted)]
  chance <- (costs %*% colMeans(side$x))[side$y] + (costs %*% tabulate(side$y, length(indices)))[predicted] / nrow(side)
  estimate <- 1 - 2 * mean(observed) / mean(chance)
  slopes <- (1 - estimate) * chance - observed
  list(
    estimate = estimate, unit = side$unit, influence = (slopes - mean(slopes)) / sum(chance / 2),
    max_influence = max(costs) / mean(chance / 2) / compute_kish_size(side$unit)
  )
}

get_true_class_output <- function(side) side$x[cbind(seq_len(nrow(side)), side$y)]
build_class_statistic <- function(side, spec) {
  switch(spec$endpoint$metric,
    accuracy = build_mean_statistic(get_true_class_output(side) == 1, side$unit),
    brier = build_mean_statistic(rowSums((side$x - (col(side$x) == side$y))^2), side$unit),
    log_loss = build_mean_statistic(-log(clip_risks(get_true_class_output(side))), side$unit),
    kappa = build_class_kappa(side, spec),
    balanced_accuracy = build_class_average(side, spec, METRICS$sensitivity),
    build_class_average(side, spec, METRICS[[spec$endpoint$metric]])
  )
}

# The inverse of the largest effect of one subject: the smallest size of a class over its weight.
compute_worst_class_size <- function(average, units = split(average$unit, factor(average$side$y, average$indices))) {
  min(vapply(units, function(unit) if (length(unit)) compute_kish_size(unit) else 1, 0) / average$class_weights)
}
define_method("guarded_wilson", "single", "average_proportion", function(average, spec) {
  worst_size <- compute_worst_class_size(average, lapply(average$parts, function(part) part$unit))
  build_interval(compute_guarded_wilson_limits(average, spec, 0:1, worst_size, 1), OWN_METHOD)
})
define_method("guarded_wilson", "single", "average_score", function(average, spec) {
  build_interval(compute_guarded_wilson_limits(average, spec, 0:1, compute_worst_class_size(average)), OWN_METHOD)
})
define_method("guarded_beta", "single", "average_of_precisions", function(average, spec) {
  build_interval(compute_guarded_beta_limits(average, spec, compute_worst_class_size(average)), OWN_METHOD)
})
define_method("guarded_wilson", "single", "class_kappa", function(kappa, spec) {
  build_interval(compute_guarded_wilson_limits(kappa, spec, c(-1, 1), 2 / kappa$max_influence, 1), OWN_METHOD)
})
define_method("fleiss_cohen_everitt", "single", "class_kappa", function(kappa, spec) {
  build_interval(compute_wald_limits(kappa$estimate, sum(kappa$influence^2), spec), PLAIN_R)
})
