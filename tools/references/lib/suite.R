# Collects the protocols and the expected values of one suite, and writes them. It never calls planlock.

protocols <- list()
cases <- list()
ALPHA <- 0.025

# Starts the suite `name`, after loading the `packages` that it needs. Files go to a temporary directory until the end.
start_suite <- function(name, packages = character()) {
  for (package in c("jsonlite", packages)) loadNamespace(package)
  stopifnot(l10n_info()[["UTF-8"]])
  SUITE_DIRECTORY <<- file.path(tempdir(), name)
  dir.create(SUITE_DIRECTORY)
}

cite_publication <- function(citation) list(kind = "published", text = citation)
cite_formula <- function(text) list(kind = "formula", text = text)
cite_package <- function(package, call) {
  list(kind = "package", text = paste0(package, " ", packageVersion(package), ": ", call))
}

add_study <- function(name, data, ...) {
  protocols[[name]] <<- list(format = 1, study = list(id = name, title = "Reference cases"), data = data, ...)
}

# Adds an endpoint to a study, and returns its name.
add_endpoint <- function(study, keys) {
  name <- paste0("e", length(protocols[[study]]$endpoints) + 1)
  protocols[[study]]$endpoints[[name]] <<- Filter(Negate(is.null), keys)
  name
}

# `at` leads to a record in the JSON of `command`, and the names of `expected` lead on from there.
add_case <- function(study, at, title, expected, source, tolerance = 1e-6, command = "run") {
  stopifnot(!unlist(expected) %in% c(NA, NaN, Inf, -Inf))
  rounded <- lapply(Filter(Negate(is.null), expected), function(x) if (is.numeric(x)) signif(unname(x), 10) else x)
  cases[[length(cases) + 1]] <<- list(
    topic = TOPIC, title = title, study = study, command = command, at = I(at), expected = rounded,
    tolerance = tolerance, source = source
  )
}

# The one-sided alpha at which `clears` turns true, or NULL where that is far out in either direction.
invert_interval <- function(clears) {
  range <- qnorm(c(1e-4, 0.2))
  if (clears(pnorm(range[1])) || !clears(pnorm(range[2]))) return(NULL)
  for (step in 1:28) range[1 + clears(pnorm(mean(range)))] <- mean(range)
  pnorm(mean(range))
}

# A hypothesis whose null lies near a limit, with its p-value. `limits` takes a one-sided alpha.
build_nearby_hypothesis <- function(limits, better, compared, ratio) {
  near <- signif(limits(0.04), 2 + !compared)
  above <- function(null) invert_interval(function(alpha) limits(alpha)[1] > null + 1e-11)
  below <- function(null) invert_interval(function(alpha) limits(alpha)[2] < null - 1e-11)
  if (is.numeric(better)) {
    if (ratio) return(NULL)
    ideal <- if (compared) 0 else better
    margin <- signif(max(abs(near - ideal)), 2)
    p <- c(above(ideal - margin), below(ideal + margin))
    return(if (length(p)) list(keys = list(type = "equivalence", margin = margin), p = max(p)))
  }
  null <- near[1 + (better == "lower")]
  keys <- list(type = "superiority", goal = null)
  if (compared) {
    none <- as.numeric(ratio)
    if (ratio) null <- min(max(null, 0.5), 2)
    worse <- if (better == "lower") null > none else null < none
    keys <- if (worse) list(type = "non_inferiority", margin = abs(null)) else list(type = "superiority")
    if (!worse) null <- none
  }
  p <- if (better == "lower") below(null) else above(null)
  if (length(p)) list(keys = keys, p = p)
}

# Expects an estimate, its 95% limits and, where `better` is given, the p-value of the test that they invert.
add_interval_case <- function(study, keys, title, estimate, limits, source, better = NULL) {
  compared <- !is.null(keys$versus) || !is.null(keys$between)
  test <- if (!is.null(better)) build_nearby_hypothesis(limits, better, compared, identical(keys$scale, "ratio"))
  if (!is.null(test)) keys <- c(keys, list(role = "primary", hypothesis = test$keys))
  bounds <- limits(ALPHA)
  expected <- list(estimate = estimate, lower = bounds[1], upper = bounds[2], p_value = test$p)
  add_case(study, c("endpoints", add_endpoint(study, keys)), title, expected, source)
}

format_json <- function(value) as.character(jsonlite::toJSON(value, auto_unbox = TRUE, digits = NA, null = "null"))
format_yaml_flow <- function(value) gsub('([,:])(?=["{[0-9tf-])', "\\1 ", format_json(value), perl = TRUE)

write_table <- function(table, name) write.csv(table, file.path(SUITE_DIRECTORY, name), row.names = FALSE,
  quote = FALSE)

write_suite <- function() {
  for (name in names(protocols)) {
    sections <- protocols[[name]]
    endpoints <- sections$endpoints
    sections$endpoints <- NULL
    lines <- c(
      paste0("# Written by tools/references/", basename(SUITE_DIRECTORY), ".R."),
        paste0(names(sections), ": ", sapply(sections, format_yaml_flow)),
      "endpoints:", paste0("  ", names(endpoints), ": ", sapply(endpoints, format_yaml_flow))
    )
    writeLines(gsub('"', "", lines), file.path(SUITE_DIRECTORY, paste0(name, ".yaml")))
  }
  head <- paste0('{"r":', format_json(as.character(getRversion())), ',"cases":[')
  lines <- c(head, paste(sapply(cases, format_json), collapse = ",\n"), "]}")
  writeLines(lines, file.path(SUITE_DIRECTORY, "cases.json"), useBytes = TRUE)
  unlink(file.path("src/planlock/references", basename(SUITE_DIRECTORY)), recursive = TRUE)
  invisible(file.copy(SUITE_DIRECTORY, "src/planlock/references", recursive = TRUE))
}
