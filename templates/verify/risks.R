# ---- Metrics of predicted risks ----

clip_risks <- function(risks) clip_values(risks, c(.Machine$double.eps, 1 - .Machine$double.eps))
define_mean_metric("brier", function(side, spec) (side$x - side$y)^2)
define_mean_metric("log_loss", function(side, spec) -dbinom(side$y, 1, clip_risks(side$x), log = TRUE))

compute_benefits <- function(side, threshold) {
  (side$x >= threshold) * ifelse(side$y == 1, 1, -threshold / (1 - threshold))
}
divide_means <- function(means) means[[1]] / means[[2]]
define_statistic("standardised_net_benefit", function(side, spec) {
  threshold <- spec$endpoint$risk_threshold
  statistic <- build_smooth_statistic(cbind(compute_benefits(side, threshold), side$y), divide_means, side$unit)
  c(statistic, list(max_influence = max(1, threshold / (1 - threshold)) / compute_kish_size(side$unit[side$y == 1])))
})
define_statistic("observed_expected", function(side, spec) {
  build_smooth_statistic(cbind(side$y, side$x), divide_means, side$unit)
})

# The last coefficient of a logistic regression, with its influences from the sandwich package.
build_calibration_statistic <- function(side, formula) {
  require_package("sandwich")
  side$logit <- qlogis(clip_risks(side$x))
  fit <- glm(formula, binomial(), side, control = glm.control(epsilon = 1e-12, maxit = 100))
  # glm reports the weights of its last iteration but one, so a second fit starts from the solution.
  fit <- glm(formula, binomial(), side, start = coef(fit))
  influences <- sandwich::estfun(fit) %*% sandwich::bread(fit) / nrow(side)
  list(estimate = unname(tail(coef(fit), 1)), unit = side$unit, influence = influences[, ncol(influences)])
}
define_statistic("calibration_slope", function(side, spec) {
  ranges <- vapply(split(side$x, factor(side$y, 0:1)), range, c(0, 0))
  # Where the risks separate the classes, the likelihood has no maximum.
  if (max(ranges[1, ]) >= min(ranges[2, ])) return(list(estimate = NaN, unit = side$unit))
  build_calibration_statistic(side, y ~ logit)
})
define_statistic("calibration_intercept", function(side, spec) {
  if (!has_both_classes(side)) return(list(estimate = NaN, unit = side$unit))
  build_calibration_statistic(side, y ~ offset(logit))
})

# The bins have equal widths, and are closed on the right.
define_statistic("ece", function(side, spec) {
  bin <- findInterval(side$x, seq_len(spec$endpoint$bins - 1) / spec$endpoint$bins, left.open = TRUE)
  gaps <- ave(side$y - side$x, bin)
  estimate <- mean(abs(gaps))
  influence <- (sign(round(gaps, 12)) * (side$y - side$x) - estimate) / nrow(side)
  list(estimate = estimate, unit = side$unit, influence = influence, bin = bin, residuals = side$y - side$x - gaps)
})

define_method("t", "single", c("calibration_slope", "calibration_intercept"), function(statistic, spec) {
  variance <- compute_sandwich_variance(statistic)
  limits <- compute_wald_limits(statistic$estimate, variance, spec, get_sandwich_df(statistic))
  build_interval(limits, "stats::glm and sandwich::estfun")
})
define_method("log_t", "single", "observed_expected", function(ratio, spec) {
  require_package("survey")
  fit <- survey::svyratio(~y, ~x, survey::svydesign(~unit, data = ratio$side[c("y", "x", "unit")]))
  limits <- compute_wald_limits(log(ratio$estimate), drop(fit$var) / ratio$estimate^2, spec, get_sandwich_df(ratio))
  build_interval(exp(limits), "survey::svyratio")
})
# Hall's interval, widened by a score interval whose variance grows by one unobserved error.
define_method("hall", "single", "standardised_net_benefit", function(statistic, spec) {
  variance <- compute_sandwich_variance(statistic)
  compute_z <- function(shift) -shift / sqrt(variance + statistic$max_influence * max(-shift, 0))
  shifts <- invert_test(compute_z, 0, c(-Inf, Inf), get_critical_value(spec, get_sandwich_df(statistic)))
  build_interval(range(compute_hall_limits(statistic, spec), statistic$estimate + shifts), OWN_METHOD)
})

# Treats the estimate as a sum of folded normal variables, one for each bin.
compute_folded_normal_limits <- function(ece, spec) {
  risks <- ece$side$x
  observed <- colSums(tapply(ece$residuals, list(ece$unit, ece$bin), sum)^2, na.rm = TRUE)
  design_effect <- max(sum(observed) / sum(ece$residuals^2), 1, na.rm = TRUE)
  calibrated <- design_effect * as.vector(rowsum(risks * (1 - risks), ece$bin))
  errors <- sqrt(pmax(observed, calibrated)) / length(risks)
  errors <- pmax(errors, 1e-9 * max(errors))
  inflation <- max(compute_sandwich_variance(ece) / sum(errors^2), 1)
  compute_score <- function(gaps) {
    means <- 2 * errors * dnorm(gaps / errors) + gaps * (1 - 2 * pnorm(-gaps / errors))
    (ece$estimate - sum(means)) / sqrt(inflation * sum(gaps^2 + errors^2 - means^2))
  }
  invert_test(function(null) {
    if (null < ece$estimate) return(max(compute_score(null * (seq_along(errors) == which.max(errors))), 0))
    min(compute_score(null * errors / sum(errors)), 0)
  }, ece$estimate, 0:1, get_critical_value(spec, get_sandwich_df(ece)))
}
define_method("folded_normal", "single", "ece", function(ece, spec) {
  build_interval(compute_folded_normal_limits(ece, spec), OWN_METHOD)
})
