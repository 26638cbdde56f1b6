# Written by tools/references/monotone.R.
format: 1
study: {id: area, title: Reference cases}
data: {file: area.csv, id: subject}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {score: a}}
endpoints:
  e1: {metric: partial_auc, min_specificity: 0.77, interval: monotone_wilson, role: primary, hypothesis: {type: superiority, goal: 0.0727}}
