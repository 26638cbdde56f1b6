# ---- Comparison with the results ----

# Whether each recomputed value equals the reported one, to 6 significant digits or within `tolerance`.
# results.json stores an undefined or infinite value as null.
are_equal <- function(recomputed, reported, tolerance = 0) {
  is_close <- abs(recomputed - reported) <= pmax(1e-6 * abs(reported), 1e-9, tolerance)
  all(ifelse(is.na(reported), !is.finite(recomputed), is_close %in% TRUE))
}

format_values <- function(estimate, limits = NULL) {
  if (is.null(limits)) return(sprintf("%.7g", estimate))
  sprintf("%.7g (%.7g to %.7g)", estimate, limits[1], limits[2])
}

# Returns the records that the endpoint includes. Where its reference, analysis set or roll-up gives a column other
# values than the primary endpoints have, the listing holds those under a prefix.
select_records <- function(listing, spec) {
  is_included <- get_numbers(listing, "included", spec$name) %in% 1
  prefixed <- names(listing)[startsWith(names(listing), spec$column_prefix)]
  listing[substring(prefixed, nchar(spec$column_prefix) + 1)] <- listing[prefixed]
  unverified <- if (!is.null(spec$plan$data$verification)) listing[get_numbers(listing, "sampling_weight") %in% 0, ]
  structure(listing[is_included, ], child_table_suffix = spec$child_table_suffix, unverified = unverified)
}

find_verifier <- function(spec) {
  verifier <- Find(function(verifier) isTRUE(verifier$applies(spec)), VERIFIERS)
  verifier %||% stop_uncovered("this script has no code for ", spec$endpoint$metric, " in this design")
}

# Returns the status of one endpoint, with the lines that explain it.
verify_endpoint <- function(listing, spec, results) {
  result <- results$endpoints[[spec$name]]
  if (is.null(result)) stop_on_input("results.json has no endpoint ", spec$name)
  records <- select_records(listing, spec)
  if (isTRUE(result$withheld)) stop_uncovered("the results withhold it, to protect a small group of subjects")
  if (!nrow(records) && is.null(result$estimate)) stop_uncovered("it includes no record, and has no estimate")
  recomputed <- find_verifier(spec)$compute(records, spec)
  interval <- tryCatch({
    if (is.null(result$lower) && is.null(result$upper)) stop_uncovered("the results have none")
    recomputed$interval()
  }, uncovered = function(condition) list(reason = conditionMessage(condition)))

  reported_estimate <- as.numeric(result$estimate %||% NA)
  # A verifier returns two estimates where either is correct.
  recomputed$estimate <- recomputed$estimate[order(abs(recomputed$estimate - reported_estimate))[1]]
  reported_limits <- as.numeric(c(result$lower %||% NA, result$upper %||% NA))
  source <- if (!is.null(interval$source)) paste(" by", interval$source)
  details <- c(
    paste("planlock:", format_values(reported_estimate, reported_limits), "by", result$method),
    paste0("R:        ", format_values(recomputed$estimate, interval$limits), source)
  )
  has_decimal_comma <- any(lengths(lapply(results$data_files, function(file) file$reading$decimal_comma)) > 0)
  errors <- c(
    find_coding_errors(records, spec, compare_numbers = !has_decimal_comma),
    if (!result$n %in% (recomputed$n %||% result$n)) paste("n is", result$n, "in the results, not", recomputed$n[1]),
    if (result$method != spec$method) paste("the planned method is", spec$method),
    if (result$confidence != spec$confidence) paste("the planned confidence level is", spec$confidence)
  )
  is_equal <- !length(errors) && are_equal(recomputed$estimate, reported_estimate, recomputed$tolerance %||% 0)
  details <- c(details, errors)
  if (is.null(interval$limits)) {
    status <- "ESTIMATE ONLY"
    details <- c(details, paste("interval not recomputed:", interval$reason))
  } else if (is.null(interval$monte_carlo_error)) {
    status <- "VERIFIED"
    is_equal <- is_equal && are_equal(interval$limits, reported_limits, interval$tolerance %||% 0)
  } else {
    status <- "MONTE CARLO"
    is_equal <- is_equal && are_equal(interval$limits, reported_limits, interval$monte_carlo_error)
    details <- c(details, paste("tolerance of the limits:", toString(signif(interval$monte_carlo_error, 2))))
  }
  list(status = if (is_equal) status else "DIFFERENT", details = details)
}

# Prints the comparison of every endpoint, and returns the exit status.
verify_study <- function(arguments, directory) {
  if (length(arguments) != 1) stop("Usage: Rscript verify.R LISTING.csv")
  require_package("jsonlite")
  specs <- jsonlite::read_json(file.path(directory, "verify.json"))
  results <- jsonlite::read_json(file.path(directory, "output", "results.json"))
  listing <- read_listing(arguments)
  statuses <- vapply(specs, function(spec) {
    verify <- if (is.null(spec[["pooling"]])) verify_endpoint else verify_pooled_estimate
    outcome <- tryCatch(
      suppressWarnings(verify(listing, spec, results)),
      uncovered = function(condition) list(status = "NOT COVERED", details = conditionMessage(condition)),
      error = function(condition) {
        if (inherits(condition, "invalid_input")) stop(condition)
        list(status = "NOT COVERED", details = paste("R failed:", conditionMessage(condition)))
      }
    )
    label <- spec[["pooling"]]$label %||% spec$name
    writeLines(c(sprintf("%-14s%s", outcome$status, encodeString(label)), sprintf("%15s%s", "", outcome$details)))
    outcome$status
  }, "")
  is_complete <- nrow(listing) == results$flow$read
  if (!is_complete) cat("\nThe listing has", nrow(listing), "records. The study read", results$flow$read, "\n")
  counts <- table(statuses)
  pooled_count <- sum(vapply(specs, function(spec) !is.null(spec[["pooling"]]), TRUE))
  totals <- c(paste("Endpoints:", length(specs) - pooled_count), if (pooled_count) paste("Pooled estimates:", pooled_count))
  cat("\n", paste(c(totals, toString(paste(names(counts), counts))), collapse = ". "), ".\n", sep = "")
  if (any(statuses == "DIFFERENT") || !is_complete) 1 else 0
}

# Rscript passes the path of this file with its spaces encoded.
script_path <- gsub("~+~", " ", sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)[1]), fixed = TRUE)
quit(status = tryCatch(verify_study(commandArgs(TRUE), dirname(script_path)), error = function(condition) {
  message(conditionMessage(condition))
  2
}))
