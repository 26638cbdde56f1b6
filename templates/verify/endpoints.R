# ---- From records to estimates ----

# A protocol key outside this list could change the analysis, so an endpoint whose plan has one is not covered.
ALLOWED_KEYS <- c(
  "format", "data", "reference", "models", "masks", "arms", "testing", "bootstrap",
  "file", "sheet", "decimal", "labels", "id", "cluster", "reader", "missing", "exclude", "on_missing",
  "on_indeterminate",
  "roll_up", "positive_reference_decides", "positive_output_decides", "independent", "flow", "row_name", "subject_name",
  "derive", "levels", "column", "test", "control", "randomised",
  "metric", "title", "role", "model", "versus", "between", "scale", "where", "measure", "event", "non_event", "query",
  "class", "average", "readers", "better", "hypothesis", "assume", "interval", "side_interval", "confidence", "bounds",
  "prevalence", "target", "min_specificity", "bins", "risk_threshold", "k", "weights", "unit", "per"
)
allow_keys <- function(...) ALLOWED_KEYS <<- c(ALLOWED_KEYS, ...)

# A side is one model or one arm of an endpoint: its records, with the reference `y`, the output `x` and the `unit`.
# A statistic is a list of a side's `estimate`, and of the `unit` and the `influence` of each record in its denominator.
METRICS <- list()
define_statistic <- function(metric, build) METRICS[[metric]] <<- build
define_metric <- function(metric, estimate) {
  define_statistic(metric, function(side, spec) list(estimate = estimate(side, spec), unit = side$unit))
}

# The mean of the values that are not NA.
build_mean_statistic <- function(values, unit) {
  kept <- !is.na(values)
  values <- as.vector(values[kept])
  influence <- (values - mean(values)) / length(values)
  list(estimate = mean(values), unit = unit[kept], values = values, influence = influence)
}
define_mean_metric <- function(metric, get_values) {
  define_statistic(metric, function(side, spec) build_mean_statistic(get_values(side, spec), side$unit))
}

# A function of the column means of `terms`, which is unchanged if they are rescaled. Influences by the delta method.
build_smooth_statistic <- function(terms, formula, unit) {
  means <- colMeans(terms)
  gradient <- vapply(seq_along(means), function(index) {
    step <- replace(0 * means, index, 1e-5 * mean(abs(terms[, index])))
    if (any(step > 0)) (formula(means + step) - formula(means - step)) / (2 * step[index]) else 0
  }, 0)
  influence <- drop(terms %*% gradient) / nrow(terms)
  list(estimate = formula(means), unit = unit, terms = terms, formula = formula, influence = influence)
}

build_statistic <- function(side, spec) {
  build <- METRICS[[spec$endpoint$metric]]
  if (!is.null(spec$endpoint[["average"]])) build <- build_class_statistic
  if (!is.null(spec[["readers"]])) build <- build_reader_average
  c(build(side, spec), list(side = side))
}

INTERVALS <- list()
# Registers `compute(sides, spec)` for `method` where `applies(spec)`. Each side has its statistic as an attribute.
define_interval <- function(method, applies, compute) {
  INTERVALS <<- c(list(list(method = method, applies = applies, compute = compute)), INTERVALS)
}
# For the common case: `compute(statistic, spec)` for one estimate, or `compute(first, second, spec)` for a comparison.
define_method <- function(method, kinds, families, compute) define_interval(
  method,
  function(spec) spec$comparison_kind %in% kinds && (is.null(families) || spec$family %in% families),
  function(sides, spec) do.call(compute, c(lapply(sides, attr, "statistic"), list(spec)))
)

find_interval <- function(name, spec) {
  method <- Find(function(method) method$method == name && isTRUE(method$applies(spec)), INTERVALS)
  method %||% stop_uncovered("this script has no code for the method ", name, " here")
}

get_bounds <- function(spec) c(spec$bounds[[1]] %||% -Inf, spec$bounds[[2]] %||% Inf)
clip_values <- function(values, bounds) pmin(pmax(values, bounds[1]), bounds[2])

