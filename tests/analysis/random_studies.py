"""Seeded random protocols that break no rule, each with a small synthetic data set that fits it."""

import random
from dataclasses import dataclass

from planlock.catalogue.methods import get_methods
from planlock.catalogue.metrics import get_metrics
from planlock.plan_checks.resolve import apply_defaults
from planlock.protocol.claims import group_claims_by_stage
from tests.analysis.helpers import build_plan, list_violations

CLASSES = ["a", "b", "c"]
PROCEDURES = ["all", "bonferroni", "holm", "hochberg", "fixed_sequence", "benjamini_hochberg", "graph"]
_PARAMETERS = {"target": 0.8, "min_specificity": 0.5, "risk_threshold": 0.3, "k": 2}
_BINARY = {"positive": [1], "negative": [0]}
_REFERENCES = {
    "binary": {"column": "truth", **_BINARY},
    "panel": {"panel": ["truth", "second", "third"], **_BINARY},
    "classes": {"column": "truth", "classes": CLASSES},
    "value": {"value": "truth"},
}
_GROUPINGS = [
    {"column": "sex", "levels": ["f", "m"]},
    {"column": "sex", "levels": ["f", "m", "nobody"]},
    {"column": "age", "cuts": [50]},
    {"column": "sex", "levels": ["f", "m"], "crossed_with": {"column": "age", "cuts": [50]}},
]


@dataclass
class RandomStudy:
    sections: dict
    rows: list[dict]

    def to_csv(self, rows=None):
        return "".join(",".join(map(str, line)) + "\n" for line in [self.rows[0], *map(dict.values, rows or self.rows)])


class _RandomSource(random.Random):
    def draw_bernoulli(self, share):
        return self.random() < share

    def choose_one(self, *options):
        return self.choice(options)


def generate_random_study(seed, sizes=(1, 2, 6, 30, 60, 60, 120), policy=None):
    """`policy` fixes how missing and indeterminate outputs are counted."""
    generator = _RandomSource(seed)
    sections = None
    while not sections:
        sections = _generate_protocol(generator, policy)
    return RandomStudy(sections, _generate_rows(generator, sections, generator.choice(sizes)))


def _generate_protocol(generator, policy):
    kind = generator.choose_one("binary", "binary", "binary", "panel", "classes", "value")
    layout = generator.choose_one("id", "id", "independent", "cluster", "cluster", "roll_up", "reader")
    data = {
        "id": "id" if layout == "id" or (layout != "independent" and generator.draw_bernoulli(0.3)) else None,
        "independent": layout == "independent" or None,
        "cluster": None if layout in ("id", "independent") else "patient",
        "reader": "reader" if layout == "reader" else None,
        "roll_up": generator.choose_one("any_positive", "maximum", "mean") if layout == "roll_up" else None,
        "on_missing": policy or generator.choose_one("refuse", "exclude", "worst_case"),
        "on_indeterminate": policy or generator.choose_one("exclude", "positive", "negative", "worst_case"),
        "exclude": [{"reason": "Withdrew", "where": {"left": ["y"]}}] if generator.draw_bernoulli(0.4) else None,
    }
    sections = {
        "data": data,
        "reference": _REFERENCES[kind] | {"indeterminate": ["unsure"]},
        "models": {name: _generate_model(generator, name, kind) for name in ("ai", "old")},
        "arms": {"column": "arm", "test": "t", "control": "c"} if generator.draw_bernoulli(0.4) else None,
        "bootstrap": {"resamples": 1000, "stratify": kind != "value" and generator.draw_bernoulli(0.2)},
        "endpoints": {},
    }
    if layout == "reader":
        sections["models"]["old"]["standalone"] = generator.draw_bernoulli(0.5)

    def add_valid_entry(section, name, tries, draw):
        for _ in range(tries):
            grown = {section: sections.get(section, {}) | {name: draw()}}
            if not list_violations(**sections | grown):
                sections.update(grown)
                break

    for index in range(generator.randint(1, 4)):
        add_valid_entry("endpoints", f"e{index}", 12, lambda: _generate_endpoint(generator, sections))
        if not sections["endpoints"]:
            return None
    for index in range(generator.choose_one(0, 1, 1, 2)):
        add_valid_entry("subgroups", f"g{index}", 4, lambda: _generate_subgroup(generator, sections))
    for stage, claims in group_claims_by_stage(apply_defaults(build_plan(**sections))).items():
        add_valid_entry(
            "testing",
            stage,
            3,
            lambda claims=claims: _generate_procedure(generator, [str(claim.target) for claim in claims]),
        )
    return sections


