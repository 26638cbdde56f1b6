# Written by tools/references/detection.R.
format: 1
study: {id: marks-clustered, title: Reference cases}
data: {file: scans.csv, id: id, cluster: patient}
reference: {lesions: {file: lesions.csv, id: id, case: case}}
models: {a: {marks: {file: a.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}, b: {marks: {file: b.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: false_positives_per_case, model: a, interval: jackknife_log, role: primary, hypothesis: {type: superiority, goal: 0.82}}
  e2: {metric: afroc, model: a, interval: capped_logit, role: primary, hypothesis: {type: superiority, goal: 0.687}}
  e3: {metric: wafroc, model: a, interval: jackknife, role: primary, hypothesis: {type: superiority, goal: 0.733}}
  e4: {metric: false_positives_per_case, model: a, interval: jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.26}}
  e5: {metric: wafroc, model: a, interval: mover, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.034}}
  e6: {metric: false_positives_per_case, model: a, interval: jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 1.5}}
  e7: {metric: wafroc, model: a, interval: mover, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.96}}
  e8: {metric: lesion_sensitivity, model: a, interval: adjusted_jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: superiority}}
  e9: {metric: wafroc, model: a, interval: adjusted_jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.037}}
  e10: {metric: lesion_sensitivity, model: a, interval: adjusted_jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: superiority}}
  e11: {metric: wafroc, model: a, interval: adjusted_jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
