# ---- Sampling weights and two-phase verification ----

allow_keys("weight", "stratum", "stratified_by", "verification")
# Influence values are numerical derivatives, which take two evaluations for each distinct record.
MAX_DISTINCT_RECORD_COUNT <- 3000

compute_weighted_roc <- function(y, x, w) {
  totals <- rbind(0, apply(rowsum(cbind(w * y, w * (1 - y)), -x), 2, cumsum))
  list(true = totals[, 1] / sum(w * y), false = totals[, 2] / sum(w * (1 - y)), precision = totals[, 1] / rowSums(totals))
}
compute_weighted_area <- function(y, x, w, end) with(compute_weighted_roc(y, x, w), {
  run <- diff(pmin(false, end))
  sum((run * (head(true, -1) + diff(true) * run / diff(false) / 2))[diff(false) != 0])
})
fit_weighted_logistic <- function(columns, y, w, ...) {
  # Fisher scoring without glm, which takes no negative weight.
  coefficients <- numeric(ncol(columns))
  start <- glm.fit(columns, y, abs(w), family = quasibinomial(), ...)$coefficients
  offset <- list(...)$offset %||% 0
  for (step in 1:5) {
    risk <- drop(plogis(offset + columns %*% (start + coefficients)))
    coefficients <- coefficients + solve(crossprod(columns, w * risk * (1 - risk) * columns), crossprod(columns, w * (y - risk)))
  }
  tail(c(start + coefficients), 1)
}

# The metric of the reference `y` and the output `x` under the weights `w`. For net benefit, `x` is the decision to treat.
compute_weighted_metric <- function(y, x, w, spec) {
  average <- function(values) sum(w * values) / sum(w)
  endpoint <- spec$endpoint
  prevalence <- endpoint[["prevalence"]] %||% average(y)
  threshold <- endpoint[["risk_threshold"]]
  se <- average(y * x) / average(y)
  sp <- average((1 - y) * (1 - x)) / average(1 - y)
  get_logits <- function() qlogis(clip_risks(x))
  switch(endpoint$metric,
    proportion = , positive_rate = , mean = average(x),
    bias = average(x - y), mae = average(abs(x - y)), rmse = sqrt(average((x - y)^2)),
    sensitivity = se, specificity = sp, accuracy = average(x == y), balanced_accuracy = (se + sp) / 2,
    ppv = , band_risk = prevalence * se / (prevalence * se + (1 - prevalence) * (1 - sp)),
    npv = (1 - prevalence) * sp / ((1 - prevalence) * sp + prevalence * (1 - se)),
    lr_positive = , band_likelihood_ratio = se / (1 - sp), lr_negative = (1 - se) / sp,
    f1 = 2 * average(x * y) / average(x + y),
    mcc = (average(x * y) - average(x) * average(y)) / sqrt(average(x) * average(1 - x) * average(y) * average(1 - y)),
    kappa = 1 - average(x != y) / (average(x) * average(1 - y) + average(1 - x) * average(y)),
    auc = compute_weighted_area(y, x, w, 1),
    partial_auc = compute_weighted_area(y, x, w, 1 - endpoint$min_specificity),
    average_precision = with(compute_weighted_roc(y, x, w), sum(diff(true) * precision[-1])),
    sensitivity_at_specificity = with(compute_weighted_roc(y, x, w), max(true[false <= 1 - endpoint$target + 1e-10])),
    specificity_at_sensitivity = with(compute_weighted_roc(y, x, w), 1 - min(false[true >= endpoint$target - 1e-10])),
    brier = average((x - y)^2), log_loss = -average(dbinom(y, 1, clip_risks(x), log = TRUE)),
    observed_expected = average(y) / average(x),
    calibration_slope = fit_weighted_logistic(cbind(1, get_logits()), y, w),
    calibration_intercept = fit_weighted_logistic(matrix(1, length(y)), y, w, offset = get_logits()),
    net_benefit = prevalence * se - (1 - prevalence) * (1 - sp) * threshold / (1 - threshold),
    standardised_net_benefit = se - (1 - prevalence) / prevalence * (1 - sp) * threshold / (1 - threshold),
    stop_uncovered("this script has no code for a weighted ", endpoint$metric)
  )
}

