# A multi-reader multi-case study: do clinicians find more fractures with the model than without it?
# The data in test-set.csv are synthetic.
format: 1
study:
  id: readers
  title: Wrist fractures on radiographs, read with and without aid (synthetic data)
  intended_use: To help clinicians find fractures on wrist radiographs of adults.
  data_source: Synthetic. No real person is in this study.

# One row is one read. Every reader needs a row for every case in both conditions.
# For a split-plot study, add `reading_design: incomplete` here and `reader_groups` under `sample_size`.
data:
  file: test-set.csv
  cluster: case
  reader: reader                    # readers are numbered in the report, never named

# The same in every row of a case.
reference:
  column: fracture
  positive: [yes]
  negative: [no]

# The two reading conditions. Leave this out if there is only one.
arms: {column: condition, test: aided, control: unaided}

models:
  readers:
    score: rating                   # 0 to 100. For a yes-or-no decision, use `label`.
    operating_point: {threshold: 50}
  ai:
    score: ai_score                 # the same in every row of a case
    standalone: true

endpoints:
  # Each metric is computed for each reader and then averaged. Readers are random, so a claim holds for readers like
  # these. With `readers: fixed` on an endpoint, it holds for these readers only.
  auc_gain:
    title: Gain in AUC
    role: primary
    metric: auc
    model: readers
    between: arms                   # aided minus unaided
    hypothesis: {type: superiority}
    assume:                         # for `planlock plan`; a pilot's results.json holds these variance components
      value: 0.91
      versus: 0.87
      pilot: {cases: 100, var_interaction: 0.0002, var_error: 0.001, cov1: 0.0006, cov2: 0.00048, cov3: 0.00042}
      source: Made up for this example.
  sensitivity_gain:
    title: Gain in sensitivity
    role: secondary
    metric: sensitivity
    model: readers
    between: arms
    hypothesis: {type: superiority}
  specificity_change:
    title: Change in specificity
    role: secondary
    metric: specificity
    model: readers
    between: arms
    hypothesis:
      type: non_inferiority
      margin: 0.05
      rationale: Five more needless splints among 100 intact wrists are acceptable if more fractures are found.
  # The model on its own against the readers' average. `where` picks the condition.
  ai_vs_unaided:
    title: AUC of the model against unaided readers
    metric: auc
    model: ai
    versus: readers
    where: {condition: [unaided]}
  # On its own, a standalone model counts each case once.
  ai_auc: {title: AUC of the model, metric: auc, model: ai}

sample_size: {power: 0.80, readers: 10, subjects: 160, prevalence: 0.44}

# A subgroup may divide the cases or the readers.
subgroups:
  age: {column: age, cuts: [50]}
  experience: {column: experience, levels: [resident, attending]}
