# One synthetic table. Studies read it as independent rows, and again as clusters of patients.

set.seed(20, kind = "Mersenne-Twister", normal.kind = "Inversion", sample.kind = "Rejection")
patient <- rep(1:72, sample(1:4, 72, replace = TRUE))
n <- length(patient)
# Standard normal, and correlated within a patient.
draw_noise <- function() sqrt(0.6) * rnorm(72)[patient] + sqrt(0.4) * rnorm(n)
share <- function(x) pmin(pmax(round(plogis(x), 2), 0.01), 0.99)

severity <- draw_noise()
hard <- draw_noise()
truth <- as.integer(severity > 0.15)
# The risks are too high, so that the calibration error has a lower limit above zero.
draw_risk <- function(gap) share(1.4 + gap * (gap * (truth - 0.55) + 0.8 * hard + 0.6 * draw_noise()))
size <- round(40 + 8 * severity, 1)
grade <- findInterval(severity, c(-0.3, 0.7)) + 1
chances <- function(error) {
  odds <- exp(-outer(severity + error * draw_noise(), c(-0.9, 0.2, 1.2), "-")^2)
  first <- pmax(round(0.97 * odds[, 1:2] / rowSums(odds), 3), 0.001)
  cbind(first, round(1 - rowSums(first), 3))
}
rows <- data.frame(
  id = sprintf("R%03d", 1:n), patient = sprintf("P%02d", patient),
  # A few patients have rows in both arms.
  arm = ifelse(xor(patient %% 2 == 1, runif(n) < 0.12), "test", "control"),
  site = c("east", "north", "south")[1 + patient %% 3],
  truth, risk_a = draw_risk(1.7), risk_b = draw_risk(1.5),
  size, size_a = round(size + 0.4 + 2 * draw_noise(), 1), size_b = round(size + 1 + 2.3 * draw_noise(), 1),
  dice_a = round(plogis(1.7 + hard), 3), dice_b = round(plogis(1.6 + 0.7 * hard + 0.7 * draw_noise()), 3),
  grade = paste0("g", grade), a = chances(0.55), b = chances(0.7)
)
names(rows) <- sub(".", "_", names(rows), fixed = TRUE)
write_table(rows, "rows.csv")

THRESHOLD <- 0.77
RESAMPLES <- 1199
SEED <- 7
KINDS <- list(
  binary = list(reference = BINARY, models = map_models(function(model) {
    list(probability = paste0("risk_", model), operating_point = list(threshold = THRESHOLD))
  })),
  values = list(reference = list(value = "size"), models = map_models(function(model) {
    list(value = paste0("size_", model))
  })),
  measures = list(models = map_models(function(model) list(measures = list(dice = paste0("dice_", model))))),
  classes = list(reference = list(column = "grade", classes = paste0("g", 1:3)), models = map_models(function(model) {
    list(probabilities = as.list(setNames(paste0(model, "_", 1:3), paste0("g", 1:3))))
  }))
)

get_study_name <- function(kind, clustered) paste0(kind, if (clustered) "-clustered")
add_table_study <- function(name, kind, clustered = FALSE, ...) {
  data <- c(list(file = "rows.csv", id = "id"), if (clustered) list(cluster = "patient"))
  do.call(add_study, c(list(name, data), KINDS[[kind]], list(...)))
}
for (kind in names(KINDS)) for (clustered in c(FALSE, TRUE)) {
  bootstrap <- list(resamples = RESAMPLES, seed = SEED)
  add_table_study(get_study_name(kind, clustered), kind, clustered, arms = ARMS, bootstrap = bootstrap)
}

# One model's view of the table. `unit` numbers the subjects of the whole study.
get_model_table <- function(model = "a", clustered = FALSE) {
  column <- function(name) rows[[paste0(name, "_", model)]]
  d <- data.frame(
    unit = if (clustered) patient else 1:n, query = patient, arm = rows$arm, site = rows$site, y = truth == 1,
    p = column("risk"), call = column("risk") >= THRESHOLD, size = rows$size, value = column("size"),
    dice = column("dice"), grade
  )
  d$chances <- as.matrix(rows[paste0(model, "_", 1:3)])
  d$called <- max.col(d$chances, "first")
  d
}

# The one or two tables that a design compares.
get_compared_tables <- function(design, clustered) {
  a <- get_model_table("a", clustered)
  switch(design,
    single = list(a), paired = list(a, get_model_table("b", clustered)),
    unpaired = list(a[a$arm == "test", ], a[a$arm == "control", ])
  )
}
