# Written by tools/references/core.R.
format: 1
study: {id: binary, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: sensitivity, model: a}
  e2: {metric: specificity, model: a}
  e3: {metric: ppv, model: a}
  e4: {metric: npv, model: a}
  e5: {metric: f1, model: a}
  e6: {metric: accuracy, model: a}
  e7: {metric: balanced_accuracy, model: a}
  e8: {metric: mcc, model: a}
  e9: {metric: kappa, model: a}
  e10: {metric: ppv, prevalence: 0.1, model: a}
  e11: {metric: npv, prevalence: 0.1, model: a}
  e12: {metric: auc, model: a}
  e13: {metric: average_precision, model: a}
  e14: {metric: brier, model: a}
  e15: {metric: log_loss, model: a}
  e16: {metric: partial_auc, min_specificity: 0.77, model: a}
  e17: {metric: sensitivity_at_specificity, target: 0.8, model: a}
  e18: {metric: specificity_at_sensitivity, target: 0.8, model: a}
  e19: {metric: calibration_slope, model: a}
  e20: {metric: calibration_intercept, model: a}
  e21: {metric: proportion, event: {truth: [1]}, better: lower}
  e22: {metric: lr_positive, model: a}
  e23: {metric: lr_negative, model: a}
  e24: {metric: observed_expected, model: a}
  e25: {metric: ece, model: a}
  e26: {metric: net_benefit, risk_threshold: 0.3, model: a}
  e27: {metric: standardised_net_benefit, risk_threshold: 0.3, model: a}
  e28: {metric: sensitivity, model: a, interval: wilson, role: primary, hypothesis: {type: superiority, goal: 0.788}}
  e29: {metric: sensitivity, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.784}}
  e30: {metric: sensitivity, model: a, interval: wald}
  e31: {metric: npv, model: a, interval: wilson, role: primary, hypothesis: {type: superiority, goal: 0.804}}
  e32: {metric: npv, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.8}}
  e33: {metric: npv, model: a, interval: wald}
  e34: {metric: auc, model: a, interval: delong, role: primary, hypothesis: {type: superiority, goal: 0.907}}
  e35: {metric: auc, model: a, interval: delong_logit, role: primary, hypothesis: {type: superiority, goal: 0.893}}
  e36: {metric: auc, model: a, interval: newcombe, role: primary, hypothesis: {type: superiority, goal: 0.893}}
  e37: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: profile_score, role: primary, hypothesis: {type: superiority, goal: 0.8}}
  e38: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: profile_score, role: primary, hypothesis: {type: superiority, goal: 0.801}}
  e39: {metric: average_precision, model: a, interval: guarded_beta, role: primary, hypothesis: {type: superiority, goal: 0.898}}
  e40: {metric: partial_auc, min_specificity: 0.77, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.164}}
  e41: {metric: kappa, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.607}}
  e42: {metric: mcc, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.608}}
  e43: {metric: lr_positive, model: a, interval: log_wald, role: primary, hypothesis: {type: superiority, goal: 3.63}}
  e44: {metric: ppv, prevalence: 0.1, model: a, interval: mercaldo, role: primary, hypothesis: {type: superiority, goal: 0.287}}
  e45: {metric: lr_positive, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 3.72}}
  e46: {metric: ppv, prevalence: 0.1, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.293}}
  e47: {metric: lr_negative, model: a, interval: log_wald, role: primary, hypothesis: {type: superiority, goal: 0.259}}
  e48: {metric: npv, prevalence: 0.1, model: a, interval: mercaldo, role: primary, hypothesis: {type: superiority, goal: 0.972}}
  e49: {metric: lr_negative, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.251}}
  e50: {metric: npv, prevalence: 0.1, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.973}}
  e51: {metric: balanced_accuracy, model: a, interval: mee, role: primary, hypothesis: {type: superiority, goal: 0.805}}
  e52: {metric: f1, model: a, interval: jaccard_wilson, role: primary, hypothesis: {type: superiority, goal: 0.792}}
  e53: {metric: brier, model: a, interval: t, role: primary, hypothesis: {type: superiority, goal: 0.193}}
  e54: {metric: calibration_slope, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 0.89}}
  e55: {metric: calibration_intercept, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 1.8}}
  e56: {metric: observed_expected, model: a, interval: log_t, role: primary, hypothesis: {type: equivalence, margin: 0.37}}
  e57: {metric: log_loss, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.567}}
  e58: {metric: net_benefit, risk_threshold: 0.3, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.225}}
  e59: {metric: observed_expected, model: a, interval: hall, role: primary, hypothesis: {type: equivalence, margin: 0.37}}
  e60: {metric: standardised_net_benefit, risk_threshold: 0.3, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.551}}
  e61: {metric: ece, model: a, interval: folded_normal, role: primary, hypothesis: {type: superiority, goal: 0.248}}
  e62: {metric: sensitivity, model: a, versus: b, interval: tango, role: primary, hypothesis: {type: non_inferiority, margin: 0.068}}
  e63: {metric: sensitivity, model: a, versus: b, interval: wald}
  e64: {metric: auc, model: a, versus: b, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.0099}}
  e65: {metric: auc, model: a, versus: b, interval: delong, role: primary, hypothesis: {type: non_inferiority, margin: 0.0099}}
  e66: {metric: auc, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.01}}
  e67: {metric: sensitivity, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.066}}
  e68: {metric: ppv, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.04}}
  e69: {metric: ppv, prevalence: 0.1, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.062}}
  e70: {metric: lr_negative, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.072}}
  e71: {metric: balanced_accuracy, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.029}}
  e72: {metric: f1, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.031}}
  e73: {metric: mcc, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.059}}
  e74: {metric: kappa, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.058}}
  e75: {metric: partial_auc, min_specificity: 0.77, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.0026}}
  e76: {metric: average_precision, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.0096}}
  e77: {metric: calibration_slope, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: equivalence, margin: 0.64}}
  e78: {metric: calibration_intercept, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: equivalence, margin: 0.24}}
  e79: {metric: observed_expected, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: equivalence, margin: 0.053}}
  e80: {metric: sensitivity_at_specificity, target: 0.8, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.053}}
  e81: {metric: standardised_net_benefit, risk_threshold: 0.3, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.004}}
  e82: {metric: ece, model: a, versus: b, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 0.15}}
  e83: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: nam_blackwelder, role: primary, hypothesis: {type: non_inferiority, margin: 0.92}}
  e84: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: log_wald, role: primary, hypothesis: {type: non_inferiority, margin: 0.93}}
  e85: {metric: auc, model: a, versus: b, scale: ratio, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e86: {metric: auc, model: a, versus: b, scale: ratio, interval: delong, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e87: {metric: auc, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e88: {metric: f1, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.96}}
  e89: {metric: brier, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
  e90: {metric: ece, model: a, versus: b, scale: ratio, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 2}}
  e91: {metric: sensitivity, model: a, between: arms, interval: miettinen_nurminen, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e92: {metric: sensitivity, model: a, between: arms, interval: guarded_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e93: {metric: sensitivity, model: a, between: arms, interval: newcombe, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e94: {metric: sensitivity, model: a, between: arms, interval: wald}
  e95: {metric: auc, model: a, between: arms, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.049}}
  e96: {metric: auc, model: a, between: arms, interval: delong, role: primary, hypothesis: {type: non_inferiority, margin: 0.049}}
  e97: {metric: auc, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.051}}
  e98: {metric: f1, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.19}}
  e99: {metric: brier, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.057}}
  e100: {metric: ece, model: a, between: arms, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e101: {metric: sensitivity, model: a, between: arms, scale: ratio, interval: miettinen_nurminen, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e102: {metric: sensitivity, model: a, between: arms, scale: ratio, interval: guarded_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e103: {metric: sensitivity, model: a, between: arms, scale: ratio, interval: log_wald, role: primary, hypothesis: {type: non_inferiority, margin: 0.79}}
  e104: {metric: auc, model: a, between: arms, scale: ratio, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e105: {metric: auc, model: a, between: arms, scale: ratio, interval: delong, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e106: {metric: auc, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e107: {metric: f1, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.79}}
  e108: {metric: brier, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 1.5}}
  e109: {metric: ece, model: a, between: arms, scale: ratio, interval: opposite_limits}
  e110: {metric: auc, model: a, versus: b, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 0.0078}}
  e111: {metric: brier, model: a, versus: b, scale: ratio, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority}}
  e112: {metric: auc, model: a, between: arms, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 0.048}}
  e113: {metric: brier, model: a, between: arms, scale: ratio, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 1.4}}
  e114: {metric: auc, model: a, versus: b, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 0.0069}}
  e115: {metric: brier, model: a, versus: b, scale: ratio, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 1.1}}
  e116: {metric: auc, model: a, between: arms, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 0.038}}
  e117: {metric: brier, model: a, between: arms, scale: ratio, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 1.4}}
  e118: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: bootstrap_wilson, role: primary, hypothesis: {type: superiority, goal: 0.808}}
  e119: {metric: sensitivity, model: a, versus: b, role: primary, hypothesis: {type: superiority, test: mcnemar_exact}}
  e120: {metric: specificity, model: a, versus: b, role: primary, hypothesis: {type: superiority, test: mcnemar_exact}}
  e121: {metric: sensitivity, model: a, between: arms, role: primary, hypothesis: {type: superiority, test: fisher_exact}}
  e122: {metric: specificity, model: a, between: arms, role: primary, hypothesis: {type: superiority, test: fisher_exact}}
