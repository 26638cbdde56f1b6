# The lower limits that a further total failure cannot raise, on synthetic rows.
# From the project's root: Rscript tools/references/monotone.R

for (file in c("suite", "protocols", "metrics", "intervals")) {
  source(sprintf("tools/references/lib/%s.R", file), encoding = "UTF-8")
}
start_suite("monotone")
TOPIC <- "Curves with total failures"
FAILURE_COUNT <- 4

# The last `FAILURE_COUNT` subjects are of `failing_class`, and each ranks more wrongly than all before it.
draw_rows <- function(rows_per_subject, failing_class, separation) {
  unit <- rep(seq_len(40 + FAILURE_COUNT), each = rows_per_subject)
  y <- ifelse(unit > 40, failing_class, unit %% 4 == 0)
  p <- ifelse(unit > 40, unit * (if (failing_class) -1 else 1), round(rnorm(length(unit), separation * y), 3))
  data.frame(unit, y, p)
}
build_monotone_interval <- function(d, build_interval) {
  intervals <- lapply(0:FAILURE_COUNT, function(count) build_interval(d[d$unit <= max(d$unit) - count, ]))
  function(alpha) c(min(sapply(intervals, function(interval) interval(alpha)[1])), intervals[[1]](alpha)[2])
}
# Draws rows until the rule lowers the limit by `min_change`, and no subject of the first 40 is a total failure.
add_monotone_case <- function(study, keys, draw, metric, build_interval, min_change = 1e-4) {
  repeat {
    d <- draw()
    regular <- d[d$unit <= 40, ]
    limits <- build_monotone_interval(d, build_interval)
    has_failure <- regular$y[which.min(regular$p)] || !regular$y[which.max(regular$p)]
    if (!has_failure && limits(ALPHA)[1] <= build_interval(d)(ALPHA)[1] - min_change) break
  }
  file <- paste0(study, ".csv")
  write_table(data.frame(subject = d$unit, truth = as.numeric(d$y), a = d$p), file)
  data <- if (anyDuplicated(d$unit)) list(file = file, cluster = "subject") else list(file = file, id = "subject")
  add_study(study, data, reference = BINARY, models = list(a = list(score = "a")))
  title <- paste0(keys$metric, ": ", keys$interval)
  add_interval_case(study, keys, title, evaluate_metric(metrics[[metric]], d), limits, PLANLOCK_METHOD, "higher")
}

build_precision_interval <- function(d) {
  build_guarded_beta_interval(d, 1 / max(compute_subject_weight(d$unit[d$y]), compute_subject_weight(d$unit[!d$y])))
}
set.seed(15)
for (size in 1:2) add_monotone_case(
  c("precision", "precision-clustered")[size], list(metric = "average_precision", interval = "monotone_beta"),
  function() draw_rows(size, TRUE, 0.5), "average_precision", build_precision_interval
)
# One positive row ranks where a single failure moves the threshold above it.
FAILURE_COUNT <- 1
draw_point_rows <- function() {
  d <- draw_rows(3, FALSE, 8)
  d$p[which(d$y)[1]] <- mean(sort(d$p[!d$y & d$unit <= 40], decreasing = TRUE)[16:17])
  d
}
add_monotone_case(
  "point-clustered", list(metric = "sensitivity_at_specificity", target = 0.8, interval = "monotone_profile_score"),
  draw_point_rows, "sensitivity_at_specificity", build_profile_score_interval
)

build_partial_auc_interval <- function(d) {
  worst <- min(c(1, 0.23) / c(compute_subject_weight(d$unit[d$y]), compute_subject_weight(d$unit[!d$y])))
  build_guarded_wilson_interval(metrics$partial_auc, d, c(0, 0.23), worst)
}
for (size in 1:2) add_monotone_case(
  c("area", "area-clustered")[size], list(metric = "partial_auc", min_specificity = 0.77, interval = "monotone_wilson"),
  function() draw_rows(size, TRUE, 1), "partial_auc", build_partial_auc_interval, min_change = 0
)
write_suite()
