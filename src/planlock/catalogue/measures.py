"""Per-case measures whose direction and range planlock knows. A plan states the direction of any other."""

from dataclasses import dataclass, replace

from planlock.catalogue.specs import NON_NEGATIVE, Direction


@dataclass(frozen=True)
class Measure:
    title: str
    better: Direction
    bounds: tuple[float, float]
    definition: str
    """As computed from masks. A column's values may follow another convention, and have another unit."""
    unit: str = ""
    needs_voxel_size: bool = True
    """Whether computing it from masks needs the size of a voxel."""


def _define_overlap(title: str, definition: str, *, physical: bool = False) -> Measure:
    return Measure(title, "higher", (0.0, 1.0), definition, needs_voxel_size=physical)


def _define_error(title: str, definition: str, unit: str = "mm") -> Measure:
    return Measure(title, "lower", NON_NEGATIVE, definition, unit)


MEASURES = {
    "dice": _define_overlap("Dice coefficient", "twice the overlap of two masks, over the sum of their sizes"),
    "iou": _define_overlap("intersection over union", "the overlap of two masks, over the size of their union"),
    "surface_dice": _define_overlap(
        "surface Dice",
        "the proportion of both surfaces’ voxels within the tolerance of the other surface",
        physical=True,
    ),
    "hausdorff": _define_error("Hausdorff distance", "the largest distance from either surface to the other"),
    "hausdorff_95": _define_error(
        "95th-percentile Hausdorff distance",
        "the larger of the two 95th percentiles of the distances from one surface to the other",
    ),
    "surface_distance": _define_error(
        "average surface distance", "the mean distance from the voxels of both surfaces to the other surface"
    ),
    "volume_error": _define_error(
        "absolute volume error", "the absolute difference between the two masks’ volumes", "mm³ (mm² in 2D)"
    ),
}


def split_measure_name(name: str) -> tuple[str, str]:
    """The structure, if any, and the kind of measure in a name such as `liver.dice`."""
    structure, _, kind = name.rpartition(".")
    return structure, kind.lower()


def find_measure(name: str) -> Measure | None:
    structure, kind = split_measure_name(name)
    measure = MEASURES.get(kind)
    return replace(measure, title=f"{measure.title} ({structure})") if measure and structure else measure
