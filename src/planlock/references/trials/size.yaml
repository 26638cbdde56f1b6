# Written by tools/references/trials.R.
format: 1
study: {id: size, title: Reference cases}
data: {file: trial.csv, id: id}
arms: {column: arm, test: 1, control: 0, randomised_by: ward}
sample_size: {cluster_size: 20, icc: 0.05, power: 0.9}
endpoints:
  e1: {role: primary, metric: mean, column: score, better: higher, between: arms, hypothesis: {type: superiority}, assume: {value: 21, versus: 20, sd: 3}}
