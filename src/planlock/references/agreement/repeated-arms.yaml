# Written by tools/references/agreement.R.
format: 1
study: {id: repeated-arms, title: Reference cases}
data: {file: pairs.csv, id: id, cluster: subject}
reference: {value: x}
models: {a: {value: y}}
arms: {column: arm, test: test, control: control}
endpoints:
  e1: {metric: upper_agreement_limit, interval: satterthwaite_jackknife, between: arms}
  e2: {metric: deming_slope, interval: satterthwaite_jackknife, between: arms}
  e3: {metric: icc, interval: jackknife, between: arms}