# The variance of a total of the influence values `z`, in the whole design of which `side` holds a part.
compute_design_variance <- function(side, z, spec) {
  stratum <- get_numbers(side, "sampling_stratum")
  sum_by_stratum <- function(values) c(rowsum(values, stratum))
  get_stratum_values <- function(name) as.vector(tapply(get_numbers(side, name), stratum, max))
  totals <- sum_by_stratum(z)
  if (is.null(spec$plan$data$verification)) {
    n <- get_stratum_values("sampling_cluster_count")
    squares <- sum_by_stratum(z * ave(z, side$unit, FUN = sum))
    return(sum(n / (n - 1) * (squares - totals^2 / n)))
  }
  if (spec$clustered) stop_uncovered("this script has no code for two phases with clusters")
  w <- get_stratum_values("sampling_weight")
  size <- get_stratum_values("sampling_stratum_size")
  n <- size / w
  sum(totals^2 / size + (w + w * (w - 1) * n / pmax(n - 1, 1)) * (sum_by_stratum(z^2) - totals^2 / n) / w^2)
}

has_binary_results <- function(spec) {
  spec$input_kind %in% c("call", "event") || any(c("band", "risk_threshold") %in% names(Filter(length, spec$endpoint)))
}

# The lowest and the highest mean influence, in a cell, of a record (first row) and of a unit (second row) with the
# reference, or one result, reversed. NULL if nothing is binary. `reversed_slopes` replaces the numerical derivative.
compute_reversed_influence <- function(data, evaluate, stratum, unit, spec, reversed_slopes = NULL) {
  has_results <- has_binary_results(spec)
  has_classes <- spec$input_kind %in% c("call", "score", "probability") && spec$endpoint$metric != "positive_rate"
  if (!has_results && !has_classes) return(NULL)
  is_constant <- function(values) ave(values, stratum, FUN = function(group) all(group == group[1])) == 1
  is_by_reference <- identical(spec$plan$data$stratum %||% NA, spec$plan$reference$column)
  is_output_stratum <- apply(data$x, 2, function(x) {
    is_case_control <- is_by_reference || has_classes && all(is_constant(data$y)) && !all(is_constant(x))
    has_results & !is_case_control & is_constant(x) & length(unique(x)) > 1
  })
  # One result in a stratum can be chance.
  is_determined <- is_output_stratum & data$is_confirmed
  cell <- paste(stratum, if (has_classes) data$y, if (has_results) apply(data$x, 1, toString))
  compute_cell_means <- function(reversed, is_included = TRUE) vapply(unique(cell[is_included]), function(name) {
    rows <- which(cell == name & is_included)
    vapply(list(data$w[rows], ave(data$w[rows], unit[rows], FUN = sum)), function(multiplier) {
      added_weights <- 1e-5 * reversed$w[rows] * multiplier / sum(data$w[rows])
      if (!is.null(reversed_slopes)) return(sum(added_weights * reversed_slopes[rows]) / 1e-5)
      values <- vapply(c(1, -1), function(sign) evaluate(list(
        y = c(data$y, reversed$y[rows]), x = rbind(data$x, reversed$x[rows, , drop = FALSE]), w = c(data$w, sign * added_weights)
      )), 0)
      -diff(values) / 2e-5
    }, 0)
  }, c(0, 0))
  means <- matrix(0, 2)
  if (has_classes) {
    w <- data$w
    has_overlap <- length(unique(stratum)) > 1 && any(vapply(split(seq_along(w), stratum), function(rows) {
      by_class <- split(w[rows], data$y[rows])
      length(by_class) == 2 && max(sapply(by_class, min)) <= min(sapply(by_class, max))
    }, TRUE))
    if (is.null(spec$plan$data$verification) && length(unique(data$y)) > 1 && !has_overlap) {
      limit <- ifelse(data$y == 1, max(w[data$y == 0]), max(w[data$y == 1]))
      limit <- ifelse(is_constant(data$y), limit, pmin(limit, w))
      w <- apply(ifelse(is_output_stratum, w, limit), 1, max)
    }
    means <- cbind(means, compute_cell_means(list(y = 1 - data$y, x = data$x, w = w)))
  }
  for (index in seq_len(ncol(data$x) * has_results)) {
    reversed <- data
    reversed$x[, index] <- 1 - data$x[, index]
    means <- cbind(means, compute_cell_means(reversed, !is_determined[, index]))
  }
  t(apply(means, 1, range))
}

