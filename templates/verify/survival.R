# ---- Time to event ----
# A side has `time`, `status` (0 censored, 1 event, 2 competing event), the output `x`, the `unit` and the
# sampling weight `w`.

build_survival_sides <- function(records, spec) {
  endpoint <- spec$endpoint
  horizon <- endpoint[["horizon"]] %||% Inf
  records$time <- get_numbers(records, "time")
  records$w <- if (spec$weighted) get_numbers(records, "sampling_weight") else rep(1, nrow(records))
  if (!is.null(spec$plan$arms[["randomised_by"]])) records$subject <- get_texts(records, "randomised_cluster")
  records$status <- get_numbers(records, "reference")
  if (endpoint$metric == "hazard_ratio") {
    records$status <- records$status * (records$time <= horizon)
    records$time <- pmin(records$time, horizon)
  }
  records$reference <- as.numeric(records$status == 1 & records$time <= horizon)
  for (name in c(endpoint[["model"]], endpoint[["versus"]])) {
    horizons <- names(spec$plan$models[[name]]$probability)
    index <- match(horizon, sort(as.numeric(horizons)))
    if (length(horizons)) records[[paste0("output.", name)]] <- get_texts(records, "risk", index, name)
  }
  band_names <- unlist(endpoint[["bands"]] %||% endpoint[["band"]])
  if (is.null(band_names)) return(build_sides(records, spec))
  bands <- spec$plan$models[[endpoint$model]]$bands
  band <- unlist(bands$names)[1 + findInterval(get_numbers(records, "output", endpoint$model), unlist(bands$cuts))]
  unlist(lapply(band_names, function(name) build_sides(records[band %in% name, ], spec)), recursive = FALSE)
}

divide_or_zero <- function(numerator, denominator) ifelse(denominator > 0, numerator / denominator, 0)

# Returns G(T-) for each record, and a function from derivatives by log G(T-) to influence values.
fit_censoring <- function(time, is_censored, w) {
  index <- match(time, sort(unique(time)))
  sum_later <- function(values) rev(cumsum(rev(c(rowsum(values, index)[-1], 0))))
  remaining <- sum_later(w)
  at_risk <- remaining + c(rowsum(w * is_censored, index))
  list(before = c(1, cumprod(divide_or_zero(remaining, at_risk)))[index], propagate = function(gradient) {
    later <- sum_later(gradient)
    by_at_risk <- divide_or_zero(later, at_risk)
    w * (c(0, cumsum(divide_or_zero(later, remaining) - by_at_risk))[index] - is_censored * by_at_risk[index])
  })
}

# Returns the cases, the censoring weights `u`, and a function from derivatives by u to influence values.
weight_outcomes <- function(side, horizon) {
  is_beyond <- side$time > horizon
  is_last <- side$time == horizon & side$status == 0
  if (sum(is_last) > sum(is_beyond)) is_beyond <- is_beyond | is_last
  is_censored <- side$status == 0 & !is_beyond
  censoring <- fit_censoring(ifelse(is_beyond, Inf, side$time), is_censored, side$w)
  u <- ifelse(is_censored, 0, side$w / censoring$before)
  list(
    is_case = side$status == 1 & !is_beyond, is_beyond = is_beyond, u = u,
    is_complete = isTRUE(all.equal(sum(u), sum(side$w))) && nrow(side) > 0,
    compute_influence = function(gradient) u * gradient - censoring$propagate(u * gradient)
  )
}

compute_weight_size <- function(weights) sum(weights)^2 / sum(weights^2)

average_outcomes <- function(side, outcome, values, domain = TRUE) {
  weights <- outcome$u * domain
  estimate <- weighted.mean(values, weights)
  list(
    estimate = estimate, influence = outcome$compute_influence(domain * (values - estimate) / sum(weights)),
    size = compute_weight_size(if (is.null(side[["sampling_weight"]])) rowsum(weights, side$unit) else weights)
  )
}

