# ---- Lesion detection, from the listing's lesions and marks ----

# Returns `marks` with `match` and `lesion` recomputed from the centres or the boxes. In descending order of score, a
# mark takes the closest lesion that it hits and that has no mark yet.
match_marks <- function(marks, lesions, matching) {
  get_geometry <- function(table) do.call(cbind, lapply(table[startsWith(names(table), "geometry.")], as.numeric))
  pairs <- merge(
    data.frame(record = marks$record, mark = seq_len(nrow(marks))),
    data.frame(record = lesions$record, lesion = seq_len(nrow(lesions)))
  )
  own <- get_geometry(marks)[pairs$mark, , drop = FALSE]
  target <- get_geometry(lesions)[pairs$lesion, , drop = FALSE]
  if (matching$rule == "box_iou") {
    low <- seq_len(ncol(own) / 2)
    compute_volumes <- function(box) Reduce(`*`, lapply(low, function(axis) pmax(box[, axis + max(low)] - box[, axis], 0)))
    shared <- compute_volumes(cbind(pmax(own, target)[, low, drop = FALSE], pmin(own, target)[, -low, drop = FALSE]))
    closeness <- shared / (compute_volumes(own) + compute_volumes(target) - shared)
    is_hit <- closeness >= matching$min_overlap * (1 - 1e-9)
  } else {
    closeness <- -Reduce(`+`, lapply(seq_len(ncol(own)), function(axis) (own[, axis] - target[, axis])^2))
    is_hit <- -closeness < target[, ncol(target)]^2 * (1 - 1e-9)
  }
  ranking <- do.call(order, c(list(-marks$score[pairs$mark], -closeness, pairs$lesion), rev(asplit(own, 2))))
  credited <- rep(NA, nrow(marks))
  is_free <- rep(TRUE, nrow(lesions))
  for (pair in ranking[is_hit[ranking]]) if (is.na(credited[pairs$mark[pair]]) && is_free[pairs$lesion[pair]]) {
    credited[pairs$mark[pair]] <- pairs$lesion[pair]
    is_free[pairs$lesion[pair]] <- FALSE
  }
  marks$match <- ifelse(!is.na(credited), "credited", ifelse(seq_along(credited) %in% pairs$mark[is_hit], "extra", "none"))
  marks$lesion <- lesions$lesion[as.integer(credited)]
  marks
}

# Adds to each record the scores of its lesions (-Inf without a mark) and of its false positives.
build_detection_side <- function(records, spec, model_name) {
  model <- spec$plan$models[[model_name]]
  sign <- if (identical(model$positive_when, "low")) -1 else 1
  lesions <- read_child_table(records, "lesions")
  marks <- read_child_table(records, "marks")
  marks <- marks[marks$model == model_name, ]
  marks$score <- sign * as.numeric(marks$score)
  if (length(c(model$marks$centre, model$marks$box))) marks <- match_marks(marks, lesions, spec$plan$matching)
  threshold <- model$operating_point$threshold
  if (spec$input_kind == "marks" && !is.null(threshold)) marks <- marks[marks$score >= sign * threshold, ]
  get_keys <- function(table) paste(table$record, as.numeric(table$lesion))
  scores <- marks$score[match(get_keys(lesions), get_keys(marks))]
  is_false_positive <- marks$match %in% c("none", if (spec$plan$matching$extra_marks != "ignore") "extra")
  split_by_record <- function(values, record) unname(split(values, factor(record, records$record)))
  side <- records
  side$unit <- get_numbers(records, "subject")
  side$lesions <- split_by_record(replace(scores, is.na(scores), -Inf), lesions$record)
  side$false_positives <- split_by_record(marks$score[is_false_positive], marks$record[is_false_positive])
  side
}

define_verifier(function(spec) spec$outcome_type == "detection", function(records, spec) {
  endpoint <- spec$endpoint
  keys <- c(names(spec$plan), names(spec$plan$data), names(spec$plan$arms), names(endpoint))
  unknown_keys <- setdiff(keys, c(ALLOWED_KEYS, "matching", "outcome"))
  if (length(unknown_keys)) stop_uncovered("this script has no code for ", toString(unknown_keys))
  if (spec$layout == "readers" && is.null(spec[["readers"]])) records <- records[!duplicated(records$subject), ]
  sides <- lapply(c(endpoint$model, endpoint[["versus"]]), function(name) build_detection_side(records, spec, name))
  if (!is.null(endpoint[["between"]])) {
    arms <- list(endpoint[["arm"]] %||% unlist(spec$plan$arms$test), spec$plan$arms$control)
    sides <- lapply(arms, function(arm) sides[[1]][records$arm %in% arm, ])
  }
  # The other methods treat the lesions as a clustered proportion.
  if (spec$family == "lesion_sensitivity" && !spec$method %in% c("jackknife", "adjusted_jackknife")) {
    spec$family <- "proportion"
  }
  compute_from_sides(sides, spec)
})

