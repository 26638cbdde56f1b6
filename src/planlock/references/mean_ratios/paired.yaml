# Written by tools/references/mean_ratios.R.
format: 1
study: {id: paired, title: Reference cases}
data: {file: durations.csv, id: id}
models: {a: {measures: {time: a}}, b: {measures: {time: b}}}
endpoints:
  e1: {model: a, versus: b, measure: time, metric: mean, scale: ratio, better: lower, interval: guarded_t, role: primary, hypothesis: {type: non_inferiority, margin: 1.4}}
