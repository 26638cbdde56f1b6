# Written by tools/references/core.R.
format: 1
study: {id: bonferroni, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
testing: {primary: bonferroni}
endpoints:
  e1: {metric: sensitivity, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.754}}
  e2: {metric: specificity, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.757}}
  e3: {metric: ppv, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.683}}
  e4: {metric: npv, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.77}}
