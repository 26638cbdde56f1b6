# Exact tests, multiplicity and subgroups.

TOPIC <- "Exact tests"
for (design in c("paired", "unpaired")) for (title in c("sensitivity", "specificity")) {
  x <- lapply(get_compared_tables(design, FALSE), function(d) select_denominator(metrics[[title]], d)$x)
  if (design == "paired") {
    test <- "mcnemar_exact"
    p <- binom.test(sum(x[[1]] > x[[2]]), sum(x[[1]] != x[[2]]), alternative = "greater")$p.value
  } else {
    test <- "fisher_exact"
    p <- fisher.test(sapply(x, function(x) c(sum(x), sum(1 - x))), alternative = "greater")$p.value
  }
  claim <- list(role = "primary", hypothesis = list(type = "superiority", test = test))
  name <- add_endpoint("binary", c(metrics[[title]]$keys, get_design_keys(design), claim))
  source <- cite_package("stats", if (design == "paired") "binom.test of the discordant pairs" else "fisher.test")
  add_case("binary", c("endpoints", name), paste0(title, ": ", test), list(p_value = p), source, 1e-8)
}

TOPIC <- "Multiplicity"
d <- get_model_table()
compute_exact_p <- function(x, goal) binom.test(sum(x), length(x), goal, "greater")$p.value
compute_exact_limit <- function(x, alpha) qbeta(alpha, sum(x), sum(1 - x) + 1)
get_exact_test_keys <- function(title, goal) {
  c(metrics[[title]]$keys, list(
    interval = "clopper_pearson", role = "primary", hypothesis = list(type = "superiority", goal = goal)
  ))
}
# Goals at which the procedures reach different verdicts.
outcomes <- lapply(metrics[c("sensitivity", "specificity", "ppv", "npv")], function(m) select_denominator(m, d)$x)
goals <- round(mapply(compute_exact_limit, outcomes, c(0.0105, 0.03, 0.002, 0.0095)), 3)
p <- mapply(compute_exact_p, outcomes, goals)
stopifnot(any(p.adjust(p, "holm") != p.adjust(p, "hochberg")), any(p.adjust(p, "holm") <= ALPHA))

weights <- c(0.5, 0.3, 0.2, 0)
transitions <- rbind(c(0, 0.2, 0, 0.8), c(0.5, 0, 0.5, 0), c(0, 0.25, 0, 0.75), c(0, 1, 0, 0))
name_weights <- function(shares) as.list(setNames(shares, paste0("e", 1:4))[shares > 0])
graph <- list(weights = name_weights(weights),
  transitions = setNames(apply(transitions, 1, name_weights), paste0("e", 1:4)))
adjust_by_graph <- function(weights, transitions) {
  graph <- graphicalMCP::graph_create(weights, transitions)
  graphicalMCP::graph_test_shortcut(graph, unname(p), ALPHA)$outputs$adjusted_p
}
OF_P_ADJUST <- cite_package("stats", "p.adjust of binom.test")
OF_GRAPHS <- cite_package("graphicalMCP", "graph_test_shortcut of binom.test")
get_verdicts <- function(adjusted) ifelse(adjusted <= ALPHA, "met", "not_met")

for (procedure in c("all", "bonferroni", "holm", "hochberg", "fixed_sequence", "graph")) {
  adjusted <- switch(procedure,
    fixed_sequence = adjust_by_graph(c(1, 0, 0, 0), rbind(diag(4)[-1, ], 0)),
      graph = adjust_by_graph(weights, transitions),
    p.adjust(p, if (procedure == "all") "none" else procedure)
  )
  verdict <- get_verdicts(adjusted)
  if (procedure == "fixed_sequence") verdict[cumsum(verdict == "not_met") > 1] <- "not_tested"
  source <- if (procedure %in% c("fixed_sequence", "graph")) OF_GRAPHS else OF_P_ADJUST
  add_table_study(procedure, "binary", testing = list(primary = if (procedure == "graph") graph else procedure))
  for (i in 1:4) add_case(
    procedure, c("endpoints", add_endpoint(procedure, get_exact_test_keys(names(p)[i], goals[[i]]))),
    paste0(names(p)[i], ": ", procedure), list(p_value = p[i], p_adjusted = adjusted[i], verdict = verdict[[i]]),
    source, 1e-8
  )
}

