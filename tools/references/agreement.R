# Method comparison against mcr, irr and DescTools, and random-effects pooling against metafor.
# From the project's root: Rscript tools/references/agreement.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("agreement", c("mcr", "irr", "DescTools", "metafor"))
TOPIC <- "Method comparison"
Z <- qnorm(0.975)

set.seed(18)
subject <- rep(1:30, rep(1:3, 10))
true_value <- runif(30, 2, 9)[subject] + rnorm(60, 0, 0.5)
pairs <- data.frame(
  id = 1:60, subject = subject, site = rep(1:6, each = 10), x = round(true_value + rnorm(60, 0, 0.3), 6),
  y = round(1.04 * true_value + rnorm(30, 0, 0.2)[subject] + rnorm(60, 0, 0.3), 6)
)
# A second model, two arms and whole numbers. They use no random numbers.
pairs$y2 <- round(true_value + 0.6 * (pairs$y - true_value) + 0.5 * sin(7 * pairs$id), 6)
pairs$arm <- c("test", "control")[1 + subject %% 2]
pairs[c("whole_x", "whole_y")] <- round(3 * pairs[c("x", "y")])
write_table(pairs, "pairs.csv")
x <- pairs$x
y <- pairs$y
differences <- y - x
for (study in c("pairs", "repeated")) add_study(
  study, c(list(file = "pairs.csv", id = "id"), if (study == "repeated") list(cluster = "subject")),
  reference = list(value = "x"), models = list(a = list(value = "y"))
)
add_method_case <- function(study, metric, method, estimate, limits, source, better = NULL, ...) add_interval_case(
  study, list(metric = metric, interval = method, ...), paste0(metric, ": ", method), estimate, limits, source, better
)
get_t_limits <- function(estimate, error, df) function(alpha) estimate + c(1, -1) * qt(alpha, df) * error

compute_mover_limits <- function(unit, quantile, df_factor = 1) {
  means <- tapply(differences, unit, mean)
  count <- length(means)
  df <- c(count - 1, 60 - count)
  parts <- c(var(means), (1 - mean(1 / table(unit))) * sum((differences - ave(differences, unit))^2) / max(df[2], 1))
  df <- df * df_factor
  sd <- sqrt(sum(parts))
  estimate <- mean(means) + quantile * sd
  list(estimate = estimate, limits = function(alpha) {
    distance <- function(p) sqrt(sum((parts * (df / qchisq(p, df) - 1))[df > 0]^2))
    sd_limits <- sqrt(sd^2 + c(-distance(1 - alpha), distance(alpha)))
    estimate + c(-1, 1) * sqrt(qnorm(alpha)^2 * var(means) / count + (sort(quantile * sd_limits) - quantile * sd)^2)
  })
}
fitted_sd <- fitted(lm(abs(differences - mean(differences)) ~ I(x + y)))
kurtosis <- max(DescTools::Kurt(differences, method = 1) + 3, 3 * mean(fitted_sd^4) / mean(fitted_sd^2)^2)
for (quantile in c(-Z, Z)) {
  metric <- if (quantile < 0) "lower_agreement_limit" else "upper_agreement_limit"
  better <- if (quantile < 0) "higher" else "lower"
  estimate <- mean(differences) + quantile * sd(differences)
  # qt warns of its precision at every large noncentrality.
  exact <- function(alpha) mean(differences) + sd(differences) / sqrt(60) *
    suppressWarnings(qt(c(alpha, 1 - alpha), 59, quantile * sqrt(60)))
  add_method_case("pairs", metric, "noncentral_t", estimate, exact, cite_package("stats", "qt with ncp"), better)
  add_method_case(
    "pairs", metric, "bland_altman", estimate, get_t_limits(estimate, sd(differences) * sqrt(1 / 60 + Z^2 / 118), 59),
    cite_formula("Bland and Altman’s standard error of a limit"), better
  )
  for (study in c("pairs", "repeated")) {
    fit <- compute_mover_limits(if (study == "pairs") 1:60 else subject, quantile)
    add_method_case(study, metric, "mover", fit$estimate, fit$limits, cite_formula("Zou’s MOVER interval"), better)
    fit <- compute_mover_limits(if (study == "pairs") 1:60 else subject, quantile, 2 / (kurtosis - 1))
    add_method_case(
      study, metric, "mover_kurtosis", fit$estimate, fit$limits,
      cite_formula("Zou’s MOVER interval, with a kurtosis from DescTools::Kurt and stats::lm"), better
    )
  }
}

