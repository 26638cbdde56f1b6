# The default interval methods, from outside packages, on synthetic rows.
# From the project's root: Rscript tools/references/defaults.R

for (file in c("suite", "protocols")) source(sprintf("tools/references/lib/%s.R", file), encoding = "UTF-8")
start_suite("defaults", c("boot", "clubSandwich", "mvtnorm", "pROC", "ratesci", "survey"))
set.seed(15)

ROW_COUNT <- 300
rows <- data.frame(row = seq_len(ROW_COUNT), subject = sort(c(1:90, sample(90, ROW_COUNT - 90, TRUE, rexp(90)))))
draw_noise <- function() sqrt(0.5) * (rnorm(90)[rows$subject] + rnorm(ROW_COUNT))
rows$arm <- ifelse(rows$subject %% 2 == 0, "test", "control")
rows$truth <- as.numeric(rows$subject %% 4 < 2)
shared_noise <- draw_noise()
for (model in c("a", "b")) {
  noise <- 0.7 * shared_noise + 0.7 * draw_noise()
  rows[[model]] <- round((if (model == "a") 1.5 else 1.8) * (rows$truth - 0.5) + noise, 3)
  rows[[paste0("dice_", model)]] <- round(plogis(1.8 + 0.8 * noise), 4)
  rows[[paste0("distance_", model)]] <- round(exp(1 - 0.5 * noise), 3)
}
rows$grade <- sample(3, ROW_COUNT, TRUE)
rows$called <- ifelse(runif(ROW_COUNT) < 0.75, rows$grade, sample(3, ROW_COUNT, TRUE))
write_table(rows, "rows.csv")

build_t_interval <- function(centre, error, df, inverse = identity) {
  function(alpha) inverse(c(centre) + c(-1, 1) * qt(1 - alpha, df) * c(error))
}
get_study <- function(name, clustered) paste0(name, if (clustered) "-clustered")
add_studies <- function(name, ...) {
  add_study(name, list(file = "rows.csv", id = "row"), ...)
  add_study(get_study(name, TRUE), list(file = "rows.csv", cluster = "subject"), ...)
}
add_studies(
  "binary",
  reference = BINARY, arms = ARMS,
  models = map_models(function(model) list(score = model, operating_point = list(threshold = 0.0005)))
)
add_studies(
  "measures",
  arms = ARMS, bootstrap = list(resamples = 50000),
  models = map_models(function(model) {
    list(measures = list(dice = paste0("dice_", model), distance = paste0("distance_", model)))
  })
)
add_studies("classes", reference = list(column = "grade", classes = 1:3), models = list(a = list(label = "called")))

# The sides of a design. Each is the rows with the model's score as `x`.
get_sides <- function(design, prefix = "") {
  select <- function(model, kept = TRUE) transform(rows, x = rows[[paste0(prefix, model)]])[kept, ]
  switch(design,
    single = list(select("a")),
    paired = list(select("a"), select("b")),
    unpaired = list(select("a", rows$arm == "test"), select("a", rows$arm == "control"))
  )
}
add_default_case <- function(name, clustered, design, scale, keys, estimates, limits, source) {
  title <- paste0(keys$metric, ": ", paste(c(keys$interval, keys$readers, design, scale, if (clustered) "clustered"), collapse = ", "))
  keys <- c(keys, if (name != "classes") list(model = "a"), get_design_keys(design, scale))
  better <- if (identical(keys$metric, "lr_negative")) "lower" else "higher"
  add_interval_case(get_study(name, clustered), keys, title, compute_contrast(estimates, scale), limits, source, better)
}
COMPARISONS <- expand.grid(
  design = c("paired", "unpaired"), scale = c("difference", "ratio"), clustered = c(FALSE, TRUE),
  stringsAsFactors = FALSE
)
for_each_comparison <- function(add) invisible(do.call(Map, c(add, COMPARISONS)))

