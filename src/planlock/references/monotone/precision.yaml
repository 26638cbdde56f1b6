# Written by tools/references/monotone.R.
format: 1
study: {id: precision, title: Reference cases}
data: {file: precision.csv, id: subject}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {score: a}}
endpoints:
  e1: {metric: average_precision, interval: monotone_beta, role: primary, hypothesis: {type: superiority, goal: 0.144}}
