"""Numbers, dates and words as text."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import ROUND_HALF_UP, Context, Decimal

NOT_AVAILABLE = "–"
MAX_DECIMALS = 8
MIN_PRINTED_P_VALUE = Decimal("0.0001")

_ANY_FLOAT = Context(prec=700, rounding=ROUND_HALF_UP)
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def strip_control_characters(text: str) -> str:
    """Replace each control character that XML forbids with a space."""
    return _UNPRINTABLE.sub(" ", text)


def _to_decimal(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def _round_decimal(value: Decimal, decimals: int, reference_values: Iterable[float | None]) -> Decimal:
    """Round to `decimals`, or to as many more as preserve the order of `value` and each of `reference_values`."""
    references = [_to_decimal(reference) for reference in reference_values if reference is not None]
    while True:
        rounded = value.quantize(Decimal(1).scaleb(-decimals), context=_ANY_FLOAT)
        if all(rounded.compare(reference) == value.compare(reference) for reference in references):
            return rounded
        decimals += 1


def _format_digits(value: Decimal) -> str:
    return f"{value if value else abs(value):,f}".replace("-", "−")


@dataclass(frozen=True)
class Notation:
    """How the numbers of one quantity are written."""

    decimals: int = 3
    """Decimal places of the value itself: 3 writes 0.874, or 87.4%."""
    unit: str = ""
    """Percent, percentage points or a unit of `format_rate_unit`. Values are scaled to it."""
    reference_values: tuple[float | None, ...] = ()
    """Goals, margins and ends of the scale. No number is ever rounded onto one, or across one."""

    @property
    def exponent(self) -> int:
        """The power of ten by which `unit` multiplies values."""
        if self.unit.startswith(_RATE_PREFIX):
            return self.unit.count("0")
        return 2 if self.unit else 0

    @property
    def difference_unit(self) -> str:
        return PERCENTAGE_POINTS if self.unit == "%" else self.unit

    def format_number(self, value: float | None) -> str:
        if value is None:
            return NOT_AVAILABLE
        rounded = _round_decimal(_to_decimal(value), self.decimals, self.reference_values)
        return _format_digits(rounded.scaleb(self.exponent, _ANY_FLOAT))

    def __call__(self, value: float | None) -> str:
        return NOT_AVAILABLE if value is None else self.format_number(value) + self.unit

    def format_exact(self, value: float) -> str:
        """A goal or a margin, with the digits that the author wrote."""
        return _format_digits(Decimal(f"{value:.12g}").scaleb(self.exponent).normalize()) + self.unit

    def format_interval(self, lower: float | None, upper: float | None) -> str:
        """An interval, of which a null limit is unbounded."""
        if lower is None and upper is None:
            return NOT_AVAILABLE
        lower_text = "−∞" if lower is None else self.format_number(lower)
        upper_text = "∞" if upper is None else self.format_number(upper)
        return f"{lower_text} to {upper_text}"


PERCENT = Notation(unit="%", reference_values=(0, 1))
PERCENTAGE_POINTS = "\u00a0pp"
_RATE_PREFIX = " per\u00a0"


def format_rate_unit(denominator: int) -> str:
    """Return a unit such as " per 1,000". `denominator` is a power of ten."""
    return f"{_RATE_PREFIX}{denominator:,}"


def choose_decimals(*values: float | None) -> int:
    """Three significant digits of the largest value, for a quantity in the user's own units."""
    largest = max((abs(value) for value in values if value), default=1.0)
    return max(0, 2 - math.floor(math.log10(largest)))


def choose_interval_decimals(estimate: float | None, lower: float | None, upper: float | None) -> int:
    """Return the decimal places for a metric without a physical unit: 3, or more for a small value or narrow interval.

    Values below 0.01 keep three significant digits, and the interval spans at least two units of the last digit.
    """
    decimals = 3
    if 0 < abs(estimate or upper or 0) < 0.01:
        decimals = choose_decimals(estimate or upper, lower, upper)
    if lower is not None and upper is not None and upper > lower:
        decimals = max(decimals, math.ceil(-math.log10((upper - lower) / 2)))
    return min(max(decimals, 3), MAX_DECIMALS)


def format_percent(proportion: float) -> str:
    """Return a percentage with one decimal, or with two significant digits if it is below 1%."""
    return Notation(max(3, choose_decimals(proportion) - 1), "%", (0, 1))(proportion)


def format_fraction(numerator: int, denominator: int) -> str:
    """Return a text such as "86.3% (44/51)"."""
    if not denominator:
        return NOT_AVAILABLE
    return f"{format_percent(numerator / denominator)} ({numerator:,}/{denominator:,})"


def format_decimal(value: float | None, decimals: int = 3) -> str:
    return Notation(decimals)(value)


def format_exact(value: float) -> str:
    return Notation().format_exact(value)


def format_confidence_level(confidence: float) -> str:
    """Such as "95%" or "97.5%"."""
    return PERCENT.format_exact(confidence)


def format_p_value(value: float | None, *levels: float | None) -> str:
    """Two significant digits, or more to keep it on its own side of each level that it is compared with."""
    if value is None:
        return NOT_AVAILABLE
    exact = _to_decimal(value)
    smallest = min(
        [MIN_PRINTED_P_VALUE, *(Decimal(1).scaleb(_to_decimal(level).adjusted()) for level in levels if level)]
    )
    if exact < smallest:
        return f"<{smallest:f}"
    return ">0.99" if value > 0.99 else _format_digits(_round_decimal(exact, 1 - exact.adjusted(), levels))


def format_alpha(level: float | None, p_value: float | None) -> str:
    """Return a local significance `level`, to as many digits as preserve its order with the printed `p_value`."""
    if level is None:
        return NOT_AVAILABLE
    exact = _to_decimal(level)
    printed = float(format_p_value(p_value, level).lstrip("<>")) if p_value is not None else None
    return _format_digits(_round_decimal(exact, 2 - exact.adjusted(), [printed]).normalize())


def format_count(number: int, noun: str = "") -> str:
    """Such as "1,204" or "1 row"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}" if noun else f"{number:,}"


def format_count_with_percent(count: int, total: int) -> str:
    """Such as "44 (86.3%)"."""
    return f"{count:,} ({format_percent(count / total)})" if total else format_count(count)


def format_timestamp(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def format_sentence_case(phrase: str) -> str:
    """Capitalize the first character of `phrase`, and leave the others unchanged."""
    return phrase[:1].upper() + phrase[1:]
