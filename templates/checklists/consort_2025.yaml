# Topics are short paraphrases. The fields are those of `ChecklistItem` in reporting/checklists.py.
title: CONSORT 2025
citation: 'Hopewell S, Chan AW, Collins GS, et al. CONSORT 2025 statement: updated guideline for reporting randomised trials. BMJ 2025;389:e081123.'
note: Items marked AI are those of CONSORT-AI, which keeps the numbers of CONSORT 2010.
parts:
  Title and abstract:
  - {id: 1a, topic: Title says randomised, key: title}
  - {id: 1b, topic: Structured abstract, key: abstract}
  - {id: 'AI-1a,b(i)', topic: Title or abstract names AI and the model type, key: title}
  - {id: 'AI-1a,b(ii)', topic: Title or abstract gives intended use, key: abstract}
  Open science:
  - {id: '2', topic: Registry entry, key: registration, at: registration}
  - {id: '3', topic: Access to the protocol and analysis plan, key: protocol_access, at: protocol-access}
  - {id: '4', topic: Access to data and code, key: data_and_code_access}
  - {id: AI-25, topic: Access to the AI or its code, key: model_access}
  - {id: 5a, topic: Funders and their role, key: funding}
  - {id: 5b, topic: Conflicts of interest, key: competing_interests}
  Introduction:
  - {id: '6', topic: Background and rationale, key: background}
  - {id: AI-2a(i), topic: Place in care pathway; users, key: care_pathway, at: intended-use, partly: true}
  - {id: '7', topic: Objectives and hypotheses, key: objectives, at: planned-endpoints}
  Methods:
  - {id: '8', topic: Patient and public involvement, key: public_involvement}
  - {id: '9', topic: Design and allocation ratio, key: allocation, at: allocation}
  - {id: '10', topic: Changes after the start, key: method_changes, at: provenance, partly: true}
  - {id: '11', topic: Settings and locations, key: setting, at: setting}
  - {id: AI-4b, topic: On-site and off-site integration, key: integration}
  - {id: 12a, topic: Eligibility of participants, key: eligibility, at: eligibility}
  - {id: 12b, topic: Eligibility of sites and clinicians, key: site_eligibility}
  - {id: AI-4a(i), topic: Eligibility at the participant level, key: eligibility, at: eligibility}
  - {id: AI-4a(ii), topic: Eligibility of input data, key: data_eligibility, at: data-eligibility}
  - {id: '13', topic: Intervention and comparator, key: interventions}
  - {id: AI-5(i), topic: Algorithm version, key: model_version, at: model-version}
  - {id: AI-5(ii), topic: Acquisition and selection of inputs, key: acquisition}
  - {id: AI-5(iii), topic: Poor or unavailable inputs, key: poor_inputs}
  - {id: AI-5(iv), topic: Human role and expertise, key: users}
  - {id: AI-5(v), topic: Output of the AI, key: model_output, at: models}
  - {id: AI-5(vi), topic: Use of the output in decisions, key: decisions}
  - {id: '14', topic: 'Outcomes, with their measurement and timing', key: endpoints, at: planned-endpoints, partly: true}
  - {id: '15', topic: Definition and assessment of harms, key: harms_assessment}
  - {id: 16a, topic: Sample size and its assumptions, key: sample_size, at: size-justification, unless: unsourced_size}
  - {id: 16b, topic: Interim analyses and stopping rules, key: interim_analyses, at: interim-analyses}
  - {id: 17a, topic: 'Who generated the sequence, and how', key: random_sequence}
  - {id: 17b, topic: Blocking or stratification, key: stratification}
  - {id: '18', topic: Allocation concealment, key: concealment}
  - {id: '19', topic: Access of staff to the sequence, key: randomisation_roles}
  - {id: 20a, topic: Who was blinded, key: masking, at: masking}
  - {id: 20b, topic: Method of blinding; similarity of interventions, key: similarity}
  - {id: 21a, topic: Main statistical methods, key: estimation, at: estimation}
  - {id: 21b, topic: Analysis sets, key: analysis_sets, at: analysis-sets}
  - {id: 21c, topic: Missing data, key: missing_data, at: missing-data}
  - {id: 21d, topic: Subgroup and sensitivity methods, key: subgroup_methods, at: subgroup-methods}
  Results:
  - {id: 22a, topic: 'Numbers assigned, treated and analysed', key: flow, at: flow-diagram, partly: true}
  - {id: 22b, topic: Losses and exclusions with reasons, key: losses, at: flow-diagram, partly: true}
  - {id: 23a, topic: Recruitment and follow-up dates, key: dates, at: dates}
  - {id: 23b, topic: Why the trial ended, key: stopping}
  - {id: 24a, topic: Interventions as delivered, key: adherence}
  - {id: 24b, topic: Concomitant care, key: treatments}
  - {id: '25', topic: Baseline table by arm, key: cohort, at: characteristics}
  - {id: '26', topic: 'Results by arm; absolute and relative effects', key: effect_scales, at: comparisons, unless: single_scale}
  - {id: '27', topic: Harms, key: harms}
  - {id: AI-19, topic: Analysis of AI errors, key: error_analysis, at: two-by-two, partly: true}
  - {id: '28', topic: 'Other analyses, pre-specified or post hoc', key: other_analyses, at: subgroups}
  Discussion:
  - {id: '29', topic: Interpretation, key: interpretation}
  - {id: '30', topic: Limitations and generalisability, key: limitations, at: limitations, partly: true, also: [{key: generalisability}]}
