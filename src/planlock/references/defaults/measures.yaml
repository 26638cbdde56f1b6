# Written by tools/references/defaults.R.
format: 1
study: {id: measures, title: Reference cases}
data: {file: rows.csv, id: row}
arms: {column: arm, test: test, control: control}
bootstrap: {resamples: 50000}
models: {a: {measures: {dice: dice_a, distance: distance_a}}, b: {measures: {dice: dice_b, distance: distance_b}}}
endpoints:
  e1: {metric: mean, measure: distance, model: a, interval: bootstrap_t}