# q and h, for the lower and the upper limit. `w` is 0 outside the estimate.
compute_adverse_influence <- function(z, w, unit, reversed, guard) {
  totals <- c(rowsum(z, unit))
  weights <- c(rowsum(w, unit))
  q <- m <- abs(range(0, z, totals))
  if (!is.null(reversed)) {
    r <- abs(reversed[1, ])
    q <- pmax(m / 5, r, pmin(abs(reversed[2, ]), guard$a * m, 8 * r))
  }
  h <- vapply(c(-1, 1), function(direction) {
    max(weights) * sqrt(sum((pmax(direction * totals, 0)^2 / weights)[weights > 0]) / sum(weights))
  }, 0)
  list(q = q, h = h)
}

# The constants c, a, e and b of the added observation, and u, v, f and p of a comparison's floor.
build_guard <- function(c, a = 1.75, b = 0, e = 1, floor = NULL) list(c = c, a = a, b = b, e = e, floor = floor)
get_paired_guard <- function(spec) {
  guard <- function(c, e = 1, b = 1, floor = NULL) build_guard(c, e = e, b = b, floor = floor)
  if (!is.null(spec$endpoint[["risk_threshold"]])) return(build_guard(0.45, 1, floor = 0.9))
  if (has_binary_results(spec)) return(build_guard(0.5, 1))
  switch(spec$endpoint$metric,
    auc = guard(2.25, b = 0, floor = c(0.4, 0.5, 2.5, 0.85)), partial_auc = guard(1.25, b = 0.25, floor = c(0.7, 0.5, 1.4, 0.85)),
    average_precision = guard(1.2, floor = c(0.35, 0.5, 4, 0.85)),
    sensitivity_at_specificity = , specificity_at_sensitivity = guard(2.25, b = 0, floor = c(0.8, 0.5, Inf, 1.05)),
    brier = guard(1, 0.25, floor = c(0.43, 1.5, 4, 0)), log_loss = guard(1.6, 0.1, floor = c(0.25, 0.75, 8, 0)),
    calibration_slope = guard(2.25, 0.1), observed_expected = guard(1.75, 0.55, 0.75), guard(0.375)
  )
}
get_guard <- function(spec) {
  guard <- build_guard
  metric <- spec$endpoint$metric
  if (spec$comparison_kind == "paired") return(get_paired_guard(spec))
  if (metric %in% c("brier", "log_loss")) return(guard(1))
  if (spec$family == "mean" && spec$method == "guarded_survey_beta") return(guard(0.46, b = 1))
  if (metric == "lr_negative") return(guard(0.85, 1))
  if (metric == "standardised_net_benefit") return(guard(0.65, b = 1))
  if (metric == "net_benefit" && is.null(spec$endpoint[["prevalence"]])) return(guard(0.65, 0, 1))
  switch(spec$family,
    proportion = , predictive_value = , balanced_accuracy = , auc = guard(1),
    predictive_value_at_prevalence = guard(1, if (metric == "ppv") 1 else 1.75),
    f1 = , kappa = , mcc = guard(0.9), average_precision = , partial_auc = guard(1.3, 2.25), curve_point = guard(2),
    likelihood_ratio = guard(1, 1), net_benefit_at_prevalence = guard(0.9, 1), calibration_slope = guard(0.3, b = 1),
    observed_expected = guard(0.55, b = 1), guard(0.375, b = 1)
  )
}

