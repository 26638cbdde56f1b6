# Screening with a composite reference, two analysis sets, and results by eye and by patient, on synthetic data.
format: 1
study:
  id: screening
  title: Referable retinopathy in primary care (synthetic data)
  intended_use: To find eyes that need referral among adults with diabetes who are screened in primary care.
  data_source: Synthetic. No real person is in this study.

data:
  file: test-set.csv
  id: image
  cluster: patient                # intervals allow for the correlation between a patient's eyes
  row_name: eye                   # the nouns of the report
  subject_name: patient
  on_indeterminate: worst_case    # an unsure clinician counts as right
  missing: [ungradable]
  levels:                         # any other value stops the run
    grade: [none, mild, moderate, severe]
    oedema: [no, yes]
  derive:
    referable: {any: [{grade: [moderate, severe]}, {oedema: [yes]}]}
  exclude:
    - {reason: Did not complete imaging, where: {completed: [no]}}

reference:
  column: referable
  positive: [1]
  negative: [0]
  description: An eye is referable if it has moderate or severe retinopathy, or macular oedema.

analysis_sets:                    # besides the full analysis set, which every other endpoint uses
  per_protocol:
    title: Per-protocol set
    exclude:
      - {reason: Graded more than 30 days after screening, where: {days_to_grading: {above: 30}}}

models:
  ai:
    version: "2.1"
    probability: ai_risk
    operating_point: {threshold: 0.2}
  clinician:
    label: clinician_call
    positive: [refer]
    negative: [no_refer]
    indeterminate: [unsure]

endpoints:
  sensitivity:
    role: primary
    metric: sensitivity
    model: ai
    hypothesis: {type: superiority, goal: 0.80, estimate_must_reach: 0.85}
    assume: {value: 0.91, source: Chosen for the example}
  specificity:
    role: primary
    metric: specificity
    model: ai
    hypothesis: {type: superiority, goal: 0.825}
    assume: {value: 0.89, source: Chosen for the example}
  sensitivity_gain:
    role: secondary
    metric: sensitivity
    model: ai
    versus: clinician
    hypothesis: {type: superiority}
    assume: {value: 0.91, versus: 0.80, correlation: 0.2, source: Chosen for the example}
  specificity_loss:
    role: secondary
    metric: specificity
    model: ai
    versus: clinician
    hypothesis:
      type: non_inferiority
      margin: 0.05
      rationale: Five more needless referrals among 100 healthy eyes are acceptable if more disease is found.
    assume: {value: 0.89, versus: 0.88, correlation: 0.2, source: Chosen for the example}
  sensitivity_by_patient: {metric: sensitivity, model: ai, roll_up: any_positive}
  specificity_by_patient: {metric: specificity, model: ai, roll_up: any_positive}
  sensitivity_per_protocol: {metric: sensitivity, model: ai, analysis_set: per_protocol}
  specificity_per_protocol: {metric: specificity, model: ai, analysis_set: per_protocol}
  auc: {metric: auc, model: ai}
  ppv_in_screening: {metric: ppv, model: ai, prevalence: 0.05}
  calibration_slope: {metric: calibration_slope, model: ai}
  brier: {metric: brier, model: ai}

subgroups:
  sex:
    column: sex
    levels: [female, male]
    hypothesis:
      type: equivalence
      margin: 0.12
      rationale: A wider gap would call for a threshold for each sex.
  age: {column: age, cuts: [50, 65]}
  site: {column: site, levels: [north, central, south], heterogeneity: true}

baseline:
  Age (years): {column: age}
  Sex: {column: sex, levels: [female, male]}
  Site: {column: site, levels: [north, central, south]}
  Duration of diabetes (years): {column: diabetes_years}

sample_size: {subjects: 900, prevalence: 0.21, dropout: 0.05, rows_per_subject: 2, icc: 0.15}
