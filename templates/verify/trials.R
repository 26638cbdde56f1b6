# ---- Trials: adjustment, strata, randomised clusters, odds ratios, rates and location shifts ----

allow_keys("arm", "adjust", "stratify", "exposure", "randomised_by")

# In a cluster-randomised trial the independent unit is the cluster.
build_subject_side <- build_side
build_side <- function(records, spec, ...) {
  side <- build_subject_side(records, spec, ...)
  if (!is.null(spec$plan$arms[["randomised_by"]])) side$unit <- get_numbers(side, "randomised_cluster")
  side
}

get_exposure <- function(side, spec) {
  if (is.null(spec$endpoint[["exposure"]])) rep(1, nrow(side)) else get_numbers(side, "exposure", spec$endpoint$exposure)
}
# A missing category is a level of its own.
read_category <- function(column, records) factor(get_texts(records, "category", column))
read_covariates <- function(records, adjust) {
  numbers <- lapply(adjust$numeric, function(column) {
    as.numeric(records[[paste0("imputed.", column)]] %||% get_texts(records, "covariate", column))
  })
  indicators <- lapply(adjust$categorical, function(column) {
    category <- read_category(column, records)
    outer(as.integer(category), seq_len(nlevels(category))[-1], "==")
  })
  do.call(cbind, c(list(matrix(0, nrow(records), 0)), numbers, indicators))
}

build_effect_interval <- function(estimate, variance, spec, source, df = Inf) {
  if (spec$scale == "difference") return(build_interval(compute_wald_limits(estimate, variance, spec, df), source))
  build_interval(exp(compute_wald_limits(log(estimate), variance, spec, df)), source)
}
get_scale_link <- function(spec) make.link(c(difference = "identity", ratio = "log", odds_ratio = "logit")[[spec$scale]])
compare_means <- function(means, spec) {
  contrast <- -diff(get_scale_link(spec)$linkfun(means))
  unname(if (spec$scale == "difference") contrast else exp(contrast))
}

# The variance of contrast'β with each unit's residuals times (I - H)^-power, and Satterthwaite's degrees of freedom.
compute_corrected_sandwich <- function(design, residuals, unit, contrast, power) {
  decomposition <- qr(design, tol = 1e-12)
  basis <- qr.Q(decomposition)
  weights <- drop(basis %*% solve(t(qr.R(decomposition)), contrast))
  for (rows in split(seq_along(unit), unit)) {
    hat <- svd(basis[rows, , drop = FALSE])
    factors <- ifelse(1 - hat$d^2 > 1e-10, abs(1 - hat$d^2)^-power, 0)
    weights[rows] <- weights[rows] + hat$u %*% ((factors - 1) * crossprod(hat$u, weights[rows]))
  }
  norms <- drop(rowsum(weights^2, unit))
  projections <- rowsum(weights * basis, unit)
  square_trace <- sum(norms^2 - 2 * norms * rowSums(projections^2)) + sum(crossprod(projections)^2)
  list(variance = sum(rowsum(weights * residuals, unit)^2), df = (sum(norms) - sum(projections^2))^2 / square_trace)
}

define_statistic("rate", function(side, spec) {
  list(estimate = sum(side$x) / sum(get_exposure(side, spec)), unit = side$unit)
})
define_method("log_t", "single", "rate", function(rate, spec) {
  side <- rate$side[get_exposure(rate$side, spec) > 0, ]
  root <- sqrt(rate$estimate * get_exposure(side, spec))
  sandwich <- compute_corrected_sandwich(cbind(root), side$x / root - root, side$unit, 1, 1 / 2)
  build_interval(exp(compute_wald_limits(log(rate$estimate), sandwich$variance, spec, sandwich$df)), "plain R")
})

