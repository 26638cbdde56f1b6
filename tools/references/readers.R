# A synthetic reader study: 4 readers, 30 cases, 2 conditions.
# From the project's root: Rscript tools/references/readers.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
source("tools/references/lib/protocols.R", encoding = "UTF-8")
source("tools/references/lib/metrics.R", encoding = "UTF-8")
source("tools/references/lib/intervals.R", encoding = "UTF-8")
start_suite("readers", "MRMCaov")

TOPIC <- "Reader studies"
set.seed(3)
reads <- expand.grid(case = 1:30, reader = 1:4, arm = c("test", "control"))
reads$truth <- 1 * (reads$case <= 13)
rating <- function(gap) with(reads, {
  in_arm <- function(index) rnorm(2 * max(index))[index + max(index) * (arm == "test")]
  skill <- gap + 0.5 * (arm == "test") + 0.3 * in_arm(reader)
  round(10 * (skill * (truth - 0.5) + 0.6 * rnorm(30)[case] + 0.5 * in_arm(case) + 0.6 * rnorm(length(case))))
})
reads$a <- rating(1.1)
reads$b <- rating(0.9)
write_table(reads, "reads.csv")
add_study(
  "readers", list(file = "reads.csv", cluster = "case", reader = "reader"), reference = BINARY, arms = ARMS,
  models = c(
    map_models(function(model) list(score = model, operating_point = list(threshold = 0))),
    list(c = list(measures = list(rating = "a")))
  )
)

select_reads <- function(model, arm) {
  kept <- reads[reads$arm == arm, ]
  data.frame(kept[c("case", "reader")], y = kept$truth == 1, p = kept[[model]], call = kept[[model]] >= 0)
}
compute_reader_values <- function(m, d) sapply(split(d, d$reader), evaluate_metric, m = m)

# Obuchowski and Rockette's variance of a weighted contrast, by leaving out each case in turn.
compute_jackknife_variance <- function(m, sides, weights, readers) {
  compute_without_case <- function(left_out) c(sapply(sides,
    function(d) compute_reader_values(m, d[d$case != left_out, ])) %*% weights)
  used <- unique(sides[[1]]$case[if (is.null(m$among)) TRUE else m$among(sides[[1]])])
  covariances <- cov(t(sapply(used, compute_without_case))) * (length(used) - 1)^2 / length(used)
  if (readers == "fixed") return(list(variance = mean(covariances), df = Inf))
  variance <- var(compute_without_case(0)) / 4 + max(mean(covariances[upper.tri(covariances)]), 0)
  list(variance = variance, df = 3 * (4 * variance / var(compute_without_case(0)))^2)
}

library(MRMCaov)
fit_mrmcaov <- function(sides, readers) {
  data <- rbind(cbind(sides[[1]], test = 1), cbind(sides[[2]], test = 2))
  fit <- if (readers == "fixed") {
    mrmc(empirical_auc(y, p), test, fixed(reader), case, data = data)
  } else {
    mrmc(empirical_auc(y, p), test, reader, case, data = data)
  }
  function(part) function(alpha) c(summary(fit, conf.level = get_confidence_level(alpha))[[part]]$CI[1, ])
}

build_reader_wilson_interval <- function(p, variance, worst, df) build_wilson_interval(p,
  compute_guarded_size(p, variance, worst, 1 / 8), df)
