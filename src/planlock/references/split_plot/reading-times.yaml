# Written by tools/references/split_plot.R.
format: 1
study: {id: reading-times, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader, reading_design: incomplete}
arms: {column: arm, test: test, control: control}
models: {readers: {measures: {time: seconds}}}
endpoints:
  e1: {metric: mean, measure: time, better: lower, where: {arm: [control]}, readers: random, interval: obuchowski_rockette_skew, role: primary, hypothesis: {type: superiority, goal: 78.5}}
  e2: {metric: mean, measure: time, better: lower, where: {arm: [control]}, readers: fixed, interval: obuchowski_rockette_skew, role: primary, hypothesis: {type: superiority, goal: 70.9}}