compute_dynamic_auc <- function(side, outcome, spec) {
  rank <- match(side$x, sort(unique(side$x)))
  compute_placements <- function(weights) {
    by_rank <- c(rowsum(weights, rank))
    (cumsum(by_rank) - by_rank / 2)[rank] / sum(weights)
  }
  cases <- outcome$u * outcome$is_case
  controls <- outcome$u - cases
  estimate <- weighted.mean(compute_placements(controls), cases)
  gradient <- ifelse(outcome$is_case, (compute_placements(controls) - estimate) / sum(cases),
    (1 - compute_placements(cases) - estimate) / sum(controls))
  size <- min(compute_weight_size(cases), compute_weight_size(controls))
  list(estimate = estimate, influence = outcome$compute_influence(gradient), size = size)
}

compute_harrell_c <- function(side, outcome, spec) {
  require_package("survival")
  time <- ifelse(side$status == 2, max(side$time) + 1, side$time)
  is_case <- side$status == 1 & side$time <= (spec$endpoint[["horizon"]] %||% Inf)
  fit <- survival::concordancefit(survival::Surv(time, side$status == 1), side$x, weights = side$w,
    ymax = spec$endpoint[["horizon"]], reverse = TRUE, influence = 1, timefix = FALSE)
  list(estimate = fit$concordance[[1]], influence = c(fit$dfbeta), size = compute_weight_size(side$w * is_case))
}

# By enumeration of the pairs of each event.
compute_uno_c <- function(side, outcome, spec) {
  censoring <- fit_censoring(side$time, side$status == 0, side$w)
  # For the concordant weight and for all weight: each record's part in it, and its derivative by log G(T-).
  by_weight <- by_log <- matrix(0, nrow(side), 2)
  for (case in which(outcome$is_case)) {
    is_later <- side$time > side$time[case] | (side$time == side$time[case] & side$status != 1)
    is_earlier <- !is_later & side$status == 2
    weights <- (is_later / censoring$before[case] + is_earlier / censoring$before) / censoring$before[case]
    weights <- weights * side$w[case] * side$w
    terms <- cbind(weights * (sign(side$x[case] - side$x) + 1) / 2, weights)
    by_weight <- by_weight + terms
    by_log <- by_log - is_earlier * terms
    by_weight[case, ] <- by_weight[case, ] + colSums(terms)
    by_log[case, ] <- by_log[case, ] - colSums((1 + is_later) * terms)
  }
  totals <- colSums(by_weight) / 2
  direction <- c(1, -totals[1] / totals[2]) / totals[2]
  influence <- drop(by_weight %*% direction) + censoring$propagate(drop(by_log %*% direction))
  list(estimate = totals[[1]] / totals[[2]], influence = influence, size = compute_weight_size(side$w * outcome$is_case))
}

compute_weighted_slope <- function(side, outcome, spec) {
  x <- qlogis(clip_values(side$x, c(.Machine$double.eps, 1 - .Machine$double.eps)))
  fit <- glm(outcome$is_case ~ x, quasibinomial, weights = outcome$u, epsilon = 1e-13, maxit = 100)
  design <- cbind(1, x)
  direction <- solve(crossprod(design, outcome$u * fitted(fit) * (1 - fitted(fit)) * design))[, 2]
  gradient <- unname((outcome$is_case - fitted(fit)) * drop(design %*% direction))
  list(estimate = coef(fit)[[2]], influence = outcome$compute_influence(gradient))
}

compute_censored_net_benefit <- function(side, outcome, spec) {
  threshold <- spec$endpoint$risk_threshold
  is_positive <- side$x >= threshold
  if (!any(is_positive)) return(list(estimate = 0, influence = 0 * side$x))
  positives <- weight_outcomes(side[is_positive, ], spec$endpoint$horizon)
  incidence <- average_outcomes(side[is_positive, ], positives, positives$is_case)
  benefit <- if (positives$is_complete) (incidence$estimate - threshold) / (1 - threshold) else NA
  fraction <- weighted.mean(is_positive, side$w)
  influence <- side$w * (is_positive - fraction) * benefit / sum(side$w)
  influence[is_positive] <- influence[is_positive] + fraction * incidence$influence / (1 - threshold)
  list(estimate = fraction * benefit, influence = influence)
}

