# Written by tools/references/weights.R.
format: 1
study: {id: stratified-guarded-survey-t, title: Reference cases}
data: {file: subjects.csv, id: id, weight: weight, stratum: stratum}
reference: {column: truth, positive: [1], negative: [0]}
models: {a: {probability: a, operating_point: {threshold: 0.5}, bands: {cuts: [0.25, 0.6], names: [low, medium, high]}}, b: {probability: b, operating_point: {threshold: 0.5}}, c: {probability: c, operating_point: {threshold: 0.5}}}
subgroups: {site_sensitivity: {column: site, levels: [north, south], endpoints: [e1], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e1: guarded_survey_t}}, site_auc: {column: site, levels: [north, south], endpoints: [e2], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e2: guarded_survey_t}}, site_partial_auc: {column: site, levels: [north, south], endpoints: [e3], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e3: guarded_survey_t}}, site_brier: {column: site, levels: [north, south], endpoints: [e4], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e4: guarded_survey_t}}, site_calibration_intercept: {column: site, levels: [north, south], endpoints: [e5], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e5: guarded_survey_t}}, site_standardised_net_benefit: {column: site, levels: [north, south], endpoints: [e6], hypothesis: {type: equivalence, margin: 0.2}, intervals: {e6: guarded_survey_t}}}
endpoints:
  e1: {metric: sensitivity, model: a, role: primary, hypothesis: {type: superiority, goal: 0.01}}
  e2: {metric: auc, model: a, role: primary, hypothesis: {type: superiority, goal: 0.01}}
  e3: {metric: partial_auc, min_specificity: 0.77, model: a, role: primary, hypothesis: {type: superiority, goal: 0.01}}
  e4: {metric: brier, model: a, role: primary, hypothesis: {type: superiority, goal: 0.9}}
  e5: {metric: calibration_intercept, model: a, role: primary, hypothesis: {type: equivalence, margin: 1}}
  e6: {metric: standardised_net_benefit, risk_threshold: 0.5, model: a, role: primary, hypothesis: {type: superiority, goal: 0.01}}
