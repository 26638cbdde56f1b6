# ---- Intervals for a proportion, a mean and a median ----

PLAIN_R <- "plain R, from the published formula"
OWN_METHOD <- "plain R, from planlock's description of its own method"
PROPORTION_FAMILIES <- c("proportion", "predictive_value")

build_interval <- function(limits, source, ...) list(limits = as.vector(limits), source = source, ...)
compute_wald_limits <- function(estimate, variance, spec, df = Inf) {
  estimate + c(-1, 1) * get_critical_value(spec, df) * sqrt(variance)
}

# Returns the two null values at which `compute_z`, which falls as the null value rises, equals +/- `critical`.
invert_test <- function(compute_z, estimate, bounds, critical) {
  # The search runs on a scale on which the interior of `bounds` is finite.
  if (all(is.finite(bounds))) {
    scale <- list(forward = identity, inverse = identity, ends = bounds + c(1, -1) * 1e-12)
  } else if (bounds[1] == 0) {
    scale <- list(forward = log, inverse = exp, ends = c(-20, 20))
  } else {
    scale <- list(forward = asinh, inverse = sinh, ends = c(-60, 60))
  }
  start <- clip_values(scale$forward(estimate), scale$ends)
  vapply(1:2, function(index) {
    compute_excess <- function(position) c(1, -1)[index] * compute_z(scale$inverse(position)) - critical
    if (compute_excess(scale$ends[index]) <= 0) return(bounds[index])
    if (compute_excess(start) >= 0) return(estimate)
    scale$inverse(uniroot(compute_excess, sort(c(scale$ends[index], start)), tol = 1e-13)$root)
  }, 0)
}

count_units <- function(unit) length(unique(unit))
# Returns the sum of `values` for each of `units`.
sum_by_unit <- function(values, unit, units = unique(unit)) {
  as.vector(rowsum(c(values, numeric(length(units))), match(c(unit, units), units)))
}
# The sandwich variance over K units: K / (K - 1) times the sum of their squared influences.
compute_sandwich_variance <- function(statistic) {
  influence <- sum_by_unit(statistic$influence, statistic$unit)
  sum(influence^2) * length(influence) / (length(influence) - 1)
}
get_sandwich_df <- function(statistic) count_units(statistic$unit) - 1

# The number of independent records that carry as much information if a unit's records are copies (Kish 1965).
compute_kish_size <- function(unit) length(unit)^2 / sum(as.numeric(table(unit))^2)
# planlock's effective size p (1 - p) / V, shrunk toward `worst_size` by `error_count` unobserved errors.
compute_guarded_size <- function(p, variance, worst_size, error_count) {
  (p * (1 - p) + error_count / worst_size) / (variance + error_count / worst_size^2)
}
compute_effective_size <- function(events, unit) {
  if (!anyDuplicated(unit)) return(list(n = length(unit), df = Inf))
  variance <- compute_sandwich_variance(build_mean_statistic(events, unit))
  size <- compute_guarded_size(mean(events), variance, compute_kish_size(unit), 1 / 2)
  list(n = min(size, length(unit)), df = count_units(unit) - 1)
}

# Wilson's and Clopper and Pearson's limits, for a size `n` that need not be whole.
compute_wilson_limits <- function(p, n, critical) {
  half_width <- critical * sqrt(p * (1 - p) / n + critical^2 / (4 * n^2))
  (p + critical^2 / (2 * n) + c(-1, 1) * half_width) / (1 + critical^2 / n)
}
compute_beta_limits <- function(p, n, critical) {
  qbeta(pnorm(c(-1, 1) * critical), n * p + 0:1, n * (1 - p) + 1:0)
}
compute_effective_wilson_limits <- function(proportion, spec) {
  size <- compute_effective_size(proportion$values, proportion$unit)
  compute_wilson_limits(proportion$estimate, size$n, get_critical_value(spec, size$df))
}
# Wilson's limits for any statistic within `bounds`, at the guarded size that its sandwich variance implies.
compute_guarded_wilson_limits <- function(statistic, spec, bounds, worst_size, error_count = 1 / 4) {
  position <- clip_values((statistic$estimate - bounds[1]) / diff(bounds), 0:1)
  size <- compute_guarded_size(position, compute_sandwich_variance(statistic) / diff(bounds)^2, worst_size, error_count)
  bounds[1] + diff(bounds) * compute_wilson_limits(position, size, get_critical_value(spec, get_sandwich_df(statistic)))
}

