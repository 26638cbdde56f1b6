# A prognostic model with censored follow-up and a competing event, on synthetic data.
format: 1
study:
  id: prognosis
  title: External validation of a recurrence model (synthetic data)
  intended_use: To offer closer follow-up to patients whose risk of recurrence within five years is at least 20%.
  data_source: Synthetic. No real person is in this study.

data: {file: test-set.csv, id: patient, subject_name: patient}

reference:
  column: status
  time: days
  time_unit: days
  event: [recurrence]
  competing: [death]              # a death without recurrence
  censored: [censored]

models:
  model:
    probability: {730: risk_2y, 1826: risk_5y}      # one column for each horizon
    operating_point: {threshold: 0.2}
    bands: {cuts: [0.1, 0.3], names: [low, medium, high]}
  stage: {score: stage}

endpoints:
  auc:
    role: primary
    metric: auc
    model: model
    horizon: 1826
    hypothesis: {type: superiority, goal: 0.72}
    assume: {value: 0.78}
  gain:
    role: secondary               # tested only if the primary hypothesis is met
    metric: auc
    model: model
    versus: stage
    horizon: 1826
    hypothesis: {type: superiority}
    assume: {value: 0.78, versus: 0.70, correlation: 0.6}
  early_auc: {metric: auc, model: model, horizon: 730}
  observed_expected: {metric: observed_expected, model: model, horizon: 1826}
  slope: {metric: calibration_slope, model: model, horizon: 1826}
  brier: {metric: brier, model: model, horizon: 1826}
  sensitivity: {metric: sensitivity, model: model, horizon: 1826}
  net_benefit: {metric: net_benefit, model: model, horizon: 1826, risk_threshold: 0.2}
  high_risk: {metric: band_risk, model: model, band: high, horizon: 1826}

subgroups:
  hospital: {column: hospital, levels: [city, district], endpoints: [auc, observed_expected]}

sample_size:
  follow_up: {time: 1826, risk: 0.25, competing_risk: 0.07, shortest: 700, longest: 3300}
