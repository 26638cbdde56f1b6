# ---- Method comparison ----
# In a side, `y` is the reference and `x` the model's value. Differences and regressions are of x against y.

allow_keys("outcome", "agreement", "tolerance", "relative", "error_ratio")

# A missing value that is imputed as agreeing is Inf. The last term keeps the boundary within, despite rounding.
define_mean_metric("within_tolerance", function(side, spec) {
  limit <- spec$endpoint$tolerance * if (isTRUE(spec$endpoint[["relative"]])) abs(side$y) else 1
  side$x == Inf | is.finite(side$x) & abs(side$x - side$y) <= limit + 1e-15 * (abs(side$y) + limit)
})

# Bland and Altman 1999 and, with several pairs for a subject, Zou 2013.
build_limit_statistic <- function(side, quantile) {
  differences <- side$x - side$y
  centre <- mean(differences)
  means <- ave(differences - centre, side$unit)
  weights <- 1 / ave(means, side$unit, FUN = length)
  terms <- cbind(1, weights, weights * means, weights * means^2, weights^2, (differences - centre - means)^2)
  compute_parts <- function(totals) c(
    (totals[4] - totals[3]^2 / totals[2]) / (totals[2] - 1),
    (1 - totals[5] / totals[2]) * totals[6] / max(totals[1] - totals[2], 0.5)
  )
  compute_limit <- function(means) {
    unname(centre + means[3] / means[2] + quantile * sqrt(sum(compute_parts(means * nrow(side)))))
  }
  statistic <- build_smooth_statistic(terms, compute_limit, side$unit)
  c(statistic, list(quantile = quantile, parts = unname(compute_parts(colSums(terms)))))
}
define_statistic("lower_agreement_limit", function(side, spec) build_limit_statistic(side, qnorm(0.025)))
define_statistic("upper_agreement_limit", function(side, spec) build_limit_statistic(side, qnorm(0.975)))

# The noncentral t distribution by integration, since qt is inexact above a noncentrality of 37.62.
define_method("noncentral_t", "single", "agreement_limit", function(limit, spec) {
  n <- length(limit$unit)
  compute_probability <- function(offset) integrate(function(p) {
    pnorm(sqrt(n) * (offset * sqrt(qchisq(p, n - 1) / (n - 1)) - limit$quantile))
  }, 0, 1, rel.tol = 1e-10)$value
  offsets <- sapply(pnorm(c(-1, 1) * get_critical_value(spec)), function(level) {
    uniroot(function(offset) compute_probability(offset) - level, limit$quantile + c(-1, 1) / sqrt(n), extendInt = "upX", tol = 1e-11)$root
  })
  build_interval(limit$estimate + (offsets - limit$quantile) * sqrt(sum(limit$parts)), PLAIN_R)
})
define_method("bland_altman", "single", "agreement_limit", function(limit, spec) {
  n <- length(limit$unit)
  variance <- sum(limit$parts) * (1 / n + limit$quantile^2 / (2 * (n - 1)))
  build_interval(compute_wald_limits(limit$estimate, variance, spec, n - 1), PLAIN_R)
})
compute_limit_mover_interval <- function(limit, spec, df_factor, source) {
  count <- count_units(limit$unit)
  df <- c(count - 1, length(limit$unit) - count)
  df <- (df > 0) * pmax(df * df_factor, 1)
  z <- get_critical_value(spec)
  sd <- sqrt(sum(limit$parts))
  compute_distance <- function(p) sqrt(sum((limit$parts * (df / qchisq(p, df) - 1))[df > 0]^2))
  sd_limits <- sqrt(pmax(sd^2 + c(-compute_distance(pnorm(z)), compute_distance(pnorm(-z))), 0))
  distances <- sqrt(z^2 * limit$parts[1] / count + sort(limit$quantile * (sd_limits - sd))^2)
  build_interval(limit$estimate + c(-1, 1) * distances, source)
}
define_method("mover", "single", "agreement_limit", function(limit, spec) compute_limit_mover_interval(limit, spec, 1, PLAIN_R))
# The kurtosis is at least that of normal differences whose SD is linear in the sum of the two measurements.
define_method("mover_kurtosis", "single", "agreement_limit", function(limit, spec) with(limit$side, {
  deviations <- abs(x - y - mean(x - y))
  fitted <- lm.fit(cbind(1, x + y - mean(x + y)), deviations)$fitted.values
  kurtosis <- max(mean(deviations^4) / mean(deviations^2)^2, 3 * mean(fitted^4) / mean(fitted^2)^2)
  compute_limit_mover_interval(limit, spec, 2 / (kurtosis - 1), OWN_METHOD)
}))