define_method("wilson", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  test <- prop.test(sum(proportion$values), length(proportion$values), conf.level = spec$confidence, correct = FALSE)
  build_interval(test$conf.int, "stats::prop.test")
})
define_method("clopper_pearson", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  test <- binom.test(sum(proportion$values), length(proportion$values), conf.level = spec$confidence)
  build_interval(test$conf.int, "stats::binom.test")
})
define_method("wald", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  build_interval(compute_wald_limits(proportion$estimate, sum(proportion$influence^2), spec), PLAIN_R)
})
define_method("guarded_wilson", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  build_interval(compute_effective_wilson_limits(proportion, spec), OWN_METHOD)
})
# Korn and Graubard 1998. survey::svyciprop does not cap the effective size at the number of records, so it is used only
# where the cap does not apply.
define_method("korn_graubard", "single", PROPORTION_FAMILIES, function(proportion, spec) {
  p <- proportion$estimate
  n <- length(proportion$values)
  variance <- compute_sandwich_variance(proportion)
  if (variance > 1e-20 && p * (1 - p) / variance <= n) {
    require_package("survey")
    design <- survey::svydesign(~unit, data = data.frame(x = as.numeric(proportion$values), unit = proportion$unit))
    estimate <- survey::svyciprop(~x, design, method = "beta", level = spec$confidence)
    return(build_interval(attr(estimate, "ci"), "survey::svyciprop"))
  }
  size <- if (variance > 1e-20) n else compute_kish_size(proportion$unit)
  size <- size * (get_critical_value(spec, n - 1) / get_critical_value(spec, get_sandwich_df(proportion)))^2
  build_interval(compute_beta_limits(p, size, get_critical_value(spec)), PLAIN_R)
})

compute_clustered_mean_variance <- function(values, unit) {
  require_package("sandwich")
  drop(sandwich::vcovCL(lm(values ~ 1), cluster = unit, type = "HC0"))
}
define_method("t", "single", "mean", function(statistic, spec) {
  if (!anyDuplicated(statistic$unit)) {
    return(build_interval(t.test(statistic$values, conf.level = spec$confidence)$conf.int, "stats::t.test"))
  }
  variance <- compute_clustered_mean_variance(statistic$values, statistic$unit)
  limits <- compute_wald_limits(statistic$estimate, variance, spec, get_sandwich_df(statistic))
  build_interval(limits, "sandwich::vcovCL")
})

# The wider, on each side, of the t interval and of Hall's (1992) correction for skewness.
compute_hall_limits <- function(statistic, spec, variance = compute_sandwich_variance(statistic),
                                df = get_sandwich_df(statistic)) {
  influence <- sum_by_unit(statistic$influence, statistic$unit)
  a <- sum(influence^3) / sum(influence^2)^1.5 / 3
  critical <- get_critical_value(spec, df)
  error <- sqrt(variance)
  transform_score <- function(t) t + a * t^2 + a^2 * t^3 / 3 + a / 2
  corrected <- invert_test(function(shift) transform_score(-shift), 0, c(-Inf, Inf), critical)
  statistic$estimate + error * range(corrected, -critical, critical)
}
define_method("hall", "single", c("mean", "observed_expected"), function(statistic, spec) {
  build_interval(compute_hall_limits(statistic, spec), OWN_METHOD)
})
define_method("hall", "single", "rmse", function(statistic, spec) {
  squares <- build_mean_statistic(statistic$terms[, 1], statistic$unit)
  limits <- compute_hall_limits(squares, spec) + c(0, max(sum_by_unit(squares$influence, squares$unit)))
  build_interval(sqrt(pmax(limits, 0)), OWN_METHOD)
})

# Gaffke 2005: a quantile of the Dirichlet-weighted mean of the values and of one more at the bound. That mean is below
# a null value if a weighted sum of exponential variables is negative, whose probability is Imhof's (1961) integral.
define_method("gaffke", "single", NULL, function(statistic, spec) {
  compute_lower_limit <- function(values, bound) {
    if (max(values) == bound) return(bound)
    runs <- rle(sort(c(values, bound)))
    compute_tail <- function(null) {
      weights <- (runs$values - null) / sqrt(sum(runs$lengths * (runs$values - null)^2))
      integrand <- function(u) vapply(u, function(u) {
        sin(sum(runs$lengths * atan(u * weights))) / u * exp(-sum(runs$lengths * log1p((u * weights)^2)) / 2)
      }, 0)
      0.5 - integrate(integrand, 0, Inf, rel.tol = 1e-9, subdivisions = 1000)$value / pi
    }
    # By Cantelli's inequality the quantile lies in this range, where the integrand does not oscillate quickly.
    alpha <- (1 - spec$confidence) / 2
    augmented <- c(values, bound)
    range <- mean(augmented) + c(-sqrt(1 / alpha), sqrt(2)) * sd(augmented) / sqrt(length(augmented))
    uniroot(function(null) compute_tail(null) - alpha, range, tol = 1e-12)$root
  }
  bounds <- get_bounds(spec)
  limits <- c(compute_lower_limit(statistic$values, bounds[1]), -compute_lower_limit(-statistic$values, -bounds[2]))
  build_interval(limits, PLAIN_R, tolerance = 1e-6 * diff(bounds))
})

