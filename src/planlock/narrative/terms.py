"""The nouns by which every document refers to the rows, the subjects and the reference of a plan."""

import re
from dataclasses import dataclass

from planlock.protocol.plan import Plan

_IRREGULAR_PLURALS = frozendict(
    child="children", focus="foci", man="men", person="people", tooth="teeth", woman="women"
)


@dataclass(frozen=True)
class Noun:
    singular: str
    plural: str

    def __str__(self) -> str:
        return self.singular

    def substitute_rows(self, text: str) -> str:
        """Return `text`, such as a metric's definition or a stored reason, with this noun in place of "row"."""
        return re.sub(r"\brow(s?)\b", lambda match: self.plural if match[1] else self.singular, text)

    def format_count(self, count: int) -> str:
        """Return `count` with the noun, such as "1 eye" or "1,204 eyes"."""
        return f"{count:,} {self.singular if count == 1 else self.plural}"


def parse_noun(name: str) -> Noun:
    """Parse "singular" or "singular/plural". Without an explicit plural, the last word takes its English plural."""
    singular, _, plural = (part.strip() for part in name.partition("/"))
    if plural:
        return Noun(singular, plural)
    last_word = singular.rpartition(" ")[2]
    if last_word in _IRREGULAR_PLURALS:
        return Noun(singular, singular.removesuffix(last_word) + _IRREGULAR_PLURALS[last_word])
    if re.search("[^aeiou]y$", singular):
        return Noun(singular, f"{singular[:-1]}ies")
    if singular.endswith(("s", "x", "ch", "sh")):
        return Noun(singular, f"{singular}es")
    return Noun(singular, f"{singular}s")


@dataclass(frozen=True)
class Terms:
    record: Noun
    """One row of the data file."""
    unit: Noun
    """The unit of analysis: the record, or the subject if records are rolled up."""
    subject: Noun
    """The independent sampling unit: one value of `data.cluster`, or else one record."""
    reference: str
    output: str
    """What may be missing: a model's "result", or the "outcome" in a plan without models."""


def get_terms(plan: Plan) -> Terms:
    """Return the nouns of `plan`."""
    record, subject = map(parse_noun, _get_names(plan))
    is_comparator = plan.reference is not None and not plan.reference.standard
    return Terms(
        record=record,
        unit=subject if plan.data.roll_up else record,
        subject=subject,
        reference="comparator method" if is_comparator else "reference standard",
        output="result" if plan.models else "outcome",
    )


def _get_names(plan: Plan) -> tuple[str, str]:
    """Return the names of a record and of a subject: `data.row_name` and `data.subject_name`, or their defaults."""
    data = plan.data
    if data.reader:
        record_name, subject_name = "read", "case"
    elif not data.cluster:
        record_name = subject_name = data.subject_name or data.row_name or "subject"
    elif plan.arms and data.is_clustered and not plan.arms.randomised_by:
        # In a trial, `data.cluster` may name a patient or a whole site.
        record_name, subject_name = "observation", "cluster"
    else:
        record_name, subject_name = "observation", "subject"
    return data.row_name or record_name, data.subject_name or subject_name