for (relative in c(FALSE, TRUE)) {
  tolerance <- if (relative) 0.1 else 0.5
  count <- sum(abs(differences) <= tolerance * if (relative) x else 1)
  add_method_case(
    "pairs", "within_tolerance", "wilson", count / 60,
    function(alpha) prop.test(count, 60, conf.level = 1 - 2 * alpha, correct = FALSE)$conf.int[1:2],
    cite_package("stats", "prop.test"), "higher", tolerance = tolerance, relative = relative
  )
}

fit_icc <- function(rows, alpha = ALPHA, values = y) {
  irr::icc(cbind(x, values)[rows, ], "twoway", "agreement", conf.level = 1 - 2 * alpha)
}
fit_ccc <- function(rows, alpha = ALPHA, values = y) DescTools::CCC(x[rows], values[rows], conf.level = 1 - 2 * alpha)$rho.c
fit_deming <- function(rows, error_ratio = 1, alpha = ALPHA, method = "analytical", values = y) mcr::getCoefficients(mcr::mcreg(
  x[rows], values[rows], error.ratio = error_ratio, alpha = 2 * alpha, method.reg = "Deming", method.ci = method
))
ESTIMATORS <- list(
  icc = function(rows, values = y) fit_icc(rows, values = values)$value,
  ccc = function(rows, values = y) fit_ccc(rows, values = values)$est,
  pearson = function(rows, values = y) cor(x[rows], values[rows]),
  deming_intercept = function(rows, values = y) fit_deming(rows, values = values)[1, 1],
  deming_slope = function(rows, values = y) fit_deming(rows, values = values)[2, 1]
)
add_method_case(
  "pairs", "icc", "f", ESTIMATORS$icc(1:60), function(alpha) unlist(fit_icc(1:60, alpha)[c("lbound", "ubound")]),
  cite_package("irr", "icc"), "higher"
)
add_method_case(
  "pairs", "ccc", "fisher_z", ESTIMATORS$ccc(1:60), function(alpha) unlist(fit_ccc(1:60, alpha)[2:3]),
  cite_package("DescTools", "CCC"), "higher"
)
add_method_case(
  "pairs", "pearson", "fisher_z", cor(x, y), function(alpha) cor.test(x, y, conf.level = 1 - 2 * alpha)$conf.int[1:2],
  cite_package("stats", "cor.test"), "higher"
)
COEFFICIENTS <- c("intercept", "slope")
for (error_ratio in c(1, 4)) for (index in 1:2) add_method_case(
  "pairs", paste0("deming_", COEFFICIENTS[index]), "jackknife", fit_deming(1:60, error_ratio)[index, 1],
  function(alpha) fit_deming(1:60, error_ratio, alpha, "jackknife")[index, 3:4], cite_package("mcr", "mcreg"),
  error_ratio = error_ratio
)

JACKKNIFE_SOURCE <- cite_formula("The jackknife over subjects, around the estimates of irr, DescTools, stats and mcr")
compute_jackknife_error <- function(values) sd(values) * (length(values) - 1) / sqrt(length(values))
compute_leverage_df <- function(sums, unit) {
  min(1 / sum(tapply(hat(sums) - 1 / 60, unit, sum)^2), length(unique(unit)) - 2)
}
lin_error <- diff(atanh(unlist(fit_ccc(1:60)[2:3]))) / (2 * Z)
get_z_limits <- function(estimate, error, df) function(alpha) tanh(get_t_limits(atanh(estimate), error, df)(alpha))
for (metric in names(ESTIMATORS)) for (study in c("pairs", "repeated")) {
  unit <- if (study == "pairs") 1:60 else subject
  values <- sapply(unique(unit), function(omitted) ESTIMATORS[[metric]](unit != omitted))
  estimate <- ESTIMATORS[[metric]](1:60)
  df <- length(values) - 2
  if (!startsWith(metric, "deming")) {
    error <- max(compute_jackknife_error(atanh(values)), if (metric == "pearson") 1 / sqrt(57) else lin_error)
    add_method_case(study, metric, "jackknife_z", estimate, get_z_limits(estimate, error, df), JACKKNIFE_SOURCE)
    next
  }
  error <- compute_jackknife_error(values)
  if (study == "repeated") add_method_case(study, metric, "jackknife", estimate, get_t_limits(estimate, error, df), JACKKNIFE_SOURCE)
  limits <- function(alpha) range(
    get_t_limits(estimate, error, compute_leverage_df(x + y, unit))(alpha),
    if (metric == "deming_slope") exp(get_t_limits(log(estimate), error / estimate, df)(alpha))
  )
  add_method_case(study, metric, "leverage_jackknife", estimate, limits, JACKKNIFE_SOURCE)
}

