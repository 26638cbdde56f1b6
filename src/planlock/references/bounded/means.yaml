# Written by tools/references/bounded.R.
format: 1
study: {id: means, title: Reference cases}
data: {file: cases.csv, id: id}
models: {a: {measures: {dice: dice, grade: grade, passed: passed}}}
endpoints:
  e1: {metric: mean, measure: dice, interval: gaffke}
  e2: {metric: mean, measure: grade, bounds: [1, 5], interval: gaffke}
  e3: {metric: mean, measure: passed, bounds: [0, 1], better: higher, interval: gaffke, role: primary, hypothesis: {type: superiority, goal: 0.578}}
