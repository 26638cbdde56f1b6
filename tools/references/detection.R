# Figures of merit of synthetic free-response data. Every jackknife here deletes the cases one at a time.
# From the project's root: Rscript tools/references/detection.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("detection", c("boot", "clubSandwich", "pROC", "ratesci", "survey"))
set.seed(20)
TOPIC <- "Lesion detection"

CASE_COUNT <- 120
THRESHOLD <- 0.5
scans <- data.frame(id = seq_len(CASE_COUNT), patient = rep(seq_len(CASE_COUNT / 2), each = 2))
scans$arm <- ifelse(scans$patient %% 2 == 0, "test", "control")
lesion_counts <- ifelse(scans$patient %% 5 < 3, 1 + rpois(CASE_COUNT, 0.8), 0)
lesions <- data.frame(id = seq_len(sum(lesion_counts)), case = rep(scans$id, lesion_counts))
difficulty <- rnorm(CASE_COUNT)[lesions$case] + rnorm(nrow(lesions))
intensity <- rgamma(CASE_COUNT, 2, 1)
draw_marks <- function(separation) {
  hits <- data.frame(case = lesions$case, lesion = lesions$id, score = separation + (difficulty + rnorm(nrow(lesions))) / 1.5)
  case <- rep(scans$id, rpois(CASE_COUNT, intensity))
  transform(rbind(hits[hits$score > -0.3, ], data.frame(case, lesion = NA, score = rnorm(length(case)))), score = round(score, 1))
}
write_marks <- function(marks, name) write_table(transform(marks, lesion = ifelse(is.na(lesion), "", lesion)), name)
marks <- list(a = draw_marks(1.5), b = draw_marks(1.1))
write_table(scans, "scans.csv")
write_table(lesions, "lesions.csv")
for (name in names(marks)) write_marks(marks[[name]], paste0(name, ".csv"))

REFERENCE <- list(lesions = list(file = "lesions.csv", id = "id", case = "case"))
ARMS <- list(column = "arm", test = "test", control = "control")
build_model <- function(file) list(
  marks = list(file = file, case = "case", score = "score", lesion = "lesion"), operating_point = list(threshold = THRESHOLD)
)
get_study <- function(clustered, design = "single") {
  name <- paste0("marks", if (clustered) "-clustered", if (design == "unpaired") "-arms")
  data <- c(list(file = "scans.csv", id = "id"), if (clustered) list(cluster = "patient"))
  models <- list(a = build_model("a.csv"), b = build_model("b.csv"))
  arguments <- c(list(name, data, reference = REFERENCE, models = models), if (design == "unpaired") list(arms = ARMS))
  if (is.null(protocols[[name]])) do.call(add_study, arguments)
  name
}

# Each figure of merit takes one system's marks and the ids of the cases to use.
get_ratings <- function(marks, ids) {
  ratings <- marks$score[match(lesions$id[lesions$case %in% ids], marks$lesion)]
  replace(ratings, is.na(ratings), -99)
}
get_false_positives <- function(marks, ids) marks[is.na(marks$lesion) & marks$case %in% ids, ]
get_normal_ratings <- function(marks, ids) {
  vapply(setdiff(ids, lesions$case), function(id) max(marks$score[marks$case == id], -99), 0)
}
count_false_positives <- function(marks, ids) {
  tabulate(with(get_false_positives(marks, ids), case[score >= THRESHOLD]), CASE_COUNT)[ids]
}
compute_rate <- function(marks, ids) mean(count_false_positives(marks, ids))
compute_afroc <- function(marks, ids) {
  curve <- pROC::roc(controls = get_normal_ratings(marks, ids), cases = get_ratings(marks, ids), direction = "<")
  as.numeric(curve$auc)
}
compute_wafroc <- function(marks, ids) {
  kernel <- (sign(outer(get_ratings(marks, ids), get_normal_ratings(marks, ids), "-")) + 1) / 2
  mean(tapply(rowMeans(kernel), lesions$case[lesions$case %in% ids], mean))
}
compute_froc <- function(marks, rates) {
  thresholds <- c(Inf, sort(unique(marks$score), decreasing = TRUE))
  x <- sapply(thresholds, function(threshold) sum(get_false_positives(marks, scans$id)$score >= threshold)) / CASE_COUNT
  y <- sapply(thresholds, function(threshold) mean(get_ratings(marks, scans$id) >= threshold))
  mean(approx(x, y, rates, rule = 2, ties = "ordered")$y)
}

