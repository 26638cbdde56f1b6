# Written by tools/references/defaults.R.
format: 1
study: {id: binary-clustered, title: Reference cases}
data: {file: rows.csv, cluster: subject}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {a: {score: a, operating_point: {threshold: 0.0005}}, b: {score: b, operating_point: {threshold: 0.0005}}}
endpoints:
  e1: {metric: auc, interval: capped_logit, model: a, role: primary, hypothesis: {type: superiority, goal: 0.763}}
  e2: {metric: auc, interval: mover, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.14}}
  e3: {metric: auc, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.14}}
  e4: {metric: auc, interval: mover, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.11}}
  e5: {metric: auc, interval: mover, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.84}}
  e6: {metric: auc, interval: logit_normal, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.85}}
  e7: {metric: auc, interval: mover, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.87}}
  e8: {metric: sensitivity, interval: jackknife_logit, model: a, role: primary, hypothesis: {type: superiority, goal: 0.722}}
  e9: {metric: sensitivity, interval: jackknife, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.095}}
  e10: {metric: sensitivity, interval: jackknife, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.17}}
  e11: {metric: sensitivity, interval: jackknife, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.89}}
  e12: {metric: sensitivity, interval: jackknife, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.81}}
  e13: {metric: sensitivity, interval: rao_scott, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.098}}
  e14: {metric: sensitivity, interval: rao_scott, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.2}}
  e15: {metric: sensitivity, interval: rao_scott, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.88}}
  e16: {metric: sensitivity, interval: rao_scott, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e17: {metric: f1, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.654}}
  e18: {metric: balanced_accuracy, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.674}}
  e19: {metric: kappa, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.34}}
  e20: {metric: mcc, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.352}}
  e21: {metric: lr_positive, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 1.75}}
  e22: {metric: ppv, prevalence: 0.1, interval: delta_method, model: a, role: primary, hypothesis: {type: superiority, goal: 0.163}}
  e23: {metric: lr_positive, interval: delta_method, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 3.5}}
  e24: {metric: balanced_accuracy, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.13}}
  e25: {metric: kappa, interval: logit_normal, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.26}}
  e26: {metric: lr_positive, interval: delta_method, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 1.9}}
  e27: {metric: balanced_accuracy, interval: logit_normal, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.13}}
  e28: {metric: kappa, interval: logit_normal, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.28}}
  e29: {metric: lr_positive, interval: delta_method, model: a, versus: b, scale: ratio}
  e30: {metric: balanced_accuracy, interval: logit_normal, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.85}}
  e31: {metric: lr_positive, interval: delta_method, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.5}}
  e32: {metric: balanced_accuracy, interval: logit_normal, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.83}}
