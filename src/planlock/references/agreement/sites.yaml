# Written by tools/references/agreement.R.
format: 1
study: {id: sites, title: Reference cases}
data: {file: sites.csv, id: id}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {score: score, operating_point: {threshold: 0.5}}}
subgroups: {site: {column: site, levels: [1, 2, 3, 4, 5, 6], pool: random_effects, endpoints: [e1, e2]}}
endpoints:
  e1: {metric: sensitivity}
  e2: {metric: auc}
