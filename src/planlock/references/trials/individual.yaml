# Written by tools/references/trials.R.
format: 1
study: {id: individual, title: Reference cases}
data: {file: trial.csv, id: id}
arms: {column: arm, test: 1, control: 0}
endpoints:
  e1: {metric: proportion, between: arms, scale: difference, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.16}}
  e2: {metric: proportion, between: arms, scale: ratio, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.67}}
  e3: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}}
  e4: {metric: mean, between: arms, scale: difference, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, column: score}
  e5: {metric: rate, between: arms, scale: ratio, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e6: {metric: proportion, between: arms, scale: difference, better: higher, interval: hc3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.16}}
  e7: {metric: proportion, between: arms, scale: ratio, better: higher, interval: hc3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.67}}
  e8: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: hc3, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}}
  e9: {metric: mean, between: arms, scale: difference, better: higher, interval: hc3, adjust: {numeric: [age], categorical: [stage]}, column: score}
  e10: {metric: rate, between: arms, scale: ratio, better: higher, interval: hc3, adjust: {numeric: [age], categorical: [stage]}, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e11: {metric: mean, between: arms, scale: ratio, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, column: score}
  e12: {metric: rate, between: arms, scale: difference, better: higher, interval: hc2, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e13: {metric: rate, between: arms, scale: ratio, better: higher, interval: hc2, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e14: {metric: rate, between: arms, scale: difference, better: higher, interval: hc2, adjust: {numeric: [age], categorical: [stage]}, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e15: {metric: proportion, between: arms, scale: difference, better: higher, interval: ye, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.15}}
  e16: {metric: proportion, between: arms, scale: ratio, better: higher, interval: ye, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.68}}
  e17: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: ye, adjust: {numeric: [age], categorical: [stage]}, event: {event: [1]}}
  e18: {metric: mean, between: arms, scale: difference, better: higher, interval: t, adjust: {numeric: [age], categorical: [stage]}, column: score}
  e19: {metric: rate, between: arms, scale: difference, better: higher, interval: hc0, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e20: {metric: rate, between: arms, scale: ratio, better: higher, interval: hc0, column: count, exposure: years, role: primary, hypothesis: {type: superiority}}
  e21: {metric: rate, better: lower, column: count, exposure: years, role: primary, hypothesis: {type: superiority, goal: 1.99}}
  e22: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: woolf, event: {event: [1]}}
  e23: {metric: proportion, between: arms, scale: odds_ratio, interval: miettinen_nurminen, event: {event: [1]}}
  e24: {metric: proportion, between: arms, scale: difference, better: higher, interval: mantel_haenszel, stratify: [stage], event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.18}}
  e25: {metric: proportion, between: arms, scale: ratio, better: higher, interval: mantel_haenszel, stratify: [stage], event: {event: [1]}, role: primary, hypothesis: {type: non_inferiority, margin: 0.65}}
  e26: {metric: proportion, between: arms, scale: odds_ratio, better: higher, interval: mantel_haenszel, stratify: [stage], event: {event: [1]}}
  e27: {metric: location_shift, between: arms, scale: difference, better: higher, interval: moses, column: score}
  e28: {metric: location_shift, between: arms, scale: difference, better: higher, interval: robust_moses, column: score, role: primary, hypothesis: {type: superiority}}
