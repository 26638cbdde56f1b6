# Written by tools/references/monotone.R.
format: 1
study: {id: point-clustered, title: Reference cases}
data: {file: point-clustered.csv, cluster: subject}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {score: a}}
endpoints:
  e1: {metric: sensitivity_at_specificity, target: 0.8, interval: monotone_profile_score, role: primary, hypothesis: {type: superiority, goal: 0.683}}
