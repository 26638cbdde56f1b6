# Segmentation: a contouring study, scored from the masks themselves, on synthetic data.
# Reading masks needs the `imaging` extra.
format: 1
study:
  id: segmentation
  title: Contouring an organ and its lesion (synthetic data)
  intended_use: To propose contours that a clinician reviews before treatment planning.
  data_source: Synthetic ellipsoids. No real person is in this study.

data:
  file: test-set.csv      # one row for each case; mask paths are relative to this file
  id: case

reference: {mask: expert}
models:
  ai: {mask: ai}          # or, where they are computed already: {measures: {dice: COLUMN}}

masks:
  structures:             # the label values that make up each structure
    organ: [1, 2]
    lesion: [2]
  tolerance: 2            # millimetres, for surface Dice
  empty_distance: 60      # millimetres, scored for a structure that is missed altogether
  both_empty: refuse      # or perfect, failure

endpoints:
  organ_dice:
    role: primary
    metric: mean
    measure: organ.dice
    hypothesis: {type: superiority, goal: 0.85}
    assume: {value: 0.92, sd: 0.04}
  lesion_dice:
    role: primary
    metric: mean
    measure: lesion.dice
    hypothesis: {type: superiority, goal: 0.70}
    assume: {value: 0.82, sd: 0.17, failure_rate: 0.03}   # 3% of lesions are missed, with a Dice of 0
  organ_surface: {metric: mean, measure: organ.surface_dice}
  organ_volume: {metric: mean, measure: organ.volume_error}
  lesion_distance: {metric: mean, measure: lesion.hausdorff_95}

subgroups:
  scanner: {column: scanner, levels: [vendor_a, vendor_b]}

sample_size: {subjects: 60}