# The quantiles, at the levels pt(∓t), of the contrast of two values whose logits within `bounds` are bivariate normal.
build_logit_normal_interval <- function(estimates, covariance, scale, df, bounds = 0:1) {
  positions <- (estimates - bounds[1]) / diff(bounds)
  slopes <- 1 / (diff(bounds) * positions * (1 - positions))
  means <- qlogis(positions)
  sigma <- covariance * outer(slopes, slopes)
  compute_probability <- function(value) {
    integrate(function(second) {
      threshold <- if (scale == "ratio") plogis(second) * value else plogis(second) + value / diff(bounds)
      slope <- sigma[1, 2] / sigma[2, 2]
      dnorm(second, means[2], sqrt(sigma[2, 2])) * pnorm(
        qlogis(pmin(pmax(threshold, 0), 1)), means[1] + slope * (second - means[2]), sqrt(sigma[1, 1] - slope * sigma[1, 2])
      )
    }, means[2] - 9 * sqrt(sigma[2, 2]), means[2] + 9 * sqrt(sigma[2, 2]), rel.tol = 1e-11)$value
  }
  limits <- function(alpha) {
    range <- if (scale == "ratio") c(0.05, 20) else c(-1, 1) * diff(bounds)
    sapply(pnorm(qt(c(alpha, 1 - alpha), df)), function(level) {
      uniroot(function(value) compute_probability(value) - level, range, tol = 1e-12)$root
    })
  }
  # The quadrature must agree with the draws by which the method is defined.
  draws <- bounds[1] + diff(bounds) * plogis(mvtnorm::rmvnorm(4e5, means, sigma))
  quantiles <- quantile(compute_contrast(list(draws[, 1], draws[, 2]), scale), pnorm(qt(c(ALPHA, 1 - ALPHA), df)))
  stopifnot(abs(quantiles - limits(ALPHA)) < 0.01 * diff(quantiles))
  limits
}

TOPIC <- "Default intervals for AUCs"

# Each subject's sum of placements about the AUC, over the class's rows, as subjects × classes.
sum_placements <- function(side, clustered) {
  wins <- (sign(outer(side$x[side$truth == 1], side$x[side$truth == 0], "-")) + 1) / 2
  unit <- factor(if (clustered) side$subject else side$row, seq_len(ROW_COUNT))
  sum_class <- function(placements, class) tapply(placements - mean(wins), unit[side$truth == class], sum, default = 0)
  cbind(sum_class(rowMeans(wins), 1) / nrow(wins), sum_class(colMeans(wins), 0) / ncol(wins))
}
count_class_units <- function(side, clustered) {
  c(tapply(if (clustered) side$subject else side$row, -side$truth, function(unit) length(unique(unit))))
}
describe_aucs <- function(design, clustered) {
  sides <- get_sides(design)
  curves <- lapply(sides, function(side) pROC::roc(side$truth, side$x, levels = 0:1, direction = "<"))
  sums <- lapply(sides, sum_placements, clustered)
  counts <- lapply(sides, count_class_units, clustered)
  class_variances <- Map(function(sum, count) colSums(sum^2) * count / (count - 1), sums, counts)
  variances <- if (clustered) sapply(class_variances, sum) else sapply(curves, pROC::var)
  list(
    estimates = sapply(curves, function(curve) c(curve$auc)), variances = variances, min_count = min(unlist(counts)),
    dfs = unlist(Map(function(parts, count) sum(parts)^2 / sum(parts^2 / (count - 1)), class_variances, counts)),
    correlation = if (design == "paired") cor(rowSums(sums[[1]]), rowSums(sums[[2]])) else 0
  )
}
build_logit_interval <- function(aucs, index) {
  area <- aucs$estimates[index]
  build_t_interval(qlogis(area), sqrt(aucs$variances[index]) / (area * (1 - area)), aucs$dfs[index], plogis)
}
build_logit_mover_interval <- function(aucs, scale) {
  function(alpha) {
    distances <- abs(sapply(1:2, function(index) build_logit_interval(aucs, index)(alpha) - aucs$estimates[index]))
    sapply(1:2, function(end) {
      compute_excess <- function(value) {
        slope <- if (scale == "ratio") value else 1
        terms <- c(distances[end, 1], slope * distances[3 - end, 2])
        difference <- aucs$estimates[1] - slope * aucs$estimates[2] - if (scale == "ratio") 0 else value
        difference + c(-1, 1)[end] * sqrt(sum(terms^2) - 2 * aucs$correlation * prod(terms))
      }
      uniroot(compute_excess, if (scale == "ratio") c(1e-12, 1e12) else c(-3, 3), tol = 1e-13)$root
    })
  }
}
cite_auc <- function(clustered, step) {
  if (clustered) cite_formula(paste("Obuchowski’s variance,", step)) else cite_formula(paste("pROC::var,", step))
}

