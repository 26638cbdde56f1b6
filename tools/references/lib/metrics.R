# Each metric as a function of rows and their weights, from its definition. Influences and resamples come from these.
# core/estimates.R checks them against R packages.

metrics <- list()
define_metric <- function(title, f, keys = list(metric = title), kind = "binary", better = "higher", ...) {
  model <- if (is.null(keys$event)) list(model = "a")
  metrics[[title]] <<- list(title = title, f = f, keys = c(keys, model), kind = kind, better = better, ...)
}
evaluate_metric <- function(m, d) m$f(d, rep(1, nrow(d)))

# A mean of `x` over the rows that `among` keeps.
define_mean_metric <- function(title, x, among = function(d) rep(TRUE, nrow(d)), ...) {
  define_metric(title, function(d, w) weighted.mean(x(d), w * among(d)), ..., x = x, among = among)
}
select_denominator <- function(m, d) data.frame(x = as.numeric(m$x(d)), unit = d$unit)[m$among(d), ]

define_mean_metric("sensitivity", function(d) d$call, function(d) d$y)
define_mean_metric("specificity", function(d) !d$call, function(d) !d$y)
define_mean_metric("ppv", function(d) d$y, function(d) d$call)
define_mean_metric("npv", function(d) !d$y, function(d) !d$call)
define_mean_metric("accuracy", function(d) d$call == d$y)
define_mean_metric(
  "proportion", function(d) d$y, better = "lower",
  keys = list(metric = "proportion", event = list(truth = I(1)), better = "lower")
)

count_cells <- function(d, w) {
  c(tp = sum(w[d$y & d$call]), fn = sum(w[d$y & !d$call]), fp = sum(w[!d$y & d$call]), tn = sum(w[!d$y & !d$call]))
}
define_table_metric <- function(title, formula, ...) {
  of_cells <- function(k) eval(formula, c(as.list(k), se = k[[1]] / sum(k[1:2]), sp = k[[4]] / sum(k[3:4])))
  define_metric(title, function(d, w) of_cells(count_cells(d, w)), ..., of_cells = of_cells, two_classes = TRUE)
}
get_prevalence_keys <- function(name) list(metric = name, prevalence = 0.1)
define_table_metric("ppv at prevalence 0.1", quote(0.1 * se / (0.1 * se + 0.9 * (1 - sp))), get_prevalence_keys("ppv"))
define_table_metric("npv at prevalence 0.1", quote(0.9 * sp / (0.9 * sp + 0.1 * (1 - se))), get_prevalence_keys("npv"))
define_table_metric("balanced_accuracy", quote((se + sp) / 2))
define_table_metric("f1", quote(2 * tp / (2 * tp + fp + fn)))
define_table_metric("mcc", quote((tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))))
define_table_metric("kappa", quote(2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))))
define_table_metric("lr_positive", quote(se / (1 - sp)))
define_table_metric("lr_negative", quote((1 - se) / sp), better = "lower")

# The corners of the ROC curve, from the strictest threshold down.
compute_roc_points <- function(d, w = rep(1, nrow(d))) {
  hits <- c(0, cumsum(rowsum(w * d$y, -d$p)))
  alarms <- c(0, cumsum(rowsum(w * !d$y, -d$p)))
  list(hits = hits, alarms = alarms, true = hits / max(hits), false = alarms / max(alarms))
}
compute_partial_area <- function(d, w, end) with(compute_roc_points(d, w), {
  run <- diff(pmin(false, end))
  sum((run * (head(true, -1) + diff(true) * run / diff(false) / 2))[run > 0])
})
define_curve_metric <- function(...) define_metric(..., two_classes = TRUE, linear = TRUE)
define_curve_metric("auc", function(d, w) compute_partial_area(d, w, 1))
define_curve_metric("partial_auc", function(d, w) compute_partial_area(d, w, 0.23),
  list(metric = "partial_auc", min_specificity = 0.77))
define_curve_metric("average_precision", function(d, w) {
  with(compute_roc_points(d, w), sum(diff(true) * (hits / (hits + alarms))[-1], na.rm = TRUE))
})
define_curve_metric(
  "sensitivity_at_specificity", function(d, w) with(compute_roc_points(d, w), max(true[false <= 0.2 + 1e-12])),
  list(metric = "sensitivity_at_specificity", target = 0.8)
)
define_curve_metric(
  "specificity_at_sensitivity", function(d, w) with(compute_roc_points(d, w), 1 - min(false[true >= 0.8 - 1e-12])),
  list(metric = "specificity_at_sensitivity", target = 0.8)
)
define_metric("recall_at_k", keys = list(metric = "recall_at_k", k = 2, query = "patient"), function(d, w) {
  position <- integer(nrow(d))
  position[order(d$query, -d$p, d$y)] <- sequence(table(d$query))
  recalls <- rowsum(1 * (d$y & position <= 2), d$query) / rowsum(1 * d$y, d$query)
  weighted.mean(recalls, w[!duplicated(d$query)], na.rm = TRUE)
})

define_mean_metric("brier", function(d) (d$p - d$y)^2, better = "lower")
define_mean_metric("log_loss", function(d) -log(ifelse(d$y, d$p, 1 - d$p)), better = "lower")
define_mean_metric(
  "net_benefit", function(d) (d$p >= 0.3) * ifelse(d$y, 1, -0.3 / 0.7),
  keys = list(metric = "net_benefit", risk_threshold = 0.3)
)
define_metric(
  "standardised_net_benefit", function(d, w) metrics$net_benefit$f(d, w) / weighted.mean(d$y, w),
  keys = list(metric = "standardised_net_benefit", risk_threshold = 0.3)
)
TIGHT <- glm.control(epsilon = 1e-14, maxit = 100)
fit_logistic <- function(x, d, w, ...) glm.fit(x, 1 * d$y, w, family = quasibinomial(), control = TIGHT,
  ...)$coefficients
