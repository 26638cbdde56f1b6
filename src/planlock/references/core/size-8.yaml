# Written by tools/references/core.R.
format: 1
study: {id: size-8, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
sample_size: {prevalence: 0.43, risks: {beta: [1.33, 1.75]}}
endpoints:
  e1: {metric: calibration_slope, assume: {value: 1, half_width: 0.1}, model: a}
