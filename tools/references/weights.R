# Sampling weights, two-phase verification, risk bands and net benefit at a stated prevalence, on synthetic data.
# From the project's root: Rscript tools/references/weights.R

for (file in c("suite", "metrics", "intervals")) source(paste0("tools/references/lib/", file, ".R"), encoding = "UTF-8")
start_suite("weights", "survey")
set.seed(16)

ROW_COUNT <- 180
stratum <- rep(c("high", "low"), c(108, 72))
logit <- rnorm(ROW_COUNT, ifelse(stratum == "high", 0.3, -1.2), 1.1) + rep(rnorm(60, 0, 0.5), each = 3)
table <- data.frame(
  id = seq_len(ROW_COUNT), patient = rep(1:60, each = 3), stratum, site = sample(c("north", "south"), ROW_COUNT, TRUE),
  weight = round(ifelse(stratum == "high", 1.5, 5) * runif(ROW_COUNT, 0.7, 1.3), 2),
  truth = rbinom(ROW_COUNT, 1, plogis(logit)), a = round(plogis(logit), 3),
  b = round(plogis(logit + rnorm(ROW_COUNT)), 3)
)
table$verified <- ifelse(runif(ROW_COUNT) < ifelse(stratum == "high", 0.85, 0.5), table$truth, "")
# Model c is model b with three total failures, each in another patient.
failing_rows <- c(which(table$truth == 0)[c(5, 80)], which(table$truth == 1)[20])
table$c <- replace(table$b, failing_rows, c(0.9999, 0.9998, 0.0001))
stopifnot(!anyDuplicated(table$patient[failing_rows]))
table$tied_a <- round(5 * table$a) / 5
table$tied_b <- round(5 * table$b) / 5
write_table(table, "subjects.csv")

BANDS <- list(cuts = c(0.25, 0.6), names = c("low", "medium", "high"))
MODELS <- sapply(c("a", "b", "c"), simplify = FALSE, function(name) {
  c(list(probability = name, operating_point = list(threshold = 0.5)), if (name == "a") list(bands = BANDS))
})
TIED_MODELS <- list(tied_a = list(score = "tied_a"), tied_b = list(score = "tied_b"))
SUBGROUP_HYPOTHESIS <- list(type = "equivalence", margin = 0.3)
table$band <- findInterval(table$a, BANDS$cuts)

add_table_study <- function(name, data, column = "truth", models = MODELS) {
  reference <- list(column = column, positive = I(1), negative = I(0))
  add_study(name, c(list(file = "subjects.csv", id = "id"), data), reference = reference, models = models)
}
get_model_rows <- function(rows, model) {
  data.frame(y = rows$truth == 1, p = rows[[model]], call = rows[[model]] >= 0.5)
}

# A design: its rows, their weights and clusters, survey's object, and the keys of `data` that declare it.
build_stratified_design <- function(name, clustered, rows = table) {
  object <- survey::svydesign(if (clustered) ~patient else ~id, strata = ~stratum, weights = ~weight, data = rows)
  keys <- c(list(weight = "weight", stratum = "stratum"), if (clustered) list(cluster = "patient"))
  list(name = name, rows = rows, w = rows$weight, cluster = if (clustered) rows$patient else rows$id,
    object = object, keys = keys, column = "truth")
}
build_two_phase_design <- function() {
  object <- survey::twophase(list(~id, ~id), strata = list(NULL, ~stratum), subset = ~ I(verified != ""), data = table)
  rows <- table[table$verified != "", ]
  list(name = "two-phase", rows = rows, w = as.numeric(weights(object)), cluster = rows$id, object = object,
    keys = list(verification = list(strata = I("stratum"))), column = "verified")
}

# The derivative of `f` by the logarithm of each weight in `w`.
differentiate <- function(f, w) sapply(seq_along(w), function(row) {
  step <- 1e-4 * (seq_along(w) == row)
  (f(w * (1 + step)) - f(w * (1 - step))) / 2e-4
})
compute_total_error <- function(design, influence) {
  as.numeric(survey::SE(survey::svytotal(matrix(influence / design$w), design$object)))
}
count_df <- function(design, domain) {
  length(unique(design$cluster[domain])) - length(unique(design$rows$stratum[domain]))
}

