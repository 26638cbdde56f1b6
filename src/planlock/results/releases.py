"""The optional fields of results.json that earlier releases wrote.

A field with a default that is not listed here was added later, so a record of that release may lack it. A record of any
other release must hold every field.
"""

from planlock.results.record import Record

FIRST_RELEASE = "0.1.0"

# By release, then by the class that declares the fields.
OPTIONAL_FIELDS_BY_RELEASE = {
    FIRST_RELEASE: {
        "CohortCounts": "reference",  # Not every build of 0.1.0 wrote `reference_subjects`.
        "Descriptives": "levels covariates models pairs arms",
        "Distribution": "absent",
        "Estimate": "events resamples parts other_intervals",
        "Finding": "hypothesis p_value p_adjusted verdict supports_claim borderline simultaneous left_out",
        "Findings": "stages subgroups sensitivity_analyses readers confusion",
        "Flow": "steps arms",
        "HypothesisStatement": "estimate_must_reach test",
        "ModelDescriptives": "calls ranking scores risks agreement measures",
        "OriginalAnalysis": "unavailable",
        "RankingCurves": "called_positive",
        "ReaderAnalysis": "standard_error df components roc",
        "ReaderEstimates": "standard_error",
        "SimultaneousBounds": "lower upper",
        "SubgroupFinding": "contrasts heterogeneity",
    }
}


def is_added_after(release: str | None, record_type: type[Record], field_name: str) -> bool:
    """Return whether `field_name` of `record_type` is unknown to `release`."""
    if release not in OPTIONAL_FIELDS_BY_RELEASE or record_type.model_fields[field_name].is_required():
        return False
    fields_by_class = OPTIONAL_FIELDS_BY_RELEASE[release]
    return not any(field_name in fields_by_class.get(base.__name__, "").split() for base in record_type.__mro__)
