# Written by tools/references/weights.R.
format: 1
study: {id: two-phase, title: Reference cases}
data: {file: subjects.csv, id: id, verification: {strata: [stratum]}}
reference: {column: verified, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: sensitivity, model: a, interval: survey_t}
  e2: {metric: calibration_slope, model: a, interval: survey_t}
  e3: {metric: sensitivity, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.612}}
  e4: {metric: sensitivity, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.598}}
  e5: {metric: auc, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.744}}
  e6: {metric: auc, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.739}}
  e7: {metric: lr_positive, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 1.85}}
  e8: {metric: lr_positive, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 1.69}}
  e9: {metric: brier, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.201}}
  e10: {metric: brier, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.208}}
  e11: {metric: f1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.649}}
  e12: {metric: f1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.644}}
  e13: {metric: calibration_intercept, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.44}}
  e14: {metric: calibration_intercept, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.48}}
  e15: {metric: observed_expected, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.18}}
  e16: {metric: observed_expected, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.2}}
  e17: {metric: ppv, prevalence: 0.1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.17}}
  e18: {metric: ppv, prevalence: 0.1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.154}}
  e19: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e20: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.92}}
  e21: {metric: specificity, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.022}}
  e22: {metric: specificity, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.041}}
  e23: {metric: auc, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e24: {metric: auc, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e25: {metric: auc, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e26: {metric: auc, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e27: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.00077}}
  e28: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0052}}
  e29: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e30: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e31: {metric: average_precision, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e32: {metric: average_precision, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0022}}
  e33: {metric: average_precision, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e34: {metric: average_precision, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e35: {metric: brier, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e36: {metric: brier, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e37: {metric: brier, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e38: {metric: brier, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e39: {metric: log_loss, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e40: {metric: log_loss, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e41: {metric: log_loss, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: superiority}}
  e42: {metric: log_loss, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority}}
  e43: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.26}}
  e44: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.27}}
  e45: {metric: f1, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0061}}
  e46: {metric: f1, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.018}}
  e47: {metric: f1, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e48: {metric: f1, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.97}}
  e49: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: survey_t}
  e50: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: guarded_survey_t}
  e51: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.138}}
  e52: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.119}}
  e53: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0012}}
  e54: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.009}}
  e55: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.317}}
  e56: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.287}}
  e57: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0063}}
  e58: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.023}}
  e59: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.409}}
  e60: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.391}}
  e61: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.576}}
  e62: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.565}}
