# Topics are short paraphrases. The fields are those of `ChecklistItem` in reporting/checklists.py.
title: STARD-AI
citation: 'Sounderajah V, Guni A, Liu X, et al. The STARD-AI reporting guideline for diagnostic accuracy studies using artificial intelligence. Nat Med 2025;31:3283–3289.'
parts:
  Title and abstract:
  - {id: '1', topic: Labelled as an AI accuracy study, key: title}
  - {id: '2', topic: Structured abstract, key: abstract}
  Introduction:
  - {id: '3', topic: 'Background, intended use, workflow', key: background, at: intended-use, partly: true}
  - {id: '4', topic: Aims and hypotheses, key: objectives, at: planned-endpoints}
  Methods:
  - {id: '5', topic: Prospective or retrospective, key: timing, at: timing}
  - {id: '6', topic: Ethics approval, key: ethics}
  - {id: '7', topic: Eligibility of people and of data, key: eligibility, at: eligibility, also: [{key: data_eligibility, at: data-eligibility}]}
  - {id: '8', topic: How candidates were found, key: recruitment}
  - {id: '9', topic: Sites and dates, key: setting, at: setting, also: [{key: dates, at: dates}]}
  - {id: '10', topic: 'Consecutive, random or convenience sample', key: sampling, at: sampling}
  - {id: '11', topic: Data origin, key: data_source, at: data-source}
  - {id: '12', topic: Annotators and process, key: annotation}
  - {id: '13', topic: Capture hardware; software version, key: devices, at: model-version, partly: true}
  - {id: '14', topic: Acquisition and preprocessing, key: acquisition}
  - {id: 15a, topic: Index test description, key: model_description, at: models, partly: true}
  - {id: 15b, topic: How the model was built, key: model_development}
  - {id: 15c, topic: Index threshold and its rationale, key: threshold, at: threshold, unless: unexplained_threshold}
  - {id: 15d, topic: End user and skill needed, key: users}
  - {id: 16a, topic: Reference standard description, key: reference_description, at: reference, partly: true}
  - {id: 16b, topic: Rationale for the reference standard, key: reference_rationale}
  - {id: 16c, topic: Reference threshold and its rationale, key: reference_threshold, at: reference, partly: true}
  - {id: 17a, topic: Blinding of index readers, key: index_masking, at: index-masking}
  - {id: 17b, topic: Blinding of reference assessors, key: reference_masking, at: reference-masking}
  - {id: '18', topic: Estimation and comparison methods, key: estimation, at: estimation}
  - {id: '19', topic: Indeterminate-result rules, key: indeterminate_results, at: missing-data, unless: no_indeterminate_rule}
  - {id: '20', topic: Missing-data rules, key: missing_data, at: missing-data}
  - {id: '21', topic: Subgroup analyses; planned or not, key: subgroup_methods, at: subgroup-methods}
  - {id: '22', topic: Study size rationale, key: sample_size, at: size-justification, unless: unsourced_size}
  - {id: '23', topic: 'Error, bias and fairness methods', key: fairness_methods, at: subgroups, partly: true}
  Results:
  - {id: '24', topic: Flow diagram, key: flow, at: flow-diagram}
  - {id: '25', topic: Characteristics of each data set, key: characteristics, at: characteristics, partly: true}
  - {id: 26a, topic: Severity in those with the condition, key: severity}
  - {id: 26b, topic: Other diagnoses in those without it, key: other_diagnoses}
  - {id: '27', topic: Interval between index and reference, key: time_to_reference}
  - {id: '28', topic: Match to intended-use population, key: representativeness}
  - {id: '29', topic: How external data differ, key: data_differences}
  - {id: '30', topic: Index by reference table, key: cross_table, at: two-by-two}
  - {id: '31', topic: Accuracy with intervals, key: estimates, at: estimates}
  - {id: '32', topic: Adverse events, key: harms}
  Discussion:
  - {id: '33', topic: Limitations, key: limitations, at: limitations, partly: true}
  - {id: '34', topic: Implications for practice, key: interpretation}
  - {id: '35', topic: Ethics and fairness discussion, key: ethics_and_fairness}
  Other information:
  - {id: '36', topic: Registry entry, key: registration, at: registration}
  - {id: '37', topic: Where the protocol is, key: protocol_access, at: protocol-access}
  - {id: '38', topic: Funders and their role, key: funding}
  - {id: '39', topic: Commercial interests, key: competing_interests}
  - {id: 40a, topic: Access to data and code, key: data_and_code_access}
  - {id: 40b, topic: Outputs kept and auditable, key: auditability, at: provenance, partly: true}
