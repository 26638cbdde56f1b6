# Written by tools/references/defaults.R.
format: 1
study: {id: classes, title: Reference cases}
data: {file: rows.csv, id: row}
reference: {column: grade, classes: [1, 2, 3]}
models: {a: {label: called}}
endpoints:
  e1: {metric: sensitivity, average: macro, interval: delta_method, role: primary, hypothesis: {type: superiority, goal: 0.78}}
  e2: {metric: f1, average: macro, interval: delta_method, role: primary, hypothesis: {type: superiority, goal: 0.776}}
  e3: {metric: kappa, interval: delta_method, role: primary, hypothesis: {type: superiority, goal: 0.666}}