for (clustered in c(FALSE, TRUE)) {
  aucs <- describe_aucs("single", clustered)
  limits <- function(alpha) {
    factor <- alpha^(1 / aucs$min_count)
    range(build_logit_interval(aucs, 1)(alpha), aucs$estimates * factor, 1 - (1 - aucs$estimates) * factor)
  }
  keys <- list(metric = "auc", interval = "capped_logit")
  source <- cite_auc(clustered, "then the logit interval and the exact limit")
  add_default_case("binary", clustered, "single", "difference", keys, aucs$estimates, limits, source)
}
for_each_comparison(function(design, scale, clustered) {
  aucs <- describe_aucs(design, clustered)
  mover <- build_logit_mover_interval(aucs, scale)
  add <- function(interval, limits, step) {
    keys <- list(metric = "auc", interval = interval)
    add_default_case("binary", clustered, design, scale, keys, aucs$estimates, limits, cite_auc(clustered, step))
  }
  add("mover", mover, "then MOVER on the logit limits")
  if (design == "paired") {
    covariance <- sqrt(outer(aucs$variances, aucs$variances)) * matrix(c(1, aucs$correlation)[c(1, 2, 2, 1)], 2)
    limits <- build_logit_normal_interval(aucs$estimates, covariance, scale, aucs$min_count - 1)
    add("logit_normal", limits, "then Krinsky and Robb’s quantiles, checked against draws of mvtnorm")
  }
})

TOPIC <- "Default intervals for proportions and means"

test_coefficient <- function(fit, subject) {
  as.list(tail(clubSandwich::conf_int(fit, vcov = "CR3", cluster = subject, test = "Satterthwaite"), 1))
}
build_jackknife_interval <- function(formula, family, table, inverse = identity) {
  fit_from <- function(start) do.call(glm, list(formula, family, table, start = start, epsilon = 1e-14))
  fit <- fit_from(c(family$linkfun(mean(table$x)), if (length(all.vars(formula)) > 1) 0))
  # A second fit starts at the solution, so that the weights of its last iteration are converged too.
  fit <- fit_from(coef(fit))
  with(test_coefficient(fit, table$subject), build_t_interval(beta, SE, df, inverse))
}
JACKKNIFE <- cite_package("clubSandwich", "conf_int(glm, vcov = \"CR3\", test = \"Satterthwaite\")")
get_detections <- function(design) lapply(get_sides(design), function(side) transform(side, x = 1 * (x > 0))[side$truth == 1, ])
compute_means <- function(sides) sapply(sides, function(side) mean(side$x))
SENSITIVITY <- list(metric = "sensitivity")
DICE <- list(metric = "mean", measure = "dice", better = "higher")

for (study in c("binary", "measures")) {
  get_study_sides <- if (study == "binary") get_detections else function(design) get_sides(design, "dice_")
  keys <- if (study == "binary") SENSITIVITY else DICE
  sides <- get_study_sides("single")
  limits <- build_jackknife_interval(x ~ 1, quasibinomial(), sides[[1]], plogis)
  single_keys <- c(keys, list(interval = "jackknife_logit"), if (study == "measures") list(bounds = 0:1))
  add_default_case(study, TRUE, "single", "difference", single_keys, compute_means(sides), limits, JACKKNIFE)
  for_each_comparison(function(design, scale, clustered) {
    if (!clustered) return()
    sides <- get_study_sides(design)
    table <- rbind(cbind(sides[[1]], is_first = 1), cbind(sides[[2]], is_first = 0))
    link <- make.link(if (scale == "ratio") "log" else "identity")
    limits <- build_jackknife_interval(x ~ is_first, gaussian(link), table, link$linkinv)
    add_default_case(study, TRUE, design, scale, c(keys, interval = "jackknife"), compute_means(sides), limits, JACKKNIFE)
  })
}

