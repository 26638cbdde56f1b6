# Written by tools/references/survival.R.
format: 1
study: {id: single-event, title: Reference cases}
data: {file: subjects.csv, id: id}
arms: {column: arm, test: 1, control: 0}
reference: {column: status, time: time, event: [1], censored: [0, 2]}
models: {a: {probability: a, operating_point: {threshold: 0.3}, bands: {cuts: [0.4], names: [low, high]}}, b: {probability: b, operating_point: {threshold: 0.3}}}
endpoints:
  e1: {metric: harrell_c, model: a, interval: ipcw_wald}
  e2: {metric: uno_c, horizon: 20, model: a}
  e3: {metric: survival, horizon: 20}
  e4: {metric: rmst, horizon: 20, interval: ipcw_wald}
  e5: {metric: hazard_ratio, model: a, bands: [high, low], interval: cox_robust}
  e6: {metric: hazard_ratio, between: arms, stratify: [stage], adjust: {numeric: [age]}}
  e7: {metric: hazard_ratio, role: primary, hypothesis: {type: superiority, test: log_rank}, between: arms}
