"""Write the synthetic scans, nodules and marks of this example."""

import csv
from pathlib import Path

import numpy as np
from scipy.special import expit

SCAN_COUNT = 240
FIELD_SIZE_MM = 300


def write_table(name, header, rows):
    with (Path(__file__).parent / name).open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows([header, *rows])


def write_test_set():
    rng = np.random.default_rng(20)
    scans, nodules, marks = [], [], {"cad": [], "predicate": []}
    for number in range(1, SCAN_COUNT + 1):
        scan, difficulty, noise_level = f"scan-{number:03}", rng.normal(0, 0.5), rng.gamma(2, 0.5)
        scans.append([scan, rng.choice(["low", "standard"])])
        for nodule in range(number % 2 * (1 + rng.poisson(0.6))):
            centre, diameter = rng.uniform(0, FIELD_SIZE_MM, 3), 3 + rng.gamma(2, 2.5)
            nodules.append([scan, nodule + 1, *centre.round(1), round(diameter, 1)])
            conspicuity = 1.2 * np.log(diameter / 8) - difficulty + rng.normal(0, 0.8)
            for model, separation in {"cad": 1.7, "predicate": 1.4}.items():
                for _ in range(rng.choice(3, p=[0.03, 0.9, 0.07])):
                    position = centre + rng.normal(0, diameter / 10, 3)
                    score = expit(separation + conspicuity + rng.normal(0, 0.6))
                    marks[model].append([scan, *position.round(1), round(score, 3)])
        for rows in marks.values():
            for score in expit(rng.normal(-1, 1.2, rng.poisson(5 * noise_level))):
                rows.append([scan, *rng.uniform(0, FIELD_SIZE_MM, 3).round(1), round(score, 3)])
    write_table("test-set.csv", ["scan", "dose"], scans)
    write_table("nodules.csv", ["scan", "nodule", "x", "y", "z", "diameter"], nodules)
    for model, rows in marks.items():
        write_table(f"{model}-marks.csv", ["scan", "x", "y", "z", "score"], rows)


if __name__ == "__main__":
    write_test_set()
