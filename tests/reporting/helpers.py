"""Read the blocks of a report, without rendering it."""

from planlock.document.blocks import Facts, Group, Paragraph, to_plain_text
from planlock.reporting.study_report import build_study_report


def build_report(study, text=frozendict(), **sections):
    return build_study_report(study.write_files(**sections).lock_and_run(), text)


def get_table(document, table_id):
    (table,) = (table for table in document.tables if table.id == table_id)
    return table


def get_rows(document, table_id):
    rows = [row for row in get_table(document, table_id).body if not isinstance(row, Group)]
    return [[cell.text.replace("\u00a0", " ") for cell in row] for row in rows]


def get_prose(document):
    return " ".join(to_plain_text(block.text) for block in document.blocks if isinstance(block, Paragraph))


def get_synopsis_facts(document):
    facts = (fact for block in document.front if isinstance(block, Facts) for fact in block.entries)
    return {fact.label: to_plain_text(fact.text) for fact in facts}
