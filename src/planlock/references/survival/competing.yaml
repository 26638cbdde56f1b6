# Written by tools/references/survival.R.
format: 1
study: {id: competing, title: Reference cases}
data: {file: subjects.csv, id: id}
arms: {column: arm, test: 1, control: 0}
reference: {column: status, time: time, event: [1], censored: [0], competing: [2]}
models: {a: {probability: a, operating_point: {threshold: 0.3}, bands: {cuts: [0.4], names: [low, high]}}, b: {probability: b, operating_point: {threshold: 0.3}}}
endpoints:
  e1: {metric: auc, horizon: 20, model: a, interval: ipcw_wald}
  e2: {metric: auc, horizon: 20, model: a, interval: ipcw_wald, versus: b}
  e3: {metric: brier, horizon: 20, model: a, interval: ipcw_wald}
  e4: {metric: brier, horizon: 20, model: a, interval: ipcw_wald, versus: b}
  e5: {metric: band_risk, horizon: 20, model: a, band: high, interval: ipcw_wald}
  e6: {metric: hazard_ratio, between: arms}
  e7: {metric: uno_c, horizon: 20, model: a}
  e8: {metric: auc, horizon: 20, model: a}
  e9: {metric: brier, horizon: 20, model: a}
  e10: {metric: rmst, horizon: 20}
  e11: {metric: observed_expected, horizon: 20, model: a}
  e12: {metric: calibration_slope, horizon: 20, model: a}
  e13: {metric: net_benefit, horizon: 20, model: a, risk_threshold: 0.3}
  e14: {metric: sensitivity, horizon: 20, model: a}
  e15: {metric: specificity, horizon: 20, model: a}
  e16: {metric: ppv, horizon: 20, model: a}
  e17: {metric: npv, horizon: 20, model: a}
  e18: {metric: cumulative_incidence, horizon: 20}
  e19: {metric: auc, horizon: 20, model: a, versus: b, scale: difference, interval: ipcw_wald}
  e20: {metric: auc, horizon: 20, model: a, versus: b, scale: difference, interval: ipcw_t}
  e21: {metric: auc, horizon: 20, model: a, versus: b, scale: ratio, interval: ipcw_wald}
  e22: {metric: auc, horizon: 20, model: a, versus: b, scale: ratio, interval: ipcw_t}
  e23: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: ipcw_wald}
  e24: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: ipcw_t}
  e25: {metric: cumulative_incidence, horizon: 20, between: arms, scale: difference, interval: rothman_mover}
  e26: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: ipcw_wald}
  e27: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: ipcw_t}
  e28: {metric: cumulative_incidence, horizon: 20, between: arms, scale: ratio, interval: rothman_mover}
