# Written by tools/references/core.R.
format: 1
study: {id: binary-clustered, title: Reference cases}
data: {file: rows.csv, id: id, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: recall_at_k, k: 2, query: patient, model: a}
  e2: {metric: sensitivity, model: a, interval: korn_graubard, role: primary, hypothesis: {type: superiority, goal: 0.78}}
  e3: {metric: sensitivity, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.778}}
  e4: {metric: npv, model: a, interval: korn_graubard, role: primary, hypothesis: {type: superiority, goal: 0.796}}
  e5: {metric: npv, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.794}}
  e6: {metric: auc, model: a, interval: obuchowski, role: primary, hypothesis: {type: superiority, goal: 0.904}}
  e7: {metric: auc, model: a, interval: obuchowski_logit, role: primary, hypothesis: {type: superiority, goal: 0.879}}
  e8: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: profile_score, role: primary, hypothesis: {type: superiority, goal: 0.788}}
  e9: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: profile_score, role: primary, hypothesis: {type: superiority, goal: 0.77}}
  e10: {metric: average_precision, model: a, interval: guarded_beta, role: primary, hypothesis: {type: superiority, goal: 0.882}}
  e11: {metric: partial_auc, min_specificity: 0.77, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.152}}
  e12: {metric: kappa, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.594}}
  e13: {metric: mcc, model: a, interval: guarded_wilson, role: primary, hypothesis: {type: superiority, goal: 0.596}}
  e14: {metric: lr_positive, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 3.41}}
  e15: {metric: ppv, prevalence: 0.1, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.275}}
  e16: {metric: lr_negative, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.264}}
  e17: {metric: npv, prevalence: 0.1, model: a, interval: koopman, role: primary, hypothesis: {type: superiority, goal: 0.972}}
  e18: {metric: balanced_accuracy, model: a, interval: mee, role: primary, hypothesis: {type: superiority, goal: 0.795}}
  e19: {metric: f1, model: a, interval: jaccard_wilson, role: primary, hypothesis: {type: superiority, goal: 0.779}}
  e20: {metric: brier, model: a, interval: t, role: primary, hypothesis: {type: superiority, goal: 0.2}}
  e21: {metric: calibration_slope, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 0.91}}
  e22: {metric: calibration_intercept, model: a, interval: t, role: primary, hypothesis: {type: equivalence, margin: 1.9}}
  e23: {metric: observed_expected, model: a, interval: log_t, role: primary, hypothesis: {type: equivalence, margin: 0.38}}
  e24: {metric: log_loss, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.599}}
  e25: {metric: net_benefit, risk_threshold: 0.3, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.204}}
  e26: {metric: observed_expected, model: a, interval: hall, role: primary, hypothesis: {type: equivalence, margin: 0.39}}
  e27: {metric: standardised_net_benefit, risk_threshold: 0.3, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.505}}
  e28: {metric: ece, model: a, interval: folded_normal, role: primary, hypothesis: {type: superiority, goal: 0.255}}
  e29: {metric: sensitivity, model: a, versus: b, interval: clustered_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.082}}
  e30: {metric: auc, model: a, versus: b, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.015}}
  e31: {metric: auc, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.019}}
  e32: {metric: f1, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.037}}
  e33: {metric: brier, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.019}}
  e34: {metric: ece, model: a, versus: b, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 0.17}}
  e35: {metric: sensitivity, model: a, versus: b, scale: ratio, interval: clustered_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.91}}
  e36: {metric: auc, model: a, versus: b, scale: ratio, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.98}}
  e37: {metric: auc, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.98}}
  e38: {metric: f1, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.96}}
  e39: {metric: brier, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 1.1}}
  e40: {metric: ece, model: a, versus: b, scale: ratio, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 2}}
  e41: {metric: sensitivity, model: a, between: arms, interval: clustered_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.23}}
  e42: {metric: auc, model: a, between: arms, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.054}}
  e43: {metric: auc, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.058}}
  e44: {metric: f1, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e45: {metric: brier, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.067}}
  e46: {metric: ece, model: a, between: arms, interval: opposite_limits, role: primary, hypothesis: {type: non_inferiority, margin: 0.22}}
  e47: {metric: sensitivity, model: a, between: arms, scale: ratio, interval: clustered_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.75}}
  e48: {metric: auc, model: a, between: arms, scale: ratio, interval: obuchowski, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
  e49: {metric: auc, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
  e50: {metric: f1, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e51: {metric: brier, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 1.6}}
  e52: {metric: ece, model: a, between: arms, scale: ratio, interval: opposite_limits}
  e53: {metric: auc, model: a, versus: b, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 0.014}}
  e54: {metric: brier, model: a, versus: b, scale: ratio, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 1.1}}
  e55: {metric: auc, model: a, between: arms, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 0.049}}
  e56: {metric: brier, model: a, between: arms, scale: ratio, interval: bootstrap_percentile, role: primary, hypothesis: {type: non_inferiority, margin: 1.4}}
  e57: {metric: auc, model: a, versus: b, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 0.011}}
  e58: {metric: brier, model: a, versus: b, scale: ratio, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 1.1}}
  e59: {metric: auc, model: a, between: arms, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 0.042}}
  e60: {metric: brier, model: a, between: arms, scale: ratio, interval: bootstrap_bca, role: primary, hypothesis: {type: non_inferiority, margin: 1.4}}
  e61: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: bootstrap_wilson, role: primary, hypothesis: {type: superiority, goal: 0.795}}
  e62: {metric: sensitivity, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.794}}
  e63: {metric: specificity, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.765}}
  e64: {metric: ppv, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.738}}
  e65: {metric: npv, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.812}}
  e66: {metric: accuracy, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.806}}
  e67: {metric: proportion, event: {truth: [1]}, better: lower, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.56}}
  e68: {metric: ppv, prevalence: 0.1, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.29}}
  e69: {metric: npv, prevalence: 0.1, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.973}}
  e70: {metric: balanced_accuracy, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.808}}
  e71: {metric: f1, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.782}}
  e72: {metric: mcc, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.611}}
  e73: {metric: kappa, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.607}}
  e74: {metric: lr_positive, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 3.68}}
  e75: {metric: lr_negative, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.246}}
  e76: {metric: auc, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.899}}
  e77: {metric: partial_auc, min_specificity: 0.77, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.165}}
  e78: {metric: average_precision, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.895}}
  e79: {metric: sensitivity_at_specificity, target: 0.8, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.815}}
  e80: {metric: specificity_at_sensitivity, target: 0.8, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.826}}
  e81: {metric: recall_at_k, k: 2, query: patient, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.902}}
  e82: {metric: brier, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.203}}
  e83: {metric: log_loss, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.584}}
  e84: {metric: net_benefit, risk_threshold: 0.3, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.204}}
  e85: {metric: standardised_net_benefit, risk_threshold: 0.3, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.529}}
  e86: {metric: calibration_slope, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: equivalence, margin: 1.2}}
  e87: {metric: calibration_intercept, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: equivalence, margin: 1.9}}
  e88: {metric: observed_expected, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: equivalence, margin: 0.39}}
  e89: {metric: ece, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.258}}
