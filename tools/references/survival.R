# Time-to-event metrics on synthetic data with tied times, tied scores, competing events and clusters.
# From the project's root: Rscript tools/references/survival.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("survival", c("survival", "riskRegression", "cmprsk", "km.ci", "prodlim"))
library(survival)
Hist <- prodlim::Hist

set.seed(19)
N <- 200
HORIZON <- 20
THRESHOLD <- 0.3
rows <- data.frame(id = 1:N, site = sort(sample(40, N, TRUE)), arm = rep(0:1, N / 2), age = round(rnorm(N, 60, 9)))
rows$stage <- sample(3, N, TRUE)
x <- rnorm(N)
times <- cbind(runif(N, 4, 60), rexp(N, 0.022 * exp(0.9 * x - 0.4 * rows$arm)), rexp(N, 0.008))
rows$exact <- round(apply(times, 1, min), 6)
rows$time <- ceiling(rows$exact)
rows$status <- apply(times, 1, which.min) - 1
rows$a <- round(plogis(x - 0.9), 2)
rows$b <- round(plogis(0.6 * x + 0.7 * rnorm(N) - 0.9), 2)
write_table(rows, "subjects.csv")

add_survival_study <- function(name, ..., time = "time", competing = TRUE) {
  statuses <- if (competing) list(censored = I(0), competing = I(2)) else list(censored = c(0, 2))
  point <- list(threshold = THRESHOLD)
  add_study(
    name, list(file = "subjects.csv", id = "id", ...), arms = list(column = "arm", test = 1, control = 0),
    reference = c(list(column = "status", time = time, event = I(1)), statuses),
    models = list(
      a = list(probability = "a", operating_point = point, bands = list(cuts = I(0.4), names = c("low", "high"))),
      b = list(probability = "b", operating_point = point)
    )
  )
}
add_survival_study("single-event", competing = FALSE)
add_survival_study("competing")
add_survival_study("clustered", cluster = "site")
add_survival_study("untied", time = "exact")

build_limits <- function(estimate, error, df = Inf, link = "identity") {
  link <- make.link(link)
  centre <- link$linkfun(estimate)
  function(alpha) link$linkinv(centre + c(1, -1) * qt(alpha, df) * error / link$mu.eta(centre))
}
add_wald_case <- function(study, keys, title, estimate, error, source, link = "identity", tolerance = 1e-6) {
  limits <- build_limits(estimate, error, link = link)(ALPHA)
  expected <- list(estimate = estimate, lower = limits[1], upper = limits[2])
  add_case(study, c("endpoints", add_endpoint(study, keys)), title, expected, source, tolerance)
}
build_keys <- function(metric, ...) list(metric = metric, horizon = HORIZON, ...)

TOPIC <- "Time to event: R packages"
fit <- concordance(Surv(time, status == 1) ~ a, rows, reverse = TRUE)
add_wald_case("single-event", list(metric = "harrell_c", model = "a", interval = "ipcw_wald"), "harrell_c: ipcw_wald",
  fit$concordance, sqrt(fit$var), cite_package("survival", "concordance"))
fit <- concordance(Surv(time, status == 1) ~ a, rows, reverse = TRUE, timewt = "n/G2", ymax = HORIZON)
add_case("single-event", c("endpoints", add_endpoint("single-event", build_keys("uno_c", model = "a"))), "uno_c",
  list(estimate = fit$concordance), cite_package("survival", "concordance, timewt n/G2"))

score <- riskRegression::Score(list(a = rows$a, b = rows$b), Hist(time, status) ~ 1, rows, times = HORIZON, cause = 1,
  cens.model = "km", conservative = FALSE, null.model = FALSE)
for (metric in c("AUC", "Brier")) {
  source <- cite_package("riskRegression", "Score, with the variance multiplied by (n - 1) / n")
  keys <- build_keys(tolower(metric), model = "a", interval = "ipcw_wald")
  own <- score[[metric]]$score
  add_wald_case("competing", keys, paste(keys$metric, "with competing events"), own[[metric]][1],
    own$se[1] * sqrt(1 - 1 / N), source, tolerance = 1e-3)
  paired <- score[[metric]]$contrasts
  add_wald_case("competing", c(keys, versus = "b"), paste("paired", keys$metric), -paired[[paste0("delta.", metric)]],
    paired$se * sqrt(1 - 1 / N), source, tolerance = 1e-3)
}

