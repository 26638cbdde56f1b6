# Protocol sections that several suites use.

ARMS <- list(column = "arm", test = "test", control = "control")
BINARY <- list(column = "truth", positive = I(1), negative = I(0))
map_models <- function(keys) sapply(c("a", "b"), keys, simplify = FALSE)

get_design_keys <- function(design, scale = "difference") {
  c(
    switch(design, paired = list(versus = "b"), unpaired = list(between = "arms")),
    if (scale == "ratio") list(scale = scale)
  )
}
compute_contrast <- function(values, scale) Reduce(if (scale == "ratio") `/` else `-`, values)