get_sides <- function(design) switch(
  design,
  single = list(list(marks = marks$a, ids = scans$id)),
  paired = lapply(marks, function(marks) list(marks = marks, ids = scans$id)),
  unpaired = lapply(c("test", "control"), function(arm) list(marks = marks$a, ids = scans$id[scans$arm == arm]))
)
get_units <- function(clustered) if (clustered) scans$patient else scans$id
# Returns the estimate, and each unit's centred deletion effect, scaled so that sums of products are covariances.
run_jackknife <- function(side, compute, unit) {
  units <- unique(unit[side$ids])
  values <- vapply(units, function(omitted) compute(side$marks, side$ids[unit[side$ids] != omitted]), 0)
  effects <- replace(numeric(max(unit)), units, (mean(values) - values) * sqrt(1 - 1 / length(units)))
  classes <- if (identical(compute, compute_rate)) 0 * side$ids else side$ids %in% lesions$case
  df <- min(tapply(unit[side$ids], classes, function(unit) length(unique(unit)))) - 1
  list(estimate = compute(side$marks, side$ids), effects = effects, error = sqrt(sum(effects^2)), df = df)
}
compute_t_limits <- function(centre, error, df, alpha) centre + c(1, -1) * qt(alpha, df) * error
compute_logit_limits <- function(fit, alpha) {
  with(fit, plogis(compute_t_limits(qlogis(estimate), error / (estimate * (1 - estimate)), df, alpha)))
}
add_detection_case <- function(clustered, design, scale, metric, method, estimates, limits, source) {
  keys <- list(metric = metric, model = "a", interval = method)
  if (design != "single") keys <- c(keys, scale = scale, if (design == "paired") c(versus = "b") else c(between = "arms"))
  estimate <- Reduce(if (scale == "ratio") `/` else `-`, estimates)
  title <- paste0(metric, ": ", method, if (design != "single") paste(",", design, scale), if (clustered) ", clustered")
  better <- if (metric == "false_positives_per_case") "lower" else "higher"
  add_interval_case(get_study(clustered, design), keys, title, estimate, limits, source, better)
}
JACKKNIFE <- cite_formula("The definition, with each case deleted in turn")

for (keys in list(list(metric = "cpm"), list(metric = "sensitivity_at_false_positives", target = 0.3))) {
  study <- get_study(FALSE)
  expected <- list(estimate = compute_froc(marks$a, if (is.null(keys$target)) 2^(-3:3) else keys$target))
  add_case(study, c("endpoints", add_endpoint(study, c(keys, model = "a"))), keys$metric, expected,
           cite_package("stats", "approx over the operating points"))
}

