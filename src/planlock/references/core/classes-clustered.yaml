# Written by tools/references/core.R.
format: 1
study: {id: classes-clustered, title: Reference cases}
data: {file: rows.csv, id: id, cluster: patient}
reference: {column: grade, classes: [g1, g2, g3]}
models: {a: {probabilities: {g1: a_1, g2: a_2, g3: a_3}}, b: {probabilities: {g1: b_1, g2: b_2, g3: b_3}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: sensitivity, average: macro, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.691}}
  e2: {metric: auc, average: weighted, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.864}}
  e3: {metric: average_precision, average: macro, model: a, interval: guarded_beta, role: primary, hypothesis: {type: superiority, goal: 0.801}}
  e4: {metric: kappa, weights: quadratic, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.651}}
  e5: {metric: auc, average: weighted, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.869}}
  e6: {metric: kappa, weights: linear, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.603}}