define_metric("calibration_slope", function(d, w) fit_logistic(cbind(1, qlogis(d$p)), d, w)[[2]], better = 1,
  linear = TRUE)
define_metric("calibration_intercept", better = 0, linear = TRUE, function(d, w) {
  fit_logistic(matrix(1, nrow(d)), d, w, offset = qlogis(d$p))[[1]]
})
define_metric("observed_expected", function(d, w) sum(w * d$y) / sum(w * d$p), better = 1)
get_risk_bin <- function(d) (round(100 * d$p) - 1) %/% 10
define_metric("ece", function(d, w) sum(abs(rowsum(w * (d$y - d$p), get_risk_bin(d)))) / sum(w), better = "lower")

define_mean_metric("mae", function(d) abs(d$value - d$size), kind = "values", better = "lower")
define_mean_metric("bias", function(d) d$value - d$size, kind = "values", better = 0)
define_metric("rmse", function(d, w) sqrt(weighted.mean((d$value - d$size)^2, w)), kind = "values", better = "lower")
define_mean_metric("mean", function(d) d$dice, keys = list(metric = "mean", measure = "dice"), kind = "measures")
define_metric("median", function(d, w) median(rep(d$dice, w)), list(metric = "median", measure = "dice"), "measures")

binarize_class <- function(d,
  k) list2DF(list(unit = d$unit, y = d$grade == k, call = d$called == k, p = d$chances[, k]))
compute_class_weights <- function(d, w, average) if (average == "macro") rep(1 / 3, 3) else c(rowsum(w, d$grade)) /
  sum(w)
AVERAGED <- c("sensitivity", "specificity", "ppv", "npv", "f1", "auc", "average_precision")
for (name in AVERAGED) for (average in c("macro", "weighted")) local({
  binary <- metrics[[name]]
  average <- average
  f <- function(d,
    w) sum(compute_class_weights(d, w, average) * sapply(1:3, function(k) binary$f(binarize_class(d, k), w)))
  define_metric(paste(average, name), f, list(metric = name, average = average), "classes", linear = TRUE,
    binary = binary)
})

define_class_metric <- function(name, ..., make = define_metric) {
  make(paste(name, "of 3 classes"), ..., keys = list(metric = name), kind = "classes")
}
define_class_metric("balanced_accuracy", metrics[["macro sensitivity"]]$f)
define_class_metric("accuracy", function(d) d$called == d$grade, make = define_mean_metric)
define_class_metric("brier", function(d) rowSums((d$chances - diag(3)[d$grade, ])^2), better = "lower",
  make = define_mean_metric)
define_class_metric(
  "log_loss", function(d) -log(rowSums(d$chances * diag(3)[d$grade, ])), better = "lower", make = define_mean_metric
)

compute_confusion <- function(d, w) crossprod(w * diag(3)[d$grade, ], diag(3)[d$called, ]) / sum(w)
COSTS <- list(unweighted = 1 - diag(3), linear = abs(outer(1:3, 1:3, "-")), quadratic = outer(1:3, 1:3, "-")^2)
for (weights in names(COSTS)) local({
  costs <- COSTS[[weights]]
  by_chance <- function(d, w) sum(costs * outer(rowSums(compute_confusion(d, w)), colSums(compute_confusion(d, w))))
  define_metric(
    paste(weights, "kappa of 3 classes"), function(d, w) 1 - sum(costs * compute_confusion(d, w)) / by_chance(d, w),
    c(list(metric = "kappa"), if (weights != "unweighted") list(weights = weights)), "classes",
    linear = TRUE, by_chance = by_chance
  )
})

# These two have no derivative, so their influence rests on an estimate of a slope.
metrics$median$linear <- TRUE
metrics$median$by_row <- function(d) {
  compute_max_influence <- nrow(d)^(-1 / 3)
  density <- 2 * compute_max_influence /
    diff(quantile(d$dice, 0.5 + c(-compute_max_influence, compute_max_influence), names = FALSE))
  signs <- sign(d$dice - median(d$dice))
  (signs - mean(signs)) / (2 * nrow(d) * density)
}
metrics$sensitivity_at_specificity$by_row <- function(d) with(compute_roc_points(d), {
  call <- d$p >= sort(unique(d$p), decreasing = TRUE)[max(which(false <= 0.2)) - 1]
  window <- 0.2 + c(-2, 2) * sqrt(0.2 * 0.8 / max(alarms))
  slope <- diff(approx(false, true, window, ties = "ordered")$y) / diff(window)
  (call - ave(1 * call, d$y)) * ifelse(d$y, 1 / max(hits), -slope / max(alarms))
})

# The derivative of a metric by the weight of each of `units`, taken numerically.
compute_influence <- function(m, d, units = unique(d$unit)) {
  if (!is.null(m$by_row)) return(c(outer(units, d$unit, "==") %*% m$by_row(d)))
  sapply(units, function(unit) {
    step <- 1e-4 * (d$unit == unit)
    if (any(step > 0)) (m$f(d, 1 + step) - m$f(d, 1 - step)) / 2e-4 else 0
  })
}