WILSON_FORM <- "obuchowski_rockette_wilson"
IN_TEST_ARM <- list(where = list(arm = I("test")))
OF_MRMCAOV <- cite_package("MRMCaov", "mrmc, with jackknife covariances")
OF_HILLIS <- cite_formula(
  "Obuchowski and Rockette’s variance with Hillis’s degrees of freedom, by an explicit jackknife"
)
for (readers in c("random", "fixed")) {
  add_method_case <- function(m, label, keys, method, estimate, limits, source) {
    title <- paste0(paste(m$title, label, paste(readers, "readers"), sep = ", "), ": ", method)
    add_interval_case(
      "readers", c(m$keys, keys, readers = readers, interval = method), title, estimate, limits, source, m$better
    )
  }
  for (design in c("paired", "unpaired")) {
    sides <- list(select_reads("a", "test"),
      if (design == "paired") select_reads("b", "test") else select_reads("a", "control"))
    keys <- function(scale) c(get_design_keys(design, scale), if (design == "paired") IN_TEST_ARM)
    compute_reader_averages <- function(m) sapply(sides, function(d) mean(compute_reader_values(m, d)))
    fitted <- fit_mrmcaov(sides, readers)
    gain <- -diff(compute_reader_averages(metrics$auc))
    add_method_case(
      metrics$auc, paste(design, "difference"), keys("difference"), "obuchowski_rockette", gain, fitted("test_diffs"),
      OF_MRMCAOV
    )
    error <- compute_jackknife_variance(metrics$auc, sides, c(1, -1), readers)
    alone <- sapply(sides, function(d) compute_jackknife_variance(metrics$auc, list(d), 1, readers)$variance)
    each <- lapply(1:2, function(i) build_reader_wilson_interval(compute_reader_averages(metrics$auc)[i], alone[i], 26,
      min(error$df, 12)))
    correlation <- (sum(alone) - error$variance) / (2 * sqrt(prod(alone)))
    limits <- build_interval_hull(fitted("test_diffs"),
      build_mover_interval(compute_reader_averages(metrics$auc), each[[1]], each[[2]], correlation))
    add_method_case(metrics$auc, paste(design, "difference"), keys("difference"), WILSON_FORM, gain, limits,
      PLANLOCK_METHOD)
    m <- if (design == "paired") metrics$specificity else metrics$sensitivity
    error <- compute_jackknife_variance(m, sides, c(1, -1) / compute_reader_averages(m), readers)
    limits <- build_wald_contrast(compute_reader_averages(m), "ratio", error$variance, error$df)
    add_method_case(
      m, paste(design, "ratio"), keys("ratio"), "obuchowski_rockette",
        compute_contrast(compute_reader_averages(m), "ratio"), limits, OF_HILLIS
    )
    values <- compute_reader_averages(m)
    error <- compute_jackknife_variance(m, sides, c(1, -1), readers)
    alone <- sapply(sides, function(d) compute_jackknife_variance(m, list(d), 1, readers)$variance)
    in_class <- sum(m$among(sides[[1]])) / 4
    each <- lapply(1:2,
      function(i) build_reader_wilson_interval(values[i], alone[i], in_class, min(error$df, in_class - 1)))
    correlation <- (sum(alone) - error$variance) / (2 * sqrt(prod(alone)))
    by_mover <- function(alpha) sapply(1:2, function(end) {
      at <- function(r) build_mover_interval(values * c(1, r), each[[1]], function(a) r * each[[2]](a),
        correlation)(alpha)[end]
      uniroot(at, c(1e-6, 1e6), tol = 1e-13)$root
    })
    add_method_case(m, paste(design, "ratio"), keys("ratio"), WILSON_FORM, compute_contrast(values, "ratio"),
      build_interval_hull(limits, by_mover), PLANLOCK_METHOD)
  }
  area <- compute_reader_averages(metrics$auc)[1]
  add_method_case(metrics$auc, "one arm", IN_TEST_ARM, "obuchowski_rockette", area, fitted("test_means"), OF_MRMCAOV)
  error <- compute_jackknife_variance(metrics$auc, sides[1], 1, readers)
  limits <- build_reader_wilson_interval(area, error$variance, 26, min(error$df, 12))
  add_method_case(metrics$auc, "one arm", IN_TEST_ARM, WILSON_FORM, area, limits, PLANLOCK_METHOD)

  m <- list(
    title = "mean", f = function(d, w) weighted.mean(d$p, w), better = "higher",
    keys = list(metric = "mean", measure = "rating", model = "c", better = "higher")
  )
  rated <- transform(sides[[1]], unit = case)
  error <- compute_jackknife_variance(m, list(rated), 1, readers)
  limits <- build_interval_hull(build_t_interval(mean(rated$p), sqrt(error$variance), error$df),
    build_hall_interval(m, rated))
  add_method_case(m, "one arm", IN_TEST_ARM, "obuchowski_rockette_hall", mean(rated$p), limits, PLANLOCK_METHOD)
}

write_suite()
