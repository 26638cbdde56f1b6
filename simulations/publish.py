"""Publish the reporting grid: `python -m simulations.publish` rewrites the data file, figure and table in docs/."""

import math
import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

from simulations.rows import (
    DATA_DIRECTORY,
    MAX_TYPE_I_ERROR,
    read_rows,
    select_size_ratio_rows,
    summarise_rows,
    write_rows,
)

DOCS_DIRECTORY = Path(__file__).parents[1] / "docs"
MAX_SIZE_RATIO = 1.35
DEFAULT_COLOUR, TEXTBOOK_COLOUR = "#0b5394", "#b45f06"


def format_number(value, template):
    return "" if math.isnan(value) else template.format(value)


def format_table(rows):
    """Return a Markdown table with a line for the defaults of each group."""
    defaults = summarise_rows(rows, lambda row: (row.group, row.is_default))
    textbook = summarise_rows(rows, lambda row: (row.group, row.is_textbook))
    lines = [
        "| Group | Results | Type I error: mean | Worst | Textbook | Size ratio: mean | Worst | Under stress |",
        "|---|---|---|---|---|---|---|---|",
    ]
    for (group, is_default), summary in sorted(defaults.items()):
        if not is_default:
            continue
        textbook_error = textbook[group, True].max_type_i_error if (group, True) in textbook else math.nan
        errors = summary.mean_type_i_error, summary.max_type_i_error, textbook_error
        cells = [
            group.replace("_", " ").capitalize().replace("Aucs", "AUCs"),
            str(summary.cell_count),
            *(format_number(error, "{:.1%}") for error in errors),
            *(format_number(ratio, "{:.2f}") for ratio in (summary.mean_size_ratio, summary.max_size_ratio)),
            format_number(summary.max_stress_type_i_error, "{:.1%}"),
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def draw_strip_chart(path, series, label, max_value, axis_range):
    """Draw a line for each group and a point for each result. `series` maps a legend entry to (group, value) pairs."""
    groups = sorted({group for points in series.values() for group, _ in points}, reverse=True)
    figure = Figure(figsize=(7.5, 1.2 + 0.3 * len(groups)), layout="constrained")
    axes = figure.subplots()
    for index, (name, points) in enumerate(series.items()):
        positions = [groups.index(group) + 0.15 * (len(series) - 1 - 2 * index) for group, _ in points]
        values = [min(max(value, axis_range[0]), axis_range[1]) for _, value in points]
        colour = (DEFAULT_COLOUR, TEXTBOOK_COLOUR)[index]
        axes.plot(values, positions, "ox"[index], markersize=4, alpha=0.6, color=colour, label=name, clip_on=False)
    axes.axvline(max_value, color="black", linewidth=0.8, linestyle="--", label="Target: at most")
    axes.set(xlim=axis_range, xlabel=label)
    axes.set_yticks(range(len(groups)), [group.replace("_", " ").replace("aucs", "AUCs") for group in groups])
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    with mpl.rc_context({"svg.hashsalt": "planlock", "svg.fonttype": "none"}):
        figure.savefig(path, metadata={"Date": None})


def list_type_i_errors(rows):
    return {
        "Default": [(row.group, 100 * row.type_i_error) for row in rows if row.is_default],
        "Textbook": [(row.group, 100 * row.type_i_error) for row in rows if row.is_textbook],
    }


def main():
    rows = [row for path in sorted(DATA_DIRECTORY.glob("*.csv")) for row in read_rows(path) if row.grid == "reporting"]
    write_rows(DOCS_DIRECTORY / "error-rates.csv", rows)
    for name, is_stress, axis_end in (("regular", False, 12), ("stress", True, 60)):
        draw_strip_chart(
            DOCS_DIRECTORY / f"error-rates-{name}.svg",
            list_type_i_errors([row for row in rows if row.is_stress == is_stress]),
            f"Type I error in {name} cells, % (nominal 2.5; drawn at {axis_end} if higher)",
            100 * MAX_TYPE_I_ERROR,
            (0, axis_end),
        )
    size_rows = [row for row in select_size_ratio_rows(rows) if row.is_default and not math.isnan(row.size_ratio)]
    draw_strip_chart(
        DOCS_DIRECTORY / "error-rates-size.svg",
        {"Default": [(row.group, row.size_ratio) for row in size_rows]},
        "Sample size for 80% power, relative to the textbook method (drawn at 3 if higher)",
        MAX_SIZE_RATIO,
        (0.5, 3),
    )
    page = DOCS_DIRECTORY / "error-rates.md"
    table = f"<!-- table -->\n{format_table(rows)}\n<!-- /table -->"
    page.write_text(re.sub("<!-- table -->.*<!-- /table -->", table, page.read_text("utf-8"), flags=re.DOTALL), "utf-8")


if __name__ == "__main__":
    main()