# The limits of the z test whose variance is `k` times the null value's adverse distance from equality. For a floor, the
# distance is from the estimate if that is less favourable.
compute_discordance_limits <- function(estimate, k, critical, spec, is_floor = FALSE) {
  direction <- c(-1, 1)
  distance <- critical^2 * k
  advantage <- pmax(direction * ((spec$scale == "ratio") - estimate), if (is_floor) 0 else -Inf)
  limits <- estimate + direction * (distance / 2 + sqrt(abs(distance * (distance / 4 - advantage))))
  ifelse((advantage < distance / 4) %in% TRUE, limits, -direction * Inf)
}

get_weighted_link_bounds <- function(spec) {
  if (spec$comparison_kind != "single") return(if (spec$scale == "ratio") c(0, Inf) else c(-Inf, Inf))
  if (spec$method == "guarded_survey_beta") {
    if (spec$family == "mean") return(get_bounds(spec))
    if (spec$family %in% c("kappa", "mcc")) return(c(-1, 1))
    if (spec$family == "partial_auc") return(c(0, 1 - spec$endpoint$min_specificity))
  }
  if (spec$family %in% c("likelihood_ratio", "observed_expected", "rmse")) return(c(0, Inf))
  logit_families <- c("predictive_value_at_prevalence", "balanced_accuracy", "f1", "auc", "average_precision", "curve_point")
  if (spec$family %in% c(PROPORTION_FAMILIES, logit_families)) 0:1 else c(-Inf, Inf)
}

# The lower limit from the first of `centre` and `error`, and the upper limit from the last.
compute_link_limits <- function(centre, error, bounds, critical) {
  shifts <- c(-1, 1) * critical * error
  if (bounds[1] == -Inf) return(centre + shifts)
  if (bounds[2] == Inf) return(centre * exp(shifts / centre))
  position <- (centre - bounds[1]) / diff(bounds)
  bounds[1] + diff(bounds) * plogis(qlogis(position) + shifts / diff(bounds) / (position * (1 - position)))
}

# A point of the ROC curve of the scores `x`: its influence values, whether it is near a large step, and the limits of
# `profile_score`. A called negative moves the threshold, at the slope of the curve within `window`.
build_weighted_point <- function(x, data, side, df, spec) {
  is_reversed <- spec$endpoint$metric == "specificity_at_sensitivity"
  y <- if (is_reversed) 1 - data$y else data$y
  if (is_reversed) x <- -x
  w <- data$w
  curve <- compute_weighted_roc(y, x, w)
  compute_size <- function(weights) sum(weights)^2 / sum(weights^2)
  allowed <- 1 - spec$endpoint$target
  window <- clip_values(allowed + c(-2, 2) * sqrt(allowed * (1 - allowed) / compute_size(w[y == 0])), 0:1)
  slope <- diff(approx(curve$false, curve$true, window, ties = "ordered")$y) / diff(window)
  is_called <- (curve$false[-1] <= allowed + 1e-10)[match(x, sort(unique(x), decreasing = TRUE))]
  fraction <- w / ave(w, y, FUN = sum)
  estimate <- sum(fraction * is_called * y)
  is_near <- curve$false[-1] >= window[1] & head(curve$false, -1) <= window[2] & diff(curve$false) > 0
  sizes <- vapply(0:1, function(class) {
    class_fraction <- fraction * (y == class)
    residuals <- vapply(x, function(score) sum(class_fraction * sign(score - x)) / 2, 0)
    variance <- compute_design_variance(side, class_fraction * residuals, spec)
    if (variance < 1e-20) return(compute_size(rowsum(class_fraction, side$unit)))
    min(sum(class_fraction * residuals^2) / variance, compute_size(class_fraction))
  }, 0) * c(2 / 3, 1)
  square_score <- function(gaps, p, class) pmax(gaps, 0)^2 * sizes[class + 1] / (p * (1 - p))
  compute_score <- function(null) {
    above <- square_score(curve$true - null, null, 1) + square_score(allowed - c(curve$false[-1], 1), allowed, 0)
    below <- square_score(null - curve$true, null, 1) + square_score(curve$false - allowed, allowed, 0)
    sqrt(min(above)) - sqrt(min(below))
  }
  list(
    estimate = estimate, size = sizes[2], rates = curve$true, rate_influence = fraction * (is_called - estimate) * y,
    penalties = square_score(pmax(allowed - c(curve$false[-1], 1), curve$false - allowed), allowed, 0),
    z = fraction * (is_called - ave(fraction * is_called, y, FUN = sum)) * ifelse(y == 1, 1, -slope),
    # The influence of a further record of the other class, for each unit of its weight.
    reversed_slopes = ifelse(y == 0, (is_called - estimate) / sum(w * y),
      -slope * (is_called - sum(fraction * is_called * (1 - y))) / sum(w * (1 - y))),
    is_tied = max(diff(curve$true)[is_near], 0) >= 1 / sqrt(compute_size(w[y == 1])) / 2 - 1e-12,
    compute_limits = function() invert_test(compute_score, estimate, 0:1, get_critical_value(spec, df))
  )
}

