# Written by tools/references/core.R.
format: 1
study: {id: values, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {value: size}
models: {a: {value: size_a}, b: {value: size_b}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: mae, model: a}
  e2: {metric: rmse, model: a}
  e3: {metric: bias, model: a}
  e4: {metric: bias, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 0.33}}
  e5: {metric: rmse, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 2.12}}
  e6: {metric: rmse, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
