# Written by tools/references/weights.R.
format: 1
study: {id: clustered, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: sensitivity, model: a, interval: survey_t}
  e2: {metric: sensitivity, model: a, interval: korn_graubard}
  e3: {metric: calibration_slope, model: a, interval: survey_t}
  e4: {metric: sensitivity, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.443}}
  e5: {metric: sensitivity, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.406}}
  e6: {metric: auc, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.734}}
  e7: {metric: auc, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.707}}
  e8: {metric: lr_positive, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 2.27}}
  e9: {metric: lr_positive, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 1.8}}
  e10: {metric: brier, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.205}}
  e11: {metric: brier, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.222}}
  e12: {metric: f1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.541}}
  e13: {metric: f1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.52}}
  e14: {metric: calibration_intercept, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.44}}
  e15: {metric: calibration_intercept, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.52}}
  e16: {metric: observed_expected, model: a, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.22}}
  e17: {metric: observed_expected, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.28}}
  e18: {metric: ppv, prevalence: 0.1, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.202}}
  e19: {metric: ppv, prevalence: 0.1, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.161}}
  e20: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.85}}
  e21: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.82}}
  e22: {metric: specificity, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0058}}
  e23: {metric: specificity, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.021}}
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
  e44: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.43}}
  e45: {metric: calibration_intercept, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: equivalence, margin: 0.45}}
  e46: {metric: f1, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.041}}
  e47: {metric: f1, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.058}}
  e48: {metric: f1, model: a, versus: b, scale: ratio, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.93}}
  e49: {metric: f1, model: a, versus: b, scale: ratio, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.91}}
  e50: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: survey_t}
  e51: {metric: observed_expected, model: a, versus: b, scale: ratio, interval: guarded_survey_t}
  e52: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0684}}
  e53: {metric: net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.0517}}
  e54: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.016}}
  e55: {metric: net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.024}}
  e56: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.195}}
  e57: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, interval: guarded_survey_t, role: primary, hypothesis: {type: superiority, goal: 0.11}}
  e58: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.054}}
  e59: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, versus: b, scale: difference, interval: guarded_survey_t, role: primary, hypothesis: {type: non_inferiority, margin: 0.076}}
  e60: {metric: average_precision, model: c, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.426}}
  e61: {metric: partial_auc, min_specificity: 0.77, model: c, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.0295}}
  e62: {metric: kappa, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.251}}
  e63: {metric: mcc, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.252}}
  e64: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.508}}
  e65: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.456}}
  e66: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: survey_t, role: primary, hypothesis: {type: superiority, goal: 0.455}}
  e67: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.393}}
