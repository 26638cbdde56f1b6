# The pinned draws of docs/resampling.md, and bootstrap limits on them. One wrong draw moves these limits.

# R has no unsigned integers, so a word is a logical matrix: a row for each resample, and the lowest bit first.
encode_bits <- function(numbers, width) outer(numbers, 2^(seq_len(width) - 1), function(x, bit) x %/% bit %% 2 == 1)
parse_hex_word <- function(text, count) {
  digits <- rev(strtoi(strsplit(text, "")[[1]], 16))
  matrix(c(t(encode_bits(digits, 4))), count, 64, byrow = TRUE)
}
decode_bits <- function(word) c(word %*% 2^(seq_len(ncol(word)) - 1))
shift_left <- function(word, by) cbind(matrix(FALSE, nrow(word), by), word)[, seq_len(ncol(word)), drop = FALSE]
shift_right <- function(word, by) cbind(word, matrix(FALSE, nrow(word), by))[, by + seq_len(ncol(word)), drop = FALSE]
rotate_left <- function(word, by) shift_left(word, by) | shift_right(word, ncol(word) - by)
propagate_carries <- function(sums) {
  for (bit in 2:ncol(sums)) sums[, bit] <- sums[, bit] + sums[, bit - 1] %/% 2
  sums %% 2 == 1
}
multiply_words <- function(a,
  b) propagate_carries(Reduce(`+`, lapply(0:63, function(by) shift_left(a, by) * b[, by + 1])))

# The outputs of SplitMix64 with these numbers, from 1.
generate_splitmix <- function(seed, numbers) {
  word <- function(text) parse_hex_word(text, length(numbers))
  z <- propagate_carries(seed[rep(1, length(numbers)), , drop = FALSE] +
    multiply_words(encode_bits(numbers, 64), word("9E3779B97F4A7C15")))
  z <- multiply_words(xor(z, shift_right(z, 30)), word("BF58476D1CE4E5B9"))
  z <- multiply_words(xor(z, shift_right(z, 27)), word("94D049BB133111EB"))
  xor(z, shift_right(z, 31))
}

# The first `count` outputs of xoshiro128++ from the four words `s`.
generate_xoshiro <- function(s, count) sapply(seq_len(count), function(step) {
  output <- decode_bits(propagate_carries(rotate_left(propagate_carries(s[[1]] + s[[4]]), 7) + s[[1]]))
  shifted <- shift_left(s[[2]], 9)
  for (pair in list(c(3, 1), c(4, 2), c(2, 3), c(1, 4))) s[[pair[1]]] <<- xor(s[[pair[1]]], s[[pair[2]]])
  s[[3]] <<- xor(s[[3]], shifted)
  s[[4]] <<- rotate_left(s[[4]], 11)
  output
})
stopifnot(generate_xoshiro(lapply(1:4, encode_bits, 32), 4) == c(641, 1573767, 3222811527, 3517856514))

key <- generate_splitmix(encode_bits(SEED, 64), 1)
words <- lapply(1:0, function(back) generate_splitmix(key, 2 * seq_len(RESAMPLES) - back))
streams <- generate_xoshiro(list(words[[1]][, 1:32], words[[1]][, 33:64], words[[2]][, 1:32], words[[2]][, 33:64]),
  2 * n + 10)

# How often each unit is drawn: a column for each resample.
draw_resample_counts <- function(strata) apply(streams, 1, function(stream) {
  used <- 0
  take_outputs <- function(count) stream[(used <<- used + count) - count + seq_len(count)]
  counts <- lapply(table(strata), function(size) {
    margin <- floor(sqrt(max(floor(log2(size)) - 3, 4) * size))
    drawn <- findInterval(take_outputs(size) %/% 2, round(2^31 * ppois(0:11, max(size - margin, 0) / size)))
    if (sum(drawn) > size) drawn[] <- 0
    while (sum(drawn) < size) {
      product <- take_outputs(1) * size
      if (product %% 2^32 >= 2^32 %% size) drawn <- drawn + (seq_len(size) == product %/% 2^32 + 1)
    }
    drawn
  })
  unsplit(counts, strata)
})