# A function of a list of the count, the means, and the variances and covariance divided by the count.
build_moment_statistic <- function(side, formula) {
  x <- side$x - mean(side$x)
  y <- side$y - mean(side$y)
  compute_moments <- function(means) with(as.list(means[-1] / means[1]), list(
    n = means[[1]] * nrow(side), x = x + mean(side$x), y = y + mean(side$y),
    xx = xx - x^2, yy = yy - y^2, xy = xy - x * y
  ))
  terms <- cbind(n = 1, x = x, y = y, xx = x^2, yy = y^2, xy = x * y)
  statistic <- build_smooth_statistic(terms, function(means) formula(compute_moments(means)), side$unit)
  c(statistic, list(moments = compute_moments(colMeans(terms))))
}
compute_mean_squares <- function(moments) with(moments, list(
  subjects = (xx + yy + 2 * xy) * n / (n - 1) / 2, methods = n * (x - y)^2 / 2, error = (xx + yy - 2 * xy) * n / (n - 1) / 2
))
compute_deming_slope <- function(moments, spec) with(moments, {
  ratio <- spec$endpoint$error_ratio
  (ratio * xx - yy + sqrt((yy - ratio * xx)^2 + 4 * ratio * xy^2)) / (2 * ratio * xy)
})
define_statistic("icc", function(side, spec) build_moment_statistic(side, function(moments) {
  with(compute_mean_squares(moments), (subjects - error) / (subjects + error + 2 * (methods - error) / moments$n))
}))
define_statistic("ccc", function(side, spec) build_moment_statistic(side, function(moments) {
  with(moments, 2 * xy / (xx + yy + (x - y)^2))
}))
define_statistic("pearson", function(side, spec) build_moment_statistic(side, function(moments) {
  with(moments, xy / sqrt(xx * yy))
}))
define_statistic("deming_slope", function(side, spec) build_moment_statistic(side, function(moments) {
  compute_deming_slope(moments, spec)
}))
define_statistic("deming_intercept", function(side, spec) build_moment_statistic(side, function(moments) {
  moments$x - compute_deming_slope(moments, spec) * moments$y
}))

# The estimate without each of `units`.
compute_leave_one_out_values <- function(statistic, units = unique(statistic$unit)) {
  totals <- rowsum(statistic$terms, match(statistic$unit, units))
  all_totals <- colSums(totals)
  values <- apply(totals, 1, function(omitted) statistic$formula((all_totals - omitted) / length(statistic$unit)))
  replace(rep(statistic$estimate, length(units)), as.integer(rownames(totals)), values)
}
compute_leave_one_out_variance <- function(values) var(values) * (length(values) - 1)^2 / length(values)

define_method("jackknife", "single", "deming", function(statistic, spec) {
  variance <- compute_leave_one_out_variance(compute_leave_one_out_values(statistic))
  build_interval(compute_wald_limits(statistic$estimate, variance, spec, count_units(statistic$unit) - 2), PLAIN_R)
})
compute_leverage_df <- function(side) {
  leverages <- with(side, sum_by_unit((x + y - mean(x + y))^2, unit))
  min(sum(leverages)^2 / sum(leverages^2), length(leverages) - 2)
}
define_method("leverage_jackknife", "single", "deming", function(statistic, spec) {
  estimate <- statistic$estimate
  variance <- compute_leave_one_out_variance(compute_leave_one_out_values(statistic))
  limits <- compute_wald_limits(estimate, variance, spec, compute_leverage_df(statistic$side))
  if (spec$endpoint$metric == "deming_slope" && estimate > 0) {
    limits <- range(limits, exp(compute_wald_limits(log(estimate), variance / estimate^2, spec, count_units(statistic$unit) - 2)))
  }
  build_interval(limits, OWN_METHOD)
})

