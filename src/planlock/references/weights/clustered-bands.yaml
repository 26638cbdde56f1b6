# Written by tools/references/weights.R.
format: 1
study: {id: clustered-bands, title: Reference cases}
data: {file: subjects.csv, id: id, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
endpoints:
  e1: {metric: net_benefit, model: a, risk_threshold: 0.3, prevalence: 0.2, role: primary, hypothesis: {type: superiority, goal: -0.0378}}
