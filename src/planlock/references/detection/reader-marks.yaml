# Written by tools/references/detection.R.
format: 1
study: {id: reader-marks, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader}
reference: {lesions: {file: lesions.csv, id: id, case: case}}
arms: {column: arm, test: test, control: control}
models: {readers: {marks: {file: readers.csv, case: case, score: score, lesion: lesion}, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: wafroc, between: arms, interval: obuchowski_rockette, role: primary, hypothesis: {type: non_inferiority, margin: 0.049}}
  e2: {metric: false_positives_per_case, where: {arm: test}, readers: random, interval: obuchowski_rockette_log, role: primary, hypothesis: {type: superiority, goal: 0.792}}
  e3: {metric: false_positives_per_case, where: {arm: test}, readers: fixed, interval: obuchowski_rockette_log, role: primary, hypothesis: {type: superiority, goal: 0.789}}
