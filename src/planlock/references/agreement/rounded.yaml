# Written by tools/references/agreement.R.
format: 1
study: {id: rounded, title: Reference cases}
data: {file: pairs.csv, id: id}
reference: {value: whole_x}
models: {a: {value: whole_y}}
endpoints:
  e1: {metric: passing_bablok_slope, interval: corrected_rank, role: primary, hypothesis: {type: equivalence, margin: 0.16}}
  e2: {metric: passing_bablok_intercept, interval: rank_mover, role: primary, hypothesis: {type: equivalence, margin: 2.1}}
  e3: {metric: passing_bablok_intercept, interval: sandwich}
  e4: {metric: passing_bablok_slope, interval: sandwich}