# A quantity is a contrast of the metric `m` on one or two `sides`, each with the rows of a model and a domain.
build_quantity <- function(design, m, models, scale = "difference", domains = list(TRUE)) {
  sides <- Map(function(model, domain) {
    side <- list(d = get_model_rows(design$rows, model), domain = rep_len(domain, length(design$w)))
    if (!is.null(m$linearise)) side$d <- m$linearise(side$d, design$w * side$domain)
    side
  }, models, domains)
  evaluate <- function(sides, w) {
    values <- sapply(sides, function(side) m$f(side$d[side$domain, ], w[side$domain]))
    unname(Reduce(if (scale == "ratio") `/` else `-`, values))
  }
  in_denominator <- Reduce(`|`, lapply(sides, function(side) {
    side$domain & (if (is.null(m$among)) TRUE else m$among(side$d))
  }))
  influence <- differentiate(function(w) evaluate(sides, w), design$w)
  list(sides = sides, evaluate = evaluate, in_denominator = in_denominator, estimate = evaluate(sides, design$w), influence = influence,
    error = compute_total_error(design, influence), df = count_df(design, in_denominator))
}

LINKS <- list(
  identity = list(forward = identity, inverse = identity, slope = function(x) 1, bounds = c(-Inf, Inf)),
  log = list(forward = log, inverse = exp, slope = identity, bounds = c(0, Inf)),
  logit = list(forward = qlogis, inverse = plogis, slope = function(x) x * (1 - x), bounds = 0:1)
)
build_link_interval <- function(estimate, error, df, link) {
  transform_interval(build_t_interval(link$forward(estimate), error / link$slope(estimate), df), link$inverse)
}

# The constants of the added observation, as docs/sampling-weights.md lists them.
build_guard <- function(c, a = 1.75, b = 0, e = 1, floor = NULL) list(c = c, a = a, b = b, e = e, floor = floor)
MEAN_GUARD <- build_guard(0.375, b = 1)
get_level_guard <- function(title) {
  guard <- if (title %in% c("brier", "calibration_intercept")) build_guard(1, b = 1) else build_guard(1.25, b = 0.25)
  modifyList(guard, list(is_net = TRUE, floor = get_guard(title, TRUE)$floor))
}
get_guard <- function(title, is_paired = FALSE) {
  if (is_paired) {
    if (title %in% CALL_METRICS) return(build_guard(0.5, 1))
    return(switch(title, net_benefit = , standardised_net_benefit = build_guard(0.45, 1, floor = c(u = 0.9)),
      auc = build_guard(2.25, floor = c(u = 0.4, v = 0.5, f = 2.5, p = 0.85)),
      partial_auc = build_guard(1.25, b = 0.25, floor = c(u = 0.7, v = 0.5, f = 1.4, p = 0.85)),
      average_precision = build_guard(1.2, b = 1, floor = c(u = 0.35, v = 0.5, f = 4, p = 0.85)),
      sensitivity_at_specificity = build_guard(2.25, floor = c(u = 0.8, v = 0.5, f = Inf, p = 1.05)),
      brier = build_guard(1, b = 1, e = 0.25, floor = c(u = 0.43, v = 1.5, f = 4, p = 0)),
      log_loss = build_guard(1.6, b = 1, e = 0.1, floor = c(u = 0.25, v = 0.75, f = 8, p = 0)),
      observed_expected = build_guard(1.75, b = 0.75, e = 0.55), MEAN_GUARD))
  }
  if (title %in% c(PROPORTIONS, "auc", "brier", "log_loss")) return(build_guard(1))
  switch(title, f1 = , kappa = , mcc = build_guard(0.9), average_precision = , partial_auc = build_guard(1.3, 2.25),
    lr_positive = , ppv_at_prevalence = build_guard(1, 1), lr_negative = build_guard(0.85, 1),
    net_benefit = build_guard(0.65, 0, 1), standardised_net_benefit = build_guard(0.65, b = 1),
    observed_expected = build_guard(0.55, b = 1), MEAN_GUARD)
}

# For each limit, the largest cluster weight times the root mean square of the clusters' adverse residuals.
compute_spread <- function(design, quantity) {
  rows <- quantity$in_denominator
  weights <- tapply(design$w[rows], design$cluster[rows], sum)
  residuals <- tapply(quantity$influence[rows], design$cluster[rows], sum) / weights
  max(weights) * sqrt(c(weighted.mean(pmin(residuals, 0)^2, weights), weighted.mean(pmax(residuals, 0)^2, weights)))
}

