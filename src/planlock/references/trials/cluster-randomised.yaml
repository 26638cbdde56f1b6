# Written by tools/references/trials.R.
format: 1
study: {id: cluster-randomised, title: Reference cases}
data: {file: trial.csv, id: id}
arms: {column: arm, test: 1, control: 0, randomised_by: ward}
endpoints:
  e1: {metric: proportion, between: arms, scale: difference, better: higher, interval: cr2, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.097}}
  e2: {metric: mean, between: arms, scale: difference, better: higher, interval: cr2, column: score, role: primary, hypothesis: {type: superiority}}
