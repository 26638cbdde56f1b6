"""The reference classes of a synthetic table whose reference column is also an endpoint's event."""

from planlock.protocol.allocation import compute_arm_fractions
from planlock.protocol.conditions import matches_label
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.synthetic.assumptions import sort_assumptions
from planlock.synthetic.column_labels import build_column_labels


def find_prevalence_by_arm(plan: Plan) -> tuple[float, ...] | None:
    """Return the prevalence in each arm that an event's `assume` implies, or None if none does."""
    reference = plan.reference
    if not (reference and reference.column and reference.positive):
        return None
    labels = build_column_labels(plan, reference.column).examples
    labels = [label for label in labels if not matches_label(reference.indeterminate, label)]
    for name, assume in sort_assumptions(plan).items():
        for column, values in (plan.endpoints[name].event or {}).items():
            if normalize_label(column) != normalize_label(reference.column):
                continue
            test_rate, control_rate = assume.value, assume.value if assume.versus is None else assume.versus
            rates = (test_rate,) * max(len(compute_arm_fractions(plan)) - 1, 1) + (control_rate,)
            agreements = {matches_label(values, label) == matches_label(reference.positive, label) for label in labels}
            if agreements == {True}:
                return rates
            if agreements == {False}:
                return tuple(1 - rate for rate in rates)
    return None
