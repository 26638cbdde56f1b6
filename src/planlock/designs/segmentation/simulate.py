"""Small synthetic masks for a rehearsal."""

from pathlib import Path
from typing import override

import numpy as np
lazy import nrrd

from planlock.designs.hooks.simulate import LatentSimulator
from planlock.protocol.masks import Masks
from planlock.synthetic.table import SyntheticTable

_BLOCK_SIZE_VOXELS = 16
_FACE_OFFSETS_VOXELS = [-2, -1, 0, 0, 0, 0, 1]


class SegmentationSimulator(LatentSimulator):
    max_rehearsal_subject_count = 200

    @override
    def write_files(self, table: SyntheticTable, directory: Path) -> None:
        """Write one box for each label. In a model's mask, each face of a box is displaced at random."""
        plan = table.plan
        masks, rng = plan.masks or Masks(), np.random.default_rng(plan.bootstrap.seed)
        labels = sorted({label for values in masks.structures.values() for label in values}) or [1]
        columns = [section.mask for section in (plan.reference, *plan.models.values()) if section and section.mask]
        for index, column in enumerate(columns):
            paths = [f"mask-{index}-{case}.nrrd" for case in range(len(table.subject))]
            table.set_column(column, paths)
            for path in paths:
                voxels = np.zeros((len(labels), *[_BLOCK_SIZE_VOXELS] * 3), np.min_scalar_type(labels[-1]))
                for block, label in zip(voxels, labels, strict=True):
                    faces = np.tile([2, _BLOCK_SIZE_VOXELS - 2], (3, 1))
                    if index > 0:
                        faces += rng.choice(_FACE_OFFSETS_VOXELS, (3, 2))
                    block[tuple(slice(*ends) for ends in faces)] = label
                nrrd.write(str(directory / path), np.concatenate(voxels), {"spacings": [1.0] * 3}, compression_level=1)
