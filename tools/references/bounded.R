# Gaffke's bound for a mean, against Dirichlet draws and, for 0/1 values, against binom.test.
# From the project's root: Rscript tools/references/bounded.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("bounded")
TOPIC <- "Bounded means"
DRAW_COUNT <- 2e6
DIRICHLET <- cite_formula("Quantiles of 2 million Dirichlet-weighted means (Learned-Miller and Thomas, arXiv:1905.06208)")

draw_limits <- function(values, bounds) {
  worst <- rexp(DRAW_COUNT)
  total <- worst
  weighted <- 0
  for (value in unique(values)) {
    weight <- rgamma(DRAW_COUNT, sum(values == value))
    total <- total + weight
    weighted <- weighted + weight * value
  }
  list(
    lower = quantile((weighted + worst * bounds[1]) / total, ALPHA),
    upper = quantile((weighted + worst * bounds[2]) / total, 1 - ALPHA)
  )
}
add_drawn_case <- function(study, keys, title, values, bounds) add_case(
  study, c("endpoints", add_endpoint(study, c(keys, interval = "gaffke"))), title,
  c(estimate = mean(values), draw_limits(values, bounds)), DIRICHLET, 3e-4 * diff(bounds)
)

set.seed(15)
case_table <- data.frame(
  id = 1:40, dice = c(0, 0, round(rbeta(38, 18, 2), 2)), grade = sample(1:5, 40, TRUE), passed = rbinom(40, 1, 0.8)
)
write_table(case_table, "cases.csv")
add_study(
  "means", list(file = "cases.csv", id = "id"),
  models = list(a = list(measures = list(dice = "dice", grade = "grade", passed = "passed")))
)
add_drawn_case("means", list(metric = "mean", measure = "dice"), "mean Dice: gaffke", case_table$dice, 0:1)
add_drawn_case(
  "means", list(metric = "mean", measure = "grade", bounds = c(1, 5)), "mean from 1 to 5: gaffke", case_table$grade,
  c(1, 5)
)
add_interval_case(
  "means", list(metric = "mean", measure = "passed", bounds = 0:1, better = "higher", interval = "gaffke"),
  "mean of 0/1 values: gaffke", mean(case_table$passed),
  function(alpha) binom.test(sum(case_table$passed), 40, conf.level = 1 - 2 * alpha)$conf.int[1:2],
  cite_package("stats", "binom.test"), "higher"
)

ranked <- data.frame(query = rep(1:30, each = 6), relevant = c(1, 1, 1, 0, 0, 0))
ranked$score <- round(rnorm(180, 2 * ranked$relevant), 6)
write_table(ranked, "ranked.csv")
add_study(
  "recall", list(file = "ranked.csv", cluster = "query"), reference = list(column = "relevant", positive = I(1), negative = I(0)),
  models = list(a = list(score = "score"))
)
recalls <- sapply(split(ranked, ranked$query), function(rows) sum(rows$relevant[order(-rows$score)][1:3]) / 3)
add_drawn_case("recall", list(metric = "recall_at_k", k = 3, query = "query"), "recall_at_k: gaffke", recalls, 0:1)

write_suite()
