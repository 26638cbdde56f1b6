# The guarded interval for a ratio of two means, from t.test on the linearised values of synthetic durations.
# From the project's root: Rscript tools/references/mean_ratios.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("mean_ratios")
TOPIC <- "Ratios of means"
SOURCE <- cite_package("stats", "t.test of the linearised values, widened by the method’s formula")

set.seed(17)
latent <- rnorm(70)
durations <- data.frame(
  id = 1:70, arm = rep(c("test", "control"), c(32, 38)), a = round(exp(3 + latent), 1),
  b = round(exp(3.2 + 0.5 * latent + rnorm(70, 0, 0.5)), 1)
)
write_table(durations, "durations.csv")
DATA <- list(file = "durations.csv", id = "id")
add_study("paired", DATA, models = list(a = list(measures = list(time = "a")), b = list(measures = list(time = "b"))))
add_study("arms", DATA, arms = list(column = "arm", test = "test", control = "control"))

add_ratio_case <- function(study, keys, x, y) {
  ratio <- mean(x) / mean(y)
  relative <- lapply(list(x, y), function(values) values / mean(values) - 1)
  is_paired <- study == "paired"
  influence <- if (is_paired) (relative[[1]] - relative[[2]]) / length(x) else {
    c(relative[[1]] / length(x), -relative[[2]] / length(y))
  }
  compute_limits <- function(alpha) {
    test <- t.test(relative[[1]], relative[[2]], paired = is_paired, conf.level = 1 - 2 * alpha)
    ratio * exp(test$conf.int[1:2] + range(influence) * if (is_paired) 2 / 3 else 1 / 2)
  }
  keys <- c(keys, metric = "mean", scale = "ratio", better = "lower", interval = "guarded_t")
  add_interval_case(study, keys, paste0("ratio of means, ", study, ": guarded_t"), ratio, compute_limits, SOURCE, "lower")
}
with(durations, {
  add_ratio_case("paired", list(model = "a", versus = "b", measure = "time"), a, b)
  add_ratio_case("arms", list(column = "a", between = "arms"), a[arm == "test"], a[arm == "control"])
})

write_suite()
