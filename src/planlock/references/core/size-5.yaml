# Written by tools/references/core.R.
format: 1
study: {id: size-5, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
endpoints:
  e1: {metric: sensitivity, versus: b, assume: {value: 0.9, versus: 0.7, discordance: 0.3}, role: primary, hypothesis: {type: superiority, test: mcnemar_exact}, model: a}
