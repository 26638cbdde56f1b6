"""Check a document in the wording of release 0.1.0, which this release cannot render.

This finds a false outcome, confidence interval or verdict, and another study's document. It misses other changed prose,
counts, drawings and omissions, so it can fail a document but never verify one.
"""

import re
from collections.abc import Iterator, Mapping

from pydantic import BaseModel

from planlock.results.claims import Finding
from planlock.results.results import Results

_OUTCOMES = {
    True: "study met its primary objective",
    False: "study did not meet its primary objective",
    None: "study estimates performance and tests no hypothesis",
}
_NO_ORIGINAL_OUTCOME = "so there is no pre-specified result"
_OVERTURNED_OUTCOME = "After the change, it does not."
# A label precedes any other that it starts with.
_VERDICT_LABELS = {
    "post_hoc_met": "Met, post hoc",
    "post_hoc_not_met": "Not met, post hoc",
    "not_met": "Not met",
    "met": "Met",
    "not_tested": "Not tested",
    "not_estimable": "Not estimable",
}
_MET_WITHOUT_CLAIM = "Limit cleared"
_DECIMAL = r"[−-]?\d[\d,]*\.\d+"
_INTERVAL = re.compile(rf"(?<![\d.,])(?:({_DECIMAL})(?:%| pp)? \(?)?({_DECIMAL}) to ({_DECIMAL})(?![\d%])")
_VERDICT = re.compile(rf"\b({'|'.join([*_VERDICT_LABELS.values(), _MET_WITHOUT_CLAIM])})\b")
# The performance goal and the p-values stand between an interval and its verdict.
_MAX_VERDICT_DISTANCE = 70


def find_outcome_errors(text: str, results: Results, author_text: Mapping[str, str]) -> list[str]:
    """Return how `text`, of a whole report, departs from the outcome statement of `results`."""
    expected_statements = _list_outcome_statements(results)
    errors = [f"it lacks “{statement}”" for statement in expected_statements if statement not in text]
    allowed_text = " ".join(" ".join([*expected_statements, *author_text.values()]).split())
    errors += [
        f"it has “{statement}”"
        for statement in _OUTCOMES.values()
        if statement in text and statement not in allowed_text
    ]
    return errors


def find_interval_errors(text: str, results: Results, author_text: Mapping[str, str]) -> list[str]:
    """Return the intervals in `text` whose limits, preceding estimate or verdict are not those of `results`."""
    parts = list(_iter_parts(results))
    numbers = [part for part in parts if isinstance(part, float)]
    user_text = " ".join([*author_text.values(), *(part for part in parts if isinstance(part, str))])
    tested_findings = [part for part in parts if isinstance(part, Finding) and part.verdict]
    errors = []
    matches = list(_INTERVAL.finditer(text))
    for match, next_match in zip(matches, [*matches[1:], None], strict=False):
        estimate, lower, upper = match.groups()
        if f"{lower} to {upper}" in user_text:
            continue
        if not all(any(_is_rounded_from(printed, number) for number in numbers) for printed in (lower, upper)):
            errors.append(f"it has the interval {lower} to {upper}")
            continue
        row_end = min(match.end() + _MAX_VERDICT_DISTANCE, next_match.start() if next_match else len(text))
        verdict = _VERDICT.search(text, match.end())
        findings = [
            finding
            for finding in tested_findings
            if _is_rounded_from(lower, finding.lower) and _is_rounded_from(upper, finding.upper)
        ]
        if not (findings and verdict and verdict.start() < row_end):
            continue
        if verdict[1] not in map(_get_verdict_label, findings):
            errors.append(f"it has “{verdict[1]}” for {lower} to {upper}")
        elif estimate and not any(_is_rounded_from(estimate, finding.estimate) for finding in findings):
            errors.append(f"it has the estimate {estimate} for {lower} to {upper}")
    return errors


def _list_outcome_statements(results: Results) -> list[str]:
    if not results.post_hoc:
        return [_OUTCOMES[results.success]]
    original = results.post_hoc.original.findings
    if original is None:
        return [_NO_ORIGINAL_OUTCOME]
    if original.success and not results.success:
        return [_OUTCOMES[True], _OVERTURNED_OUTCOME]
    return [_OUTCOMES[original.success]]


def _get_verdict_label(finding: Finding) -> str:
    if finding.verdict == "met" and not finding.supports_claim:
        return _MET_WITHOUT_CLAIM
    return _VERDICT_LABELS[str(finding.verdict)]


def _is_rounded_from(printed: str, value: float | None) -> bool:
    """Return whether `printed` is `value`, or `value` as a percentage, to the decimal places that it shows."""
    if value is None:
        return False
    tolerance = 0.5000001 * 10 ** -len(printed.partition(".")[2])
    number = float(printed.replace("−", "-").replace(",", ""))
    return any(abs(value * scale - number) <= tolerance for scale in (1, 100))


def _iter_parts(value: object) -> Iterator[object]:
    """Yield `value` and everything nested in it, except the intervals that no table prints."""
    yield value
    if isinstance(value, BaseModel):
        children = [child for name, child in value if name != "other_intervals"]
    elif isinstance(value, dict):
        children = [*value, *value.values()]
    else:
        children = list(value) if isinstance(value, tuple | list) else []
    for child in children:
        yield from _iter_parts(child)
