# The author's text of a synthetic study. Replace every entry for a study of your own. This file is not locked.
title: A synthetic randomised trial of an AI object detector for polyps in screening colonoscopy
sponsor: None (synthetic study)
document_number: EXAMPLE-TRIAL
revision: A
abstract: >-
  This trial is synthetic: a script generated every participant and outcome. Methods: 1,600 adults were randomised to
  screening colonoscopy with or without an AI system that points out possible polyps. Results: with missing outcomes
  counted against the system, an adenoma was found in 41.5% of the assisted arm and 33.4% of the standard arm.
  Conclusion: adenoma detection was superior and needless removal non-inferior. A gain in advanced adenomas was not shown.

background: >-
  Adenomas that are missed at colonoscopy can become cancers. This example shows how a trial of computer-aided detection
  would be reported.
care_pathway: In the scenario, the endoscopist uses the system while withdrawing the colonoscope.
prior_evidence: None exists, because the system is simulated.

allocation: Two parallel arms, allocated 1:1, to show superiority.
interventions: The scenario compares colonoscopy with the system switched on (assisted) and switched off (standard).
similarity: The arms differ only in the markers on the screen, which cannot be hidden from the endoscopist.
random_sequence: The script make_data.py drew a seeded random permutation.
stratification: One block of 1,600, without stratification.
concealment: Not applicable, because the script enrolled and allocated everyone at once.
randomisation_roles: No person enrolled or assigned anyone.
masking: Nobody was blinded.
interim_analyses: None.
ethics: No approval or consent was needed, because no person took part.

setting: One simulated screening programme.
dates: The simulation has no calendar dates, and no follow-up after the colonoscopy.
eligibility: Adults aged 45 to 79. The script generates no ineligible participant.
site_eligibility: No sites or endoscopists were simulated.
data_eligibility: The scenario accepts all video frames.
treatments: No concomitant care was simulated.

model_name: Simulated polyp detector
model_description: A stand-in for an object detector, which raises the probability of finding an adenoma by 11 percentage points.
model_version: The system is simulated, and has no version.
model_development: No model was trained.
acquisition: The scenario uses the live video of the colonoscope. No video exists.
poor_inputs: In the scenario, a blurred or missing frame gives no marker. No such failure was simulated.
model_output: A marker around each possible polyp.
users: The scenario has trained endoscopists.
integration: No software was installed at any site.
decisions: The endoscopist inspects each marker, and decides whether to remove the polyp.

endpoints: >-
  Each outcome is recorded once, for the screening colonoscopy: at least one adenoma, at least one advanced adenoma, and
  removal of at least one harmless polyp.
harms_assessment: Needless removal is the only harm that is recorded.
error_analysis_plan: None is planned, because the markers are not recorded.
method_changes: None.

flow: Nobody was screened and found ineligible.
losses: The script chose at random who withdrew and whose outcomes were missing.
adherence: Everyone who did not withdraw received the allocated colonoscopy.
stopping: The trial ended at its planned size.
effect_scales: >-
  With the same imputation, the risk difference for needless removal is −0.4 percentage points, and the risk ratio for
  advanced adenomas is 1.02.
harms: Before imputation, 156 of 788 participants in the assisted arm and 162 of 778 in the standard arm had a needless removal.
error_analysis: None was possible, because the markers were not recorded.

limitations: The endoscopists of the scenario know the arm, which could bias a real trial.
generalisability: The data are synthetic, so the results are evidence about no real device or population.
interpretation: >-
  In a real trial, these results would support a claim that the system finds more adenomas, within the accepted margin
  for needless removal. They would support no claim about advanced adenomas.

registration: Not registered.
protocol_access: The protocol is protocols/trial/protocol.yaml in the planlock source. The command planlock plan writes the analysis plan.
funding: None.
competing_interests: None.
public_involvement: None.
data_and_code_access: The test set and the script that generates it ship with planlock, under the MIT licence.
model_access: The script is the whole system.