compute_design_effect <- function(values, subject) {
  test <- test_coefficient(lm(values ~ 1), subject)
  list(effect = max(test$SE^2 / (mean((values - mean(values))^2) / length(values)), 1), df = test$df)
}
for_each_comparison(function(design, scale, clustered) {
  if (design == "paired" && !clustered) return()
  sides <- get_detections(design)
  means <- compute_means(sides)
  contrast <- if (scale == "ratio") "RR" else "RD"
  get_level <- function(alpha, df) 1 - 2 * pnorm(qt(alpha, df))
  if (design == "paired") {
    slope <- if (scale == "ratio") means[1] / means[2] else 1
    adjustment <- compute_design_effect(sides[[1]]$x - slope * sides[[2]]$x, sides[[1]]$subject)
    counts <- rev(tabulate(1 + 2 * sides[[1]]$x + sides[[2]]$x, 4)) / adjustment$effect
    compute_estimates <- function(alpha) {
      ratesci::scorepairci(counts, get_level(alpha, adjustment$df), contrast, bcf = FALSE, skew = FALSE, precis = 12)
    }
  } else {
    adjustments <- lapply(sides, function(side) {
      if (clustered) compute_design_effect(side$x, side$subject) else list(effect = 1, df = Inf)
    })
    sizes <- sapply(sides, nrow) / sapply(adjustments, `[[`, "effect")
    compute_estimates <- function(alpha) {
      ratesci::scoreci(
        means[1] * sizes[1], sizes[1], means[2] * sizes[2], sizes[2], contrast = contrast, skew = TRUE, bcf = !clustered,
        level = get_level(alpha, min(sapply(adjustments, `[[`, "df"))), precis = 12
      )
    }
  }
  call <- paste0(if (design == "paired") "scorepairci" else "scoreci", if (clustered) ", at clubSandwich’s design effect")
  add_default_case(
    "binary", clustered, design, scale, c(SENSITIVITY, interval = if (clustered) "rao_scott" else "scas"), means,
    function(alpha) unname(compute_estimates(alpha)$estimates[, c("lower", "upper")]), cite_package("ratesci", call)
  )
})

for (clustered in c(FALSE, TRUE)) {
  unit <- if (clustered) rows$subject else rows$row
  totals <- cbind(rowsum(rows$distance_a, unit), table(unit))
  replicates <- boot::boot(totals, function(totals, index) {
    drawn <- totals[index, ]
    mean <- sum(drawn[, 1]) / sum(drawn[, 2])
    c(mean, sum((drawn[, 1] - mean * drawn[, 2])^2) / sum(drawn[, 2])^2)
  }, 49999)
  limits <- boot::boot.ci(replicates, type = "stud")$student[4:5]
  study <- get_study("measures", clustered)
  keys <- list(metric = "mean", measure = "distance", model = "a", interval = "bootstrap_t")
  add_case(
    study, c("endpoints", add_endpoint(study, keys)), paste0("mean: bootstrap_t", if (clustered) ", clustered"),
    list(estimate = mean(rows$distance_a), lower = limits[1], upper = limits[2]),
    cite_package("boot", "boot.ci(type = \"stud\"), with other draws"),
    tolerance = 0.02 * diff(limits)
  )
}

TOPIC <- "Default intervals for other metrics"

TABLE_METRICS <- list(
  f1 = quote(2 * tp / (2 * tp + fp + fn)),
  balanced_accuracy = quote((tp / (tp + fn) + tn / (tn + fp)) / 2),
  kappa = quote(2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))),
  mcc = quote((tp * tn - fp * fn) / sqrt((tp + fp) * (fp + tn) * (tp + fn) * (fn + tn))),
  lr_positive = quote(tp / (tp + fn) / (fp / (fp + tn))),
  ppv = quote(tp / (tp + fn) / (tp / (tp + fn) + 9 * fp / (fp + tn)))
)
estimate_totals <- function(indicators, clustered) {
  design <- survey::svydesign(if (clustered) rows$subject else rows$row, probs = rep(1, ROW_COUNT), data = indicators)
  survey::svytotal(reformulate(names(indicators)), design)
}
# The totals of each side's 2×2 table, and the metric as an expression in them.
describe_tables <- function(metric, design, clustered) {
  indicators <- data.frame(row.names = rows$row)
  expressions <- list()
  for (side in get_sides(design)) {
    names <- paste0(c("tn", "fp", "fn", "tp"), length(expressions))
    indicators[names] <- 0
    indicators[side$row, names] <- diag(4)[1 + 2 * side$truth + (side$x > 0), ]
    symbols <- setNames(lapply(names, as.name), c("tn", "fp", "fn", "tp"))
    expressions <- c(expressions, do.call(substitute, list(TABLE_METRICS[[metric]], symbols)))
  }
  list(totals = estimate_totals(indicators, clustered), expressions = expressions)
}
LINKS <- list(
  identity = list(forward = function(x) x, inverse = identity),
  log = list(forward = function(x) bquote(log(.(x))), inverse = exp),
  logit = list(forward = function(x) bquote(log(.(x) / (1 - .(x)))), inverse = plogis),
  fisher = list(forward = function(x) bquote(log((1 + .(x)) / (1 - .(x))) / 2), inverse = tanh)
)
build_delta_interval <- function(totals, expression, link, clustered) {
  contrast <- survey::svycontrast(totals, LINKS[[link]]$forward(expression))
  build_t_interval(coef(contrast), survey::SE(contrast), if (clustered) 89 else ROW_COUNT - 1, LINKS[[link]]$inverse)
}
DELTA <- cite_package("survey", "svycontrast(svytotal)")
get_table_keys <- function(metric, interval) list(metric = metric, prevalence = if (metric == "ppv") 0.1, interval = interval)
compute_estimates <- function(totals, expressions) sapply(expressions, eval, as.list(coef(totals)))