# The outermost MOVER limits over the pairs of adverse thresholds that the quantile `critical` does not reject.
compute_threshold_pair_limits <- function(points, side, critical, spec) {
  correlation <- compute_design_correlation(side, sapply(points, `[[`, "rate_influence"), spec)
  compute_max_correlation <- function(p, q) exp(-abs(qlogis(p) - qlogis(q)) / 2)
  link <- if (spec$scale == "ratio") log else identity
  limits <- vapply(c(-1, 1), function(direction) {
    penalties <- lapply(1:2, function(index) {
      from_adverse_end <- if (c(direction, -direction)[index] < 0) identity else rev
      values <- from_adverse_end(points[[index]]$penalties)
      from_adverse_end(ifelse(values < cummin(c(Inf, head(values, -1))), values, Inf))
    })
    remaining <- critical^2 - outer(penalties[[1]], penalties[[2]], "+")
    pairs <- which(remaining >= 0, arr.ind = TRUE)
    correlation <- correlation * pmin(1, na.rm = TRUE,
      compute_max_correlation(points[[1]]$rates[pairs[, 1]], points[[2]]$rates[pairs[, 2]]) /
        compute_max_correlation(points[[1]]$estimate, points[[2]]$estimate))
    parts <- lapply(1:2, function(index) with(points[[index]], {
      p <- rates[pairs[, index]]
      q <- c(direction, -direction)[index] * sqrt(remaining[pairs])
      limit <- pmax(size * p + q^2 / 2 + q * sqrt(size * p * (1 - p) + q^2 / 4), 0) / (size + q^2)
      list(centre = link(p), distance = abs(link(limit) - link(p)))
    }))
    d <- lapply(parts, `[[`, "distance")
    distance <- sqrt((d[[1]] - d[[2]])^2 + 2 * pmax(1 - correlation, 0) * d[[1]] * d[[2]])
    outermost <- max(direction * (parts[[1]]$centre - parts[[2]]$centre) + distance)
    direction * if (is.na(outermost)) Inf else outermost
  }, 0)
  if (spec$scale == "ratio") exp(limits) else limits
}

# The influence value of each record, by a numerical derivative.
differentiate_by_weights <- function(data, evaluate) {
  record_key <- paste(data$y, apply(data$x, 1, function(x) toString(sprintf("%a", x))))
  distinct_keys <- unique(record_key)
  if (length(distinct_keys) > MAX_DISTINCT_RECORD_COUNT) stop_uncovered("there are too many distinct records")
  slopes <- vapply(distinct_keys, function(key) {
    step <- 1e-4 * data$w * (record_key == key)
    -diff(vapply(c(1, -1), function(sign) evaluate(modifyList(data, list(w = data$w + sign * step))), 0)) / (2 * sum(step))
  }, 0)
  data$w * slopes[match(record_key, distinct_keys)]
}

# The design-based correlation of two estimates, whose influence values are the columns of `z`.
compute_design_correlation <- function(side, z, spec) {
  variances <- apply(cbind(z, rowSums(z)), 2, compute_design_variance, side = side, spec = spec)
  if (min(variances[1:2]) < 1e-20) 0 else min((variances[3] - sum(variances[1:2])) / 2 / sqrt(prod(variances[1:2])), 1)
}

