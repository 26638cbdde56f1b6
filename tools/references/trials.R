# Adjusted, stratified and cluster-randomised comparisons of arms, rates and location shifts.
# From the project's root: Rscript tools/references/trials.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("trials", c("clubSandwich", "sandwich", "metafor", "PropCIs"))

set.seed(18)
sizes <- c(4, 9, 6, 12, 5, 8, 7, 10, 6, 11, 5, 9, 8, 4, 10, 6)
ward <- rep(seq_along(sizes), sizes)
trial <- data.frame(id = seq_along(ward), ward = ward, arm = ward %% 2, age = round(rnorm(length(ward), 60, 10)))
trial$stage <- sample(c("early", "late", "middle"), nrow(trial), TRUE)
trial$years <- round(runif(nrow(trial), 0.3, 2), 2)
risk <- with(trial, 0.7 * arm + (age - 60) / 15 + (stage == "late") + rnorm(length(sizes), 0, 0.3)[ward])
trial$event <- rbinom(nrow(trial), 1, plogis(risk - 1))
trial$score <- round(20 + 3 * risk + rnorm(nrow(trial), 0, 2 + 2 * trial$arm), 3)
trial$count <- rnbinom(nrow(trial), size = 3, mu = trial$years * exp(risk / 2))
write_table(trial, "trial.csv")

ARMS <- list(column = "arm", test = 1, control = 0)
DATA <- list(file = "trial.csv", id = "id")
add_study("individual", DATA, arms = ARMS)
add_study("repeated", c(DATA, cluster = "ward"), arms = ARMS)
add_study("cluster-randomised", DATA, arms = c(ARMS, randomised_by = "ward"))
SCALES <- c("difference", "ratio", "odds_ratio")
ADJUST <- list(numeric = I("age"), categorical = I("stage"))
OUTCOMES <- list(
  proportion = list(keys = list(event = list(event = I(1))), formula = event ~ arm, family = binomial()),
  mean = list(keys = list(column = "score"), formula = score ~ arm, family = gaussian()),
  rate = list(keys = list(column = "count", exposure = "years"), formula = count ~ arm + offset(log(years)), family = poisson())
)

add_comparison <- function(study, metric, scale, method, estimate, limits, source, ...) {
  keys <- c(list(metric = metric, between = "arms", scale = scale, better = "higher", interval = method, ...),
            OUTCOMES[[if (metric == "location_shift") "mean" else metric]]$keys)
  title <- paste0(paste(c(metric, intersect(names(keys), c("adjust", "stratify"))), collapse = ", "), ", ", scale, ": ",
                  method, " (", study, ")")
  add_interval_case(study, keys, title, estimate, limits, source, if (scale != "odds_ratio") "higher")
}
build_wald_limits <- function(estimate, standard_error, scale, df = Inf) function(alpha) {
  half_width <- c(-1, 1) * qt(1 - alpha, df) * standard_error
  if (scale == "difference") estimate + half_width else estimate * exp(half_width)
}

# The standardised means, their contrast, and its derivative (on the log scale for a ratio) by means and coefficients.
standardise <- function(metric, scale, is_adjusted) {
  outcome <- OUTCOMES[[metric]]
  formula <- if (is_adjusted) update(outcome$formula, . ~ . + age + stage) else outcome$formula
  family <- if (!is_adjusted && scale == "difference" && metric == "proportion") gaussian() else outcome$family
  fit <- glm(formula, family, trial, control = list(epsilon = 1e-14, maxit = 50))
  fit <- glm(formula, family, trial, start = coef(fit))
  weight <- if (metric == "rate") trial$years / sum(trial$years) else rep(1 / nrow(trial), nrow(trial))
  designs <- lapply(1:0, function(value) model.matrix(formula, transform(trial, arm = value)))
  predictions <- sapply(designs, function(design) family$linkinv(design %*% coef(fit)))
  means <- colSums(weight * predictions)
  link <- make.link(c(difference = "identity", ratio = "log", odds_ratio = "logit")[[scale]])
  slopes <- c(1, -1) / link$mu.eta(link$linkfun(means))
  gradients <- sapply(designs, function(design) colSums(weight * drop(family$mu.eta(design %*% coef(fit))) * design))
  contrast <- -diff(link$linkfun(means))
  list(
    fit = fit, estimate = if (scale == "difference") contrast else exp(contrast), predictions = predictions,
    slopes = slopes, gradient = drop(gradients %*% slopes), influence = weight * drop(sweep(predictions, 2, means) %*% slopes)
  )
}

