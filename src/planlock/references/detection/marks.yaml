# Written by tools/references/detection.R.
format: 1
study: {id: marks, title: Reference cases}
data: {file: scans.csv, id: id}
reference: {lesions: {file: lesions.csv, id: id, case: case}}
models: {a: {marks: {file: a.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}, b: {marks: {file: b.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: cpm, model: a}
  e2: {metric: sensitivity_at_false_positives, target: 0.3, model: a}
  e3: {metric: false_positives_per_case, model: a, interval: jackknife_log, role: primary, hypothesis: {type: superiority, goal: 0.823}}
  e4: {metric: afroc, model: a, interval: capped_logit, role: primary, hypothesis: {type: superiority, goal: 0.708}}
  e5: {metric: wafroc, model: a, interval: jackknife, role: primary, hypothesis: {type: superiority, goal: 0.727}}
  e6: {metric: false_positives_per_case, model: a, interval: jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.27}}
  e7: {metric: wafroc, model: a, interval: mover, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.044}}
  e8: {metric: false_positives_per_case, model: a, interval: jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 1.5}}
  e9: {metric: wafroc, model: a, interval: mover, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
  e10: {metric: lesion_sensitivity, model: a, interval: jackknife_logit, role: primary, hypothesis: {type: superiority, goal: 0.735}}
  e11: {metric: lesion_sensitivity, model: a, interval: rao_scott, scale: difference, versus: b, role: primary, hypothesis: {type: superiority}}
  e12: {metric: lesion_sensitivity, model: a, interval: rao_scott, scale: ratio, versus: b, role: primary, hypothesis: {type: superiority}}
  e13: {metric: lesion_sensitivity, model: a, interval: adjusted_jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: superiority}}
  e14: {metric: wafroc, model: a, interval: adjusted_jackknife, scale: difference, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.045}}
  e15: {metric: lesion_sensitivity, model: a, interval: adjusted_jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: superiority}}
  e16: {metric: wafroc, model: a, interval: adjusted_jackknife, scale: ratio, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
