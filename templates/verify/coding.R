# ---- Coded values against the cells of the data file ----

# Returns the text of `column` in the data file, or that of a derived column. `prefixes` are tried in order.
get_cells <- function(records, column, prefixes = c("source.", "derived.")) {
  name <- intersect(paste0(prefixes, column), names(records))
  if (length(name) && length(column)) records[[name[1]]]
}

# Returns the code that the plan gives each cell. NA for a cell that is spelled otherwise, such as 1.0 for 1.
encode_cells <- function(cells, label_sets, codes) {
  encoded <- rep(NA_real_, length(cells))
  for (index in seq_along(label_sets)) {
    # A set with names is a condition, such as at_least. It is not checked.
    labels <- if (is.null(names(label_sets[[index]]))) unlist(label_sets[[index]])
    encoded[tolower(cells) %in% tolower(labels)] <- codes[index]
  }
  encoded
}

# Returns a sentence for each column of the endpoint whose coded value contradicts its cell in the data file.
# Numbers are compared only if `compare_numbers`, since R does not read a decimal comma.
find_coding_errors <- function(records, spec, compare_numbers) {
  classes <- spec$plan$reference$classes
  encode_labels <- function(cells, section) {
    if (length(classes)) return(encode_cells(cells, classes, seq_along(classes) - 1))
    encode_cells(cells, list(section$positive, section$negative), 1:0)
  }
  parse_numbers <- function(cells) if (compare_numbers) as.numeric(cells)
  describe_errors <- function(expected, name) {
    name <- paste(name, collapse = ".")
    # planlock moves a probability that was rounded past 0 or 1 onto that bound.
    differs <- which(abs(expected - as.numeric(records[[name]])) > 1e-6)
    sprintf("%s contradicts the data file's cell, first in record %s", name, head(records$record[differs], 1))
  }

  reference <- spec$plan$reference
  endpoint <- spec$endpoint
  get_reference_cells <- function(column) get_cells(records, column, c("labels.", "source.", "derived."))
  errors <- c(
    describe_errors(encode_labels(get_reference_cells(reference[["column"]]), reference), "reference"),
    describe_errors(parse_numbers(get_reference_cells(reference[["value"]])), "reference"),
    describe_errors(parse_numbers(get_cells(records, endpoint[["column"]])), c("value", spec$name))
  )
  for (column in names(endpoint[["event"]])) {
    events <- encode_cells(get_cells(records, column), list(endpoint$event[[column]], endpoint$non_event), 1:0)
    errors <- c(errors, describe_errors(events, c("value", spec$name)))
  }
  for (name in c(endpoint[["model"]], endpoint[["versus"]])) {
    model <- spec$plan$models[[name]]
    measure <- endpoint[["measure"]]
    column <- model[["score"]] %||% model[["probability"]] %||% model[["value"]]
    if (!is.null(measure)) column <- model$measures[[measure]]
    errors <- c(
      errors,
      if (is.character(column)) describe_errors(parse_numbers(get_cells(records, column)), c("output", name, measure)),
      describe_errors(encode_labels(get_cells(records, model[["label"]]), model), c("output", name))
    )
  }
  errors
}
