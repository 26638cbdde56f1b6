# Written by tools/references/agreement.R.
format: 1
study: {id: repeated, title: Reference cases}
data: {file: pairs.csv, id: id, cluster: subject}
reference: {value: x}
models: {a: {value: y}}
endpoints:
  e1: {metric: lower_agreement_limit, interval: mover, role: primary, hypothesis: {type: superiority, goal: -1.13}}
  e2: {metric: lower_agreement_limit, interval: mover_kurtosis, role: primary, hypothesis: {type: superiority, goal: -1.15}}
  e3: {metric: upper_agreement_limit, interval: mover, role: primary, hypothesis: {type: superiority, goal: 1.48}}
  e4: {metric: upper_agreement_limit, interval: mover_kurtosis, role: primary, hypothesis: {type: superiority, goal: 1.5}}
  e5: {metric: icc, interval: jackknife_z}
  e6: {metric: ccc, interval: jackknife_z}
  e7: {metric: pearson, interval: jackknife_z}
  e8: {metric: deming_intercept, interval: jackknife}
  e9: {metric: deming_intercept, interval: leverage_jackknife}
  e10: {metric: deming_slope, interval: jackknife}
  e11: {metric: deming_slope, interval: leverage_jackknife}
  e12: {metric: passing_bablok_intercept, interval: sandwich}
  e13: {metric: passing_bablok_slope, interval: sandwich}
