# ---- Risk bands, and net benefit at a stated prevalence ----

allow_keys("band")
# Returns 1 for the records of `side` in the endpoint's band of `model_name`, and otherwise 0. A cut starts its band.
find_band_records <- function(side, spec, model_name) {
  model <- spec$plan$models[[model_name]]
  outputs <- side$x * if (identical(model$positive_when, "low")) -1 else 1
  as.numeric(unlist(model$bands$names)[1 + findInterval(outputs, unlist(model$bands$cuts))] == spec$endpoint$band)
}

# With membership of the band as the result, these metrics are those of a 2 x 2 table.
TABLE_METRIC_BY_BAND_METRIC <- c(band_risk = "ppv", band_likelihood_ratio = "lr_positive")
define_verifier(function(spec) !spec$weighted && is.null(spec$metric_outcome) && !is.null(spec$endpoint[["band"]]), function(records, spec) {
  unknown_keys <- setdiff(c(names(spec$plan), names(spec$plan$data), names(spec$plan$arms), names(spec$endpoint)), ALLOWED_KEYS)
  if (length(unknown_keys)) stop_uncovered("this script has no code for ", toString(unknown_keys))
  sides <- Map(function(side, model_name) {
    side$x <- find_band_records(side, spec, model_name)
    side
  }, build_sides(records, spec), get_model_names(spec))
  spec$endpoint$metric <- TABLE_METRIC_BY_BAND_METRIC[[spec$endpoint$metric]]
  compute_from_sides(sides, spec)
})

get_benefit_coefficients <- function(spec) with(spec$endpoint, c(prevalence, (1 - prevalence) * risk_threshold / (1 - risk_threshold)))
define_statistic("net_benefit", function(side, spec) {
  threshold <- spec$endpoint$risk_threshold
  if (is.null(spec$endpoint[["prevalence"]])) return(build_mean_statistic(compute_benefits(side, threshold), side$unit))
  side$x <- as.numeric(side$x >= threshold)
  coefficients <- get_benefit_coefficients(spec)
  build_table_statistic(side, bquote(.(coefficients[1]) * se - .(coefficients[2]) * (1 - sp)))
})
define_method("mover_wilson", "single", "net_benefit_at_prevalence", function(benefit, spec) {
  side <- benefit$side
  rates <- lapply(1:0, function(class) build_mean_statistic(ifelse(side$y == class, side$x >= spec$endpoint$risk_threshold, NA), side$unit))
  coefficients <- get_benefit_coefficients(spec)
  estimates <- coefficients * vapply(rates, function(rate) rate$estimate, 0)
  limits <- coefficients * t(vapply(rates, compute_effective_wilson_limits, c(0, 0), spec))
  influences <- vapply(rates, function(rate) c(tapply(rate$influence, factor(rate$unit, unique(side$unit)), sum, default = 0)), as.numeric(unique(side$unit)))
  correlation <- sum(influences[, 1] * influences[, 2]) / max(sqrt(prod(colSums(influences^2))), 1e-300)
  distances <- abs(cbind(c(limits[1, 1], limits[2, 2]), c(limits[1, 2], limits[2, 1])) - estimates)
  widths <- sqrt(colSums(distances^2) - 2 * correlation * distances[1, ] * distances[2, ])
  build_interval(estimates[1] - estimates[2] + c(-1, 1) * widths, get_table_source(spec))
})