# The variance of atanh(coefficient) for normal pairs. The ICC takes that of the CCC: Lin 1989, as corrected in 2000.
compute_normal_z_variance <- function(coefficient, spec) with(coefficient$moments, {
  if (spec$family == "pearson") return(1 / (n - 3))
  value <- 2 * xy / (xx + yy + (x - y)^2)
  r <- xy / sqrt(xx * yy)
  shift <- (x - y)^2 / sqrt(xx * yy)
  variance <- (1 - r^2) * value^2 * (1 - value^2) / r^2 + 2 * value^3 * (1 - value) * shift / r - value^4 * shift^2 / (2 * r^2)
  variance / (n - 2) / (1 - value^2)^2
})
compute_sandwich_z_variance <- function(coefficient) compute_sandwich_variance(coefficient) / (1 - coefficient$estimate^2)^2
build_robust_z_interval <- function(coefficient, spec, variance) {
  variance <- max(variance, compute_normal_z_variance(coefficient, spec))
  build_interval(tanh(compute_wald_limits(atanh(coefficient$estimate), variance, spec, count_units(coefficient$unit) - 2)), OWN_METHOD)
}
define_method("jackknife_z", "single", NULL, function(coefficient, spec) {
  build_robust_z_interval(coefficient, spec, compute_leave_one_out_variance(atanh(compute_leave_one_out_values(coefficient))))
})
define_method("sandwich_z", "single", NULL, function(coefficient, spec) {
  build_robust_z_interval(coefficient, spec, compute_sandwich_z_variance(coefficient))
})
# McGraw and Wong 1996, case 2A.
define_method("f", "single", "icc", function(icc, spec) with(compute_mean_squares(icc$moments), {
  n <- length(icc$unit)
  odds <- 2 * icc$estimate / (n * (1 - icc$estimate))
  terms <- c(odds * methods, (1 + odds * (n - 1)) * error)
  quantiles <- qf(pnorm(c(1, -1) * get_critical_value(spec)), n - 1, sum(terms)^2 / sum(terms^2 / c(1, n - 1)))
  build_interval(n * (subjects - quantiles * error) / (quantiles * (2 * methods + (n - 2) * error) + n * subjects), PLAIN_R)
}))
define_method("fisher_z", "single", "pearson", function(pearson, spec) {
  build_interval(cor.test(pearson$side$x, pearson$side$y, conf.level = spec$confidence)$conf.int, "stats::cor.test")
})
define_method("fisher_z", "single", "ccc", function(ccc, spec) {
  build_interval(tanh(compute_wald_limits(atanh(ccc$estimate), compute_normal_z_variance(ccc, spec), spec)), PLAIN_R)
})

