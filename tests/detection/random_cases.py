"""Seeded synthetic cases for the comparison with outside tools. `RandomState` gives the same draws in every release."""

import numpy as np
from scipy import ndimage

CASE_COUNT = 150
MIN_OVERLAPS = (0.1, 0.3, 0.5)


def draw_box_case(seed):
    """Return crowded 2D lesion boxes, mark boxes and distinct scores. A box is [x_min, y_min, x_max, y_max]."""
    rng = np.random.RandomState(seed)

    def draw_boxes(count):
        corners = rng.uniform(0, 12, (count, 2))
        return np.hstack([corners, corners + rng.uniform(6, 14, (count, 2))])

    lesions, marks = draw_boxes(rng.randint(5)), draw_boxes(rng.randint(1, 9))
    return lesions, marks, (1 + rng.permutation(len(marks))) / 10


def draw_mask_case(seed):
    """Return a 3D reference mask and a detection map, each of random blocks that may touch or merge."""
    rng = np.random.RandomState(seed)
    reference, detection_map = (np.zeros((5, 16, 16), np.float32) for _ in range(2))
    for volume, count, max_size in ((reference, rng.randint(6), 8), (detection_map, rng.randint(1, 9), 5)):
        for _ in range(count):
            corner, size = rng.randint((2, 13, 13)), rng.randint(2, max_size, 3)
            volume[tuple(map(slice, corner, corner + size, strict=True))] = 1
    # picai_eval requires one score throughout a component.
    labels, component_count = ndimage.label(detection_map, np.ones((3, 3, 3)))
    return reference, np.append(0, rng.randint(1, 64, component_count) / 64)[labels]