def _generate_model(generator, name, kind):
    at = {"operating_point": {"threshold": 0.5}}
    outputs = {
        "classes": [{"label": name}, {"probabilities": {item: f"{name}_{item}" for item in CLASSES}}],
        "value": [{"value": name}, {"measures": {"dice": name, "hausdorff": name, "own": name}}],
    }.get(kind) or [
        {"label": name, **_BINARY},
        {"probability": name, **at},
        {"probability": name, **at},
        {"score": name, "positive_when": generator.choose_one("high", "low"), **at},
    ]
    return generator.choice(outputs) | ({"indeterminate": ["unsure"]} if generator.draw_bernoulli(0.5) else {})


def _generate_endpoint(generator, sections):
    plan, name = build_plan(**sections), generator.choose_one("ai", "ai", "old")
    fitting = [
        item
        for item in get_metrics().values()
        if item.input_kind == "event" or plan.models[name].provides_input(item.input_kind)
    ]
    if plan.data.reader or generator.draw_bernoulli(0.3):
        fitting = [item for item in fitting if item.family in ("proportion", "auc", "mean")]
    metric = generator.choice(fitting)
    endpoint = {"metric": metric.name, **{key: _PARAMETERS[key] for key in metric.required_parameters}}
    if metric.input_kind == "event":
        endpoint |= {"event": {"event": [1]}, "better": generator.choose_one("higher", "lower")}
    else:
        endpoint |= {
            "model": name,
            "versus": {"ai": "old", "old": "ai"}[name] if generator.draw_bernoulli(0.4) else None,
        }
    if metric.input_kind == "measure":
        endpoint |= generator.choose_one(
            {"measure": "dice"}, {"measure": "hausdorff"}, {"measure": "own", "better": "lower"}
        )
    if plan.reference.classes and metric.input_kind != "event":
        endpoint |= generator.choose_one({"class": "b"}, {"average": "macro"}, {"average": "weighted"}, {})
    endpoint |= (
        {"prevalence": 0.1} if "prevalence" in metric.optional_parameters and generator.draw_bernoulli(0.5) else {}
    )
    endpoint |= {"query": "patient"} if metric.per_query else {}
    endpoint |= {"readers": "fixed"} if plan.data.reader and generator.draw_bernoulli(0.3) else {}
    if plan.arms and not endpoint.get("versus") and generator.draw_bernoulli(0.6):
        endpoint["between"] = "arms"
    elif plan.arms and plan.data.reader:
        endpoint["where"] = {"arm": ["c"]}
    elif generator.draw_bernoulli(0.2):
        endpoint["where"] = {"site": [generator.choose_one("north", "north", "nowhere")]}
    compared = endpoint.get("versus") or endpoint.get("between")
    endpoint["scale"] = "ratio" if compared and generator.draw_bernoulli(0.35) else "difference"
    if generator.draw_bernoulli(0.8):
        role = generator.choose_one("primary", "secondary") if sections["endpoints"] else "primary"
        endpoint |= {"role": role, "hypothesis": _generate_hypothesis(generator, metric, endpoint, compared)}
    if generator.draw_bernoulli(0.4):
        plan = apply_defaults(build_plan(**sections | {"endpoints": {"new": endpoint}}))
        endpoint["interval"] = generator.choice([*get_methods(plan.get_method_selector(plan.endpoints["new"])), None])
    return endpoint


def _generate_hypothesis(generator, metric, endpoint, compared):
    kind = (
        "equivalence"
        if metric.ideal is not None
        else generator.choose_one("superiority", "non_inferiority", "equivalence")
    )
    ratio = endpoint["scale"] == "ratio"
    return {
        "type": kind,
        "goal": None if compared or metric.ideal is not None else generator.choose_one(0.3, 0.5, 0.7),
        "margin": None
        if kind == "superiority"
        else generator.choose_one(0.5, 2)
        if ratio
        else generator.choose_one(0.2, 0.45),
        "estimate_must_reach": generator.choose_one(0, 0.6, 1)
        if kind != "equivalence" and generator.draw_bernoulli(0.25)
        else None,
        "test": generator.choose_one(None, "mcnemar_exact", "fisher_exact")
        if compared and kind == "superiority"
        else None,
    }


