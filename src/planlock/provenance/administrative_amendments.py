"""Amendments that only let a plan read its data. Made before any result, such an amendment is not post hoc."""

from itertools import chain
from typing import Any

from planlock.protocol.conditions import list_named_labels
from planlock.protocol.plan import Plan
from planlock.protocol.scalars import normalize_label
from planlock.provenance.history import History

_LABEL_LIST_KEYS = ("positive", "negative", "indeterminate")
_STATUS_KEYS = ("event", "censored", "competing")
_COLUMN_KEYS = ("column", "time", "value", "label", "score", "probability", "mask", "cluster", "reader", "query")
_FILTER_KEYS = ("event", "where")
_EDITABLE_KEYS = (
    "file",
    "sheet",
    "labels",
    "decimal",
    "id",
    "missing",
    "non_event",
    "title",
    "description",
    "assume",
    *_LABEL_LIST_KEYS,
    *_STATUS_KEYS,
)


def is_administrative_amendment(history: History) -> bool:
    """Return whether no result has been seen and the changes since the test set was opened are administrative."""
    lock, original_version = history.lock, history.original_version
    if not original_version or history.exposure_lines or any(entry.event == "run_finished" for entry in history.log):
        return False
    return is_administrative_change(lock.load_plan(original_version), lock.load_plan(len(history.version_lines)))


def is_administrative_change(before: Plan, after: Plan) -> bool:
    """Return whether `after` defines the same analyses as `before`, and differs only in how the data are read."""
    if _extract_analysis_definition(before, before) != _extract_analysis_definition(after, before):
        return False
    meanings = _get_label_meanings(before)
    return all(meanings.get(label, meaning) == meaning for label, meaning in _get_label_meanings(after).items())


def _extract_analysis_definition(plan: Plan, original: Plan) -> dict[str, Any]:
    """Dump `plan` without column names, label spellings, and the policies that `original` left unset."""
    values = plan.model_dump(mode="json", exclude={"study", "sample_size", "baseline"})
    data, subgroups = values["data"], values["subgroups"]
    # Declared levels decide only whether the data are accepted.
    data.pop("levels", None)
    for subgroup in subgroups:
        if not (subgroup["hypothesis"] or subgroup["claim"]):
            subgroup["levels"] = None
    sections = [data, values["reference"], values["arms"], *data["exclude"], *values.get("references", ())]
    sections += [exclusion for analysis_set in values.get("analysis_sets", ()) for exclusion in analysis_set["exclude"]]
    for section in filter(None, chain(sections, values["models"], values["endpoints"], subgroups)):
        for key in section.keys() & {*_EDITABLE_KEYS, *_COLUMN_KEYS, *_FILTER_KEYS} - _list_fixed_keys(section):
            if key in _COLUMN_KEYS:
                section[key] = sorted(section[key]) if isinstance(section[key], dict) else bool(section[key])
            # The `event` of a time-to-event reference is a list of labels, not a filter.
            elif key in _FILTER_KEYS and not isinstance(section[key], list):
                section[key] = list((section[key] or {}).values())
            elif key != "id" or section is data:
                section[key] = None
    if original.data.on_missing == "refuse":
        data["on_missing"] = None
    if original.data.on_indeterminate is None:
        data["on_indeterminate"] = None
    return values


def _list_fixed_keys(section: dict[str, Any]) -> set[str]:
    """Return the keys of the label lists if one is a condition: a change of any can then move a value's outcome."""
    keys, event = {*_LABEL_LIST_KEYS, "non_event"}, section.get("event")
    value_sets = [section.get(key) for key in keys]
    value_sets += event.values() if isinstance(event, dict) else ()
    return keys if any(isinstance(values, dict) for values in value_sets) else set()


def _get_label_meanings(plan: Plan) -> dict[tuple[str, str], str]:
    """Map each (section, label) to the key that lists it. An administrative amendment may add labels, but move none."""
    meanings: dict[tuple[str, str], str] = {}
    references = {f"references.{name}": reference for name, reference in plan.references.items()}
    for name, section in {"": plan.reference, **references, **plan.models}.items():
        lists = {key: getattr(section, key, ()) for key in (*_LABEL_LIST_KEYS, *_STATUS_KEYS)}
        lists["missing"] = plan.data.missing
        meanings |= {
            (name, normalize_label(label)): key for key, labels in lists.items() for label in list_named_labels(labels)
        }
    return meanings