compute_replicates <- function(m, sides, scale, counts) {
  apply(counts, 2, function(w) compute_contrast(sapply(sides, function(d) m$f(d, w[d$unit])), scale))
}
get_order_statistics <- function(values, tails) {
  positions <- floor(tails * (RESAMPLES + 1) + 1e-9)
  c(-Inf, sort(values), Inf)[1 + c(positions[1], RESAMPLES + 1 - positions[2])]
}
build_bca_interval <- function(values, estimate, influence) {
  bias <- qnorm(mean((1 + sign(round(estimate - values, 11))) / 2))
  acceleration <- sum(influence^3) / (6 * sum(influence^2)^1.5)
  tails <- function(alpha) {
    z <- bias + qnorm(c(alpha, 1 - alpha))
    abs(0:1 - pnorm(bias + z / (1 - acceleration * z)))
  }
  # boot.ci interpolates between replicates, but it must name the same places among them.
  fit <- structure(list(t0 = estimate, t = matrix(values), R = RESAMPLES, call = quote(boot())), class = "boot")
  positions <- boot::boot.ci(fit, type = "bca", L = influence)$bca[2:3]
  stopifnot(abs(positions - abs(0:1 - tails(ALPHA)) * (RESAMPLES + 1)) < 0.5)
  function(alpha) get_order_statistics(values, tails(alpha))
}

DRAWN <- "planlock’s documented draws, made in R"
add_bootstrap_case <- function(title, method, clustered, counts, design = "single", scale = "difference",
  strata = NULL) {
  m <- metrics[[title]]
  sides <- get_compared_tables(design, clustered)
  estimates <- sapply(sides, evaluate_metric, m = m)
  estimate <- compute_contrast(estimates, scale)
  values <- compute_replicates(m, sides, scale, counts)
  if (method == "bootstrap_bca") {
    influences <- sapply(sides, function(d) compute_influence(m, d, seq_len(nrow(counts))))
    influence <- if (design == "single") c(influences) else
      c(influences %*% (compute_contrast_gradient(estimates, scale) * c(1, -1)))
    limits <- build_bca_interval(values, estimate,
      if (is.null(strata)) influence else influence - ave(influence, strata))
    source <- cite_formula(paste0(DRAWN, ", at the BCa levels that boot ", packageVersion("boot"), " confirms"))
  } else if (method == "bootstrap_wilson") {
    limits <- build_scaled_wilson_interval(estimate, var(values), 0:1, sum(sides[[1]]$y))
    source <- PLANLOCK_METHOD
  } else {
    limits <- function(alpha) get_order_statistics(values, c(alpha, alpha))
    source <- cite_formula(paste0(DRAWN, ", and their order statistics"))
  }
  name <- if (is.null(strata)) get_study_name(m$kind, clustered) else "stratified"
  label <- c(title, if (design != "single") paste(design, scale), if (!is.null(strata)) "stratified")
  keys <- c(m$keys, get_design_keys(design, scale), interval = method)
  add_interval_case(name, keys, paste0(paste(label, collapse = ", "), ": ", method), estimate, limits, source, m$better)
}

for (clustered in c(FALSE, TRUE)) {
  TOPIC <- paste("The bootstrap of", if (clustered) "clustered" else "independent", "rows")
  counts <- draw_resample_counts(rep(1, count_subjects(get_model_table("a", clustered))))
  for (method in c("bootstrap_percentile", "bootstrap_bca")) {
    add_bootstrap_case("mean", method, clustered, counts)
    for (design in c("paired", "unpaired")) for (scale in c("difference", "ratio")) {
      add_bootstrap_case(if (scale == "ratio") "brier" else "auc", method, clustered, counts, design, scale)
    }
  }
  add_bootstrap_case("sensitivity_at_specificity", "bootstrap_wilson", clustered, counts)
}
# Resamples are computed by other code than estimates, so every metric is resampled too.
resampled <- c(names(Filter(function(m) m$kind != "classes", metrics)), "weighted auc", "linear kappa of 3 classes")
for (title in setdiff(resampled, "mean")) add_bootstrap_case(title, "bootstrap_percentile", TRUE, counts)

add_table_study("stratified", "binary", TRUE, bootstrap = list(resamples = RESAMPLES, seed = SEED, stratify = TRUE))
strata <- c(tapply(truth, patient, max))
add_bootstrap_case("average_precision", "bootstrap_bca", TRUE, draw_resample_counts(strata), strata = strata)
