# Intervals for one estimate.

for (clustered in c(FALSE, TRUE)) {
  TOPIC <- paste("Intervals for", if (clustered) "clustered" else "independent", "rows")
  d <- get_model_table("a", clustered)
  df <- count_subjects(d) - 1
  add_method_case <- function(title, method, limits, source, tested = TRUE) {
    m <- metrics[[title]]
    add_interval_case(
      get_study_name(m$kind, clustered), c(m$keys, interval = method), paste0(title, ": ", method),
        evaluate_metric(m, d), limits,
      source, if (tested) m$better
    )
  }
  select_source <- function(published) if (clustered) PLANLOCK_METHOD else published

  for (title in c("sensitivity", "npv")) {
    e <- select_denominator(metrics[[title]], d)
    if (clustered) {
      add_method_case(title, "korn_graubard", function(alpha) {
        c(confint(survey::svyciprop(~x, build_survey_design(e), method = "beta", level = get_confidence_level(alpha))))
      }, cite_package("survey", "svyciprop(method = \"beta\")"))
      add_method_case(title, "guarded_wilson",
        with(compute_effective_sample(e$x, e$unit), build_wilson_interval(p, n, df)), PLANLOCK_METHOD)
    } else {
      for (method in c("wilson", "clopper_pearson", "wald")) add_method_case(title, method, function(alpha) {
        DescTools::BinomCI(sum(e$x), nrow(e), get_confidence_level(alpha), method = sub("_", "-", method))[2:3]
      }, cite_package("DescTools", "BinomCI"), tested = method != "wald")
    }
  }

  area <- evaluate_metric(metrics$auc, d)
  if (clustered) {
    error <- sqrt(compute_obuchowski_variance(sum_placements(d), d)$variance)
    add_method_case("auc", "obuchowski", build_t_interval(area, error),
      cite_formula("Obuchowski, Biometrics 1997;53:567"))
    add_method_case("auc", "obuchowski_logit", build_guarded_logit_interval(d), PLANLOCK_METHOD)
  } else {
    delong <- function(alpha) pROC::ci.auc(fit_roc(d), conf.level = get_confidence_level(alpha))[c(1, 3)]
    add_method_case("auc", "delong", delong, cite_package("pROC", "ci.auc"))
    add_method_case("auc", "delong_logit", build_guarded_logit_interval(d), PLANLOCK_METHOD)
    add_method_case("auc", "newcombe", build_newcombe_interval(area, table(d$y)),
      cite_formula("Newcombe, Stat Med 2006;25:559"))
  }
  add_method_case("sensitivity_at_specificity", "profile_score", build_profile_score_interval(d), PLANLOCK_METHOD)
  add_method_case("specificity_at_sensitivity", "profile_score",
    build_profile_score_interval(transform(d, y = !y, p = -p)), PLANLOCK_METHOD)
  classes <- c(sum(d$y), sum(!d$y))
  worst <- 1 / c(compute_subject_weight(d$unit[d$y]), compute_subject_weight(d$unit[!d$y]))
  add_method_case("average_precision", "guarded_beta", build_guarded_beta_interval(d, min(worst)), PLANLOCK_METHOD)
  limits <- build_guarded_wilson_interval(metrics$partial_auc, d, c(0, 0.23), min(worst * c(1, 0.23)))
  add_method_case("partial_auc", "guarded_wilson", limits, PLANLOCK_METHOD)
  for (title in c("kappa", "mcc")) {
    limits <- build_guarded_wilson_interval(metrics[[title]], d, c(-1, 1), 4 / sum(1 / worst))
    add_method_case(title, "guarded_wilson", limits, PLANLOCK_METHOD)
  }

  for (positive in c(TRUE, FALSE)) {
    ratio <- if (positive) "lr_positive" else "lr_negative"
    value <- paste(if (positive) "ppv" else "npv", "at prevalence 0.1")
    bayes <- function(ratio) if (positive) ratio / (ratio + 9) else 9 / (ratio + 9)
    x <- c(sum(d$call[d$y] == positive), sum(d$call[!d$y] == positive))
    koopman <- build_rate_score_interval(metrics[[ratio]], d, d$call == positive, "ratio")
    if (!clustered) {
      koopman <- function(alpha) c(PropCIs::riskscoreci(x[1], classes[1], x[2], classes[2],
        get_confidence_level(alpha))$conf.int)
      add_method_case(ratio, "log_wald", build_katz_interval(x, classes),
        cite_package("DescTools", "BinomRatioCI(method = \"katz.log\")"))
      logit <- build_t_interval(qlogis(evaluate_metric(metrics[[value]], d)), sqrt(sum((1 - x / classes) / x)))
      add_method_case(value, "mercaldo", transform_interval(logit, plogis),
        cite_formula("Mercaldo, Lau and Zhou, Stat Med 2007;26:2170"))
    }
    add_method_case(ratio, "koopman", koopman, select_source(cite_package("PropCIs", "riskscoreci")))
    add_method_case(value, "koopman", transform_interval(koopman, bayes),
      select_source(cite_package("PropCIs", "riskscoreci, through Bayes’ rule")))
  }
  youden <- build_rate_score_interval(metrics$balanced_accuracy, d, d$call, "difference")
  source <- select_source(cite_package("ratesci", "scoreci(skew = FALSE, bcf = FALSE), rescaled"))
  add_method_case("balanced_accuracy", "mee", transform_interval(youden, function(x) (1 + x) / 2), source)
  jaccard <- with(with(d[d$y | d$call, ], compute_effective_sample(y & call, unit)), build_wilson_interval(p, n, df))
  source <- select_source(cite_formula("Lam, Gopal and Qian, arXiv:2309.14621"))
  add_method_case("f1", "jaccard_wilson", transform_interval(jaccard, function(x) 2 * x / (1 + x)), source)

  for (title in c("mean", "brier", "bias")) {
    e <- select_denominator(metrics[[title]], d)
    if (clustered) add_method_case(title, "t", build_t_interval(mean(e$x), compute_survey_error(e), df),
      cite_package("survey", "svymean"))
    else add_method_case(
      title, "t", function(alpha) t.test(e$x, conf.level = get_confidence_level(alpha))$conf.int,
        cite_package("stats", "t.test")
    )
  }
  for (title in names(calibration_fits)) {
    fit <- calibration_fits[[title]]
    error <- sqrt(tail(diag(sandwich::vcovCL(fit, d$unit, type = "HC0")), 1))
    add_method_case(title, "t", build_t_interval(tail(coef(fit), 1), error, df),
      cite_package("sandwich", "vcovCL(type = \"HC0\") of glm"))
  }
  fit <- survey::svyratio(~ I(1 * y), ~p, build_survey_design(d))
  limits <- transform_interval(build_t_interval(log(coef(fit)), c(survey::SE(fit)) / coef(fit), df), exp)
  add_method_case("observed_expected", "log_t", limits, cite_package("survey", "svyratio, on the log scale"))
  for (title in c("mean", "log_loss", "net_benefit", "observed_expected")) {
    add_method_case(title, "hall", build_hall_interval(metrics[[title]], d), PLANLOCK_METHOD)
  }
  m <- metrics$standardised_net_benefit
  benefit <- evaluate_metric(m, d)
  spread <- compute_sandwich_variance(compute_influence(m, d))
  score <- function(null) (benefit - null) / sqrt(spread + compute_subject_weight(d$unit[d$y]) * max(benefit - null, 0))
  add_method_case(m$title, "hall", build_interval_hull(build_hall_interval(m, d),
    invert_statistic(score, benefit, c(-10, 10), df)), PLANLOCK_METHOD)
  squares <- list(f = function(d, w) metrics$rmse$f(d, w)^2)
  raised <- c(0, max(compute_influence(squares, d)))
  add_method_case("rmse", "hall",
    transform_interval(build_hall_interval(squares, d), function(limits) sqrt(limits + raised)), PLANLOCK_METHOD)
  add_method_case("mean", "betting", build_betting_interval(d), PLANLOCK_METHOD)
  exact <- function(alpha) DescTools::SignTest(d$dice, conf.level = get_confidence_level(alpha))$conf.int
  source <- select_source(cite_package("DescTools", "SignTest"))
  add_method_case("median", "order_statistics", if (clustered) build_sign_interval(d) else exact, source)
  add_method_case("ece", "folded_normal", build_folded_normal_interval(d), PLANLOCK_METHOD)

  of_classes <- 1 / c(tapply(d$unit, d$grade, compute_subject_weight))
  title <- "macro sensitivity"
  add_method_case(title, "guarded_wilson",
    build_guarded_wilson_interval(metrics[[title]], d, 0:1, 3 * min(of_classes), 1), PLANLOCK_METHOD)
  limits <- build_guarded_wilson_interval(metrics[["weighted auc"]], d, 0:1,
    min(of_classes / proportions(table(d$grade))))
  add_method_case("weighted auc", "guarded_wilson", limits, PLANLOCK_METHOD)
  left_out <- mean(sapply(1:3, function(k) compute_leave_one_out_precision(binarize_class(d, k))))
  title <- "macro average_precision"
  add_method_case(title, "guarded_beta",
    build_guarded_beta_interval(d, 3 * min(of_classes), metrics[[title]], left_out), PLANLOCK_METHOD)
  title <- "quadratic kappa of 3 classes"
  worst <- 2 * metrics[[title]]$by_chance(d, rep(1, nrow(d))) / compute_subject_weight(d$unit) / 4
  add_method_case(title, "guarded_wilson", build_guarded_wilson_interval(metrics[[title]], d, c(-1, 1), worst, 1),
    PLANLOCK_METHOD)
  if (!clustered) add_method_case(title, "fleiss_cohen_everitt", function(alpha) {
    DescTools::CohenKappa(table(d$grade, d$called), weights = "Fleiss-Cohen",
      conf.level = get_confidence_level(alpha))[2:3]
  }, cite_package("DescTools", "CohenKappa"), tested = FALSE)
}