compute_standardised_effect <- function(records, spec) {
  records <- records[get_exposure(records, spec) > 0, ]
  exposure <- get_exposure(records, spec)
  is_binary <- spec$family %in% c("proportion", "predictive_value", "adjusted_proportion")
  is_linear <- spec$family != "adjusted_proportion" && spec$scale == "difference"
  family <- if (spec$family == "rate") poisson() else if (is_binary && !is_linear) binomial() else gaussian()
  if (family$family != "gaussian" || is_binary) {
    means <- tapply(records$x, records$is_test, mean)
    if (any(means == 0 | is_binary & means == 1)) stop_uncovered("an arm has no events, or only events")
  }
  design <- cbind(1, read_covariates(records, spec$endpoint[["adjust"]]), records$is_test)
  decomposition <- qr(design)
  kept_terms <- sort(decomposition$pivot[seq_len(decomposition$rank)])
  if (!ncol(design) %in% kept_terms) stop_uncovered("the covariates determine the arm")
  design <- design[, kept_terms, drop = FALSE]
  fit <- suppressWarnings(glm.fit(
    design, records$x, offset = log(exposure), family = family, control = list(epsilon = 1e-13, maxit = 100)
  ))
  if (family$family != "gaussian" && min(family$variance(fit$fitted.values) / exposure) < 1e-9) {
    stop_uncovered("the working model has separation")
  }
  weight <- exposure / sum(exposure)
  designs <- lapply(1:0, function(arm) cbind(design[, -ncol(design), drop = FALSE], arm))
  predictors <- sapply(designs, function(design) design %*% fit$coefficients)
  predictions <- matrix(family$linkinv(predictors), ncol = 2)
  means <- colSums(weight * predictions)
  link <- get_scale_link(spec)
  slopes <- c(1, -1) / link$mu.eta(link$linkfun(means))
  gradient <- drop(sapply(1:2, function(arm) colSums(weight * family$mu.eta(predictors[, arm]) * designs[[arm]])) %*% slopes)
  estimate <- compare_means(means, spec)

  list(estimate = estimate, interval = function() {
    root <- sqrt(family$variance(fit$fitted.values))
    residuals <- (records$x - fit$fitted.values) / root
    unit_count <- count_units(records$unit)
    if (spec$method == "ye") {
      masks <- list(records$is_test, !records$is_test)
      overall <- cov(predictions)
      cross <- t(sapply(masks, function(mask) cov(records$x[mask], predictions[mask, ])))
      spread <- sapply(masks, function(mask) var(records$x[mask])) + diag(overall - 2 * cross)
      covariance <- (cross + t(cross) - overall + diag(spread / sapply(masks, mean))) / nrow(records)
      return(build_effect_interval(estimate, drop(slopes %*% covariance %*% slopes), spec, "stats::glm"))
    }
    if (spec$method == "t") {
      variance <- sum(residuals^2) / fit$df.residual * drop(gradient %*% chol2inv(qr.R(qr(design))) %*% gradient)
      return(build_effect_interval(estimate, variance, spec, "stats::glm", fit$df.residual))
    }
    power <- c(hc0 = 0, hc2 = 1 / 2, cr2 = 1 / 2, hc3 = 1, cr3 = 1)[spec$method]
    if (is.na(power)) stop_uncovered("this script has no code for the method ", spec$method, " here")
    influence <- drop(rowsum(weight * sweep(predictions, 2, means) %*% slopes, records$unit))
    if (power == 0) {
      influence <- influence + rowsum(residuals * (root * design) %*% solve(crossprod(root * design), gradient), records$unit)
      return(build_effect_interval(estimate, sum(influence^2), spec, "stats::glm"))
    }
    sandwich <- compute_corrected_sandwich(root * design, residuals, records$unit, gradient, power)
    build_effect_interval(estimate, sandwich$variance + unit_count * var(influence), spec, "stats::glm", sandwich$df)
  })
}

compute_mantel_haenszel <- function(records, spec) {
  stratum <- interaction(lapply(spec$endpoint[["stratify"]], read_category, records), drop = TRUE)
  cells <- rowsum(with(records, 1 * cbind(is_test & x, is_test & !x, !is_test & x, !is_test & !x)), stratum)
  a <- cells[, 1]; b <- cells[, 2]; c <- cells[, 3]; d <- cells[, 4]
  n <- rowSums(cells); n1 <- a + b; n0 <- c + d
  r <- switch(spec$scale, difference = a * n0 - c * n1, ratio = a * n0, odds_ratio = a * d) / n
  s <- switch(spec$scale, difference = n1 * n0, ratio = c * n1, odds_ratio = b * c) / n
  estimate <- sum(r) / sum(s)
  list(estimate = estimate, interval = function() {
    if (spec$method != "mantel_haenszel") stop_uncovered("this script has no code for the method ", spec$method, " here")
    if (spec$scale != "difference" && !(sum(r) && sum(s))) stop_uncovered("the ratio is zero or infinite")
    variance <- switch(spec$scale,
      difference = sum(estimate * (n1^2 * c - n0^2 * a + n1 * n0 * (n0 - n1) / 2) / n^2 + (a * d + b * c) / (2 * n)) / sum(s)^2,
      ratio = sum((n1 * n0 * (a + c) - a * c * n) / n^2) / (sum(r) * sum(s)),
      odds_ratio = sum((r / sum(r) + s / sum(s)) * ((a + d) / sum(r) + (b + c) / sum(s)) / n) / 2
    )
    build_effect_interval(estimate, variance, spec, "plain R")
  })
}

