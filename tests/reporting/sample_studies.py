"""Synthetic studies that exercise the report's layout and escaping."""

import csv
import io

import numpy as np

MARKUP = '<img src="file:///etc/hostname"><script>document.title="hit"</script> &amp; </style>'
TEMPLATE = "{{ 7 * 191 }} {% include 'x' %} $x^2$ [bold]b[/bold]"
FORMULA = '=HYPERLINK("x","y")'
GREEK = "Ευαισθησία σε ηλικιωμένους: Évaluation à Łódź"
UNBROKEN = "Donaudampfschifffahrtsgesellschaft" * 4
SITES = [FORMULA, "+1+1", "@SUM(A1)", "<b>bold</b>", "_hidden", GREEK, UNBROKEN, "no one came here"]
SITES += [f"Centre hospitalier universitaire {number}" for number in range(len(SITES), 60)]
RATIONALE = " ".join(f"Reason {number} for this goal, which a panel of clinicians weighed." for number in range(75))


def to_csv(columns):
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*columns.values(), strict=True))
    return text.getvalue()


def build_special_character_study():
    """Arguments for `Study.write_files`: 60 levels, a page of rationale, and special characters in every text."""
    random, rows = np.random.default_rng(5), 600
    truth = random.random(rows) < 0.4
    risk = 1 / (1 + np.exp(-(random.normal(size=rows) * 1.5 + 3 * truth - 1.8)))
    columns = {
        "id": [f"subject-{index:05}" for index in range(rows)],
        "truth": truth.astype(int),
        "risk": ["unsure" if index % 50 == 0 else f"{value:.9f}" for index, value in enumerate(risk)],
        "site": random.choice([site for site in SITES if site != "no one came here"] + [""], rows),
        "left": (np.arange(rows) % 9 == 0).astype(int),
    }
    goal = {"type": "superiority", "goal": 0.6, "rationale": f"{RATIONALE} {MARKUP} {TEMPLATE}"}
    model = {"probability": "risk", "operating_point": {"threshold": 0.4}, "indeterminate": ["unsure"]}
    return {
        "csv": to_csv(columns),
        "study": {"id": TEMPLATE, "title": f"{GREEK} {MARKUP}", "intended_use": f"{UNBROKEN} {TEMPLATE}"},
        "data": {
            "file": "data.csv",
            "id": "id",
            "on_indeterminate": "exclude",
            "exclude": [{"reason": f"{FORMULA} {MARKUP} {UNBROKEN}", "where": {"left": [1]}}],
        },
        "models": {"../$Ω$ <i>": model | {"name": MARKUP, "version": FORMULA, "sha256": "ab" * 32}},
        "endpoints": {
            FORMULA: {"role": "primary", "metric": "sensitivity", "hypothesis": goal},
            "../../up": {"role": "primary", "metric": "auc", "hypothesis": {"type": "superiority", "goal": 0.97}},
            GREEK: {"role": "secondary", "metric": "specificity", "hypothesis": {"type": "superiority", "goal": 0.5}},
        },
        "subgroups": {TEMPLATE: {"column": "site", "levels": SITES, "endpoints": [FORMULA]}},
    }


def build_numeric_study():
    """A model of a measurement, with a per-case measure beside it."""
    random, rows = np.random.default_rng(6), 400
    truth = random.normal(55, 10, rows)
    columns = {
        "id": [f"subject-{index:05}" for index in range(rows)],
        "truth": [f"{value:.7f}" for value in truth],
        "value": [f"{value:.7f}" for value in truth + random.normal(0.5, 4, rows)],
        "dice": [f"{value:.9f}" for value in random.beta(18, 2, rows)],
    }
    bias = {"type": "equivalence", "margin": 2}
    return {
        "csv": to_csv(columns),
        "reference": {"value": "truth"},
        "models": {"ai": {"value": "value"}, "contours": {"measures": {"dice": "dice"}}},
        "endpoints": {
            "bias": {"role": "primary", "metric": "bias", "model": "ai", "hypothesis": bias, "interval": "t"},
            "mae": {"metric": "mae", "model": "ai", "interval": "t", "confidence": 0.9},
            "dice": {"metric": "mean", "measure": "dice", "model": "contours", "interval": "t"},
        },
    }
