# Operating points and sample sizes.

TOPIC <- "Operating points from tuning data"
tuning <- with(get_model_table("b"), data.frame(id = paste0("T", unit), truth = 1 * y, risk_a = p))[1:60, ]
write_table(tuning, "tuning.csv")
# pROC's thresholds lie between the scores, so each is moved up to the next score.
cuts <- head(pROC::coords(fit_roc(with(tuning, list(y = truth == 1, p = risk_a))), "all"), -1)
cuts$score <- sapply(cuts$threshold, function(cut) min(tuning$risk_a[tuning$risk_a > cut]))
chosen <- with(cuts, c(
  sensitivity = max(score[sensitivity >= 0.9]), specificity = min(score[specificity >= 0.9]),
  youden = score[which.max(round(sensitivity + specificity, 12))]
))
models <- sapply(names(chosen), simplify = FALSE, function(rule) {
  target <- if (rule != "youden") list(target = 0.9)
  list(probability = "risk_a", operating_point = c(list(rule = rule, data = "tuning.csv"), target))
})
add_study("tuned", list(file = "rows.csv", id = "id"), reference = BINARY, models = models)
for (rule in names(chosen)) {
  add_endpoint("tuned", list(metric = "sensitivity", model = rule))
  expected <- list(threshold = chosen[rule])
  add_case("tuned", c("operating_points", rule), paste("rule:", rule), expected, cite_package("pROC", "coords"), 1e-8)
}

TOPIC <- "Sample sizes"
planned <- 0
# One study for each case. `needed` is the size that the endpoint needs.
add_size_case <- function(title, keys, needed, source, tolerance = 0, subjects = NULL, kind = "binary", ...) {
  name <- paste0("size-", planned <<- planned + 1)
  add_table_study(name, kind, ...)
  at <- c("endpoints", add_endpoint(name, c(keys, model = "a")))
  add_case(name, at, title, list(needed = needed, subjects = subjects), source, tolerance, "plan")
}
get_hypothesis_keys <- function(...) list(role = "primary", hypothesis = list(...))
# Power is saw-toothed, so the size is the one from which it stays at 80%.
find_stable_size <- function(sizes, power) {
  short <- sapply(sizes, power) < 0.8
  stopifnot(any(short), !tail(short, 5))
  sizes[max(which(short)) + 1]
}
ENUMERATED <- cite_formula("The chances of all possible tables that the test rejects")

rejects <- list(
  clopper_pearson = function(x, n) pbinom(x - 1, n, 0.8, lower.tail = FALSE) <= ALPHA,
  wilson = function(x, n) (x / n - 0.8) / sqrt(0.16 / n) >= qnorm(1 - ALPHA)
)
for (method in names(rejects)) {
  needed <- find_stable_size(50:300, function(n) sum(dbinom(0:n, n, 0.9)[rejects[[method]](0:n, n)]))
  keys <- c(
    list(metric = "sensitivity", interval = method, assume = list(value = 0.9)),
    get_hypothesis_keys(type = "superiority", goal = 0.8)
  )
  add_size_case(
    paste("power for 0.9 against 0.8:", method), keys, needed, ENUMERATED,
    subjects = needed + qnbinom(0.8, needed, 0.2 * 0.9), sample_size = list(prevalence = 0.2, dropout = 0.1)
  )
  width <- function(n) diff(DescTools::BinomCI(0.9 * n, n, method = sub("_", "-", method))[2:3])
  keys <- list(metric = "sensitivity", interval = method, assume = list(value = 0.9, half_width = 0.03))
  needed <- ceiling(uniroot(function(n) width(n) - 0.06, c(100, 1000), tol = 1e-6)$root)
  add_size_case(paste("0.9 to within 0.03:", method), keys, needed, cite_package("DescTools", "BinomCI"))
}

compute_exact_power <- function(outer, inner) sum(
  mapply(function(count, chance) chance * inner(count), seq_along(outer) - 1, outer)
)
needed <- find_stable_size(40:110, function(n) compute_exact_power(dbinom(0:n, n, 0.3), function(differ) {
  sum(dbinom(0:differ, differ, 5 / 6)[pbinom(0:differ - 1, differ, 0.5, lower.tail = FALSE) <= ALPHA])
}))
keys <- list(metric = "sensitivity", versus = "b", assume = list(value = 0.9, versus = 0.7, discordance = 0.3))
keys <- c(keys, get_hypothesis_keys(type = "superiority", test = "mcnemar_exact"))
add_size_case("power for 0.9 against 0.7, paired: mcnemar_exact", keys, needed, ENUMERATED)

needed <- 2 * find_stable_size(20:70, function(n) compute_exact_power(dbinom(0:n, n, 0.6), function(control) {
  sum(dbinom(0:n, n, 0.9)[phyper(0:n - 1, n, n, 0:n + control, lower.tail = FALSE) <= ALPHA])
}))
keys <- list(metric = "accuracy", between = "arms", assume = list(value = 0.9, versus = 0.6))
keys <- c(keys, get_hypothesis_keys(type = "superiority", test = "fisher_exact"))
add_size_case("power for 0.9 against 0.6, in arms: fisher_exact", keys, needed, ENUMERATED, arms = ARMS)

set.seed(1)
invisible(capture.output(riley <- pmvalsampsize::pmvalsampsize(
  type = "b", prevalence = 0.43, cstatistic = 0.77, lpbeta = c(1.33, 1.75), oeciwidth = 0.22, sensitivity = 0.53,
  specificity = 0.84, threshold = 0.5
)$results_table[, "Samp_size"]))
criteria <- list(
  list(metric = "observed_expected", assume = list(value = 1, half_width = 0.11)),
  list(metric = "calibration_slope", assume = list(value = 1, half_width = 0.1)),
  list(metric = "auc", assume = list(value = 0.77, half_width = 0.05)),
  list(
    metric = "standardised_net_benefit", risk_threshold = 0.5,
    assume = list(value = 0.318, half_width = 0.1, sensitivity = 0.53, specificity = 0.84)
  )
)
# The package searches in steps and simulates the slope's information, so its sizes hold to about 0.5%.
for (i in 1:4) add_size_case(
  paste(criteria[[i]]$metric, "to within", criteria[[i]]$assume$half_width), criteria[[i]], riley[i],
  cite_package("pmvalsampsize", "pmvalsampsize, whose search and simulation hold to about 0.5%"),
  ceiling(0.005 * riley[[i]]), sample_size = list(prevalence = 0.43, risks = list(beta = c(1.33, 1.75)))
)

needed <- ceiling(power.t.test(delta = 0.02, sd = 0.08, power = 0.8, type = "one.sample")$n)
keys <- list(metric = "mean", measure = "dice", interval = "t", assume = list(value = 0.5, sd = 0.08))
add_size_case(
  "power for a mean of 0.5 against 0.48, simulated: t", c(keys, get_hypothesis_keys(type = "superiority", goal = 0.48)),
    needed,
  cite_package("stats", "power.t.test, which a simulation matches to about 6%"), ceiling(0.06 * needed),
  kind = "measures"
)