# Returns the output of `model_name`, or the endpoint's own column for NULL, oriented so that higher is more positive.
read_output <- function(records, spec, model_name) {
  name <- if (is.null(model_name)) c("value", spec$name) else c("output", model_name, spec$endpoint[["measure"]])
  status <- records[[paste(c("status", name), collapse = ".")]] %||% character(nrow(records))
  model <- if (!is.null(model_name)) spec$plan$models[[model_name]]
  sign <- if (identical(model$positive_when, "low")) -1 else 1
  threshold <- sign * as.numeric(model$operating_point$threshold)
  list(
    values = sign * get_numbers(records, name), threshold = threshold,
    positive_value = c(threshold, if (spec$input_kind %in% c("call", "event")) 1 else NA)[1],
    is_missing = status == "missing", is_indeterminate = status == "indeterminate"
  )
}

# Returns the side for `output` and the reference `y`, after any roll-up, thresholding and imputation.
# Worst-case imputation moves the estimate up for a `direction` of 1, and down for -1.
build_side <- function(records, spec, output, y, direction) {
  side <- records
  side$unit <- get_numbers(records, "subject")
  x <- output$values
  roll_up <- spec$plan$data$roll_up
  if (!is.null(roll_up)) {
    aggregate_subjects <- function(values, combine) as.vector(tapply(values, side$unit, combine))
    get_maximum <- function(values) if (all(is.na(values))) NA else max(values, na.rm = TRUE)
    compute_mean <- function(values) as.numeric(sprintf("%.14g", mean(values)))
    x <- aggregate_subjects(x, if (roll_up == "mean" && spec$input_kind != "event") compute_mean else get_maximum)
    y <- aggregate_subjects(y, if (roll_up == "mean" && spec$input_kind == "value") compute_mean else get_maximum)
    is_decided <- isTRUE(spec$plan$data$positive_output_decides) & (x >= output$positive_value) %in% TRUE
    output$is_missing <- aggregate_subjects(output$is_missing, any) & !is_decided
    output$is_indeterminate <- aggregate_subjects(output$is_indeterminate, any) & !is_decided
    side <- side[match(sort(unique(side$unit)), side$unit), ]
  }
  if (spec$input_kind == "call" && length(output$threshold)) x <- as.numeric(x >= output$threshold)

  is_classifier <- spec$input_kind %in% c("call", "score", "probability")
  side$is_favoured <- rep(direction == get_better_direction(spec), nrow(side))
  uses_reference <- is_classifier && spec$endpoint$metric != "positive_rate"
  worst_is_high <- if (uses_reference) (y == 1) == side$is_favoured else direction == 1
  is_imputed_high <- function(policy) if (policy == "worst_case") worst_is_high else policy == "positive"
  extremes <- if (is_classifier) 0:1 else get_bounds(spec)
  if (spec$input_kind == "value") extremes <- c(-Inf, Inf)
  if (spec$input_kind == "score") extremes <- c(-2, 2) * max(abs(x), 1, na.rm = TRUE)
  x[is.na(x)] <- extremes[1]
  x[output$is_missing & is_imputed_high(spec$policies$missing)] <- extremes[2]
  x[output$is_indeterminate & is_imputed_high(spec$policies$indeterminate)] <- extremes[2]
  side$y <- y
  side$x <- x
  side
}

get_model_names <- function(spec) c(list(spec$endpoint[["model"]]), spec$endpoint[["versus"]])

get_better_direction <- function(spec) if (identical(spec$endpoint$better, "lower")) -1 else 1

build_model_side <- function(records, spec, model_name, direction) {
  if (length(spec$plan$reference$classes) && !is.null(model_name) && spec$input_kind != "measure") {
    return(build_class_side(records, spec, model_name, direction))
  }
  y <- as.numeric(records[["reference"]] %||% rep(NA, nrow(records)))
  build_side(records, spec, read_output(records, spec, model_name), y, direction)
}

# Returns the one side of an estimate, or the two of a comparison. The second is imputed in the opposite direction.
build_sides <- function(records, spec, direction = -get_better_direction(spec)) {
  endpoint <- spec$endpoint
  # In a reader study every read of a case repeats the output of a standalone model.
  if (spec$layout == "readers" && is.null(spec[["readers"]])) records <- records[!duplicated(records$subject), ]
  if (!is.null(endpoint[["between"]])) {
    arms <- list(endpoint[["arm"]] %||% unlist(spec$plan$arms$test), spec$plan$arms$control)
    return(Map(function(arm, sign) {
      build_model_side(records[records$arm %in% arm, ], spec, endpoint[["model"]], sign * direction)
    }, arms, c(1, -1)))
  }
  first <- build_model_side(records, spec, endpoint[["model"]], direction)
  if (is.null(endpoint[["versus"]])) return(list(first))
  list(first, build_model_side(records, spec, endpoint$versus, -direction))
}

