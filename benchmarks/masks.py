"""All mask measures on volumes of clinical size, against MedPy and surface-distance where they are installed."""

import warnings
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy import ndimage
lazy import surface_distance
lazy from medpy.metric import binary

from benchmarks.measure import choose_size, measure_seconds, print_table
from planlock.catalogue.measures import MEASURES
from planlock.designs.segmentation.case import compute_measures
from planlock.designs.segmentation.mask import Mask
from planlock.protocol.masks import Masks

TARGET, TOLERANCE = 2, 2.0
# The image, its spacing, and the structure's radii in millimetres.
VOLUMES = {
    "Liver on CT": ((512, 512, 120), (0.75, 0.75, 2.5), (95, 75, 70)),
    "Tumour on brain MRI": ((240, 240, 155), (1.0, 1.0, 1.0), (32, 26, 28)),
    "Prostate on MRI": ((384, 384, 24), (0.5, 0.5, 3.0), (24, 20, 21)),
}
SMOKE_VOLUMES = {"Sphere": ((32, 32, 24), (1.0, 1.0, 1.0), (8, 8, 8))}


def _generate_perturbed_ellipsoid(shape, spacing, radii, seed):
    axes = np.ix_(*((np.arange(n) - n / 2) * step / r for n, step, r in zip(shape, spacing, radii, strict=True)))
    coarse_noise = np.random.default_rng(seed).normal(0, 0.1, (16, 16, 12)).astype(np.float32)
    noise = ndimage.zoom(coarse_noise, np.divide(shape, coarse_noise.shape), order=1)
    return sum(axis.astype(np.float32) ** 2 for axis in axes) + noise < 1


def _score_with_planlock(first, second, spacing):
    masks = (Mask(mask.view(np.uint8), np.diag(spacing)) for mask in (first, second))
    return compute_measures(*masks, tuple(MEASURES), Masks(tolerance=TOLERANCE))


def _score_with_surface_distance(first, second, spacing):
    distances = surface_distance.compute_surface_distances(first, second, spacing)
    surface_distance.compute_dice_coefficient(first, second)
    surface_distance.compute_average_surface_distance(distances)
    surface_distance.compute_surface_dice_at_tolerance(distances, TOLERANCE)
    return [surface_distance.compute_robust_hausdorff(distances, percent) for percent in (100, 95)]


def _score_with_medpy(first, second, spacing):
    """Only Dice and Hausdorff: MedPy repeats its distance transforms for each further measure."""
    return binary.dc(first, second), binary.hd(first, second, spacing)


def run_benchmark():
    warnings.simplefilter("ignore", DeprecationWarning)
    peers = {"surface_distance": _score_with_surface_distance, "medpy": _score_with_medpy}
    peers = {name: peer for name, peer in peers.items() if find_spec(name)}
    for peer in peers.values():
        peer(*np.ones((2, 3, 3, 3), bool), (1, 1, 1))  # Leaves the imports out of the timing.
    rows = []
    for name, (shape, spacing, radii) in choose_size(VOLUMES, SMOKE_VOLUMES).items():
        case = (*(_generate_perturbed_ellipsoid(shape, spacing, radii, seed) for seed in (1, 2)), spacing)
        planlock_seconds = measure_seconds(partial(_score_with_planlock, *case))
        peer_seconds = [measure_seconds(partial(peer, *case), 1, warm_up=False) for peer in peers.values()]
        rows.append(
            [
                name,
                " × ".join(map(str, shape)),
                planlock_seconds,
                *peer_seconds,
                min(peer_seconds, default=np.nan) / planlock_seconds,
            ]
        )
    print_table(["Structure", "Voxels", "planlock, s", *(f"{name}, s" for name in peers), "Ratio"], rows)
    return all(row[-1] >= TARGET for row in rows)