# `terms` has, for each weighted mean in the estimate, the `influence` and the `weight` of each element of `unit`.
# Without a unit that has the proportion p of the weight, a mean moves by that unit's influence over 1 - p.
build_detection_statistic <- function(estimate, unit, terms) {
  effects <- rowSums(cbind(sapply(terms, function(term) {
    sum_by_unit(term$influence, unit) / (1 - sum_by_unit(term$weight, unit) / sum(term$weight))
  })))
  list(
    estimate = estimate, unit = unit, influence = Reduce(`+`, lapply(terms, function(term) term$influence)),
    deletion_effects = effects - mean(effects),
    limiting_count = min(sapply(terms, function(term) count_units(unit[term$weight > 0])))
  )
}
build_case_mean <- function(values, unit) {
  term <- list(influence = (values - mean(values)) / length(values), weight = rep(1, length(values)))
  c(build_detection_statistic(mean(values), unit, list(term)), list(values = values))
}
get_lesion_records <- function(side) rep(seq_len(nrow(side)), lengths(side$lesions))
sum_by_record <- function(values, side) sum_by_unit(values, get_lesion_records(side), seq_len(nrow(side)))
define_lesion_statistic <- function(metric, build) {
  define_statistic(metric, function(side, spec) c(build(side, spec), list(lesion_unit = side$unit[get_lesion_records(side)])))
}

define_lesion_statistic("lesion_sensitivity", function(side, spec) {
  build_case_mean(unlist(side$lesions) > -Inf, side$unit[get_lesion_records(side)])
})
define_statistic("false_positives_per_case", function(side, spec) {
  build_case_mean(lengths(side$false_positives), side$unit)
})

# For each of `x`: the weight of the `values` below it, plus half the weight of those equal to it.
compute_placements <- function(x, values, weights) {
  cumulative <- c(0, cumsum(weights[order(values)])) / sum(weights)
  below <- findInterval(x, sort(values), left.open = TRUE)
  (cumulative[1 + below] + cumulative[1 + findInterval(x, sort(values))]) / 2
}
build_afroc_statistic <- function(side, spec) {
  scores <- unlist(side$lesions)
  is_normal <- lengths(side$lesions) == 0
  highest <- vapply(side$false_positives, function(scores) max(scores, -Inf), 0)
  weights <- rep(1, length(scores))
  if (spec$endpoint$metric == "wafroc") weights <- 1 / lengths(side$lesions)[get_lesion_records(side)]
  placements <- compute_placements(scores, highest[is_normal], rep(1, sum(is_normal)))
  area <- weighted.mean(placements, weights)
  lesion_errors <- sum_by_record(weights * (placements - area), side)
  normal_errors <- is_normal * (1 - compute_placements(highest, scores, weights) - area)
  build_detection_statistic(area, side$unit, list(
    list(influence = lesion_errors / sum(weights), weight = sum_by_record(weights, side)),
    list(influence = normal_errors / sum(is_normal), weight = as.numeric(is_normal))
  ))
}
define_lesion_statistic("afroc", build_afroc_statistic)
define_lesion_statistic("wafroc", build_afroc_statistic)

# Setio et al. 2017. The influence adds the error of the false-positive rate, times the slope of the curve.
build_froc_statistic <- function(side, spec) {
  scores <- unlist(side$lesions)
  false_positives <- as.numeric(unlist(side$false_positives))
  false_positive_records <- rep(seq_len(nrow(side)), lengths(side$false_positives))
  sorted <- sort(false_positives)
  # The fraction of a mark with score `x` that is shown at `rate`. Marks that tie with false positives enter together.
  compute_shown <- function(x, rate) {
    tied <- findInterval(x, sorted) - findInterval(x, sorted, left.open = TRUE)
    remaining <- round(rate * nrow(side), 9) - (length(sorted) - findInterval(x, sorted))
    (x > -Inf) * ifelse(tied > 0, clip_values(remaining / pmax(tied, 1), 0:1), remaining >= 0)
  }
  rates <- spec$endpoint[["target"]] %||% 2^(-3:3)
  detected <- rowMeans(cbind(sapply(rates, compute_shown, x = scores)))
  rate_errors <- rowMeans(sapply(rates, function(rate) {
    counts <- sum_by_unit(compute_shown(false_positives, rate), false_positive_records, seq_len(nrow(side)))
    ends <- pmax(rate + c(-1.96, 1.96) * sqrt(mean((counts - mean(counts))^2) / nrow(side)), 0)
    rise <- mean(compute_shown(scores, ends[2]) - compute_shown(scores, ends[1]))
    (mean(counts) - counts) * if (diff(ends) > 0) rise / diff(ends) else 0
  }))
  build_detection_statistic(mean(detected), side$unit, list(
    list(influence = sum_by_record(detected - mean(detected), side) / length(scores), weight = lengths(side$lesions)),
    list(influence = rate_errors / nrow(side), weight = rep(1, nrow(side)))
  ))
}
define_lesion_statistic("sensitivity_at_false_positives", build_froc_statistic)
define_lesion_statistic("cpm", build_froc_statistic)

