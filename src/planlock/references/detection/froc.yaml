# Written by tools/references/detection.R.
format: 1
study: {id: froc, title: Reference cases}
data: {file: froc-cases.csv, id: id}
models: {a: {marks: {file: froc-marks.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}}
reference: {lesions: {file: froc-lesions.csv, id: id, case: case}}
endpoints:
  e1: {metric: cpm, interval: jackknife}
  e2: {metric: sensitivity_at_false_positives, target: 0.25, interval: jackknife}
