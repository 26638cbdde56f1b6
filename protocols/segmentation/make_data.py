"""Write test-set.csv and masks/: synthetic ellipsoids, each an organ with a lesion. No real person is in them."""

from pathlib import Path

import nibabel
import numpy as np
import pandas as pd

CASE_COUNT = 60
SHAPE, SPACING = (40, 40, 16), (1.5, 1.5, 3.0)
EXAMPLE_DIRECTORY = Path(__file__).parent
rng = np.random.default_rng(2027)
millimetres = np.moveaxis(np.indices(SHAPE), 0, -1) * SPACING


def create_ellipsoid_mask(centre, radii, error):
    centre, radii = centre + rng.normal(0, error, 3), radii + rng.normal(0, error, 3)
    return (((millimetres - centre) / radii) ** 2).sum(axis=-1) <= 1


(EXAMPLE_DIRECTORY / "masks").mkdir(exist_ok=True)
rows = []
for case in range(CASE_COUNT):
    organ = np.array([30, 30, 23]) + rng.normal(0, 1.5, 3), rng.uniform([18, 16, 14], [24, 22, 18])
    lesion = organ[0] + rng.normal(0, 2, 3), rng.uniform(7, 11, 3)
    rows.append({"case": f"C{case:02}", "scanner": rng.choice(["vendor_a", "vendor_b"])})
    for column, error in {"expert": 0, "ai": 0.6}.items():
        labels = create_ellipsoid_mask(*organ, error).astype(np.uint8)
        if column == "expert" or case % 30 != 7:
            labels[create_ellipsoid_mask(*lesion, error)] = 2
        rows[-1][column] = f"masks/C{case:02}-{column}.nii.gz"
        nibabel.Nifti1Image(labels, np.diag([*SPACING, 1])).to_filename(EXAMPLE_DIRECTORY / rows[-1][column])
pd.DataFrame(rows).to_csv(EXAMPLE_DIRECTORY / "test-set.csv", index=False, lineterminator="\n")
