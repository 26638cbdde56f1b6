# A synthetic split-plot reader study (2 groups of 3 readers, 60 cases, 2 modalities), with a few reads absent.
# From the project's root: Rscript tools/references/split_plot.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
source("tools/references/lib/protocols.R", encoding = "UTF-8")
source("tools/references/lib/intervals.R", encoding = "UTF-8")
start_suite("split_plot", c("boot", "pROC"))

TOPIC <- "Reader studies"
set.seed(20)
reads <- expand.grid(case = 1:60, reader = 1:6, arm = c("test", "control"))
reads <- subset(reads, case %% 2 == reader %% 2)[-c(3, 50, 200), ]
reads$truth <- 1 * (reads$case <= 26)
difficulty <- rnorm(60)
skill <- with(reads, 1.2 + 0.4 * (arm == "test") + 0.3 * rnorm(6)[reader])
reads$rating <- with(reads, round(10 * (skill * (truth - 0.5) + 0.7 * (difficulty[case] + rnorm(length(case))))))
reads$ai <- with(reads, round(1.6 * truth + 0.7 * (difficulty + rnorm(60))[case], 2))
reads$seconds <- with(reads, round(40 * exp(0.2 * rnorm(6)[reader] + 0.5 * (rnorm(60)[case] + rnorm(length(case))))))
write_table(reads, "reads.csv")
DATA <- list(file = "reads.csv", cluster = "case", reader = "reader", reading_design = "incomplete")
MODELS <- list(
  readers = list(score = "rating", operating_point = list(threshold = 0)), ai = list(score = "ai", standalone = TRUE)
)
add_study("split-plot", DATA, reference = BINARY, arms = ARMS, models = MODELS)

build_roc <- function(rows, column) pROC::roc(rows$truth, rows[[column]], levels = 0:1, direction = "<")
compute_reader_gains <- function(rows) {
  aucs <- tapply(seq_len(nrow(rows)), rows[c("reader", "arm")], function(index) build_roc(rows[index, ], "rating")$auc)
  aucs[, "test"] - aucs[, "control"]
}
gains <- compute_reader_gains(reads)
covariances <- cov(t(sapply(1:60, function(omitted) compute_reader_gains(subset(reads, case != omitted))))) * 59^2 / 60
for (readers in c("random", "fixed")) {
  variance <- var(gains) / 6 + max(mean(covariances[upper.tri(covariances)]), 0)
  df <- 5 * (6 * variance / var(gains))^2
  if (readers == "fixed") {
    variance <- mean(covariances)
    df <- Inf
  }
  add_interval_case(
    "split-plot",
    list(metric = "auc", model = "readers", between = "arms", readers = readers, interval = "obuchowski_rockette"),
    paste("auc, split-plot difference,", readers, "readers: obuchowski_rockette"), mean(gains),
    function(alpha) mean(gains) + qt(c(alpha, 1 - alpha), df) * sqrt(variance),
    cite_formula("Obuchowski and Rockette’s variance over all pairs of readers, by an explicit jackknife of pROC::roc"),
    "higher"
  )
}

control_reads <- subset(reads, arm == "control")
for (pair in list(c("sensitivity", "specificity"), c("specificity", "sensitivity"))) {
  differences <- sapply(split(control_reads, control_reads$reader), function(rows) {
    reader <- with(rows, c(sensitivity = mean(rating[truth == 1] >= 0), specificity = mean(rating[truth == 0] < 0)))
    points <- pROC::coords(build_roc(rows, "ai"), "all", ret = pair, transpose = FALSE)
    max(points[points[[pair[2]]] >= reader[[pair[2]]] - 1e-12, pair[1]]) - reader[[pair[1]]]
  })
  metric <- paste0(pair[1], "_at_reader_", pair[2])
  keys <- list(metric = metric, model = "ai", versus = "readers", where = list(arm = I("control")))
  add_case(
    "split-plot", c("endpoints", add_endpoint("split-plot", keys)), paste0(metric, ": estimate"),
    list(estimate = mean(differences)), cite_formula("The mean over readers of the best point of pROC::coords")
  )
}

