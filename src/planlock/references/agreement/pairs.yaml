# Written by tools/references/agreement.R.
format: 1
study: {id: pairs, title: Reference cases}
data: {file: pairs.csv, id: id}
reference: {value: x}
models: {a: {value: y}}
subgroups: {site: {column: site, levels: [1, 2, 3, 4, 5, 6], pool: random_effects, endpoints: [e33]}}
endpoints:
  e1: {metric: lower_agreement_limit, interval: noncentral_t, role: primary, hypothesis: {type: superiority, goal: -1.1}}
  e2: {metric: lower_agreement_limit, interval: bland_altman, role: primary, hypothesis: {type: superiority, goal: -1.07}}
  e3: {metric: lower_agreement_limit, interval: mover, role: primary, hypothesis: {type: superiority, goal: -1.09}}
  e4: {metric: lower_agreement_limit, interval: mover_kurtosis, role: primary, hypothesis: {type: superiority, goal: -1.1}}
  e5: {metric: upper_agreement_limit, interval: noncentral_t, role: primary, hypothesis: {type: superiority, goal: 1.46}}
  e6: {metric: upper_agreement_limit, interval: bland_altman, role: primary, hypothesis: {type: superiority, goal: 1.43}}
  e7: {metric: upper_agreement_limit, interval: mover, role: primary, hypothesis: {type: superiority, goal: 1.46}}
  e8: {metric: upper_agreement_limit, interval: mover_kurtosis, role: primary, hypothesis: {type: superiority, goal: 1.47}}
  e9: {metric: within_tolerance, interval: wilson, tolerance: 0.5, relative: false, role: primary, hypothesis: {type: superiority, goal: 0.504}}
  e10: {metric: within_tolerance, interval: wilson, tolerance: 0.1, relative: true, role: primary, hypothesis: {type: superiority, goal: 0.537}}
  e11: {metric: icc, interval: f, role: primary, hypothesis: {type: superiority, goal: 0.956}}
  e12: {metric: ccc, interval: fisher_z, role: primary, hypothesis: {type: superiority, goal: 0.96}}
  e13: {metric: pearson, interval: fisher_z, role: primary, hypothesis: {type: superiority, goal: 0.97}}
  e14: {metric: deming_intercept, interval: jackknife, error_ratio: 1}
  e15: {metric: deming_slope, interval: jackknife, error_ratio: 1}
  e16: {metric: deming_intercept, interval: jackknife, error_ratio: 4}
  e17: {metric: deming_slope, interval: jackknife, error_ratio: 4}
  e18: {metric: icc, interval: jackknife_z}
  e19: {metric: ccc, interval: jackknife_z}
  e20: {metric: pearson, interval: jackknife_z}
  e21: {metric: deming_intercept, interval: leverage_jackknife}
  e22: {metric: deming_slope, interval: leverage_jackknife}
  e23: {metric: icc, interval: sandwich_z, role: primary, hypothesis: {type: superiority, goal: 0.96}}
  e24: {metric: ccc, interval: sandwich_z, role: primary, hypothesis: {type: superiority, goal: 0.96}}
  e25: {metric: passing_bablok_intercept}
  e26: {metric: passing_bablok_intercept, interval: rank, role: primary, hypothesis: {type: equivalence, margin: 0.61}}
  e27: {metric: passing_bablok_slope}
  e28: {metric: passing_bablok_slope, interval: rank, role: primary, hypothesis: {type: equivalence, margin: 0.16}}
  e29: {metric: passing_bablok_slope, interval: corrected_rank, role: primary, hypothesis: {type: equivalence, margin: 0.16}}
  e30: {metric: passing_bablok_intercept, interval: rank_mover, role: primary, hypothesis: {type: equivalence, margin: 0.66}}
  e31: {metric: passing_bablok_intercept, interval: sandwich}
  e32: {metric: passing_bablok_slope, interval: sandwich}
  e33: {metric: pearson, interval: fisher_z}
