# The author's text of a synthetic study. Replace every entry for a study of your own. This file is not locked.
title: Diagnostic accuracy of an AI risk model for referable retinopathy in adults with diabetes, in a synthetic study
sponsor: None (synthetic study)
document_number: EXAMPLE-SCREENING
revision: A
abstract: >-
  This study is synthetic: a script generated every patient, grade and output. Design: paired accuracy study in 900 adults
  with diabetes. Methods: an AI model and a clinician each screened both eyes, against a reference grade. Results: in
  1,704 gradable eyes, the model’s sensitivity was 91.3% and its specificity 88.3%. Conclusion: the model met both
  performance goals.

background: >-
  Diabetic retinopathy can be treated before sight is lost, but only if screening finds it. This example shows how an
  automated test for referral would be evaluated.
care_pathway: >-
  In the scenario, the model replaces a clinician’s reading of fundus photographs in primary care. A positive eye leads
  to referral, and a negative one to routine screening.
prior_evidence: None exists, because the model is simulated.
inequities: None was simulated.

timing: The scenario is prospective. In fact, the data were simulated before this plan was locked.
allocation: Every imaged eye has both index tests, so nothing is allocated.
interim_analyses: None.
ethics: No approval or consent was needed, because no person took part.

setting: Three simulated primary care sites, named north, central and south.
data_source: The script make_data.py generated the test set for this example. There are no development data.
dates: The simulation has no calendar dates and no follow-up.
eligibility: Adults with diabetes. The script generates no ineligible patient.
data_eligibility: Both eyes of each patient who completed imaging.
recruitment: The scenario invites patients who attend for routine diabetes care.
sampling: Patients were drawn at random from one simulated population, without enrichment.
treatments: None was simulated.
data_preparation: The output of the script was analysed without cleaning.
data_differences: Not applicable.

model_name: Simulated retinopathy screen
model_description: A stand-in for an image classifier, whose risks come from binormal scores that are 2.6 SD apart.
model_development: No model was trained.
class_imbalance: No correction was applied.
devices: No camera was used. The script make_data.py stands in for the device.
acquisition: The scenario takes one fundus photograph of each eye. No image exists.
input_assessors: No input needs a subjective assessment.
poor_inputs: The simulated model returns a risk for every eye that was imaged.
predictions: The script computes each risk, to four decimal places.
threshold: The threshold of 0.2 was chosen for the example, as a value close to the simulated prevalence of 21%.
users: The scenario has primary care staff without ophthalmic training.
integration: No software was installed at any site.
decisions: A patient is referred if either eye is positive.
index_masking: Not applicable, because the script generates both index tests from the true class, with noise.

reference_description: The script derives each grade from a latent severity, and makes about 3% of eyes ungradable.
reference_rationale: Grading by a reading centre is the usual reference, and the simulated grade stands in for it.
reference_threshold: Moderate or severe retinopathy and macular oedema are the findings that need an ophthalmologist.
annotation: No person graded any eye.
reference_masking: The simulated grades do not depend on either index test.
time_to_reference: >-
  The median was 8 days among the 880 patients who completed imaging, and 45 of them were graded after more than 30 days.

endpoints: Every endpoint is assessed at the one screening visit.
error_analysis_plan: False negative results are counted by grade.
heterogeneity_methods: Variation between the three sites is assessed by the tests of homogeneity above.
fairness_methods: Fairness is assessed by the equivalence tests between the sexes, and by the estimates by age.

severity: >-
  Of the 389 referable eyes, 127 had severe and 228 moderate retinopathy, and 34 had mild retinopathy with macular oedema.
other_diagnoses: Of the 1,315 other eyes, 360 had mild retinopathy and 955 had none.
characteristics: There is no training or validation set.
development_cohort: There is no development cohort.
representativeness: The test set represents no real population.
denominators: The 1,704 eyes with a reference standard result include 389 referable eyes.
updating_results: The model was not updated.
heterogeneity: The script gives all three sites the same performance, so any difference between them is due to chance.
harms: None was simulated.
error_analysis: >-
  Of the 34 referable eyes that the model missed, 12 had severe and 18 moderate retinopathy, and 4 had mild retinopathy
  with macular oedema.

limitations: The data are synthetic, so the results are evidence about no real device.
ethics_and_fairness: A real device would also need evaluation by ethnicity, camera and image quality.
interpretation: >-
  In a real study, these results would support use of the model for referral, provided that the ungradable eyes
  resemble the others.
future_work: A real evaluation would follow patients to treatment.

registration: Not registered.
protocol_access: The protocol is protocols/screening/protocol.yaml in the planlock source.
funding: None.
competing_interests: None.
public_involvement: None.
data_and_code_access: The test set and the script that generates it ship with planlock, under the MIT licence.
analysis_code: The analysis code is planlock itself.
model_access: The script is the whole model.
auditability: Every output is kept in the test set, from which an audit recomputes the results.