# Each row's influence is the derivative by its weight, from the weighted moments of stats::cov.wt.
INFLUENCE_SOURCE <- cite_formula("Numerical derivatives of the moments of stats::cov.wt, with the variance of DescTools::CCC")
compute_weighted_coefficient <- function(metric, values, weights) {
  fit <- cov.wt(cbind(x, values), weights / sum(weights), method = "ML")
  n <- sum(weights)
  covariance <- fit$cov[1, 2]
  total <- sum(diag(fit$cov))
  unname(switch(metric,
    pearson = cov2cor(fit$cov)[1, 2],
    ccc = 2 * covariance / (total + diff(fit$center)^2),
    icc = 2 * covariance / (total - (total - 2 * covariance) / n + (n - 1) / n * diff(fit$center)^2)
  ))
}
compute_influence <- function(metric, values) sapply(1:60, function(row) {
  diff(sapply(c(-1e-4, 1e-4), function(step) compute_weighted_coefficient(metric, values, 1 + step * (1:60 == row)))) / 2e-4
})
compute_sandwich_error <- function(influence) sqrt(sum(influence^2) * length(influence) / (length(influence) - 1))
for (metric in c("icc", "ccc")) {
  estimate <- ESTIMATORS[[metric]](1:60)
  stopifnot(all.equal(estimate, compute_weighted_coefficient(metric, y, rep(1, 60))))
  error <- max(compute_sandwich_error(compute_influence(metric, y)) / (1 - estimate^2), lin_error)
  add_method_case("pairs", metric, "sandwich_z", estimate, get_z_limits(estimate, error, 58), INFLUENCE_SOURCE, "higher")
}

ESTIMATORS$upper_agreement_limit <- function(rows, values = y, unit = 1:60) {
  groups <- split((values - x)[rows], unit[rows])
  within <- sum(unlist(lapply(groups, scale, scale = FALSE))^2) / max(sum(lengths(groups) - 1), 1)
  mean(sapply(groups, mean)) + Z * sqrt(var(sapply(groups, mean)) + (1 - mean(1 / lengths(groups))) * within)
}
for (prefix in c("", "repeated-")) {
  unit <- if (prefix == "") 1:60 else subject
  count <- max(unit)
  data <- c(list(file = "pairs.csv", id = "id"), if (prefix != "") list(cluster = "subject"))
  studies <- c(models = paste0(prefix, "models"), arms = paste0(prefix, "arms"))
  add_study(studies[["models"]], data, reference = list(value = "x"), models = list(a = list(value = "y"), b = list(value = "y2")))
  add_study(
    studies[["arms"]], data, reference = list(value = "x"), models = list(a = list(value = "y")),
    arms = list(column = "arm", test = "test", control = "control")
  )
  add_difference_case <- function(design, ...) {
    keys <- if (design == "models") list(model = "a", versus = "b") else list(between = "arms")
    do.call(add_method_case, c(list(studies[[design]], ...), keys))
  }
  for (metric in c("ccc", "pearson")) {
    estimates <- sapply(list(y, pairs$y2), ESTIMATORS[[metric]], rows = 1:60)
    influences <- rowsum(sapply(list(y, pairs$y2), compute_influence, metric = metric), unit)
    delta_limits <- get_t_limits(-diff(estimates), compute_sandwich_error(influences %*% c(1, -1)), count - 1)
    z_values <- atanh(sapply(list(y, pairs$y2), function(values) {
      sapply(seq_len(count), function(omitted) ESTIMATORS[[metric]](unit != omitted, values))
    }))
    errors <- apply(z_values, 2, compute_jackknife_error)
    correlation <- cor(z_values)[1, 2]
    # Given the standardised second z, the first is at an end of its chord of the ellipse.
    limits <- function(alpha) sapply(c(-1, 1), function(sign) {
      radius <- -qt(alpha, count / 4)
      compute_difference <- function(score) {
        scores <- c(correlation * score + sign * sqrt((1 - correlation^2) * (radius^2 - score^2)), score)
        -diff(tanh(atanh(unname(estimates)) + errors * scores))
      }
      optimize(compute_difference, c(-radius, radius), maximum = sign > 0, tol = 1e-12)$objective
    })
    add_difference_case("models", metric, "delta_method", -diff(estimates), delta_limits, INFLUENCE_SOURCE)
    add_difference_case("models", metric, "profile_z", -diff(estimates), limits, JACKKNIFE_SOURCE, "higher")
  }
  for (metric in c("upper_agreement_limit", "deming_slope", "icc")) for (design in names(studies)) {
    estimate_side <- ESTIMATORS[[metric]]
    if (metric == "upper_agreement_limit") formals(estimate_side)$unit <- unit
    compute_difference <- function(is_kept) {
      if (design == "models") return(estimate_side(is_kept) - estimate_side(is_kept, pairs$y2))
      estimate_side(is_kept & pairs$arm == "test") - estimate_side(is_kept & pairs$arm == "control")
    }
    estimate <- compute_difference(rep(TRUE, 60))
    values <- sapply(seq_len(count), function(omitted) compute_difference(unit != omitted))
    satterthwaite_df <- 2 * count / (DescTools::Kurt(values, method = 1) + 3 - (count - 3) / (count - 1))
    error <- compute_jackknife_error(values)
    limits <- function(alpha) {
      plain_limits <- get_t_limits(estimate, error, count - 1)(alpha)
      if (metric == "icc") return(plain_limits)
      shift <- -2 * error * DescTools::Skew(values, method = 1) / sqrt(count)
      range(get_t_limits(estimate, error, min(count - 1, satterthwaite_df))(alpha), plain_limits + shift)
    }
    add_difference_case(design, metric, if (metric == "icc") "jackknife" else "satterthwaite_jackknife", estimate, limits, JACKKNIFE_SOURCE)
  }
}