add_delta_case <- function(study, clustered, keys, totals, expression, link) {
  limits <- build_delta_interval(totals, expression, link, clustered)
  estimate <- compute_estimates(totals, list(expression))
  add_default_case(study, clustered, "single", "difference", keys, estimate, limits, DELTA)
}
TABLE_LINKS <- c(f1 = "logit", balanced_accuracy = "logit", kappa = "fisher", mcc = "fisher", lr_positive = "log", ppv = "logit")
for (clustered in c(FALSE, TRUE)) {
  for (metric in if (clustered) names(TABLE_LINKS) else c("kappa", "mcc")) {
    with(describe_tables(metric, "single", clustered), {
      keys <- get_table_keys(metric, "delta_method")
      add_delta_case("binary", clustered, keys, totals, expressions[[1]], TABLE_LINKS[[metric]])
    })
  }
  indicators <- data.frame(
    hits = diag(3)[rows$grade, ] * (rows$grade == rows$called), rows = diag(3)[rows$grade, ], calls = diag(3)[rows$called, ]
  )
  totals <- estimate_totals(indicators, clustered)
  sum_classes <- function(term) paste0("(", paste(sapply(1:3, gsub, pattern = "#", x = term), collapse = " + "), ")")
  total <- sum_classes("rows.#")
  by_chance <- paste0(sum_classes("rows.# * calls.#"), " / ", total)
  add_class_case <- function(keys, link, ...) {
    add_delta_case("classes", clustered, c(keys, interval = "delta_method"), totals, str2lang(paste0(...)), link)
  }
  add_class_case(list(metric = "sensitivity", average = "macro"), "logit", sum_classes("hits.# / rows.#"), " / 3")
  add_class_case(list(metric = "f1", average = "macro"), "logit", sum_classes("2 * hits.# / (rows.# + calls.#)"), " / 3")
  add_class_case(
    list(metric = "kappa"), "fisher", "(", sum_classes("hits.#"), " - ", by_chance, ") / (", total, " - ", by_chance, ")"
  )
}

for_each_comparison(function(design, scale, clustered) {
  with(describe_tables("lr_positive", design, clustered), {
    contrast <- call(if (scale == "ratio") "/" else "-", expressions[[1]], expressions[[2]])
    limits <- build_delta_interval(totals, contrast, if (scale == "ratio") "log" else "identity", clustered)
    keys <- get_table_keys("lr_positive", "delta_method")
    add_default_case("binary", clustered, design, scale, keys, compute_estimates(totals, expressions), limits, DELTA)
  })
  for (metric in c("balanced_accuracy", if (scale == "difference") "kappa")) {
    with(describe_tables(metric, design, clustered), {
      sides <- get_sides(design)
      counts <- sapply(sides, count_class_units, clustered)
      # survey scales by K / (K - 1) for the K subjects of the study, and planlock for those of each side.
      factors <- sqrt(colSums(counts) / (colSums(counts) - 1) * (1 - 1 / if (clustered) 90 else ROW_COUNT))
      covariance <- vcov(survey::svycontrast(totals, setNames(expressions, c("a", "b")))) * outer(factors, factors)
      estimates <- compute_estimates(totals, expressions)
      bounds <- if (metric == "kappa") c(-1, 1) else 0:1
      limits <- build_logit_normal_interval(estimates, covariance, scale, min(counts) - 1, bounds)
      source <- cite_formula("survey::svycontrast, then Krinsky and Robb’s quantiles, checked against draws of mvtnorm")
      add_default_case("binary", clustered, design, scale, get_table_keys(metric, "logit_normal"), estimates, limits, source)
    })
  }
})

