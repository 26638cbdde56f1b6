# Written by tools/references/core.R.
format: 1
study: {id: values-clustered, title: Reference cases}
data: {file: rows.csv, id: id, cluster: patient}
reference: {value: size}
models: {a: {value: size_a}, b: {value: size_b}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: bias, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 0.45}}
  e2: {metric: rmse, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 2.25}}
  e3: {metric: mae, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 1.75}}
  e4: {metric: bias, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: equivalence, margin: 0.41}}
  e5: {metric: rmse, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 2.12}}
