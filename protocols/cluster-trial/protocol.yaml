# A cluster-randomised trial with covariate adjustment, on synthetic data.
format: 1
study:
  id: cluster-trial
  title: A sepsis alert on medical wards, randomised by ward (synthetic data)
  intended_use: To alert ward staff to patients who may have sepsis, so that antibiotics are given sooner.
  data_source: Synthetic. No real person is in this study.

data:
  file: test-set.csv
  id: patient
  subject_name: patient
  on_missing: exclude             # a tipping-point analysis shows what the missing outcomes could change
  exclude:
    - {reason: Opted out of data use, where: {opted_out: [yes]}}

arms: {column: arm, test: alert, control: usual care, randomised_by: ward}

baseline:
  Age in years: {column: age}
  Hospital: {column: hospital, levels: [north, south]}

endpoints:
  timely_antibiotics:
    title: Antibiotics within three hours
    role: primary
    metric: proportion
    event: {timely_antibiotics: [1]}
    better: higher
    between: arms
    adjust: {numeric: [age, severity], categorical: [hospital]}
    hypothesis: {type: superiority}
    assume: {value: 0.64, versus: 0.50}
  length_of_stay:
    title: Mean length of stay
    role: secondary
    metric: mean
    column: stay_days
    unit: days
    better: lower
    between: arms
    adjust: {numeric: [age, severity], categorical: [hospital]}
    hypothesis: {type: non_inferiority, margin: 1.5, rationale: A longer stay would offset the benefit.}
    assume: {value: 8, versus: 8, sd: 4}
  unadjusted_odds:
    title: Antibiotics within three hours
    metric: proportion
    event: {timely_antibiotics: [1]}
    better: higher
    between: arms
    scale: odds_ratio
  emergency_calls:
    title: Rate of emergency calls
    metric: rate
    column: emergency_calls
    exposure: stay_days
    per: 1000
    better: lower
    between: arms
    scale: ratio

subgroups:
  hospital: {column: hospital, levels: [north, south], heterogeneity: true}

sample_size: {subjects: 1440, cluster_size: 40, cluster_size_sd: 15, icc: 0.03, dropout: 0.04}
