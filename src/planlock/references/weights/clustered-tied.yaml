# Written by tools/references/weights.R.
format: 1
study: {id: clustered-tied, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {tied_a: {score: tied_a}, tied_b: {score: tied_b}}
subgroups: {site: {column: site, levels: [north, south], endpoints: [e3], hypothesis: {type: equivalence, margin: 0.3}}}
endpoints:
  e1: {metric: sensitivity_at_specificity, target: 0.8, model: tied_a, versus: tied_b, scale: difference, interval: guarded_survey_t}
  e2: {metric: sensitivity_at_specificity, target: 0.8, model: tied_a, versus: tied_b, scale: ratio, interval: guarded_survey_t}
  e3: {metric: sensitivity_at_specificity, target: 0.8, model: tied_a, role: primary, hypothesis: {type: superiority, goal: 0.1}}
