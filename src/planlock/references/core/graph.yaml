# Written by tools/references/core.R.
format: 1
study: {id: graph, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
testing: {primary: {weights: {e1: 0.5, e2: 0.3, e3: 0.2}, transitions: {e1: {e2: 0.2, e4: 0.8}, e2: {e1: 0.5, e3: 0.5}, e3: {e2: 0.25, e4: 0.75}, e4: {e2: 1}}}}
endpoints:
  e1: {metric: sensitivity, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.754}}
  e2: {metric: specificity, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.757}}
  e3: {metric: ppv, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.683}}
  e4: {metric: npv, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.77}}