SURVIVAL_METRICS <- list(
  harrell_c = compute_harrell_c, uno_c = compute_uno_c, auc = compute_dynamic_auc,
  calibration_slope = compute_weighted_slope, net_benefit = compute_censored_net_benefit,
  observed_expected = function(side, outcome, spec) {
    expected <- side$w * side$x
    estimate <- sum(outcome$u * outcome$is_case) / sum(expected)
    influence <- (outcome$compute_influence(outcome$is_case) - estimate * expected) / sum(expected)
    list(estimate = estimate, influence = influence)
  },
  brier = function(side, outcome, spec) average_outcomes(side, outcome, (outcome$is_case - side$x)^2),
  sensitivity = function(side, outcome, spec) average_outcomes(side, outcome, side$x, outcome$is_case),
  specificity = function(side, outcome, spec) average_outcomes(side, outcome, 1 - side$x, !outcome$is_case),
  ppv = function(side, outcome, spec) average_outcomes(side, outcome, outcome$is_case, side$x),
  npv = function(side, outcome, spec) average_outcomes(side, outcome, !outcome$is_case, 1 - side$x),
  band_risk = function(side, outcome, spec) average_outcomes(side, outcome, outcome$is_case),
  cumulative_incidence = function(side, outcome, spec) average_outcomes(side, outcome, outcome$is_case),
  survival = function(side, outcome, spec) average_outcomes(side, outcome, outcome$is_beyond),
  rmst = function(side, outcome, spec) average_outcomes(side, outcome, pmin(side$time, spec$endpoint$horizon))
)

build_survival_statistic <- function(side, spec) {
  horizon <- spec$endpoint[["horizon"]]
  if (!nrow(side)) return(list(estimate = NA))
  outcome <- weight_outcomes(side, horizon %||% Inf)
  is_followed <- if (spec$endpoint$metric == "band_risk") outcome$is_complete else any(side$time >= (horizon %||% 0))
  if (!is_followed) return(list(estimate = NA))
  statistic <- SURVIVAL_METRICS[[spec$endpoint$metric]](side, outcome, spec)
  c(statistic, list(side = side, unit = side$unit, is_clustered = anyDuplicated(side$unit) > 0))
}

compute_delta_limits <- function(estimate, error, df, link, spec) {
  link <- make.link(link)
  centre <- link$linkfun(estimate)
  link$linkinv(centre + c(-1, 1) * get_critical_value(spec, df) * error / link$mu.eta(centre))
}

has_separate_clusters <- function(group_units) length(group_units) == 2 && !any(group_units[[1]] %in% group_units[[2]])

# CR2 for two groups without a common cluster. `unit_influence` is a column with the units as its row names.
compute_group_cr2_error <- function(unit_influence, group_units) {
  terms <- rowSums(sapply(group_units, function(units) {
    leverage <- c(table(as.character(units))) / length(units)
    ratios <- leverage^2 / (1 - leverage)
    c(
      variance = sum(unit_influence[names(leverage), 1]^2 / (1 - leverage)), trace = 1 / length(units),
      square_trace = (sum(leverage^2) + sum(ratios)^2 - sum(ratios^2)) / length(units)^2
    )
  }))
  list(error = sqrt(terms[["variance"]]), df = terms[["trace"]]^2 / terms[["square_trace"]])
}

compute_survival_error <- function(statistic, spec) {
  side <- statistic$side
  if (spec$weighted) {
    distinct <- side[!duplicated(side$record), ]
    variance <- compute_design_variance(distinct, c(rowsum(statistic$influence, side$record, reorder = FALSE)), spec)
    return(list(error = sqrt(max(variance, 0)), df = length(unique(side$unit)) - length(unique(side$sampling_stratum))))
  }
  if (statistic$is_clustered && has_separate_clusters(statistic$group_units)) {
    return(compute_group_cr2_error(rowsum(statistic$influence, side$unit), statistic$group_units))
  }
  df <- if (statistic$is_clustered) length(unique(side$unit)) - 1 else Inf
  list(error = sqrt(sum(rowsum(statistic$influence, side$unit)^2) * (1 + 1 / df)), df = df)
}