# Passing-Bablok regression from the matrix of all slopes. `x` and `y` have `copy_count` points for each of the 60 pairs.
fit_all_slopes <- function(x, y, copy_count = 1) {
  slope_matrix <- outer(y, y, "-") / outer(x, x, "-")
  slope_matrix[which(slope_matrix == -1)] <- NA
  slope_matrix[which(slope_matrix < -1)] <- Inf
  slopes <- sort(slope_matrix[upper.tri(slope_matrix)])
  get_tail_count <- function(alpha) round((length(slopes) + qnorm(alpha) * copy_count^2 * sqrt(60 * 59 * 125 / 18)) / 2)
  get_slope_limits <- function(alpha) slopes[c(get_tail_count(alpha), length(slopes) + 1 - get_tail_count(alpha))]
  get_intercepts <- function(slopes) sapply(slopes, function(slope) median(y - slope * x))
  limits <- get_slope_limits(ALPHA)
  scores <- rowSums(sign(slope_matrix - median(slopes)), na.rm = TRUE)
  slope_influence <- (scores - mean(scores)) * diff(limits) / (2 * (length(slopes) + 1 - 2 * get_tail_count(ALPHA)))
  residuals <- y - median(slopes) * x
  signs <- sign(round(residuals - median(residuals), 10))
  bandwidth <- length(x)^(-1 / 3)
  median_influence <- (signs - mean(signs)) * diff(quantile(residuals, 0.5 + c(-1, 1) * bandwidth)) / (4 * bandwidth * length(x))
  list(
    sums = x + y,
    estimates = c(get_intercepts(median(slopes)), median(slopes)),
    rank_limits = list(function(alpha) get_intercepts(rev(get_slope_limits(alpha))), get_slope_limits),
    parts = cbind(median_influence, diff(get_intercepts(limits)) / diff(limits) * slope_influence, slope_influence)
  )
}
OWN_SOURCE <- cite_formula("planlock’s own method, written again in R from its definition")
# `corrected` is the fit after any correction for rounding. The first study has independent pairs.
add_passing_bablok_cases <- function(studies, original, corrected) {
  metrics <- paste0("passing_bablok_", COEFFICIENTS)
  limits <- function(alpha) range(original$rank_limits[[2]](alpha), corrected$rank_limits[[2]](alpha))
  add_method_case(studies[1], metrics[2], "corrected_rank", original$estimates[2], limits, OWN_SOURCE, 1)
  parts <- rowsum(corrected$parts, rep_len(1:60, nrow(corrected$parts)))
  d1 <- abs(corrected$rank_limits[[1]](ALPHA) - corrected$estimates[1])
  d2 <- qt(0.975, 58) * compute_sandwich_error(parts[, 1])
  errors <- sqrt(d1^2 + d2^2 + 2 * cor(parts)[1, 2] * d1 * d2) / qt(0.975, 58)
  limits <- get_t_limits(corrected$estimates[1], errors, 58)
  add_method_case(studies[1], metrics[1], "rank_mover", original$estimates[1], limits, OWN_SOURCE, 0)
  for (index in 1:2) for (study in studies) {
    unit <- if (study == "repeated") subject else 1:60
    totals <- tapply(if (index == 1) parts[, 1] + parts[, 2] else parts[, 3], unit, sum)
    error <- sqrt(sum(totals^2) * length(totals) / (length(totals) - 1))
    limits <- get_t_limits(corrected$estimates[index], error, compute_leverage_df(original$sums, unit))
    add_method_case(study, metrics[index], "sandwich", original$estimates[index], limits, OWN_SOURCE)
  }
}

