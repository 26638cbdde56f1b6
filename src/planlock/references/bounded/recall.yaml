# Written by tools/references/bounded.R.
format: 1
study: {id: recall, title: Reference cases}
data: {file: ranked.csv, cluster: query}
reference: {column: relevant, positive: [1], negative: [0]}
models: {a: {score: score}}
endpoints:
  e1: {metric: recall_at_k, k: 3, query: query, interval: gaffke}