# The size of the added influence for each limit, from observed rows and clusters, and those with a reversed reference or result.
# Every stratum of these data has both results, and both classes with overlapping weights.
find_adverse_influence <- function(design, quantity, has_calls, cluster_factor) {
  w <- design$w
  add_row <- function(row, weight, reverse) {
    sides <- lapply(seq_along(quantity$sides), function(index) {
      side <- quantity$sides[[index]]
      list(d = rbind(side$d, reverse(side$d[row, ], index)), domain = c(side$domain, side$domain[row]))
    })
    # A forward difference of second order, since a curve takes no negative weight.
    values <- sapply(1:2, function(step) quantity$evaluate(sides, c(w, 1e-4 * step * weight))) - quantity$estimate
    (4 * values[1] - values[2]) / 2e-4
  }
  y <- quantity$sides[[1]]$d$y
  means <- lapply(seq_along(quantity$sides), function(index) {
    domain <- quantity$sides[[index]]$domain
    rows <- which(domain)
    calls <- if (has_calls) lapply(quantity$sides, function(side) side$d$call & side$domain)
    cell <- do.call(paste, c(list(design$rows$stratum, y), calls))[rows]
    average <- function(values) {
      cluster_totals <- ave(values, cell, design$cluster[rows], FUN = sum)
      rowsum(w[rows] * cbind(values, cluster_totals), cell) / c(rowsum(w[rows], cell))
    }
    rbind(
      average(sapply(rows, function(row) add_row(row, w[row], function(d, side) transform(d, y = !y)))),
      if (has_calls) average(sapply(rows, function(row) {
        add_row(row, w[row], function(d, side) transform(d, call = xor(call, side == index)))
      }))
    )
  })
  means <- do.call(rbind, means)
  m <- abs(range(0, quantity$influence, rowsum(quantity$influence, design$cluster)))
  r <- abs(range(0, means[, 1]))
  pmax(m / 5, r, pmin(abs(range(0, means[, 2])), cluster_factor * m, 8 * r))
}

# The outermost null value in `direction` that the variance k |null - origin| does not reject, by a numerical search.
find_score_limit <- function(estimate, origin, direction, k, alpha) {
  compute_excess <- function(deficit) direction * (origin - estimate) + deficit - qnorm(1 - alpha) * sqrt(k * deficit)
  least <- optimize(compute_excess, c(0, 1 + k * qnorm(alpha)^2), tol = 1e-12)
  if (least$objective > 0) return(-direction * Inf)
  origin + direction * uniroot(compute_excess, least$minimum + 0:1, tol = 1e-13, extendInt = "upX")$root
}
find_discordance_limits <- function(design, quantity, g, added_count, equality, alpha) sapply(1:2, function(side) {
  direction <- c(-1, 1)[side]
  is_counted <- with(quantity, !all(sides[[1]]$domain) | sides[[1]]$d$call != sides[[2]]$d$call)
  adverse <- Filter(function(value) value > 0, direction * quantity$influence[is_counted])
  k <- (sum(adverse^2) + added_count * g[side]^2) / (sum(adverse) + added_count * abs(g[side]))
  find_score_limit(quantity$estimate, equality, direction, k, alpha)
})

# `equality` is the value of a contrast of equal results, if the quantity is one of binary results.
build_guarded_interval <- function(design, quantity, has_calls, link, is_beta, guard, equality = NULL,
  magnitudes = find_adverse_influence(design, quantity, has_calls, guard$a)) {
  magnitudes <- guard$e * magnitudes + guard$b * compute_spread(design, quantity)
  g <- c(-1, 1) * if (isTRUE(guard$is_net)) pmax(magnitudes - rev(magnitudes), magnitudes / 5) else magnitudes
  added_count <- guard$c
  s <- 1 / (1 + added_count * abs(g) / abs(link$bounds - quantity$estimate))
  centre <- quantity$estimate + added_count * s * g
  error <- sqrt(s^2 * quantity$error^2 + added_count * s^4 * g^2)
  size <- (centre - link$bounds[1]) * (link$bounds[2] - centre) / error^2 - 1
  position <- (centre - link$bounds[1]) / diff(link$bounds)
  function(alpha) {
    levels <- pnorm(qt(c(alpha, 1 - alpha), quantity$df))
    if (is_beta) return(link$bounds[1] + diff(link$bounds) * qbeta(levels, size * position, size * (1 - position)))
    limits <- sapply(1:2, function(side) build_link_interval(centre[side], error[side], quantity$df, link)(alpha)[side])
    if (is.null(equality)) return(limits)
    others <- find_discordance_limits(design, quantity, magnitudes, added_count, equality, alpha)
    c(min(limits[1], others[1]), max(limits[2], others[2]))
  }
}