add_study("reading-times", DATA, arms = ARMS, models = list(readers = list(measures = list(time = "seconds"))))
compute_reader_means <- function(weights) {
  with(control_reads, tapply(weights[case] * seconds, reader, sum) / tapply(weights[case], reader, sum))
}
means <- compute_reader_means(rep(1, 60))
covariances <- cov(t(sapply(1:60, function(omitted) compute_reader_means(1:60 != omitted)))) * 59^2 / 60
influence <- boot::empinf(data = 1:60, statistic = function(case_ids, weights) mean(compute_reader_means(weights)),
                          type = "inf", stype = "w", eps = 1e-5)
skewness <- mean(influence^3) / mean(influence^2)^1.5
variances <- c(random = var(means) / 6 + max(mean(covariances[upper.tri(covariances)]), 0), fixed = mean(covariances))
for (readers in names(variances)) {
  error <- sqrt(variances[[readers]])
  df <- if (readers == "fixed") Inf else 5 * (6 * error^2 / var(means))^2
  compute_hall_statistic <- function(null) {
    t <- (mean(means) - null) / error / sqrt(60)
    sqrt(60) * (t + skewness * t^2 / 3 + skewness^2 * t^3 / 27 + skewness / (6 * 60))
  }
  limits <- build_interval_hull(
    build_t_interval(mean(means), error, df),
    invert_statistic(compute_hall_statistic, mean(means), mean(means) + c(-50, 50) * error, df)
  )
  keys <- list(metric = "mean", measure = "time", better = "lower", where = list(arm = I("control")), readers = readers)
  add_interval_case(
    "reading-times", c(keys, interval = "obuchowski_rockette_skew"),
    paste("mean, split-plot,", readers, "readers: obuchowski_rockette_skew"), mean(means), limits,
    cite_formula("The method as planlock describes it, by an explicit jackknife and boot::empinf"), "lower"
  )
}

# Power is integrated over the chi-squared distribution of MS(T×R), on which the degrees of freedom depend.
TOPIC <- "Sample sizes"
pilot <- list(cases = 114, var_interaction = 0.0002, var_error = 0.0008, cov1 = 0.00035, cov2 = 0.00034, cov3 = 0.00024)
for (groups in 1:2) {
  compute_power <- function(cases, r = 8) with(pilot[-1], {
    shrink <- pilot$cases * groups / cases
    covariance <- shrink * (cov2 - cov3) * (r / groups - 1) / (r - 1)
    mean_square <- var_interaction + shrink * (var_error - cov1) - covariance
    integrate(function(x) {
      observed <- mean_square * x / (r - 1)
      denominator <- observed + r * covariance
      limit <- qt(1 - ALPHA, (r - 1) * (denominator / observed)^2) * sqrt(2 * denominator / r)
      dchisq(x, r - 1) * pnorm(0.05, limit, sqrt(2 * (mean_square + r * covariance) / r))
    }, 0, Inf)$value
  })
  name <- paste0("size-", groups)
  size <- list(readers = 8, reader_groups = groups)
  add_study(name, DATA, reference = BINARY, arms = ARMS, models = MODELS[1], sample_size = size)
  keys <- list(
    metric = "auc", between = "arms", role = "primary", hypothesis = list(type = "superiority"),
    assume = list(value = 0.9, versus = 0.85, pilot = pilot)
  )
  add_case(
    name, c("endpoints", add_endpoint(name, keys)),
    paste("power for a gain of 0.05 in auc, 8 readers in groups of", 8 / groups),
    list(needed = Find(function(cases) compute_power(cases) >= 0.8, 20:500)),
    cite_formula("The variance of Hillis, Obuchowski and Berbaum (2011), with power by numerical integration"),
    command = "plan"
  )
}

write_suite()
