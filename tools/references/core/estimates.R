# The estimate of every metric, from a package wherever one has it.

TOPIC <- "Estimates"
d <- get_model_table()
to_binary_factor <- function(x) factor(x, c(TRUE, FALSE))

add_estimate_case <- function(title, value, source) {
  m <- metrics[[title]]
  stopifnot(abs(value - evaluate_metric(m, d)) < 1e-8)
  name <- get_study_name(m$kind, title == "recall_at_k")
  add_case(name, c("endpoints", add_endpoint(name, m$keys)), title, list(estimate = as.numeric(value)), source, 1e-8)
}
add_yardstick_case <- function(title, name, ...) {
  value <- getExportedValue("yardstick", paste0(name, "_vec"))(...)
  add_estimate_case(title, value, cite_package("yardstick", "the metric’s own function"))
}

OF_CALLS <- c(
  sensitivity = "sens", specificity = "spec", ppv = "ppv", npv = "npv", f1 = "f_meas", accuracy = "accuracy",
  balanced_accuracy = "bal_accuracy", mcc = "mcc", kappa = "kap"
)
for (title in names(OF_CALLS)) add_yardstick_case(title, OF_CALLS[[title]], to_binary_factor(d$y),
  to_binary_factor(d$call))
for (name in c("ppv", "npv")) {
  add_yardstick_case(paste(name, "at prevalence 0.1"), name, to_binary_factor(d$y), to_binary_factor(d$call),
    prevalence = 0.1)
}
OF_RISKS <- c(auc = "roc_auc", average_precision = "average_precision", brier = "brier_class", log_loss = "mn_log_loss")
for (title in names(OF_RISKS)) add_yardstick_case(title, OF_RISKS[[title]], to_binary_factor(d$y), d$p)
for (name in c("mae", "rmse")) add_yardstick_case(name, name, d$size, d$value)

fit_roc <- function(d) pROC::roc(d$y, d$p, levels = c(FALSE, TRUE), direction = "<")
corners <- pROC::coords(fit_roc(d), "all")
of_curve <- cite_package("pROC", "auc and coords")
add_estimate_case("partial_auc", pROC::auc(fit_roc(d), partial.auc = c(1, 0.77)), of_curve)
add_estimate_case("sensitivity_at_specificity", with(corners, max(sensitivity[specificity >= 0.8])), of_curve)
add_estimate_case("specificity_at_sensitivity", with(corners, max(specificity[sensitivity >= 0.8])), of_curve)

calibration_fits <- list(
  calibration_slope = glm(y ~ qlogis(p), binomial, d, control = TIGHT),
  calibration_intercept = glm(y ~ offset(qlogis(p)), binomial, d, control = TIGHT)
)
for (title in names(calibration_fits)) {
  add_estimate_case(title, tail(coef(calibration_fits[[title]]), 1), cite_package("stats", "glm"))
}

DEFINED <- cite_formula("The metric’s definition")
for (title in c(
  "proportion", "lr_positive", "lr_negative", "observed_expected", "ece", "net_benefit", "recall_at_k", "bias", "mean",
  "median", "balanced_accuracy of 3 classes", "brier of 3 classes", "macro npv", "weighted npv",
  "standardised_net_benefit"
)) add_estimate_case(title, evaluate_metric(metrics[[title]], d), DEFINED)

grades <- factor(d$grade)
called <- factor(d$called)
for (average in c("macro", "weighted")) {
  estimator <- if (average == "macro") "macro" else "macro_weighted"
  of_calls <- c(OF_CALLS[c("sensitivity", "specificity", "f1")], ppv = "precision")
  for (name in names(of_calls)) add_yardstick_case(
    paste(average, name), of_calls[[name]], grades, called, estimator = estimator
  )
  for (name in c("auc", "average_precision")) {
    add_yardstick_case(paste(average, name), OF_RISKS[[name]], grades, unname(d$chances), estimator = estimator)
  }
}
add_yardstick_case("accuracy of 3 classes", "accuracy", grades, called)
add_yardstick_case("log_loss of 3 classes", "mn_log_loss", grades, d$chances)
for (weights in names(COSTS)) {
  add_yardstick_case(
    paste(weights, "kappa of 3 classes"), "kap", grades, called, weighting = sub("unweighted", "none", weights)
  )
}
one_class <- add_endpoint("classes", list(metric = "auc", model = "a", class = "g2"))
expected <- list(estimate = as.numeric(pROC::auc(fit_roc(binarize_class(d, 2)))))
add_case("classes", c("endpoints", one_class), "auc of one class", expected, of_curve, 1e-8)
