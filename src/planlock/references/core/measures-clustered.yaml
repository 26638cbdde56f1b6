# Written by tools/references/core.R.
format: 1
study: {id: measures-clustered, title: Reference cases}
data: {file: rows.csv, id: id, cluster: patient}
models: {a: {measures: {dice: dice_a}}, b: {measures: {dice: dice_b}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: mean, measure: dice, model: a, interval: t, role: primary, hypothesis: {type: superiority, goal: 0.789}}
  e2: {metric: mean, measure: dice, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.782}}
  e3: {metric: mean, measure: dice, model: a, interval: betting, role: primary, hypothesis: {type: superiority, goal: 0.726}}
  e4: {metric: median, measure: dice, model: a, interval: order_statistics, role: primary, hypothesis: {type: superiority, goal: 0.82}}
  e5: {metric: mean, measure: dice, model: a, versus: b, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.013}}
  e6: {metric: median, measure: dice, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.011}}
  e7: {metric: mean, measure: dice, model: a, versus: b, scale: ratio, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.98}}
  e8: {metric: median, measure: dice, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.99}}
  e9: {metric: mean, measure: dice, model: a, between: arms, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.087}}
  e10: {metric: median, measure: dice, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.051}}
  e11: {metric: mean, measure: dice, model: a, between: arms, scale: ratio, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.9}}
  e12: {metric: median, measure: dice, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.94}}
  e13: {metric: mean, measure: dice, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.786}}
  e14: {metric: mean, measure: dice, model: a, interval: bootstrap_bca, role: primary, hypothesis: {type: superiority, goal: 0.784}}
  e15: {metric: median, measure: dice, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.82}}
