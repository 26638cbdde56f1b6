# Topics are short paraphrases. The fields are those of `ChecklistItem` in reporting/checklists.py.
title: SPIRIT-AI
citation: 'Cruz Rivera S, Liu X, Chan AW, et al. Guidelines for clinical trial protocols for interventions involving artificial intelligence: the SPIRIT-AI extension. Nat Med 2020;26:1351–1363.'
note: >-
  It is written for trial protocols. Listed are its AI items, and the statistical items of SPIRIT 2013, whose numbers it
  keeps. The other items belong in the clinical protocol.
parts:
  Administrative information:
  - {id: AI-1(i), topic: Title names AI and the model type, key: title}
  - {id: AI-1(ii), topic: Intended use, key: intended_use, at: intended-use}
  Introduction:
  - {id: AI-6a(i), topic: Place in care pathway; users, key: care_pathway, at: intended-use, partly: true}
  - {id: AI-6a(ii), topic: Existing evidence for the AI, key: prior_evidence}
  - {id: '7', topic: Objectives and hypotheses, key: objectives, at: planned-endpoints}
  - {id: '8', topic: Design and allocation ratio, key: allocation, at: allocation}
  Participants, interventions and outcomes:
  - {id: AI-9, topic: On-site and off-site integration, key: integration}
  - {id: AI-10(i), topic: Eligibility of participants, key: eligibility, at: eligibility}
  - {id: AI-10(ii), topic: Eligibility of input data, key: data_eligibility, at: data-eligibility}
  - {id: AI-11a(i), topic: Algorithm version, key: model_version, at: model-version}
  - {id: AI-11a(ii), topic: Acquisition and selection of inputs, key: acquisition}
  - {id: AI-11a(iii), topic: Poor or unavailable inputs, key: poor_inputs}
  - {id: AI-11a(iv), topic: Human role and expertise, key: users}
  - {id: AI-11a(v), topic: Output of the AI, key: model_output, at: models}
  - {id: AI-11a(vi), topic: Use of the output in decisions, key: decisions}
  - {id: '12', topic: 'Outcomes, with their measurement and timing', key: endpoints, at: planned-endpoints, partly: true}
  - {id: '14', topic: Sample size and its assumptions, key: sample_size, at: size-justification, unless: unsourced_size}
  Analysis and monitoring:
  - {id: 20a, topic: Main statistical methods, key: estimation, at: estimation}
  - {id: 20b, topic: Subgroup and other analyses, key: subgroup_methods, at: subgroup-methods}
  - {id: 20c, topic: Analysis sets and missing data, key: analysis_sets, at: analysis-sets, also: [{key: missing_data, at: missing-data}]}
  - {id: 21b, topic: Interim analyses and stopping rules, key: interim_analyses, at: interim-analyses}
  - {id: AI-22, topic: Plan for the analysis of AI errors, key: error_analysis_plan}
  Ethics and dissemination:
  - {id: AI-29, topic: Access to the AI or its code, key: model_access}