def _generate_subgroup(generator, sections):
    return generator.choice(_GROUPINGS) | {
        "endpoints": [generator.choice(list(sections["endpoints"]))],
        "claim": generator.draw_bernoulli(0.4),
        "heterogeneity": generator.draw_bernoulli(0.3),
        "hypothesis": {"type": "equivalence", "margin": 0.6} if generator.draw_bernoulli(0.4) else None,
    }


def _generate_procedure(generator, names):
    if (procedure := generator.choice(PROCEDURES)) != "graph":
        return procedure
    holders = generator.sample(names, generator.randint(1, len(names)))
    ring = {name: {after: 1} for name, after in zip(names, names[1:] + names[:1], strict=True) if name != after}
    return {"weights": dict.fromkeys(holders, 1 / len(holders)), "transitions": ring}


def _generate_rows(generator, sections, subjects):
    data, reference = sections["data"], sections["reference"]
    prevalence, noise = generator.choose_one(0, 1, *[0.4] * 8), generator.choose_one(0.01, 0.2, 0.2, 0.4)
    absent, leaving = generator.choose_one(0, 0.05, 0.05, 0.1, 0.1, 0.5, 0.9), generator.choose_one(1, *[0.1] * 12)
    whole = data["roll_up"] or data["reader"] or any("query" in item for item in sections["endpoints"].values())

    def add_missing_values(value, *spellings, share=absent):
        return generator.choice(spellings) if spellings and generator.draw_bernoulli(share) else value

    def to_label(truth):
        return CLASSES[truth] if "classes" in reference else truth

    def draw_subject_cells():
        truth = generator.draw_bernoulli(prevalence) * (generator.randint(1, 2) if "classes" in reference else 1)
        return truth, {
            "truth": add_missing_values(to_label(truth), "", "unsure", share=min(absent, 0.05)),
            **{member: add_missing_values(to_label(truth), 0, 1, "") for member in ("second", "third")},
            "arm": generator.choose_one("t", "c"),
            "sex": add_missing_values(generator.choose_one("f", "m"), ""),
            "age": generator.choose_one(30, 50, 70),
            "site": generator.choose_one("north", "north", "south"),
            "left": "y" if generator.draw_bernoulli(leaving) else "n",
        }

    gaps = [] if data["on_missing"] == "refuse" else [""]

    def draw_output_cells(name, truth):
        model = sections["models"][name]
        risk = round(min(max(generator.gauss(0.3 + 0.4 * bool(truth), noise), 0), 1), 2)
        called = generator.randrange(3 if "classes" in reference else 2) if generator.draw_bernoulli(noise) else truth
        cells = {
            name: to_label(called) if "label" in model else 1 - risk if model.get("positive_when") == "low" else risk
        }
        if "probabilities" in model:
            cells = {f"{name}_{item}": 0.6 if code == called else 0.2 for code, item in enumerate(CLASSES)}
        spelling = add_missing_values(None, *gaps, *model.get("indeterminate", []))
        return cells if spelling is None else dict.fromkeys(cells, spelling)

    rows, readers = [], generator.choose_one(1, 2, 3, 4)
    for subject in range(subjects):
        truth, shared = draw_subject_cells()
        standalone = draw_output_cells("old", truth) if sections["models"]["old"].get("standalone") else None
        reads = [{}] * (generator.randint(1, 4) if data["cluster"] else 1)
        if data["reader"]:
            arms = ["t", "c"] if sections["arms"] else ["t"]
            reads = [{"reader": f"reader-{reader}", "arm": arm} for reader in range(readers) for arm in arms]
        for read in reads:
            own_truth, own = (
                (truth, shared) if data["reader"] or generator.draw_bernoulli(0.5) else draw_subject_cells()
            )
            row = (shared | {"truth": own["truth"]} if whole else own) | read
            row |= draw_output_cells("ai", own_truth) | (standalone or draw_output_cells("old", own_truth))
            row["event"] = add_missing_values(int(generator.draw_bernoulli(prevalence)), *gaps)
            rows.append({"id": f"row-{len(rows)}", "patient": f"subject-{subject}", **row})
    return rows
