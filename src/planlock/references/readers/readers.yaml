# Written by tools/references/readers.R.
format: 1
study: {id: readers, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {a: {score: a, operating_point: {threshold: 0}}, b: {score: b, operating_point: {threshold: 0}}, c: {measures: {rating: a}}}
endpoints:
  e1: {metric: auc, model: a, versus: b, where: {arm: [test]}, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: non_inferiority, margin: 0.057}}
  e2: {metric: auc, model: a, versus: b, where: {arm: [test]}, readers: random, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: non_inferiority, margin: 0.076}}
  e3: {metric: specificity, model: a, versus: b, scale: ratio, where: {arm: [test]}, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e4: {metric: specificity, model: a, versus: b, scale: ratio, where: {arm: [test]}, readers: random, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e5: {metric: auc, model: a, between: arms, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e6: {metric: auc, model: a, between: arms, readers: random, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e7: {metric: sensitivity, model: a, between: arms, scale: ratio, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e8: {metric: sensitivity, model: a, between: arms, scale: ratio, readers: random, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e9: {metric: auc, model: a, where: {arm: [test]}, readers: random, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority, goal: 0.836}}
  e10: {metric: auc, model: a, where: {arm: [test]}, readers: random, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority, goal: 0.789}}
  e11: {metric: mean, measure: rating, model: c, better: higher, where: {arm: [test]}, readers: random, interval: obuchowski_rockette_hall, role: primary, hypothesis: {type: superiority, goal: -4.46}}
  e12: {metric: auc, model: a, versus: b, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: non_inferiority, margin: 0.055}}
  e13: {metric: auc, model: a, versus: b, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: non_inferiority, margin: 0.06}}
  e14: {metric: specificity, model: a, versus: b, scale: ratio, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e15: {metric: specificity, model: a, versus: b, scale: ratio, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e16: {metric: auc, model: a, between: arms, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e17: {metric: auc, model: a, between: arms, readers: fixed, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e18: {metric: sensitivity, model: a, between: arms, scale: ratio, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority}}
  e19: {metric: sensitivity, model: a, between: arms, scale: ratio, readers: fixed, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority}}
  e20: {metric: auc, model: a, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette, role: primary, hypothesis: {type: superiority, goal: 0.861}}
  e21: {metric: auc, model: a, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette_wilson, role: primary, hypothesis: {type: superiority, goal: 0.825}}
  e22: {metric: mean, measure: rating, model: c, better: higher, where: {arm: [test]}, readers: fixed, interval: obuchowski_rockette_hall, role: primary, hypothesis: {type: superiority, goal: -4.46}}
