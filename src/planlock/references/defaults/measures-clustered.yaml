# Written by tools/references/defaults.R.
format: 1
study: {id: measures-clustered, title: Reference cases}
data: {file: rows.csv, cluster: subject}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 50000}
models: {a: {measures: {dice: dice_a, distance: distance_a}}, b: {measures: {dice: dice_b, distance: distance_b}}}
endpoints:
  e1: {metric: mean, measure: dice, better: higher, interval: jackknife_logit, bounds: [0, 1], model: a, role: primary, hypothesis: {type: superiority, goal: 0.809}}
  e2: {metric: mean, measure: dice, better: higher, interval: jackknife, model: a, versus: b, role: primary, hypothesis: {type: non_inferiority, margin: 0.012}}
  e3: {metric: mean, measure: dice, better: higher, interval: jackknife, model: a, between: arms, role: primary, hypothesis: {type: non_inferiority, margin: 0.055}}
  e4: {metric: mean, measure: dice, better: higher, interval: jackknife, model: a, versus: b, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e5: {metric: mean, measure: dice, better: higher, interval: jackknife, model: a, between: arms, scale: ratio, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
  e6: {metric: mean, measure: distance, model: a, interval: bootstrap_t}