# clubSandwich on the fit's last weighted least-squares step, with the weights multiplied in.
add_corrected_case <- function(study, metric, scale, digit, is_adjusted) {
  effect <- standardise(metric, scale, is_adjusted)
  unit <- if (study == "individual") trial$id else trial$ward
  design <- sqrt(effect$fit$weights) * model.matrix(effect$fit)
  step <- lm(residuals(effect$fit, "pearson") ~ design - 1)
  covariance <- clubSandwich::vcovCR(step, unit, paste0("CR", digit))
  test <- clubSandwich::linear_contrast(step, covariance, matrix(effect$gradient, 1))
  variance <- test$SE^2 + length(unique(unit)) * var(drop(rowsum(effect$influence, unit)))
  source <- cite_package("clubSandwich", paste0("linear_contrast, CR", digit, ", Satterthwaite"))
  if (max(abs(effect$influence)) > 1e-12) source <- cite_formula(paste("Liu and Xi’s covariate term, added to", source$text))
  add_comparison(
    study, metric, scale, paste0(if (study == "individual") "hc" else "cr", digit), effect$estimate,
    build_wald_limits(effect$estimate, sqrt(variance), scale, test$df), source, adjust = if (is_adjusted) ADJUST
  )
}

TOPIC <- "Trials: covariate adjustment and rates"
for (digit in 2:3) for (study in c("individual", "repeated")) {
  for (scale in SCALES) add_corrected_case(study, "proportion", scale, digit, TRUE)
  add_corrected_case(study, "mean", "difference", digit, TRUE)
  add_corrected_case(study, "rate", "ratio", digit, TRUE)
}
add_corrected_case("individual", "mean", "ratio", 2, TRUE)
for (scale in SCALES[1:2]) add_corrected_case("individual", "rate", scale, 2, FALSE)
add_corrected_case("individual", "rate", "difference", 2, TRUE)

for (scale in SCALES) {
  effect <- standardise("proportion", scale, TRUE)
  overall <- cov(effect$predictions)
  masks <- list(trial$arm == 1, trial$arm == 0)
  cross <- t(sapply(masks, function(mask) cov(trial$event[mask], effect$predictions[mask, ])))
  residual <- sapply(masks, function(mask) var(trial$event[mask])) + diag(overall - 2 * cross)
  covariance <- (cross + t(cross) - overall + diag(residual / sapply(masks, mean))) / nrow(trial)
  limits <- build_wald_limits(effect$estimate, sqrt(drop(effect$slopes %*% covariance %*% effect$slopes)), scale)
  source <- cite_formula("Ye’s variance, on the predictions of stats::glm")
  add_comparison("individual", "proportion", scale, "ye", effect$estimate, limits, source, adjust = ADJUST)
}
ancova <- lm(score ~ arm + age + stage, trial)
add_comparison(
  "individual", "mean", "difference", "t", coef(ancova)[["arm"]], function(alpha) confint(ancova, "arm", 1 - 2 * alpha)[1, ],
  cite_package("stats", "confint(lm)"), adjust = ADJUST
)
for (scale in SCALES[1:2]) {
  effect <- standardise("rate", scale, FALSE)
  variance <- drop(effect$gradient %*% sandwich::vcovHC(effect$fit, "HC0") %*% effect$gradient)
  limits <- build_wald_limits(effect$estimate, sqrt(variance), scale)
  add_comparison("individual", "rate", scale, "hc0", effect$estimate, limits, cite_package("sandwich", "vcovHC, HC0"))
}
for (study in c("individual", "repeated")) {
  rate <- sum(trial$count) / sum(trial$years)
  root <- sqrt(rate * trial$years)
  test <- clubSandwich::coef_test(lm(I(trial$count / root - root) ~ root - 1), "CR2",
                                  cluster = if (study == "individual") trial$id else trial$ward)
  add_interval_case(
    study, c(list(metric = "rate", better = "lower"), OUTCOMES$rate$keys), paste0("rate: log_t (", study, ")"), rate,
    build_wald_limits(rate, test$SE, "ratio", test$df_Satt), cite_package("clubSandwich", "coef_test, CR2"), "lower"
  )
}

