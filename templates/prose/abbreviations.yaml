# A report lists those that it uses.
AFROC: alternative free-response receiver operating characteristic
AUC: area under the receiver operating characteristic curve
BCa: bias-corrected and accelerated
CI: confidence interval
CPM: competition performance metric
df: degrees of freedom
ECE: expected calibration error
FROC: free-response receiver operating characteristic
MOVER: method of variance estimates recovery
pp: percentage points
ROC: receiver operating characteristic
SD: standard deviation
SE: standard error
SHA-256: Secure Hash Algorithm, 256 bits
UTC: Coordinated Universal Time
