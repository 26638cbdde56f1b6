# Written by tools/references/agreement.R.
format: 1
study: {id: repeated-models, title: Reference cases}
data: {file: pairs.csv, id: id, cluster: subject}
reference: {value: x}
models: {a: {value: y}, b: {value: y2}}
endpoints:
  e1: {metric: ccc, interval: delta_method, model: a, versus: b}
  e2: {metric: ccc, interval: profile_z, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.0019}}
  e3: {metric: pearson, interval: delta_method, model: a, versus: b}
  e4: {metric: pearson, interval: profile_z, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.0033}}
  e5: {metric: upper_agreement_limit, interval: satterthwaite_jackknife, model: a, versus: b}
  e6: {metric: deming_slope, interval: satterthwaite_jackknife, model: a, versus: b}
  e7: {metric: icc, interval: jackknife, model: a, versus: b}
