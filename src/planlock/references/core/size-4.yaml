# Written by tools/references/core.R.
format: 1
study: {id: size-4, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
endpoints:
  e1: {metric: sensitivity, interval: wilson, assume: {value: 0.9, half_width: 0.03}, model: a}
