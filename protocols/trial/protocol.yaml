# A randomised trial of two arms, on synthetic data. It misses one of its endpoints.
format: 1
study:
  id: trial
  title: Computer-aided detection in screening colonoscopy (synthetic data)
  guidelines: [consort_2025]      # with the items of CONSORT-AI; `consort_ai` uses the numbers of CONSORT 2010
  intended_use: To point out possible polyps to the endoscopist during a screening colonoscopy.
  data_source: Synthetic. No real person is in this study.

data:
  file: test-set.csv
  id: participant
  subject_name: participant
  on_missing: worst_case          # an unknown outcome counts against the test arm
  exclude:                        # in order; each is a box of the flow diagram
    - {reason: Withdrew consent, where: {withdrew: [yes]}}

arms: {column: arm, test: assisted, control: standard, randomised: true}

endpoints:
  adenoma_detection:
    title: Adenoma detection rate
    role: primary
    metric: proportion
    event: {adenoma: [1]}         # for values other than 1 and 0, list `non_event` too
    better: higher
    between: arms                 # test minus control
    hypothesis: {type: superiority}
    assume: {value: 0.42, versus: 0.33, source: Chosen for the example}     # each arm's true value, for `planlock plan`
  needless_removal:
    title: Rate of needless removal
    role: secondary
    metric: proportion
    event: {needless_removal: [1]}
    better: lower
    between: arms
    scale: ratio                  # test over control; the margin is then the null ratio
    hypothesis:
      type: non_inferiority
      margin: 1.5
      rationale: Removing a harmless polyp adds little risk, so half as many again are acceptable.
    assume: {value: 0.21, versus: 0.20, source: Chosen for the example}
  advanced_detection:
    title: Advanced adenoma detection rate
    role: secondary
    metric: proportion
    event: {advanced_adenoma: [1]}
    better: higher
    between: arms
    hypothesis: {type: superiority}
    assume: {value: 0.135, versus: 0.085, source: Chosen for the example}
  relative_detection:
    title: Adenoma detection rate
    metric: proportion
    event: {adenoma: [1]}
    better: higher
    between: arms
    scale: ratio

subgroups:
  sex: {column: sex, levels: [female, male], heterogeneity: true}
  age: {column: age, cuts: [60], heterogeneity: true}

testing: {secondary: holm}        # or bonferroni, hochberg, fixed_sequence, or a graph
sample_size: {subjects: 1600, dropout: 0.015}
