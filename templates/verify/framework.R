# ---- Framework ----

`%||%` <- function(value, default) if (is.null(value)) default else value

VERIFIERS <- list()

# Registers a recomputation. Of those whose `applies(spec)` is true, the last one registered is used.
# `spec` is an endpoint's entry in verify.json. `compute(records, spec)` takes the records that the endpoint includes,
# and returns a list:
#   estimate   the point estimate
#   interval   a function without arguments that returns list(limits = c(lower, upper), source = "package::function"),
#              with `tolerance` (absolute) or `monte_carlo_error` where the limits cannot agree to 6 digits
#   n          optionally, the count that results.json calls `n`
#   tolerance  optionally, the absolute tolerance of the estimate
define_verifier <- function(applies, compute) {
  VERIFIERS <<- c(list(list(applies = applies, compute = compute)), VERIFIERS)
}

# Reports the endpoint as not covered or, when called from `interval`, as verified in its estimate only.
stop_uncovered <- function(...) stop(errorCondition(paste0(...), class = "uncovered"))

stop_on_input <- function(...) stop(errorCondition(paste0(...), class = "invalid_input"))

require_package <- function(name) {
  is_installed <- suppressMessages(requireNamespace(name, quietly = TRUE))
  if (!is_installed) stop_uncovered("the R package ", name, " is not installed")
}

# Returns the listing's column whose name is the arguments joined by full stops, as numbers or as text.
get_numbers <- function(records, ...) as.numeric(get_texts(records, ...))
get_texts <- function(records, ...) {
  name <- paste(c(...), collapse = ".")
  if (!name %in% names(records)) stop_on_input("The listing has no column ", name, ". Is it the listing of this study?")
  records[[name]]
}

# Reads a CSV file of `planlock listing` as text, without the apostrophes that protect a spreadsheet from formulas.
read_listing <- function(path) {
  if (!file.exists(path)) stop_on_input(path, " does not exist. `planlock listing` writes it.")
  pattern <- "(^|[;\t\r\n])'(?=[\\s\"]*[=+@\uff1d\uff0b\uff0d\uff20-]|[0-9,]+/[0-9,]+$)"
  unescape <- function(text) gsub(pattern, "\\1", text, perl = TRUE)
  cells <- read.csv(path, header = FALSE, colClasses = "character", na.strings = character(), encoding = "UTF-8")
  # The first name may follow a byte order mark.
  if (!endsWith(cells[1, 1], "record")) {
    stop_on_input(path, " does not start with the column `record` and a comma. Use the file as planlock wrote it.")
  }
  header <- c("record", unescape(unlist(cells[1, -1])))
  records <- setNames(list2DF(lapply(cells[-1, ], unescape)), header)
  records[records$record != "", header != ""]
}

# Returns the records of child table `name`, such as marks, that belong to `records`.
read_child_table <- function(records, name) {
  ending <- paste0(".", name, attr(records, "child_table_suffix"), ".csv")
  children <- read_listing(sub("[.]csv$", ending, commandArgs(TRUE)[1], ignore.case = TRUE))
  children[children$record %in% records$record, ]
}

# The quantile of a two-sided interval at the endpoint's confidence level.
get_critical_value <- function(spec, df = Inf) qt((1 + spec$confidence) / 2, df)
