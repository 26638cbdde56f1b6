# Written by tools/references/core.R.
format: 1
study: {id: size-3, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
sample_size: {prevalence: 0.2, dropout: 0.1}
endpoints:
  e1: {metric: sensitivity, interval: wilson, assume: {value: 0.9}, role: primary, hypothesis: {type: superiority, goal: 0.8}, model: a}