curve <- survfit(Surv(time, status == 1) ~ 1, rows)
at_horizon <- summary(km.ci::km.ci(curve, method = "rothman"), times = HORIZON)
add_case("single-event", c("endpoints", add_endpoint("single-event", build_keys("survival"))), "survival: rothman",
  list(estimate = at_horizon$surv, lower = at_horizon$lower, upper = at_horizon$upper), cite_package("km.ci", "km.ci"))
area <- summary(curve, rmean = HORIZON)$table
add_wald_case("single-event", build_keys("rmst", interval = "ipcw_wald"), "rmst: ipcw_wald", area[["rmean"]],
  area[["se(rmean)"]], cite_package("survival", "survfit, rmean"))
high <- summary(survfit(Surv(time, factor(status)) ~ 1, rows[rows$a >= 0.4, ]), times = HORIZON)
add_wald_case("competing", build_keys("band_risk", model = "a", band = "high", interval = "ipcw_wald"),
  "band_risk: Aalen-Johansen", high$pstate[2], high$std.err[2], cite_package("survival", "survfit"))

add_cox_case <- function(study, keys, title, fit) add_wald_case(
  study, c(list(metric = "hazard_ratio"), keys), title, exp(coef(fit)[[1]]), exp(coef(fit)[[1]]) * sqrt(vcov(fit)[1, 1]),
  cite_package("survival", "coxph"), "log"
)
ARMS <- list(between = "arms")
add_cox_case("competing", ARMS, "cause-specific hazard_ratio: cox_wald", coxph(Surv(time, status == 1) ~ arm, rows))
add_cox_case("single-event", list(model = "a", bands = c("high", "low"), interval = "cox_robust"),
  "hazard_ratio between bands: cox_robust", coxph(Surv(time, status == 1) ~ I(a >= 0.4), rows, robust = TRUE))
adjusted <- coxph(Surv(time, status == 1) ~ arm + age + strata(stage), rows)
add_cox_case("single-event", c(ARMS, list(stratify = I("stage"), adjust = list(numeric = I("age")))),
  "stratified and adjusted hazard_ratio", adjusted)
log_rank <- survdiff(Surv(time, status == 1) ~ arm + strata(stage), rows)
add_case("single-event", c("survival", "hazard_ratios", tail(names(protocols[["single-event"]]$endpoints), 1)),
  "stratified log-rank test, and the test of proportional hazards",
  list(log_rank_statistic = log_rank$chisq, proportional_hazards_p_value = cox.zph(adjusted)$table[1, "p"]),
  cite_package("survival", "survdiff and cox.zph"))
keys <- c(list(metric = "hazard_ratio", role = "primary", hypothesis = list(type = "superiority", test = "log_rank")), ARMS)
add_case("single-event", c("endpoints", add_endpoint("single-event", keys)), "log_rank",
  list(p_value = survdiff(Surv(time, status == 1) ~ arm, rows)$pvalue / 2), cite_package("survival", "survdiff"))
fit <- coxph(Surv(time, status == 1) ~ arm + factor(stage), rows, cluster = site)
K <- length(unique(rows$site))
add_interval_case("clustered", c(list(metric = "hazard_ratio", adjust = list(categorical = I("stage"))), ARMS),
  "clustered hazard_ratio: cox_robust", exp(coef(fit)[[1]]),
  build_limits(exp(coef(fit)[[1]]), exp(coef(fit)[[1]]) * sqrt(vcov(fit)[1, 1] * K / (K - 1)), K - 1, "log"),
  cite_package("survival", "coxph with cluster, with the variance multiplied by K / (K - 1) and t(K - 1)"))
fit <- cmprsk::crr(rows$exact, rows$status, cbind(rows$arm, rows$age), gtol = 1e-10)
add_wald_case("untied", c(list(metric = "hazard_ratio", hazard = "subdistribution", adjust = list(numeric = I("age"))), ARMS),
  "subdistribution hazard_ratio", exp(fit$coef[[1]]), exp(fit$coef[[1]]) * sqrt(fit$var[1, 1]),
  cite_package("cmprsk", "crr"), "log", 1e-3)