# mcr interpolates between neighbouring slopes at the limits, so only its estimates are compared.
fit <- mcr::getCoefficients(mcr::mcreg(x, y, method.reg = "PaBa", method.ci = "analytical", slope.measure = "tangent"))
original <- fit_all_slopes(x, y)
for (index in 1:2) {
  metric <- paste0("passing_bablok_", COEFFICIENTS[index])
  name <- add_endpoint("pairs", list(metric = metric))
  add_case("pairs", c("endpoints", name), metric, list(estimate = fit[index, 1]), cite_package("mcr", "mcreg"))
  add_method_case(
    "pairs", metric, "rank", fit[index, 1], original$rank_limits[[index]],
    cite_formula("Order statistics of all pairwise slopes"), index - 1
  )
}
add_passing_bablok_cases(c("pairs", "repeated"), original, original)

add_study("rounded", list(file = "pairs.csv", id = "id"), reference = list(value = "whole_x"), models = list(a = list(value = "whole_y")))
with(pairs, {
  keys <- 1000 * (whole_y - whole_x) + whole_x
  offsets <- ((39 * (match(keys, sort(unique(keys))) - 1)) %% 64 + 0.5) / 256
  corrected <- fit_all_slopes(c(whole_x - offsets, whole_x + offsets), c(whole_y + offsets, whole_y - offsets), 2)
  add_passing_bablok_cases("rounded", fit_all_slopes(whole_x, whole_y), corrected)
})

TOPIC <- "Random-effects pooling"
sites <- data.frame(site = rep(1:6, c(30, 50, 40, 80, 24, 60)), truth = 0:1)
sites$score <- round(rnorm(nrow(sites), sites$truth * c(0.6, 2.2, 1, 1.8, 3.2, 0.9)[sites$site]), 4)
write_table(cbind(id = seq_len(nrow(sites)), sites), "sites.csv")
add_study(
  "sites", list(file = "sites.csv", id = "id"), reference = list(column = "truth", positive = I(1), negative = I(0)),
  models = list(a = list(score = "score", operating_point = list(threshold = 0.5)))
)
add_pooled_case <- function(study, keys, estimates, variances, inverse) {
  name <- add_endpoint(study, keys)
  protocols[[study]]$subgroups <<- list(site = list(
    column = "site", levels = 1:6, pool = "random_effects", endpoints = I(c(protocols[[study]]$subgroups$site$endpoints, name))
  ))
  fit <- metafor::rma(estimates, variances, test = "adhoc", control = list(threshold = 1e-12, maxiter = 1000))
  limits <- predict(fit, transf = inverse, pi.type = "Riley")
  expected <- list(
    estimate = limits$pred, lower = limits$ci.lb, upper = limits$ci.ub, prediction_lower = limits$pi.lb,
    prediction_upper = limits$pi.ub, tau2 = fit$tau2, i2 = max(1 - 5 / fit$QE, 0)
  )
  add_case(study, c("subgroups", "site", "pooled", name), paste("pooled", keys$metric), expected, cite_package("metafor", "rma"))
}
positives <- sites[sites$truth == 1, ]
logits <- metafor::escalc("PLO", xi = c(tapply(positives$score >= 0.5, positives$site, sum)), ni = c(table(positives$site)))
add_pooled_case("sites", list(metric = "sensitivity"), logits$yi, logits$vi, plogis)
aucs <- sapply(split(sites, sites$site), function(rows) {
  is_concordant <- outer(rows$score[rows$truth == 1], rows$score[rows$truth == 0], ">")
  c(mean(is_concordant), (var(rowMeans(is_concordant)) + var(colMeans(is_concordant))) / nrow(is_concordant))
})
add_pooled_case("sites", list(metric = "auc"), qlogis(aucs[1, ]), aucs[2, ] / (aucs[1, ] * (1 - aucs[1, ]))^2, plogis)
correlations <- sapply(split(pairs, pairs$site), function(rows) cor(rows$x, rows$y))
add_pooled_case("pairs", list(metric = "pearson", interval = "fisher_z"), atanh(correlations), rep(1 / 7, 6), tanh)

write_suite()
