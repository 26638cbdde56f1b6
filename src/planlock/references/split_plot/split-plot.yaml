# Written by tools/references/split_plot.R.
format: 1
study: {id: split-plot, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader, reading_design: incomplete}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {readers: {score: rating, operating_point: {threshold: 0}}, ai: {score: ai, standalone: true}}
endpoints:
  e1: {metric: auc, model: readers, between: arms, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e2: {metric: auc, model: readers, between: arms, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: non_inferiority, margin: 0.0034}}
  e3: {metric: sensitivity_at_reader_specificity, model: ai, versus: readers, where: {arm: [control]}}
  e4: {metric: specificity_at_reader_sensitivity, model: ai, versus: readers, where: {arm: [control]}}