for (clustered in c(FALSE, TRUE)) {
  unit <- get_units(clustered)
  counts <- data.frame(count = count_false_positives(marks$a, scans$id), unit)
  fit <- survey::svymean(~count, survey::svydesign(~unit, weights = rep(1, CASE_COUNT), data = counts))
  rate <- unname(coef(fit))
  limits <- function(alpha) exp(compute_t_limits(log(rate), c(survey::SE(fit)) / rate, max(unit) - 1, alpha))
  add_detection_case(clustered, "single", "difference", "false_positives_per_case", "jackknife_log", rate, limits,
                     cite_package("survey", "svymean, on the log scale"))

  fit <- run_jackknife(get_sides("single")[[1]], compute_afroc, unit)
  limits <- function(alpha) {
    range(compute_logit_limits(fit, alpha), fit$estimate * alpha^(1 / (fit$df + 1)), 1 - (1 - fit$estimate) * alpha^(1 / (fit$df + 1)))
  }
  add_detection_case(clustered, "single", "difference", "afroc", "capped_logit", fit$estimate, limits,
                     cite_package("pROC", "roc, with each case deleted in turn"))
  fit <- run_jackknife(get_sides("single")[[1]], compute_wafroc, unit)
  limits <- function(alpha) with(fit, compute_t_limits(estimate, error, df, alpha))
  add_detection_case(clustered, "single", "difference", "wafroc", "jackknife", fit$estimate, limits, JACKKNIFE)

  for (design in c("paired", "unpaired")) for (scale in c("difference", "ratio")) {
    fits <- lapply(get_sides(design), run_jackknife, compute_rate, unit)
    estimates <- unname(sapply(fits, `[[`, "estimate"))
    link <- make.link(if (scale == "ratio") "log" else "identity")
    error <- sqrt(sum((sapply(fits, `[[`, "effects") %*% (c(1, -1) / link$mu.eta(link$linkfun(estimates))))^2))
    df <- min(sapply(fits, `[[`, "df"))
    limits <- function(alpha) link$linkinv(compute_t_limits(-diff(link$linkfun(estimates)), error, df, alpha))
    add_detection_case(clustered, design, scale, "false_positives_per_case", "jackknife", estimates, limits, JACKKNIFE)

    fits <- lapply(get_sides(design), run_jackknife, compute_wafroc, unit)
    estimates <- unname(sapply(fits, `[[`, "estimate"))
    correlation <- sum(fits[[1]]$effects * fits[[2]]$effects) / (fits[[1]]$error * fits[[2]]$error)
    limits <- function(alpha) sapply(1:2, function(end) {
      distances <- abs(c(compute_logit_limits(fits[[1]], alpha)[end], compute_logit_limits(fits[[2]], alpha)[3 - end]) - estimates)
      # MOVER's limit of the first estimate minus `factor` times the second.
      compute_limit <- function(factor) {
        scaled <- distances * c(1, factor)
        estimates[1] - factor * estimates[2] + c(-1, 1)[end] * sqrt(sum(scaled^2) - 2 * correlation * prod(scaled))
      }
      if (scale == "ratio") uniroot(compute_limit, c(0.1, 5), tol = 1e-12)$root else compute_limit(1)
    })
    add_detection_case(clustered, design, scale, "wafroc", "mover", estimates, limits, JACKKNIFE)
  }
}

test_mean <- function(fit, case) as.list(clubSandwich::conf_int(fit, vcov = "CR3", cluster = case, test = "Satterthwaite"))
get_detections <- function(side) {
  data.frame(x = 1 * (get_ratings(side$marks, side$ids) >= THRESHOLD), case = lesions$case[lesions$case %in% side$ids])
}
detections <- get_detections(get_sides("single")[[1]])
test <- test_mean(glm(x ~ 1, quasibinomial(), detections, start = qlogis(mean(detections$x))), detections$case)
add_detection_case(FALSE, "single", "difference", "lesion_sensitivity", "jackknife_logit", mean(detections$x),
                   function(alpha) plogis(compute_t_limits(test$beta, test$SE, test$df, alpha)),
                   cite_package("clubSandwich", "conf_int(glm, vcov = \"CR3\", test = \"Satterthwaite\")"))

compute_design_effect <- function(values, case) {
  test <- test_mean(lm(values ~ 1), case)
  c(effect = max(test$SE^2 / (mean((values - mean(values))^2) / length(values)), 1), df = test$df)
}
for (design in c("paired", "unpaired")) for (scale in c("difference", "ratio")) {
  sides <- lapply(get_sides(design), get_detections)
  means <- unname(sapply(sides, function(side) mean(side$x)))
  contrast <- if (scale == "ratio") "RR" else "RD"
  limits <- function(alpha) {
    get_level <- function(df) 1 - 2 * pnorm(qt(alpha, df))
    if (design == "paired") {
      slope <- if (scale == "ratio") means[1] / means[2] else 1
      adjustment <- compute_design_effect(sides[[1]]$x - slope * sides[[2]]$x, sides[[1]]$case)
      counts <- rev(tabulate(1 + 2 * sides[[1]]$x + sides[[2]]$x, 4)) / adjustment[["effect"]]
      fit <- ratesci::scorepairci(counts, get_level(adjustment[["df"]]), contrast, bcf = FALSE, skew = FALSE, precis = 12)
    } else {
      adjustments <- sapply(sides, function(side) compute_design_effect(side$x, side$case))
      sizes <- sapply(sides, nrow) / adjustments["effect", ]
      fit <- ratesci::scoreci(means[1] * sizes[1], sizes[1], means[2] * sizes[2], sizes[2], contrast = contrast,
                              skew = TRUE, bcf = FALSE, level = get_level(min(adjustments["df", ])), precis = 12)
    }
    unname(fit$estimates[, c("lower", "upper")])
  }
  call <- paste0(if (design == "paired") "scorepairci" else "scoreci", ", at clubSandwich’s design effect")
  add_detection_case(FALSE, design, scale, "lesion_sensitivity", "rao_scott", means, limits, cite_package("ratesci", call))
}