TOPIC <- "Default intervals for reader studies"

reads <- expand.grid(case = 1:40, reader = 1:5, arm = c("test", "control"))
reads$truth <- as.numeric(reads$case <= 18)
for (model in c("a", "b")) {
  skill <- 1.2 + 0.3 * (reads$arm == "test") + 0.3 * rnorm(10)[reads$reader + 5 * (reads$arm == "test")]
  reads[[model]] <- round(skill * reads$truth + 0.6 * rnorm(40)[reads$case] + 0.8 * rnorm(nrow(reads)), 2)
}
write_table(reads, "reads.csv")
add_study(
  "readers", list(file = "reads.csv", cluster = "case", reader = "reader"),
  reference = BINARY, arms = ARMS, models = map_models(function(model) list(score = model))
)
# Each reader's AUC as readers × cases, without each case in turn, after a first column with all cases.
compute_jackknife_aucs <- function(model, arm) {
  scores <- matrix(reads[reads$arm == arm, model], 40)
  sapply(0:40, function(case) {
    apply(scores, 2, function(x) mean(sign(outer(x[setdiff(1:18, case)], x[setdiff(19:40, case)], "-")) + 1) / 2)
  })
}
compute_reader_variance <- function(values, readers) {
  covariances <- cov(t(values[, -1])) * 39^2 / 40
  if (readers == "fixed") return(c(variance = mean(covariances), df = Inf))
  variance <- var(values[, 1]) / 5 + max(mean(covariances[upper.tri(covariances)]), 0)
  c(variance = variance, df = 4 * (5 * variance / var(values[, 1]))^2)
}
JACKKNIFE_AUCS <- list(
  single = compute_jackknife_aucs("a", "test"), paired = compute_jackknife_aucs("b", "test"),
  unpaired = compute_jackknife_aucs("a", "control")
)
for (readers in c("random", "fixed")) {
  for (design in names(JACKKNIFE_AUCS)) {
    sides <- JACKKNIFE_AUCS[unique(c("single", design))]
    errors <- sapply(sides, compute_reader_variance, readers)
    aucs <- list(estimates = unname(sapply(sides, function(side) mean(side[, 1]))), variances = errors["variance", ], dfs = errors["df", ])
    if (design != "single") {
      error <- compute_reader_variance(sides[[1]] - sides[[2]], readers)
      aucs$dfs <- rep(error[["df"]], 2)
      aucs$correlation <- (sum(aucs$variances) - error[["variance"]]) / (2 * sqrt(prod(aucs$variances)))
    }
    for (scale in c("difference", if (design != "single") "ratio")) {
      keys <- list(metric = "auc", readers = readers, interval = "obuchowski_rockette_logit")
      if (design != "unpaired") keys$where <- list(arm = I("test"))
      limits <- if (design == "single") build_logit_interval(aucs, 1) else build_logit_mover_interval(aucs, scale)
      source <- cite_formula("Obuchowski and Rockette’s variance by an explicit jackknife, then the logit limits")
      add_default_case("readers", FALSE, design, scale, keys, aucs$estimates, limits, source)
    }
  }
}

TOPIC <- "Subgroups"

sites <- data.frame(site = rep(paste0("site", 1:5), c(8, 12, 15, 20, 60)), truth = 1)
sites$called <- as.numeric(runif(nrow(sites)) < ifelse(sites$site == "site2", 0.6, 0.9))
write_table(sites, "sites.csv")
add_study(
  "sites", list(file = "sites.csv", independent = TRUE),
  reference = BINARY, models = list(a = list(label = "called", positive = I(1), negative = I(0))),
  subgroups = list(site = list(column = "site", levels = unique(sites$site), heterogeneity = TRUE))
)
name <- add_endpoint(
  "sites", list(metric = "sensitivity", role = "primary", hypothesis = list(type = "superiority", goal = 0.7))
)
test <- chisq.test(table(sites$site, sites$called), simulate.p.value = TRUE, B = 1e6)
add_case(
  "sites", c("subgroups", "site", "heterogeneity", name), "homogeneity of a proportion: permutation",
  list(statistic = test$statistic, p_value = test$p.value),
  cite_package("stats", "chisq.test(simulate.p.value = TRUE), with other draws"),
  tolerance = 4 * sqrt(test$p.value / 20000)
)

write_suite()