# The estimators under case weights w, by enumeration. Their influence is a central difference.
TOPIC <- "Time to event: interval methods"
IS_CASE <- rows$status == 1 & rows$time <= HORIZON
IS_CONTROL <- rows$status == 2 | rows$time > HORIZON
compute_uncensored <- function(w, before) {
  factors <- sapply(1:max(rows$time), function(t) {
    censored <- sum(w[rows$time == t & rows$status == 0])
    1 - if (censored) censored / (censored + sum(w[rows$time > t])) else 0
  })
  c(1, cumprod(factors))[before]
}
compute_weights <- function(w) {
  ifelse(w > 0 & (IS_CASE | IS_CONTROL), w / compute_uncensored(w, pmin(rows$time, HORIZON + 1)), 0)
}
average_pairs <- function(weights, risk) sum(weights * (sign(outer(risk, risk, "-")) + 1) / 2) / sum(weights)
ESTIMATORS <- list(
  uno_c = function(w, risk) {
    g <- pmax(compute_uncensored(w, rows$time), 1e-9)
    is_later <- outer(rows$time, rows$time + 0.5 * (rows$status != 1), "<")
    is_competing <- !is_later & rep(rows$status == 2, each = N)
    average_pairs(is_later * outer(w * IS_CASE / g^2, w) + is_competing * outer(w * IS_CASE / g, w / g), risk)
  },
  auc = function(w, risk) average_pairs(outer(compute_weights(w) * IS_CASE, compute_weights(w) * IS_CONTROL), risk),
  brier = function(w, risk) sum(compute_weights(w) * (IS_CASE - risk)^2) / sum(w),
  observed_expected = function(w, risk) sum(compute_weights(w) * IS_CASE) / sum(w * risk),
  calibration_slope = function(w, risk) {
    coef(glm(IS_CASE ~ qlogis(risk), quasibinomial, weights = compute_weights(w), epsilon = 1e-14))[[2]]
  },
  sensitivity = function(w, risk) weighted.mean(risk >= THRESHOLD, compute_weights(w) * IS_CASE),
  specificity = function(w, risk) weighted.mean(risk < THRESHOLD, compute_weights(w) * IS_CONTROL),
  ppv = function(w, risk) weighted.mean(IS_CASE, compute_weights(w) * (risk >= THRESHOLD)),
  npv = function(w, risk) weighted.mean(IS_CONTROL, compute_weights(w) * (risk < THRESHOLD)),
  net_benefit = function(w, risk) {
    incidence <- weighted.mean(IS_CASE, compute_weights(w * (risk >= THRESHOLD)))
    weighted.mean(risk >= THRESHOLD, w) * (incidence - THRESHOLD) / (1 - THRESHOLD)
  },
  cumulative_incidence = function(w, risk) weighted.mean(IS_CASE, compute_weights(w)),
  rmst = function(w, risk) weighted.mean(pmin(rows$time, HORIZON), compute_weights(w))
)

fit_side <- function(metric, unit, risk = rows$a, w = rep(1, N)) {
  estimator <- function(w) ESTIMATORS[[metric]](w, risk)
  influence <- sapply(unique(unit), function(code) {
    step <- 1e-4 * w * (unit == code)
    (estimator(w + step) - estimator(w - step)) / 2e-4
  })
  list(estimate = estimator(w), influence = influence, count = length(unique(unit[w > 0])))
}
compute_error <- function(fit, clustered) sqrt(sum(fit$influence^2) * if (clustered) fit$count / (fit$count - 1) else 1)
compute_limits <- function(method, fit, clustered, link = "identity") {
  estimate <- fit$estimate
  error <- compute_error(fit, clustered)
  df <- if (clustered) fit$count - 1 else Inf
  squares <- fit$influence^2
  satterthwaite_df <- min(2 * sum(squares)^2 / (sum(squares^2) - sum(squares)^2 / fit$count), fit$count - 1)
  function(alpha) switch(method,
    ipcw_wald = build_limits(estimate, error, df, link)(alpha),
    ipcw_t = build_limits(estimate, error, satterthwaite_df, link)(alpha),
    ipcw_log = build_limits(estimate, error, df, "log")(alpha),
    ipcw_logit = {
      top <- if (estimate > 1) HORIZON else 1
      top * build_limits(estimate / top, error / top, df, "logit")(alpha)
    },
    ipcw_capped_logit = {
      limits <- build_limits(estimate, error, df, "logit")(alpha)
      factor <- alpha^(1 / fit$size)
      c(min(limits[1], estimate * factor), max(limits[2], 1 - (1 - estimate) * factor))
    },
    rothman = {
      shrinkage <- qt(alpha, df)^2 * error^2 / (2 * estimate * (1 - estimate))
      (estimate + shrinkage + c(-1, 1) * sqrt(shrinkage * (2 * estimate * (1 - estimate) + shrinkage))) /
        (1 + 2 * shrinkage)
    }
  )
}
compute_mover_limits <- function(sides, clustered, scale) function(alpha) {
  limits <- lapply(sides, function(side) compute_limits("rothman", side, clustered)(alpha))
  correlation <- sum(sides[[1]]$influence * sides[[2]]$influence) / prod(sapply(sides, compute_error, FALSE))
  sapply(1:2, function(end) {
    distances <- abs(c(limits[[1]][end] - sides[[1]]$estimate, limits[[2]][3 - end] - sides[[2]]$estimate))
    compute_limit <- function(ratio) {
      scaled <- distances * c(1, ratio)
      sides[[1]]$estimate - ratio * sides[[2]]$estimate + c(-1, 1)[end] * sqrt(sum(scaled^2) - 2 * correlation * prod(scaled))
    }
    if (scale == "ratio") uniroot(compute_limit, c(0.01, 100), tol = 1e-12)$root else compute_limit(1)
  })
}

