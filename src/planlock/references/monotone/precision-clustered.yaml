# Written by tools/references/monotone.R.
format: 1
study: {id: precision-clustered, title: Reference cases}
data: {file: precision-clustered.csv, cluster: subject}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {score: a}}
endpoints:
  e1: {metric: average_precision, interval: monotone_beta, role: primary, hypothesis: {type: superiority, goal: 0.198}}