# The k of a floor, for the lower and the upper limit: a failure of the model that each claim favours.
compute_failure_influence <- function(side, data, in_denominator, estimate, h, constants, spec) {
  is_ratio <- spec$scale == "ratio"
  spec[c("comparison_kind", "scale", "method")] <- list("single", "difference", "guarded_survey_beta")
  evaluate <- function(data) compute_weighted_metric(data$y, data$x[, 1], data$w, spec)
  is_loss <- spec$endpoint$metric %in% c("brier", "log_loss")
  own <- vapply(1:2, function(index) {
    own_data <- modifyList(data, list(x = data$x[, index, drop = FALSE]))
    part <- linearise_weighted_estimate(side, own_data, evaluate, in_denominator, spec, build_guard(0))
    c(estimate = part$estimate, q = part$q[1 + is_loss], h = part$h[1 + is_loss])
  }, c(estimate = 0, q = 0, h = 0))
  slopes <- if (is_ratio) c(1, estimate) / own["estimate", 2] else c(1, 1)
  favoured <- if (is_loss) 2:1 else 1:2
  loss <- abs((if (is_loss) 0 else get_weighted_link_bounds(spec)[2]) - own["estimate", ])
  failure <- pmax(constants[1] * own["q", ], constants[4] * own["q", ] - loss / 5)
  size <- (slopes * failure)[favoured] + pmin((slopes * constants[2] * own["h", ])[favoured], 4 * h)
  size * pmin(1, constants[3] * own["q", favoured] / loss[rev(favoured)], na.rm = TRUE)
}

# The further limits that a paired comparison covers, for rare failures of one model. Each column is an interval.
compute_paired_limits <- function(side, data, in_denominator, parts, g, guard, spec) with(parts, {
  critical <- qnorm((1 + spec$confidence) / 2)
  limits <- matrix(c(Inf, -Inf))
  if (has_binary_results(spec)) {
    adverse <- pmax(cbind(-z, z), 0) * (data$x[, 1] != data$x[, 2])
    k <- (colSums(adverse^2) + guard$c * g^2) / (colSums(adverse) + guard$c * abs(g))
    limits <- cbind(limits, compute_discordance_limits(estimate, k, critical, spec))
  }
  if (is.null(guard$floor)) return(limits)
  k <- if (has_binary_results(spec)) guard$floor * q else compute_failure_influence(side, data, in_denominator, estimate, h, guard$floor, spec)
  cbind(limits, compute_discordance_limits(estimate, k, critical, spec, is_floor = TRUE))
})

# The estimate, its degrees of freedom, its influence values z and, for a guarded method, q and h.
linearise_weighted_estimate <- function(side, data, evaluate, in_denominator, spec, guard) {
  stratum <- get_numbers(side, "sampling_stratum")
  df <- length(unique(side$unit[in_denominator])) - length(unique(stratum[in_denominator]))
  estimate <- evaluate(data)
  points <- reversed_slopes <- NULL
  if (spec$family == "curve_point") {
    points <- apply(data$x, 2, build_weighted_point, data, side, df, spec, simplify = FALSE)
    point_estimates <- vapply(points, `[[`, 0, "estimate")
    gradient <- if (spec$scale == "ratio") c(1, -estimate) / point_estimates[2] else c(1, -1)[seq_along(points)]
    z <- drop(sapply(points, `[[`, "z") %*% gradient)
    reversed_slopes <- drop(sapply(points, `[[`, "reversed_slopes") %*% gradient)
  } else {
    z <- differentiate_by_weights(data, evaluate)
  }
  parts <- list(estimate = estimate, df = df, z = z, points = points)
  if (!startsWith(spec$method, "guarded")) return(parts)
  reversed <- compute_reversed_influence(data, evaluate, stratum, side$unit, spec, reversed_slopes)
  c(parts, compute_adverse_influence(z, data$w * in_denominator, side$unit, reversed, guard))
}

