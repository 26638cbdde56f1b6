# Written by tools/references/survival.R.
format: 1
study: {id: size, title: Reference cases}
data: {file: subjects.csv, id: id}
arms: {column: arm, test: 1, control: 0}
reference: {column: status, time: time, event: [1], censored: [0, 2]}
sample_size: {power: 0.9, allocation: 2, follow_up: {time: 24, risk: 0.4, shortest: 12, longest: 36}}
endpoints:
  e1: {metric: hazard_ratio, role: primary, hypothesis: {type: superiority}, assume: {value: 0.7}, between: arms}