# Returns the deletion effects of `units`, scaled so that their sums of products are the jackknife's covariances.
get_scaled_effects <- function(statistic, units = unique(statistic$unit)) {
  effects <- sum_by_unit(statistic$deletion_effects, unique(statistic$unit), units)
  effects * sqrt(1 - 1 / count_units(statistic$unit))
}
get_both_effects <- function(first, second) sapply(list(first, second), get_scaled_effects, union(first$unit, second$unit))
compute_exact_rule_limits <- function(statistic, spec) {
  factor <- ((1 - spec$confidence) / 2)^(1 / statistic$limiting_count)
  c(statistic$estimate * factor, 1 - (1 - statistic$estimate) * factor)
}
compute_case_logit_limits <- function(statistic, spec) {
  variance <- sum(get_scaled_effects(statistic)^2)
  if (variance < 1e-24 || !is_inside_bounds(statistic$estimate, 0:1)) return(compute_exact_rule_limits(statistic, spec))
  compute_link_limits(statistic$estimate, variance, spec, statistic$limiting_count - 1)
}

DETECTION_FAMILIES <- c("lesion_sensitivity", "false_positive_count", "froc", "afroc")
define_method("jackknife", "single", DETECTION_FAMILIES, function(statistic, spec) {
  variance <- sum(get_scaled_effects(statistic)^2)
  build_interval(compute_wald_limits(statistic$estimate, variance, spec, statistic$limiting_count - 1), PLAIN_R)
})
get_contrast_effects <- function(first, second, spec) {
  c(get_both_effects(first, second) %*% (get_gradient(first, second, spec) * c(1, -1)))
}
compute_case_contrast_limits <- function(first, second, spec, added_variance = 0) {
  variance <- sum(get_contrast_effects(first, second, spec)^2)
  df <- (min(first$limiting_count, second$limiting_count) - 1) * (1 + added_variance / variance)^2
  compute_contrast_limits(first, second, spec, variance + added_variance, df)
}
define_method("jackknife", c("paired", "unpaired"), DETECTION_FAMILIES, function(first, second, spec) {
  build_interval(compute_case_contrast_limits(first, second, spec), PLAIN_R)
})
# Adds the variance of `pseudo_count` discordant lesions that the sample may lack.
define_method("adjusted_jackknife", "paired", DETECTION_FAMILIES, function(first, second, spec) {
  sizes <- c(table(first$lesion_unit))
  cluster_size <- sum(sizes^2) / sum(sizes)
  pseudo_count <- max(2.75, 2 * cluster_size - 3, if (length(sizes) < 20) 2 * cluster_size^2)
  if (spec$family == "afroc") pseudo_count <- pseudo_count / 2
  added_variance <- prod(get_gradient(first, second, spec)) * pseudo_count / sum(sizes)^2
  limits <- compute_case_contrast_limits(first, second, spec, added_variance)
  effects <- get_contrast_effects(first, second, spec)
  if (sum(effects^3) != 0) {
    skew_variance <- 0.6 * sum(effects^3)^4 / sum(abs(effects)^3)^3 / sqrt(sum(effects^2))
    side <- if (sum(effects^3) < 0) 1 else 2
    limits <- range(limits, compute_case_contrast_limits(first, second, spec, added_variance + skew_variance)[side])
  }
  build_interval(if (spec$scale == "ratio") limits else clip_values(limits, c(-1, 1)), OWN_METHOD)
})
define_method("jackknife_log", "single", DETECTION_FAMILIES, function(rate, spec) {
  variance <- sum(get_scaled_effects(rate)^2)
  if (variance > 1e-24) {
    return(build_interval(compute_link_limits(rate$estimate, variance, spec, rate$limiting_count - 1, c(0, Inf)), PLAIN_R))
  }
  probabilities <- (1 + c(-1, 1) * spec$confidence) / 2
  build_interval(qgamma(probabilities, rate$estimate * rate$limiting_count + 0:1) / rate$limiting_count, PLAIN_R)
})
define_method("capped_logit", "single", DETECTION_FAMILIES, function(statistic, spec) {
  build_interval(range(compute_case_logit_limits(statistic, spec), compute_exact_rule_limits(statistic, spec)), PLAIN_R)
})
define_method("mover", c("paired", "unpaired"), DETECTION_FAMILIES, function(first, second, spec) {
  covariances <- crossprod(get_both_effects(first, second))
  correlation <- covariances[1, 2] / max(sqrt(prod(diag(covariances))), 1e-300)
  build_interval(compute_nested_limits(function(spec) {
    own <- lapply(list(first, second), compute_case_logit_limits, spec)
    compute_mover_limits(get_estimates(first, second), own[[1]], own[[2]], spec, correlation)
  }, spec), PLAIN_R)
})
