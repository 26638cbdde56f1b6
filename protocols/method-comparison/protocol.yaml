# A measurement device against a reference method, with pooling over sites, on synthetic data.
format: 1
study:
  id: method-comparison
  title: Automated ejection fraction against a core laboratory (synthetic data)
  intended_use: To measure the left ventricular ejection fraction in adult echocardiograms.
  data_source: Synthetic. No real person is in this study.

data: {file: test-set.csv, id: patient, subject_name: patient}
reference: {value: core_lab_ef}
models:
  device: {value: device_ef}

endpoints:
  lower_limit:
    role: primary
    metric: lower_agreement_limit
    hypothesis: {type: superiority, goal: -10}      # the lower limit is above -10 points
    assume: {value: -7.3, sd: 4}                    # `sd` is that of the differences
  upper_limit:
    role: primary
    metric: upper_agreement_limit
    hypothesis: {type: superiority, goal: 10}       # the upper limit is below 10 points
    assume: {value: 8.3, sd: 4}
  slope:
    role: secondary
    metric: deming_slope
    hypothesis: {type: equivalence, margin: 0.1, rationale: A slope from 0.9 to 1.1 moves a value of 50 by 5 at most.}
    assume: {value: 1, sd: 4}
  intercept: {metric: deming_intercept}
  rank_slope: {metric: passing_bablok_slope}
  bias: {metric: bias}
  within: {metric: within_tolerance, tolerance: 5}
  icc: {metric: icc}

subgroups:
  site: {column: site, levels: [A, B, C, D, E, F, G, H], endpoints: [bias, within], pool: random_effects}

sample_size:
  reference_values: {mean: 52, sd: 12}