compute_weighted_interval <- function(side, data, evaluate, in_denominator, spec) {
  guard <- get_guard(spec)
  parts <- linearise_weighted_estimate(side, data, evaluate, in_denominator, spec, guard)
  estimate <- parts$estimate
  df <- parts$df
  points <- parts$points
  variance <- compute_design_variance(side, parts$z, spec)
  critical <- get_critical_value(spec, df)
  bounds <- get_weighted_link_bounds(spec)
  if (spec$method == "survey_t") return(build_interval(compute_link_limits(estimate, sqrt(variance), bounds, critical), PLAIN_R))
  if (spec$method == "korn_graubard") {
    size <- estimate * (1 - estimate) / variance * (get_critical_value(spec, sum(in_denominator) - 1) / critical)^2
    return(build_interval(qbeta((1 + c(-1, 1) * spec$confidence) / 2, size * estimate + 0:1, size * (1 - estimate) + 1:0), PLAIN_R))
  }
  g <- c(-1, 1) * (guard$e * parts$q + guard$b * parts$h)
  added_count <- guard$c
  distance <- abs(bounds - estimate)
  dilution <- 1 / (1 + added_count * abs(g) / distance)
  centre <- estimate + added_count * dilution * g
  error <- dilution * sqrt(variance + added_count * (dilution * g)^2)
  limits <- compute_link_limits(centre, error, bounds, critical)
  if (spec$method == "guarded_survey_beta") {
    position <- (centre - bounds[1]) / diff(bounds)
    size <- pmax(position * (1 - position) * (diff(bounds) / error)^2 - 1, 1)
    limits <- bounds[1] + diff(bounds) * qbeta(pnorm(c(-1, 1) * critical), size * position, size * (1 - position))
  }
  if (spec$comparison_kind == "paired") {
    others <- compute_paired_limits(side, data, in_denominator, parts, g, guard, spec)
    limits <- c(min(limits[1], others[1, ]), max(limits[2], others[2, ]))
  }
  if (any(vapply(points, `[[`, TRUE, "is_tied"))) {
    others <- if (length(points) == 1) points[[1]]$compute_limits() else compute_threshold_pair_limits(points, side, critical, spec)
    limits <- range(limits, others)
  }
  build_interval(ifelse(distance < 1e-12, bounds, limits), OWN_METHOD)
}

# `side` as if the units of the records `is_omitted` had not been drawn, or NULL if a stratum then has no variance.
omit_weighted_units <- function(side, is_omitted, spec) {
  stratum <- get_numbers(side, "sampling_stratum")
  omitted_count <- ave(as.numeric(is_omitted & !duplicated(side$unit)), stratum, FUN = sum)
  if (is.null(spec$plan$data$verification)) {
    side$sampling_cluster_count <- remaining_count <- get_numbers(side, "sampling_cluster_count") - omitted_count
  } else {
    size <- get_numbers(side, "sampling_stratum_size")
    remaining_count <- round(size / get_numbers(side, "sampling_weight")) - omitted_count
    side$sampling_stratum_size <- size - omitted_count
    side$sampling_weight <- (size - omitted_count) / remaining_count
  }
  if (all(remaining_count[is_omitted] >= 2)) side[!is_omitted, ]
}

# The lowest lower limit without up to 8 total failures. Of tied failures, that of the largest weight is omitted first.
compute_reduced_lower_limit <- function(side, evaluate, spec) {
  sum_within_units <- function(name) ave(get_numbers(side, name), side$unit, FUN = sum)
  units <- unique(side$unit[order(-sum_within_units("sampling_weight"), sum_within_units("sampling_stratum"))])
  ordered <- side
  ordered$unit <- match(side$unit, units)
  failures <- lapply(1:0, find_total_failures, side = ordered)
  lower <- Inf
  for (i in 0:min(length(failures[[1]]), 8)) for (j in 0:min(length(failures[[2]]), 8 - i)) if (i + j > 0) {
    part <- omit_weighted_units(side, ordered$unit %in% c(head(failures[[1]], i), head(failures[[2]], j)), spec)
    if (is.null(part)) next
    data <- list(y = part$y, x = cbind(part$x), w = get_numbers(part, "sampling_weight"))
    lower <- min(lower, compute_weighted_interval(part, data, evaluate, rep(TRUE, nrow(part)), spec)$limits[1])
  }
  lower
}

