# Formulas of intervals. Each interval is a function from a one-sided alpha to the two limits.

get_confidence_level <- function(alpha) 1 - 2 * alpha
build_t_interval <- function(centre, error, df = Inf) function(alpha) centre + c(-1, 1) * qt(1 - alpha, df) * error
transform_interval <- function(limits, map) function(alpha) sort(map(limits(alpha)))
build_interval_hull <- function(first, second) function(alpha) range(first(alpha), second(alpha))
build_mover_interval <- function(estimates, first, second, correlation = 0) function(alpha) {
  a <- abs(first(alpha) - estimates[1])
  b <- rev(abs(second(alpha) - estimates[2]))
  estimates[1] - estimates[2] + c(-1, 1) * sqrt(a^2 + b^2 - 2 * correlation * a * b)
}
PLANLOCK_METHOD <- cite_formula("The method as planlock describes it, where that adapts or extends a published one")
count_subjects <- function(d) length(unique(d$unit))

# The values at which a falling statistic meets the critical values.
invert_statistic <- function(z, estimate, range, df = Inf) function(alpha) {
  limit <- function(end, critical) {
    if ((z(end) - critical) * sign(critical) <= 0) return(round(end))
    if ((z(estimate) - critical) * sign(critical) >= 0) return(estimate)
    uniroot(function(null) z(null) - critical, sort(c(end, estimate)), tol = 1e-13)$root
  }
  c(limit(range[1] + 1e-9, qt(1 - alpha, df)), limit(range[2] - 1e-9, qt(alpha, df)))
}
build_wilson_interval <- function(p, n,
  df = Inf) invert_statistic(function(null) (p - null) / sqrt(null * (1 - null) / n), p, 0:1, df)

build_survey_design <- function(d) survey::svydesign(~unit, data = d, probs = rep(1, nrow(d)))
compute_survey_error <- function(d) as.numeric(survey::SE(survey::svymean(~x, build_survey_design(d))))
compute_subject_weight <- function(unit) sum(table(unit)^2) / length(unit)^2
compute_guarded_size <- function(p, variance, worst, weight) (p * (1 - p) + weight / worst) /
  (variance + weight / worst^2)
compute_effective_sample <- function(x, unit) {
  if (!anyDuplicated(unit)) return(list(p = mean(x), n = length(x), df = Inf))
  variance <- compute_survey_error(data.frame(x = 1 * x, unit))^2
  size <- compute_guarded_size(mean(x), variance, 1 / compute_subject_weight(unit), 1 / 2)
  list(p = mean(x), n = min(size, length(x)), df = length(unique(unit)) - 1)
}
compute_sandwich_variance <- function(influence) sum(influence^2) * length(influence) / (length(influence) - 1)
build_scaled_wilson_interval <- function(estimate, variance, range, most = Inf, df = Inf) {
  position <- (estimate - range[1]) / diff(range)
  trials <- min(position * (1 - position) * diff(range)^2 / variance, most)
  transform_interval(build_wilson_interval(position, trials, df), function(x) range[1] + diff(range) * x)
}

