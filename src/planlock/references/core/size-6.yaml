# Written by tools/references/core.R.
format: 1
study: {id: size-6, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
arms: {column: arm, test: test, control: control}
endpoints:
  e1: {metric: accuracy, between: arms, assume: {value: 0.9, versus: 0.6}, role: primary, hypothesis: {type: superiority, test: fisher_exact}, model: a}
