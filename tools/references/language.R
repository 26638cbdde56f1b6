# Derived columns, conditions, endpoints on a column and positive rates, on synthetic data.
# From the project's root: Rscript tools/references/language.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("language")

TOPIC <- "Derived columns and conditions"
set.seed(16)
COUNT <- 60
# Tenths as integers, so that R's comparisons are exact.
before <- sample(300:700, COUNT, replace = TRUE)
after <- before + sample(-8:8, COUNT, replace = TRUE)
scanned <- as.POSIXct("2026-03-28 20:00:00", tz = "Europe/Berlin") + 60 * sample(0:600, COUNT)
notified <- scanned + 60 * sample(5:240, COUNT)
rows <- data.frame(
  id = seq_len(COUNT), age = sample(30:85, COUNT, replace = TRUE), before = before / 10, after = after / 10,
  scanned = format(scanned, "%d/%m/%Y %H:%M"), notified = format(notified, "%Y-%m-%dT%H:%M:%S%z"),
  grade = sample(c(10, 20, 35, 53), COUNT, replace = TRUE), oedema = sample(c("yes", "no"), COUNT, replace = TRUE)
)
write_table(rows, "rows.csv")
add_study(
  "derived",
  list(
    file = "rows.csv", id = "id", exclude = list(list(reason = "Under 40", where = list(age = list(below = 40)))),
    derive = list(
      change = list(absolute_difference = c("before", "after")),
      delay = list(difference = c("notified", "scanned"), unit = "minutes", time_zone = "Europe/Berlin"),
      referable = list(any = list(list(grade = list(at_least = 35)), list(oedema = I("yes"))))
    )
  ),
  models = list(a = list(label = "referable", positive = I(1), negative = I(0)))
)
kept <- rows$age >= 40

add_proportion_case <- function(keys, title, outcomes) {
  limits <- binom.test(sum(outcomes), length(outcomes))$conf.int
  add_case(
    "derived", c("endpoints", add_endpoint("derived", c(keys, interval = "clopper_pearson"))), title,
    list(estimate = mean(outcomes), lower = limits[1], upper = limits[2]), cite_package("stats", "binom.test")
  )
}
add_proportion_case(
  list(metric = "proportion", event = list(change = list(at_most = 0.3))), "proportion within a decimal tolerance",
  (abs(before - after) <= 3)[kept]
)
add_proportion_case(
  list(metric = "positive_rate"), "positive_rate of a derived result", (rows$grade >= 35 | rows$oedema == "yes")[kept]
)
delay <- t.test(as.numeric(difftime(notified, scanned, units = "mins"))[kept])
add_case(
  "derived", c("endpoints", add_endpoint("derived", list(metric = "mean", column = "delay", interval = "t"))),
  "mean time difference across a change of the clocks",
  list(estimate = unname(delay$estimate), lower = delay$conf.int[1], upper = delay$conf.int[2]),
  cite_package("stats", "t.test")
)

write_suite()
