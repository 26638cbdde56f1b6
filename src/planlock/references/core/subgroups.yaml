# Written by tools/references/core.R.
format: 1
study: {id: subgroups, title: Reference cases}
data: {file: rows.csv, id: id}
models: {a: {measures: {dice: dice_a}}, b: {measures: {dice: dice_b}}}
subgroups: {site: {column: site, levels: [east, north, south], hypothesis: {type: equivalence, margin: 0.2}, heterogeneity: true}}
endpoints:
  e1: {metric: mean, measure: dice, model: a, versus: b, interval: t, role: primary, hypothesis: {type: non_inferiority, margin: 0.2}}
