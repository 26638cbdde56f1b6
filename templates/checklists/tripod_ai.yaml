# Topics are short paraphrases. The fields are those of `ChecklistItem` in reporting/checklists.py.
title: TRIPOD+AI
citation: 'Collins GS, Moons KGM, Dhiman P, et al. TRIPOD+AI statement: updated guidance for reporting clinical prediction models that use regression or machine learning methods. BMJ 2024;385:e078378.'
parts:
  Title:
  - {id: '1', topic: 'Title names study type, population, outcome', key: title}
  Abstract:
  - {id: '2', topic: 'Abstract, to its own 13-item list', key: abstract}
  Introduction:
  - {id: 3a, topic: Clinical setting and motivation, key: background}
  - {id: 3b, topic: 'Population, care pathway and users', key: care_pathway, at: intended-use, partly: true}
  - {id: 3c, topic: Known inequities between groups, key: inequities}
  - {id: '4', topic: Aims; development or evaluation, key: objectives, at: planned-endpoints}
  Methods:
  - {id: 5a, topic: Where the data came from, key: data_source, at: data-source, partly: true}
  - {id: 5b, topic: Accrual and follow-up dates, key: dates, at: dates}
  - {id: 6a, topic: Care setting and centres, key: setting, at: setting}
  - {id: 6b, topic: Who was eligible, key: eligibility, at: eligibility}
  - {id: 6c, topic: Treatments given, key: treatments}
  - {id: '7', topic: Cleaning and quality checks, key: data_preparation, at: missing-data, partly: true}
  - {id: 8a, topic: Outcome definition and timing, key: reference_description, at: reference, partly: true}
  - {id: 8b, topic: Who judged the outcome, key: annotation}
  - {id: 8c, topic: Masking of outcome assessment, key: reference_masking, at: reference-masking}
  - {id: 9a, topic: How inputs were chosen, key: input_selection, development: true}
  - {id: 9b, topic: Model inputs and their measurement, key: acquisition}
  - {id: 9c, topic: Who judged subjective inputs, key: input_assessors}
  - {id: '10', topic: Study size rationale, key: sample_size, at: size-justification, unless: unsourced_size}
  - {id: '11', topic: Missing-data rules, key: missing_data, at: missing-data}
  - {id: 12a, topic: Data splits, key: data_splits, development: true}
  - {id: 12b, topic: Input transformations, key: input_transformations, development: true}
  - {id: 12c, topic: 'Model type, tuning, internal validation', key: model_development, development: true}
  - {id: 12d, topic: 'Between-site variation: method', key: heterogeneity_methods}
  - {id: 12e, topic: 'Metrics, plots and comparisons planned', key: estimation, at: estimation}
  - {id: 12f, topic: 'Recalibration or updating: method', key: updating_methods, at: models-as-given}
  - {id: 12g, topic: How predictions were produced, key: predictions, at: models, partly: true}
  - {id: '13', topic: Imbalance corrections, key: class_imbalance}
  - {id: '14', topic: Fairness approach, key: fairness_methods, at: subgroups, partly: true}
  - {id: '15', topic: Output type and threshold origin, key: threshold, at: threshold, unless: unexplained_threshold, development: true}
  - {id: '16', topic: 'Development versus test data: design differences', key: data_differences}
  - {id: '17', topic: Ethics board and consent, key: ethics}
  Open science:
  - {id: 18a, topic: Funders and their role, key: funding}
  - {id: 18b, topic: Competing interests, key: competing_interests}
  - {id: 18c, topic: Where the protocol is, key: protocol_access, at: protocol-access}
  - {id: 18d, topic: Registry entry, key: registration, at: registration}
  - {id: 18e, topic: Access to data, key: data_and_code_access}
  - {id: 18f, topic: Access to analysis code, key: analysis_code, at: provenance, partly: true}
  Patient and public involvement:
  - {id: '19', topic: Patient or public input, key: public_involvement}
  Results:
  - {id: 20a, topic: Participant flow, key: flow, at: flow-diagram}
  - {id: 20b, topic: Cohort characteristics table, key: cohort, at: characteristics}
  - {id: 20c, topic: Test cohort set beside development cohort, key: development_cohort, at: characteristics, partly: true}
  - {id: '21', topic: Counts and events per analysis, key: denominators, at: estimates, partly: true}
  - {id: '22', topic: Full model made available, key: model_access, development: true}
  - {id: 23a, topic: 'Performance with intervals, by subgroup too', key: estimates, at: estimates, also: [{key: other_analyses, at: subgroups}]}
  - {id: 23b, topic: 'Between-site variation: findings', key: heterogeneity, at: heterogeneity, partly: true}
  - {id: '24', topic: 'Updated model: findings', key: updating_results, at: models-as-given, partly: true}
  Discussion:
  - {id: '25', topic: Interpretation, key: interpretation}
  - {id: '26', topic: Limitations, key: limitations, at: limitations, partly: true}
  - {id: 27a, topic: Poor or unavailable inputs in deployment, key: poor_inputs, development: true}
  - {id: 27b, topic: User interaction and skill needed, key: users, development: true}
  - {id: 27c, topic: Future work, key: future_work}