SITES <- sort(unique(d$site))
get_site_subgroups <- function(...) list(site = list(column = "site", levels = SITES, ...))
add_table_study(
  "benjamini_hochberg", "binary", testing = list(subgroups = "benjamini_hochberg"),
    subgroups = get_site_subgroups(claim = TRUE)
)
name <- add_endpoint("benjamini_hochberg", get_exact_test_keys("accuracy", 0.62))
p <- tapply(d$call == d$y, d$site, compute_exact_p, 0.62)
adjusted <- p.adjust(p, "BH")
for (site in SITES) add_case(
  "benjamini_hochberg", c("subgroups", "site", "levels", site, name),
  paste0("accuracy, ", site, ": benjamini_hochberg"),
  list(p_value = p[site], p_adjusted = adjusted[site], verdict = get_verdicts(adjusted)[[site]]), OF_P_ADJUST, 1e-8
)

TOPIC <- "Simultaneous bounds"
# Strassburger and Bretz: under Holm, a met hypothesis gets its null value, and the others share alpha.
met <- p.adjust(mapply(compute_exact_p, outcomes, goals), "holm") <= ALPHA
bounds <- list(
  bonferroni = sapply(outcomes, compute_exact_limit, ALPHA / 4),
  holm = ifelse(met, goals, sapply(outcomes, compute_exact_limit, ALPHA / sum(!met)))
)
for (procedure in names(bounds)) for (i in 2:3) add_case(
  procedure, c("endpoints", paste0("e", i), "simultaneous"), paste0(names(outcomes)[i], ": ", procedure),
  list(lower = bounds[[procedure]][i]), cite_formula("Strassburger and Bretz, Stat Med 2008;27:4914"), 1e-8
)

TOPIC <- "Differences between subgroups"
for (clustered in c(FALSE, TRUE)) {
  name <- get_study_name("subgroups", clustered)
  equivalence <- list(type = "equivalence", margin = 0.2)
  add_table_study(name, "measures", clustered,
    subgroups = get_site_subgroups(hypothesis = equivalence, heterogeneity = TRUE))
  claim <- list(
    versus = "b", interval = "t", role = "primary", hypothesis = list(type = "non_inferiority", margin = 0.2)
  )
  gain <- add_endpoint(name, c(metrics$mean$keys, claim))
  by_site <- split(transform(get_model_table("a", clustered), x = dice - get_model_table("b")$dice), d$site)
  means <- sapply(by_site, function(level) mean(level$x))
  errors <- sapply(by_site, compute_survey_error)
  df <- sapply(by_site, count_subjects) - 1
  limits <- build_mover_interval(means, build_t_interval(means[1], errors[1], df[1]),
    build_t_interval(means[2], errors[2], df[2]))(ALPHA)
  label <- paste0("gain in mean", if (clustered) ", clustered", ": ")
  add_case(
    name, list("subgroups", "site", "contrasts", 0), paste0(label, "mover"),
    list(estimate = means[1] - means[2], lower = limits[1], upper = limits[2]),
    cite_formula("Zou and Donner, Stat Med 2008;27:1693, on each level’s t limits")
  )
  squares <- function(common) sum(qnorm(pt((means - common) / errors, df))^2)
  least <- optimize(squares, range(means), tol = 1e-10)$objective
  add_case(
    name, c("subgroups", "site", "heterogeneity", gain), paste0(label, "heterogeneity"),
    list(p_value = pchisq(least, 2, lower.tail = FALSE)), PLANLOCK_METHOD
  )
}
