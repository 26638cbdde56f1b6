# Written by tools/references/detection.R.
format: 1
study: {id: marks-clustered-arms, title: Reference cases}
data: {file: scans.csv, id: id, cluster: patient}
reference: {lesions: {file: lesions.csv, id: id, case: case}}
models: {a: {marks: {file: a.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}, b: {marks: {file: b.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}}
arms: {column: arm, test: test, control: control}
endpoints:
  e1: {metric: false_positives_per_case, model: a, interval: jackknife, scale: difference, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.38}}
  e2: {metric: wafroc, model: a, interval: mover, scale: difference, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.087}}
  e3: {metric: false_positives_per_case, model: a, interval: jackknife, scale: ratio, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 1.8}}
  e4: {metric: wafroc, model: a, interval: mover, scale: ratio, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.9}}