TOPIC <- "Trials: cluster randomisation"
for (digit in 2:3) for (scale in SCALES) add_corrected_case("repeated", "proportion", scale, digit, FALSE)
for (metric in c("proportion", "mean")) add_corrected_case("cluster-randomised", metric, "difference", 2, FALSE)
squares <- anova(lm(score ~ arm + factor(ward), trial))[["Mean Sq"]]
arm_sizes <- split(sizes, seq_along(sizes) %% 2)
mean_size <- (sum(sizes) - sum(sapply(arm_sizes, function(size) sum(size^2) / sum(size)))) / (length(sizes) - 2)
add_case(
  "cluster-randomised", c("trial", "icc"), "intracluster correlation",
  list(e2 = (squares[2] - squares[3]) / (squares[2] + (mean_size - 1) * squares[3])),
  cite_formula("The analysis-of-variance estimator, on the mean squares of stats::anova")
)
add_study(
  "size", DATA, arms = c(ARMS, randomised_by = "ward"), sample_size = list(cluster_size = 20, icc = 0.05, power = 0.9)
)
add_endpoint("size", list(
  role = "primary", metric = "mean", column = "score", better = "higher", between = "arms",
  hypothesis = list(type = "superiority"), assume = list(value = 21, versus = 20, sd = 3)
))
cluster_count <- power.t.test(delta = 1, sd = 3 * sqrt((1 + 19 * 0.05) / 20), power = 0.9)$n
add_case(
  "size", c("endpoints", "e1"), "size of a cluster-randomised trial", list(needed = 2 * 20 * ceiling(cluster_count)),
  cite_package("stats", "power.t.test on cluster means"), command = "plan"
)

TOPIC <- "Trials: odds ratios, strata and ranks"
cells <- with(trial, table(factor(arm, 1:0), factor(event, 1:0)))
woolf <- metafor::escalc("OR", ai = cells[1, 1], bi = cells[1, 2], ci = cells[2, 1], di = cells[2, 2])
odds_ratio <- exp(woolf$yi[1])
limits <- build_wald_limits(odds_ratio, sqrt(woolf$vi), "ratio")
add_comparison("individual", "proportion", "odds_ratio", "woolf", odds_ratio, limits, cite_package("metafor", "escalc"))
score_limits <- PropCIs::orscoreci(cells[1, 1], sum(cells[1, ]), cells[2, 1], sum(cells[2, ]), 0.95)$conf.int
keys <- c(list(metric = "proportion", between = "arms", scale = "odds_ratio", interval = "miettinen_nurminen"), OUTCOMES$proportion$keys)
# orscoreci searches in steps of 0.1%.
add_case(
  "individual", c("endpoints", add_endpoint("individual", keys)), "proportion, odds_ratio: miettinen_nurminen",
  list(estimate = odds_ratio, lower = score_limits[1], upper = score_limits[2]), cite_package("PropCIs", "orscoreci"), 1e-2
)
cells <- with(trial, table(factor(arm, 1:0), factor(event, 1:0), stage))
for (scale in SCALES) {
  fit <- metafor::rma.mh(
    ai = cells[1, 1, ], bi = cells[1, 2, ], ci = cells[2, 1, ], di = cells[2, 2, ], add = 0, drop00 = FALSE,
    measure = c(difference = "RD", ratio = "RR", odds_ratio = "OR")[[scale]]
  )
  estimate <- if (scale == "difference") fit$beta[1] else exp(fit$beta[1])
  limits <- build_wald_limits(estimate, fit$se, scale)
  source <- cite_package("metafor", "rma.mh")
  add_comparison("individual", "proportion", scale, "mantel_haenszel", estimate, limits, source, stratify = I("stage"))
}

arms <- split(trial, -trial$arm)
differences <- outer(arms[[1]]$score, arms[[2]]$score, "-")
shift <- median(differences)
null_sd <- sqrt(length(differences) * (nrow(trial) + 1) / 12)
add_shift_case <- function(study, method, rank_sd, df, source) {
  get_limits <- function(alpha) {
    rank <- floor(length(differences) / 2 + qt(alpha, df) * rank_sd)
    sort(differences)[c(rank, length(differences) + 1 - rank)]
  }
  add_comparison(study, "location_shift", "difference", method, shift, get_limits, source)
}
add_shift_case("individual", "moses", null_sd, Inf, cite_formula("Moses’ order statistics of all differences"))
for (study in c("individual", "repeated")) {
  above <- (sign(round(differences - shift, 9)) + 1) / 2
  totals <- Map(function(placements, arm) {
    drop(rowsum(placements - mean(placements), if (study == "individual") arm$id else arm$ward)) / nrow(arm)
  }, list(rowMeans(above), colMeans(above)), arms)
  variances <- lengths(totals) * sapply(totals, var)
  df <- sum(variances)^2 / sum(variances^2 / (lengths(totals) - 1))
  rank_sd <- max(null_sd, length(differences) * sqrt(sum(variances)))
  add_shift_case(study, "robust_moses", rank_sd, df, cite_formula("planlock’s own method, written again in R"))
}

write_suite()
