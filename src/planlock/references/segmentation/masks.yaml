# Written by tools/references/segmentation.R.
format: 1
study: {id: masks, title: Reference cases}
data: {file: masks.csv, id: id}
reference: {mask: truth}
models: {a: {mask: a}}
masks: {spacing: [0.8, 1.1, 2.5], tolerance: 1.5}
endpoints:
  e1: {metric: mean, measure: dice}
  e2: {metric: mean, measure: iou}
  e3: {metric: mean, measure: surface_dice}
  e4: {metric: mean, measure: hausdorff}
  e5: {metric: mean, measure: hausdorff_95}
  e6: {metric: mean, measure: surface_distance}
  e7: {metric: mean, measure: volume_error}
