# Written by tools/references/weights.R.
format: 1
study: {id: stratified, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: sensitivity, model: a, interval: survey_t}
  e2: {metric: sensitivity, model: a, interval: korn_graubard}
  e3: {metric: calibration_slope, model: a, interval: survey_t}
  e4: {metric: sensitivity, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.449}}
  e5: {metric: sensitivity, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.436}}
  e6: {metric: auc, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.74}}
  e7: {metric: auc, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.735}}
  e8: {metric: lr_positive, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 2.36}}
  e9: {metric: lr_positive, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 2.1}}
  e10: {metric: brier, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.202}}
  e11: {metric: brier, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.208}}
  e12: {metric: f1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.536}}
  e13: {metric: f1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.529}}
  e14: {metric: calibration_intercept, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.4}}
  e15: {metric: calibration_intercept, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.43}}
  e16: {metric: observed_expected, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.2}}
  e17: {metric: observed_expected, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.22}}
  e18: {metric: ppv, prevalence: 0.1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.208}}
  e19: {metric: ppv, prevalence: 0.1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.185}}
  e20: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.86}}
  e21: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.83}}
  e22: {metric: specificity, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e23: {metric: specificity, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e24: {metric: auc, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e25: {metric: auc, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e26: {metric: auc, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e27: {metric: auc, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e28: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e29: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e30: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e31: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e32: {metric: average_precision, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e33: {metric: average_precision, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e34: {metric: average_precision, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e35: {metric: average_precision, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e36: {metric: brier, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e37: {metric: brier, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e38: {metric: brier, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e39: {metric: brier, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e40: {metric: log_loss, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e41: {metric: log_loss, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e42: {metric: log_loss, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e43: {metric: log_loss, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e44: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.41}}
  e45: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.41}}
  e46: {metric: f1, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.029}}
  e47: {metric: f1, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.043}}
  e48: {metric: f1, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e49: {metric: f1, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.93}}
  e50: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: survey_t}
  e51: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: guarded_survey_t}
  e52: {metric: specificity, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.778}}
  e53: {metric: ppv, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.591}}
  e54: {metric: npv, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.659}}
  e55: {metric: accuracy, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.667}}
  e56: {metric: balanced_accuracy, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.639}}
  e57: {metric: average_precision, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.629}}
  e58: {metric: partial_auc, min_specificity: 0.77, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0733}}
  e59: {metric: kappa, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.3}}
  e60: {metric: mcc, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.308}}
  e61: {metric: lr_negative, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.669}}
  e62: {metric: lr_negative, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.686}}
  e63: {metric: log_loss, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.581}}
  e64: {metric: log_loss, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.596}}
  e65: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0636}}
  e66: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.185}}
  e67: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0636}}
  e68: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0502}}
  e69: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0013}}
  e70: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0075}}
  e71: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.185}}
  e72: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.154}}
  e73: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.011}}
  e74: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.028}}
  e75: {metric: average_precision, model: c, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.438}}
  e76: {metric: partial_auc, min_specificity: 0.77, model: c, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.0343}}
  e77: {metric: kappa, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.28}}
  e78: {metric: mcc, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.286}}
  e79: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.523}}
  e80: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.508}}
  e81: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.471}}
  e82: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.45}}
