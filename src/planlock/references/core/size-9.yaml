# Written by tools/references/core.R.
format: 1
study: {id: size-9, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
sample_size: {prevalence: 0.43, risks: {beta: [1.33, 1.75]}}
endpoints:
  e1: {metric: auc, assume: {value: 0.77, half_width: 0.05}, model: a}
