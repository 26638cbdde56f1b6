# Written by tools/references/weights.R.
format: 1
study: {id: measures, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {measures: {dice: a}}}
endpoints:
  e1: {metric: mean, measure: dice, model: a, interval: guarded_survey_beta, role: primary, hypothesis: {type: superiority, goal: 0.349}}
