# Written by tools/references/split_plot.R.
format: 1
study: {id: size-2, title: Reference cases}
data: {file: reads.csv, cluster: case, reader: reader, reading_design: incomplete}
reference: {column: truth, positive: [1], negative: [0]}
arms: {column: arm, test: test, control: control}
models: {readers: {score: rating, operating_point: {threshold: 0}}}
sample_size: {readers: 8, reader_groups: 2}
endpoints:
  e1: {metric: auc, between: arms, role: primary, hypothesis: {type: superiority}, assume: {value: 0.9, versus: 0.85, pilot: {cases: 114, var_interaction: 0.0002, var_error: 0.0008, cov1: 0.00035, cov2: 0.00034, cov3: 0.00024}}}
