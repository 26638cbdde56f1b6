# Written by tools/references/survival.R.
format: 1
study: {id: clustered, title: Reference cases}
data: {file: subjects.csv, id: id, cluster: site}
arms: {column: arm, test: 1, control: 0}
reference: {column: status, time: time, event: [1], censored: [0], competing: [2]}
models: {a: {probability: a, operating_point: {threshold: 0.3}, bands: {cuts: [0.4], names: [low, high]}}, b: {probability: b, operating_point: {threshold: 0.3}}}
endpoints:
  e1: {metric: hazard_ratio, adjust: {categorical: [stage]}, between: arms}
  e2: {metric: uno_c, horizon: 20, model: a}
  e3: {metric: auc, horizon: 20, model: a}
  e4: {metric: brier, horizon: 20, model: a}
  e5: {metric: rmst, horizon: 20}
  e6: {metric: observed_expected, horizon: 20, model: a}
  e7: {metric: calibration_slope, horizon: 20, model: a}
  e8: {metric: net_benefit, horizon: 20, model: a, risk_threshold: 0.3}
  e9: {metric: sensitivity, horizon: 20, model: a}
  e10: {metric: specificity, horizon: 20, model: a}
  e11: {metric: ppv, horizon: 20, model: a}
  e12: {metric: npv, horizon: 20, model: a}
  e13: {metric: cumulative_incidence, horizon: 20}
  e14: {metric: auc, horizon: 20, model: a, versus: b, scale: difference, interval: ipcw_wald}
  e15: {metric: auc, horizon: 20, model: a, versus: b, scale: difference, interval: ipcw_t}
  e16: {metric: auc, horizon: 20, model: a, versus: b, scale: ratio, interval: ipcw_wald}
  e17: {metric: auc, horizon: 20, model: a, versus: b, scale: ratio, interval: ipcw_t}
  e18: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: ipcw_wald}
  e19: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: ipcw_t}
  e20: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: rothman_mover}
  e21: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: ipcw_wald}
  e22: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: ipcw_t}
  e23: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: rothman_mover}