# The union of `interval` and the null values that the floor's test does not reject, by a numerical search.
widen_to_floor <- function(interval, design, quantity, m, models, scale, guard, domains = list(TRUE)) {
  force(interval)
  floor <- guard$floor
  if (is.null(floor)) return(interval)
  if (m$title %in% NET_BENEFITS) {
    k <- floor[["u"]] * find_adverse_influence(design, quantity, TRUE, guard$a)
  } else {
    own <- Map(function(model, domain) build_quantity(design, m, model, domains = list(domain)), models, domains, USE.NAMES = FALSE)
    is_loss <- m$better == "lower"
    best_value <- if (is_loss) 0 else if (m$title == "partial_auc") 0.23 else 1
    k <- sapply(1:2, function(side) {
      index <- if (is_loss) 3 - side else side
      q <- find_adverse_influence(design, own[[index]], FALSE, 1.75)[1 + is_loss]
      h <- compute_spread(design, own[[index]])[1 + is_loss]
      slope <- if (scale == "ratio") quantity$estimate / own[[index]]$estimate else 1
      failure <- max(floor[["u"]] * q, floor[["p"]] * q - abs(best_value - own[[index]]$estimate) / 5)
      (slope * failure + min(slope * floor[["v"]] * h, 4 * compute_spread(design, quantity)[side])) *
        min(1, floor[["f"]] * q / abs(best_value - own[[3 - index]]$estimate))
    })
  }
  function(alpha) sapply(1:2, function(side) {
    direction <- c(-1, 1)[side]
    origin <- direction * max(direction * c(scale == "ratio", quantity$estimate))
    direction * max(direction * c(interval(alpha)[side], find_score_limit(quantity$estimate, origin, direction, k[side], alpha)))
  })
}

LINEARISED <- cite_package("survey", "svytotal of the numerically linearised values")
add_quantity_cases <- function(design, m, link, models = "a", scale = "difference", guarded = TRUE) {
  quantity <- build_quantity(design, m, models, scale)
  keys <- c(modifyList(m$keys, list(model = "a")), if (length(models) > 1) list(versus = "b", scale = scale))
  title <- paste0(m$title, if (length(models) > 1) paste0(", paired ", scale), ", ", design$name, ": ")
  limits <- build_link_interval(quantity$estimate, quantity$error, quantity$df, LINKS[[link]])
  add_interval_case(design$name, c(keys, interval = "survey_t"), paste0(title, "survey_t"), quantity$estimate, limits,
    LINEARISED, m$better)
  if (!guarded) return()
  is_beta <- length(models) == 1 && m$title %in% c(PROPORTIONS, "auc", "f1", "brier", "ppv_at_prevalence")
  method <- if (is_beta) "guarded_survey_beta" else "guarded_survey_t"
  if (is_beta) link <- "logit"
  has_calls <- m$title %in% c(CALL_METRICS, NET_BENEFITS)
  equality <- if (length(models) > 1 && has_calls) as.numeric(scale == "ratio")
  limits <- build_guarded_interval(design, quantity, has_calls, LINKS[[link]], is_beta, get_guard(m$title, length(models) > 1), equality)
  if (length(models) > 1) limits <- widen_to_floor(limits, design, quantity, m, models, scale, get_guard(m$title, TRUE))
  add_interval_case(design$name, c(keys, interval = method), paste0(title, method), quantity$estimate, limits,
    PLANLOCK_METHOD, m$better)
}

# The lower limit is the minimum over the designs that lack the most extreme total failures of each class.
add_monotone_case <- function(name, m, link) {
  method <- "guarded_survey_beta"
  is_positive <- table$truth == 1
  failures <- list(
    intersect(order(table$c), which(is_positive & table$c <= min(table$c[!is_positive]))),
    intersect(order(-table$c), which(!is_positive & table$c >= max(table$c[is_positive])))
  )
  # No patient fails in all three rows.
  if (name == "clustered") failures <- list(NULL, NULL)
  intervals <- apply(expand.grid(lapply(lengths(failures), function(count) 0:count)), 1, function(counts) {
    design <- build_stratified_design(name, name == "clustered", table[!table$id %in% unlist(Map(head, failures, counts)), ])
    build_guarded_interval(design, build_quantity(design, m, "c"), FALSE, link, TRUE, get_guard(m$title))
  })
  limits <- function(alpha) c(min(sapply(intervals, function(interval) interval(alpha)[1])), intervals[[1]](alpha)[2])
  add_interval_case(name, modifyList(m$keys, list(model = "c", interval = method)),
    paste0(m$title, ", ", name, ": ", method), m$f(get_model_rows(table, "c"), table$weight), limits, PLANLOCK_METHOD, m$better)
}

