"""One table, saved in each form that planlock reads."""

import csv
import io
import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

import planlock
from planlock.plan_checks.resolve import resolve_plan
from planlock.protocol.plan import Plan
from planlock.tables.source import DataFile, DataFiles
from planlock.tables.table import read_table
from tests.studies import DEFAULT_SECTIONS


def to_delimited_bytes(
    header,
    rows,
    separator=",",
    decimal=".",
    encoding="utf-8",
    ending="\n",
    quoting=csv.QUOTE_MINIMAL,
    above=(),
    gap=None,
    index=False,
    pad="",
    case=str,
    truth=str,
):
    def format_cell(value):
        if isinstance(value, float):
            return repr(value).replace(".", decimal)
        return truth(value) if isinstance(value, int) else value or ""

    lines = [list(map(case, header)), *(list(map(format_cell, row)) for row in rows)]
    lines = [[str(number or "")] * index + [f"{pad}{cell}{pad}" for cell in line] for number, line in enumerate(lines)]
    if gap is not None:
        empty = {"bare": [], "": [""] * len(lines[0])}.get(gap, [gap])
        lines = [*lines[:2], empty, *lines[2:], empty]
    stream = io.StringIO()
    stream.writelines(line.format(separator) + ending for line in above)
    csv.writer(stream, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(lines)
    return stream.getvalue().encode(encoding)


def build_workbook(**sheets):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in sheets.items():
        worksheet = workbook.create_sheet(title)
        for row in rows:
            worksheet.append(row)
    return workbook


def serialize_workbook(workbook):
    workbook.save(stream := io.BytesIO())
    return stream.getvalue()


def to_excel_bytes(header, rows):
    return serialize_workbook(
        build_workbook(Notes=[["Synthetic data"]], Results=[["Export"], [], header, *rows[:1], [], *rows[1:]])
    )


def to_parquet_bytes(header, rows, **types):
    columns = {name: pa.array(cells, types.get(name)) for name, *cells in zip(header, *rows, strict=True)}
    pyarrow.parquet.write_table(pa.table(columns), stream := io.BytesIO())
    return stream.getvalue()


def to_json_lines_bytes(header, rows):
    return "".join(json.dumps(dict(zip(header, row, strict=True))) + "\n" for row in rows).encode()


def build_plan(**data):
    reference = {"column": "truth", "positive": ["1"], "negative": ["0"]}
    return resolve_plan(
        Plan.model_validate(DEFAULT_SECTIONS | {"data": DEFAULT_SECTIONS["data"] | data, "reference": reference})
    )


def build_data_files(content, name="data", sheet=None):
    return DataFiles(DataFile(Path(name), content.encode() if isinstance(content, str) else content, sheet))


def parse_table(content, columns=("id", "truth", "score"), **data):
    return read_table(build_data_files(content, sheet=data.get("sheet")), build_plan(**data), columns)


def parse_column(cells, separator="\t", **data):
    """A table whose column `x` holds these cells."""
    lines = [f"{index}{separator}{cell}\n" for index, cell in enumerate(cells)]
    return parse_table(f"id{separator}x\n" + "".join(lines), ["id", "x"], **data)


def get_error_message(content, **data):
    with pytest.raises(planlock.DataError) as raised:
        parse_table(content, **data)
    return str(raised.value)


def get_table_error(table):
    with pytest.raises(planlock.DataError) as raised:
        table.raise_if_errors()
    return raised.value


def replace_in_archive(content, member, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream := io.BytesIO(), "w") as target:
        assert old in source.read(member)
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new) if name == member else source.read(name))
    return stream.getvalue()
