# Metrics, intervals, tests and sample sizes of the binary, multiclass and continuous designs, on one synthetic table.
# From the project's root: Rscript tools/references/core.R

source("tools/references/lib/suite.R", encoding = "UTF-8")
source("tools/references/lib/protocols.R", encoding = "UTF-8")
source("tools/references/lib/metrics.R", encoding = "UTF-8")
source("tools/references/lib/intervals.R", encoding = "UTF-8")
start_suite("core", c(
  "boot", "DescTools", "graphicalMCP", "pmvalsampsize", "pROC", "PropCIs", "ratesci", "sandwich", "survey", "yardstick"
))

for (part in c("data", "estimates", "intervals", "comparisons", "bootstrap", "plans", "sizing")) {
  message(part)
  source(file.path("tools/references/core", paste0(part, ".R")), encoding = "UTF-8")
}
write_suite()