# The one estimate, or the difference or ratio of the two.
combine_estimates <- function(statistics, spec) {
  estimates <- vapply(statistics, function(statistic) statistic$estimate, 0)
  if (length(estimates) == 1) return(estimates)
  if (spec$scale == "ratio") estimates[1] / estimates[2] else estimates[1] - estimates[2]
}

get_estimand_bounds <- function(spec) {
  bounds <- get_bounds(spec)
  if (spec$comparison_kind == "single") return(bounds)
  if (spec$scale == "ratio") c(0, Inf) else c(-1, 1) * diff(bounds)
}

compute_from_sides <- function(sides, spec) {
  statistics <- lapply(sides, build_statistic, spec)
  counted <- if (spec$comparison_kind == "unpaired") statistics else statistics[1]
  list(
    estimate = combine_estimates(statistics, spec),
    statistics = statistics,
    n = sum(vapply(counted, function(statistic) length(statistic$unit), 0L)),
    interval = function() {
      sides <- Map(function(side, statistic) structure(side, statistic = statistic), sides, statistics)
      interval <- find_interval(spec$method, spec)$compute(sides, spec)
      interval$limits <- clip_values(as.vector(interval$limits), get_estimand_bounds(spec))
      interval
    }
  )
}

define_verifier(function(spec) spec$endpoint$metric %in% names(METRICS), function(records, spec) {
  keys <- c(names(spec$plan), names(spec$plan$data), names(spec$plan$arms), names(spec$endpoint))
  unknown_keys <- setdiff(c(keys, spec$metric_outcome), ALLOWED_KEYS)
  if (length(unknown_keys)) stop_uncovered("this script has no code for ", toString(unknown_keys))
  is_equivalence <- identical(spec$endpoint$hypothesis$type, "equivalence")
  if (!is_equivalence) return(compute_from_sides(build_sides(records, spec), spec))

  # For equivalence each limit takes the imputation that is worst on its side, and the estimate takes one of the two.
  sides <- lapply(c(-1, 1), function(direction) build_sides(records, spec, direction))
  lower <- compute_from_sides(sides[[1]], spec)
  upper <- compute_from_sides(sides[[2]], spec)
  estimates <- c(lower$estimate, upper$estimate)
  list(estimate = estimates, statistics = lower$statistics, n = c(lower$n, upper$n), interval = function() {
    interval <- lower$interval()
    upper_interval <- upper$interval()
    interval$limits[2] <- upper_interval$limits[2]
    if (!is.null(interval$monte_carlo_error)) interval$monte_carlo_error[2] <- upper_interval$monte_carlo_error[2]
    interval
  })
})

define_mean_metric("proportion", function(side, spec) side$x == 1)
define_mean_metric("positive_rate", function(side, spec) side$x == 1)
define_mean_metric("mean", function(side, spec) side$x)
define_mean_metric("bias", function(side, spec) side$x - side$y)
define_mean_metric("mae", function(side, spec) abs(side$x - side$y))
define_statistic("rmse", function(side, spec) {
  build_smooth_statistic(cbind((side$x - side$y)^2, 1), function(means) sqrt(means[1] / means[2]), side$unit)
})
# The influence on a median is sign(x - median) / (2 n f), with the density f from the spacing of two quantiles.
define_statistic("median", function(side, spec) {
  n <- nrow(side)
  bandwidth <- min(0.5, n^(-1 / 3))
  finite <- clip_values(side$x, suppressWarnings(range(side$x, finite = TRUE)))
  spacing <- diff(quantile(finite, 0.5 + c(-1, 1) * bandwidth, names = FALSE))
  signs <- sign(side$x - median(side$x))
  list(estimate = median(side$x), unit = side$unit, influence = (signs - mean(signs)) * spacing / (4 * bandwidth * n))
})
