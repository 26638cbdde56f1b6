# Written by tools/references/core.R.
format: 1
study: {id: tuned, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {sensitivity: {probability: risk_a, operating_point: {rule: sensitivity, data: tuning.csv, target: 0.9}}, specificity: {probability: risk_a, operating_point: {rule: specificity, data: tuning.csv, target: 0.9}}, youden: {probability: risk_a, operating_point: {rule: youden, data: tuning.csv}}}
endpoints:
  e1: {metric: sensitivity, model: sensitivity}
  e2: {metric: sensitivity, model: specificity}
  e3: {metric: sensitivity, model: youden}
