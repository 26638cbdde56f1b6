# Worked examples, with the figures as their papers print them.
# From the project's root: Rscript tools/references/published.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
source("tools/references/lib/protocols.R", encoding = "UTF-8")
start_suite("published")

TOPIC <- "Published examples"
examples <- NULL
add_study(
  "published", list(file = "published.csv", independent = TRUE), reference = BINARY, arms = ARMS,
  models = list(a = list(score = "score", operating_point = list(threshold = 1)))
)

add_published_case <- function(title, data, keys, expected, citation, decimals) {
  example <- Position(function(known) identical(known, data), examples, nomatch = length(examples) + 1)
  examples[[example]] <<- data
  name <- add_endpoint("published", c(keys, list(where = list(example = I(example)))))
  add_case("published", c("endpoints", name), title, expected, cite_publication(citation), 0.5 / 10^decimals)
}
build_successes <- function(x, n, arm = "test") data.frame(arm, truth = 1, score = rep(1:0, c(x, n - x)))
build_arms <- function(k) rbind(build_successes(k[1], k[2]), build_successes(k[3], k[4], "control"))
name_limits <- function(printed) list(lower = printed[1], upper = printed[2])

for (printed in list(
  list("wald", 81, 263, c(0.2522, 0.3638)), list("wilson", 81, 263, c(0.2553, 0.3662)),
  list("wilson", 0, 20, c(0, 0.1611)), list("wilson", 1, 29, c(0.0061, 0.1718)),
  list("clopper_pearson", 81, 263, c(0.2527, 0.3676)), list("clopper_pearson", 0, 20, c(0, 0.1684)),
  list("clopper_pearson", 1, 29, c(0.0009, 0.1776))
)) add_published_case(
  sprintf("%d/%d: %s", printed[[2]], printed[[3]], printed[[1]]), build_successes(printed[[2]], printed[[3]]),
  list(metric = "sensitivity", interval = printed[[1]]), name_limits(printed[[4]]),
  "Newcombe RG. Stat Med 1998;17:857–872", 4
)

for (printed in list(
  list("wald", c(56, 70, 48, 80), c(0.0575, 0.3425)), list("newcombe", c(56, 70, 48, 80), c(0.0524, 0.3339)),
  list("newcombe", c(5, 56, 0, 29), c(-0.0381, 0.1926)), list("newcombe", c(0, 10, 0, 20), c(-0.1611, 0.2775)),
  list("miettinen_nurminen", c(56, 70, 48, 80), c(0.0528, 0.3382)),
  list("miettinen_nurminen", c(5, 56, 0, 29), c(-0.0326, 0.1933)),
  list("miettinen_nurminen", c(0, 10, 0, 20), c(-0.1658, 0.2844))
)) add_published_case(
  paste0(do.call(sprintf, c("%d/%d − %d/%d: ", as.list(printed[[2]]))), printed[[1]]), build_arms(printed[[2]]),
  list(metric = "sensitivity", between = "arms", interval = printed[[1]]), name_limits(printed[[3]]),
  "Newcombe RG. Stat Med 1998;17:873–890", 4
)

add_published_case(
  "36/40 over 16/80: koopman", rbind(build_successes(36, 40), transform(build_successes(16, 80), truth = 0)),
  list(metric = "lr_positive", interval = "koopman"), name_limits(c(2.94, 7.15)),
  "Koopman PAR. Biometrics 1984;40:513–517", 2
)
ratings <- data.frame(arm = "test", truth = rep(0:1, each = 5), score = 1:5)
add_published_case(
  "109 rated images: auc", ratings[rep(1:10, c(33, 6, 6, 11, 2, 3, 2, 2, 11, 33)), ], list(metric = "auc"),
  list(estimate = 0.893), "Hanley JA, McNeil BJ. Radiology 1982;143:29–36", 3
)
write_table(do.call(rbind, Map(cbind, example = seq_along(examples), examples)), "published.csv")

write_suite()
