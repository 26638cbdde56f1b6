# Intervals for differences and ratios.

compute_contrast_gradient <- function(estimates, scale) if (scale == "ratio") 1 / estimates else c(1, 1)
compute_side_influences <- function(m, sides) sapply(sides, function(d) compute_influence(m, d, 1:n))

# `cells` are both, first only, second only and neither.
pairbinci <- function(cells, scale, df = Inf) function(alpha) {
  ratesci::pairbinci(
    cells, contrast = if (scale == "ratio") "RR" else "RD", method = "Score",
      level = get_confidence_level(pnorm(qt(alpha, df))),
    skew = FALSE, bcf = FALSE, precis = 11, warn = FALSE
  )$estimates[, c("lower", "upper")]
}

compute_design_effect <- function(y, unit) {
  between <- compute_sandwich_variance(rowsum(y - mean(y), unit))
  max(1, (between + length(y) * compute_subject_weight(unit)) / (sum((y - mean(y))^2) + 1))
}

# The score statistic of two proportions, with the constrained maximum of the likelihood found numerically.
build_unpaired_score_interval <- function(p, size, scale, inflation, df, skewed) {
  z <- function(null) {
    factor <- if (scale == "ratio") null else 1
    shift <- if (scale == "ratio") 0 else null
    both <- function(second) c(factor * second + shift, second)
    feasible_range <- c(max(0, -shift), min(1, (1 - shift) / factor))
    slope <- function(second) sum(c(factor, 1) * size * (p - both(second)) / (both(second) * (1 - both(second))))
    fitted <- both(uniroot(slope, feasible_range + c(1e-12, -1e-12), tol = 1e-15)$root)
    parts <- c(1, factor^2) * fitted * (1 - fitted) / size
    variance <- inflation * sum(parts)
    score <- (p[1] - factor * p[2] - shift) / sqrt(variance)
    curvature <- sum(c(1, -factor) * parts * (1 - 2 * fitted) / size) / variance^1.5 / 6
    if (skewed) 2 * (score + curvature) / (1 + sqrt(max(1 + 4 * curvature * (score + curvature), 0))) else score
  }
  invert_statistic(z, compute_contrast(p, scale), if (scale == "ratio") c(0.1, 10) else c(-0.9, 0.9), df)
}

# The effect of one unseen subject, from the table in docs/comparisons.md.
compute_max_influence <- function(m, d) {
  shares <- c(compute_subject_weight(d$unit[d$y]), compute_subject_weight(d$unit[!d$y]))
  if (!is.null(m$x) && is.logical(m$x(d))) return(compute_subject_weight(select_denominator(m, d)$unit))
  if (!is.null(m$of_cells)) {
    k <- count_cells(d, rep(1, nrow(d)))
    change <- function(flip) min(abs(c(m$of_cells(k + flip), m$of_cells(k - flip)) - m$of_cells(k)))
    return(max(shares * c(sum(d$y), sum(!d$y)) * c(change(c(1, -1, 0, 0)), change(c(0, 0, 1, -1)))))
  }
  # Among three classes, a linear cost is at most 2.
  if (!is.null(m$by_chance)) return(compute_subject_weight(d$unit) * 2 / m$by_chance(d, rep(1, nrow(d))))
  largest <- function(influence = compute_influence(m, d)) max(abs(influence - median(influence)))
  switch(m$title,
    auc = max(shares) / 2, partial_auc = max(shares) * 0.23, average_precision = shares[1],
    standardised_net_benefit = shares[1],
    sensitivity_at_specificity = max(shares[1], largest()), largest()
  )
}

build_tilted_score_interval <- function(m, sides, scale) {
  estimates <- sapply(sides, evaluate_metric, m = m)
  counts <- sapply(sides, function(d) {
    if (isTRUE(m$two_classes)) return(min(count_subjects(d[d$y, ]), count_subjects(d[!d$y, ])))
    count_subjects(if (is.null(m$x)) d else select_denominator(m, d))
  })
  weights <- compute_contrast_gradient(estimates, scale)
  parts <- compute_side_influences(m, sides) %*% diag(weights * sqrt(counts / (counts - 1)))
  e <- parts[, 1] - parts[, 2]
  step <- 0.01 / max(abs(e))
  curvatures <- sapply(sides, function(d) {
    if (isTRUE(m$linear)) 0 else diff(sapply(c(-1, 0, 1) * step, function(t) m$f(d, 1 + t * e[d$unit])), 1, 2) / step^2
  })
  variance <- sum(e^2)
  drift <- sum(e^3) + 2 * (-diff(weights * curvatures) - (scale == "ratio") * variance * sum(e * rowSums(parts)))
  unseen <- max(weights * sapply(sides, compute_max_influence, m = m))
  centre <- -diff(if (scale == "ratio") log(estimates) else estimates)
  limits <- invert_statistic(function(null) {
    x <- centre - null
    x / sqrt(variance + max(0, (unseen^3 - sign(x) * drift) / (variance + unseen^2)) * abs(x))
  }, centre, c(-100, 100), min(counts) - 1)
  if (scale == "ratio") transform_interval(limits, exp) else limits
}

