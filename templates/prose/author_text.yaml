# Where each key of the author's text appears, by the subsection ids of narrative/outline.py, and its run-in heading.
title-block:
  title: Full title
  sponsor: Sponsor
  document_number: Document number
  revision: Revision
synopsis:
  abstract: Abstract
background:
  background: Background
  intended_use: Intended use and users
  care_pathway: Clinical pathway
  prior_evidence: Existing evidence
  inequities: Known health inequities
  objectives: Objectives and hypotheses
study-design:
  timing: Timing of data collection
  allocation: Design and allocation ratio
  interventions: Interventions
  similarity: Similarity of interventions
  random_sequence: Sequence generation
  stratification: Blocking and stratification
  concealment: Allocation concealment
  randomisation_roles: Implementation of randomisation
  masking: Blinding
  interim_analyses: Interim analyses and stopping rules
  ethics: Ethics and consent
population:
  setting: Setting
  dates: Study dates
  data_source: Origin of the data
  eligibility: Eligibility criteria
  site_eligibility: Eligibility of sites and clinicians
  data_eligibility: Eligibility of input data
  recruitment: Recruitment
  sampling: Sampling method
  treatments: Treatments received
  data_preparation: Data preparation
  data_differences: Differences from the development data
models:
  model_name: Name
  model_description: Description
  model_version: Version
  model_development: Development
  data_splits: Data partitions
  input_selection: Selection of inputs
  input_transformations: Transformation of inputs
  class_imbalance: Class imbalance
  devices: Acquisition devices and software
  acquisition: Acquisition and preprocessing
  input_assessors: Assessment of inputs
  poor_inputs: Poor or unavailable inputs
  model_output: Output
  predictions: Computation of predictions
  threshold: Origin of the threshold
  updating_methods: Model updating
  users: Users
  integration: Integration
  decisions: Use in clinical decisions
  index_masking: Blinding of the index test
reference:
  reference_description: Description
  reference_rationale: Rationale
  reference_threshold: Positivity criterion
  annotation: Assessors and procedure
  reference_masking: Blinding of assessors
  time_to_reference: Interval from the index test
endpoints:
  endpoints: Measurement and timing
  harms_assessment: Assessment of harms
analysis-sets:
  analysis_sets: Further definitions
missing-data:
  missing_data: Handling of missing data
  indeterminate_results: Indeterminate results
estimation:
  estimation: Further methods
  error_analysis_plan: Analysis of errors
subgroup-methods:
  subgroup_methods: Rationale
  heterogeneity_methods: Heterogeneity between sites
  fairness_methods: Bias and fairness
sample-size:
  sample_size: Justification
plan-changes:
  method_changes: Changes to the methods
  endpoint_changes: Changes to the endpoints
  protocol_deviations: Protocol deviations
disposition:
  flow: Screening and enrolment
  losses: Losses and exclusions
  adherence: Interventions as delivered
  stopping: End of the study
baseline:
  cohort: Study population
  characteristics: Data sets
  severity: Severity of disease
  other_diagnoses: Alternative diagnoses
  development_cohort: Comparison with the development cohort
  representativeness: Representativeness
endpoint-results:
  denominators: Numbers analysed
  estimates: Further results
  effect_scales: Absolute and relative effects
  updating_results: Model updating
model-outputs:
  cross_table: Cross-tabulation
subgroups:
  heterogeneity: Heterogeneity between sites
  other_analyses: Other analyses
safety:
  harms: Adverse events
  error_analysis: Error analysis
cautions:
  limitations: Further limitations
  generalisability: Generalisability
  ethics_and_fairness: Ethics and fairness
claims:
  interpretation: Interpretation
  future_work: Future work
declarations:
  registration: Registration
  protocol_access: Access to the protocol
  funding: Funding
  competing_interests: Competing interests
  public_involvement: Patient and public involvement
  data_and_code_access: Availability of data and code
  analysis_code: Analysis code
  model_access: Availability of the model
  auditability: Retention of outputs
