# Written by tools/references/survival.R.
format: 1
study: {id: untied, title: Reference cases}
data: {file: subjects.csv, id: id}
arms: {column: arm, test: 1, control: 0}
reference: {column: status, time: exact, event: [1], censored: [0], competing: [2]}
models: {a: {probability: a, operating_point: {threshold: 0.3}, bands: {cuts: [0.4], names: [low, high]}}, b: {probability: b, operating_point: {threshold: 0.3}}}
endpoints:
  e1: {metric: hazard_ratio, hazard: subdistribution, adjust: {numeric: [age]}, between: arms}