# `get_df` takes the number of subjects and the kurtosis of the jackknife values.
compute_jackknife_difference_limits <- function(first, second, spec, get_df) {
  units <- union(first$unit, second$unit)
  values <- compute_leave_one_out_values(first, units) - compute_leave_one_out_values(second, units)
  df <- get_df(length(units), mean((values - mean(values))^4) / mean((values - mean(values))^2)^2)
  compute_contrast_limits(first, second, spec, compute_leave_one_out_variance(values), df)
}
define_method("jackknife", c("paired", "unpaired"), c("agreement_limit", "icc", "ccc", "pearson", "deming"), function(first, second, spec) {
  build_interval(compute_jackknife_difference_limits(first, second, spec, function(count, kurtosis) count - 1), PLAIN_R)
})
define_method("satterthwaite_jackknife", c("paired", "unpaired"), NULL, function(first, second, spec) {
  get_df <- function(count, kurtosis) min(2 * count / (kurtosis - (count - 3) / (count - 1)), count - 1)
  units <- union(first$unit, second$unit)
  values <- compute_leave_one_out_values(first, units) - compute_leave_one_out_values(second, units)
  effects <- mean(values) - values
  shift <- 2 * sum(effects^3) / sum(effects^2)^1.5 * sqrt(compute_leave_one_out_variance(values))
  moved_limits <- shift + compute_jackknife_difference_limits(first, second, spec, function(count, kurtosis) count - 1)
  build_interval(range(compute_jackknife_difference_limits(first, second, spec, get_df), moved_limits), OWN_METHOD)
})
# The extremes of the difference on an ellipse around the two values of Fisher's z.
define_method("profile_z", "paired", NULL, function(first, second, spec) {
  values <- atanh(sapply(list(first, second), compute_leave_one_out_values, units = unique(first$unit)))
  count <- nrow(values)
  axes <- with(eigen(cov(values) * (count - 1)^2 / count, symmetric = TRUE), vectors %*% diag(sqrt(pmax(values, 0))))
  radius <- get_critical_value(spec, count / 4)
  compute_limit <- function(sign) {
    compute_difference <- function(angle) {
      -sign * diff(drop(tanh(atanh(get_estimates(first, second)) + radius * axes %*% c(cos(angle), sin(angle)))))
    }
    angles <- seq(0, 359) * pi / 180
    start <- angles[which.min(sapply(angles, compute_difference))]
    sign * optimize(compute_difference, start + c(-1, 1) * pi / 180, tol = 1e-10)$objective
  }
  build_interval(sapply(c(1, -1), compute_limit), OWN_METHOD)
})

# Passing and Bablok 1983, from all pairs. Values are scaled to integers, so that slopes of -1 are exact.
get_integer_scale <- function(side) 10^(14 - floor(log10(max(abs(c(side$x, side$y))))))
# `side` has `copy_count` points for each observed pair.
fit_passing_bablok <- function(side, copy_count = 1) {
  n <- nrow(side)
  if (n > 5000) stop_uncovered("this script forms all pairs, and is limited to 5,000 records, or 2,500 with ties")
  pair_count <- n / copy_count
  score_sd <- copy_count^2 * sqrt(pair_count * (pair_count - 1) * (2 * pair_count + 5) / 18)
  scale <- get_integer_scale(side)
  first <- sequence(seq_len(n - 1))
  second <- rep(2:n, seq_len(n - 1))
  rise <- round(side$x * scale)[second] - round(side$x * scale)[first]
  run <- round(side$y * scale)[second] - round(side$y * scale)[first]
  is_kept <- rise != -run
  # Moving the slopes below -1 to the end shifts every rank by their number.
  slopes <- replace(rise / run, rise / run < -1, Inf)[is_kept]
  sorted <- c(-Inf, sort(slopes), Inf)
  get_ranks <- function(z) {
    tail_count <- max(floor((length(slopes) - z * score_sd) / 2 + 0.5), 0)
    c(tail_count, length(slopes) + 1 - tail_count)
  }
  list(
    slope = median(slopes), slopes = slopes, rows = c(first[is_kept], second[is_kept]), get_ranks = get_ranks,
    get_limits = function(z) sorted[1 + get_ranks(z)],
    get_intercepts = function(slopes) sapply(slopes, function(slope) median(side$x - slope * side$y))
  )
}
compute_slope_influence <- function(fit, side) {
  scores <- sum_by_unit(rep(sign(fit$slopes - fit$slope), 2), fit$rows, seq_len(nrow(side)))
  (scores - mean(scores)) * diff(fit$get_limits(qnorm(0.975))) / (2 * diff(fit$get_ranks(qnorm(0.975))))
}
# The columns are the influences through the median residual and through the slope.
compute_intercept_influences <- function(fit, side) {
  residuals <- side$x - fit$slope * side$y
  residuals[abs(residuals - median(residuals)) <= 1e-12 * max(abs(side$x))] <- median(residuals)
  limits <- fit$get_limits(qnorm(0.975))
  derivative <- diff(fit$get_intercepts(limits)) / diff(limits)
  cbind(METRICS$median(data.frame(x = residuals), NULL)$influence, derivative * compute_slope_influence(fit, side))
}
build_passing_bablok_statistic <- function(side, spec, copy_count = 1) {
  fit <- fit_passing_bablok(side, copy_count)
  estimate <- if (spec$family == "passing_bablok_slope") fit$slope else fit$get_intercepts(fit$slope)
  list(estimate = estimate, unit = side$unit, fit = fit)
}
define_statistic("passing_bablok_slope", build_passing_bablok_statistic)
define_statistic("passing_bablok_intercept", build_passing_bablok_statistic)

