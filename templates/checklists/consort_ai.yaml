# Topics are short paraphrases. The fields are those of `ChecklistItem` in reporting/checklists.py.
title: CONSORT-AI
citation: 'Liu X, Cruz Rivera S, Moher D, et al. Reporting guidelines for clinical trial reports for interventions involving artificial intelligence: the CONSORT-AI extension. Nat Med 2020;26:1364–1374.'
note: Its numbers are those of CONSORT 2010.
parts:
  Title and abstract:
  - {id: 1a, topic: Title says randomised, key: title}
  - {id: 1b, topic: Structured abstract, key: abstract}
  - {id: 'AI-1a,b(i)', topic: Title or abstract flags AI and model type, key: title}
  - {id: 'AI-1a,b(ii)', topic: Title or abstract gives intended use, key: abstract}
  Introduction:
  - {id: 2a, topic: Background, key: background}
  - {id: AI-2a(i), topic: Place in care pathway; users, key: care_pathway, at: intended-use, partly: true}
  - {id: 2b, topic: Aims and hypotheses, key: objectives, at: planned-endpoints}
  Methods:
  - {id: 3a, topic: Design and allocation ratio, key: allocation, at: allocation}
  - {id: 3b, topic: Method changes after start (amendment log), key: method_changes, at: provenance, partly: true}
  - {id: 4a, topic: Who was eligible, key: eligibility, at: eligibility}
  - {id: AI-4a(i), topic: Eligibility of people, key: eligibility, at: eligibility}
  - {id: AI-4a(ii), topic: Eligibility of input data, key: data_eligibility, at: data-eligibility}
  - {id: 4b, topic: Sites, key: setting, at: setting}
  - {id: AI-4b, topic: On-site and off-site integration, key: integration}
  - {id: '5', topic: What each arm received, key: interventions}
  - {id: AI-5(i), topic: Algorithm version, key: model_version, at: model-version}
  - {id: AI-5(ii), topic: How inputs were captured and chosen, key: acquisition}
  - {id: AI-5(iii), topic: Poor or unavailable inputs, key: poor_inputs}
  - {id: AI-5(iv), topic: Human role and skill needed, key: users}
  - {id: AI-5(v), topic: What the AI outputs, key: model_output, at: models}
  - {id: AI-5(vi), topic: How output drove decisions, key: decisions}
  - {id: 6a, topic: 'Outcomes, with their measurement and timing', key: endpoints, at: planned-endpoints, partly: true}
  - {id: 6b, topic: Endpoint changes after start (amendment log), key: endpoint_changes, at: provenance, partly: true}
  - {id: 7a, topic: Study size rationale, key: sample_size, at: size-justification, unless: unsourced_size}
  - {id: 7b, topic: Interim looks and stopping rules, key: interim_analyses, at: interim-analyses}
  - {id: 8a, topic: Random sequence source, key: random_sequence}
  - {id: 8b, topic: Blocking or stratification, key: stratification}
  - {id: '9', topic: Concealment, key: concealment}
  - {id: '10', topic: 'Who generated, enrolled, assigned', key: randomisation_roles}
  - {id: 11a, topic: Who was masked, key: masking, at: masking}
  - {id: 11b, topic: Similarity of interventions, key: similarity}
  - {id: 12a, topic: Main statistical methods, key: estimation, at: estimation}
  - {id: 12b, topic: Subgroup and adjusted methods, key: subgroup_methods, at: subgroup-methods}
  Results:
  - {id: 13a, topic: 'Numbers assigned, treated and analysed', key: flow, at: flow-diagram, partly: true}
  - {id: 13b, topic: Losses and exclusions with reasons, key: losses, at: flow-diagram, partly: true}
  - {id: 14a, topic: Recruitment and follow-up dates, key: dates, at: dates}
  - {id: 14b, topic: Why the trial ended, key: stopping}
  - {id: '15', topic: Baseline table by arm, key: cohort, at: characteristics}
  - {id: '16', topic: Denominators; analysis by assigned arm, key: denominators, at: comparisons, partly: true}
  - {id: 17a, topic: Results by arm and effects with intervals, key: estimates, at: comparisons}
  - {id: 17b, topic: Absolute and relative effects, key: effect_scales, at: comparisons, unless: single_scale}
  - {id: '18', topic: 'Other analyses, planned or not', key: other_analyses, at: subgroups}
  - {id: '19', topic: Harms, key: harms}
  - {id: AI-19, topic: Analysis of AI errors, key: error_analysis, at: two-by-two, partly: true}
  Discussion:
  - {id: '20', topic: Limitations, key: limitations, at: limitations, partly: true}
  - {id: '21', topic: Generalisability, key: generalisability}
  - {id: '22', topic: Interpretation, key: interpretation}
  Other information:
  - {id: '23', topic: Registry entry, key: registration, at: registration}
  - {id: '24', topic: Where the protocol is, key: protocol_access, at: protocol-access}
  - {id: '25', topic: Funders and their role, key: funding}
  - {id: AI-25, topic: Access to the AI or its code, key: model_access}