# Subjects with rows on both sides add a covariance.
build_welch_interval <- function(m, sides, scale, variances) {
  estimates <- sapply(sides, evaluate_metric, m = m)
  parts <- variances * compute_contrast_gradient(estimates, scale)^2
  shared <- cov2cor(crossprod(compute_side_influences(m, sides)))[1, 2] * sqrt(prod(parts))
  df <- min(sum(parts)^2 / sum(parts^2 / (sapply(sides, count_subjects) - 1)),
    count_subjects(do.call(rbind, sides)) - 1)
  build_wald_contrast(estimates, scale, sum(parts) - 2 * shared, df)
}

TILTED <- c(
  "sensitivity", "ppv", "ppv at prevalence 0.1", "lr_negative", "balanced_accuracy", "f1", "mcc", "kappa",
  "partial_auc",
  "average_precision", "mean", "rmse", "calibration_slope", "calibration_intercept", "observed_expected",
  "median", "sensitivity_at_specificity", "macro sensitivity", "weighted f1", "standardised_net_benefit",
  "linear kappa of 3 classes"
)

for (clustered in c(FALSE, TRUE)) for (design in c("paired", "unpaired")) for (scale in c("difference", "ratio")) {
  paired <- design == "paired"
  ratio <- scale == "ratio"
  TOPIC <- paste(
    if (paired) "Paired" else "Unpaired", "comparisons of", if (clustered) "clustered" else "independent", "rows"
  )
  sides <- get_compared_tables(design, clustered)
  both <- function(title) sapply(sides, evaluate_metric, m = metrics[[title]])
  add_method_case <- function(title, method, limits, source, tested = TRUE) {
    m <- metrics[[title]]
    add_interval_case(
      get_study_name(m$kind, clustered), c(m$keys, get_design_keys(design, scale), interval = method),
      paste0(title, ", ", scale, ": ", method), compute_contrast(both(title), scale), limits, source,
        if (tested) m$better
    )
  }

  e <- lapply(sides, select_denominator, m = metrics$sensitivity)
  x <- sapply(e, function(side) sum(side$x))
  size <- sapply(e, nrow)
  p <- x / size
  v <- if (ratio) rev(p) / max(p) else c(1, 1)
  if (paired) pairs <- tabulate(4 - 2 * e[[1]]$x - e[[2]]$x, 4)
  if (clustered && paired) {
    effect <- compute_design_effect(v[1] * e[[1]]$x - v[2] * e[[2]]$x, e[[1]]$unit)
    add_method_case("sensitivity", "clustered_score", pairbinci(pairs / effect, scale, count_subjects(e[[1]]) - 1),
      PLANLOCK_METHOD)
  } else if (clustered) {
    effects <- sapply(e, function(side) compute_design_effect(side$x, side$unit))
    influences <- compute_side_influences(metrics$sensitivity, sides)
    unseen <- sapply(e, function(side) compute_subject_weight(side$unit))
    sharing <- 1 - 2 * prod(v) * crossprod(influences)[1, 2] / sum(v^2 * (colSums(influences^2) + unseen^2))
    score <- function(skewed) build_unpaired_score_interval(p, size / effects, scale, sharing,
      min(sapply(e, count_subjects)) - 1, skewed)
    add_method_case("sensitivity", "clustered_score", build_interval_hull(score(FALSE), score(TRUE)), PLANLOCK_METHOD)
  } else if (paired) {
    source <- cite_package("ratesci", "pairbinci(skew = FALSE, bcf = FALSE)")
    add_method_case("sensitivity", if (ratio) "nam_blackwelder" else "tango", pairbinci(pairs, scale), source)
    if (ratio) {
      limits <- build_wald_contrast(p, scale, sum(pairs[2:3]) / prod(x))
      add_method_case(
        "sensitivity", "log_wald", limits,
        cite_formula("The delta method for a paired ratio: (b + c) / ((a + b) (a + c))")
      )
    } else add_method_case("sensitivity", "wald", function(alpha) {
      c(PropCIs::diffpropci.Wald.mp(pairs[3], pairs[2], size[1], get_confidence_level(alpha))$conf.int)
    }, cite_package("PropCIs", "diffpropci.Wald.mp"), tested = FALSE)
  } else {
    score <- function(skew) function(alpha) scoreci(x, size, scale, alpha, skew, bcf = TRUE)
    add_method_case("sensitivity", "miettinen_nurminen", score(FALSE), cite_package("ratesci", "scoreci(skew = FALSE)"))
    source <- cite_package("ratesci", "the wider of scoreci with and without skew")
    add_method_case("sensitivity", "guarded_score", build_interval_hull(score(FALSE), score(TRUE)), source)
    if (ratio) add_method_case(
      "sensitivity", "log_wald", build_katz_interval(x, size),
        cite_package("DescTools", "BinomRatioCI(method = \"katz.log\")")
    )
    else for (method in c("newcombe", "wald")) add_method_case("sensitivity", method, function(alpha) {
      DescTools::BinomDiffCI(x[1], size[1], x[2], size[2], get_confidence_level(alpha),
        method = sub("newcombe", "score", method))[2:3]
    }, cite_package("DescTools", "BinomDiffCI"), tested = method != "wald")
  }

  sums <- lapply(sides, sum_placements)
  weights <- compute_contrast_gradient(both("auc"), scale)
  limits <- if (paired) {
    build_wald_contrast(both("auc"), scale,
      compute_obuchowski_variance(weights[1] * sums[[1]] - weights[2] * sums[[2]], sides[[1]])$variance)
  } else {
    build_welch_interval(metrics$auc, sides, scale,
      mapply(function(sums, d) compute_obuchowski_variance(sums, d)$variance, sums, sides))
  }
  add_method_case("auc", "obuchowski", limits,
    if (paired) cite_formula("Obuchowski, Biometrics 1997;53:567") else PLANLOCK_METHOD)
  if (!clustered) {
    curves <- lapply(sides, fit_roc)
    variances <- sapply(curves, pROC::var)
    limits <- if (paired) {
      covariance <- pROC::cov(curves[[1]], curves[[2]])
      build_wald_contrast(both("auc"), scale, sum(weights^2 * variances) - 2 * prod(weights) * covariance)
    } else {
      build_welch_interval(metrics$auc, sides, scale, variances)
    }
    add_method_case("auc", "delong", limits,
      cite_package("pROC", "var and cov, combined as in roc.test; for a ratio, on its log"))
  }

  weights <- compute_contrast_gradient(both("mean"), scale)
  e <- lapply(sides, select_denominator, m = metrics$mean)
  if (!clustered && !ratio) {
    add_method_case("mean", "t", function(alpha) {
      t.test(e[[1]]$x, e[[2]]$x, paired = paired, conf.level = get_confidence_level(alpha))$conf.int
    }, cite_package("stats", "t.test"))
  } else if (paired) {
    error <- compute_survey_error(transform(e[[1]], x = weights[1] * x - weights[2] * e[[2]]$x))
    add_method_case(
      "mean", "t", build_wald_contrast(both("mean"), scale, error^2, count_subjects(e[[1]]) - 1),
        cite_package("survey", "svymean")
    )
  } else {
    add_method_case("mean", "t", build_welch_interval(metrics$mean, sides, scale, sapply(e, compute_survey_error)^2),
      PLANLOCK_METHOD)
  }

  every_family <- paired && !ratio && !clustered
  for (title in c("auc", if (every_family) TILTED else c("f1", "brier", "median"))) {
    add_method_case(title, "tilted_score", build_tilted_score_interval(metrics[[title]], sides, scale), PLANLOCK_METHOD)
  }
  each <- lapply(sides, build_folded_normal_interval)
  add_method_case("ece", "opposite_limits", function(alpha) {
    compute_contrast(list(each[[1]](alpha), rev(each[[2]](alpha))), scale)
  }, PLANLOCK_METHOD)
}