# A limit is the null value at which the mean wealth of fixed bets against it reaches 1 / alpha.
define_method("betting", "single", "mean", function(statistic, spec) {
  sizes <- sum_by_unit(1 + 0 * statistic$values, statistic$unit)
  stakes <- outer(sizes / max(sizes), 0.99 / 2^(seq_len(max(ceiling(log2(length(sizes)) / 2 - 1), 1)) - 1))
  compute_lower_limit <- function(means) {
    compute_wealth <- function(null) min(mean(exp(colSums(log1p(stakes * (means / null - 1))))), 1e300)
    invert_test(compute_wealth, weighted.mean(means, sizes), 0:1, 2 / (1 - spec$confidence))[1]
  }
  means <- sum_by_unit(statistic$values, statistic$unit) / sizes
  build_interval(c(compute_lower_limit(means), 1 - compute_lower_limit(1 - means)), OWN_METHOD)
})

# Inverts the sign test. A limit that ties would put on the median moves out to the next distinct value.
compute_order_limits <- function(statistic, spec) {
  x <- statistic$side$x
  halves <- Filter(any, list(x > statistic$estimate, x < statistic$estimate))
  sizes <- lapply(halves, compute_effective_size, statistic$unit)
  size <- sizes[[which.min(vapply(sizes, function(size) size$n, 0))]]
  counts <- seq_along(x) * size$n / length(x)
  index <- which(pbeta(0.5, counts, size$n - counts + 1) <= pnorm(-get_critical_value(spec, size$df)))[1]
  if (is.na(index)) return(c(-Inf, Inf))
  get_lower_limit <- function(x) {
    descending <- sort(x, decreasing = TRUE)
    min(descending[index], head(descending[descending < median(x)], 1))
  }
  c(get_lower_limit(x), -get_lower_limit(-x))
}
define_method("order_statistics", "single", "median", function(statistic, spec) {
  build_interval(compute_order_limits(statistic, spec), if (spec$clustered) OWN_METHOD else PLAIN_R)
})

# The score interval for the difference or ratio of independent proportions `p` of `n` records (Mee 1984; Koopman 1984),
# with its variance times `inflation`. `correction` applies Gart and Nam's correction for skewness: "none", "full", or
# only where "widening".
compute_score_limits <- function(p, n, scale, critical, inflation = 1, correction = "none") {
  compute_z <- function(null) {
    factor <- if (scale == "ratio") null else 1
    shift <- if (scale == "ratio") 0 else null
    # The maximum likelihood proportions under the null value, where the derivative of the likelihood is zero.
    get_pair <- function(second) clip_values(c(factor * second + shift, second), c(1e-300, 1 - 1e-16))
    compute_derivative <- function(second) {
      pair <- get_pair(second)
      sum(c(factor, 1) * n * (p / pair - (1 - p) / (1 - pair)))
    }
    ends <- c(max(0, -shift), min(1, (1 - shift) / factor))
    if (compute_derivative(ends[1]) <= 0) {
      fitted <- get_pair(ends[1])
    } else if (compute_derivative(ends[2]) >= 0) {
      fitted <- get_pair(ends[2])
    } else {
      fitted <- get_pair(uniroot(function(second) asinh(compute_derivative(second)), ends, tol = 1e-16)$root)
    }
    variances <- fitted * (1 - fitted) / n
    variance <- inflation * sum(c(1, factor^2) * variances)
    z <- (p[1] - factor * p[2] - shift) / sqrt(variance)
    bend <- sign(z) * sum(c(1, -factor^3) * variances * (1 - 2 * fitted) / n) / variance^1.5 / 6
    if (correction == "none" || abs(z) <= 1 || (correction == "widening" && bend <= 0)) return(z)
    sign(z) * 2 * (abs(z) + bend) / (1 + sqrt(max(1 + 4 * bend * (abs(z) + bend), 0)))
  }
  if (scale == "ratio") return(invert_test(compute_z, p[1] / p[2], c(0, Inf), critical))
  invert_test(compute_z, p[1] - p[2], c(-1, 1), critical)
}