# The outputs of `side`. For a band or a net benefit, they are binary.
read_weighted_outputs <- function(side, model_name, spec) {
  if (!is.null(spec$endpoint[["band"]])) return(find_band_records(side, spec, model_name))
  threshold <- spec$endpoint[["risk_threshold"]]
  as.numeric(if (is.null(threshold)) side$x else side$x >= threshold)
}

# Whether the plan states that the model's results defined the strata or, in two phases, every unverified record of a
# record's stratum has its result.
find_confirmed_results <- function(side, model_name, records, spec) {
  data <- spec$plan$data
  if (is.null(data$verification)) {
    is_stated <- !is.null(model_name) && !is.null(data[["stratum"]]) &&
      (model_name %in% unlist(data$stratified_by) || identical(spec$plan$models[[model_name]]$label, data[["stratum"]]))
    return(rep(is_stated && spec$input_kind == "call" && is.null(spec$endpoint[["band"]]), nrow(side)))
  }
  list_results <- function(side) paste(get_numbers(side, "sampling_stratum"), read_weighted_outputs(side, model_name, spec))
  unverified <- attr(records, "unverified")
  has_output <- !is.na(read_output(unverified, spec, model_name)$values)
  if (!is.null(data$roll_up)) has_output <- as.logical(ave(has_output, unverified$subject, FUN = all))
  results <- if (any(has_output)) list_results(build_model_side(unverified[has_output, ], spec, model_name, 1))
  unverified_count <- round(get_numbers(side, "sampling_stratum_size") * (1 - 1 / get_numbers(side, "sampling_weight")))
  own_results <- factor(list_results(side))
  tabulate(match(results, levels(own_results)), nlevels(own_results))[own_results] == unverified_count
}

define_verifier(function(spec) spec$weighted && is.null(spec$metric_outcome), function(records, spec) {
  unknown_keys <- setdiff(c(names(spec$plan), names(spec$plan$data), names(spec$endpoint)), ALLOWED_KEYS)
  if (length(unknown_keys)) stop_uncovered("this script has no code for ", toString(unknown_keys))
  if (identical(spec$endpoint$hypothesis$type, "equivalence") && "worst_case" %in% spec$policies) {
    stop_uncovered("this script has no code for weighted equivalence under worst-case imputation")
  }
  sides <- build_sides(records, spec)
  side <- sides[[1]]
  x <- do.call(cbind, Map(read_weighted_outputs, sides, get_model_names(spec), list(spec)))
  data <- list(y = side$y, x = x, w = get_numbers(side, "sampling_weight"))
  if (has_binary_results(spec)) {
    data$is_confirmed <- do.call(cbind, Map(find_confirmed_results, sides, get_model_names(spec), list(records), list(spec)))
  }
  evaluate <- function(data) {
    values <- apply(data$x, 2, function(x) compute_weighted_metric(data$y, x, data$w, spec))
    combine_estimates(lapply(values, function(value) list(estimate = value)), spec)
  }
  in_denominator <- switch(if (is.null(spec$endpoint[["prevalence"]])) spec$endpoint$metric else "",
    sensitivity = side$y == 1, specificity = side$y == 0, ppv = , band_risk = rowSums(x) > 0, npv = rowSums(1 - x) > 0,
    rep(TRUE, nrow(side))
  )
  list(estimate = evaluate(data), interval = function() {
    interval <- compute_weighted_interval(side, data, evaluate, in_denominator, spec)
    is_monotone <- spec$family %in% c("average_precision", "partial_auc", "curve_point")
    if (is_monotone && spec$comparison_kind == "single" && spec$method != "survey_t") {
      interval$limits[1] <- min(interval$limits[1], compute_reduced_lower_limit(side, evaluate, spec))
    }
    interval$limits <- clip_values(interval$limits, get_estimand_bounds(spec))
    interval
  })
})