add_subgroup_cases <- function(design, method, titles) {
  study <- paste0(design$name, "-", gsub("_", "-", method))
  add_table_study(study, design$keys, design$column)
  domains <- lapply(c("north", "south"), function(site) design$rows$site == site)
  for (m in metrics[titles]) {
    is_lower_better <- m$title == "brier"
    name <- add_endpoint(study, c(modifyList(m$keys, list(model = "a")), list(role = "primary",
      hypothesis = if (m$title == "calibration_intercept") list(type = "equivalence", margin = 1) else
        list(type = "superiority", goal = if (is_lower_better) 0.9 else 0.01))))
    subgroup <- paste0("site_", m$title)
    protocols[[study]]$subgroups[[subgroup]] <<- list(column = "site", levels = c("north", "south"), endpoints = I(name),
      hypothesis = list(type = "equivalence", margin = 0.2), intervals = setNames(list(method), name))
    quantity <- build_quantity(design, m, c("a", "a"), domains = domains)
    limits <- build_link_interval(quantity$estimate, quantity$error, quantity$df, LINKS$identity)
    if (method != "survey_t") {
      has_calls <- m$title %in% c(CALL_METRICS, NET_BENEFITS)
      guard <- get_level_guard(m$title)
      limits <- build_guarded_interval(design, quantity, has_calls, LINKS$identity, FALSE, guard, if (has_calls) 0)
      limits <- widen_to_floor(limits, design, quantity, m, c("a", "a"), "difference", guard, domains)
    }
    add_case(study, list("subgroups", subgroup, "contrasts", 0),
      paste0(m$title, " between subgroups, ", design$name, ": ", method),
      list(estimate = quantity$estimate, lower = limits(ALPHA)[1], upper = limits(ALPHA)[2]),
      if (method == "survey_t") LINEARISED else PLANLOCK_METHOD)
  }
}

add_survey_cases <- function(design) {
  positives <- subset(design$object, truth == 1)
  df <- count_df(design, design$rows$truth == 1)
  for (method in if (design$name == "two-phase") "xlogit" else c("xlogit", "beta")) {
    fit <- survey::svyciprop(~ I(1 * (a >= 0.5)), positives, method, df = df)
    name <- if (method == "beta") "korn_graubard" else "survey_t"
    add_interval_case(design$name, list(metric = "sensitivity", model = "a", interval = name),
      paste0("sensitivity, ", design$name, ": ", name, " against svyciprop"), as.numeric(fit),
      function(alpha) as.numeric(attr(fit, "ci")), cite_package("survey", paste0("svyciprop, method ", method)))
  }
  df <- count_df(design, TRUE)
  fit <- survey::svyglm(truth ~ qlogis(a), design$object, family = quasibinomial(), control = TIGHT)
  add_interval_case(design$name, list(metric = "calibration_slope", model = "a", interval = "survey_t"),
    paste0("calibration_slope, ", design$name, ": survey_t against svyglm"), coef(fit)[[2]],
    build_t_interval(coef(fit)[[2]], survey::SE(fit)[[2]], df), cite_package("survey", "svyglm"))
  add_trend_case(design$name, survey::svyglm(truth ~ band, design$object))
}
add_trend_case <- function(study, fit) {
  add_case(study, c("descriptives", "models", "a", "bands", "trend"), paste0("trend over risk bands, ", study),
    list(statistic = coef(fit)[[2]] / survey::SE(fit)[[2]]), cite_package("survey", "svyglm"))
}

TOPIC <- "Sampling weights"
PROPORTIONS <- c("sensitivity", "specificity", "ppv", "npv", "accuracy")
CALL_METRICS <- c(PROPORTIONS, "lr_positive", "lr_negative", "kappa", "f1", "ppv_at_prevalence")
NET_BENEFITS <- c("net_benefit", "standardised_net_benefit")
GUARDED_LINKS <- c(sensitivity = "logit", auc = "logit", lr_positive = "log", brier = "identity",
  f1 = "logit", calibration_intercept = "identity", observed_expected = "log", ppv_at_prevalence = "logit")
metrics$ppv_at_prevalence <- list(title = "ppv_at_prevalence", keys = list(metric = "ppv", prevalence = 0.1), better = "higher",
  f = function(d, w) plogis(qlogis(0.1) + log(metrics$lr_positive$f(d, w))))
OTHER_LINKS <- c(
  specificity = "logit", ppv = "logit", npv = "logit", accuracy = "logit", balanced_accuracy = "logit",
  average_precision = "logit", partial_auc = "identity", kappa = "identity", mcc = "identity", lr_negative = "log", log_loss = "identity",
  net_benefit = "identity", standardised_net_benefit = "identity"
)
# With the decision to treat as the result, which the added observation can reverse.
for (name in NET_BENEFITS) metrics[[name]]$keys$risk_threshold <- 0.5
metrics$net_benefit$f <- function(d, w) sum(w * d$call * (2 * d$y - 1)) / sum(w)
metrics$standardised_net_benefit$f <- function(d, w) sum(w * d$call * (2 * d$y - 1)) / sum(w * d$y)
designs <- list(build_stratified_design("stratified", FALSE), build_stratified_design("clustered", TRUE),
  build_two_phase_design())
