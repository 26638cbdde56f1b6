# Written by tools/references/mean_ratios.R.
format: 1
study: {id: arms, title: Reference cases}
data: {file: durations.csv, id: id}
arms: {column: arm, test: test, control: control}
endpoints:
  e1: {column: a, between: arms, metric: mean, scale: ratio, better: lower, interval: guarded_t, role: primary, hypothesis: {type: non_inferiority, margin: 1.6}}
