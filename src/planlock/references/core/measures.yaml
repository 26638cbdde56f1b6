# Written by tools/references/core.R.
format: 1
study: {id: measures, title: Reference cases}
data: {file: rows.csv, id: id}
models: {a: {measures: {dice: dice_a}}, b: {measures: {dice: dice_b}}}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 1199, seed: 7}
endpoints:
  e1: {metric: mean, measure: dice, model: a}
  e2: {metric: median, measure: dice, model: a}
  e3: {metric: mean, measure: dice, model: a, interval: t, role: primary, hypothesis: {type: superiority, goal: 0.797}}
  e4: {metric: mean, measure: dice, model: a, interval: hall, role: primary, hypothesis: {type: superiority, goal: 0.796}}
  e5: {metric: mean, measure: dice, model: a, interval: betting, role: primary, hypothesis: {type: superiority, goal: 0.782}}
  e6: {metric: median, measure: dice, model: a, interval: order_statistics, role: primary, hypothesis: {type: superiority, goal: 0.822}}
  e7: {metric: mean, measure: dice, model: a, versus: b, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.0033}}
  e8: {metric: mean, measure: dice, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.0046}}
  e9: {metric: median, measure: dice, model: a, versus: b, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.0036}}
  e10: {metric: mean, measure: dice, model: a, versus: b, scale: ratio, interval: t, role: primary, hypothesis: {type: superiority}}
  e11: {metric: median, measure: dice, model: a, versus: b, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: superiority}}
  e12: {metric: mean, measure: dice, model: a, between: arms, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.072}}
  e13: {metric: median, measure: dice, model: a, between: arms, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.039}}
  e14: {metric: mean, measure: dice, model: a, between: arms, scale: ratio, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.92}}
  e15: {metric: median, measure: dice, model: a, between: arms, scale: ratio, interval: tilted_score, role: primary, hypothesis: {type: non_inferiority, margin: 0.95}}
  e16: {metric: mean, measure: dice, model: a, interval: bootstrap_percentile, role: primary, hypothesis: {type: superiority, goal: 0.795}}
  e17: {metric: mean, measure: dice, model: a, interval: bootstrap_bca, role: primary, hypothesis: {type: superiority, goal: 0.795}}
