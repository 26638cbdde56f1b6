# Written by tools/references/weights.R.
format: 1
study: {id: clustered-survey-t, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum, cluster: patient}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
subgroups: {site_sensitivity: {column: site, levels: [north, south], endpoints: [e1], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e1: survey_t}}}
endpoints:
  e1: {metric: sensitivity, model: a, role: primary, hypothesis: {type: superiority, goal: 0.01}}