FORMULA <- cite_formula("The estimator by enumeration, with its influence from central differences of the case weights")
SINGLE <- c(
  uno_c = "ipcw_capped_logit", auc = "ipcw_capped_logit", brier = "ipcw_logit", rmst = "ipcw_logit",
  observed_expected = "ipcw_log", calibration_slope = "ipcw_t", net_benefit = "ipcw_wald", sensitivity = "rothman",
  specificity = "rothman", ppv = "rothman", npv = "rothman", cumulative_incidence = "rothman"
)
observed_weights <- compute_weights(rep(1, N))
for (study in c("competing", "clustered")) {
  clustered <- study == "clustered"
  unit <- if (clustered) rows$site else rows$id
  for (metric in names(SINGLE)) {
    fit <- fit_side(metric, unit)
    sizes <- sapply(list(IS_CASE, IS_CONTROL), function(mask) sum(observed_weights[mask])^2 / sum(observed_weights[mask]^2))
    fit$size <- if (metric == "auc") min(sizes) else sum(IS_CASE)
    keys <- build_keys(metric, model = if (!metric %in% c("rmst", "cumulative_incidence")) "a",
      risk_threshold = if (metric == "net_benefit") THRESHOLD)
    add_interval_case(study, keys, paste0(metric, ", ", study, ": ", SINGLE[[metric]]), fit$estimate,
      compute_limits(SINGLE[[metric]], fit, clustered), FORMULA)
  }
  comparisons <- list(
    list(keys = build_keys("auc", model = "a", versus = "b"), methods = c("ipcw_wald", "ipcw_t"),
      sides = list(fit_side("auc", unit), fit_side("auc", unit, rows$b))),
    list(keys = build_keys("cumulative_incidence", between = "arms"), methods = c("ipcw_wald", "ipcw_t", "rothman_mover"),
      sides = lapply(1:0, function(arm) fit_side("cumulative_incidence", unit, w = 1 * (rows$arm == arm))))
  )
  for (comparison in comparisons) for (scale in c("difference", "ratio")) for (method in comparison$methods) {
    first <- comparison$sides[[1]]
    second <- comparison$sides[[2]]
    fit <- list(estimate = first$estimate - second$estimate, influence = first$influence - second$influence)
    if (scale == "ratio") {
      ratio <- first$estimate / second$estimate
      fit <- list(estimate = ratio, influence = (first$influence - ratio * second$influence) / second$estimate)
    }
    fit$count <- length(unique(unit))
    limits <- compute_limits(method, fit, clustered, if (scale == "ratio") "log" else "identity")
    if (method == "rothman_mover") limits <- compute_mover_limits(comparison$sides, clustered, scale)
    add_interval_case(study, c(comparison$keys, scale = scale, interval = method),
      paste0(comparison$keys$metric, " ", scale, ", ", study, ": ", method), fit$estimate, limits, FORMULA)
  }
}

TOPIC <- "Sample size"
add_study(
  "size", list(file = "subjects.csv", id = "id"), arms = list(column = "arm", test = 1, control = 0),
  reference = list(column = "status", time = "time", event = I(1), censored = c(0, 2)),
  sample_size = list(power = 0.9, allocation = 2, follow_up = list(time = 24, risk = 0.4, shortest = 12, longest = 36))
)
keys <- list(metric = "hazard_ratio", role = "primary", hypothesis = list(type = "superiority"), assume = list(value = 0.7))
add_case("size", c("endpoints", add_endpoint("size", c(keys, ARMS))), "events for a hazard ratio",
  list(events = ceiling((qnorm(0.9) - qnorm(ALPHA))^2 / (2 / 9 * log(0.7)^2))), cite_formula("Schoenfeld’s formula"),
  command = "plan")

write_suite()