for (design in designs) {
  add_table_study(design$name, design$keys, design$column)
  add_survey_cases(design)
  for (name in names(GUARDED_LINKS)) add_quantity_cases(design, metrics[[name]], GUARDED_LINKS[[name]])
  add_quantity_cases(design, metrics$sensitivity, "log", c("a", "b"), "ratio")
  add_quantity_cases(design, metrics$specificity, "identity", c("a", "b"))
  for (m in metrics[c("auc", "partial_auc", "average_precision", "brier", "log_loss", "calibration_intercept", "f1")]) {
    add_quantity_cases(design, m, "identity", c("a", "b"))
    if (m$title != "calibration_intercept") add_quantity_cases(design, m, "log", c("a", "b"), "ratio")
  }
  add_quantity_cases(design, metrics$observed_expected, "log", c("a", "b"), "ratio")
  if (design$name == "two-phase") next
  add_subgroup_cases(design, "survey_t", "sensitivity")
  add_subgroup_cases(design, "guarded_survey_t",
    c("sensitivity", "auc", "partial_auc", "brier", "calibration_intercept", "standardised_net_benefit"))
}
for (name in names(OTHER_LINKS)) {
  add_quantity_cases(designs[[1]], metrics[[name]], OTHER_LINKS[[name]], guarded = name %in% c("log_loss", "lr_negative"))
}
for (design in designs) for (m in metrics[NET_BENEFITS]) {
  add_quantity_cases(design, m, "identity")
  add_quantity_cases(design, m, "identity", c("a", "b"))
}
for (name in c("stratified", "clustered")) {
  add_monotone_case(name, metrics$average_precision, LINKS$logit)
  add_monotone_case(name, metrics$partial_auc, list(bounds = c(0, 0.23)))
}
for (design in designs[1:2]) for (m in metrics[c("kappa", "mcc")]) {
  quantity <- build_quantity(design, m, "a")
  add_interval_case(design$name, c(m$keys, interval = "guarded_survey_beta"),
    paste0(m$title, ", ", design$name, ": guarded_survey_beta"), quantity$estimate,
    build_guarded_interval(design, quantity, TRUE, list(bounds = c(-1, 1)), TRUE, get_guard(m$title)), PLANLOCK_METHOD, m$better)
}

# A measurement has nothing to reverse, so g starts from the most adverse observed influence.
add_table_study("measures", designs[[1]]$keys, models = list(a = list(measures = list(dice = "a"))))
quantity <- build_quantity(designs[[1]], list(f = function(d, w) weighted.mean(d$p, w)), "a")
add_interval_case("measures", list(metric = "mean", measure = "dice", model = "a", interval = "guarded_survey_beta"),
  "bounded mean, stratified: guarded_survey_beta", quantity$estimate,
  build_guarded_interval(designs[[1]], quantity, FALSE, LINKS$logit, TRUE, build_guard(0.46, b = 1),
    magnitudes = abs(range(quantity$influence))),
  PLANLOCK_METHOD, "higher")

# A point of the ROC curve has no derivative. Its linearisation is the sensitivity at the selected threshold, minus the
# local slope of the curve times the false-positive rate at that threshold.
linearise_curve_point <- function(m) {
  is_reversed <- m$title == "specificity_at_sensitivity"
  m$linearise <- function(d, w) {
    if (is_reversed) d <- transform(d, y = !y, p = -p)
    curve <- compute_roc_points(d, w)
    selected <- max(which(curve$false <= 0.2))
    window <- 0.2 + c(-2, 2) * sqrt(0.2 * 0.8 * sum(w[!d$y]^2)) / sum(w[!d$y])
    transform(d, y = xor(y, is_reversed), call = p >= c(Inf, sort(unique(p), decreasing = TRUE))[selected],
      slope = diff(approx(curve$false, curve$true, window, ties = "ordered")$y) / diff(window),
      rate = curve$false[selected])
  }
  m$f <- function(d, w) {
    is_counted <- xor(d$y, is_reversed)
    weighted.mean(d$call, w * is_counted) - d$slope[1] * (weighted.mean(d$call, w * !is_counted) - d$rate[1])
  }
  m
}
for (design in designs) for (m in metrics[c("sensitivity_at_specificity", "specificity_at_sensitivity")]) {
  quantity <- build_quantity(design, linearise_curve_point(m), "a")
  estimate <- m$f(get_model_rows(design$rows, "a"), design$w)
  title <- paste0(m$title, ", ", design$name, ": ")
  add_interval_case(design$name, c(m$keys, interval = "survey_t"), paste0(title, "survey_t"), estimate,
    build_link_interval(estimate, quantity$error, quantity$df, LINKS$logit), LINEARISED, m$better)
  # Model a has no large step, and the monotone rule does not lower its limits.
  add_interval_case(design$name, c(m$keys, interval = "guarded_survey_beta"), paste0(title, "guarded_survey_beta"),
    estimate, build_guarded_interval(design, quantity, FALSE, LINKS$logit, TRUE, build_guard(2)), PLANLOCK_METHOD, m$better)
}

