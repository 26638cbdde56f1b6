# Written by tools/references/core.R.
format: 1
study: {id: stratified, title: Reference cases}
data: {file: rows.csv, id: id, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
bootstrap: {resamples: 1199, seed: 7, stratify: true}
endpoints:
  e1: {metric: average_precision, model: a, interval: bootstrap_bca, role: primary, hypothesis: {type: superiority, goal: 0.896}}
