# Written by tools/references/core.R.
format: 1
study: {id: classes, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: grade, classes: [g1, g2, g3]}
models: {a: {probabilities: {g1: a_1, g2: a_2, g3: a_3}}, b: {probabilities: {g1: b_1, g2: b_2, g3: b_3}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: balanced_accuracy, model: a}
  e2: {metric: brier, model: a}
  e3: {metric: npv, average: macro, model: a}
  e4: {metric: npv, average: weighted, model: a}
  e5: {metric: sensitivity, average: macro, model: a}
  e6: {metric: specificity, average: macro, model: a}
  e7: {metric: f1, average: macro, model: a}
  e8: {metric: ppv, average: macro, model: a}
  e9: {metric: auc, average: macro, model: a}
  e10: {metric: average_precision, average: macro, model: a}
  e11: {metric: sensitivity, average: weighted, model: a}
  e12: {metric: specificity, average: weighted, model: a}
  e13: {metric: f1, average: weighted, model: a}
  e14: {metric: ppv, average: weighted, model: a}
  e15: {metric: auc, average: weighted, model: a}
  e16: {metric: average_precision, average: weighted, model: a}
  e17: {metric: accuracy, model: a}
  e18: {metric: log_loss, model: a}
  e19: {metric: kappa, model: a}
  e20: {metric: kappa, weights: linear, model: a}
  e21: {metric: kappa, weights: quadratic, model: a}
  e22: {metric: auc, model: a, class: g2}
  e23: {metric: sensitivity, average: macro, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.696}}
  e24: {metric: auc, average: weighted, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.868}}
  e25: {metric: average_precision, average: macro, model: a, interval: guarded_beta, role: primary, hypothesis: {type: superiority, goal: 0.803}}
  e26: {metric: kappa, weights: quadratic, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.699}}
  e27: {metric: kappa, weights: quadratic, model: a, interval: fleiss_cohen_everitt}
  e28: {metric: sensitivity, average: macro, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
  e29: {metric: f1, average: weighted, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
  e30: {metric: kappa, weights: linear, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
