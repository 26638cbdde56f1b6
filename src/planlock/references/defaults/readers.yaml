# Written by tools/references/defaults.R.
format: 1
study: {id: readers, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {a: {score: a}, b: {score: b}}
endpoints:
  e1: {metric: auc, readers: random, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, role: primary, hypothesis: {type: superiority, goal: 0.599}}
  e2: {metric: auc, readers: random, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.34}}
  e3: {metric: auc, readers: random, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.64}}
  e4: {metric: auc, readers: random, interval: obuchowski_rockette_logit, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e5: {metric: auc, readers: random, interval: obuchowski_rockette_logit, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.74}}
  e6: {metric: auc, readers: fixed, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, role: primary, hypothesis: {type: superiority, goal: 0.704}}
  e7: {metric: auc, readers: fixed, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.21}}
  e8: {metric: auc, readers: fixed, interval: obuchowski_rockette_logit, where: {arm: [test]}, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e9: {metric: auc, readers: fixed, interval: obuchowski_rockette_logit, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.04}}
  e10: {metric: auc, readers: fixed, interval: obuchowski_rockette_logit, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
