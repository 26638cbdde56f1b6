# ---- Metrics of the 2 x 2 table ----

select_correct <- function(side, is_counted) ifelse(is_counted, side$x == side$y, NA)
define_mean_metric("sensitivity", function(side, spec) select_correct(side, side$y == 1))
define_mean_metric("specificity", function(side, spec) select_correct(side, side$y == 0))
define_mean_metric("accuracy", function(side, spec) side$x == side$y)

# `formula` is an expression in the cells tp, fn, fp and tn, and in the sensitivity se and the specificity sp.
build_table_statistic <- function(side, formula, prevalence = NULL) {
  cells <- with(side, cbind(tp = y * x, fn = y * (1 - x), fp = (1 - y) * x, tn = (1 - y) * (1 - x)))
  statistic <- build_smooth_statistic(cells, function(cells) {
    rates <- list(se = cells[[1]] / sum(cells[1:2]), sp = cells[[4]] / sum(cells[3:4]), prevalence = prevalence)
    eval(formula, c(as.list(cells), rates))
  }, side$unit)
  c(statistic, list(is_table = TRUE, is_positive = side$y == 1))
}
define_table_metric <- function(metric, formula) {
  define_statistic(metric, function(side, spec) build_table_statistic(side, formula))
}
define_table_metric("balanced_accuracy", quote((se + sp) / 2))
define_table_metric("f1", quote(2 * tp / (2 * tp + fp + fn)))
define_table_metric("mcc", quote((tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))))
define_table_metric("kappa", quote(2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))))
define_table_metric("lr_positive", quote(se / (1 - sp)))
define_table_metric("lr_negative", quote((1 - se) / sp))

define_predictive_value <- function(metric, result, bayes_formula) define_statistic(metric, function(side, spec) {
  prevalence <- spec$endpoint[["prevalence"]]
  if (!is.null(prevalence)) return(build_table_statistic(side, bayes_formula, prevalence))
  build_mean_statistic(select_correct(side, side$x == result), side$unit)
})
define_predictive_value("ppv", 1, quote(prevalence * se / (prevalence * se + (1 - prevalence) * (1 - sp))))
define_predictive_value("npv", 0, quote((1 - prevalence) * sp / ((1 - prevalence) * sp + prevalence * (1 - se))))

# Score limits that compare the rate of `result` between the reference classes. With clusters, planlock takes each
# class at its effective size, and inflates the variance for subjects that have records in both.
compare_result_rates <- function(statistic, spec, result, scale) {
  has_result <- statistic$side$x == result
  classes <- list(statistic$is_positive, !statistic$is_positive)
  sizes <- sapply(classes, function(class) unlist(compute_effective_size(has_result[class], statistic$unit[class])))
  parts <- rowsum(statistic$influence * do.call(cbind, classes), statistic$unit)
  inflation <- max(sum(rowSums(parts)^2) / sum(parts^2), 1, na.rm = TRUE)
  rates <- vapply(classes, function(class) mean(has_result[class]), 0)
  compute_score_limits(rates, sizes[1, ], scale, get_critical_value(spec, min(sizes[2, ])), inflation)
}
get_table_source <- function(spec) if (spec$clustered) OWN_METHOD else PLAIN_R
get_metric_result <- function(spec) as.numeric(spec$endpoint$metric %in% c("lr_positive", "ppv"))

# Converts the limits of a likelihood ratio to those of a predictive value, if the endpoint has a prevalence.
apply_bayes_rule <- function(ratio_limits, spec) {
  if (spec$family == "likelihood_ratio") return(ratio_limits)
  risks <- plogis(qlogis(spec$endpoint$prevalence) + log(ratio_limits))
  if (spec$endpoint$metric == "ppv") risks else rev(1 - risks)
}
define_method("koopman", "single", c("likelihood_ratio", "predictive_value_at_prevalence"), function(statistic, spec) {
  ratio_limits <- compare_result_rates(statistic, spec, get_metric_result(spec), "ratio")
  build_interval(apply_bayes_rule(ratio_limits, spec), get_table_source(spec))
})
compute_log_ratio_interval <- function(statistic, spec) {
  counts <- with(statistic$side, table(x == get_metric_result(spec), -y))
  rates <- counts["TRUE", ] / colSums(counts)
  limits <- compute_wald_limits(log(rates[[1]] / rates[[2]]), sum(1 / counts["TRUE", ] - 1 / colSums(counts)), spec)
  build_interval(apply_bayes_rule(exp(limits), spec), PLAIN_R)
}
define_method("log_wald", "single", "likelihood_ratio", compute_log_ratio_interval)
define_method("mercaldo", "single", "predictive_value_at_prevalence", compute_log_ratio_interval)
define_method("mee", "single", "balanced_accuracy", function(statistic, spec) {
  build_interval((1 + compare_result_rates(statistic, spec, 1, "difference")) / 2, get_table_source(spec))
})
# F1 = 2 J / (1 + J) for the proportion J = TP / (TP + FP + FN).
define_method("jaccard_wilson", "single", "f1", function(statistic, spec) {
  side <- statistic$side
  jaccard <- build_mean_statistic(select_correct(side, side$y == 1 | side$x == 1), side$unit)
  limits <- compute_effective_wilson_limits(jaccard, spec)
  build_interval(2 * limits / (1 + limits), get_table_source(spec))
})

compute_class_kish_sizes <- function(statistic) {
  c(compute_kish_size(statistic$unit[statistic$is_positive]), compute_kish_size(statistic$unit[!statistic$is_positive]))
}
define_method("guarded_wilson", "single", c("kappa", "mcc"), function(statistic, spec) {
  worst_size <- 4 / sum(1 / compute_class_kish_sizes(statistic))
  build_interval(compute_guarded_wilson_limits(statistic, spec, c(-1, 1), worst_size), OWN_METHOD)
})
