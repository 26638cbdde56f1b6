import csv
import io
import math
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planlock.document import formats
from planlock.document.blocks import Cell, Column, Group, Table, make_slug
from planlock.document.formats import Notation
from planlock.document.model import Document
from planlock.document.spreadsheet import to_csv

quick_settings = settings(max_examples=150, derandomize=True, deadline=None)


def parse_number(text):
    return Decimal(text.replace("−", "-").replace(",", "").lstrip("<>"))


@pytest.mark.parametrize(
    ("notation", "value", "text"),
    [
        (Notation(unit="%"), 44 / 51, "86.3%"),
        (Notation(unit="%", reference_values=(0.8,)), 0.79996, "79.996%"),
        (Notation(unit="%", reference_values=(0.8,)), 0.80004, "80.004%"),
        (Notation(unit="%", reference_values=(0.8,)), 0.8, "80.0%"),
        (Notation(unit="%", reference_values=(0.8255,)), 0.82549, "82.5%"),
        (Notation(unit="%", reference_values=(0.8254,)), 0.82549, "82.55%"),
        (formats.PERCENT, 0.99996, "99.996%"),
        (Notation(), -0.00001, "0.000"),
        (Notation(reference_values=(0,)), -0.00001, "−0.00001"),
        (Notation(), 0.0625, "0.063"),
        (Notation(0), 1234567.8, "1,234,568"),
        (Notation(), None, "–"),
    ],
)
def test_known_roundings(notation, value, text):
    assert notation(value) == text


@quick_settings
@given(st.integers(-2000, 2000), st.floats(-1, 1), st.integers(0, 17), st.sampled_from(["", "%"]))
def test_a_limit_is_printed_on_its_own_side_of_the_printed_goal(thousandths, offset, exponent, unit):
    goal = thousandths / 1000
    value = goal + offset * 10.0**-exponent
    notation = Notation(unit=unit, reference_values=(goal,))
    printed, printed_goal = (
        parse_number(notation.format_number(value)),
        parse_number(notation.format_exact(goal).rstrip("%")),
    )
    assert (printed > printed_goal, printed < printed_goal) == (value > goal, value < goal)
    assert float(printed) / (100 if unit else 1) == pytest.approx(value, abs=0.00050001)


@quick_settings
@given(st.integers(1, 500), st.floats(-0.01, 0.01))
def test_a_printed_p_value_and_its_printed_level_compare_as_the_real_ones(hypotheses, offset):
    level = 0.025 / hypotheses
    p = level * (1 + offset)
    assert (parse_number(formats.format_p_value(p, level)) <= parse_number(formats.format_alpha(level, p))) == (
        p <= level
    )


def test_p_values():
    printed = [formats.format_p_value(p, 0.025) for p in (0.0, 3e-9, 0.00041, 0.02499, 0.02504, 0.451, 1.0)]
    assert printed == ["<0.0001", "<0.0001", "0.00041", "0.02499", "0.02504", "0.45", ">0.99"]
    assert formats.format_p_value(5e-5, 1e-5) == "0.000050"
    assert formats.format_p_value(math.ulp(0), 1e-5) == "<0.00001"


def export_csv_records(*rows, numeric=False):
    table = Table("t", "Caption", [Column("a", numeric)], rows)
    return list(csv.reader(io.StringIO(to_csv(table, Document("Kind", "Title", [table])).decode("utf-8-sig"))))


@pytest.mark.parametrize("text", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "a;=1+1"])
def test_a_formula_stays_text_in_a_spreadsheet(text):
    (field,) = export_csv_records([text])[1]
    assert "'" in field
    assert field.replace("'", "") == text
    assert not any(part.lstrip().startswith(tuple("=+-@")) for part in field.split(";"))


def test_a_spreadsheet_gets_numbers_as_numbers_and_no_fraction_as_a_date():
    rows = export_csv_records(Group("g"), ["−1,234.5"], [Cell("4/5", "more")], ["0,5"], numeric=True)
    assert rows == [
        ["Group", "a", "a (value)", "a (n)", "a (N)", "a (detail)"],
        ["g", "-1234.5", "-1234.5", "", "", ""],
        ["g", "4 of 5", "", "4", "5", "more"],
        ["g", "0,5", "", "", "", ""],
    ]


def test_a_label_is_not_rewritten_as_a_number():
    assert export_csv_records(["1,000"], ["2023/24"]) == [["a"], ["1,000"], ["'2023/24"]]


@quick_settings
@given(st.lists(st.text("aA1 _-./Ω", max_size=4), unique=True))
def test_slugs_are_distinct_and_contain_no_path_separator(names):
    slugs = [make_slug(name, names) for name in names]
    assert len(set(slugs)) == len(names)
    assert all(slug.isascii() and slug == slug.lower() and not {".", "/"} & set(slug) for slug in slugs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("−1.5\u00a0pp\u00a0[a]", {"value": "-1.5", "unit": "pp"}),
        ("−∞ to 1,204.5", {"upper": "1204.5"}),
        ("<0.0001", {"relation": "<", "value": "0.0001"}),
        ("86.3% (44/51)", {"value": "86.3", "n": "44", "N": "51", "unit": "%"}),
        ("1,044 (86.3%)", {"n": "1044", "percent": "86.3"}),
        ("59.1 (10.8)", {"value": "59.1", "SD": "10.8"}),
        ("59 (52 to 66)", {"value": "59", "lower": "52", "upper": "66"}),
        ("1,204", {}),
        ("=1+1", {}),
    ],
)
def test_csv_gives_each_number_its_own_column(text, expected):
    table = Table("id", "Caption", [Column("X", numeric=True)], [[text]])
    (record,) = csv.DictReader(io.StringIO(to_csv(table, Document("Kind", "Title")).decode("utf-8-sig")))
    del record["X"]
    assert record == {f"X ({name})": number for name, number in expected.items()}
