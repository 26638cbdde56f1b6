# The author's text, which is not locked. It describes a synthetic study.
background: This study is synthetic. It stands for a trial of an alert that is meant to shorten the time to antibiotics.
allocation: Thirty-six synthetic wards were randomised 1:1, with all of a ward's patients in its arm.
stratification: Wards were randomised within each of two hospitals.
interventions: In the alert arm, staff are paged when a patient's predicted risk is high. Control wards give usual care.
masking: Ward staff cannot be masked to an alert.