# Each subject's sum of placements less the AUC, over the rows of the class: a column for each class.
sum_placements <- function(d, units = unique(d$unit)) {
  wins <- (sign(outer(d$p[d$y], d$p[!d$y], "-")) + 1) / 2
  sums <- function(placements, unit) sapply(units, function(each) sum(placements[unit == each] - mean(wins)))
  cbind(sums(rowMeans(wins), d$unit[d$y]) / nrow(wins), sums(colMeans(wins), d$unit[!d$y]) / ncol(wins))
}
compute_obuchowski_variance <- function(sums, d) {
  counts <- c(count_subjects(d[d$y, ]), count_subjects(d[!d$y, ]))
  parts <- colSums(sums^2) * counts / (counts - 1)
  across <- sum(sums[, 1] * sums[, 2]) * nrow(sums) / (nrow(sums) - 1)
  list(variance = sum(parts) + 2 * across, df = min(sum(parts)^2 / sum(parts^2 / (counts - 1)), nrow(sums) - 1))
}
build_newcombe_interval <- function(area, sizes) invert_statistic(function(null) {
  spread <- 1 + (mean(sizes) - 1) * ((1 - null) / (2 - null) + null / (1 + null))
  (area - null) / sqrt(null * (1 - null) * spread / prod(sizes))
}, area, 0:1)
build_guarded_logit_interval <- function(d) {
  area <- evaluate_metric(metrics$auc, d)
  sums <- sum_placements(d)
  sizes <- c(sum(d$y), sum(!d$y))
  typical <- sizes * c(compute_subject_weight(d$unit[d$y]), compute_subject_weight(d$unit[!d$y]))
  by_row <- sum_placements(transform(d, unit = seq_along(unit)))
  effects <- (sizes^2 * colSums(sums^2) + typical^2 / 8) / (sizes^2 * colSums(by_row^2) + typical / 8)
  logit <- with(compute_obuchowski_variance(sums, d),
    build_t_interval(qlogis(area), sqrt(variance) / (area * (1 - area)), df))
  build_interval_hull(transform_interval(logit, plogis), build_newcombe_interval(area, sizes / pmax(effects, 1)))
}

build_guarded_wilson_interval <- function(m, d, range, worst, unseen = 1 / 4) {
  position <- (evaluate_metric(m, d) - range[1]) / diff(range)
  size <- compute_guarded_size(position, compute_sandwich_variance(compute_influence(m, d)) / diff(range)^2, worst,
    unseen)
  transform_interval(build_wilson_interval(position, size, count_subjects(d) - 1),
    function(x) range[1] + diff(range) * x)
}
compute_leave_one_out_precision <- function(d) mean(sapply(which(d$y), function(row) {
  others <- d$y[-row][d$p[-row] >= d$p[row]]
  if (length(others)) mean(others) else 1
}))
build_guarded_beta_interval <- function(d, worst, m = metrics$average_precision,
  left_out = compute_leave_one_out_precision(d)) {
  estimate <- evaluate_metric(m, d)
  size <- compute_guarded_size(estimate, compute_sandwich_variance(compute_influence(m, d)), worst, 1 / 4)
  hits <- size * c(estimate, left_out)
  function(alpha) {
    tail <- pnorm(qt(alpha, count_subjects(d) - 1))
    range(qbeta(tail, hits, size - hits + 1), qbeta(1 - tail, hits + 1, size - hits))
  }
}

build_profile_score_interval <- function(d) with(compute_roc_points(d), {
  chosen <- max(which(false <= 0.2))
  call <- d$p >= sort(unique(d$p), decreasing = TRUE)[chosen - 1]
  sizes <- lapply(list(d$y, !d$y), function(class) compute_effective_sample(call[class], d$unit[class]))
  squared <- function(gap, share, class) pmax(gap, 0)^2 * sizes[[class]]$n / (share * (1 - share))
  z <- function(null) {
    sqrt(min(squared(true - null, null, 1) + squared(0.2 - c(false[-1], 1), 0.2, 2))) -
      sqrt(min(squared(null - true, null, 1) + squared(false - 0.2, 0.2, 2)))
  }
  invert_statistic(z, min(true[chosen], 1 - 1e-12), 0:1, min(sizes[[1]]$df, sizes[[2]]$df))
})

