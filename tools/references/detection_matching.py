"""Write the matches that pycocotools and picai_eval give on the cases of tests/detection/random_cases.py.

From the project's root, in an environment with both packages: python -m tools.references.detection_matching
"""

import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
from picai_eval.eval import evaluate_case
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from tests.detection.random_cases import CASE_COUNT, MIN_OVERLAPS, draw_box_case, draw_mask_case


def build_coco_set(boxes, scores):
    annotations = [
        {"id": index + 1, "image_id": 1, "category_id": 1, "iscrowd": 0, "area": 1, "score": score}
        | {"bbox": [*box[:2], *(box[2:] - box[:2])]}
        for index, (box, score) in enumerate(zip(boxes, scores, strict=True))
    ]
    coco_set = COCO()
    coco_set.dataset = {"images": [{"id": 1}], "categories": [{"id": 1}], "annotations": annotations}
    coco_set.createIndex()
    return coco_set


def match_boxes(seed):
    """Return, for each of `MIN_OVERLAPS`, each mark's lesion index or -1."""
    lesions, marks, scores = draw_box_case(seed)
    evaluation = COCOeval(build_coco_set(lesions, np.ones(len(lesions))), build_coco_set(marks, scores), "bbox")
    evaluation.params.iouThrs = np.array(MIN_OVERLAPS)
    evaluation.evaluate()
    image = evaluation.evalImgs[0]
    return (image["dtMatches"][:, np.argsort(image["dtIds"])].astype(int) - 1).tolist()


def match_masks(seed):
    """Return, for each of `MIN_OVERLAPS`, the sorted scores of the lesions and of the false positives, times 64."""
    reference, detection_map = draw_mask_case(seed)
    results = (evaluate_case(detection_map, reference, min_overlap)[0] for min_overlap in MIN_OVERLAPS)
    return [
        [sorted(round(64 * score) for is_lesion, score, _ in records if is_lesion == kind) for kind in (1, 0)]
        for records in results
    ]


if __name__ == "__main__":
    expected = {
        "versions": {package: version(package) for package in ("pycocotools", "picai_eval")},
        "boxes": [match_boxes(seed) for seed in range(CASE_COUNT)],
        "masks": [match_masks(seed) for seed in range(CASE_COUNT)],
    }
    Path("tests/detection/outside_matches.json").write_text(json.dumps(expected, separators=(",", ":")) + "\n")
