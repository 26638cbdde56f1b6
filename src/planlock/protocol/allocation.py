"""The planned division of the subjects between the arms."""

from planlock.protocol.plan import Plan


def compute_arm_fractions(plan: Plan) -> tuple[float, ...]:
    """Return the fraction of the subjects in each of `plan.arms.names`, or `(1.0,)` for a plan without arms."""
    weights = (plan.sample_size.allocation,) * len(plan.arms.test_names if plan.arms else ()) + (1.0,)
    return tuple(weight / sum(weights) for weight in weights)