# `link` applies to the Wald and t intervals.
compute_survival_limits <- function(statistic, method, spec, link = "identity") {
  estimate <- statistic$estimate
  squares <- c(rowsum(statistic$influence, statistic$unit))^2
  count <- length(squares)
  df <- compute_survival_error(statistic, spec)$df
  error <- compute_survival_error(statistic, spec)$error
  satterthwaite_df <- if (spec$weighted) df else min(2 / max(sum(squares^2) / sum(squares)^2 - 1 / count, 0), count - 1, df)
  if (method == "rothman") {
    size <- if (error > 1e-12) estimate * (1 - estimate) / error^2 else statistic$size
    shrinkage <- get_critical_value(spec, df)^2 / (2 * size)
    return((estimate + shrinkage + c(-1, 1) * sqrt(shrinkage * (2 * estimate * (1 - estimate) + shrinkage))) /
      (1 + 2 * shrinkage))
  }
  if (method == "ipcw_capped_logit") {
    factor <- ((1 - spec$confidence) / 2)^(1 / statistic$size)
    logit_limits <- if (error > 1e-12) compute_delta_limits(estimate, error, df, "logit", spec)
    return(range(logit_limits, estimate * factor, 1 - (1 - estimate) * factor))
  }
  if (error <= 1e-12) return(c(NA, NA))
  top <- if (spec$family == "rmst") spec$endpoint$horizon else 1
  switch(method,
    ipcw_wald = compute_delta_limits(estimate, error, df, link, spec),
    ipcw_t = compute_delta_limits(estimate, error, satterthwaite_df, link, spec),
    ipcw_log = compute_delta_limits(estimate, error, df, "log", spec),
    ipcw_logit = top * compute_delta_limits(estimate / top, error / top, df, "logit", spec),
    stop_uncovered("this script has no time-to-event interval ", method)
  )
}

contrast_survival_statistics <- function(first, second, is_ratio) {
  estimate <- if (is_ratio) first$estimate / second$estimate else first$estimate - second$estimate
  factors <- if (is_ratio) c(1, -estimate) / second$estimate else c(1, -1)
  list(
    estimate = estimate, influence = c(factors[1] * first$influence, factors[2] * second$influence),
    side = rbind(first$side, second$side), unit = c(first$unit, second$unit),
    group_units = list(first$unit, second$unit),
    is_clustered = isTRUE(first$is_clustered || second$is_clustered)
  )
}

compute_rothman_mover_limits <- function(first, second, spec) {
  sides <- list(first, second)
  units <- unique(c(first$unit, second$unit))
  influence <- sapply(sides, function(side) tapply(side$influence, factor(side$unit, units), sum, default = 0))
  correlation <- sum(influence[, 1] * influence[, 2]) / max(sqrt(prod(colSums(influence^2))), 1e-300)
  if (spec$weighted) {
    errors <- sapply(list(first, second, contrast_survival_statistics(first, second, FALSE)), \(x) compute_survival_error(x, spec)$error)
    correlation <- clip_values(divide_or_zero(sum(c(1, 1, -1) * errors^2), 2 * prod(errors[1:2])), c(-1, 1))
  }
  distances <- sapply(sides, function(side) abs(compute_survival_limits(side, "rothman", spec) - side$estimate))
  sapply(1:2, function(end) {
    compute_limit <- function(ratio) {
      scaled <- c(distances[end, 1], ratio * distances[3 - end, 2])
      first$estimate - ratio * second$estimate + c(-1, 1)[end] * sqrt(sum(scaled^2) - 2 * correlation * prod(scaled))
    }
    if (spec$scale == "difference") return(compute_limit(1))
    if (compute_limit(1e-9) <= 0) return(0)
    if (compute_limit(1e9) >= 0) Inf else exp(uniroot(\(x) compute_limit(exp(x)), log(c(1e-9, 1e9)), tol = 1e-12)$root)
  })
}

has_single_unit <- function(sides) any(sapply(sides, function(side) length(unique(side$unit)) < 2))

verify_survival_metric <- function(sides, spec) {
  statistics <- lapply(sides, build_survival_statistic, spec)
  combined <- first <- statistics[[1]]
  is_ratio <- spec$scale == "ratio"
  if (length(sides) == 2) {
    second <- statistics[[2]]
    combined <- contrast_survival_statistics(first, second, is_ratio)
  }
  list(estimate = combined$estimate, interval = function() {
    is_small <- spec$family == "censored_concordance" && length(sides) == 2 && min(first$size, second$size) < 5
    if (has_single_unit(sides) || (isTRUE(is_small) && startsWith(spec$method, "ipcw"))) {
      return(list(limits = c(NA, NA), source = "plain R"))
    }
    if (spec$method == "rothman_mover") return(list(limits = compute_rothman_mover_limits(first, second, spec), source = "plain R"))
    limits <- compute_survival_limits(combined, spec$method, spec, if (is_ratio) "log" else "identity")
    bounds <- get_bounds(spec)
    if (length(sides) == 2) bounds <- if (is_ratio) c(0, Inf) else bounds - rev(bounds)
    list(limits = clip_values(limits, bounds), source = "plain R")
  })
}