# Returns the limits of `adjusted_jackknife`, from the scaled deletion `effects` on the two sides' `estimates`.
build_adjusted_limits <- function(estimates, effects, df, unit, scale, pseudo_factor = 1) function(alpha) {
  cluster_size <- mean(ave(lesions$id, unit[lesions$case], FUN = length))
  pseudo_count <- pseudo_factor * max(2.75, 2 * cluster_size - 3)
  link <- make.link(if (scale == "ratio") "log" else "identity")
  gradient <- c(1, -1) / link$mu.eta(link$linkfun(estimates))
  e <- c(effects %*% gradient)
  is_skewed_side <- c(-1, 1) == sign(sum(e^3))
  added <- -prod(gradient) * pseudo_count / nrow(lesions)^2 +
    is_skewed_side * 0.6 * (abs(sum(e^3)) / sum(abs(e)^3))^3 * abs(sum(e^3)) / sqrt(sum(e^2))
  variance <- sum(e^2) + added
  link$linkinv(compute_t_limits(-diff(link$linkfun(estimates)), sqrt(variance), df * (variance / sum(e^2))^2, alpha))
}
for (clustered in c(FALSE, TRUE)) for (scale in c("difference", "ratio")) {
  unit <- get_units(clustered)
  pairs <- data.frame(lapply(get_sides("paired"), function(side) get_detections(side)$x), unit = unit[lesions$case])
  design <- survey::as.svrepdesign(survey::svydesign(~unit, weights = rep(1, nrow(pairs)), data = pairs), type = "JK1")
  fit <- survey::svymean(~ a + b, design, return.replicates = TRUE)
  estimates <- unname(coef(fit))
  effects <- -sqrt(design$scale) * sweep(fit$replicates, 2, colMeans(fit$replicates))
  add_detection_case(clustered, "paired", scale, "lesion_sensitivity", "adjusted_jackknife", estimates,
                     build_adjusted_limits(estimates, effects, survey::degf(design), unit, scale),
                     cite_package("survey", "svymean on JK1 replicates, plus planlock’s added variance"))

  fits <- lapply(get_sides("paired"), run_jackknife, compute_wafroc, unit)
  estimates <- unname(sapply(fits, `[[`, "estimate"))
  effects <- sapply(fits, `[[`, "effects")
  add_detection_case(clustered, "paired", scale, "wafroc", "adjusted_jackknife", estimates,
                     build_adjusted_limits(estimates, effects, fits[[1]]$df, unit, scale, 1 / 2),
                     cite_formula("The method as planlock describes it, with each case deleted in turn"))
}

# Obuchowski and Rockette's analysis of three readers, with Hillis's degrees of freedom.
readings <- expand.grid(reader = 1:3, arm = c("test", "control"), stringsAsFactors = FALSE)
reader_marks <- lapply(1.1 + 0.1 * readings$reader + 0.4 * (readings$arm == "test"), draw_marks)
write_table(merge(readings, data.frame(case = scans$id)), "reads.csv")
write_marks(do.call(rbind, Map(cbind, reader_marks, reader = readings$reader, arm = readings$arm)), "readers.csv")
add_study("reader-marks", list(file = "reads.csv", cluster = "case", reader = "reader"), reference = REFERENCE, arms = ARMS,
          models = list(readers = build_model("readers.csv")))
fits <- lapply(reader_marks, function(marks) run_jackknife(list(marks = marks, ids = scans$id), compute_wafroc, scans$id))
gains <- -apply(matrix(sapply(fits, `[[`, "estimate"), 3), 1, diff)
covariances <- crossprod(sapply(fits[1:3], `[[`, "effects") - sapply(fits[4:6], `[[`, "effects"))
variance <- var(gains) / 3 + max(mean(covariances[upper.tri(covariances)]), 0)
add_interval_case(
  "reader-marks", list(metric = "wafroc", between = "arms", interval = "obuchowski_rockette"), "wafroc: obuchowski_rockette",
  mean(gains), function(alpha) compute_t_limits(mean(gains), sqrt(variance), 2 * (variance / (var(gains) / 3))^2, alpha),
  JACKKNIFE, "higher"
)