# If over 0.1% of all pairs of points tie in their difference, returns the statistic of two points for each record.
correct_for_rounding <- function(statistic, spec) {
  scale <- get_integer_scale(statistic$side)
  x <- round(statistic$side$x * scale)
  y <- round(statistic$side$y * scale)
  tie_counts <- rle(sort(x - y))$lengths
  if (sum(choose(tie_counts, 2)) <= 0.001 * choose(length(x), 2)) return(statistic)
  rows <- order(x - y, y)
  point_index <- replace(rows, rows, cumsum(c(0, diff(x[rows]) != 0 | diff(y[rows]) != 0)))
  offsets <- floor(min(diff(sort(unique(x))), diff(sort(unique(y)))) * ((39 * point_index) %% 64 + 0.5) / 256)
  side <- data.frame(x = c(x + offsets, x - offsets) / scale, y = c(y - offsets, y + offsets) / scale, unit = statistic$unit)
  c(build_passing_bablok_statistic(side, spec, 2), list(side = side))
}
define_method("rank", "single", c("passing_bablok_slope", "passing_bablok_intercept"), function(statistic, spec) {
  limits <- statistic$fit$get_limits(get_critical_value(spec))
  build_interval(if (spec$family == "passing_bablok_slope") limits else range(statistic$fit$get_intercepts(limits)), PLAIN_R)
})
define_method("corrected_rank", "single", "passing_bablok_slope", function(slope, spec) {
  z <- get_critical_value(spec)
  build_interval(range(slope$fit$get_limits(z), correct_for_rounding(slope, spec)$fit$get_limits(z)), OWN_METHOD)
})
define_method("rank_mover", "single", "passing_bablok_intercept", function(intercept, spec) {
  corrected <- correct_for_rounding(intercept, spec)
  n <- length(intercept$unit)
  products <- crossprod(rowsum(compute_intercept_influences(corrected$fit, corrected$side), corrected$unit))
  correlation <- if (products[2, 2] > 0) cov2cor(products)[1, 2] else 0
  median_error <- sqrt(products[1, 1] * n / (n - 1))
  shifts <- corrected$fit$get_intercepts(corrected$fit$get_limits(qnorm(0.975))) - corrected$estimate
  rank_errors <- abs(range(0, shifts)) / qt(0.975, n - 2)
  variances <- rank_errors^2 + median_error^2 + 2 * correlation * rank_errors * median_error
  build_interval(range(intercept$estimate, compute_wald_limits(corrected$estimate, variances, spec, n - 2)), OWN_METHOD)
})
define_method("sandwich", "single", c("passing_bablok_slope", "passing_bablok_intercept"), function(statistic, spec) {
  corrected <- correct_for_rounding(statistic, spec)
  corrected$influence <- with(corrected, {
    if (spec$family == "passing_bablok_slope") compute_slope_influence(fit, side) else rowSums(compute_intercept_influences(fit, side))
  })
  limits <- compute_wald_limits(corrected$estimate, compute_sandwich_variance(corrected), spec, compute_leverage_df(statistic$side))
  build_interval(range(statistic$estimate, limits), OWN_METHOD)
})
