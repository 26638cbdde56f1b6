# Written by tools/references/core.R.
format: 1
study: {id: size-11, title: Reference cases}
data: {file: rows.csv, id: id}
models: {a: {measures: {dice: dice_a}}, b: {measures: {dice: dice_b}}}
endpoints:
  e1: {metric: mean, measure: dice, interval: t, assume: {value: 0.5, sd: 0.08}, role: primary, hypothesis: {type: superiority, goal: 0.48}, model: a}