compute_odds_ratio <- function(records, spec) {
  cells <- with(records, as.numeric(table(factor(x, 1:0), factor(is_test, c(TRUE, FALSE)))))
  estimate <- cells[1] * cells[4] / (cells[2] * cells[3])
  list(estimate = estimate, interval = function() {
    if (spec$method == "woolf") return(build_effect_interval(estimate, sum(1 / cells), spec, "plain R"))
    compute_z <- function(null) {
      get_expected <- function(deviation) cells - deviation * c(1, -1, -1, 1)
      compute_excess <- function(deviation) prod(get_expected(deviation)[c(1, 4)]) - null * prod(get_expected(deviation)[2:3])
      deviation <- uniroot(compute_excess, c(-min(cells[2:3]), min(cells[c(1, 4)])), tol = 1e-15)$root
      deviation * sqrt(sum(1 / pmax(get_expected(deviation), 1e-300)) * (1 - 1 / sum(cells)))
    }
    build_interval(invert_test(compute_z, estimate, c(0, Inf), get_critical_value(spec)), "plain R")
  })
}

define_metric("location_shift", function(side, spec) median(side$x))
compute_location_shift <- function(records, spec) {
  arms <- split(records, !records$is_test)
  if (prod(sapply(arms, nrow)) > 5e7) stop_uncovered("there are more than 50 million differences")
  differences <- outer(arms[[1]]$x, arms[[2]]$x, "-")
  estimate <- median(differences)
  list(estimate = estimate, interval = function() {
    if (!spec$method %in% c("moses", "robust_moses")) stop_uncovered("this script has no code for ", spec$method, " here")
    rank_sd <- sqrt(length(differences) * (nrow(records) + 1) / 12)
    df <- Inf
    if (spec$method == "robust_moses") {
      is_tied <- abs(differences - estimate) <= 1e-14 * max(abs(records$x))
      above <- ifelse(is_tied, 1 / 2, differences > estimate)
      totals <- Map(function(values, arm) drop(rowsum(values - mean(values), arm$unit)) / nrow(arm),
                    list(rowMeans(above), colMeans(above)), arms)
      variances <- lengths(totals) * sapply(totals, var)
      df <- min(sum(variances)^2 / sum(variances^2 / (lengths(totals) - 1)), count_units(records$unit) - 1)
      units <- unique(records$unit)
      shared <- do.call("*", unname(Map(function(total) sum_by_unit(total, as.numeric(names(total)), units), totals)))
      variance <- sum(variances) + 2 * sum(shared) * length(units) / (length(units) - 1)
      rank_sd <- max(rank_sd, length(differences) * sqrt(variance))
    }
    rank <- floor(length(differences) / 2 - get_critical_value(spec, df) * rank_sd)
    build_interval(if (rank < 1) c(-Inf, Inf) else sort(differences)[c(rank, length(differences) + 1 - rank)], "plain R")
  })
}

# Returns the function for a comparison that is one fit on both arms, or NULL for a contrast of two estimates.
find_joint_fit <- function(spec) {
  if (spec$comparison_kind != "unpaired") return(NULL)
  if (spec$family == "stratified_proportion") return(compute_mantel_haenszel)
  if (spec$family == "location_shift") return(compute_location_shift)
  has_model <- spec$family %in% c("adjusted_proportion", "adjusted_mean", "rate") || spec$method %in% c("cr2", "cr3")
  if (has_model) compute_standardised_effect else if (spec$scale == "odds_ratio") compute_odds_ratio
}

compute_contrast_of_sides <- compute_from_sides
compute_from_sides <- function(sides, spec) {
  compute_fit <- find_joint_fit(spec)
  if (is.null(compute_fit)) return(compute_contrast_of_sides(sides, spec))
  if (!spec$endpoint$metric %in% c("proportion", "mean", "rate", "location_shift")) {
    # A metric such as sensitivity is the mean of one value for each record in its denominator.
    sides <- lapply(lapply(sides, build_statistic, spec), function(side) data.frame(x = 1 * side$values, unit = side$unit))
  }
  records <- do.call(rbind, Map(cbind, sides, is_test = c(TRUE, FALSE)))
  fit <- compute_fit(records, spec)
  list(estimate = fit$estimate, n = nrow(records), interval = function() {
    interval <- fit$interval()
    interval$limits <- clip_values(interval$limits, if (spec$scale == "odds_ratio") c(0, Inf) else get_estimand_bounds(spec))
    interval
  })
}