scoreci <- function(x, n, scale, alpha, skew = FALSE, bcf = FALSE) {
  ratesci::scoreci(
    x[1], n[1], x[2], n[2], contrast = if (scale == "ratio") "RR" else "RD", level = get_confidence_level(alpha),
      skew = skew,
    bcf = bcf, precis = 11, warn = FALSE
  )$estimates[, c("lower", "upper")]
}
# The rate of `event` among positives against that among negatives, at their effective sizes.
build_rate_score_interval <- function(m, d, event, scale) {
  sizes <- sapply(list(d$y, !d$y), function(class) unlist(compute_effective_sample(event[class], d$unit[class])))
  by_row <- compute_influence(m, transform(d, unit = seq_along(unit)))
  parts <- rowsum(by_row * cbind(d$y, !d$y), d$unit)
  inflation <- max(sum(rowSums(parts)^2) / sum(parts^2), 1)
  function(alpha) {
    scoreci(sizes["p", ] * sizes["n", ], sizes["n", ], scale, pnorm(qt(alpha, min(sizes["df", ])) * sqrt(inflation)))
  }
}
build_katz_interval <- function(x, n) function(alpha) {
  DescTools::BinomRatioCI(x[1], n[1], x[2], n[2], conf.level = get_confidence_level(alpha), method = "katz.log")[2:3]
}

build_hall_interval <- function(m, d) {
  influence <- compute_influence(m, d)
  units <- length(influence)
  skew <- mean(influence^3) / mean(influence^2)^1.5
  estimate <- evaluate_metric(m, d)
  error <- sqrt(compute_sandwich_variance(influence))
  transformed <- function(null) {
    t <- (estimate - null) / error / sqrt(units)
    sqrt(units) * (t + skew * t^2 / 3 + skew^2 * t^3 / 27 + skew / (6 * units))
  }
  build_interval_hull(build_t_interval(estimate, error, units - 1),
    invert_statistic(transformed, estimate, estimate + c(-50, 50) * error, units - 1))
}

build_betting_interval <- function(d) function(alpha) {
  sizes <- c(table(d$unit))
  stakes <- 0.99 / 2^(seq_len(max(ceiling(log2(sqrt(length(sizes))) - 1), 1)) - 1)
  lower <- function(means) uniroot(function(null) {
    log(alpha * mean(sapply(stakes, function(stake) prod(1 + stake * sizes / max(sizes) * (means - null) / null))))
  }, c(0.05 * min(means), weighted.mean(means, sizes)), tol = 1e-13)$root
  means <- c(tapply(d$dice, d$unit, mean))
  c(lower(means), 1 - lower(1 - means))
}

build_sign_interval <- function(d) function(alpha) {
  halves <- lapply(list(d$dice > median(d$dice), d$dice < median(d$dice)), compute_effective_sample, d$unit)
  size <- halves[[which.min(sapply(halves, `[[`, "n"))]]
  beyond <- seq_along(d$dice) * size$n / nrow(d)
  needed <- min(which(pbeta(0.5, beyond, size$n - beyond + 1) <= pnorm(qt(alpha, size$df))))
  sort(d$dice)[c(nrow(d) + 1 - needed, needed)]
}

build_folded_normal_interval <- function(d) {
  estimate <- evaluate_metric(metrics$ece, d)
  bin <- get_risk_bin(d)
  centred <- d$y - d$p - ave(d$y - d$p, bin)
  observed <- colSums(tapply(centred, list(d$unit, bin), sum)^2, na.rm = TRUE)
  calibrated <- max(sum(observed) / sum(centred^2), 1) * c(rowsum(d$p * (1 - d$p), bin))
  errors <- sqrt(pmax(observed, calibrated)) / nrow(d)
  inflation <- max(compute_sandwich_variance(compute_influence(metrics$ece, d)) / sum(errors^2), 1)
  standardised <- function(gaps) {
    means <- 2 * errors * dnorm(gaps / errors) + gaps * (1 - 2 * pnorm(-gaps / errors))
    (estimate - sum(means)) / sqrt(inflation * sum(gaps^2 + errors^2 - means^2))
  }
  invert_statistic(function(null) {
    if (null < estimate) return(max(standardised(null * (seq_along(errors) == which.max(errors))), 0))
    min(standardised(null * errors / sum(errors)), 0)
  }, estimate, 0:1, count_subjects(d) - 1)
}

build_wald_contrast <- function(estimates, scale, variance, df = Inf) {
  if (scale == "ratio") return(transform_interval(build_t_interval(-diff(log(estimates)), sqrt(variance), df), exp))
  build_t_interval(-diff(estimates), sqrt(variance), df)
}