# The effective size of a class of one `side`, from survey's variance of its mean midrank.
compute_class_size <- function(design, side, class) {
  w <- design$w * (side$domain & side$d$y == class)
  midranks <- sapply(side$d$p, function(score) weighted.mean((side$d$p < score) + (side$d$p == score) / 2, w))
  error <- compute_total_error(design, differentiate(function(w) weighted.mean(midranks, w), w))
  min(weighted.mean((midranks - 0.5)^2, w) / error^2, sum(w)^2 / sum(w^2))
}
# Each threshold of one `side`: its sensitivity, and the squared statistic against its being the last within the target.
list_thresholds <- function(design, side) with(compute_roc_points(side$d, design$w * side$domain), {
  gaps <- pmax(0, false - 0.2, 0.2 - c(false[-1], 1))
  penalty <- gaps^2 * compute_class_size(design, side, FALSE) / (0.2 * 0.8)
  data.frame(rate = true, penalty, size = compute_class_size(design, side, TRUE),
    is_low = sapply(seq_along(gaps), function(index) all(gaps[index] < head(gaps, index - 1))),
    is_high = sapply(seq_along(gaps), function(index) all(gaps[index] < gaps[-seq_len(index)])))
})
# The union of the guarded interval and the MOVER intervals at each pair of thresholds.
build_tied_interval <- function(design, quantity, scale, guard) {
  link <- LINKS[[if (scale == "ratio") "log" else "identity"]]
  smooth <- build_guarded_interval(design, quantity, FALSE, link, FALSE, guard)
  influence <- sapply(quantity$sides, function(side) {
    differentiate(function(w) weighted.mean(side$d$call, w * (side$domain & side$d$y)), design$w)
  })
  selected_correlation <- cov2cor(vcov(survey::svytotal(influence / design$w, design$object)))[1, 2]
  pairs <- Reduce(function(x, y) merge(x, y, by = NULL), lapply(quantity$sides, list_thresholds, design = design))
  compute_nested_correlation <- function(rates) (min(rates) - prod(rates)) / sqrt(prod(rates, 1 - rates))
  selected_maximum <- compute_nested_correlation(sapply(quantity$sides, function(side) {
    weighted.mean(side$d$call, design$w * (side$domain & side$d$y))
  }))
  df <- min(sapply(quantity$sides, function(side) count_df(design, side$domain)))
  function(alpha) range(smooth(alpha), apply(pairs, 1, function(pair) {
    remaining <- qt(alpha, df)^2 - 2 / 3 * (pair[["penalty.x"]] + pair[["penalty.y"]])
    if (remaining < 0) return(rep(quantity$estimate, 2))
    distances <- sapply(c("x", "y"), function(name) {
      rate <- pair[[paste0("rate.", name)]]
      limits <- build_wilson_interval(rate, pair[[paste0("size.", name)]], Inf)(pnorm(-sqrt(remaining)))
      abs(link$forward(limits) - link$forward(rate))
    })
    correlation <- selected_correlation * min(1, compute_nested_correlation(pair[c("rate.x", "rate.y")]) / selected_maximum)
    opposite <- rev(distances[, 2])
    distance <- sqrt(distances[, 1]^2 + opposite^2 - 2 * correlation * distances[, 1] * opposite)
    limits <- link$inverse(link$forward(pair[["rate.x"]]) - link$forward(pair[["rate.y"]]) + c(-1, 1) * distance)
    ifelse(pair[c("is_low.x", "is_high.x")] & pair[c("is_high.y", "is_low.y")], limits, quantity$estimate)
  }))
}
for (design in designs[1:2]) {
  study <- paste0(design$name, "-tied")
  add_table_study(study, design$keys, models = TIED_MODELS)
  m <- linearise_curve_point(metrics$sensitivity_at_specificity)
  keys <- modifyList(m$keys, list(model = "tied_a"))
  guard <- get_guard(m$title, TRUE)
  for (scale in c("difference", "ratio")) {
    quantity <- build_quantity(design, m, names(TIED_MODELS), scale)
    add_interval_case(study, c(keys, versus = "tied_b", scale = scale, interval = "guarded_survey_t"),
      paste0(m$title, " of tied scores, paired ", scale, ", ", design$name, ": guarded_survey_t"), quantity$estimate,
      widen_to_floor(build_tied_interval(design, quantity, scale, guard), design, quantity, m,
        names(TIED_MODELS), scale, guard), PLANLOCK_METHOD)
  }
  name <- add_endpoint(study, c(keys, list(role = "primary", hypothesis = list(type = "superiority", goal = 0.1))))
  protocols[[study]]$subgroups <- list(site = list(column = "site", levels = c("north", "south"),
    endpoints = I(name), hypothesis = SUBGROUP_HYPOTHESIS))
  domains <- lapply(c("north", "south"), function(site) design$rows$site == site)
  quantity <- build_quantity(design, m, c("tied_a", "tied_a"), domains = domains)
  limits <- build_tied_interval(design, quantity, "difference", get_level_guard(m$title))
  limits <- widen_to_floor(limits, design, quantity, m, c("tied_a", "tied_a"), "difference", get_level_guard(m$title), domains)(ALPHA)
  add_case(study, list("subgroups", "site", "contrasts", 0),
    paste0(m$title, " of tied scores between subgroups, ", design$name, ": guarded_survey_t"),
    list(estimate = quantity$estimate, lower = limits[1], upper = limits[2]), PLANLOCK_METHOD)
}

