# Written by tools/references/published.R.
format: 1
study: {id: published, title: Reference cases}
data: {file: published.csv, independent: true}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {a: {score: score, operating_point: {threshold: 1}}}
endpoints:
  e1: {metric: sensitivity, interval: wald, where: {example: [1]}}
  e2: {metric: sensitivity, interval: wilson, where: {example: [1]}}
  e3: {metric: sensitivity, interval: wilson, where: {example: [2]}}
  e4: {metric: sensitivity, interval: wilson, where: {example: [3]}}
  e5: {metric: sensitivity, interval: clopper_pearson, where: {example: [1]}}
  e6: {metric: sensitivity, interval: clopper_pearson, where: {example: [2]}}
  e7: {metric: sensitivity, interval: clopper_pearson, where: {example: [3]}}
  e8: {metric: sensitivity, between: arms, interval: wald, where: {example: [4]}}
  e9: {metric: sensitivity, between: arms, interval: newcombe, where: {example: [4]}}
  e10: {metric: sensitivity, between: arms, interval: newcombe, where: {example: [5]}}
  e11: {metric: sensitivity, between: arms, interval: newcombe, where: {example: [6]}}
  e12: {metric: sensitivity, between: arms, interval: miettinen_nurminen, where: {example: [4]}}
  e13: {metric: sensitivity, between: arms, interval: miettinen_nurminen, where: {example: [5]}}
  e14: {metric: sensitivity, between: arms, interval: miettinen_nurminen, where: {example: [6]}}
  e15: {metric: lr_positive, interval: koopman, where: {example: [7]}}
  e16: {metric: auc, where: {example: [8]}}
