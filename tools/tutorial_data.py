"""Write the tutorial's synthetic files, `development.csv` and `test-set.csv`, to the working directory."""

import csv
import math
import random
from pathlib import Path

HEADER = ["PatientID", "Image Name", "Hospital", "Sex", "Age", "Radiologist Dx", "AI Score"]


def write_table(path: Path, patient_numbers: range) -> None:
    """Write one to four images for each patient, with about 2% missing scores and 2% unclear references."""
    generator = random.Random(patient_numbers.start)
    rows = []
    for number in patient_numbers:
        has_fracture, patient_effect = generator.random() < 0.3, generator.gauss(0, 0.7)
        hospital, sex = generator.choice(["North", "South", "East "]), generator.choice(["F", "F", "f", "M", "M", "M"])
        age = generator.randint(25, 90)
        for image_index in range(generator.choice([1, 2, 2, 3, 4])):
            logit = (2 if has_fracture else -2) + patient_effect + generator.gauss(0, 1)
            score = generator.choices([f"{1 / (1 + math.exp(-logit)):.3f}", "", "NA"], [98, 1, 1])[0]
            diagnosis = generator.choices(["Fracture" if has_fracture else "Normal", "Unclear"], [98, 2])[0]
            rows.append([f"P{number}", f"{number}-{image_index}.dcm", hospital, sex, age, diagnosis, score])
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([HEADER, *rows])


def write_tutorial_files(directory: Path) -> None:
    write_table(directory / "development.csv", range(100, 300))
    write_table(directory / "test-set.csv", range(1000, 1400))


if __name__ == "__main__":
    write_tutorial_files(Path())
