"""Small studies on disk, for tests to run or to damage."""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

import planlock

ROOT = Path(__file__).parents[1]
DEFAULT_SECTIONS = {
    "format": 1,
    "study": {"id": "demo", "title": "A synthetic study"},
    "data": {"file": "data.csv", "id": "id"},
    "reference": {"column": "truth", "positive": [1], "negative": [0]},
    "models": {"ai": {"score": "score", "operating_point": {"threshold": 0.5}}},
    "endpoints": {
        "se": {"role": "primary", "metric": "sensitivity", "hypothesis": {"type": "superiority", "goal": 0.7}},
        "sp": {"role": "primary", "metric": "specificity", "hypothesis": {"type": "superiority", "goal": 0.95}},
        "auc": {"metric": "auc"},
    },
}


def build_csv(header, counts):
    """CSV text in which each row is repeated as often as `counts` says, after a column of ids."""
    rows = [row for row, count in counts.items() for _ in range(count)]
    return f"id,{header}\n" + "".join(f"subject-{index:05},{row}\n" for index, row in enumerate(rows))


# The 2x2 table of the worked example in FDA's 2007 guidance on diagnostic tests.
FDA_TABLE = build_csv("truth,score", {"1,0.9": 44, "1,0.2": 7, "0,0.8": 1, "0,0.1": 168})


@dataclass
class Study:
    directory: Path

    def __post_init__(self):
        self.protocol, self.data, self.lock, self.output_directory = (
            self.directory / name for name in ("study.yaml", "data.csv", "study.lock", "out")
        )

    def write_files(self, csv=FDA_TABLE, **sections):
        """Writes the default study with these sections replaced; None leaves one out."""
        self.directory.mkdir(parents=True, exist_ok=True)
        values = {key: value for key, value in (DEFAULT_SECTIONS | sections).items() if value is not None}
        self.protocol.write_text(yaml.safe_dump(values, sort_keys=False, allow_unicode=True), encoding="utf-8")
        self.data.write_text(csv, encoding="utf-8")
        return self

    def edit_protocol(self, old, new):
        text = self.protocol.read_text(encoding="utf-8")
        assert old in text
        self.protocol.write_text(text.replace(old, new), encoding="utf-8")

    def lock_and_run(self, report=False):
        """Locks and runs."""
        planlock.lock(self.protocol)
        return planlock.run(self.protocol, self.output_directory, report=report)

    def run_command(self, *arguments):
        program = Path(sys.executable).with_name("planlock")
        return subprocess.run([program, *arguments], cwd=self.directory, capture_output=True, text=True)
