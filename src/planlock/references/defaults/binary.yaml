# Written by tools/references/defaults.R.
format: 1
study: {id: binary, title: Reference cases}
data: {file: rows.csv, id: row}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {a: {score: a, operating_point: {threshold: 0.0005}}, b: {score: b, operating_point: {threshold: 0.0005}}}
endpoints:
  e1: {metric: auc, interval: capped_logit, model: a, role: primary, hypothesis: {type: superiority, goal: 0.805}}
  e2: {metric: auc, interval: mover, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.11}}
  e3: {metric: auc, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.11}}
  e4: {metric: auc, interval: mover, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.037}}
  e5: {metric: auc, interval: mover, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.88}}
  e6: {metric: auc, interval: logit_normal, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.88}}
  e7: {metric: auc, interval: mover, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.96}}
  e8: {metric: sensitivity, interval: scas, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.12}}
  e9: {metric: sensitivity, interval: scas, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.86}}
  e10: {metric: kappa, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.411}}
  e11: {metric: mcc, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.418}}
  e12: {metric: lr_positive, interval: delta_method, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 2.8}}
  e13: {metric: balanced_accuracy, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.11}}
  e14: {metric: kappa, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.22}}
  e15: {metric: lr_positive, interval: delta_method, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.84}}
  e16: {metric: balanced_accuracy, interval: logit_normal, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.069}}
  e17: {metric: kappa, interval: logit_normal, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.14}}
  e18: {metric: lr_positive, interval: delta_method, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.5}}
  e19: {metric: balanced_accuracy, interval: logit_normal, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.87}}
  e20: {metric: lr_positive, interval: delta_method, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.73}}
  e21: {metric: balanced_accuracy, interval: logit_normal, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.91}}
