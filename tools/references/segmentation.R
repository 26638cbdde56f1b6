# Measures of synthetic masks, from every pair of surface voxels.
# From the project's root: Rscript tools/references/segmentation.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
start_suite("segmentation")
dir.create(file.path(SUITE_DIRECTORY, "masks"))

TOPIC <- "Mask measures"
SHAPE <- c(12, 11, 7)
SPACING <- c(0.8, 1.1, 2.5)
voxels <- as.matrix(expand.grid(lapply(SHAPE, seq_len)))

write_npy <- function(mask, path) {
  header <- sprintf("{'descr': '|u1', 'fortran_order': True, 'shape': (%s), }", toString(SHAPE))
  magic <- c(as.raw(0x93), charToRaw("NUMPY"), as.raw(c(1, 0, 118, 0)))
  writeBin(c(magic, charToRaw(sprintf("%-117s\n", header)), as.raw(mask)), file.path(SUITE_DIRECTORY, path))
}
draw_ellipsoid <- function() colSums(((t(voxels) - SHAPE / 2 - runif(3, -1, 1)) / (SHAPE * runif(3, 0.3, 0.52)))^2) <= 1
extract_surface <- function(mask) {
  inside <- voxels[mask, ]
  inside[rowSums(as.matrix(dist(inside, "manhattan")) == 1) < 6, ] %*% diag(SPACING)
}
compute_measures <- function(first, second) {
  own <- seq_len(nrow(extract_surface(first)))
  apart <- as.matrix(dist(rbind(extract_surface(first), extract_surface(second))))[own, -own]
  nearest <- lapply(1:2, function(margin) apply(apart, margin, min))
  c(
    dice = 2 * sum(first & second) / sum(first, second), iou = sum(first & second) / sum(first | second),
    surface_dice = mean(unlist(nearest) <= 1.5), hausdorff = max(unlist(nearest)),
    hausdorff_95 = max(sapply(nearest, quantile, 0.95)), surface_distance = mean(unlist(nearest)),
    volume_error = abs(sum(first) - sum(second)) * prod(SPACING)
  )
}

set.seed(4)
paths <- data.frame(id = 1:3, truth = sprintf("masks/%d-truth.npy", 1:3), a = sprintf("masks/%d-a.npy", 1:3))
write_table(paths, "masks.csv")
measured <- sapply(paths$id, function(case) {
  masks <- list(truth = draw_ellipsoid(), a = draw_ellipsoid())
  for (name in names(masks)) write_npy(masks[[name]], paths[case, name])
  compute_measures(masks$truth, masks$a)
})
add_study(
  "masks", list(file = "masks.csv", id = "id"), reference = list(mask = "truth"), models = list(a = list(mask = "a")),
  masks = list(spacing = SPACING, tolerance = 1.5)
)
for (measure in rownames(measured)) add_case(
  "masks", c("endpoints", add_endpoint("masks", list(metric = "mean", measure = measure))), paste("mean", measure),
  list(estimate = mean(measured[measure, ])),
  cite_formula("The measure’s definition, over all pairs of surface voxels"), 1e-8
)

write_suite()
