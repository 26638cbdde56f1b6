"""The odds ratio of two proportions on independent rows."""

import math

from planlock.catalogue.specs import NON_NEGATIVE, Scale
from planlock.stats.comparisons.contrast import compute_z_score
from planlock.stats.comparisons.unpaired_proportions import Count
from planlock.stats.inference import LOG, Inference, NoIntervalError, build_wald_inference, invert_score_test
from planlock.stats.scales import compute_contrast
from planlock.stats.statistic import RowMean


def _solve_expected_cell(row_total: float, column_total: float, total: float, odds_ratio: float) -> float:
    """Return the cell of a 2 × 2 table with these margins whose cross-product ratio is `odds_ratio`."""
    remainder = total - row_total - column_total
    if remainder < 0:
        # The opposite cell has a positive remainder, for which the root is free of cancellation.
        return _solve_expected_cell(total - row_total, total - column_total, total, odds_ratio) - remainder
    linear, product = remainder + odds_ratio * (row_total + column_total), odds_ratio * row_total * column_total
    discriminant = (
        remainder * (remainder + 2 * odds_ratio * (row_total + column_total))
        + (odds_ratio * (row_total - column_total)) ** 2
        + 4 * product
    )
    return 2 * product / (linear + math.sqrt(discriminant))


def infer_score(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """Inverts (a - E) sqrt(Σ 1 / expected cell) sqrt((N - 1) / N) (Miettinen and Nurminen, Stat Med 1985;4:213)."""
    test, control = Count.from_mean(first), Count.from_mean(second)
    total, events = test.rows + control.rows, test.events + control.events
    if not 0 < events < total:
        raise NoIntervalError("An odds ratio needs a row with the event and a row without it.")
    observed_cells = (test.events, control.rows - control.events, test.rows - test.events, control.events)

    def compute_z(null: float) -> float:
        cells = (
            _solve_expected_cell(test.rows, events, total, null),
            _solve_expected_cell(control.rows, total - events, total, null),
            _solve_expected_cell(test.rows, total - events, total, 1 / null),
            _solve_expected_cell(control.rows, events, total, 1 / null),
        )
        # All cells deviate by the same amount, and the smallest gives it with the most digits.
        index = cells.index(min(cells))
        deviation = (observed_cells[index] - cells[index]) * (1 if index < 2 else -1)
        return compute_z_score(deviation, total / (total - 1) / sum(1 / cell for cell in cells))

    estimate = float(compute_contrast((test.proportion, control.proportion), scale))
    return invert_score_test(estimate, compute_z, NON_NEGATIVE)


def infer_woolf(first: RowMean, second: RowMean, scale: Scale) -> Inference:
    """log(OR) ± z sqrt(1/a + 1/b + 1/c + 1/d) (Woolf, Ann Hum Genet 1955;19:251)."""
    counts = Count.from_mean(first), Count.from_mean(second)
    cells = [cell for count in counts for cell in (count.events, count.rows - count.events)]
    if not all(cells):
        raise NoIntervalError("The log of the odds ratio needs all four cells above zero.")
    estimate = float(compute_contrast((first.estimate, second.estimate), scale))
    return build_wald_inference(estimate, math.sqrt(sum(1 / cell for cell in cells)), link=LOG)
