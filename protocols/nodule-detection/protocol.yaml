# Lesion detection: a lung nodule detector against its predicate on the same CT scans, on synthetic data.
format: 1
study:
  id: nodule-detection
  title: Detecting lung nodules on chest CT (synthetic data)
  intended_use: To mark possible lung nodules for a radiologist to review.
  data_source: Synthetic coordinates and scores. No real person is in this study.

data:
  file: test-set.csv      # one row for each scan, also those without nodules or marks
  id: scan

reference:
  lesions: {file: nodules.csv, id: nodule, case: scan, centre: [x, y, z], diameter: diameter}

matching:
  rule: centre_within_radius   # or box_iou, mask_overlap
  extra_marks: ignore          # a second mark on a nodule; or false_positive

models:
  cad:
    marks: {file: cad-marks.csv, case: scan, score: score, centre: [x, y, z]}
    operating_point: {threshold: 0.5}
  predicate:
    marks: {file: predicate-marks.csv, case: scan, score: score, centre: [x, y, z]}
    operating_point: {threshold: 0.5}

endpoints:
  sensitivity:
    role: primary
    metric: lesion_sensitivity
    model: cad
    hypothesis: {type: superiority, goal: 0.75}
    assume: {value: 0.85}
  false_positives:
    role: primary
    metric: false_positives_per_case
    model: cad
    hypothesis: {type: superiority, goal: 1.5}
    assume: {value: 1.1}
  wafroc_gain:
    role: secondary
    metric: wafroc
    model: cad
    versus: predicate
    hypothesis: {type: non_inferiority, margin: 0.05, rationale: Chosen for this synthetic example.}
    assume: {value: 0.80, versus: 0.77, correlation: 0.6}
  cpm: {metric: cpm, model: cad}
  at_one: {metric: sensitivity_at_false_positives, model: cad, target: 1}

subgroups:
  size: {table: lesions, column: diameter, cuts: [6, 10], endpoints: [sensitivity]}   # divides the nodules
  dose: {column: dose, levels: [low, standard]}                                       # divides the scans

sample_size:
  prevalence: 0.5                  # the scans with a nodule
  lesions_per_case: 1.6            # the mean among those scans
  icc: 0.3                         # the latent correlation of two nodules of one scan
  false_positive_dispersion: 0.5   # a count with mean m has variance m + 0.5 m²
  subjects: 240
