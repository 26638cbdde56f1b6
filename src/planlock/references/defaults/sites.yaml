# Written by tools/references/defaults.R.
format: 1
study: {id: sites, title: Reference cases}
data: {file: sites.csv, independent: true}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {label: called, positive: [1], negative: [0]}}
subgroups: {site: {column: site, levels: [site1, site2, site3, site4, site5], heterogeneity: true}}
endpoints:
  e1: {metric: sensitivity, role: primary, hypothesis: {type: superiority, goal: 0.7}}
