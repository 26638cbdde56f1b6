# Written by tools/references/core.R.
format: 1
study: {id: benjamini_hochberg, title: Reference cases}
data: {file: rows.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: risk_a, operating_point: {threshold: 0.77}}, b: {probability: risk_b, operating_point: {threshold: 0.77}}}
testing: {subgroups: benjamini_hochberg}
subgroups: {site: {column: site, levels: [east, north, south], claim: true}}
endpoints:
  e1: {metric: accuracy, model: a, interval: clopper_pearson, role: primary, hypothesis: {type: superiority, goal: 0.62}}