fits <- lapply(reader_marks[1:3], function(marks) run_jackknife(list(marks = marks, ids = scans$id), compute_rate, scans$id))
rates <- sapply(fits, `[[`, "estimate")
covariances <- crossprod(sapply(fits, `[[`, "effects"))
variances <- c(random = var(rates) / 3 + max(mean(covariances[upper.tri(covariances)]), 0), fixed = mean(covariances))
for (readers in names(variances)) {
  df <- if (readers == "fixed") Inf else 2 * (variances[[readers]] / (var(rates) / 3))^2
  keys <- list(metric = "false_positives_per_case", where = list(arm = "test"), readers = readers)
  add_interval_case(
    "reader-marks", c(keys, interval = "obuchowski_rockette_log"), paste("obuchowski_rockette_log,", readers, "readers"),
    mean(rates), function(alpha) mean(rates) * exp(compute_t_limits(0, sqrt(variances[[readers]]) / mean(rates), df, alpha)),
    JACKKNIFE, "lower"
  )
}

# The delta-method variance of the FROC curve, against a bootstrap of cases. The two agree only asymptotically, so the
# tolerance is 10% of the half-width. The curve is steep, so that the error of the false-positive rate matters.
FROC_CASE_COUNT <- 500
lesion_cases <- rep(seq_len(FROC_CASE_COUNT), rbinom(FROC_CASE_COUNT, 2, 0.6))
false_positive_cases <- rep(seq_len(FROC_CASE_COUNT), rnbinom(FROC_CASE_COUNT, 0.4, mu = 1.5))
lesion_scores <- round(1 + 0.4 * (rnorm(FROC_CASE_COUNT)[lesion_cases] + rnorm(length(lesion_cases))), 3)
false_positive_scores <- round(rnorm(length(false_positive_cases)), 3)
write_table(data.frame(id = seq_len(FROC_CASE_COUNT)), "froc-cases.csv")
write_table(data.frame(id = seq_along(lesion_cases), case = lesion_cases), "froc-lesions.csv")
write_marks(rbind(
  data.frame(case = lesion_cases, lesion = seq_along(lesion_cases), score = lesion_scores),
  data.frame(case = false_positive_cases, lesion = NA, score = false_positive_scores)
), "froc-marks.csv")
add_study("froc", list(file = "froc-cases.csv", id = "id"), models = list(a = build_model("froc-marks.csv")),
          reference = list(lesions = list(file = "froc-lesions.csv", id = "id", case = "case")))

thresholds <- sort(unique(c(Inf, lesion_scores, false_positive_scores)), decreasing = TRUE)
compute_weighted_froc <- function(case_ids, weights, rates) {
  accumulate <- function(scores, cases) cumsum(tapply(weights[cases], factor(scores, thresholds), sum, default = 0))
  x <- accumulate(false_positive_scores, false_positive_cases) / FROC_CASE_COUNT
  y <- accumulate(lesion_scores, lesion_cases) / sum(weights[lesion_cases])
  approx(x, y, rates, rule = 2, ties = "ordered")$y
}
fit <- boot::boot(seq_len(FROC_CASE_COUNT), compute_weighted_froc, 5000, stype = "f", rates = 2^(-3:3))
for (keys in list(list(metric = "cpm"), list(metric = "sensitivity_at_false_positives", target = 0.25))) {
  is_used <- if (is.null(keys$target)) rep(TRUE, 7) else 2^(-3:3) == keys$target
  estimate <- mean(fit$t0[is_used])
  half_width <- qt(1 - ALPHA, length(unique(lesion_cases)) - 1) * sd(rowMeans(fit$t[, is_used, drop = FALSE]))
  add_case("froc", c("endpoints", add_endpoint("froc", c(keys, interval = "jackknife"))),
           paste0(keys$metric, ": delta-method variance"),
           list(estimate = estimate, lower = estimate - half_width, upper = estimate + half_width),
           cite_package("boot", "boot, the standard error of 5,000 resamples of cases"), signif(half_width / 10, 2))
}

write_suite()