TOPIC <- "Risk bands and net benefit"
add_table_study("bands", list())
add_table_study("clustered-bands", list(cluster = "patient"))
events <- c(rowsum(table$truth, table$band))
sizes <- tabulate(table$band + 1)
add_interval_case("bands", list(metric = "band_risk", model = "a", band = "high", interval = "wilson"),
  "band_risk: wilson", events[3] / sizes[3],
  function(alpha) prop.test(events[3], sizes[3], conf.level = 1 - 2 * alpha, correct = FALSE)$conf.int,
  cite_package("stats", "prop.test"))
counts <- c(events[2], sizes[2] - events[2])
totals <- c(sum(events), sum(sizes - events))
ratio <- counts[1] / totals[1] / (counts[2] / totals[2])
add_interval_case("bands", list(metric = "band_likelihood_ratio", model = "a", band = "medium", interval = "log_wald"),
  "band_likelihood_ratio: log_wald", ratio,
  transform_interval(build_t_interval(log(ratio), sqrt(sum(1 / counts - 1 / totals))), exp),
  cite_formula("Simel, Samsa and Matchar, J Clin Epidemiol 1991;44:763"))
add_case("bands", c("descriptives", "models", "a", "bands", "trend"), "trend over risk bands: Cochran–Armitage",
  list(statistic = sqrt(prop.trend.test(events, sizes)$statistic[[1]])), cite_package("stats", "prop.trend.test"))
add_trend_case("clustered-bands", survey::svyglm(truth ~ band, build_survey_design(transform(table, unit = patient))))

for (study in c("bands", "clustered-bands")) {
  unit <- if (study == "bands") table$id else table$patient
  is_treated <- table$a >= 0.3
  terms <- Map(function(rows, coefficient) {
    size <- compute_effective_sample(is_treated[rows], unit[rows])
    list(estimate = coefficient * size$p, influence = rowsum(rows * (is_treated - size$p), unit),
      limits = transform_interval(build_wilson_interval(size$p, size$n, size$df), function(p) coefficient * p))
  }, list(table$truth == 1, table$truth == 0), c(0.2, 0.8 * 0.3 / 0.7))
  estimates <- sapply(terms, `[[`, "estimate")
  correlation <- cor(terms[[1]]$influence, terms[[2]]$influence)[[1]]
  add_interval_case(study, list(metric = "net_benefit", model = "a", risk_threshold = 0.3, prevalence = 0.2),
    paste0("net_benefit at prevalence 0.2", if (study != "bands") ", clustered", ": mover_wilson"), -diff(estimates),
    build_mover_interval(estimates, terms[[1]]$limits, terms[[2]]$limits, correlation),
    cite_formula("Zou and Donner, Stat Med 2008;27:1693, on Wilson’s limits"), "higher")
}

write_suite()