verify_hazard_ratio <- function(sides, spec) {
  require_package("survival")
  records <- rbind(sides[[1]], sides[[2]])
  data <- records[c("time", "status", "unit")]
  data$group <- rep(1:0, sapply(sides, nrow))
  if (!all(0:1 %in% data$group[data$status == 1])) return(list(estimate = NA, interval = \() list(limits = c(NA, NA))))
  read_categories <- function(columns) lapply(columns, function(column) factor(get_texts(records, "category", column)))
  data$stratum <- interaction(c(list(rep(1, nrow(data))), read_categories(spec$endpoint[["stratify"]])), drop = TRUE)
  covariates <- c(
    lapply(spec$endpoint[["adjust"]]$numeric, function(column) get_numbers(records, "covariate", column)),
    Filter(function(values) nlevels(values) > 1, read_categories(spec$endpoint[["adjust"]]$categorical))
  )
  if (anyNA(covariates, recursive = TRUE)) stop_uncovered("this script does not impute a covariate of a hazard ratio")
  terms <- sprintf("covariate%d", seq_along(covariates))
  data[terms] <- covariates
  data$weight <- records$w
  response <- "survival::Surv(time, status == 1)"
  is_subdistribution <- identical(spec$endpoint[["hazard"]], "subdistribution") && any(data$status == 2)
  if (is_subdistribution) {
    if (spec$weighted) stop_uncovered("this script has no Fine-Gray model with sampling weights")
    data <- survival::finegray(survival::Surv(time, factor(status, 0:2)) ~ ., data, etype = "1", timefix = FALSE)
    data$weight <- data$fgwt
    response <- "survival::Surv(fgstart, fgstop, fgstatus)"
  }
  strata <- survival::strata
  fit <- suppressWarnings(survival::coxph(
    reformulate(c("group", terms, "strata(stratum)"), str2lang(response)), data, weights = weight, cluster = unit,
    model = TRUE,
    control = survival::coxph.control(eps = 1e-11, iter.max = 100, timefix = FALSE)
  ))
  estimate <- exp(coef(fit)[["group"]])
  list(estimate = estimate, interval = function() {
    if (!spec$method %in% c("cox_wald", "cox_robust")) stop_uncovered("this script has no time-to-event interval ", spec$method)
    if (spec$method == "cox_robust" && has_single_unit(sides)) return(list(limits = c(NA, NA), source = "plain R"))
    if (spec$weighted) {
      influence <- estimate * as.matrix(residuals(fit, "dfbeta", weighted = TRUE))[, 1]
      error <- compute_survival_error(list(side = records, influence = influence), spec)
      return(list(limits = compute_delta_limits(estimate, error$error, error$df, "log", spec), source = "survival::coxph"))
    }
    df <- if (anyDuplicated(records$unit)) length(unique(records$unit)) - 1 else Inf
    variance <- if (spec$method == "cox_wald") fit$naive.var[1, 1] else fit$var[1, 1] * (1 + 1 / df)
    group_units <- lapply(sides, `[[`, "unit")
    if (is.finite(df) && has_separate_clusters(group_units)) {
      influence <- rowsum(as.matrix(residuals(fit, "dfbeta", weighted = TRUE))[, 1], data$unit)
      corrected <- compute_group_cr2_error(influence, group_units)
      variance <- corrected$error^2
      df <- corrected$df
    }
    limits <- compute_delta_limits(estimate, estimate * sqrt(variance), df, "log", spec)
    # coxph takes the censoring weights of a Fine-Gray model as known.
    list(limits = limits, source = "survival::coxph", tolerance = if (is_subdistribution) 0.01 * diff(limits))
  })
}

allow_keys("horizon", "outcome", "band", "bands", "hazard", "adjust", "stratify")
define_verifier(function(spec) spec$outcome_type == "survival", function(records, spec) {
  verify <- if (spec$endpoint$metric == "hazard_ratio") verify_hazard_ratio else verify_survival_metric
  verify(build_survival_sides(records, spec), spec)
})
