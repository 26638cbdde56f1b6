# Written by tools/references/trials.R.
format: 1
study: {id: repeated, title: Reference cases}
data: {file: trial.csv, id: id, cluster: ward}
arms: {column: arm, test: 1, control: 0}
endpoints:
  e1: {metric: proportion, between: arms, scale: difference, better: higher, interval: cr2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.14}}
  e2: {metric: proportion, between: arms, scale: ratio, better: higher, interval: cr2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.7}}
  e3: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: cr2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}}
  e4: {metric: mean, between: arms, scale: difference, better: higher, interval: cr2, adjust: {numeric: [age], categorical: [stage]}, column: score, role: primary, hypothesis: {type: superiority}}
  e5: {metric: rate, between: arms, scale: ratio, better: higher, interval: cr2, adjust: {numeric: [age], categorical: [stage]}, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e6: {metric: proportion, between: arms, scale: difference, better: higher, interval: cr3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.15}}
  e7: {metric: proportion, between: arms, scale: ratio, better: higher, interval: cr3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.68}}
  e8: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: cr3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}}
  e9: {metric: mean, between: arms, scale: difference, better: higher, interval: cr3, adjust: {numeric: [age], categorical: [stage]}, column: score, role: primary, hypothesis: {type: superiority}}
  e10: {metric: rate, between: arms, scale: ratio, better: higher, interval: cr3, adjust: {numeric: [age], categorical: [stage]}, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e11: {metric: rate, better: lower, column: count, exposure: years, role: primary, hypothesis: {type: superiority, goal: 2.13}}
  e12: {metric: proportion, between: arms, scale: difference, better: higher, interval: cr2, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.097}}
  e13: {metric: proportion, between: arms, scale: ratio, better: higher, interval: cr2, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.77}}
  e14: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: cr2, event: {event: [1]}}
  e15: {metric: proportion, between: arms, scale: difference, better: higher, interval: cr3, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.11}}
  e16: {metric: proportion, between: arms, scale: ratio, better: higher, interval: cr3, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.76}}
  e17: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: cr3, event: {event: [1]}}
  e18: {metric: location_shift, between: arms, scale: difference, better: higher, interval: robust_moses, column: score, role: primary, hypothesis: {type: superiority}}
