# Written by tools/references/language.R.
format: 1
study: {id: derived, title: Reference cases}
data: {file: rows.csv, id: id, exclude: [{reason: Under 40, where: {age: {below: 40}}}], derive: {change: {absolute_difference: [before, after]}, delay: {difference: [notified, scanned], unit: minutes, time_zone: Europe/Berlin}, referable: {any: [{grade: {at_least: 35}}, {oedema: [yes]}]}}}
models: {a: {label: referable, positive: [1], negative: [0]}}
endpoints:
  e1: {metric: proportion, event: {change: {at_most: 0.3}}, interval: clopper_pearson}
  e2: {metric: positive_rate, interval: clopper_pearson}
  e3: {metric: mean, column: delay, interval: t}
