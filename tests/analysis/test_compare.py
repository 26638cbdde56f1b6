import planlock.results.results  # noqa: F401
from planlock.analysis.compare import find_differences
from planlock.results.flow import Flow
from planlock.results.record import Record
from planlock.results.releases import OPTIONAL_FIELDS_BY_RELEASE

COUNTS = {"read": 9, "analysed": 8, "subjects_read": 9, "subjects_analysed": 8}


class ExtendedFlow(Flow):
    added_count: int = 0


def test_only_a_record_of_the_first_release_may_lack_a_later_field():
    stored, recomputed = ExtendedFlow(**COUNTS), ExtendedFlow(**COUNTS, added_count=3)
    assert find_differences(stored, recomputed, release="0.1.0") == []
    assert find_differences(stored, recomputed, release="0.2.0") == ["added_count: stored 0, recomputed 3"]
    assert find_differences(ExtendedFlow(**COUNTS, added_count=2), recomputed, release="0.1.0")


def test_a_field_of_the_first_release_cannot_be_deleted_from_its_records():
    recomputed = Flow(**COUNTS, steps=[{"reason": "missing", "rows": 1, "subjects": 1}])
    differences = find_differences(Flow(**COUNTS), recomputed, release="0.1.0")
    assert differences == ["steps: stored 0 entries, recomputed 1 entries"]


def list_subclasses(base):
    return [descendant for child in base.__subclasses__() for descendant in (child, *list_subclasses(child))]


def test_every_released_field_is_listed_under_an_existing_class():
    record_types = {record_type.__name__: record_type for record_type in list_subclasses(Record)}
    for class_name, field_names in OPTIONAL_FIELDS_BY_RELEASE["0.1.0"].items():
        assert set(field_names.split()) <= record_types[class_name].model_fields.keys()
